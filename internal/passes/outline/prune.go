package outline

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Prune drops the functions and globals that nothing can reach from the host's code or from another object, such as
// the versions of a routine for a device on which no region calls it. It also drops the unused ops of the rest.
func Prune(c *pass.Context) {
	live := map[ir.Value]bool{}
	for _, function := range c.Module.Functions {
		if function.Role == ir.HostCode || function.Linkage == ir.Exported {
			markLive(live, function)
		}
	}
	c.Module.Functions = slices.DeleteFunc(c.Module.Functions, func(f *ir.Function) bool { return !live[f] })
	c.Module.Globals = slices.DeleteFunc(c.Module.Globals, func(g *ir.Global) bool { return !live[g] })
	c.Module.Recipes = nil
}

// markLive adds a value to live if it is a symbol, with all the symbols that it uses.
func markLive(live map[ir.Value]bool, v ir.Value) {
	if !ir.Is[ir.Symbol](v) || live[v] {
		return
	}
	live[v] = true
	switch symbol := v.(type) {
	case *ir.Function:
		symbol.Body.RemoveUnused()
		symbol.Body.EachUse(func(_ ir.Op, place *ir.Value) { markLive(live, *place) })
	case *ir.Global:
		for _, word := range symbol.Words {
			markLive(live, word)
		}
	}
}
