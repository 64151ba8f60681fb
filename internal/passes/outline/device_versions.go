package outline

import (
	"cmp"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// separateDevices is the kinds that have their own memory, with the suffixes of their functions' names.
var separateDevices = []struct {
	kind   device.Kind
	suffix string
}{{device.Sim, "sim"}, {device.Nvidia, "gpu"}, {device.OMPTarget, "omptarget"}}

// DeviceVersions gives each device with its own memory a copy of all device code, and folds accgo.on_device in
// every version. In a module for sim,
//
//	@r { cir.if (accgo.on_device sim) { A } else { B } }
//
// becomes
//
//	@r { B }
//	@r.sim { A }
func DeviceVersions(c *pass.Context) {
	var originals []*ir.Function
	for _, function := range c.Module.Functions {
		if function.Role == ir.DeviceCode || function.PerDevice {
			function.Devices = device.Shared
			originals = append(originals, function)
		}
	}
	for _, d := range separateDevices {
		if c.Module.Kinds()&d.kind == 0 {
			continue
		}
		for _, version := range cloneFor(c, d.kind, d.suffix, originals) {
			// The GPU's passes have their own way to reach globals.
			if c.GPUKinds()&d.kind == 0 {
				c.LookUpGlobals(version)
			}
		}
	}
	for _, function := range c.Module.Functions {
		if function.Devices != 0 {
			foldDeviceTests(function)
		}
	}
}

// cloneFor adds versions of some functions that call only each other, and lists them in the compute constructs.
func cloneFor(c *pass.Context, kind device.Kind, suffix string, originals []*ir.Function) (versions []*ir.Function) {
	versionOf := map[ir.Value]ir.Value{}
	for _, original := range originals {
		version := *original
		version.Name = c.Module.UniqueName(abi.VariantName(original.Name, suffix))
		version.Devices = kind
		versionOf[original] = &version
		versions = append(versions, &version)
	}
	recipes := map[*ir.Recipe]*ir.Recipe{}
	for _, version := range versions {
		version.Body = version.Body.Clone(map[ir.Value]ir.Value{})
		version.Body.Replace(versionOf)
		for _, private := range ir.All[*ir.Private](version.Body) {
			if len(flow.RoutinesOfRecipe(private)) == 0 {
				continue
			}
			if recipes[private.Recipe] == nil {
				recipes[private.Recipe] = cloneRecipe(c.Module, private.Recipe, suffix, versionOf)
			}
			private.Recipe = recipes[private.Recipe]
		}
	}
	for _, call := range c.Module.HostCalls {
		for _, compute := range ir.All[*ir.Compute](call.Function.Body) {
			compute.Code = append(compute.Code, versionOf[compute.Code[0]].(*ir.Function))
		}
	}
	c.Module.Functions = append(c.Module.Functions, versions...)
	return versions
}

// cloneRecipe adds a version of a recipe that calls the versions of its routines.
func cloneRecipe(module *ir.Module, original *ir.Recipe, suffix string, versionOf map[ir.Value]ir.Value) *ir.Recipe {
	version := *original
	version.Name = module.UniqueName(abi.VariantName(original.Name, suffix))
	for _, region := range version.Regions() {
		*region = (*region).Clone(map[ir.Value]ir.Value{})
		(*region).Replace(versionOf)
	}
	module.Recipes = append(module.Recipes, &version)
	return &version
}

// foldDeviceTests also drops the branches that are then never taken, unless a jump leads into them.
func foldDeviceTests(function *ir.Function) {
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
