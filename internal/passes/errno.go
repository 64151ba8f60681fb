package passes

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// neverSetErrno is the intrinsics that have no errors to report.
var neverSetErrno = []string{"fneg", "fabs", "copysign", "fmuladd", "fmax", "fmin", "floor", "ceil", "trunc", "round", "rint", "nearbyint"}

// keepErrno has the math functions set errno in device code that looks at it. Elsewhere they have no effects,
// so that they can be moved and vectorised.
func (c *context) keepErrno() {
	for _, body := range c.deviceBodies() {
		bodies := flow.WithRoutines(body)
		if !slices.ContainsFunc(bodies, readsErrno) {
			continue
		}
		for _, each := range bodies {
			each.Rewrite(c.callWithErrno)
		}
	}
}

func readsErrno(body *ir.Region) bool {
	return slices.ContainsFunc(ir.All[*ir.Call](body), func(call *ir.Call) bool {
		name := hostFunctionOf(call.Callee)
		return name == "__errno_location" || name == "perror"
	})
}

func (c *context) callWithErrno(b *ir.Builder, o ir.Op) ir.Value {
	if intrinsic, ok := o.(*ir.Intrinsic); ok && o.Type().Kind == ir.FloatKind && !slices.Contains(neverSetErrno, intrinsic.Name) {
		signature := ir.FunctionOf(o.Type(), slices.Repeat([]*ir.Type{o.Type()}, len(intrinsic.Args))...)
		return b.Call(c.module.DeclareFunction(intrinsic.LibraryName(), signature), intrinsic.Args...)
	}
	if call, ok := o.(*ir.Call); ok && flow.IsPureCall(call) {
		ir.SetStrict(call, true)
	}
	b.Append(o)
	return nil
}
