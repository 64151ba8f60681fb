package cpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/target"
)

// ProcessorVersions gives the loops of a build for any x86-64 a version for each wider SIMD unit. A version calls the
// versions of routines for its own unit.
//
//	func @f    =>    func @f, func @f.avx2, func @f.avx512
func ProcessorVersions(c *pass.Context) {
	if c.Vectors.MayFind == 0 {
		return
	}
	var originals []*ir.Function
	for _, function := range c.Module.Functions {
		if function.Devices&device.Cores == 0 {
			continue
		}
		unfuse(function.Body)
		if function.Body.Contains(mayLoop) {
			originals = append(originals, function)
		}
	}
	for i, extension := range target.Extensions {
		if extension.Bytes <= c.Vectors.MayFind {
			addVersions(c, originals, &target.Extensions[i])
		}
	}
}

// mayLoop reports whether an op is a loop, or a call of a routine that could hold one.
func mayLoop(o ir.Op) bool {
	if call, ok := o.(*ir.Call); ok {
		return flow.RoutineOf(call) != nil
	}
	return ir.Is[*ir.Loop](o) || ir.Is[*ir.For](o)
}

// unfuse splits each multiply-add outside a reduction, so that every version rounds as the one without FMA does.
func unfuse(body *ir.Region) {
	ir.Expand(body, func(b *ir.Builder, o *ir.Intrinsic) ir.Value {
		if o.Name == "fmuladd" && !o.Reorder {
			b := &ir.Builder{Region: b.Region, At: b.At, Strict: ir.IsStrict(o)}
			return b.Binary(ir.Add, b.Binary(ir.Mul, o.Args[0], o.Args[1]), o.Args[2])
		}
		b.Append(o)
		return nil
	})
}

func addVersions(c *pass.Context, originals []*ir.Function, extension *target.Extension) {
	versionOf := map[ir.Value]ir.Value{}
	for _, original := range originals {
		version := *original
		version.Name = c.Module.UniqueName(original.Name + "." + extension.ID.String())
		version.Linkage = ir.Internal
		version.Body = original.Body.Clone(map[ir.Value]ir.Value{})
		version.Extension = extension.ID
		version.Wider = nil
		versionOf[original] = &version
		c.Module.Functions = append(c.Module.Functions, &version)
		original.Wider = append(original.Wider, &version)
	}
	for _, original := range originals {
		versionOf[original].(*ir.Function).Body.Replace(versionOf)
	}
}

// extensionOf returns what a version of a function needs, or nil.
func extensionOf(function *ir.Function) *target.Extension {
	for i, extension := range target.Extensions {
		if extension.ID == function.Extension {
			return &target.Extensions[i]
		}
	}
	return nil
}
