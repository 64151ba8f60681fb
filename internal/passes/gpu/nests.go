package gpu

import (
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// fewThreads is the trip count below which a loop cannot keep a GPU busy with a thread for each iteration.
const fewThreads = 1024

// FlattenNests collapses each tight nest of independent loops, and puts last the dimension that runs along memory.
// It also gives each launch the reductions that its loops make into shared variables.
//
//	acc.loop gang (j) {
//	  acc.loop (i) { a[i][j] = 0 }     =>     acc.loop gang (i, j) { a[i][j] = 0 }
//	}
func FlattenNests(c *pass.Context) {
	for function := range functions(c) {
		if !function.IsRegion {
			flattenNests(c, function.Body, nil)
			continue
		}
		ir.Expand(function.Body, func(b *ir.Builder, gangs *ir.Gangs) ir.Value {
			flattenNests(c, gangs.Body, loops.LoneGangLoop(gangs))
			if !gangs.IsSingle() {
				pass.LiftReductions(b, gangs, pass.LaunchHoister(gangs))
			}
			b.Append(gangs)
			return nil
		})
	}
}

// mayReorder reports whether a loop's iterations may be dealt out in another way. That holds of no gang loop but the
// lone one of its launch, since any others must all give an iteration to the same gang.
func mayReorder(loop, lone *ir.Loop) bool { return loop.Level&ir.Gang == 0 || loop == lone }

func flattenNests(c *pass.Context, region *ir.Region, lone *ir.Loop) {
	ir.Expand(region, func(b *ir.Builder, loop *ir.Loop) ir.Value {
		if loops.IsPlain(loop) && mayReorder(loop, lone) {
			if nest := loops.CollapsibleNest(loop); nest != nil && sharesNoGangVariable(loop) && loop.MayUseLanes() {
				c.Remark(nest.Inner.At, source.LoopTopic, pass.CollapsedOnGPU)
				nest.Collapse(b)
			}
			putCoalescedLast(loop)
		}
		b.Append(loop)
		return nil
	})
}

// putCoalescedLast makes innermost the dimension that leaves the fewest scattered accesses.
func putCoalescedLast(loop *ir.Loop) {
	counters := loop.Body.Params
	last := len(counters) - 1
	for i := last - 1; i >= 0; i-- {
		if scatteredAccesses(loop, loop, counters[i]) < scatteredAccesses(loop, loop, counters[last]) {
			swapDimensions(loop, i, last)
		}
	}
}

func swapDimensions(loop *ir.Loop, i, j int) {
	counters := loop.Body.Params
	counters[i], counters[j] = counters[j], counters[i]
	loop.Dimensions[i], loop.Dimensions[j] = loop.Dimensions[j], loop.Dimensions[i]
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
