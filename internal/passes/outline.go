package passes

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/ir"
)

// block is the layout of values that are passed through one pointer.
type block struct {
	offsets     []int64
	size, align int64
}

func layOut(values []ir.Value) block {
	layout := block{align: 8}
	for _, v := range values {
		align := v.Type().Align()
		layout.size = (layout.size + align - 1) / align * align
		layout.offsets = append(layout.offsets, layout.size)
		layout.size, layout.align = layout.size+v.Type().Size(), max(layout.align, align)
	}
	return layout
}

// pack stores values in a new block.
func pack(b *ir.Builder, values ...ir.Value) ir.Value {
	layout := layOut(values)
	memory := b.Temporary(ir.ArrayOf(ir.Byte, layout.size).Aligned(layout.align))
	for i, v := range values {
		b.Store(v, b.Offset(memory, ir.Index(layout.offsets[i]), v.Type()))
	}
	return memory
}

// closeOver makes a function's body take its free values from the block that is its first parameter, and returns them.
func closeOver(function *ir.Function) []ir.Value {
	body := function.Body
	// Bounds are not data, so the function makes its own.
	var bounds []ir.Op
	copies := map[ir.Value]ir.Value{}
	for _, v := range body.Free() {
		if o, ok := v.(*ir.Bounds); ok {
			bounds = append(bounds, ir.CloneOp(o, copies))
		}
	}
	body.Replace(copies)
	body.Ops = append(bounds, body.Ops...)

	values := body.Free()
	b := &ir.Builder{Region: &ir.Region{}, At: function.At}
	loads := map[ir.Value]ir.Value{}
	for i, offset := range layOut(values).offsets {
		loads[values[i]] = b.Load(b.Offset(body.Params[0], ir.Index(offset), values[i].Type()))
	}
	body.Replace(loads)
	body.Ops = append(b.Region.Ops, body.Ops...)
	return values
}

// outline makes a function of each compute construct's body and of each site, and drops the rest of the host's functions.
func (c *context) outline() {
	for _, k := range c.constructs() {
		_, line, _ := c.File.Locate(k.At)
		name := fmt.Sprintf("%s.acc.%d", k.Function, line)
		region := c.module.AddFunction(name, ir.FunctionOf(ir.Void, ir.Address), ir.DeviceCode)
		region.SourceName, region.At, region.Body.Ops = name, k.At, k.Body.Ops
		k.Body, k.Code, k.Arguments = nil, []*ir.Function{region}, closeOver(region)
	}
	c.module.HostCalls = map[int]*ir.HostCall{}
	var sites []*ir.Site
	c.module.Functions = slices.DeleteFunc(c.module.Functions, func(function *ir.Function) bool {
		isOutline := function.Role == ir.HostOutline && function.Body != nil
		if isOutline {
			sites = append(sites, ir.All[*ir.Site](function.Body)...)
		}
		return isOutline
	})
	slices.SortFunc(sites, func(a, b *ir.Site) int { return cmp.Compare(a.Index, b.Index) })
	for _, site := range sites {
		c.outlineSite(site)
	}
}

func (c *context) outlineSite(site *ir.Site) {
	for _, o := range site.Body.Ops {
		if data, ok := o.(*ir.Data); ok {
			data.Body = nil
		}
	}
	site.Body.RemoveUnused()
	function := c.module.AddFunction(fmt.Sprint("__accgo_site_", site.Index), ir.FunctionOf(ir.Address), ir.HostCode)
	function.At, function.Body = site.Pos(), site.Body
	call := &ir.HostCall{Function: function}
	c.module.HostCalls[site.Index] = call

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

// prune drops the functions and globals that nothing can reach.
func (c *context) prune() {
	live := map[ir.Value]bool{}
	var reach func(ir.Value)
	reach = func(v ir.Value) {
		if _, isSymbol := v.(ir.Symbol); !isSymbol || live[v] {
			return
		}
		live[v] = true
		switch symbol := v.(type) {
		case *ir.Function:
			symbol.Body.RemoveUnused()
			symbol.Body.EachUse(func(_ ir.Op, place *ir.Value) { reach(*place) })
		case *ir.Global:
			for _, word := range symbol.Words {
				reach(word)
			}
		}
	}
	for _, function := range c.module.Functions {
		if function.Role == ir.HostCode || function.Linkage == ir.Exported {
			reach(function)
		}
	}
	c.module.Functions = slices.DeleteFunc(c.module.Functions, func(f *ir.Function) bool { return !live[f] })
	c.module.Globals = slices.DeleteFunc(c.module.Globals, func(g *ir.Global) bool { return !live[g] })
	c.module.Recipes = nil
}
