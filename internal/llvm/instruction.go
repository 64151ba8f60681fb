package llvm

import "accgo/internal/ir"

// instruction writes an op that does not branch, and returns its result.
func (f *functionPrinter) instruction(o ir.Op) string {
	switch o := o.(type) {
	case *ir.Alloca:
		return f.alloca(o)
	case *ir.Describe:
		f.describeIndirect(f.value(o.Address), o.Variable)
	case *ir.Load:
		return f.load(o)
	case *ir.Store:
		f.store(o)
	case *ir.Copy:
		f.callIntrinsic("memmove.p0.p0.i64", f.typed(o.To), f.typed(o.From), f.typed(o.Bytes), "i1 false")
	case *ir.Fill:
		f.callIntrinsic("memset.p0.i64", f.typed(o.Address), f.typed(o.Byte), f.typed(o.Bytes), "i1 false")
	case *ir.AtomicUpdate:
		return f.atomicUpdate(o)
	case *ir.GetMember:
		return f.compute("getelementptr i8, %s, i64 %d", f.typed(o.Base), o.Field().Offset)
	case *ir.PtrStride:
		return f.pointerStride(o)
	case *ir.Cast:
		return f.cast(o)
	case *ir.Binary:
		return f.binary(o)
	case *ir.Compare:
		return f.compare(o)
	case *ir.Select:
		return f.compute("select %s, %s, %s", f.typed(o.Condition), f.typed(o.Then), f.typed(o.Else))
	case *ir.MakeComplex:
		return f.makeComplex(o)
	case *ir.ComplexPart:
		return f.complexPart(o)
	case *ir.Intrinsic:
		return f.intrinsic(o)
	case *ir.Call:
		return f.call(o)
	case *ir.GridValue, *ir.Barrier, *ir.Exchange:
		return f.gpuInstruction(o)
	case *ir.Trap:
		f.callIntrinsic("trap")
	default:
		return f.vectorInstruction(o)
	}
	return ""
}

var arithmetic = map[ir.Operator]spellings{
	ir.Add:        {"add", "add", "fadd"},
	ir.Sub:        {"sub", "sub", "fsub"},
	ir.Mul:        {"mul", "mul", "fmul"},
	ir.Div:        {"sdiv", "udiv", "fdiv"},
	ir.Rem:        {"srem", "urem", "frem"},
	ir.And:        {"and", "and", ""},
	ir.Or:         {"or", "or", ""},
	ir.Xor:        {"xor", "xor", ""},
	ir.ShiftLeft:  {"shl", "shl", ""},
	ir.ShiftRight: {"ashr", "lshr", ""},
}

var predicates = map[ir.Operator]spellings{
	ir.Equal:        {"eq", "eq", "oeq"},
	ir.NotEqual:     {"ne", "ne", "une"},
	ir.Less:         {"slt", "ult", "olt"},
	ir.LessEqual:    {"sle", "ule", "ole"},
	ir.Greater:      {"sgt", "ugt", "ogt"},
	ir.GreaterEqual: {"sge", "uge", "oge"},
}

// comparison returns the opcode and the predicate that compare two values of a type.
func comparison(operator ir.Operator, t *ir.Type) string {
	return spellings{"icmp", "icmp", "fcmp"}.of(t) + " " + predicates[operator].of(t)
}

func (f *functionPrinter) compare(o *ir.Compare) string {
	if f.isStrict(o) {
		return f.strictCompare(o, o.Operator, o.X, o.Y)
	}
	return f.compute("%s %s, %s", comparison(o.Operator, o.X.Type()), f.typed(o.X), f.value(o.Y))
}

func (f *functionPrinter) binary(o *ir.Binary) string {
	opcode := arithmetic[o.Operator].of(o.Type())
	if f.isStrict(o) {
		return f.constrained(o, opcode, []*ir.Type{o.Type()}, f.typed(o.X), f.typed(o.Y))
	}
	isFloat := o.Type().Lane().Kind == ir.FloatKind
	flags := flag(o.NoWrap, "nsw") + flag(o.Reorder && isFloat, "reassoc nsz")
	return f.compute("%s %s%s, %s", opcode, flags, f.typed(o.X), f.value(o.Y))
}

func (f *functionPrinter) pointerStride(o *ir.PtrStride) string {
	flags, size := flag(!o.MayLeave, "inbounds"), o.Type().Lane().Elem.Size()
	return f.compute("getelementptr %s[%d x i8], %s, %s", flags, size, f.typed(o.Base), f.typed(o.Index))
}

func (f *functionPrinter) makeComplex(o *ir.MakeComplex) string {
	withReal := f.compute("insertvalue %s poison, %s, 0", typeOf(o), f.typed(o.Real))
	return f.compute("insertvalue %s %s, %s, 1", typeOf(o), withReal, f.typed(o.Imaginary))
}

func (f *functionPrinter) complexPart(o *ir.ComplexPart) string {
	index := 0
	if o.Imaginary {
		index = 1
	}
	return f.compute("extractvalue %s, %d", f.typed(o.Value), index)
}

func (f *functionPrinter) cast(o *ir.Cast) string {
	from, to := o.Value.Type().Lane(), o.Type().Lane()
	switch {
	case typeName(from) == typeName(to):
		return f.value(o.Value)
	case to.Kind == ir.BoolKind && f.isStrict(o):
		return f.strictCompare(o, ir.NotEqual, o.Value, ir.Number(from, 0))
	case to.Kind == ir.BoolKind:
		return f.compute("%s %s, zeroinitializer", comparison(ir.NotEqual, from), f.typed(o.Value))
	case to.Kind == ir.PointerKind && from.Signed && from.Size() < 8:
		// inttoptr would extend it with zeros.
		long := typeName(o.Type().WithLane(ir.Long))
		extended := f.compute("sext %s to %s", f.typed(o.Value), long)
		return f.compute("inttoptr %s %s to %s", long, extended, typeOf(o))
	case f.isStrict(o):
		return f.constrained(o, castOpcode(o), []*ir.Type{to, from}, f.typed(o.Value))
	}
	return f.compute("%s %s to %s", castOpcode(o), f.typed(o.Value), typeOf(o))
}

func castOpcode(o *ir.Cast) string {
	switch from, to := o.Value.Type().Lane(), o.Type().Lane(); {
	case from.Kind == ir.PointerKind:
		return "ptrtoint"
	case to.Kind == ir.PointerKind:
		return "inttoptr"
	case o.KeepsBits:
		return "bitcast"
	case from.Kind == ir.FloatKind && to.Format.Precision() > from.Format.Precision():
		return "fpext"
	case from.Kind == ir.FloatKind:
		return spellings{"fptosi", "fptoui", "fptrunc"}.of(to)
	case to.Kind == ir.FloatKind:
		return spellings{signed: "sitofp", unsigned: "uitofp"}.of(from)
	case to.Bits() < from.Bits():
		return "trunc"
	default:
		return spellings{signed: "sext", unsigned: "zext"}.of(from)
	}
}
