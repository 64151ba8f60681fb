package passes

import (
	"accgo/internal/device"
	"accgo/internal/ir"
)

// processorVersions gives the loops of a build for any x86-64 a second version for AVX2, which each
// region and exported routine hands over to where the processor has it. It has no fused multiply-add,
// so both versions round alike.
func (c *context) processorVersions() {
	for _, call := range c.module.HostCalls {
		for _, compute := range ir.All[*ir.Compute](call.Function.Body) {
			for _, code := range compute.Code {
				c.regions[code] = true
			}
		}
	}
	if !c.Vectors.MayAddAVX2 {
		return
	}
	versionOf := map[ir.Value]ir.Value{}
	originals := c.functionsWithLoops()
	for _, original := range originals {
		version := *original
		version.Name, version.Linkage, version.NeedsAVX2 = c.module.UniqueName(original.Name+".avx2"), ir.Internal, true
		version.Body = original.Body.Clone(map[ir.Value]ir.Value{})
		versionOf[original], c.regions[&version] = &version, c.regions[original]
		c.module.Functions = append(c.module.Functions, &version)
	}
	for _, original := range originals {
		version := versionOf[original].(*ir.Function)
		if version.Body.Replace(versionOf); c.regions[original] || original.Linkage == ir.Exported {
			c.handOver(original, version)
		}
	}
}

// functionsWithLoops returns the multicore code that has a loop, or calls something that may.
func (c *context) functionsWithLoops() (functions []*ir.Function) {
	for _, function := range c.module.Functions {
		if function.Devices&device.Cores != 0 && function.Body.Contains(func(o ir.Op) bool {
			switch o := o.(type) {
			case *ir.Call:
				callee, ok := o.Callee.(*ir.Function)
				return ok && callee.Body != nil
			case *ir.Loop, *ir.For:
				return true
			}
			return false
		}) {
			functions = append(functions, function)
		}
	}
	return functions
}

func (c *context) handOver(original, version *ir.Function) {
	b := &ir.Builder{Region: &ir.Region{}, At: original.At}
	b.If(b.Convert(c.callRuntime(b, "has_avx2"), ir.Bool), func() {
		var args []ir.Value
		for _, param := range original.Body.Params {
			args = append(args, param)
		}
		result := b.Call(version, args...)
		if result.Type().Kind == ir.VoidKind {
			result = nil
		}
		ir.Do(b, &ir.Return{Value: result})
	}, nil)
	original.Body.Ops = append(b.Region.Ops, original.Body.Ops...)
}
