package passes

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
)

// collapseNests treats a gang loop whose whole body is another independent loop as if it had a collapse
// clause, so that the nest can be shared out finely, interchanged and tiled.
func (c *context) collapseNests(function *ir.Function) {
	if function.Devices&device.Cores == 0 || c.Vectors.Bytes == 0 {
		return
	}
	for _, gangs := range ir.All[*ir.Gangs](function.Body) {
		loop := loneGangLoop(gangs)
		if loop == nil || !ir.IsInt(gangs.Counts[0], 0) || len(gangs.Privates) > 0 || gangs.Body.Contains(makesArray) {
			continue
		}
		for inner := onlyInnerLoop(loop); inner != nil && absorb(gangs.Body, loop, inner); inner = onlyInnerLoop(loop) {
			if !slices.Contains(c.absorbed[loop.At], inner.At) {
				c.absorbed[loop.At] = append(c.absorbed[loop.At], inner.At)
			}
		}
	}
}

func makesArray(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Alloca:
		return !o.Type().Elem.IsScalar()
	case *ir.Private:
		return !o.Recipe.Elem.IsScalar() || len(o.Bounds) > 0
	}
	return false
}

func isPlainIndependent(loop *ir.Loop) bool {
	return loop.Mode == ir.Independent && len(loop.Dimensions) > 0 && loop.Dimensions[0].Tile == nil &&
		!slices.ContainsFunc(flow.PrivatesOf(loop), func(private *ir.Private) bool { return private.Recipe.Kind != ir.PrivateRecipe })
}

// onlyInnerLoop returns the loop that ends another's body, if all before it may as well run in each of its iterations.
func onlyInnerLoop(outer *ir.Loop) *ir.Loop {
	last := len(outer.Body.Ops) - 1
	if last < 0 || !isPlainIndependent(outer) {
		return nil
	}
	inner, ok := outer.Body.Ops[last].(*ir.Loop)
	if !ok || !isPlainIndependent(inner) {
		return nil
	}
	if count, isKnown := ir.AsInt(inner.Dimensions[len(inner.Dimensions)-1].Count); isKnown && count <= shortRow {
		return nil
	}
	uses := flow.UsesIn(inner.Body)
	if (&ir.Region{Ops: outer.Body.Ops[:last]}).Contains(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Store:
			_, isLocal := o.Address.(*ir.Alloca)
			_, isPrivate := o.Address.(*ir.Private)
			return !isLocal && !isPrivate || uses.Through(o.Address).Writes || !flow.UsesIn(outer.Body).IsPlainScalar(o.Address)
		case *ir.Private:
			return !slices.Contains(inner.Privates, ir.Value(o))
		case *ir.Describe, *ir.If:
			return false
		case *ir.Load, *ir.Intrinsic:
			return true
		}
		return !ir.IsPure(o)
	}) {
		return nil
	}
	return inner
}

// absorb adds the dimensions of an inner loop to an outer one in a region, if they are the same in each iteration.
func absorb(region *ir.Region, outer, inner *ir.Loop) bool {
	hoister := flow.NewHoister(outer.Body)
	for _, d := range inner.Dimensions {
		if !hoister.Can(d.First, d.Step, d.Count) {
			return false
		}
	}
	for _, private := range flow.PrivatesOf(inner) {
		if hoister.Inside[private.Var] {
			return false
		}
	}
	region.InsertBefore(outer, func(b *ir.Builder) {
		for _, d := range inner.Dimensions {
			outer.Dimensions = append(outer.Dimensions, ir.Dimension{First: hoister.Hoist(b, d.First), Step: hoister.Hoist(b, d.Step), Count: hoister.Hoist(b, d.Count)})
		}
		for _, private := range flow.PrivatesOf(inner) {
			b.Append(private)
		}
	})
	outer.Body.Ops = slices.DeleteFunc(outer.Body.Ops, func(o ir.Op) bool { return o == inner || slices.Contains(inner.Privates, ir.Value(o)) })
	outer.Body.Ops, outer.Body.Params = append(outer.Body.Ops, inner.Body.Ops...), append(outer.Body.Params, inner.Body.Params...)
	outer.Privates, outer.Level = append(outer.Privates, inner.Privates...), outer.Level|inner.Level
	return true
}
