package alias

import (
	"math"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Element is the address base + index * size. The index may be nil.
type Element struct {
	base, index ir.Value
	size        int64
}

// IsFixed reports whether the address has no index that is not known.
func (e Element) IsFixed() bool { return e.index == nil }

// Locate splits an address into a part that is not known and a number of bytes, so that p[i].x and
// p[i].y, or a[k] and a[k+1], differ only in the number.
func Locate(address ir.Value) (at Element, bytes int64) {
	for ; flow.Base(address) != nil; address = flow.Base(address) {
		switch o := address.(type) {
		case *ir.GetMember:
			bytes += o.Field().Offset
		case *ir.PtrStride:
			size := o.Type().Elem.Size()
			index, constant := splitIndex(o.Index)
			bytes += constant * size
			if index != nil {
				return Element{o.Base, index, size}, bytes
			}
		}
	}
	return Element{base: address}, bytes
}

// splitIndex takes the constant term out of an index, where no wrapping can tell the difference.
func splitIndex(index ir.Value) (rest ir.Value, constant int64) {
	if n, ok := smallConstant(index); ok {
		return nil, n
	}
	switch o := index.(type) {
	case *ir.Cast:
		from := o.Value.Type()
		if from.Kind == ir.IntKind && o.Type().Size() == 8 && (from.Size() == 8 || from.Signed) {
			return splitIndex(o.Value)
		}
	case *ir.Binary:
		n, isConstant := smallConstant(o.Y)
		if !isConstant || !o.NoWrap && o.Type().Size() != 8 {
			break
		}
		rest, constant = splitIndex(o.X)
		switch o.Operator {
		case ir.Add:
			return rest, constant + n
		case ir.Sub:
			return rest, constant - n
		}
	}
	return index, 0
}

func smallConstant(v ir.Value) (int64, bool) {
	n, ok := ir.AsInt(v)
	return n, ok && -math.MaxInt32 <= n && n <= math.MaxInt32
}

// areAtDifferentOffsets reports whether two references start from one address and have no byte in common.
func areAtDifferentOffsets(x, y Reference) bool {
	if x.isDisplaced || y.isDisplaced || x.Size == 0 || y.Size == 0 {
		return false
	}
	here, from := Locate(x.Address)
	there, to := Locate(y.Address)
	return here == there && (from >= to+y.Size || to >= from+x.Size)
}
