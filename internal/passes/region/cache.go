package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// DropIdleCaches removes the cache hints that no GPU could use, before they can affect anything else.
// That includes those which would bring a variable into a construct.
func DropIdleCaches(c *pass.Context) {
	for body := range c.DeviceBodies() {
		if !ir.Has[*ir.Cache](body) {
			continue
		}
		plain := body.Clone(map[ir.Value]ir.Value{})
		pass.DropCaches(plain, func(*ir.Cache) bool { return true })
		used, inside := plain.Free(), body.Defined()
		var isUnused func(place *ir.Value) bool
		isUnused = func(place *ir.Value) bool {
			if _, isVariable := (*place).(*ir.HostVariable); isVariable {
				return !slices.Contains(used, *place)
			}
			o, ok := (*place).(ir.Op)
			return ok && inside[o] && (slices.ContainsFunc(o.Operands(), isUnused) ||
				o.Regions() != nil && slices.ContainsFunc(flow.Alone(o).Free(), func(v ir.Value) bool { return isUnused(&v) }))
		}
		pass.DropCaches(body, func(hint *ir.Cache) bool {
			switch {
			case c.Module.Kinds()&c.GPUKinds() == 0:
				c.RemarkOnCache(hint.Pos(), hint.Name, pass.CacheIgnored+"only a GPU has use for it")
			case c.Sanitize:
				c.RemarkOnCache(hint.Pos(), hint.Name, pass.CacheIgnored+"the checker has to see each read")
			case slices.ContainsFunc(hint.Operands(), isUnused):
				c.RemarkOnCache(hint.Pos(), hint.Name, pass.CacheIgnored+"it names a variable that the construct does not use")
			default:
				return false
			}
			return true
		})
	}
}
