package passes

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// collapseInner makes one loop of two that were found independent, if the inner is all that the
// outer does. That gives a GPU one flat loop, and a CPU the choice of their order.
func (p *parallelizer) collapseInner(outer *ir.Loop) {
	outer.Body.RemoveUnused()
	at := slices.IndexFunc(outer.Body.Ops, func(o ir.Op) bool { _, ok := o.(*ir.Loop); return ok })
	if at < 0 {
		return
	}
	inner, uses := outer.Body.Ops[at].(*ir.Loop), flow.UsesIn(outer.Body)
	isOuterReduction := func(private *ir.Private) bool {
		return isReduction(private) && len(private.Bounds) == 0 && slices.Contains(outer.Privates, private.Var)
	}
	hoister := flow.NewHoister(outer.Body)
	if !p.isFree(outer) || !p.isFree(inner) ||
		slices.ContainsFunc(flow.PrivatesOf(inner), func(private *ir.Private) bool { return !isOuterReduction(private) }) ||
		slices.ContainsFunc(flow.PrivatesOf(outer), func(private *ir.Private) bool { return !isReduction(private) }) ||
		slices.ContainsFunc(inner.Dimensions, func(d ir.Dimension) bool { return !hoister.Can(d.First, d.Step, d.Count) }) ||
		slices.ContainsFunc(outer.Body.Ops, func(o ir.Op) bool {
			return o != inner && !slices.Contains(inner.Privates, ir.Value(o)) && !mayRepeat(o, outer.Body, uses)
		}) {
		return
	}
	path := flow.PathTo(p.body, outer)
	region := path[len(path)-1].Region
	region.InsertBefore(outer, func(b *ir.Builder) {
		for _, d := range inner.Dimensions {
			outer.Dimensions = append(outer.Dimensions, ir.Dimension{First: hoister.Hoist(b, d.First), Step: hoister.Hoist(b, d.Step), Count: hoister.Hoist(b, d.Count)})
		}
	})
	originals := map[ir.Value]ir.Value{}
	for _, private := range flow.PrivatesOf(inner) {
		originals[private] = private.Var
	}
	before := slices.DeleteFunc(outer.Body.Ops[:at], func(o ir.Op) bool { return originals[o] != nil })
	outer.Body = &ir.Region{Params: slices.Concat(outer.Body.Params, inner.Body.Params), Ops: slices.Concat(before, inner.Body.Ops)}
	outer.Body.Replace(originals)
	p.Remark(inner.Pos(), "loop", "loop is independent, and is collapsed into the one around it")
}

// isFree reports whether a loop was found independent, and no clause says how to share it out.
func (p *parallelizer) isFree(loop *ir.Loop) bool {
	return p.chosen[loop] && loop.Level == 0 && loop.Dimensions[0].Tile == nil
}

// mayRepeat reports whether an op of a loop's body could as well run any number of times.
func mayRepeat(o ir.Op, body *ir.Region, uses flow.Uses) bool {
	switch o := o.(type) {
	case *ir.Store:
		// Only a debugger reads such a variable.
		variable, isLocal := o.Address.(*ir.Alloca)
		return isLocal && slices.Contains(body.Ops, ir.Op(variable)) && !uses.Through(variable).Reads
	case *ir.Alloca:
		return !uses.Through(o).Reads
	case *ir.Binary:
		return true
	case *ir.Load, *ir.If, *ir.Intrinsic, *ir.Cache:
		return false
	}
	return ir.IsPure(o)
}
