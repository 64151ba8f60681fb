package pass

import (
	"accgo/internal/ir"
	"accgo/internal/source"
)

// CacheIgnored starts the fate of a cache hint that has no effect.
const CacheIgnored = "is ignored, since "

// RemarkOnCache says what became of a cache hint.
func (c *Context) RemarkOnCache(at source.Pos, name, fate string) {
	c.Remark(at, source.CacheTopic, "cache("+name+") "+fate)
}

// DropCaches removes some of a region's hints, and what only they needed.
func DropCaches(region *ir.Region, isDropped func(*ir.Cache) bool) {
	if !ir.Has[*ir.Cache](region) {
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
