package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// collapseInner makes one loop of two that were found independent, if the inner is all that the
// outer does. That gives a GPU one flat loop, and a CPU the choice of their order.
func (p *parallelizer) collapseInner(outer *ir.Loop) {
	outer.Body.RemoveUnused()
	nest := loops.CollapsibleNest(outer)
	if nest == nil || !isFree(outer) || !isFree(nest.Inner) || !onlyReducesScalars(nest) || hasCostlyPrefix(nest) {
		return
	}
	flow.RegionOf(p.body, outer).InsertBefore(outer, nest.Collapse)
	if p.IsImpliedLoop(nest.Inner.Pos()) {
		// The remark on the outer loop gives its dimensions.
		return
	}
	text := "loop is independent" + describeTests(p.Context, nest.Inner) + "; it is collapsed into the one around it"
	p.Remark(nest.Inner.Pos(), source.LoopTopic, text)
}

// isFree reports whether a loop was found independent, and no clause says how to share it out.
func isFree(loop *ir.Loop) bool { return loop.IsProved && loop.Level == 0 }

// onlyReducesScalars reports whether a nest has no private copies but the partial results of its outer loop.
func onlyReducesScalars(nest *loops.Nest) bool {
	isOwnCopy := func(private *ir.Private) bool { return !slices.Contains(nest.Outer.Privates, private.Var) }
	isNoReduction := func(v ir.Value) bool { return !ir.IsReduction(v) }
	return !slices.ContainsFunc(flow.PrivatesOf(nest.Inner), isOwnCopy) &&
		!slices.ContainsFunc(nest.Outer.Privates, isNoReduction)
}

// hasCostlyPrefix reports whether each inner iteration would gain more work than simple arithmetic.
func hasCostlyPrefix(nest *loops.Nest) bool {
	uses := flow.UsesIn(nest.Outer.Body)
	return nest.Prefix.Contains(func(o ir.Op) bool {
		switch o.(type) {
		case *ir.Alloca:
			return uses.Through(o).Reads
		case *ir.Load, *ir.If, *ir.Intrinsic:
			return true
		}
		return false
	})
}
