package llvm

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
)

// instruction writes an op that does not branch, and returns its result.
func (f *functionPrinter) instruction(o ir.Op) string {
	switch o := o.(type) {
	case *ir.Alloca:
		return f.alloca(o)
	case *ir.Describe:
		f.describeElsewhere(f.value(o.Address), o.Variable)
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
		return f.compute("getelementptr %s[%d x i8], %s, %s", flag(!o.MayLeave, "inbounds"), o.Type().Lane().Elem.Size(), f.typed(o.Base), f.typed(o.Index))
	case *ir.Cast:
		return f.cast(o)
	case *ir.Binary:
		return f.binary(o)
	case *ir.Compare:
		if f.isStrict(o) {
			return f.strictCompare(o, o.Operator, o.X, o.Y)
		}
		return f.compute("%s %s, %s", byType(comparisons[o.Operator], o.X.Type()), f.typed(o.X), f.value(o.Y))
	case *ir.Select:
		return f.compute("select %s, %s, %s", f.typed(o.Condition), f.typed(o.Then), f.typed(o.Else))
	case *ir.MakeComplex:
		t := typeName(o.Type())
		return f.compute("insertvalue %s %s, %s, 1", t, f.compute("insertvalue %s poison, %s, 0", t, f.typed(o.Real)), f.typed(o.Imaginary))
	case *ir.ComplexPart:
		return f.compute("extractvalue %s, %d", f.typed(o.Value), map[bool]int{true: 1}[o.Imaginary])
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

func flag(set bool, word string) string {
	if set {
		return word + " "
	}
	return ""
}

// spellings is an instruction for signed integers, for unsigned ones and pointers, and for floating types.
type spellings [3]string

func byType(s spellings, t *ir.Type) string {
	switch t = t.Lane(); {
	case t.Kind == ir.FloatKind:
		return s[2]
	case t.Signed:
		return s[0]
	}
	return s[1]
}

var arithmetic = map[ir.Operator]spellings{
	ir.Add: {"add", "add", "fadd"}, ir.Sub: {"sub", "sub", "fsub"}, ir.Mul: {"mul", "mul", "fmul"},
	ir.Div: {"sdiv", "udiv", "fdiv"}, ir.Rem: {"srem", "urem", "frem"},
	ir.And: {"and", "and"}, ir.Or: {"or", "or"}, ir.Xor: {"xor", "xor"},
	ir.ShiftLeft: {"shl", "shl"}, ir.ShiftRight: {"ashr", "lshr"},
}

var comparisons = map[ir.Operator]spellings{
	ir.Equal: {"icmp eq", "icmp eq", "fcmp oeq"}, ir.NotEqual: {"icmp ne", "icmp ne", "fcmp une"},
	ir.Less: {"icmp slt", "icmp ult", "fcmp olt"}, ir.LessEqual: {"icmp sle", "icmp ule", "fcmp ole"},
	ir.Greater: {"icmp sgt", "icmp ugt", "fcmp ogt"}, ir.GreaterEqual: {"icmp sge", "icmp uge", "fcmp oge"},
}

func (f *functionPrinter) binary(o *ir.Binary) string {
	if f.isStrict(o) {
		return f.constrained(o, byType(arithmetic[o.Operator], o.Type()), []*ir.Type{o.Type()}, f.typed(o.X), f.typed(o.Y))
	}
	flags := flag(o.NoWrap, "nsw") + flag(o.Reorder && o.Type().Lane().Kind == ir.FloatKind, "reassoc nsz")
	return f.compute("%s %s%s, %s", byType(arithmetic[o.Operator], o.Type()), flags, f.typed(o.X), f.value(o.Y))
}

func (f *functionPrinter) cast(o *ir.Cast) string {
	from, to := o.Value.Type().Lane(), o.Type().Lane()
	var name string
	switch {
	case typeName(from) == typeName(to):
		return f.value(o.Value)
	case to.Kind == ir.BoolKind && f.isStrict(o):
		return f.strictCompare(o, ir.NotEqual, o.Value, ir.Number(from, 0))
	case to.Kind == ir.BoolKind:
		return f.compute("%s %s, zeroinitializer", byType(comparisons[ir.NotEqual], from), f.typed(o.Value))
	case from.Kind == ir.PointerKind:
		name = "ptrtoint"
	case to.Kind == ir.PointerKind && from.Signed && from.Size() < 8:
		long := typeName(o.Type().WithLane(ir.Long))
		return f.compute("inttoptr %s %s to %s", long, f.compute("sext %s to %s", f.typed(o.Value), long), typeName(o.Type()))
	case to.Kind == ir.PointerKind:
		name = "inttoptr"
	case o.KeepsBits:
		name = "bitcast"
	case from.Kind == ir.FloatKind && to.Format.Precision() > from.Format.Precision():
		name = "fpext"
	case from.Kind == ir.FloatKind:
		name = byType(spellings{"fptosi", "fptoui", "fptrunc"}, to)
	case to.Kind == ir.FloatKind:
		name = byType(spellings{"sitofp", "uitofp"}, from)
	case to.Bits() < from.Bits():
		name = "trunc"
	default:
		name = byType(spellings{"sext", "zext"}, from)
	}
	if f.isStrict(o) {
		return f.constrained(o, name, []*ir.Type{to, from}, f.typed(o.Value))
	}
	return f.compute("%s %s to %s", name, f.typed(o.Value), typeName(o.Type()))
}

func (f *functionPrinter) call(o *ir.Call) string {
	signature := o.Callee.Type().Elem
	arguments := list(o.Args, func(v ir.Value) string { return typeName(v.Type()) + " " + extension(v.Type()) + f.value(v) })
	text := fmt.Sprintf("call %s (%s) %s(%s)", resultType(o.Type()), parameterTypes(signature), f.value(o.Callee), arguments)
	if callee, ok := o.Callee.(*ir.Function); ok && callee.IsPure {
		text += pure
	}
	if f.isStrict(o) {
		text += " strictfp"
	}
	if o.Type().Kind == ir.VoidKind {
		f.do("%s", text)
		return ""
	}
	return f.compute("%s", text)
}

const pure = " nounwind willreturn memory(none)"

// mathIntrinsics gives LLVM's name for the functions that it has its own form of.
var mathIntrinsics = func() map[string]string {
	names := map[string]string{"fmax": "maxnum", "fmin": "minnum"}
	for name := range strings.FieldsSeq(`sqrt fabs floor ceil trunc rint nearbyint round copysign fma fmuladd sin cos
		exp exp2 log log2 log10 pow ctpop ctlz cttz bswap bitreverse fshl fshr`) {
		names[name] = name
	}
	return names
}()

var intrinsicSuffixes = map[ir.Format]string{
	ir.Binary16: "f16", ir.Binary32: "f32", ir.Binary64: "f64", ir.Extended80: "f80", ir.Binary128: "f128",
}

func (f *functionPrinter) intrinsic(o *ir.Intrinsic) string {
	t := typeName(o.Type())
	arguments := list(o.Args, f.typed)
	types := list(o.Args, func(v ir.Value) string { return typeName(v.Type()) })
	switch {
	case f.isStrict(o):
		return f.strictIntrinsic(o)
	case o.Name == "fneg":
		return f.compute("fneg %s", arguments)
	case mathIntrinsics[o.Name] == "":
		symbol := "@" + o.LibraryName()
		f.declare(t, symbol, types)
		return f.compute("call %s %s(%s)%s", t, symbol, arguments, pure)
	case o.Name == "ctlz" || o.Name == "cttz":
		arguments, types = arguments+", i1 false", types+", i1"
	}
	symbol := "@llvm." + mathIntrinsics[o.Name] + "." + mangled(o.Type())
	f.declare(t, symbol, types)
	flags := flag(o.Reorder, "reassoc nsz") + flag(o.Reorder && o.Name != "fmuladd", "nnan")
	return f.compute("call %s%s %s(%s)", flags, t, symbol, arguments)
}

// callIntrinsic calls an intrinsic that has no result. Each argument starts with its type.
func (f *functionPrinter) callIntrinsic(name string, arguments ...string) {
	f.declare("void", "@llvm."+name, list(arguments, func(argument string) string { return strings.Fields(argument)[0] }))
	f.do("call void @llvm.%s(%s)", name, strings.Join(arguments, ", "))
}
