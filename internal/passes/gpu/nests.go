package gpu

import (
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// fewThreads is the trip count below which a loop cannot keep a GPU busy with a thread for each iteration.
const fewThreads = 1024

// flattenNests collapses each tight nest of independent loops, and puts last the dimension that runs along
// memory. Of gang loops it changes only lone, since the others must share out their iterations alike.
func (m *gpuMapper) flattenNests(region *ir.Region, lone *ir.Loop) {
	ir.Expand(region, func(b *ir.Builder, loop *ir.Loop) ir.Value {
		if loops.IsPlain(loop) && (loop.Level&ir.Gang == 0 || loop == lone) {
			if nest := loops.CollapsibleNest(loop); nest != nil && keepsToItself(loop) {
				m.Remark(nest.Inner.At, source.LoopTopic, "on a GPU, collapsed into the loop around it")
				nest.Collapse(b)
			}
			putCoalescedLast(loop)
		}
		b.Append(loop)
		return nil
	})
}

func putCoalescedLast(loop *ir.Loop) {
	counters := loop.Body.Params
	last := len(counters) - 1
	for i := last - 1; i >= 0; i-- {
		if scatteredAccesses(loop, loop, counters[i]) < scatteredAccesses(loop, loop, counters[last]) {
			counters[i], counters[last] = counters[last], counters[i]
			loop.Dimensions[i], loop.Dimensions[last] = loop.Dimensions[last], loop.Dimensions[i]
		}
	}
}

// isBetterForLanes reports whether a warp should run along an inner loop, and not along the one around it.
func isBetterForLanes(inner, outer *ir.Loop) bool {
	scattered := func(lanes *ir.Loop) int {
		return scatteredAccesses(inner, lanes, lanes.Body.Params[len(lanes.Body.Params)-1])
	}
	along, across := scattered(inner), scattered(outer)
	trips, isKnown := constantTrips(outer)
	return along < across || along == across && isKnown && trips < fewThreads
}
