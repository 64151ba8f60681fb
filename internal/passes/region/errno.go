package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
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
		reader := findReadOfErrno(bodies)
		if reader == 0 {
			continue
		}
		for _, each := range bodies {
			each.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value { return withErrno(c, b, o, reader) })
		}
	}
}

// findReadOfErrno returns the place of the first, or 0.
func findReadOfErrno(bodies []*ir.Region) source.Pos {
	for _, body := range bodies {
		for _, call := range ir.All[*ir.Call](body) {
			if name := flow.HostFunctionOf(call.Callee); name == "__errno_location" || name == "perror" {
				return call.Pos()
			}
		}
	}
	return 0
}

func withErrno(c *pass.Context, b *ir.Builder, o ir.Op, reader source.Pos) ir.Value {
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
			return preferHostFunction(c, b, o, reader)
		}
	}
	b.Append(o)
	return nil
}

// preferHostFunction replaces the test that another file has made a routine's version for regions. That version
// does not know that errno matters, but the host's function does.
func preferHostFunction(c *pass.Context, b *ir.Builder, exists *ir.Cast, at source.Pos) ir.Value {
	// A file that reads errno has no code for a GPU.
	if c.SeparateKinds()&^device.Nvidia != 0 {
		c.Errorf(at, "'%s' is in another file, so it cannot set errno on a device with its own memory",
			exists.Value.(*ir.Function).SourceName)
	}
	b.Append(exists)
	return b.Select(ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: device.Shared}), ir.Truth(false), exists)
}
