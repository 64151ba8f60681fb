package translate

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/mlir"
)

func (t *translator) isPlainSpread(operands []*mlir.Value) bool {
	_, isConstant := ir.AsInt(t.long(operands[2]))
	return isConstant && isScalar(t.place(operands[1]).element)
}

// spread allocates the result of SPREAD. It reads the source as an array with a stride of 0 in the new dimension.
func (t *translator) spread(descriptor, source place, number, copies ir.Value) {
	index, _ := ir.AsInt(number)
	added := dimension{lower: ir.Index(1), extent: t.Larger(copies, ir.Index(0)), stride: ir.Index(0)}
	if source.rank() == 0 {
		source.unit = t.typeOf(source.element)
	}
	source.dimensions, source.isContiguous = slices.Insert(slices.Clone(source.dimensions), int(index-1), added), false
	t.copyIn(descriptor, source)
}
