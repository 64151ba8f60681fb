package gpu

import (
	"cmp"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// fewLanes is the trip count below which a loop is not given lanes unless it asks for them.
const fewLanes = 16

// ChooseLevels decides whether the gangs of each launch are blocks or threads. It leaves each loop the worker and
// vector levels that its team can give it, and makes teams call the team versions of routines.
//
//	accgo.gangs {                      accgo.gpu.grid { accgo.gangs { accgo.gpu.team {team = "block"} {
//	  acc.loop gang {           =>       acc.loop gang {
//	    acc.loop { ... } } }               acc.loop vector { ... } } } } }
func ChooseLevels(c *pass.Context) {
	for k := range constructs(c) {
		ir.Expand(k.function.Body, func(b *ir.Builder, gangs *ir.Gangs) ir.Value {
			b.Append(k.newGrid(gangs, k.threadsAsked()))
			return nil
		})
	}
	for routine := range routines(c) {
		assignLevels(routine.Body, routine.Team, nil)
		wrapInScope(routine.Body, routine.Team)
	}
}

// newGrid chooses the team and the levels of a launch, and returns the op that takes its place.
func (k *construct) newGrid(gangs *ir.Gangs, threads int64) *ir.Grid {
	wrapInScope(gangs.Body, k.chooseTeam(gangs, threads))
	grid := ir.Do(ir.NewBuilder(gangs.Pos()), &ir.Grid{Body: ir.NewGridBody(), Threads: threads})
	grid.Body.Ops = []ir.Op{gangs}
	return grid
}

// wrapInScope moves the ops of a body into a scope, whose team starts out as the only gang.
func wrapInScope(body *ir.Region, team ir.Team) {
	zero := ir.Index(0)
	scope := &ir.TeamScope{
		Team: team, Body: &ir.Region{Ops: body.Ops},
		GangNumber: zero, GangIndex: [3]ir.Value{zero, zero, zero}, GangCount: ir.GangCounts(ir.Index(1)),
	}
	body.Ops = nil
	ir.Do(&ir.Builder{Region: body}, scope)
}

// threadsAsked is the size of block that num_workers and vector_length come to, where they are constants, or 0.
func (k *construct) threadsAsked() int64 {
	workers, lanes := k.constantSize(k.compute.NumWorkers), k.constantSize(k.compute.VectorLength)
	if workers > 0 {
		return workers * cmp.Or(lanes, warpSize)
	}
	return lanes
}

// constantSize returns the value of a clause for the function's device, or 0.
func (k *construct) constantSize(clause ir.Value) int64 {
	if choice, ok := clause.(*ir.Select); ok && ir.Is[*ir.OnDevice](choice.Condition) {
		if choice.Condition.(*ir.OnDevice).Kinds&k.function.Devices != 0 {
			return k.constantSize(choice.Then)
		}
		return k.constantSize(choice.Else)
	}
	size, _ := ir.AsInt(clause)
	return min(size, mostThreads)
}

// chooseTeam assigns the levels of a launch's loops, and returns what a gang is. It is a thread where that loses
// nothing, since the kernel is then one flat loop with no barriers.
func (k *construct) chooseTeam(gangs *ir.Gangs, threads int64) ir.Team {
	body := gangs.Body
	if k.compute.AsksForPlaces && threads == 1 {
		assignLevels(body, ir.OneThread, nil)
		return ir.OneBlock
	}
	if k.compute.Construct() == ir.Serial || threads == 1 {
		assignLevels(body, ir.OneThread, nil)
		return ir.OneThread
	}
	usesLanes := assignLevels(body, ir.OneBlock, nil)
	if k.compute.AsksForPlaces {
		return ir.OneBlock
	}
	lone := loops.LoneGangLoop(gangs)
	hasInnerLanes := body.Contains(isTeamCall) || body.Contains(isSpreadWithinGang)
	mayWiden := lone != nil && canTakeLanes(lone, body)
	mayTile := !hasInnerLanes && lone != nil && (mayWiden || lone.Level&ir.Vector != 0)
	isTiled := mayTile && planTiles(k.Module, lone, ir.OneBlock, threads, blockSharedBudget).pays()
	switch {
	case !hasInnerLanes && gangs.HasFreeCount() && !isTiled:
		assignLevels(body, ir.OneThread, nil)
		return ir.OneThread
	case !hasInnerLanes && mayWiden:
		lone.Level |= ir.Vector
	case !usesLanes:
		return ir.OneThread
	case mayWiden && hasShortRows(lone, threads) && !reducesThroughAddress(lone) && !cachesForBlock(lone):
		lone.Level |= ir.Worker
	}
	return ir.OneBlock
}

func isSpreadWithinGang(o ir.Op) bool {
	loop, ok := o.(*ir.Loop)
	return ok && loop.Level&laneLevels != 0 && loop.Level&ir.Gang == 0
}

// canTakeLanes reports whether the lone gang loop of a body may be spread over warps or threads as well.
func canTakeLanes(lone *ir.Loop, body *ir.Region) bool {
	return lone.Level == ir.Gang && !body.Contains(isTeamCall) && sharesNoGangVariable(lone) &&
		!lacksLaneCopies(lone) && isOnlyEffect(lone, body) && !writesGangMemory(lone, body)
}

// isOnlyEffect reports whether a body has no effect but through one loop, so that nothing can tell its gangs apart.
func isOnlyEffect(loop *ir.Loop, body *ir.Region) bool {
	return !slices.ContainsFunc(body.Ops, func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Store:
			return !ir.Is[*ir.Alloca](o.Address)
		case *ir.Private:
			return false
		}
		return o != ir.Op(loop) && !ir.IsPure(o)
	})
}

