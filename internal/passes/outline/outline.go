package outline

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Outline makes a function of each compute construct's body and of each site, and drops the rest of the host's functions.
func Outline(c *pass.Context) {
	for k := range c.Constructs() {
		_, line := c.Module.File.Locate(k.At)
		name := fmt.Sprintf("%s.acc.%d", k.Function, line)
		region := c.Module.AddFunction(name, ir.FunctionOf(ir.Void, ir.Address), ir.DeviceCode)
		region.SourceName, region.At, region.Body.Ops = name, k.At, k.Body.Ops
		region.IsRegion = true
		k.Body, k.Code, k.Arguments = nil, []*ir.Function{region}, pass.CloseOver(region)
	}
	c.Module.HostCalls = map[int]*ir.HostCall{}
	var sites []*ir.Site
	c.Module.Functions = slices.DeleteFunc(c.Module.Functions, func(function *ir.Function) bool {
		isOutline := function.Role == ir.HostOutline && function.Body != nil
		if isOutline {
			sites = append(sites, ir.All[*ir.Site](function.Body)...)
		}
		return isOutline
	})
	slices.SortFunc(sites, func(a, b *ir.Site) int { return cmp.Compare(a.Index, b.Index) })
	for _, site := range sites {
		outlineSite(c, site)
	}
}

func outlineSite(c *pass.Context, site *ir.Site) {
	for _, o := range site.Body.Ops {
		if data, ok := o.(*ir.Data); ok {
			data.Body = nil
		}
	}
	site.Body.RemoveUnused()
	function := c.Module.AddFunction(fmt.Sprint("__accgo_site_", site.Index), ir.FunctionOf(ir.Address), ir.HostCode)
	function.At, function.Body = site.Pos(), site.Body
	call := &ir.HostCall{Function: function}
	c.Module.HostCalls[site.Index] = call

	variables := site.Body.Free()
	site.Body.Ops = slices.DeleteFunc(site.Body.Ops, func(o ir.Op) bool {
		variable, ok := o.(*ir.HostVariable)
		if ok {
			variables = append(variables, variable)
		}
		return ok
	})
	params := map[ir.Value]ir.Value{}
	for _, v := range variables {
		call.Variables = append(call.Variables, v.(*ir.HostVariable).Variable)
		function.Signature.Params = append(function.Signature.Params, v.Type())
		params[v] = site.Body.AddParam(v.Type())
	}
	site.Body.Replace(params)
}
