package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// neverSetErrno is the intrinsics that have no errors to report.
var neverSetErrno = []string{
	"fneg", "fabs", "copysign", "fmuladd", "fmax", "fmin", "floor", "ceil", "trunc", "round", "rint", "nearbyint",
}

// KeepErrno has the math functions set errno in device code that looks at it. Elsewhere they have no effects,
// so that they can be moved and vectorised.
//
//	%y = cir.intrinsic "log" %x
//
// becomes
//
//	%y = cir.call @log(%x)
func KeepErrno(c *pass.Context) {
	for body := range c.DeviceBodies() {
		bodies := flow.WithRoutines(body)
		if !slices.ContainsFunc(bodies, readsErrno) {
			continue
		}
		for _, each := range bodies {
			each.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value { return withErrno(c, b, o) })
		}
	}
}

func readsErrno(body *ir.Region) bool {
	return slices.ContainsFunc(ir.All[*ir.Call](body), func(call *ir.Call) bool {
		name := flow.HostFunctionOf(call.Callee)
		return name == "__errno_location" || name == "perror"
	})
}

func withErrno(c *pass.Context, b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Intrinsic:
		if t := o.Type(); t.Kind == ir.FloatKind && !slices.Contains(neverSetErrno, o.Name) {
			signature := ir.FunctionOf(t, slices.Repeat([]*ir.Type{t}, len(o.Args))...)
			return b.Call(c.Module.DeclareFunction(o.LibraryName(), signature), o.Args...)
		}
	case *ir.Call:
		if flow.IsPureCall(o) {
			ir.SetStrict(o, true)
		}
	case *ir.Cast:
		if routine, ok := o.Value.(*ir.Function); ok && routine.PerDevice {
			return preferHostFunction(c, b, o, routine)
		}
	}
	b.Append(o)
	return nil
}

// preferHostFunction replaces the test that another file has made a routine's version for regions. That version
// does not know that errno matters, but the host's function does.
func preferHostFunction(c *pass.Context, b *ir.Builder, exists *ir.Cast, routine *ir.Function) ir.Value {
	// A file that reads errno has no code for a GPU.
	if c.SeparateKinds()&^device.Nvidia != 0 {
		c.Errorf(exists.Pos(), "'%s' is in another file, so it cannot set errno on a device with its own memory",
			routine.SourceName)
	}
	b.Append(exists)
	return b.Select(ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: device.Shared}), ir.Truth(false), exists)
}
