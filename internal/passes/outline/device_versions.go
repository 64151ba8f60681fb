package outline

import (
	"cmp"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// DeviceVersions gives each device with its own memory a copy of all device code, and settles
// accgo.on_device in every version.
func DeviceVersions(c *pass.Context) {
	var originals []*ir.Function
	for _, function := range c.Module.Functions {
		if function.Role == ir.DeviceCode || function.PerDevice {
			function.Devices, originals = device.Shared, append(originals, function)
		}
	}
	if c.Module.Kinds()&device.Sim != 0 {
		for _, version := range cloneFor(c, device.Sim, "sim", originals) {
			if c.SimAsCPU {
				c.LookUpGlobals(version)
			}
		}
	}
	if c.Module.Kinds()&device.Nvidia != 0 {
		cloneFor(c, device.Nvidia, "gpu", originals)
	}
	if c.Module.Kinds()&device.OMPTarget != 0 {
		for _, version := range cloneFor(c, device.OMPTarget, "omptarget", originals) {
			c.LookUpGlobals(version)
		}
	}
	for _, function := range c.Module.Functions {
		if function.Devices != 0 {
			settleDevice(function)
		}
	}
}

func cloneFor(c *pass.Context, kind device.Kind, suffix string, originals []*ir.Function) (versions []*ir.Function) {
	versionOf := map[ir.Value]ir.Value{}
	for _, original := range originals {
		version := *original
		version.Name, version.Devices = c.Module.UniqueName(abi.VariantName(original.Name, suffix)), kind
		versionOf[original], versions = &version, append(versions, &version)
	}
	for _, version := range versions {
		version.Body = version.Body.Clone(map[ir.Value]ir.Value{})
		version.Body.Replace(versionOf)
	}
	for _, call := range c.Module.HostCalls {
		for _, compute := range ir.All[*ir.Compute](call.Function.Body) {
			compute.Code = append(compute.Code, versionOf[compute.Code[0]].(*ir.Function))
		}
	}
	c.Module.Functions = append(c.Module.Functions, versions...)
	return versions
}

func settleDevice(function *ir.Function) {
	function.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		switch o := o.(type) {
		case *ir.OnDevice:
			// The host device runs multicore's code.
			return ir.Truth(o.Kinds&function.Devices&^device.Host != 0)
		case *ir.If:
			if ir.IsConstant(o.Condition) && !flow.HasEntry(flow.Alone(o)) {
				taken := o.Then
				if ir.IsInt(o.Condition, 0) {
					taken = cmp.Or(o.Else, &ir.Region{})
				}
				b.Append(taken.Ops...)
				return taken.Result
			}
		}
		return b.Refold(o)
	})
}
