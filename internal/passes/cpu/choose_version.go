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
	if len(original.Wider) == 0 || !isEntryPoint(original) {
		return
	}
	b := ir.NewBuilder(original.At)
	found := c.CallRuntime(b, rt.VectorBytes)
	for _, version := range slices.Backward(original.Wider) {
		if version.Extension == ir.AVX512 && !gainsFromWidth(version) {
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

func isEntryPoint(function *ir.Function) bool {
	return function.IsRegion || function.Linkage == ir.Exported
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
