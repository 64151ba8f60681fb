package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Schedule settles each loop's mode and level. Outside accgo.gangs, each outermost independent loop
// becomes a launch of its own.
//
//	acc.kernels { acc.loop { ... } attributes {independent} }
//
// becomes
//
//	acc.kernels { accgo.gangs { acc.loop gang { ... } attributes {independent} } }
func Schedule(c *pass.Context) {
	for body := range c.DeviceBodies() {
		for _, loop := range ir.All[*ir.Loop](body) {
			if loop.Mode != ir.Independent {
				loops.RunInOrder(loop)
			}
		}
	}
	for k := range c.Constructs() {
		for _, gangs := range ir.All[*ir.Gangs](k.Body) {
			implyGang(gangs.Body)
			keepGangValues(c, k.Body, gangs)
		}
		launchNests(k.Compute, k.Body)
	}
	for body := range c.DeviceBodies() {
		explainSchedule(c, body)
	}
}

func launchNests(compute *ir.Compute, region *ir.Region) {
	if region == nil {
		return
	}
	for _, o := range slices.Clone(region.Ops) {
		loop, isLoop := o.(*ir.Loop)
		switch {
		case isLoop && loop.Mode == ir.Independent && !callsGangRoutine(loop.Body):
			launchNest(compute, region, loop)
		case !ir.Is[*ir.Gangs](o):
			for _, inner := range o.Regions() {
				launchNests(compute, inner)
			}
		}
	}
}

func callsGangRoutine(region *ir.Region) bool {
	return region.Contains(func(o ir.Op) bool { return ir.Is[*ir.Call](o) && loops.GangDimensionOf(o) > 0 })
}

// launchNest puts a loop of a region in a launch of its own, as its only gang loop.
func launchNest(compute *ir.Compute, region *ir.Region, loop *ir.Loop) {
	for _, inner := range ir.All[*ir.Loop](loop.Body) {
		inner.Level &^= ir.Gang
		inner.Chunk, inner.NumGangs = nil, nil
	}
	count := ir.Index(0)
	if loop.NumGangs != nil {
		count = loop.NumGangs
	} else if len(compute.NumGangs) > 0 {
		count = compute.NumGangs[0]
	}
	loop.Level |= ir.Gang
	loop.GangDimension, loop.NumGangs = 1, nil

	gangs := &ir.Gangs{Source: compute.Source, Counts: ir.GangCounts(count), Body: flow.WithPrivates(loop)}
	region.InsertBefore(loop, func(b *ir.Builder) { ir.Do(b, gangs) })
	region.Remove(gangs.Body.Ops...)
}
