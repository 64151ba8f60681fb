package text

import (
	"slices"
	"strings"
)

// Opcode is the name of an instruction, or of a debug record such as #dbg_declare.
type Opcode string

// These are the opcodes that have a form of their own, or that a client looks for. An instruction may have any other.
const (
	Alloca        Opcode = "alloca"
	Load          Opcode = "load"
	Store         Opcode = "store"
	AtomicRMW     Opcode = "atomicrmw"
	CmpXchg       Opcode = "cmpxchg"
	GetElementPtr Opcode = "getelementptr"
	Call          Opcode = "call"
	Invoke        Opcode = "invoke"
	CallBr        Opcode = "callbr"
	Phi           Opcode = "phi"
	Br            Opcode = "br"
	Switch        Opcode = "switch"
	IndirectBr    Opcode = "indirectbr"
	Ret           Opcode = "ret"
)

// Instruction is an instruction or a debug record.
//
//	%x = load atomic i32, ptr %p seq_cst, align 4, !dbg !7
type Instruction struct {
	Span
	// Result is a value such as %x, or "".
	Result string
	Opcode Opcode
	// Keywords is all that is not a type or an operand: musttail, atomic, seq_cst, align 4, a predicate, and so on.
	Keywords Attributes
	// Type is the type that is written without a value. It is what an alloca holds, what a getelementptr indexes, or
	// the result of a load, call, cast or phi.
	Type string
	// Operands is in the order of the text, and includes blocks, whose type is label. Those of a call are its
	// arguments. An instruction that accesses memory is sure to have all that its opcode needs.
	// A debug record has none.
	Operands []Operand
	// Callee is the value that is called. It is empty for inline assembly.
	Callee string
	// Targets is the blocks that an invoke or callbr goes on to, and Bundles the operands in a call's bundles.
	Targets, Bundles []Operand
	Attachments      Fields
	// Record is the arguments of a debug record, as they are written.
	Record []string
}

var (
	tailMarkers = wordSet("tail musttail notail")
	// binaryOpcodes write one type for both operands.
	binaryOpcodes = wordSet(`add sub mul udiv sdiv urem srem shl lshr ashr and or xor
		fadd fsub fmul fdiv frem icmp fcmp`)

	leastOperands = map[Opcode]int{Load: 1, Store: 2, AtomicRMW: 2, CmpXchg: 3, GetElementPtr: 1}
	needsType     = []Opcode{Alloca, Load, GetElementPtr, Phi}
)

func (m *Module) readInstruction(span Span, line []token) (*Instruction, error) {
	in := &Instruction{Span: span}
	line, in.Attachments = cutAttachments(line)
	c := &cursor{line}
	if len(line) > 1 && line[0].kind == localToken && line[1].kind == equalsToken {
		in.Result = c.take().text
		c.take()
	}
	if tailMarkers[c.peek().text] {
		in.Keywords = Attributes{c.take().text}
	}
	opcode := c.take()
	if opcode.kind != wordToken && opcode.kind != hashToken {
		return nil, m.errorAt(span, "expected an instruction")
	}
	in.Opcode = Opcode(opcode.text)
	isWellFormed := in.readForm(c)
	lacksType := in.Type == "" && slices.Contains(needsType, in.Opcode)
	if !isWellFormed || lacksType || len(in.Operands) < leastOperands[in.Opcode] {
		return nil, m.errorAt(span, "malformed '%s'", in.Opcode)
	}
	return in, nil
}

// readForm reads what follows the opcode, and reports whether it could.
func (in *Instruction) readForm(c *cursor) bool {
	switch {
	case strings.HasPrefix(string(in.Opcode), "#"):
		in.readRecord(c)
		return true
	case in.Opcode == Call || in.Opcode == Invoke || in.Opcode == CallBr:
		return in.readCall(c)
	case in.Opcode == Phi:
		return in.readPhi(c)
	case in.Opcode == Switch || in.Opcode == IndirectBr:
		return in.readJumpTable(c)
	case binaryOpcodes[string(in.Opcode)]:
		return in.readBinary(c)
	}
	in.readParts(c)
	return true
}

