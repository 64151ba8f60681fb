package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// countLoops makes an acc.loop of each plain loop that may be shared out, if its trip count is known on entry.
func (p *parallelizer) countLoops() {
	wanted := map[*ir.For]bool{}
	p.findWanted(wanted, p.body, p.kind == ir.Kernels || p.kind == ir.Parallel && !p.NoAutoParallel)
	loops.Counter{Scalars: p.scalars, Aliases: p.aliases}.Count(p.body, func(loop *ir.For) bool { return wanted[loop] })

	for _, directive := range ir.All[*ir.Loop](p.body) {
		if len(directive.Dimensions) == 0 && directive.Directive.IsLoop() {
			p.settleUncounted(directive, wanted)
		}
	}
	for _, loop := range ir.All[*ir.For](p.body) {
		if wanted[loop] && !loop.BodyFirst {
			p.Remark(loop.Pos(), source.LoopTopic,
				inOrder+"it may end early, or does not count an integer towards a bound that nothing in it can change")
		}
	}
}

// findWanted marks the plain loops of a region that some level of parallelism is left for.
func (p *parallelizer) findWanted(wanted map[*ir.For]bool, region *ir.Region, isWanted bool) {
	region.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.For:
			wanted[o] = isWanted && !o.AsWritten
		case *ir.Loop:
			leavesLanes := o.Level&ir.Vector == 0 || p.kind == ir.Kernels
			p.findWanted(wanted, o.Body, o.Mode == ir.Auto || isWanted && leavesLanes)
			return false
		}
		return true
	})
}

// settleUncounted hands the clauses of a directive that the front end could not count to the loop inside it.
func (p *parallelizer) settleUncounted(directive *ir.Loop, wanted map[*ir.For]bool) {
	for _, own := range ownLoops(directive) {
		switch own := own.(type) {
		case *ir.Loop:
			p.applyDirective(directive, own)
		case *ir.For:
			wanted[own] = wanted[own] && directive.Mode == ir.Auto
		}
	}
	directive.IsQuiet = directive.IsQuiet || directive.Mode == ir.Auto
	loops.RunInOrder(directive)
}

// ownLoops returns each version of the plain loop that a directive with no dimensions holds.
func ownLoops(directive *ir.Loop) (own []ir.Op) {
	directive.Body.Walk(func(o ir.Op) bool {
		if loops.IsLoop(o) {
			own = append(own, o)
		}
		return !loops.IsLoop(o)
	})
	// Any others are in statement expressions of its heading.
	return slices.DeleteFunc(slices.Clone(own), func(o ir.Op) bool { return o.Pos() != own[len(own)-1].Pos() })
}

// applyDirective gives a loop that has just been counted the clauses of its directive.
func (p *parallelizer) applyDirective(directive, loop *ir.Loop) {
	if directive.Mode == ir.Seq || loop.Mode == ir.Seq {
		loops.RunInOrder(loop)
		loop.IsQuiet = true
		return
	}
	loop.Source = directive.Source
	loop.IsAsserted, loop.AssertedLevel = directive.IsAsserted, directive.AssertedLevel
	loop.Level, loop.GangDimension = directive.Level, directive.GangDimension
	loop.Chunk, loop.NumGangs = directive.Chunk, directive.NumGangs
	flow.RegionOf(directive.Body, loop).InsertBefore(loop, func(b *ir.Builder) {
		for _, outer := range flow.PrivatesOf(directive) {
			inner := ir.CloneOp(outer, map[ir.Value]ir.Value{}).(*ir.Private)
			if ir.IsReduction(outer) {
				inner.Var = outer
			}
			b.Append(inner)
			loop.Body.Replace(map[ir.Value]ir.Value{outer: inner})
			loop.Privates = append(loop.Privates, inner)
			p.scalars[inner] = p.scalars[outer]
		}
	})
}
