package cpu

import (
	"accgo/internal/abi/rt"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
	"accgo/internal/passes/pass"
)

// How much memory a nest passes through.

const (
	// coreCache is about what the second caches of a few cores hold.
	coreCache = 2 << 20
	// smallestCache spares the loops over fewer bytes from asking for the real size.
	smallestCache = 8 << 20
)

// outerCounts gives each loop of a region the counts of the loop constructs around it.
func outerCounts(region *ir.Region) map[*ir.Loop][]ir.Value {
	counts := map[*ir.Loop][]ir.Value{}
	for _, outer := range ir.All[*ir.Loop](region) {
		for _, inner := range ir.All[*ir.Loop](outer.Body) {
			for _, dimension := range outer.Dimensions {
				counts[inner] = append(counts[inner], dimension.Count)
			}
		}
	}
	return counts
}

func volumeOf(c *pass.Context, b *ir.Builder, loop *ir.Loop, outerCounts []ir.Value) simd.Volume {
	volume, plan := simd.Small(), planOf(loop)
	if !isVectorized(plan) {
		return volume
	}
	volume.OverflowsCache = overflowsCache(c, b, loop)
	if plan.PrefetchedBytes() > 0 {
		bytes := timesCounts(b, plan.PrefetchedBytes(), loop)
		for _, count := range outerCounts {
			bytes = b.Binary(ir.Mul, bytes, count)
		}
		volume.OverflowsCore = b.Compare(ir.Greater, bytes, ir.Index(coreCache))
	}
	return volume
}

// timesCounts builds the product of a number and a loop's iterations.
func timesCounts(b *ir.Builder, each int64, loop *ir.Loop) ir.Value {
	total := ir.Index(each)
	for _, dimension := range loop.Dimensions {
		total = b.Binary(ir.Mul, total, dimension.Count)
	}
	return total
}

// overflowsCache builds the test that a loop fills an array of which little would be left in the caches.
func overflowsCache(c *pass.Context, b *ir.Builder, loop *ir.Loop) ir.Value {
	plan := planOf(loop)
	if loop.Level&ir.Gang == 0 || plan.StreamedBytes() == 0 {
		return ir.Truth(false)
	}
	bytes := timesCounts(b, plan.StreamedBytes(), loop)
	isLarge := b.Compare(ir.Greater, bytes, ir.Index(smallestCache))
	isTwiceTheCache := b.Yielding(func() ir.Value {
		return b.Compare(ir.Greater, b.Binary(ir.Div, bytes, ir.Index(2)), c.CallRuntime(b, rt.CacheBytes))
	})
	return b.Ternary(isLarge, isTwiceTheCache, &ir.Region{Result: ir.Truth(false)})
}
