package pass

import (
	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/ir"
)

// CallRuntime builds a call of the runtime or of the checker.
func (c *Context) CallRuntime(b *ir.Builder, function *rt.Function, args ...ir.Value) ir.Value {
	return function.Call(b, c.Module, args...)
}

// Site returns the table that tells the runtime which directive calls it.
func (c *Context) Site(origin ir.Source) ir.Value {
	module := c.Module
	file, line := module.LocateForProgram(origin.At)
	_, end := module.File.Locate(origin.End)
	inner, outer := module.File.LoopsAround(origin.At)
	return module.AddTable("accgo.site", abi.Words(abi.Site{
		File: module.Text(file), Function: module.Text(origin.Function), Name: module.Text(origin.Directive.String()),
		Line: int64(line), EndLine: int64(end), InnerLoopLine: int64(inner), OuterLoopLine: int64(outer),
	})...)
}

// RejectNegative stops the program if a value is negative. The message says that what must be as required.
func (c *Context) RejectNegative(b *ir.Builder, origin ir.Source, what string, value ir.Value, required string) {
	b.If(b.Compare(ir.Less, value, ir.Index(0)), func() {
		c.CallRuntime(b, rt.BadValue, c.Site(origin), c.Module.Text(what), value, c.Module.Text(required))
	}, nil)
}

// CheckExtents stops the program if the section of a private copy has a negative length.
func (c *Context) CheckExtents(b *ir.Builder, private *ir.Private, origin ir.Source) {
	for _, bounds := range private.Bounds {
		c.RejectNegative(b, origin, "the length of '"+private.Name+"'", b.Part(bounds, ir.Extent), "at least 0")
	}
}

// LookUpGlobals makes a function use the running device's copy of each global variable.
func (c *Context) LookUpGlobals(function *ir.Function) {
	if function.Body == nil {
		return
	}
	b := ir.NewBuilder(function.At)
	addresses := map[ir.Value]ir.Value{}
	function.Body.EachUse(func(_ ir.Op, place *ir.Value) {
		global, ok := (*place).(*ir.Global)
		if !ok || !global.HasDeviceCopy() || addresses[global] != nil {
			return
		}
		address := c.CallRuntime(b, rt.GlobalAddress, abi.Words(abi.GlobalOf(c.Module, global))...)
		addresses[global] = b.Convert(address, global.Type())
	})
	function.Body.Replace(addresses)
	function.Body.Prepend(b.Region.Ops...)
}
