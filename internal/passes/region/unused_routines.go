package region

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// DropUnusedRoutines spares the later passes the static routines that nothing calls, of which a header may have
// hundreds. One with a loop construct stays, for its remarks and warnings.
func DropUnusedRoutines(c *pass.Context) {
	isUsed := map[*ir.Function]bool{}
	var use func(ir.Value)
	useAllIn := func(region *ir.Region) { region.EachUse(func(_ ir.Op, place *ir.Value) { use(*place) }) }
	use = func(v ir.Value) {
		if function, isFunction := v.(*ir.Function); isFunction && !isUsed[function] {
			isUsed[function] = true
			useAllIn(function.Body)
		}
	}
	for _, function := range c.Module.Functions {
		isStaticRoutine := function.Role == ir.DeviceCode && function.Linkage == ir.Internal && function.TargetOf == nil
		if !isStaticRoutine || ir.Has[*ir.Loop](function.Body) {
			use(function)
		}
	}
	for _, recipe := range c.Module.Recipes {
		for _, region := range []*ir.Region{recipe.Init, recipe.Copy, recipe.Combiner, recipe.Destroy} {
			useAllIn(region)
		}
	}
	for _, global := range c.Module.Globals {
		for _, word := range global.Words {
			use(word)
		}
	}
	c.Module.Functions = slices.DeleteFunc(c.Module.Functions, func(f *ir.Function) bool { return !isUsed[f] })
}
