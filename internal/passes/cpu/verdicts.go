package cpu

import (
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/depend"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// RememberVerdicts repeats the test that some rows do not overlap only if they are not the rows of a recent one.
//
//	%apart = call @spans_apart(%spans, %n)    =>    %verdict = call @verdict_on(%spans, bytes)
//	                                                if (*%verdict < 0) *%verdict = call @spans_apart(%spans, %n)
func RememberVerdicts(c *pass.Context, function *ir.Function) {
	ir.Expand(function.Body, func(b *ir.Builder, call *ir.Call) ir.Value {
		spans, bytes := depend.SpansOf(b, call)
		if spans == nil {
			b.Append(call)
			return nil
		}
		verdict := b.Convert(c.CallRuntime(b, rt.VerdictOn, spans, bytes), ir.PointerTo(ir.Long))
		b.If(b.Compare(ir.Less, b.Load(verdict), ir.Index(0)), func() {
			b.Store(b.Convert(b.Call(call.Callee, call.Args...), ir.Long), verdict)
		}, nil)
		return b.Convert(b.Load(verdict), ir.Bool)
	})
}
