package cpu

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// ChooseVersion starts each region and exported routine with a call of the widest version that the processor runs.
// Only the narrowest is worth its compile time where there is little arithmetic to speed up.
//
//	func @f { body }    =>    func @f { if (vector_bytes() >= 32) return @f.avx2(); body }
func ChooseVersion(c *pass.Context, original *ir.Function) {
	isEntryPoint := original.IsRegion || original.Linkage == ir.Exported
	if len(original.Wider) == 0 || !isEntryPoint {
		return
	}
	b := ir.NewBuilder(original.At)
	found := c.CallRuntime(b, rt.VectorBytes)
	for i, version := range slices.Backward(original.Wider) {
		if i > 0 && !gainsFromWidth(version) {
			continue
		}
		b.If(b.Compare(ir.GreaterEqual, found, ir.Index(extensionOf(version).Bytes)), func() {
			result := b.Call(version, ir.Values(original.Body.Params)...)
			if result.Type().Kind == ir.VoidKind {
				result = nil
			}
			ir.Do(b, &ir.Return{Value: result})
		}, nil)
	}
	original.Body.Prepend(b.Region.Ops...)
}

// gainsFromWidth reports whether a function, or a routine that it calls, has a vector loop that memory does not limit.
func gainsFromWidth(function *ir.Function) bool {
	for _, body := range flow.WithRoutines(function.Body) {
		for _, loop := range ir.All[*ir.Loop](body) {
			if plan := planOf(loop); isVectorized(plan) && !plan.IsStreaming() {
				return true
			}
		}
	}
	return false
}
