package cpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// MarkIndependent tells LLVM which accesses of the innermost independent loops carry no dependence.
// Private storage is never among them, since on a CPU one copy serves many iterations.
//
//	acc.loop independent { store %x, %a[%i] }    =>    acc.loop independent { store %x, %a[%i] {independent} }
func MarkIndependent(_ *pass.Context, function *ir.Function) {
	for _, loop := range ir.All[*ir.Loop](function.Body) {
		if !isIndependentLoop(loop) || loop.Body.Contains(isIndependentLoop) {
			continue
		}
		for _, load := range ir.All[*ir.Load](loop.Body) {
			load.Independent = ir.IsPure(load) && isShared(load.Address)
		}
		for _, store := range ir.All[*ir.Store](loop.Body) {
			store.Independent = !store.Volatile && store.Ordering == ir.NotAtomic && isShared(store.Address)
		}
	}
}

func isIndependentLoop(o ir.Op) bool {
	loop, ok := o.(*ir.Loop)
	return ok && loop.MayUseLanes()
}

// isShared reports whether an address surely comes from outside its function.
func isShared(address ir.Value) bool {
	switch flow.Origin(address).(type) {
	case *ir.Param, *ir.Global:
		return true
	}
	return false
}
