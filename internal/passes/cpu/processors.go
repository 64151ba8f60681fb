package cpu

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/target"
)

// ProcessorVersions gives the loops of a build for any x86-64 a version for each wider SIMD unit.
func ProcessorVersions(c *pass.Context) {
	if c.Vectors.MayFind == 0 {
		return
	}
	var originals []*ir.Function
	for _, function := range c.Module.Functions {
		if function.Devices&device.Cores != 0 {
			if unfuse(function.Body); function.Body.Contains(mayLoop) {
				originals = append(originals, function)
			}
		}
	}
	for i, extension := range target.Extensions {
		if extension.Bytes <= c.Vectors.MayFind {
			addVersions(c, originals, &target.Extensions[i])
		}
	}
}

func mayLoop(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Call:
		callee, ok := o.Callee.(*ir.Function)
		return ok && callee.Body != nil
	case *ir.Loop, *ir.For:
		return true
	}
	return false
}

// unfuse makes every version round as the plain one does, but within a reduction.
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
		version.Name, version.Linkage = c.Module.UniqueName(original.Name+"."+extension.ID.String()), ir.Internal
		version.Body, version.Extension = original.Body.Clone(map[ir.Value]ir.Value{}), extension.ID
		versionOf[original], version.Wider = &version, nil
		c.Module.Functions = append(c.Module.Functions, &version)
		original.Wider = append(original.Wider, &version)
	}
	for _, original := range originals {
		versionOf[original].(*ir.Function).Body.Replace(versionOf)
	}
}

// extensionOf returns what a version of a function needs, or nil.
func extensionOf(function *ir.Function) *target.Extension {
	if i := slices.IndexFunc(target.Extensions, func(e target.Extension) bool { return e.ID == function.Extension }); i >= 0 {
		return &target.Extensions[i]
	}
	return nil
}

// ChooseVersion starts each region and exported routine with a hand-over to the widest version that the
// processor runs. Only the narrowest is worth its compile time where there is little arithmetic to speed up.
func ChooseVersion(c *pass.Context, original *ir.Function) {
	if len(original.Wider) == 0 || !original.IsRegion && original.Linkage != ir.Exported {
		return
	}
	b := ir.NewBuilder(original.At)
	found := c.CallRuntime(b, rt.VectorBytes)
	var args []ir.Value
	for _, param := range original.Body.Params {
		args = append(args, param)
	}
	for i, version := range slices.Backward(original.Wider) {
		if i > 0 && !gainsFromWidth(c, version, map[*ir.Function]bool{}) {
			continue
		}
		b.If(b.Compare(ir.GreaterEqual, found, ir.Index(extensionOf(version).Bytes)), func() {
			result := b.Call(version, args...)
			if result.Type().Kind == ir.VoidKind {
				result = nil
			}
			ir.Do(b, &ir.Return{Value: result})
		}, nil)
	}
	original.Body.Ops = append(b.Region.Ops, original.Body.Ops...)
}

func gainsFromWidth(c *pass.Context, function *ir.Function, seen map[*ir.Function]bool) bool {
	seen[function] = true
	return function.Body.Contains(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Loop:
			return isVectorized(planOf(o)) && !planOf(o).IsStreaming()
		case *ir.Call:
			callee, ok := o.Callee.(*ir.Function)
			return ok && !seen[callee] && gainsFromWidth(c, callee, seen)
		}
		return false
	})
}
