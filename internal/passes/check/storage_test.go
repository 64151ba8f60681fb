package check

import (
	"testing"

	"accgo/internal/ir"
)

func TestExtentOf(t *testing.T) {
	type section struct{ lower, extent, stride int64 }
	const address = 1000
	// A row is 80 bytes.
	matrix := ir.Number(ir.PointerTo(ir.ArrayOf(ir.ArrayOf(ir.Long, 10), 10)), address)
	for _, test := range []struct {
		name string
		// sections is innermost first.
		sections      []section
		offset, bytes int64
	}{
		{"whole", nil, 0, 800},
		{"rows", []section{{2, 3, 1}}, 160, 240},
		{"every other row", []section{{1, 3, 2}}, 160, 400},
		{"block", []section{{1, 2, 1}, {2, 2, 1}}, 168, 96},
		{"block with strides", []section{{1, 3, 3}, {1, 2, 4}}, 344, 376},
		{"nothing", []section{{0, 0, 2}}, 0, 0},
	} {
		b := ir.NewBuilder(0)
		operand := ir.Operand{Var: matrix}
		for _, s := range test.sections {
			bounds := b.Section(ir.Index(s.lower), ir.Index(s.extent))
			bounds.Stride = ir.Index(s.stride)
			operand.Bounds = append(operand.Bounds, bounds)
		}
		memory, _ := extentOf(b, matrix, operand)
		start, _ := ir.AsInt(memory.start)
		if start != address+test.offset || !ir.IsInt(memory.bytes, test.bytes) {
			t.Errorf("%s: %v bytes at offset %d, not %d at %d",
				test.name, memory.bytes, start-address, test.bytes, test.offset)
		}
	}
}
