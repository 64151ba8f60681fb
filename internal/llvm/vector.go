package llvm

import (
	"fmt"

	"accgo/internal/ir"
)

// vectorInstruction writes an op of SIMD code, and returns its result.
func (f *functionPrinter) vectorInstruction(o ir.Op) string {
	switch o := o.(type) {
	case *ir.Splat:
		return f.splat(o)
	case *ir.LaneNumbers:
		return laneNumbers(o.Type())
	case *ir.Shuffle:
		picks := integerVector("i32", o.Picks)
		return f.compute("shufflevector %s, %s, <%d x i32> %s", f.typed(o.X), f.typed(o.Y), len(o.Picks), picks)
	case *ir.Extract:
		return f.compute("extractelement %s, %s", f.typed(o.Vector), f.typed(o.Index))
	case *ir.MaskBits:
		return f.maskBits(o)
	case *ir.FirstLanes:
		return f.firstLanes(o)
	case *ir.VectorLoad:
		return f.vectorLoad(o)
	case *ir.VectorStore:
		f.vectorStore(o)
	case *ir.Prefetch:
		// For reading, into every level, and as data.
		f.callIntrinsic("prefetch.p0", f.typed(o.Address), "i32 0", "i32 3", "i32 1")
	case *ir.Fence:
		f.callIntrinsic("x86.sse.sfence")
	default:
		panic(fmt.Sprintf("no pass has lowered a %T", o))
	}
	return ""
}

func (f *functionPrinter) splat(o *ir.Splat) string {
	if ir.IsConstant(o.Value) && !ir.Is[ir.Symbol](o.Value) {
		return fmt.Sprintf("splat (%s)", f.typed(o.Value))
	}
	t := typeOf(o)
	first := f.compute("insertelement %s poison, %s, i64 0", t, f.typed(o.Value))
	return f.compute("shufflevector %s %s, %s poison, <%d x i32> zeroinitializer", t, first, t, o.Type().Len)
}

func laneNumbers(vector *ir.Type) string {
	numbers := make([]int64, vector.Len)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return integerVector(typeName(vector.Elem), numbers)
}

func integerVector(elem string, numbers []int64) string {
	return "<" + list(numbers, func(n int64) string { return fmt.Sprint(elem, " ", n) }) + ">"
}

func (f *functionPrinter) maskBits(o *ir.MaskBits) string {
	lanes := o.Mask.Type().Len
	bits := f.compute("bitcast %s to i%d", f.typed(o.Mask), lanes)
	if lanes == 64 {
		return bits
	}
	return f.compute("zext i%d %s to i64", lanes, bits)
}

// firstLanes makes the mask from the bits of (1 << count) - 1. LLVM would repeat a comparison of vectors in each inner
// loop that uses it.
func (f *functionPrinter) firstLanes(o *ir.FirstLanes) string {
	lanes := o.Type().Len
	countType, count := "i64", f.value(o.Count)
	if lanes == 64 {
		countType, count = "i128", f.compute("zext i64 %s to i128", count)
	}
	power := f.compute("shl %s 1, %s", countType, count)
	wideBits := f.compute("sub %s %s, 1", countType, power)
	bits := f.compute("trunc %s %s to i%d", countType, wideBits, lanes)
	return f.compute("bitcast i%d %s to %s", lanes, bits, typeOf(o))
}

// maskedIntrinsic returns the symbol of an intrinsic that accesses some lanes of data.
func maskedIntrinsic(name string, data, address *ir.Type) string {
	return fmt.Sprintf("@llvm.masked.%s.%s.%s", name, mangled(data), mangled(address))
}

// mask returns the mask of an access to data. nil stands for every lane.
func (f *functionPrinter) mask(mask ir.Value, data *ir.Type) (typ, value string) {
	typ = typeName(data.WithLane(ir.Bool))
	if mask == nil {
		return typ, "splat (i1 true)"
	}
	return typ, f.value(mask)
}

func (f *functionPrinter) vectorLoad(o *ir.VectorLoad) string {
	data, address := o.Type(), o.Address.Type()
	name := "load"
	if address.Kind == ir.VectorKind {
		name = "gather"
	} else if o.Mask == nil {
		return f.compute("load %s, %s%s", typeOf(o), f.typed(o.Address), f.accessSuffix(o.Access, data.Elem))
	}
	t, symbol := typeOf(o), maskedIntrinsic(name, data, address)
	maskType, mask := f.mask(o.Mask, data)
	f.declare(t, symbol, fmt.Sprintf("%s, i32, %s, %s", typeName(address), maskType, t))
	return f.compute("call %s %s(%s, i32 %d, %s %s, %s zeroinitializer)%s",
		t, symbol, f.typed(o.Address), o.Align, maskType, mask, t, f.aliasTag(o.Access, data.Elem))
}

func (f *functionPrinter) vectorStore(o *ir.VectorStore) {
	data, address := o.Value.Type(), o.Address.Type()
	name := "store"
	if address.Kind == ir.VectorKind {
		name = "scatter"
	} else if o.Mask == nil {
		f.do("store %s, %s%s", f.typed(o.Value), f.typed(o.Address), f.accessSuffix(o.Access, data.Elem))
		return
	}
	symbol := maskedIntrinsic(name, data, address)
	maskType, mask := f.mask(o.Mask, data)
	f.declare("void", symbol, fmt.Sprintf("%s, %s, i32, %s", typeName(data), typeName(address), maskType))
	f.do("call void %s(%s, %s, i32 %d, %s %s)%s",
		symbol, f.typed(o.Value), f.typed(o.Address), o.Align, maskType, mask, f.aliasTag(o.Access, data.Elem))
}
