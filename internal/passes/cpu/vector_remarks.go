package cpu

import (
	"fmt"
	"strings"

	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
	"accgo/internal/target"
)

// hasRemarks reports whether remarks are made of a function. Of its versions, the narrowest speaks for all.
func hasRemarks(function *ir.Function) bool {
	isNarrowest := function.Extension == ir.NoExtension || function.Extension == target.Extensions[0].ID
	return function.Devices&device.Multicore != 0 && isNarrowest
}

// remarkForCPU names the CPU if the loop is also built for a GPU, where it has another fate.
func (ch *chooser) remarkForCPU(at source.Pos, text string) {
	if ch.SeparateKinds()&ch.GPUKinds() != 0 {
		text = "on a CPU, " + text
	}
	ch.Remark(at, source.VectorTopic, text)
}

// remarkOnLanes says what the vectoriser made of an independent loop and of the loops inside it.
func (ch *chooser) remarkOnLanes(loop *ir.Loop) {
	if !isIndependentLoop(loop) || len(loop.Dimensions) == 0 || loop.IsQuiet || !hasRemarks(ch.owners[loop]) {
		return
	}
	remark := ch.remarkForCPU
	for _, at := range loop.Absorbed {
		const collapsed = "loop collapsed into the loop around it"
		isOnGPUToo := ch.Withdraw(at, pass.CollapsedOnGPU)
		if isOnGPUToo {
			ch.Remark(at, source.LoopTopic, collapsed)
		} else {
			remark(at, collapsed)
		}
	}
	switch v := ch.verdicts[loop]; {
	case isVectorized(v.plan):
		remark(loop.At, ch.describePlan(loop, v.plan))
		for _, inner := range ir.All[*ir.Loop](loop.Body) {
			if isIndependentLoop(inner) {
				remark(inner.At, "each lane of the loop around it runs all of this loop")
			}
		}
	case loop.Body.Contains(isIndependentLoop):
		// The inner loops get remarks of their own.
	case v.plan != nil:
		remark(loop.At, "loop not vectorised, because "+ch.whyUnprofitable(loop, v.plan))
	case v.refusal != nil:
		reason := v.refusal.Reason
		if v.refusal.Type != nil {
			reason += " '" + ch.Module.Notation.Type(v.refusal.Type) + "'"
		}
		remark(loop.At, "loop left to LLVM's vectoriser, because "+reason)
	}
}

func (ch *chooser) whyUnprofitable(loop *ir.Loop, plan *simd.Plan) string {
	if name := plan.InexactFunction(); name != "" && ch.gainsFromInexactMath(loop) {
		return "the vector version of '" + name + "' misses exact results; -fast or -ffast-math allows it"
	}
	if ir.Has[*ir.For](loop.Body) {
		return "the lanes are better left to the loops inside it"
	}
	return "scalar code should be as fast"
}

// gainsFromInexactMath reports whether a loop would be vectorised if any vector function were allowed.
func (ch *chooser) gainsFromInexactMath(loop *ir.Loop) bool {
	vectors := vectorsOf(ch.Context, ch.owners[loop])
	vectors.InexactMath = true
	return isVectorized(ch.judge(loop, vectors).plan)
}

func (ch *chooser) describePlan(loop *ir.Loop, plan *simd.Plan) string {
	parts := []string{fmt.Sprintf("loop vectorised with %d lanes", plan.Lanes)}
	if extension := extensionOf(ch.owners[loop]); extension != nil {
		parts[0] += " of " + extension.Name
	}
	if dimensions := len(loop.Dimensions); plan.Dimension < dimensions-1 {
		parts = append(parts, fmt.Sprintf("after moving loop %d of %d innermost", plan.Dimension+1, dimensions))
	}
	if usesPlannedTiles(loop) {
		var sizes []string
		for _, size := range plan.Tile {
			sizes = append(sizes, fmt.Sprint(size))
		}
		parts = append(parts, "in tiles of "+strings.Join(sizes, " by "))
	}
	if usesPlannedTiles(loop) && plan.Jammed != nil {
		parts = append(parts, fmt.Sprint(plan.Jammed.Rows(), " rows at a time"))
	}
	if plan.Refills() {
		parts = append(parts, "each taking the next iteration as soon as it is free")
	}
	if plan.CallsVectorMath() {
		parts = append(parts, "calling libmvec")
	}
	return strings.Join(parts, ", ")
}
