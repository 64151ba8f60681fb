package raise

import (
	"strings"

	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/target"
)

// convention relates the operands of a function in LLVM, which follow the machine's calling convention, to the
// arguments of its routine, which follow that of ir.Function.
type convention struct {
	parameters []passing
	// result has no operands. Its type is Void if the function returns nothing, or returns through a parameter.
	result passing
}

// passing is one argument of a routine.
type passing struct {
	// t is a scalar, which is passed as it is, or else what is passed by its address.
	t *ir.Type
	// operands is the types of those that it stands for. Several are the consecutive words of one struct.
	operands []string
}

const wordSize = 8

// twoWords is how AArch64 passes most structs of 9 to 16 bytes.
const twoWords = "[2 x i64]"

// coercion raises a conversion by which AArch64 passes a struct of one scalar, such as an iterator, as a word. The
// scalar keeps its type, or the passes would lose track of it. The result is nil for any other instruction.
func (f *frame) coercion(in *text.Instruction) ir.Value {
	if !strings.HasPrefix(in.Result, "%coerce.val.") || !target.IsAArch64(f.Triple) {
		return nil
	}
	v, to := f.value(in.Operands[0]), f.LLVMType(in.Type)
	if in.Opcode == "ptrtoint" || in.Opcode == "zext" {
		return &packed{typ: to, pieces: flattened(0, v)}
	}
	if word, isPacked := v.(*packed); isPacked && len(word.pieces) == 1 {
		if only := word.pieces[0]; only.offset == 0 && hasLayout(only.value.Type(), to) {
			return only.value
		}
	}
	return nil
}

// isPacked reports whether the operands are the contents of an object, and not the argument itself.
func (p passing) isPacked() bool {
	return !p.t.IsReal() && p.t.Kind != ir.PointerKind && p.t.Kind != ir.VoidKind
}

// scalarType returns the type of an operand, with the sign by which the machine extends it.
func (u *Unit) scalarType(typ string, attributes text.Attributes) *ir.Type {
	t := u.LLVMType(typ)
	if t.Kind == ir.IntKind && attributes.Has("zeroext") {
		return program.Integer(t.Size(), false)
	}
	return t
}

// conventionOf takes the source's types of the result and the parameters, for a routine that may be written in C.
// Between routines in C++, each operand is an argument.
func (u *Unit) conventionOf(operands []text.Operand, resultType string, declared []*ir.Type) (c convention) {
	c.result = passing{t: u.LLVMType(resultType), operands: []string{resultType}}
	isObject := func(t *ir.Type) bool { return t.Kind == ir.RecordKind || t.Kind == ir.ComplexKind }
	if len(declared) > 0 {
		if isObject(declared[0]) && resultType != "void" {
			c.result.t = declared[0]
		}
		declared = declared[1:]
	}
	for len(operands) > 0 {
		first := operands[0]
		p := passing{t: u.scalarType(first.Type, first.Attributes), operands: []string{first.Type}}
		if len(declared) > 0 && first.Attributes.Argument("sret") == "" {
			t := declared[0]
			isInMemory := first.Attributes.Argument("byval") != "" || first.Type == "ptr" && t.Size() > 2*wordSize
			if isObject(t) && !isInMemory {
				p.t = t
				if t.Size() > max(u.LLVMType(first.Type).Size(), wordSize) && len(operands) > 1 {
					p.operands = append(p.operands, operands[1].Type)
				}
			}
			if t.Kind == ir.IntKind && p.t.Kind == ir.IntKind && p.t.Size() < ir.Int.Size() {
				// A GPU extends these by their sign, which the operands of AArch64 do not give.
				p.t = program.Integer(p.t.Size(), t.Signed)
			}
			declared = declared[1:]
		}
		c.parameters, operands = append(c.parameters, p), operands[len(p.operands):]
	}
	return c
}

func (p passing) argumentType() *ir.Type {
	if p.t.IsScalar() {
		return p.t
	}
	return ir.PointerTo(p.t)
}

func (c convention) returnsThroughPointer() bool {
	return c.result.isPacked() && !c.result.t.IsScalar()
}

