package cpu

import (
	"slices"
	"sync"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
	"accgo/internal/passes/pass"
)

const (
	// shortRow is the longest row of constant length that is never split between gangs.
	shortRow = 64
	// usualCores stands for the number of threads, which the order of a reduction must not depend on.
	usualCores = 4
	// narrowestProduct is the fewest columns at which a product of matrices gains from lanes.
	narrowestProduct = 4
	// mostRefills is how many iterations a lane is given in a share, if there are plenty.
	mostRefills = 64
)

// Partition turns each loop construct into ordinary loops over the running gang's share of its iterations, and builds
// the vector code that ChooseLanes planned.
//
//	acc.loop gang count(%n) { body }    =>    %first, %end = the gang's share of %n
//	                                          for (i = %first; i < %end; i++) body
func Partition(c *pass.Context, function *ir.Function) {
	isJoined, isErratic := map[*ir.Loop]bool{}, sampleRows(function)
	for _, gangs := range ir.All[*ir.Gangs](function.Body) {
		if loop := loops.LoneGangLoop(gangs); mayJoin(gangs, loop) {
			gangs.Joined = true
			isJoined[loop] = true
		}
	}
	around := outerCounts(function.Body)
	top := ir.NewBuilder(function.At)
	hasDefaultModes := sync.OnceValue(func() ir.Value {
		return top.Convert(c.CallRuntime(top, rt.HasDefaultModes), ir.Bool)
	})
	// A version for an extension is chosen only in the default modes.
	isBaseline := function.Extension == ir.NoExtension
	ir.Expand(function.Body, func(b *ir.Builder, loop *ir.Loop) ir.Value {
		if len(loop.Dimensions) == 0 {
			b.Append(loop.Body.Ops...)
			return nil
		}
		p := &partitioner{
			Builder:     b,
			module:      c.Module,
			loop:        loop,
			plan:        planOf(loop),
			isJoined:    isJoined[loop],
			isFallback:  len(function.Wider) > 0,
			isErratic:   isErratic[loop],
			isFew:       ir.Truth(false),
			mayUseLanes: ir.Truth(true),
		}
		if isBaseline && isVectorized(p.plan) && p.plan.UsesFloatingPoint() {
			p.mayUseLanes = hasDefaultModes()
		}
		if isVectorized(p.plan) && p.plan.Jammed != nil {
			isWide := b.Compare(ir.GreaterEqual, loop.Dimensions[p.plan.Dimension].Count, ir.Index(narrowestProduct))
			p.mayUseLanes = b.Select(isWide, p.mayUseLanes, ir.Truth(false))
		}
		p.volume = volumeOf(c, b, loop, around[loop])
		p.build()
		return nil
	})
	function.Body.Prepend(top.Region.Ops...)
}

// mayJoin reports whether a thread may run the shares of consecutive gangs as one, since nothing can tell them apart.
// A loop that is vectorised carries no variable from one iteration to another. loop is the gangs' lone one, or nil.
func mayJoin(gangs *ir.Gangs, loop *ir.Loop) bool {
	plan := planOf(loop)
	if !isVectorized(plan) || plan.Reduces() || loop.GangDimension != 1 || !gangs.IsFlat() || gangs.IsSingle() {
		return false
	}
	hasVisibleEffect := func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Describe:
			return false
		case *ir.Store:
			variable, ok := o.Address.(*ir.Alloca)
			return !ok || !slices.Contains(gangs.Body.Ops, ir.Op(variable))
		}
		return o != loop && !ir.IsPure(o)
	}
	return !slices.ContainsFunc(gangs.Body.Ops, hasVisibleEffect)
}

// partitioner builds the loops for one loop construct.
type partitioner struct {
	*ir.Builder
	module *ir.Module
	loop   *ir.Loop
	// plan is nil for a loop that the vectoriser cannot take.
	plan *simd.Plan
	// isJoined is the Joined of the loop's gangs.
	isJoined bool
	// isFallback says that the code is for processors that are seldom met, so that LLVM need not spend time on it.
	isFallback bool

	// isErratic tests that the loop's rows suit the plan for ragged ones, or is nil.
	isErratic ir.Value
	// isFew tests that the iterations are faster on a core each than as the lanes of one vector.
	isFew  ir.Value
	volume simd.Volume
	// mayUseLanes is false under traps, which idle lanes would set off, and under another rounding mode, which vector
	// math ignores.
	mayUseLanes ir.Value

	// order has the numbers of the dimensions as they are to be nested, and dimensions the dimensions in that order.
	order      []int
	dimensions []ir.Dimension
}

func (p *partitioner) build() {
	p.interchange()
	if sizes := p.tileSizes(); sizes != nil {
		p.tiles(sizes)
	} else {
		p.elements()
	}
	p.If(p.volume.OverflowsCache, func() { ir.Do(p.Builder, &ir.Fence{}) }, nil)
}

// interchange puts innermost the dimension that runs along memory.
func (p *partitioner) interchange() {
	for i := range p.loop.Dimensions {
		if p.plan == nil || i != p.plan.Dimension {
			p.order = append(p.order, i)
		}
	}
	if p.plan != nil {
		p.order = append(p.order, p.plan.Dimension)
	}
	for _, i := range p.order {
		p.dimensions = append(p.dimensions, p.loop.Dimensions[i])
	}
}

// elements shares out a loop that has no tiles: by whole rows, by whole vectors, or else by single iterations.
func (p *partitioner) elements() {
	var counts []ir.Value
	for _, dimension := range p.dimensions {
		counts = append(counts, dimension.Count)
	}
	last := len(counts) - 1
	width := counts[last]
	length, isKnown := ir.AsInt(width)
	hasShortRows := last > 0 && isKnown && 0 < length && length <= shortRow
	// unit is the number of iterations that stay together.
	unit := ir.Index(1)
	switch {
	case p.loop.Level&ir.Gang == 0 || !mayRearrange(p.loop):
	case hasShortRows:
		p.rows(counts[:last], func(outer []ir.Value, rows span) {
			p.count(rows, func(row ir.Value) { p.innermost(append(outer, row), span{ir.Index(0), width}) })
		})
		return
	case isVectorized(p.plan) && p.plan.Refills():
		// The lanes run dry at the end of each share.
		unit = p.Smaller(p.Binary(ir.Div, width, ir.Index(unknownGangs)), ir.Index(mostRefills*p.plan.Lanes))
		unit = p.Larger(unit, ir.Index(p.plan.Lanes))
	case isVectorized(p.plan) && last == 0 && p.plan.LeavesRest():
		p.isFew = p.Compare(ir.Less, width, ir.Index(usualCores*p.plan.Fewest))
		unit = p.Select(p.isFew, ir.Index(1), ir.Index(p.plan.Lanes))
	case isVectorized(p.plan):
		unit = ir.Index(p.plan.Lanes)
	}
	counts[last] = p.DivideUp(width, unit)
	p.rows(counts, func(outer []ir.Value, units span) {
		if !ir.IsInt(unit, 1) {
			units = span{p.Exact(ir.Mul, units.first, unit), p.Smaller(p.Exact(ir.Mul, units.end, unit), width)}
		}
		p.innermost(outer, units)
	})
}
