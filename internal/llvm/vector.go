package llvm

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
)

// vectorInstruction writes an op of SIMD code, and returns its result.
func (f *functionPrinter) vectorInstruction(o ir.Op) string {
	t := typeName(o.Type())
	switch o := o.(type) {
	case *ir.Splat:
		if _, isSymbol := o.Value.(ir.Symbol); ir.IsConstant(o.Value) && !isSymbol {
			return fmt.Sprintf("splat (%s)", f.typed(o.Value))
		}
		first := f.compute("insertelement %s poison, %s, i64 0", t, f.typed(o.Value))
		return f.compute("shufflevector %s %s, %[1]s poison, <%[3]d x i32> zeroinitializer", t, first, o.Type().Len)
	case *ir.LaneNumbers:
		numbers := make([]int64, o.Type().Len)
		for i := range numbers {
			numbers[i] = int64(i)
		}
		return integerVector(typeName(o.Type().Elem), numbers)
	case *ir.Shuffle:
		return f.compute("shufflevector %s, %s, <%d x i32> %s", f.typed(o.X), f.typed(o.Y), len(o.Picks), integerVector("i32", o.Picks))
	case *ir.Extract:
		return f.compute("extractelement %s, %s", f.typed(o.Vector), f.typed(o.Index))
	case *ir.MaskBits:
		lanes := o.Mask.Type().Len
		bits := f.compute("bitcast %s to i%d", f.typed(o.Mask), lanes)
		if lanes == 64 {
			return bits
		}
		return f.compute("zext i%d %s to i64", lanes, bits)
	case *ir.FirstLanes:
		// LLVM would repeat a comparison of vectors in each inner loop that uses it.
		lanes, wide, count := o.Type().Len, "i64", f.value(o.Count)
		if lanes == 64 {
			wide, count = "i128", f.compute("zext i64 %s to i128", count)
		}
		bits := f.compute("sub %s %s, 1", wide, f.compute("shl %s 1, %s", wide, count))
		return f.compute("bitcast i%d %s to %s", lanes, f.compute("trunc %s %s to i%d", wide, bits, lanes), t)
	case *ir.Fence:
		f.callIntrinsic("x86.sse.sfence")
		return ""
	case *ir.VectorLoad:
		return f.vectorLoad(o)
	case *ir.VectorStore:
		f.vectorStore(o)
		return ""
	}
	panic(fmt.Sprintf("no pass has lowered a %T", o))
}

func integerVector(elem string, numbers []int64) string {
	return "<" + list(numbers, func(n int64) string { return fmt.Sprint(elem, " ", n) }) + ">"
}

// mangled returns a type as the name of an overloaded intrinsic has it.
func mangled(t *ir.Type) string {
	switch t.Kind {
	case ir.VectorKind:
		return fmt.Sprintf("v%d%s", t.Len, mangled(t.Elem))
	case ir.PointerKind:
		return "p0"
	case ir.FloatKind:
		return intrinsicSuffixes[t.Format]
	}
	return typeName(t)
}

// maskedAccess declares one of two intrinsics, for a pointer or for a vector of them, and returns its name.
func (f *functionPrinter) maskedAccess(result, consecutive, scattered string, data, address *ir.Type, parameters ...string) string {
	name := consecutive
	if address.Kind == ir.VectorKind {
		name = scattered
	}
	symbol := fmt.Sprintf("@llvm.masked.%s.%s.%s", name, mangled(data), mangled(address))
	f.declare(result, symbol, strings.Join(parameters, ", "))
	return symbol
}

func (f *functionPrinter) mask(mask ir.Value, data *ir.Type) (typ, value string) {
	if typ = typeName(data.WithLane(ir.Bool)); mask == nil {
		return typ, "splat (i1 true)"
	}
	return typ, f.value(mask)
}

func (f *functionPrinter) vectorLoad(o *ir.VectorLoad) string {
	t, address := typeName(o.Type()), o.Address.Type()
	if o.Mask == nil && address.Kind == ir.PointerKind {
		return f.compute("load %s, %s%s", t, f.typed(o.Address), f.accessSuffix(o.Access, o.Type().Elem))
	}
	maskType, mask := f.mask(o.Mask, o.Type())
	symbol := f.maskedAccess(t, "load", "gather", o.Type(), address, typeName(address), "i32", maskType, t)
	return f.compute("call %s %s(%s, i32 %d, %s %s, %[1]s zeroinitializer)%[7]s", t, symbol, f.typed(o.Address), o.Align, maskType, mask, f.aliasTag(o.Access, o.Type().Elem))
}

func (f *functionPrinter) vectorStore(o *ir.VectorStore) {
	data, address := o.Value.Type(), o.Address.Type()
	if o.Mask == nil && address.Kind == ir.PointerKind {
		f.do("store %s, %s%s", f.typed(o.Value), f.typed(o.Address), f.accessSuffix(o.Access, data.Elem))
		return
	}
	maskType, mask := f.mask(o.Mask, data)
	symbol := f.maskedAccess("void", "store", "scatter", data, address, typeName(data), typeName(address), "i32", maskType)
	f.do("call void %s(%s, %s, i32 %d, %s %s)%s", symbol, f.typed(o.Value), f.typed(o.Address), o.Align, maskType, mask, f.aliasTag(o.Access, data.Elem))
}
