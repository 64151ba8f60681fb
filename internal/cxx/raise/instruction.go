package raise

import (
	"slices"
	"strconv"
	"strings"

	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// instruction raises all but the jump of an instruction, and returns any result.
func (f *frame) instruction(in *text.Instruction) ir.Value {
	switch opcode := string(in.Opcode); in.Opcode {
	case "#dbg_declare":
		f.declare(in)
	case text.Br, text.Switch, "#dbg_value", "#dbg_label", "#dbg_assign":
	case text.Ret:
		if len(in.Operands) > 0 {
			f.result = f.asDeclared(f.value(in.Operands[0]), f.resultType(f.function))
		}
	case "unreachable":
		f.hasStopped = true
	case text.Alloca:
		if len(in.Operands) > 0 {
			return f.variableLengthArray(in)
		}
	case text.Load:
		return f.loadInstruction(in)
	case text.Store:
		f.storeInstruction(in)
	case text.Phi:
		return f.load(f.values[phiSlot(in)], f.LLVMType(in.Type), ir.Access{})
	case text.GetElementPtr:
		return f.getElementPtr(in)
	case text.Call, text.Invoke:
		return f.call(in)
	case text.AtomicRMW, text.CmpXchg, "fence":
		return f.atomic(in)
	case "extractvalue", "extractelement", "insertvalue", "insertelement":
		return f.aggregate(in)
	case text.IndirectBr:
		f.unsupported("a computed goto")
	case "va_arg":
		f.unsupported("'va_arg'")
	default:
		if v := f.coercion(in); v != nil {
			return v
		}
		return f.compute(opcode, in.Keywords, f.scalars(in.Operands), in.Type)
	}
	return nil
}

func (f *frame) scalars(operands []text.Operand) (values []ir.Value) {
	for _, operand := range operands {
		values = append(values, f.scalar(operand))
	}
	return values
}

// sign is how an instruction takes its integers, which in LLVM have no sign of their own.
type sign uint8

const (
	either sign = iota
	signed
	unsigned
)

var binaryOperators = map[string]struct {
	operator ir.Operator
	sign     sign
}{
	"add": {ir.Add, either}, "sub": {ir.Sub, either}, "mul": {ir.Mul, either}, "shl": {ir.ShiftLeft, either},
	"and": {ir.And, either}, "or": {ir.Or, either}, "xor": {ir.Xor, either},
	"sdiv": {ir.Div, signed}, "srem": {ir.Rem, signed}, "ashr": {ir.ShiftRight, signed},
	"udiv": {ir.Div, unsigned}, "urem": {ir.Rem, unsigned}, "lshr": {ir.ShiftRight, unsigned},
	"fadd": {ir.Add, either}, "fsub": {ir.Sub, either}, "fmul": {ir.Mul, either}, "fdiv": {ir.Div, either},
}

// compute raises an instruction that depends on its operands alone. to is the type of a conversion.
func (f *frame) compute(opcode string, keywords text.Attributes, operands []ir.Value, to string) ir.Value {
	if row, isBinary := binaryOperators[opcode]; isBinary {
		return f.binary(row.operator, row.sign, keywords.Has("nsw"), operands[0], operands[1])
	}
	switch opcode {
	case "icmp":
		return f.compareIntegers(keywords[len(keywords)-1], operands[0], operands[1])
	case "fcmp":
		return f.compareFloats(keywords[len(keywords)-1], operands[0], operands[1])
	case "select":
		then, otherwise := f.pair(operands[1], operands[2], either)
		return f.Select(operands[0], then, otherwise)
	case "fneg":
		return f.Negate(operands[0])
	case "frem":
		return f.Intrinsic("fmod", operands...)
	case "freeze":
		return operands[0]
	}
	return f.conversion(opcode, operands[0], f.LLVMType(to))
}

// withSign returns an integer as a signed or an unsigned one.
func (f *frame) withSign(v ir.Value, isSigned bool) ir.Value {
	if t := v.Type(); t.Kind == ir.IntKind && t.Signed != isSigned {
		return f.Convert(v, program.Integer(t.Size(), isSigned))
	}
	return v
}

// pair gives two operands one type. Where the sign is free, it is that of the first which is no constant.
func (f *frame) pair(x, y ir.Value, s sign) (ir.Value, ir.Value) {
	switch {
	case s != either && x.Type().Kind == ir.IntKind:
		x = f.withSign(x, s == signed)
	case ir.Is[*ir.IntConst](x):
		x = f.convert(x, y.Type())
	}
	return x, f.convert(y, x.Type())
}

func (f *frame) binary(operator ir.Operator, s sign, isExact bool, x, y ir.Value) ir.Value {
	if isExact && operator != ir.ShiftLeft {
		x, y = f.pair(x, y, signed)
		return f.Exact(operator, x, y)
	}
	if n, _ := ir.AsInt(f.withSignIfConstant(y)); n < 0 && operator == ir.Add {
		// This is how clang writes a decrement.
		operator, y = ir.Sub, ir.Number(y.Type(), -n)
	}
	x, y = f.pair(x, y, s)
	return f.Binary(operator, x, y)
}

func (f *frame) withSignIfConstant(v ir.Value) ir.Value {
	if ir.Is[*ir.IntConst](v) {
		return f.withSign(v, true)
	}
	return nil
}

var comparisons = map[string]ir.Operator{
	"eq": ir.Equal, "ne": ir.NotEqual, "lt": ir.Less, "le": ir.LessEqual, "gt": ir.Greater, "ge": ir.GreaterEqual,
}

func (f *frame) compareIntegers(predicate string, x, y ir.Value) ir.Value {
	s := either
	if len(predicate) > 2 {
		s = unsigned
	}
	if predicate[0] == 's' {
		s = signed
	}
	if x.Type().Kind == ir.PointerKind && !ir.Is[*ir.IntConst](x) {
		// A pointer must not be taken for the address of a member.
		y = f.Convert(y, x.Type())
	}
	x, y = f.pair(x, y, s)
	return f.Compare(comparisons[predicate[len(predicate)-2:]], x, y)
}

// opposites has the ordered predicate that each unordered one denies.
var opposites = map[string]string{"ueq": "one", "ult": "oge", "ule": "ogt", "ugt": "ole", "uge": "olt", "uno": "ord"}

func (f *frame) compareFloats(predicate string, x, y ir.Value) ir.Value {
	ordered := func() ir.Value { return f.Binary(ir.And, f.Compare(ir.Equal, x, x), f.Compare(ir.Equal, y, y)) }
	switch {
	case predicate == "uno" && x == y:
		return f.Compare(ir.NotEqual, x, x)
	case opposites[predicate] != "":
		return f.Not(f.compareFloats(opposites[predicate], x, y))
	case predicate == "ord":
		return ordered()
	case predicate == "one":
		return f.Binary(ir.And, f.Compare(ir.NotEqual, x, y), ordered())
	}
	return f.Compare(comparisons[predicate[1:]], x, y)
}

func (f *frame) conversion(opcode string, v ir.Value, to *ir.Type) ir.Value {
	if !to.IsScalar() {
		f.unsupported("an operation on a vector or on an integer of this width")
	}
	from := v.Type()
	switch opcode {
	case "trunc":
		if cast, isCast := v.(*ir.Cast); to.Kind == ir.BoolKind && !(isCast && cast.Value.Type().Kind == ir.BoolKind) {
			v = f.Binary(ir.And, v, ir.Number(from, 1))
		}
	case "sext", "sitofp":
		if from.Kind == ir.BoolKind {
			return f.Select(v, ir.Number(to, -1), ir.Number(to, 0))
		}
		v = f.withSign(v, true)
	case "zext", "uitofp", "inttoptr":
		v = f.withSign(v, false)
	case "fptoui":
		if to.Kind == ir.IntKind {
			to = program.Integer(to.Size(), false)
		}
	case "bitcast":
		return f.withBits(v, to)
	case "fptosi", "fpext", "fptrunc", "ptrtoint", "ptrtoaddr":
	default:
		f.unsupported("the operation '%s'", opcode)
	}
	return f.Convert(v, to)
}

// aggregate takes a part out of a packed value, or puts one in.
func (f *frame) aggregate(in *text.Instruction) ir.Value {
	whole, isPacked := f.value(in.Operands[0]).(*packed)
	indexes := in.Keywords
	if strings.HasSuffix(string(in.Opcode), "element") {
		indexes = []string{in.Operands[len(in.Operands)-1].Value}
	}
	field := ir.Field{Type: f.LLVMType(in.Operands[0].Type)}
	for _, written := range indexes {
		index, err := strconv.Atoi(written)
		if err != nil || !isPacked {
			f.unsupported("a subscript on a vector type")
		}
		inner := f.fieldsOf(field.Type)[index]
		field = ir.Field{Type: inner.Type, Offset: field.Offset + inner.Offset}
	}
	if strings.HasPrefix(string(in.Opcode), "extract") {
		return whole.extract(field)
	}
	isReplaced := func(p piece) bool { return p.offset >= field.Offset && p.offset < field.Offset+field.Type.Size() }
	changed := &packed{whole.typ, slices.DeleteFunc(slices.Clone(whole.pieces), isReplaced)}
	changed.add(field.Offset, f.value(in.Operands[1]))
	return changed
}

// withFlag returns LLVM's pair of a value and a truth value.
func (f *frame) withFlag(valueType string, v, flag ir.Value) ir.Value {
	t := f.LLVMType("{ " + valueType + ", i1 }")
	return &packed{t, []piece{{0, v}, {t.Record.Fields[1].Offset, flag}}}
}

// atomic raises what std::atomic and the atomic builtins are made of.
func (f *frame) atomic(in *text.Instruction) ir.Value {
	update := func(address ir.Value, change func(old ir.Value) ir.Value) ir.Value {
		t := address.Type().Elem.Unqualified()
		if t.Size() > ir.Long.Size() {
			f.unsupported("an atomic operation on more than 8 bytes")
		}
		body := ir.NewRegion(t)
		f.Into(body, func() { body.Result = f.convert(change(body.Params[0]), t) })
		ordering := max(orderingOf(in), ir.Relaxed)
		if in.Opcode == "fence" {
			ordering = ir.Sequential
		}
		return ir.Emit(&f.Builder, t, &ir.AtomicUpdate{Address: address, Ordering: ordering, MayAlias: true, Body: body})
	}
	if in.Opcode == "fence" {
		// Any sequentially consistent update is a fence.
		update(f.Slot(ir.Index(0)), func(old ir.Value) ir.Value { return old })
		return nil
	}
	operands := f.scalars(in.Operands)
	address := f.part(operands[0], 0, operands[1].Type())
	if address.Type().Elem.Kind == ir.BoolKind {
		address = f.Convert(address, ir.PointerTo(ir.Byte))
	}
	if in.Opcode == text.AtomicRMW {
		operation := in.Keywords.Without("volatile")[0]
		return update(address, func(old ir.Value) ir.Value { return f.modified(operation, old, operands[1]) })
	}
	matches := func(old ir.Value) ir.Value { return f.compareIntegers("eq", old, operands[1]) }
	old := update(address, func(old ir.Value) ir.Value {
		return f.Select(matches(old), f.convert(operands[2], old.Type()), old)
	})
	return f.withFlag(in.Operands[1].Type, old, matches(old))
}

func (f *frame) modified(operation string, old, operand ir.Value) ir.Value {
	switch operation {
	case "xchg":
		return operand
	case "nand":
		return f.binary(ir.Xor, either, false, f.binary(ir.And, either, false, old, operand), ir.Number(old.Type(), -1))
	case "fmax", "fmin":
		return f.Intrinsic(operation, old, operand)
	case "max", "min":
		return f.extreme("s"+operation, old, operand)
	case "umax", "umin":
		return f.extreme(operation, old, operand)
	}
	return f.compute(operation, nil, []ir.Value{old, operand}, "")
}

// extreme is smax, smin, umax or umin.
func (f *frame) extreme(name string, x, y ir.Value) ir.Value {
	x, y = f.withSign(x, name[0] == 's'), f.withSign(y, name[0] == 's')
	if name[1:] == "max" {
		return f.Larger(x, y)
	}
	return f.Smaller(x, y)
}
