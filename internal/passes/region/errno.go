package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// neverSetErrno is the intrinsics that have no errors to report.
var neverSetErrno = []string{"fneg", "fabs", "copysign", "fmuladd", "fmax", "fmin", "floor", "ceil", "trunc", "round", "rint", "nearbyint"}

// KeepErrno has the math functions set errno in device code that looks at it. Elsewhere they have no effects,
// so that they can be moved and vectorised.
func KeepErrno(c *pass.Context) {
	for body := range c.DeviceBodies() {
		bodies := flow.WithRoutines(body)
		if !slices.ContainsFunc(bodies, readsErrno) {
			continue
		}
		for _, each := range bodies {
			each.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value { return callWithErrno(c, b, o) })
		}
	}
}

func readsErrno(body *ir.Region) bool {
	return slices.ContainsFunc(ir.All[*ir.Call](body), func(call *ir.Call) bool {
		name := flow.HostFunctionOf(call.Callee)
		return name == "__errno_location" || name == "perror"
	})
}

func callWithErrno(c *pass.Context, b *ir.Builder, o ir.Op) ir.Value {
	if intrinsic, ok := o.(*ir.Intrinsic); ok && o.Type().Kind == ir.FloatKind && !slices.Contains(neverSetErrno, intrinsic.Name) {
		signature := ir.FunctionOf(o.Type(), slices.Repeat([]*ir.Type{o.Type()}, len(intrinsic.Args))...)
		return b.Call(c.Module.DeclareFunction(intrinsic.LibraryName(), signature), intrinsic.Args...)
	}
	if test, ok := o.(*ir.Cast); ok && isRoutineOfOtherFile(test.Value) {
		// That file's version for regions does not know that errno matters, but the host's function does.
		b.Append(o)
		return b.Select(ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: device.Shared}), ir.Truth(false), o)
	}
	if call, ok := o.(*ir.Call); ok && flow.IsPureCall(call) {
		ir.SetStrict(call, true)
	}
	b.Append(o)
	return nil
}

func isRoutineOfOtherFile(v ir.Value) bool {
	routine, ok := v.(*ir.Function)
	return ok && routine.PerDevice
}
