package passes

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/token"
)

// dropIdleCaches removes the cache hints that no GPU could use, before they can affect anything else.
// That includes those which would bring a variable into a construct.
func (c *context) dropIdleCaches() {
	for _, body := range c.deviceBodies() {
		if len(ir.All[*ir.Cache](body)) == 0 {
			continue
		}
		plain := body.Clone(map[ir.Value]ir.Value{})
		dropCaches(plain, func(*ir.Cache) bool { return true })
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
		dropCaches(body, func(hint *ir.Cache) bool {
			switch {
			case c.module.Kinds()&c.gpuKinds() == 0:
				c.remarkOnCache(hint.Pos(), hint.Name, cacheIgnored+"only a GPU has use for it")
			case c.Sanitize:
				c.remarkOnCache(hint.Pos(), hint.Name, cacheIgnored+"the checker has to see each read")
			case slices.ContainsFunc(hint.Operands(), isUnused):
				c.remarkOnCache(hint.Pos(), hint.Name, cacheIgnored+"it names a variable that the construct does not use")
			default:
				return false
			}
			return true
		})
	}
}

const cacheIgnored = "is ignored, since "

func (c *context) remarkOnCache(at token.Pos, name, fate string) {
	c.Remark(at, "cache", "cache("+name+") "+fate)
}

// dropCaches removes some of a region's hints, and what only they needed.
func dropCaches(region *ir.Region, isDropped func(*ir.Cache) bool) {
	if len(ir.All[*ir.Cache](region)) == 0 {
		return
	}
	ir.Expand(region, func(b *ir.Builder, hint *ir.Cache) ir.Value {
		if !isDropped(hint) {
			b.Append(hint)
		}
		return nil
	})
	region.RemoveUnused()
}
