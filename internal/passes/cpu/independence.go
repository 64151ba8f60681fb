package cpu

import (
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// MarkIndependent tells LLVM which accesses of the innermost independent loops carry no dependence.
//
//	acc.loop independent { store %x, %a[%i] }    =>    acc.loop independent { store %x, %a[%i] {independent} }
func MarkIndependent(_ *pass.Context, function *ir.Function) {
	for _, loop := range ir.All[*ir.Loop](function.Body) {
		if !isIndependentLoop(loop) || loop.Body.Contains(isIndependentLoop) {
			continue
		}
		loops.MarkIndependentAccesses(loop.Body)
	}
}

func isIndependentLoop(o ir.Op) bool {
	loop, ok := o.(*ir.Loop)
	return ok && loop.MayUseLanes()
}
