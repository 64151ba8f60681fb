package cpu

import (
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// partialResults is a table with a slot for each gang's part of a reduction. The thread that launched the gangs
// combines the slots in order, so the result does not depend on which thread ran which gang.
type partialResults struct {
	private      *ir.Private
	table, gangs ir.Value
	// byValue says that a slot holds the copy itself, which only a plain scalar allows, and not its address.
	byValue bool
}

func newPartialResults(b *ir.Builder, private *ir.Private, gangs ir.Value) *partialResults {
	r := &partialResults{private: private, gangs: gangs, byValue: recipe.OnStack(private.Recipe)}
	slot := private.Type()
	if r.byValue {
		slot = private.Recipe.Elem
	}
	r.table = ir.Emit(b, ir.PointerTo(slot), &ir.Allocate{Bytes: b.Binary(ir.Mul, gangs, ir.Index(slot.Size()))})
	return r
}

// keep fills the running gang's slot.
func (r *partialResults) keep(b *ir.Builder) {
	var partial ir.Value = r.private
	if r.byValue {
		partial = b.Load(r.private)
	}
	b.Store(partial, b.Stride(r.table, gangNumber(b)))
}

// combine merges each gang's copy into the original and destroys it, and then releases the table.
func (r *partialResults) combine(b *ir.Builder) {
	b.Count(ir.Index(0), r.gangs, func(gang ir.Value) {
		partial := b.Stride(r.table, gang)
		if !r.byValue {
			partial = b.Load(partial)
		}
		args := r.private.Arguments(r.private.Var, partial)
		b.Inline(r.private.Recipe.Combiner, args...)
		if r.private.Recipe.Destroy == nil {
			return
		}
		destroy := b.Block(func() { b.Inline(r.private.Recipe.Destroy, args...) })
		for _, release := range ir.All[*ir.Release](destroy) {
			release.Shared = true
		}
		b.Append(destroy.Ops...)
	})
	ir.Do(b, &ir.Release{Memory: r.table})
}
