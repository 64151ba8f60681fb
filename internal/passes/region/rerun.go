package region

import (
	"slices"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
)

// A minimum or maximum that no clause names must give C's result, which depends on the order of the updates only
// where they meet NaN or a tie of zeros. So its loop is shared out, and runs again in order if that may have happened:
//
//	for (i...) m = m > a[i] ? m : a[i];
//
// becomes
//
//	first = m;
//	independent for (i...) reduction(max:m) m = max(m, isnan(a[i]) ? INFINITY : a[i]);
//	if (m == INFINITY || m == 0 || isnan(first)) { m = first; for (i...) m = m > a[i] ? m : a[i]; }

// mayRerun reports whether a loop can run a second time, once its reductions are back at their first values.
func (p *parallelizer) mayRerun(analysis *depend.Nest, loop *ir.Loop) bool {
	mayBeSharedByGangs := loop.Level&ir.Gang != 0 || loops.UsesGangs(loop.Body) ||
		loop.HasDirective() && !p.isWithinGangLoop(loop)
	if p.isInGangs && mayBeSharedByGangs {
		// No gang knows when the others are done.
		return false
	}
	reducesMemory := func(private *ir.Private) bool {
		return ir.IsReduction(private) && (!p.scalars[private.Var] || len(private.Bounds) > 0)
	}
	return !slices.ContainsFunc(flow.PrivatesOf(loop), reducesMemory) && analysis.IsRepeatable(loop)
}

// isWithinGangLoop reports whether a loop is sure not to be given the gang level later.
func (p *parallelizer) isWithinGangLoop(loop *ir.Loop) bool {
	return p.isRoutine() || slices.ContainsFunc(flow.PathTo(p.body, loop), func(step flow.Step) bool {
		return loops.GangDimensionOf(step.Region.Ops[step.Index]) > 0
	})
}

// addReruns takes the decisions of a nest, outermost first. The outermost loop that reduces a scalar answers for it.
func (p *parallelizer) addReruns(decisions []*decision) {
	for _, d := range decisions {
		var doubtful []ir.Value
		for _, use := range d.scalars {
			isInDoubt := !d.isAsserted() && use.order == flow.RarelyNeedsOrder
			if isInDoubt && !isReducedAround(d.loop, use.scalar, decisions) {
				doubtful = append(doubtful, use.scalar)
			}
		}
		if len(doubtful) > 0 {
			p.addRerun(d, doubtful)
		}
	}
}

func (p *parallelizer) addRerun(d *decision, doubtful []ir.Value) {
	again := inOrderCopy(flow.WithPrivates(d.loop), p.scalars)
	var reduced []ir.Value
	for _, use := range d.scalars {
		if use.reduction != "" {
			reduced = append(reduced, use.scalar)
		}
	}
	for _, private := range flow.PrivatesOf(d.loop) {
		if ir.IsReduction(private) {
			reduced = append(reduced, private.Var)
		}
	}
	region := flow.RegionOf(p.body, d.loop)
	first := map[ir.Value]ir.Value{}
	region.InsertBefore(d.loop, func(b *ir.Builder) {
		for _, scalar := range reduced {
			first[scalar] = b.Load(scalar)
		}
	})
	region.InsertAfter(d.loop, func(b *ir.Builder) {
		isInDoubt := ir.Truth(false)
		for _, scalar := range doubtful {
			match := flow.MatchReduction(d.loop.Body, flow.UsesIn(d.loop.Body), scalar)
			match.ReassociateWithDoubt()
			isInDoubt = b.Binary(ir.Or, isInDoubt, match.Doubtful(b, first[scalar], b.Load(scalar)))
		}
		b.If(isInDoubt, func() {
			for _, scalar := range reduced {
				b.Store(first[scalar], scalar)
			}
			b.Append(again.Ops...)
		}, nil)
	})
}
