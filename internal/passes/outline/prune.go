package outline

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Prune drops the functions and globals that nothing can reach.
func Prune(c *pass.Context) {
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
	for _, function := range c.Module.Functions {
		if function.Role == ir.HostCode || function.Linkage == ir.Exported {
			reach(function)
		}
	}
	c.Module.Functions = slices.DeleteFunc(c.Module.Functions, func(f *ir.Function) bool { return !live[f] })
	c.Module.Globals = slices.DeleteFunc(c.Module.Globals, func(g *ir.Global) bool { return !live[g] })
	c.Module.Recipes = nil
}
