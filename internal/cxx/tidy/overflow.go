package tidy

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// dropStepChecks removes the checks of -ftrapv that cannot fail, and that would keep a loop from being counted.
//
//	for (; i < n; i + 1 overflows ? trap : i++)   =>   for (; i < n; i++)
func dropStepChecks(region *ir.Region) {
	isCheck := func(o ir.Op) bool { return ir.Has[*ir.Trap](flow.Alone(o)) && !ir.Has[*ir.Store](flow.Alone(o)) }
	for _, loop := range ir.All[*ir.For](region) {
		if len(ir.All[*ir.Trap](loop.Step)) == 1 && stopsAtBound(loop, flow.UsesIn(region)) {
			loop.Step.Ops = slices.DeleteFunc(loop.Step.Ops, isCheck)
		}
	}
	region.RemoveUnused()
}

// stopsAtBound reports whether a loop's counter moves only by one, and only while short of a bound of its own type.
func stopsAtBound(loop *ir.For, uses flow.Uses) bool {
	stores := ir.All[*ir.Store](loop.Step)
	test, _ := loop.Condition.Result.(*ir.Compare)
	if len(stores) != 1 || test == nil || loop.BodyFirst {
		return false
	}
	counter := stores[0].Address
	isCounter := func(v ir.Value) bool { return ir.Is[*ir.Load](v) && v.(*ir.Load).Address == counter }
	sum, _ := stores[0].Value.(*ir.Binary)
	if sum == nil || !sum.NoWrap || sum.Operator == ir.Mul || !isCounter(sum.X) || !isCounter(test.X) {
		return false
	}
	step, _ := ir.AsInt(sum.Y)
	if sum.Operator == ir.Sub {
		step = -step
	}
	isKept := flow.IsObject(counter) && uses.IsPlainScalar(counter) && !flow.UsesIn(loop.Body).Through(counter).Writes
	return isKept && (step == 1 && test.Operator == ir.Less || step == -1 && test.Operator == ir.Greater)
}
