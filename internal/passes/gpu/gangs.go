package gpu

import (
	"cmp"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// unknownTrips stands for a trip count that the host cannot compute.
const unknownTrips = 1 << 31

// PlaceGangs has the host count the blocks that could have work, and each team find out which gang it is.
//
//	accgo.gpu.grid {                         accgo.gpu.grid (n + 127) / 128 { ^bb0(%gangs, ...):
//	  accgo.gangs 0 {                          accgo.gangs 0 {
//	    accgo.gpu.team {               =>        %gang = block * threads + thread
//	      acc.loop gang count(n)                 accgo.gpu.team %gang, %gangs {cyclic} { acc.loop gang count(n)
func PlaceGangs(c *pass.Context) {
	eachCode(c, func(g *code) {
		if g.launch != nil {
			g.placeKernelGang()
		} else if g.function.Level == ir.Gang {
			g.placeRoutineGang()
		}
	})
}

// placeRoutineGang reads the gang's place from a gang routine's first argument.
func (g *code) placeRoutineGang() {
	b, info := g.prologue, g.function.Body.Params[0]
	pass.BindGangInfo(g.scope.Body, info)
	for i := range int64(len(g.scope.GangIndex)) {
		g.scope.GangIndex[i] = b.Load(b.Stride(info, ir.Index(ir.GangInfoIndexes+i)))
		g.scope.GangCount[i] = b.Load(b.Stride(info, ir.Index(ir.GangInfoCounts+i)))
	}
}

func (g *code) placeKernelGang() {
	scope, b := g.scope, g.prologue
	scope.IsCyclic = scope.Team == ir.OneThread || g.loneGangLoop() != nil
	dimension := outermostGangDimension(scope.Body)
	g.launch.grid.Trips = g.countTrips(dimension)
	if !g.launch.gangs.IsSingle() {
		scope.GangNumber = teamNumber(b, scope.Team)
		scope.GangCount = g.launch.gangCounts(dimension)
		scope.GangIndex[0] = scope.GangNumber
	}
	if counts := scope.GangCount; !ir.IsInt(counts[1], 1) || !ir.IsInt(counts[2], 1) {
		indexes := b.Delinearize(scope.GangNumber, []ir.Value{counts[2], counts[1], counts[0]})
		scope.GangIndex = [3]ir.Value{indexes[2], indexes[1], indexes[0]}
	}
	if ir.Has[*ir.GangInfo](scope.Body) {
		info := abi.Pack(b, slices.Concat(scope.GangIndex[:], scope.GangCount[:])...)
		pass.BindGangInfo(scope.Body, b.Convert(info, ir.GangInfoType))
	}
}

// outermostGangDimension returns the highest dimension whose gangs share work, counted from 1.
func outermostGangDimension(body *ir.Region) int {
	dimension := 1
	body.Walk(func(o ir.Op) bool {
		dimension = max(dimension, loops.GangDimensionOf(o))
		return true
	})
	return dimension
}

// gangCounts builds the number of gangs in each dimension. Those that the runtime chooses all go in one.
func (l *launch) gangCounts(dimension int) (counts [3]ir.Value) {
	b := l.planned
	isGiven := b.Compare(ir.Greater, l.gangs.Counts[0], ir.Index(0))
	for i, given := range l.gangs.Counts {
		chosen := ir.Index(1)
		if i == dimension-1 {
			chosen = l.grid.Params().Gangs
		}
		counts[i] = b.Select(isGiven, b.Larger(given, ir.Index(1)), chosen)
	}
	return counts
}

// countTrips builds the most gangs of a dimension that can have work.
func (g *code) countTrips(dimension int) ir.Value {
	l, trips := g.launch, ir.Index(1)
	hoister := l.newHoister()
	g.scope.Body.Walk(func(o ir.Op) bool {
		if loops.GangDimensionOf(o) == dimension {
			trips = l.host.Larger(trips, l.tripsOf(o, hoister))
		}
		return true
	})
	return trips
}

// tripsOf builds the number of gangs that a gang loop, or a call of a gang routine, can keep busy.
func (l *launch) tripsOf(o ir.Op, hoister *flow.Hoister) ir.Value {
	loop, isLoop := o.(*ir.Loop)
	if !isLoop || slices.ContainsFunc(loop.Dimensions, func(d ir.Dimension) bool { return !hoister.Can(d.Count) }) {
		return ir.Index(unknownTrips)
	}
	b, count := l.host, ir.Index(1)
	for _, d := range loop.Dimensions {
		count = b.Binary(ir.Mul, count, hoister.Hoist(b, d.Count))
	}
	perGang := int64(1)
	if member := ir.OneBlock.Inside(loop); member != ir.OneBlock {
		perGang = max(cmp.Or(l.grid.Threads, defaultThreads)/fixedThreads(member), 1)
	}
	return b.DivideUp(count, ir.Index(perGang))
}
