package cpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// CollapseNests treats a gang loop whose whole body is another independent loop as if it had a collapse clause, so that
// the nest can be shared out finely, interchanged and tiled.
//
//	acc.loop gang count(%n) { acc.loop count(%m) { ... } }    =>    acc.loop gang count(%n, %m) { ... }
func CollapseNests(c *pass.Context, function *ir.Function) {
	if function.Devices&device.Cores == 0 || c.Vectors.Bytes == 0 {
		return
	}
	for _, gangs := range ir.All[*ir.Gangs](function.Body) {
		loop := loops.LoneGangLoop(gangs)
		if loop == nil || !gangs.HasFreeCount() || len(gangs.Privates) > 0 || gangs.Body.Contains(makesAggregate) {
			continue
		}
		for {
			nest := loops.CollapsibleNest(loop)
			if nest == nil || !paysToCollapse(nest) {
				break
			}
			gangs.Body.InsertBefore(loop, nest.Collapse)
			loop.Absorbed = append(loop.Absorbed, nest.Inner.At)
		}
	}
}

// paysToCollapse is false where the inner loop is better left whole, or would repeat real work.
func paysToCollapse(nest *loops.Nest) bool {
	inner := nest.Inner
	if slices.ContainsFunc(slices.Concat(nest.Outer.Privates, inner.Privates), ir.IsReduction) {
		return false
	}
	if count, isKnown := ir.AsInt(inner.Dimensions[len(inner.Dimensions)-1].Count); isKnown && count <= shortRow {
		return false
	}
	inOuter, inInner := flow.UsesIn(nest.Outer.Body), flow.UsesIn(inner.Body)
	return !nest.Prefix.Contains(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Store:
			return inInner.Through(o.Address).Writes || !inOuter.IsPlainScalar(o.Address)
		case *ir.Load, *ir.Intrinsic:
			return true
		}
		return false
	})
}

// makesAggregate reports whether an op makes local storage that is more than a scalar.
func makesAggregate(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Alloca:
		return !o.Type().Elem.IsScalar()
	case *ir.Private:
		return !o.Recipe.Elem.IsScalar() || len(o.Bounds) > 0
	}
	return false
}
