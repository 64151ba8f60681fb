// Package outline takes directives out of their host functions. It makes a function of each, copies the device code
// for each kind of device, and at the end turns the directives into calls of the runtime.
package outline

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Outline makes a function of each compute construct's body and of each site. It drops the rest of the host's
// functions, which the host's compiler translates:
//
//	@f { ... cir.scope {site = 0} { acc.parallel { BODY } } ... }
//
// becomes
//
//	@__accgo_site_0(the addresses of variables) { accgo.launch @f.acc.LINE(the values that BODY uses) }
//	@f.acc.LINE(%block) { loads of those values; BODY }
func Outline(c *pass.Context) {
	for k := range c.Constructs() {
		outlineBody(c, k.Compute)
	}
	var sites []*ir.Site
	for function := range c.HostFunctions() {
		sites = append(sites, ir.All[*ir.Site](function.Body)...)
	}
	c.Module.Functions = slices.DeleteFunc(c.Module.Functions, func(function *ir.Function) bool {
		return function.Role == ir.HostOutline && function.Body != nil
	})
	slices.SortFunc(sites, func(a, b *ir.Site) int { return cmp.Compare(a.Index, b.Index) })
	c.Module.HostCalls = map[int]*ir.HostCall{}
	for _, site := range sites {
		c.Module.HostCalls[site.Index] = outlineSite(c, site)
	}
}

func outlineBody(c *pass.Context, compute *ir.Compute) {
	_, line := c.Module.File.Locate(compute.At)
	name := fmt.Sprintf("%s.acc.%d", compute.Function, line)
	region := c.Module.AddFunction(name, ir.FunctionOf(ir.Void, ir.Address), ir.DeviceCode)
	region.SourceName = name
	region.At = compute.At
	region.IsRegion = true
	region.Body.Ops = compute.Body.Ops

	compute.Body = nil
	compute.Code = []*ir.Function{region}
	compute.Arguments = pass.CloseOver(region)
}

// outlineSite makes a function that takes the address of each variable of the host's that a site uses. Its result is
// the handle of a data construct.
func outlineSite(c *pass.Context, site *ir.Site) *ir.HostCall {
	for _, o := range site.Body.Ops {
		if data, ok := o.(*ir.Data); ok {
			data.Body = nil
		}
	}
	applyBindings(site.Body)
	site.Body.RemoveUnused()
	function := c.Module.AddFunction(fmt.Sprint("__accgo_site_", site.Index), ir.FunctionOf(ir.Address), ir.HostCode)
	function.At = site.Pos()
	function.Body = site.Body

	call := &ir.HostCall{Function: function}
	params := map[ir.Value]ir.Value{}
	for _, v := range takeVariables(site.Body) {
		call.Variables = append(call.Variables, v.(*ir.HostVariable).Variable)
		function.Signature.Params = append(function.Signature.Params, v.Type())
		params[v] = site.Body.AddParam(v.Type())
	}
	site.Body.Replace(params)
	return call
}

// applyBindings puts the addresses that a site works out in place of their variables.
func applyBindings(site *ir.Region) {
	addresses := map[ir.Value]ir.Value{}
	for _, binding := range ir.All[*ir.Binding](site) {
		addresses[binding.Variable] = binding.Address
		site.Remove(binding)
	}
	site.Replace(addresses)
}

// takeVariables returns the host's variables that a site uses, and removes the ops of those that it holds itself.
func takeVariables(site *ir.Region) []ir.Value {
	variables := site.Free()
	site.Ops = slices.DeleteFunc(site.Ops, func(o ir.Op) bool {
		variable, ok := o.(*ir.HostVariable)
		if ok {
			variables = append(variables, variable)
		}
		return ok
	})
	return variables
}
