package lower

import (
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/source"
	"accgo/internal/syntax"
)

// cache lowers each section of a cache directive. Since a hint must change nothing, one whose
// subscripts have effects is only checked.
func (f *function) cache(site *syntax.Site) {
	f.eachVariable(site.Directive, oneOf("cache"), func(clause *directive.Clause, v directive.Variable) {
		// Subscripts before the first section choose the row that it is in.
		firstBound := trailingBrackets(v)
		for firstBound < len(v.Steps)-1 && !v.Steps[firstBound].IsSection {
			firstBound++
		}
		var hint *ir.Region
		f.scratch(func() {
			r := f.reference(v, firstBound, clause)
			if hint = f.Region; firstBound == len(v.Steps) {
				return
			}
			if r.Var.Type().Elem.Kind == ir.ArrayKind {
				r.Var = f.Decay(r.Var)
			} else {
				r.Var = f.Load(r.Var)
			}
			if cache := ir.Emit(&f.Builder, r.Var.Type(), &ir.Cache{Operand: r.Operand}); len(clause.Modifiers) > 0 {
				cache.ReadOnlyUntil = site.Scope.Range.End
			}
		})
		if hint.Contains(func(o ir.Op) bool { return !ir.IsPure(o) }) {
			f.Remark(site.Pragma, source.CacheTopic, "cache("+f.file.Spell(v.Range)+") is ignored, since working out its bounds may have effects")
		} else {
			f.Append(hint.Ops...)
		}
	})
}
