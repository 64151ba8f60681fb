package passes

import (
	"fmt"
	"strings"

	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/target"
)

// describes reports whether remarks are made of a function. Of its versions, one speaks for all.
func describes(function *ir.Function) bool {
	return function.Devices&device.Multicore != 0 && (function.Extension == "" || function.Extension == target.Extensions[0].Suffix)
}

// remarkOnLanes says what the vectoriser made of an independent loop and of the loops inside it.
func (ch *chooser) remarkOnLanes(loop *ir.Loop, function *ir.Function) {
	if loop.Mode != ir.Independent || len(loop.Dimensions) == 0 || !describes(function) {
		return
	}
	for _, at := range ch.absorbed[loop.At] {
		ch.Remark(at, "vector", "loop collapsed into the loop around it")
	}
	isIndependent := func(o ir.Op) bool {
		inner, ok := o.(*ir.Loop)
		return ok && inner.Mode == ir.Independent
	}
	switch plan := ch.considered[loop]; {
	case isVectorized(plan):
		ch.Remark(loop.At, "vector", ch.describePlan(loop, function))
		for _, inner := range ir.All[*ir.Loop](loop.Body) {
			if isIndependent(inner) {
				ch.Remark(inner.At, "vector", "loop runs in order within each lane of the loop around it")
			}
		}
	case loop.Body.Contains(isIndependent):
	case plan != nil && len(ir.All[*ir.For](loop.Body)) > 0:
		ch.Remark(loop.At, "vector", "loop not vectorised, because the lanes are better left to the loops inside it")
	case plan != nil:
		ch.Remark(loop.At, "vector", "loop not vectorised, because scalar code should be as fast")
	case ch.refusals[loop] != nil:
		ch.Remark(loop.At, "vector", "loop left to LLVM's vectoriser, because "+ch.refusals[loop].Error())
	}
}

func (ch *chooser) describePlan(loop *ir.Loop, function *ir.Function) string {
	plan := ch.considered[loop]
	parts := []string{fmt.Sprintf("loop vectorised with %d lanes", plan.Lanes)}
	if extension := extensionOf(function); extension != nil {
		parts[0] += " of " + extension.Name
	}
	if dimensions := len(loop.Dimensions); plan.Dimension < dimensions-1 {
		parts = append(parts, fmt.Sprintf("after moving loop %d of %d innermost", plan.Dimension+1, dimensions))
	}
	if plan.Tile != nil && loop.Dimensions[0].Tile == nil && ch.mayRearrange(loop) {
		parts = append(parts, "in tiles of "+strings.ReplaceAll(strings.Trim(fmt.Sprint(plan.Tile), "[]"), " ", " by "))
	}
	if plan.CallsVectorMath() {
		parts = append(parts, "calling libmvec")
	}
	return strings.Join(parts, ", ")
}
