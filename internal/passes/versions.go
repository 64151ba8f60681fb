package passes

import (
	"cmp"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
)

// deviceVersions gives each device with its own memory a copy of all device code, and settles
// accgo.on_device in every version.
func (c *context) deviceVersions() {
	var originals []*ir.Function
	for _, function := range c.module.Functions {
		if function.Role == ir.DeviceCode || function.PerDevice {
			function.Devices, originals = device.Shared, append(originals, function)
		}
	}
	if c.module.Kinds()&device.Sim != 0 {
		for _, version := range c.cloneFor(device.Sim, "sim", originals) {
			if c.SimAsCPU {
				c.lookUpGlobals(version)
			}
		}
	}
	if c.module.Kinds()&device.Nvidia != 0 {
		c.cloneFor(device.Nvidia, "gpu", originals)
	}
	if c.module.Kinds()&device.OMPTarget != 0 {
		for _, version := range c.cloneFor(device.OMPTarget, "omptarget", originals) {
			c.lookUpGlobals(version)
		}
	}
	for _, function := range c.module.Functions {
		if function.Devices != 0 {
			settleDevice(function)
		}
	}
}

func (c *context) cloneFor(kind device.Kind, suffix string, originals []*ir.Function) (versions []*ir.Function) {
	versionOf := map[ir.Value]ir.Value{}
	for _, original := range originals {
		version := *original
		version.Name, version.Devices = c.module.UniqueName(abi.VariantName(original.Name, suffix)), kind
		versionOf[original], versions = &version, append(versions, &version)
	}
	for _, version := range versions {
		version.Body = version.Body.Clone(map[ir.Value]ir.Value{})
		version.Body.Replace(versionOf)
	}
	for _, call := range c.module.HostCalls {
		for _, compute := range ir.All[*ir.Compute](call.Function.Body) {
			compute.Code = append(compute.Code, versionOf[compute.Code[0]].(*ir.Function))
		}
	}
	c.module.Functions = append(c.module.Functions, versions...)
	return versions
}

// lookUpGlobals makes a function use the running device's copy of each global variable.
func (c *context) lookUpGlobals(function *ir.Function) {
	if function.Body == nil {
		return
	}
	b := &ir.Builder{Region: &ir.Region{}, At: function.At}
	addresses := map[ir.Value]ir.Value{}
	function.Body.EachUse(func(_ ir.Op, place *ir.Value) {
		global, ok := (*place).(*ir.Global)
		if !ok || !isDeviceVariable(global) || addresses[global] != nil {
			return
		}
		flags := int64(0)
		if global.Host.Variable.Declared == "link" {
			flags = abi.Present
		}
		address := c.callRuntime(b, "global_address", c.text(global.Host.Variable.Name), ir.Index(flags), global, ir.Index(global.Elem.Size()))
		addresses[global] = b.Convert(address, global.Type())
	})
	function.Body.Replace(addresses)
	function.Body.Ops = slices.Concat(b.Region.Ops, function.Body.Ops)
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
