package recipe

import "accgo/internal/ir"

// Class is the routines that make, combine and end the objects of a class. Each takes addresses, and may be nil.
type Class struct {
	// Construct makes the first argument. A copy constructor is given the original too.
	Construct *ir.Function
	// Combine takes the original and the copy of a reduction. With it, Construct makes the identity. Without it,
	// a reduction goes member by member.
	Combine *ir.Function
	Destroy *ir.Function
}

// ForClass is like For, where what lies under the bounds is objects of a class, or arrays of them.
func ForClass(module *ir.Module, kind ir.RecipeKind, operator ir.Operator, t *ir.Type, rank int, c Class) *ir.Recipe {
	if c == (Class{}) {
		return For(module, kind, operator, t, rank)
	}
	r := &ir.Recipe{Kind: kind, Elem: t.Unqualified(), Operator: operator, Rank: rank}
	r.Name = module.UniqueName(nameOf(r))
	(&builder{recipe: r, class: c}).build()
	module.Recipes = append(module.Recipes, r)
	return r
}

// callOnEach calls a routine with each object of a class, side by side in some variables.
func (b *builder) callOnEach(routine *ir.Function, addresses, bounds []ir.Value) {
	b.eachElement(addresses, bounds, func(at []ir.Value) { b.callOnArrays(routine, at) })
}

func (b *builder) callOnArrays(routine *ir.Function, addresses []ir.Value) {
	t := addresses[0].Type().Elem
	if t.Kind == ir.RecordKind && t.Record != routine.Signature.Params[0].Elem.Record && wrapsArray(t) {
		var arrays []ir.Value
		for _, wrapper := range addresses {
			arrays = append(arrays, b.Member(wrapper, 0))
		}
		b.callOnArrays(routine, arrays)
		return
	}
	if t.Kind != ir.ArrayKind {
		b.Call(routine, addresses...)
		return
	}
	b.Count(ir.Index(0), ir.Index(max(t.Len, 0)), func(i ir.Value) {
		var elements []ir.Value
		for _, array := range addresses {
			elements = append(elements, b.Stride(b.Decay(array), i))
		}
		b.callOnArrays(routine, elements)
	})
}

// wrapsArray reports whether a struct is nothing but an array, as C++'s std::array is.
func wrapsArray(t *ir.Type) bool {
	return len(t.Record.Fields) == 1 && t.Record.Fields[0].Type.Kind == ir.ArrayKind
}
