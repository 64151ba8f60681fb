// Package recipe builds the recipes of private, firstprivate and reduction operands.
//
// A section gets storage for its extent alone, behind a pointer biased by its lower bound, so that
// the region indexes it as it would the original. Each pointer level of a section has its own storage.
package recipe

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/ir"
)

// stackLimit is the size from which a private copy of constant size no longer lives on a stack.
const stackLimit = 16 << 10

// For returns the module's plain recipe for a type and a number of bounds. Only reductions have an operator.
func For(module *ir.Module, kind ir.RecipeKind, operator ir.Operator, t *ir.Type, rank int) *ir.Recipe {
	for _, r := range module.Recipes {
		hasType := ir.Same(r.Elem, t) && r.Elem.Align() == t.Align()
		if r.IsPlain && r.Kind == kind && r.Operator == operator && r.Rank == rank && hasType {
			return r
		}
	}
	r := &ir.Recipe{Kind: kind, Elem: t.Unqualified(), Operator: operator, Rank: rank, IsPlain: true}
	r.Name = module.UniqueName(nameOf(r))
	(&builder{recipe: r}).build()
	module.Recipes = append(module.Recipes, r)
	return r
}

// nameOf names a recipe as clang does.
func nameOf(r *ir.Recipe) string {
	name := "reduction_" + ir.OperatorNames[r.Operator]
	switch r.Kind {
	case ir.PrivateRecipe:
		name = "privatization"
	case ir.FirstprivateRecipe:
		name = "firstprivatization"
	}
	if r.Rank > 0 {
		name += fmt.Sprintf("__Bcnt%d", r.Rank)
	}
	return name + "__" + mangle(r.Elem)
}

func mangle(t *ir.Type) string {
	return strings.NewReplacer("!cir.", "", "!", "", "<", "_", ">", "", " x ?", "_n", " x ", "_").Replace(t.String())
}

type builder struct {
	ir.Builder
	recipe *ir.Recipe
	class  Class
}

// region builds one of the recipe's regions, given its addresses and its bounds, innermost first.
func (b *builder) region(addresses int, build func(addresses, bounds []ir.Value)) *ir.Region {
	region := ir.NewRegion(slices.Repeat([]*ir.Type{ir.PointerTo(b.recipe.Elem)}, addresses)...)
	for range b.recipe.Rank {
		region.AddParam(ir.BoundsType)
	}
	params := ir.Values(region.Params)
	b.Into(region, func() { build(params[:addresses], params[addresses:]) })
	region.RemoveUnused()
	return region
}

func (b *builder) build() {
	r := b.recipe
	r.Init = b.region(1, func(original, bounds []ir.Value) {
		private := b.allocateVariable(bounds)
		b.allocateRows(private, bounds)
		if b.class.Construct != nil && r.Kind != ir.FirstprivateRecipe {
			arguments := []ir.Value{private, original[0]}
			b.callOnEach(b.class.Construct, arguments[:len(b.class.Construct.Signature.Params)], bounds)
		}
		switch {
		case r.Kind != ir.ReductionRecipe || b.class.Combine != nil && b.class.Construct != nil:
		case b.class.Combine != nil:
			// A minimum or a maximum may start from the original.
			b.eachElement([]ir.Value{private, original[0]}, bounds, func(at []ir.Value) { b.Copy(at[0], at[1]) })
		case hasIdentity(r.Operator):
			b.eachElement([]ir.Value{private}, bounds, func(at []ir.Value) { b.setIdentity(at[0]) })
		default:
			b.Copy(private, original[0])
		}
		b.Region.Result = private
	})
	switch r.Kind {
	case ir.FirstprivateRecipe:
		r.Copy = b.region(2, func(addresses, bounds []ir.Value) {
			if b.class.Construct != nil {
				b.callOnEach(b.class.Construct, []ir.Value{addresses[1], addresses[0]}, bounds)
				return
			}
			b.eachElement(addresses, bounds, func(at []ir.Value) { b.Copy(at[1], at[0]) })
		})
	case ir.ReductionRecipe:
		r.Combiner = b.region(2, func(addresses, bounds []ir.Value) {
			if b.class.Combine != nil {
				b.callOnEach(b.class.Combine, addresses, bounds)
				return
			}
			b.eachElement(addresses, bounds, func(at []ir.Value) { b.combineInto(at[0], at[1]) })
		})
	}
	if ir.Has[*ir.Allocate](r.Init) {
		r.Destroy = b.region(2, func(addresses, bounds []ir.Value) {
			if b.class.Destroy != nil {
				b.callOnEach(b.class.Destroy, addresses[1:], bounds)
			}
			b.releaseRows(addresses[1], bounds)
			b.releaseVariable(addresses[1], bounds)
		})
	}
}

// OnStack reports whether a recipe keeps the variable itself in the frame of whoever runs init.
func OnStack(r *ir.Recipe) bool {
	isSmall := r.Rank == 0 && r.Elem.Size() < stackLimit && r.Kind != ir.ReductionRecipe
	return r.IsPlain && (r.Elem.IsScalar() || isSmall)
}

