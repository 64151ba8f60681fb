package cpu

import (
	"fmt"
	"strings"

	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/source"
	"accgo/internal/target"
)

// describes reports whether remarks are made of a function. Of its versions, one speaks for all.
func describes(function *ir.Function) bool {
	return function.Devices&device.Multicore != 0 && (function.Extension == ir.NoExtension || function.Extension == target.Extensions[0].ID)
}

// remarkOnLanes says what the vectoriser made of an independent loop and of the loops inside it.
func (ch *chooser) remarkOnLanes(loop *ir.Loop, function *ir.Function) {
	if loop.Mode != ir.Independent || len(loop.Dimensions) == 0 || !describes(function) {
		return
	}
	for _, at := range loop.Absorbed {
		ch.Remark(at, source.VectorTopic, "loop collapsed into the loop around it")
	}
	isIndependent := func(o ir.Op) bool {
		inner, ok := o.(*ir.Loop)
		return ok && inner.Mode == ir.Independent
	}
	switch plan := ch.considered[loop]; {
	case isVectorized(plan):
		ch.Remark(loop.At, source.VectorTopic, ch.describePlan(loop, function))
		for _, inner := range ir.All[*ir.Loop](loop.Body) {
			if isIndependent(inner) {
				ch.Remark(inner.At, source.VectorTopic, "loop runs in order within each lane of the loop around it")
			}
		}
	case loop.Body.Contains(isIndependent):
	case plan != nil && ch.isHeldBackByExactness(loop):
		ch.Remark(loop.At, source.VectorTopic, "loop not vectorised, because the vector version of '"+
			plan.InexactFunction()+"' misses exact results; -fast or -ffast-math allows it")
	case plan != nil && ir.Has[*ir.For](loop.Body):
		ch.Remark(loop.At, source.VectorTopic, "loop not vectorised, because the lanes are better left to the loops inside it")
	case plan != nil:
		ch.Remark(loop.At, source.VectorTopic, "loop not vectorised, because scalar code should be as fast")
	case ch.refusals[loop] != nil:
		reason := ch.refusals[loop].Reason
		if t := ch.refusals[loop].Type; t != nil {
			reason += " '" + ch.Module.Notation.Type(t) + "'"
		}
		ch.Remark(loop.At, source.VectorTopic, "loop left to LLVM's vectoriser, because "+reason)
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
	if plan.Tile != nil && loop.Dimensions[0].Tile == nil && mayRearrange(ch.Context, loop) {
		parts = append(parts, "in tiles of "+strings.ReplaceAll(strings.Trim(fmt.Sprint(plan.Tile), "[]"), " ", " by "))
	}
	if plan.CallsVectorMath() {
		parts = append(parts, "calling libmvec")
	}
	return strings.Join(parts, ", ")
}

// isHeldBackByExactness reports whether a loop would be vectorised if inexact vector math were allowed.
func (ch *chooser) isHeldBackByExactness(loop *ir.Loop) bool {
	if ch.considered[loop].InexactFunction() == "" {
		return false
	}
	vectors := vectorsOf(ch.Context, ch.owners[loop])
	vectors.InexactMath = true
	plan, _ := ch.plan(loop, vectors)
	return isVectorized(plan)
}