// hasShortRows reports whether the vector loops in a gang loop suit a warp better than a block. Those whose length
// varies are taken to be short, as the rows of a sparse matrix are.
func hasShortRows(outer *ir.Loop, threads int64) bool {
	hoister := flow.NewHoister(outer.Body)
	return !slices.ContainsFunc(ir.All[*ir.Loop](outer.Body), func(loop *ir.Loop) bool {
		trips, isKnown := constantTrips(loop)
		fitsWarp := threads == warpSize || isKnown && trips <= 2*warpSize
		isInvariant := len(loop.Dimensions) > 0 && hoister.Can(loop.Dimensions[0].Count)
		return loop.Level&ir.Worker != 0 || loop.Level&ir.Vector != 0 && isInvariant && !fitsWarp
	})
}

// assignLevels gives levels to the loops of a region that a team runs, and has the team call routines together.
// outer is the nearest loop around the region whose iterations could have a thread each, or nil. It reports whether
// more than the team's first thread has work.
func assignLevels(region *ir.Region, team ir.Team, outer *ir.Loop) (usesLanes bool) {
	region.Walk(func(o ir.Op) bool {
		if loop, ok := o.(*ir.Loop); ok {
			usesLanes = assignLoopLevel(loop, team, outer) || usesLanes
			return false
		}
		for _, place := range o.Operands() {
			if routine, ok := (*place).(*ir.Function); ok && routine.TeamVersion(team) != nil {
				*place = routine.TeamVersion(team)
				usesLanes = true
			}
		}
		return true
	})
	return usesLanes
}

func assignLoopLevel(loop *ir.Loop, team ir.Team, outer *ir.Loop) (usesLanes bool) {
	asked := loop.Level & laneLevels
	loop.Level &^= laneLevels
	if loop.Level&ir.Gang != 0 {
		outer = loop
	}
	isParallel := loop.Mode == ir.Independent && len(loop.Dimensions) > 0
	switch {
	case team == ir.OneThread || !isParallel || lacksLaneCopies(loop):
		return assignLevels(loop.Body, team, outer)
	case asked == ir.Worker && team == ir.OneBlock && !reducesThroughAddress(loop):
		// With no lanes inside, a worker is a thread and not a warp.
		hasInnerLanes := assignLevels(loop.Body, ir.OneWarp, loop)
		if hasInnerLanes {
			loop.Level |= ir.Worker
			return true
		}
	case asked != 0:
		assignLevels(loop.Body, ir.OneThread, nil)
	case loop.Level&ir.Gang != 0 || isShort(loop) || !sharesNoGangVariable(loop):
		return assignLevels(loop.Body, team, outer)
	default:
		// The loop names no level. The lanes go to a loop inside it, or to the one around it, if that is better.
		hasInnerLanes := assignLevels(loop.Body, team, loop)
		if hasInnerLanes || outer != nil && !isBetterForLanes(loop, outer) {
			return hasInnerLanes
		}
	}
	loop.Level |= ir.Vector
	return true
}

func constantTrips(loop *ir.Loop) (trips float64, isKnown bool) {
	trips = 1
	for _, dimension := range loop.Dimensions {
		count, ok := ir.AsInt(dimension.Count)
		if !ok {
			return 0, false
		}
		trips *= float64(count)
	}
	return trips, true
}

func isShort(loop *ir.Loop) bool {
	trips, isKnown := constantTrips(loop)
	return isKnown && trips < fewLanes
}
