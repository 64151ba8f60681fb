package support

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// dropUnreachable removes the labels that no goto names, and the ops that follow a jump.
func dropUnreachable(body *ir.Region) {
	isTarget := map[*ir.Target]bool{}
	for _, jump := range ir.All[*ir.Goto](body) {
		isTarget[jump.Target] = true
	}
	ir.Expand(body, func(b *ir.Builder, label *ir.Label) ir.Value {
		if isTarget[label.Target] {
			b.Append(label)
		}
		return nil
	})
	dropAfterJumps(body, true)
}

// dropAfterJumps works on a region and those inside it. It reports whether control can reach the region's end.
func dropAfterJumps(region *ir.Region, isEntered bool) (isLeft bool) {
	if region == nil {
		return isEntered
	}
	isDead := map[ir.Op]bool{}
	isReached := isEntered
	for _, o := range region.Ops {
		isReached = isReached || flow.HasEntry(flow.Alone(o))
		isDead[o] = !isReached
		isReached = isReached && fallsThrough(o)
	}
	// Code after a label may still use a variable that is declared before it.
	isUsed := map[ir.Value]bool{region.Result: true}
	for _, o := range slices.Backward(region.Ops) {
		isDead[o] = isDead[o] && !isUsed[o]
		if !isDead[o] {
			flow.Alone(o).EachUse(func(_ ir.Op, place *ir.Value) { isUsed[*place] = true })
		}
	}
	region.Ops = slices.DeleteFunc(region.Ops, func(o ir.Op) bool { return isDead[o] })
	return isReached
}

// fallsThrough reports whether control can go on after an op, and drops what is unreachable inside it.
func fallsThrough(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Return, *ir.Goto, *ir.Break, *ir.Continue:
		return false
	case *ir.If:
		byThen, byElse := dropAfterJumps(o.Then, true), dropAfterJumps(o.Else, true)
		return byThen || byElse
	}
	for _, inner := range o.Regions() {
		dropAfterJumps(inner, !ir.Is[*ir.Switch](o))
	}
	return true
}