func (c convention) signature(level ir.Level) *ir.Type {
	signature := ir.FunctionOf(c.result.t)
	if level == ir.Gang {
		signature.Params = append(signature.Params, ir.GangInfoType)
	}
	if c.returnsThroughPointer() {
		signature.Elem, signature.Params = ir.Void, append(signature.Params, c.result.argumentType())
	}
	for _, p := range c.parameters {
		signature.Params = append(signature.Params, p.argumentType())
	}
	return signature
}

func (f *frame) bytesOfOperands(p passing) int64 {
	return int64(len(p.operands)-1)*wordSize + f.LLVMType(p.operands[len(p.operands)-1]).Size()
}

// fitsOperands reports whether an object has the size and the alignment to be accessed as its operands. AArch64 passes
// any small struct as whole words.
func (f *frame) fitsOperands(p passing) bool {
	return f.bytesOfOperands(p) <= p.t.Size() && (p.operands[0] != twoWords || p.t.Align() >= wordSize)
}

// temporaryFor makes an object that can be accessed as its operands.
func (f *frame) temporaryFor(p passing) ir.Value {
	if f.fitsOperands(p) {
		return f.locals.Temporary(p.t.Unqualified())
	}
	words := (f.bytesOfOperands(p) + wordSize - 1) / wordSize
	return f.Convert(f.locals.Temporary(ir.ArrayOf(ir.Long, words)), ir.PointerTo(p.t))
}

// widened returns a caller's argument, or a copy of it, that can be read as its operands.
func (f *frame) widened(p passing, argument ir.Value) ir.Value {
	if !p.isPacked() || p.t.IsScalar() || f.fitsOperands(p) {
		return argument
	}
	object := f.temporaryFor(p)
	f.Copy(object, argument)
	return object
}

// access is how an object is read and written as operands, which may be wider than any of its members.
func (p passing) access() ir.Access {
	return ir.Access{MayAlias: true, Align: min(p.t.Align(), wordSize)}
}

// objectOf returns the address of an object that holds some operands.
func (f *frame) objectOf(p passing, operands []ir.Value) ir.Value {
	object := f.temporaryFor(p)
	for i, v := range operands[:len(p.operands)] {
		f.store(&packed{pieces: flattened(int64(i)*wordSize, v)}, object, p.access())
	}
	return object
}

func flattened(offset int64, v ir.Value) []piece {
	whole := &packed{}
	whole.add(offset, v)
	return whole.pieces
}

// argument makes a routine's argument of the first few of some operands.
func (f *frame) argument(p passing, operands []ir.Value) ir.Value {
	switch {
	case !p.isPacked():
		return f.unpacked(operands[0])
	case p.t.IsScalar():
		return f.Load(f.objectOf(p, operands))
	}
	return f.objectOf(p, operands)
}

// operandsOf is the inverse of argument.
func (f *frame) operandsOf(p passing, argument ir.Value) (operands []ir.Value) {
	if !p.isPacked() {
		return []ir.Value{argument}
	}
	if argument.Type().Kind == ir.ComplexKind {
		argument = f.Slot(argument)
	}
	for i, typ := range p.operands {
		t := f.LLVMType(typ)
		address := f.anyPart(argument, int64(i)*wordSize)
		if address == nil {
			address = f.part(argument, int64(i)*wordSize, t)
		}
		operands = append(operands, f.load(address, t, p.access()))
	}
	return operands
}

// callRoutine returns the result as LLVM has it.
func (f *frame) callRoutine(routine ir.Value, c convention, operands []ir.Value) ir.Value {
	var args []ir.Value
	named, isNamed := routine.(*ir.Function)
	if isNamed && named.Level == ir.Gang {
		args = append(args, ir.Emit(&f.Builder, ir.GangInfoType, &ir.GangInfo{}))
	}
	var result ir.Value
	if c.returnsThroughPointer() {
		result = f.temporaryFor(c.result)
		args = append(args, result)
	}
	for _, p := range c.parameters {
		args, operands = append(args, f.argument(p, operands)), operands[len(p.operands):]
	}
	for i, t := range routine.Type().Elem.Params {
		args[i] = f.convert(args[i], t)
	}
	call := ir.Emit(&f.Builder, routine.Type().Elem.Elem, &ir.Call{Callee: routine, Args: args, ThroughPointer: !isNamed})
	if result == nil {
		result = call
	}
	return f.operandsOf(c.result, result)[0]
}