// readParts reads any sequence of typed values, types and keywords, which is the form of most instructions.
func (in *Instruction) readParts(c *cursor) {
	for !c.isDone() {
		switch {
		case c.peek().kind == commaToken:
			c.take()
		case c.isAtType():
			typ := c.readType()
			if c.isAtValue() {
				in.Operands = append(in.Operands, Operand{Type: typ, Value: c.readValue()})
			} else {
				in.Type = typ
			}
		default:
			in.Keywords = append(in.Keywords, c.readAttribute())
		}
	}
}

func (in *Instruction) readRecord(c *cursor) {
	if !c.peek().isGroup('(') {
		return
	}
	for _, item := range splitAtCommas(c.take().contents()) {
		in.Record = append(in.Record, join(item))
	}
}

// readBinary reads "nsw i32 %x, 1".
func (in *Instruction) readBinary(c *cursor) bool {
	in.Keywords = c.readUpToType()
	typ := c.readType()
	for _, item := range splitAtCommas(c.rest) {
		in.Operands = append(in.Operands, Operand{Type: typ, Value: join(item)})
	}
	return len(in.Operands) == 2
}

// readPhi reads "i32 [ %x, %a ], [ 0, %b ]".
func (in *Instruction) readPhi(c *cursor) bool {
	in.Keywords = c.readUpToType()
	in.Type = c.readType()
	for c.peek().isGroup('[') {
		pair := splitAtCommas(c.take().contents())
		if len(pair) != 2 {
			return false
		}
		value, block := Operand{Type: in.Type, Value: join(pair[0])}, Operand{Type: "label", Value: join(pair[1])}
		in.Operands = append(in.Operands, value, block)
		c.accept(",")
	}
	return c.isDone()
}

// readJumpTable reads "i32 %x, label %a [ i32 1, label %b ]".
func (in *Instruction) readJumpTable(c *cursor) bool {
	last := len(c.rest) - 1
	if last < 0 || !c.rest[last].isGroup('[') {
		return false
	}
	in.readParts(&cursor{c.rest[:last]})
	in.readParts(&cursor{c.rest[last].contents()})
	return true
}

// readCall reads "noundef i32 (ptr, ...) @f(ptr %p) #3", and any bundles and targets.
func (in *Instruction) readCall(c *cursor) bool {
	in.Keywords = append(in.Keywords, c.readUpToType()...)
	in.Type = c.readType()
	if c.peek().isGroup('(') {
		// These are the parameter types of a variadic callee.
		c.take()
	}
	if c.peek().text == "asm" {
		for !c.isDone() && !c.peek().isGroup('(') {
			c.take()
		}
	} else {
		in.Callee = c.readValue()
	}
	if !c.peek().isGroup('(') {
		return false
	}
	in.Operands = readOperandList(c.take())
	in.readAfterArguments(c)
	return !slices.ContainsFunc(in.Operands, func(argument Operand) bool { return argument.Value == "" })
}

func (in *Instruction) readAfterArguments(c *cursor) {
	for !c.isDone() && !c.peek().isGroup('[') && c.peek().text != "to" {
		in.Keywords = append(in.Keywords, c.readAttribute())
	}
	if c.peek().isGroup('[') {
		for _, t := range c.take().contents() {
			if t.isGroup('(') {
				in.Bundles = append(in.Bundles, readOperandList(t)...)
			}
		}
	}
	for !c.isDone() {
		switch t := c.take(); {
		case t.kind == localToken:
			in.Targets = append(in.Targets, Operand{Type: "label", Value: t.text})
		case t.isGroup('['):
			in.Targets = append(in.Targets, readOperandList(t)...)
		}
	}
}
