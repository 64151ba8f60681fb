package flow

import (
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// Reassociate rewrites the updates so that they may be done in any order. The scalar must start as
// the operator's identity. A minimum or maximum then passes over NaN, as fmin and fmax do.
func (r *Reduction) Reassociate() { r.reassociate(r.Operator) }

// reassociate takes the operator for whose identity a NaN stands in a minimum or maximum.
func (r *Reduction) reassociate(nanLosesTo ir.Operator) {
	r.nanLosesTo = nanLosesTo
	r.region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if comparison := r.selections[o]; comparison != nil {
			extreme := r.extreme(b, comparison.X, comparison.Y)
			if o.Type().Kind != ir.VoidKind {
				return extreme
			}
			b.Store(b.Convert(extreme, r.address.Type().Elem), r.address)
			return nil
		}
		switch o := o.(type) {
		case *ir.Binary:
			if r.chain[o] {
				// A partial sum may overflow where the whole does not.
				o.NoWrap, o.Reorder = false, o.Type().Kind == ir.FloatKind
			}
		case *ir.Intrinsic:
			if r.chain[o] && r.isExtreme() && !o.Reorder {
				return r.extreme(b, o.Args[0], o.Args[1])
			}
			o.Reorder = o.Reorder || r.chain[o]
		}
		b.Append(o)
		return nil
	})
	r.region.RemoveUnused()
}

func (r *Reduction) extreme(b *ir.Builder, x, y ir.Value) (extreme ir.Value) {
	own, other := r.sides(x, y)
	if t := own.Type(); t.Kind == ir.FloatKind {
		number := recipe.Combine(b, r.nanLosesTo, recipe.Identity(b, r.nanLosesTo, t), other)
		name := string(numberOperators[r.Operator])
		extreme = ir.Emit(b, t, &ir.Intrinsic{Name: name, Args: []ir.Value{own, number}, Reorder: true})
	} else {
		extreme = recipe.Combine(b, r.Operator, own, other)
	}
	r.chain[extreme] = true
	return extreme
}
