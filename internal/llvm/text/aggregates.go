package text

import "strconv"

// Aggregate is a struct, an array or a vector.
type Aggregate struct {
	// Members has the types of a struct's members, or else the one type of the elements.
	Members []string
	// Length is the number of elements.
	Length                       int64
	IsStruct, IsPacked, IsVector bool
}

// Aggregate takes a type apart, and reports whether it has parts.
func (m *Module) Aggregate(typ string) (a Aggregate, ok bool) {
	if definition, isNamed := m.types[typ]; isNamed {
		typ = definition
	}
	group, isPacked := bracketsOf(typ)
	if group.kind != groupToken {
		return a, false
	}
	a = Aggregate{IsStruct: group.isGroup('{'), IsPacked: isPacked, IsVector: group.isGroup('<')}
	contents := group.contents()
	if a.IsStruct {
		for _, member := range splitAtCommas(contents) {
			a.Members = append(a.Members, join(member))
		}
		return a, true
	}
	if len(contents) < 3 {
		return a, false
	}
	length, err := strconv.ParseInt(contents[0].text, 10, 64)
	a.Length, a.Members = length, []string{join(contents[2:])}
	return a, err == nil
}

// bracketsOf returns the first token of a type or a constant. For a packed struct that is the inner braces.
func bracketsOf(text string) (group token, isPacked bool) {
	c := cursor{tokensOf(text)}
	if !c.peek().isGroup('<') {
		return c.peek(), false
	}
	if inner := c.peek().contents(); len(inner) == 1 && inner[0].isGroup('{') {
		return inner[0], true
	}
	return c.peek(), false
}

// Members returns the parts of a constant that is written as a list in brackets.
func Members(constant string) []Operand {
	group, _ := bracketsOf(constant)
	if group.kind != groupToken {
		return nil
	}
	return readOperandList(group)
}

// Expression returns the instruction that does what a constant expression does, or nil for any other value.
func Expression(value string) *Instruction {
	tokens := tokensOf(value)
	last := len(tokens) - 1
	if last < 1 || !constantOperators[tokens[0].text] || !tokens[last].isGroup('(') {
		return nil
	}
	in := &Instruction{Opcode: Opcode(tokens[0].text)}
	in.readParts(&cursor{tokens[last].contents()})
	return in
}