// isSectionOfArray reports whether the variable itself is only as large as its section. A pointer is whole.
func (b *builder) isSectionOfArray() bool {
	return b.recipe.Rank > 0 && b.recipe.Elem.Kind == ir.ArrayKind
}

func (b *builder) allocateVariable(bounds []ir.Value) ir.Value {
	t := b.recipe.Elem
	switch {
	case OnStack(b.recipe):
		return b.Temporary(t)
	case b.isSectionOfArray():
		return b.Convert(b.allocateSection(t.Elem, bounds), ir.PointerTo(t))
	}
	return ir.Emit(&b.Builder, ir.PointerTo(t), &ir.Allocate{Bytes: ir.Index(t.Size())})
}

func (b *builder) releaseVariable(private ir.Value, bounds []ir.Value) {
	switch {
	case OnStack(b.recipe):
	case b.isSectionOfArray():
		b.releaseSection(b.Decay(private), bounds)
	default:
		ir.Do(&b.Builder, &ir.Release{Memory: private})
	}
}

func split(bounds []ir.Value) (outer ir.Value, inner []ir.Value) {
	return bounds[len(bounds)-1], bounds[:len(bounds)-1]
}

// allocateSection makes the elements of the outermost bounds, and returns where element 0 would be.
func (b *builder) allocateSection(elem *ir.Type, bounds []ir.Value) ir.Value {
	outer, inner := split(bounds)
	bytes := b.Binary(ir.Mul, b.Span(outer), b.SizeOf(elem, inner))
	memory := ir.Emit(&b.Builder, ir.PointerTo(elem), &ir.Allocate{Bytes: bytes})
	return b.element(memory, b.Binary(ir.Sub, ir.Index(0), b.First(outer)), inner)
}

func (b *builder) releaseSection(biased ir.Value, bounds []ir.Value) {
	outer, inner := split(bounds)
	ir.Do(&b.Builder, &ir.Release{Memory: b.element(biased, b.First(outer), inner)})
}

// element steps a pointer that may be biased.
func (b *builder) element(base, index ir.Value, inner []ir.Value) ir.Value {
	t := base.Type()
	if t.Elem.HasVariableSize() {
		base, index = b.Convert(base, ir.PointerTo(ir.Byte)), b.Binary(ir.Mul, index, b.SizeOf(t.Elem, inner))
	}
	return b.Convert(ir.Emit(&b.Builder, base.Type(), &ir.PtrStride{Base: base, Index: index, MayLeave: true}), t)
}

// eachIndex loops over the outermost bounds, with the element at that index of each array or pointer.
func (b *builder) eachIndex(addresses, bounds []ir.Value, body func(at, inner []ir.Value)) {
	outer, inner := split(bounds)
	var bases []ir.Value
	for _, address := range addresses {
		if address.Type().Elem.Kind == ir.PointerKind {
			bases = append(bases, b.Load(address))
		} else {
			bases = append(bases, b.Decay(address))
		}
	}
	counter, last := b.Slot(b.Part(outer, ir.LowerBound)), b.Part(outer, ir.UpperBound)
	b.While(
		func() ir.Value { return b.Compare(ir.LessEqual, b.Load(counter), last) },
		func() {
			var at []ir.Value
			for _, base := range bases {
				index := b.Binary(ir.Mul, b.Load(counter), b.Part(outer, ir.Stride))
				at = append(at, b.element(base, index, inner))
			}
			body(at, inner)
		},
		func() { b.Store(b.Exact(ir.Add, b.Load(counter), ir.Index(1)), counter) })
}

// eachElement visits what is left of the objects under all the bounds.
func (b *builder) eachElement(addresses, bounds []ir.Value, visit func(at []ir.Value)) {
	if len(bounds) == 0 {
		visit(addresses)
		return
	}
	b.eachIndex(addresses, bounds, func(at, inner []ir.Value) { b.eachElement(at, inner, visit) })
}

// hasRows reports whether one of the first rank dimensions of a type goes through a pointer.
func hasRows(t *ir.Type, rank int) bool {
	return rank > 0 && (t.Kind == ir.PointerKind || hasRows(t.Elem, rank-1))
}

func (b *builder) allocateRows(address ir.Value, bounds []ir.Value) {
	t := address.Type().Elem
	if len(bounds) > 0 && t.Kind == ir.PointerKind {
		b.Store(b.allocateSection(t.Elem, bounds), address)
	}
	if len(bounds) > 0 && hasRows(t.Elem, len(bounds)-1) {
		b.eachIndex([]ir.Value{address}, bounds, func(at, inner []ir.Value) { b.allocateRows(at[0], inner) })
	}
}

func (b *builder) releaseRows(address ir.Value, bounds []ir.Value) {
	t := address.Type().Elem
	if len(bounds) > 0 && hasRows(t.Elem, len(bounds)-1) {
		b.eachIndex([]ir.Value{address}, bounds, func(at, inner []ir.Value) { b.releaseRows(at[0], inner) })
	}
	if len(bounds) > 0 && t.Kind == ir.PointerKind {
		b.releaseSection(b.Load(address), bounds)
	}
}
