package construct

import (
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// Cache lowers each section of a cache directive, in a block that ends at blockEnd. Since a hint must change nothing,
// one whose subscripts have effects is only checked.
func (f *Function) Cache(site Site, blockEnd source.Pos) {
	l := f.at(site)
	l.eachItem(l.All(directive.CacheClause), func(it item) {
		var hint *ir.Region
		f.front.Scratch(func() {
			hint = f.b.Region
			l.cacheHint(it, blockEnd)
		})
		if hint.Contains(func(o ir.Op) bool { return !ir.IsPure(o) }) {
			message := "cache(" + it.Text + ") is ignored, since working out its bounds may have effects"
			f.report.Remark(site.Extent.Start, source.CacheTopic, message)
		} else {
			f.b.Append(hint.Ops...)
		}
	})
}

func (l lowering) cacheHint(it item, blockEnd source.Pos) {
	// Subscripts before the first section choose the row that it is in.
	firstBound := it.TrailingSubscripts()
	for firstBound < len(it.Steps)-1 && !it.Steps[firstBound].IsSection {
		firstBound++
	}
	o := l.operand(it, firstBound)
	if !it.EndsInSubscript() {
		return
	}
	if o.Var.Type().Elem.Kind == ir.ArrayKind {
		o.Var = l.b.Decay(o.Var)
	} else {
		o.Var = l.b.Load(o.Var)
	}
	cache := ir.Emit(l.b, o.Var.Type(), &ir.Cache{Operand: o.Operand})
	if it.clause.Modifiers.Has(ir.ReadOnly) {
		cache.ReadOnlyUntil = blockEnd
	}
}
