package gpu

import (
	"testing"

	"accgo/internal/ir"
)

func TestCoalescedStrides(t *testing.T) {
	for factor, want := range map[int64]int{1: 0, 4: 0, -1: 0, -4: 0, 5: 1, 1000: 1, -5: 1, -1000: 1} {
		loop := &ir.Loop{Body: &ir.Region{}}
		counter := loop.AddDimension(ir.Index(100))
		array := ir.NewRegion(ir.PointerTo(ir.Double)).Params[0]
		b := &ir.Builder{Region: loop.Body}
		b.Load(b.Stride(array, b.Binary(ir.Mul, counter, ir.Index(factor))))
		if got := scatteredAccesses(loop, loop, loop.Body.Params[0]); got != want {
			t.Errorf("a[i * %d] of doubles: got %d scattered accesses, want %d", factor, got, want)
		}
	}
}
