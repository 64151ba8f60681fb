package text

import (
	"slices"
	"strings"
)

// Operand is a typed value, or a parameter. Types and values are kept as they are written.
//
//	ptr noundef byval(%struct.s) align 8 %x
type Operand struct {
	Type       string
	Attributes Attributes
	// Value is empty for a parameter that has no name.
	Value string
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	typeWords = wordSet(`void ptr half bfloat float double x86_fp80 fp128 ppc_fp128 x86_amx x86_mmx
		label token metadata target`)
	constantWords = wordSet("true false null none undef poison zeroinitializer")
	// constantOperators start an expression that ends with its operands in parentheses.
	constantOperators = wordSet(`getelementptr inttoptr ptrtoint ptrtoaddr bitcast addrspacecast trunc add sub mul shl
		xor extractelement insertelement shufflevector splat blockaddress ptrauth`)
	// symbolWrappers are followed by a global.
	symbolWrappers = wordSet("dso_local_equivalent no_cfi")
)

// cursor is the tokens that remain to be read. Past the last it gives endTokens, so readers need no tests of length.
type cursor struct{ rest []token }

func (c *cursor) isDone() bool { return len(c.rest) == 0 }

func (c *cursor) peek() token {
	if c.isDone() {
		return token{}
	}
	return c.rest[0]
}

func (c *cursor) take() token {
	t := c.peek()
	c.rest = c.rest[min(1, len(c.rest)):]
	return t
}

// accept moves past the next token if it has a text.
func (c *cursor) accept(text string) bool {
	found := c.peek().text == text
	if found {
		c.take()
	}
	return found
}

// textSince returns what has been read since the cursor was at start.
func (c *cursor) textSince(start cursor) string {
	return join(start.rest[:len(start.rest)-len(c.rest)])
}

func (c *cursor) isAtType() bool {
	switch t := c.peek(); t.kind {
	case localToken:
		return true
	case groupToken:
		return !t.isGroup('(')
	case wordToken:
		_, isInteger := IntegerBits(t.text)
		return isInteger || typeWords[t.text]
	}
	return false
}

// IntegerBits returns the width of a type such as i32.
func IntegerBits(typ string) (bits int, isInteger bool) {
	if len(typ) < 2 || !digitBytes[typ[1]] {
		return 0, false
	}
	return numberAfter("i", typ)
}

// readType leaves the parameters of a function type unread.
func (c *cursor) readType() string {
	start := *c
	first := c.take()
	if first.text == "target" || first.text == "ptr" && c.accept("addrspace") {
		c.take()
	}
	return c.textSince(start)
}

func isNumber(word string) bool {
	word = strings.TrimPrefix(word, "-")
	return word != "" && digitBytes[word[0]]
}

func (c *cursor) isAtValue() bool {
	switch t := c.peek(); t.kind {
	case localToken, globalToken, bytesToken:
		return true
	case groupToken:
		return !t.isGroup('(')
	case wordToken:
		return isNumber(t.text) || constantWords[t.text] || constantOperators[t.text] || symbolWrappers[t.text]
	}
	return false
}

func (c *cursor) readValue() string {
	start := *c
	switch first := c.take(); {
	case first.kind != wordToken:
	case symbolWrappers[first.text]:
		c.take()
	case constantOperators[first.text]:
		for c.peek().kind == wordToken {
			// The operands follow a space, and the argument of a flag such as inrange(0, 8) does not.
			c.readAttribute()
		}
		c.take()
	}
	return c.textSince(start)
}

// readOperand reads all the tokens. Whatever follows the attributes is the value.
func readOperand(tokens []token) Operand {
	c := cursor{tokens}
	operand := Operand{Type: c.readType()}
	for operand.Type != "metadata" && !c.isDone() && !c.isAtValue() {
		operand.Attributes = append(operand.Attributes, c.readAttribute())
	}
	operand.Value = join(c.rest)
	return operand
}

// readOperandList reads the arguments of a call, or the parameters of a function, without any "...".
func readOperandList(group token) (operands []Operand) {
	for _, item := range splitAtCommas(group.contents()) {
		operands = append(operands, readOperand(item))
	}
	return slices.DeleteFunc(operands, func(operand Operand) bool { return operand.Type == "..." })
}
