package gpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// Running the regions of recipes.
//
// The copy of a plain recipe becomes one variable, which needs no destroy. Any other recipe runs as written. Its
// accgo.allocate and accgo.release stay, and PlaceVariables sends them to the device's heap.

// copyAlignment is the least that the pieces of a private copy are aligned to.
const copyAlignment = 16

// steps is code that must be built wherever the life of some copies ends.
type steps []func(*ir.Builder)

func (s *steps) add(step func(*ir.Builder)) { *s = append(*s, step) }

func (s steps) build(b *ir.Builder) {
	for _, step := range s {
		step(b)
	}
}

// buildAtExits builds the steps before each jump out of a region.
func (s steps) buildAtExits(region *ir.Region) {
	if len(s) > 0 {
		region.BeforeExits(s.build)
	}
}

// initCopy runs a recipe's init, and returns the copy's address. For a plain recipe, all that init allocates comes
// out of one variable, the slab. That is nil if there is none.
func initCopy(b *ir.Builder, private *ir.Private, suitsStack bool) (address ir.Value, slab *ir.Alloca) {
	init := b.Yielding(func() ir.Value { return b.Inline(private.Recipe.Init, private.Arguments(private.Var)...) })
	if private.Recipe.IsPlain && ir.Has[*ir.Allocate](init) {
		slab = allocateFromSlab(b, private, init, suitsStack)
	}
	b.Append(init.Ops...)
	if variable, ok := init.Result.(*ir.Alloca); ok && variable != slab {
		variable.Variable = private.Variable
	}
	return init.Result, slab
}

// allocateFromSlab builds a variable with room for all that an inlined init allocates, and makes init use it.
func allocateFromSlab(b *ir.Builder, private *ir.Private, init *ir.Region, suitsStack bool) *ir.Alloca {
	unit := max(private.Element().Align(), private.Recipe.Elem.Align(), copyAlignment)
	bytes := recipe.Footprint(b, private.Recipe, private.Bounds, unit)
	slab := &ir.Alloca{}
	length, isKnown := ir.AsInt(bytes)
	if !isKnown || !suitsStack {
		slab.Bytes = bytes
		length = ir.UnknownLength
	}
	ir.Emit(b, ir.PointerTo(ir.ArrayOf(ir.Byte, length).Aligned(unit)), slab)

	isOnePiece := len(ir.All[*ir.Allocate](init)) == 1 && len(private.Bounds) <= 1
	used := b.Slot(ir.Index(0))
	ir.Expand(init, func(b *ir.Builder, o *ir.Allocate) ir.Value {
		if isOnePiece {
			return b.Convert(slab, o.Type())
		}
		start := b.Load(used)
		rounded := b.Binary(ir.Mul, b.DivideUp(o.Bytes, ir.Index(unit)), ir.Index(unit))
		b.Store(b.Binary(ir.Add, start, rounded), used)
		return b.Offset(slab, start, o.Type().Elem)
	})
	return slab
}

// destroyCopy runs a recipe's destroy, unless the copy is a variable.
func destroyCopy(b *ir.Builder, private *ir.Private, address ir.Value) {
	if r := private.Recipe; !r.IsPlain && r.Destroy != nil {
		b.Inline(r.Destroy, private.Arguments(private.Var, address)...)
	}
}

// privateCopy makes a private or firstprivate copy for a body, and adds to end what destroys it. For a plain
// firstprivate that the body only reads, it returns the original.
func privateCopy(b *ir.Builder, private *ir.Private, body *ir.Region, end *steps) ir.Value {
	r, rank := private.Recipe, len(private.Bounds)
	if r.IsPlain && r.Copy != nil && rank <= 1 && !mayChange(flow.UsesIn(body), private, rank) {
		return private.Var
	}
	address, _ := initCopy(b, private, !private.IsBiased())
	if r.Copy != nil {
		b.Inline(r.Copy, private.Arguments(private.Var, address)...)
	}
	if !r.IsPlain {
		end.add(func(b *ir.Builder) { destroyCopy(b, private, address) })
	}
	return address
}

// reductionCopy makes a copy for a reduction, and adds to end what combines it into the original and destroys it.
// isExclusive says that no other team updates the original.
func reductionCopy(b *ir.Builder, private *ir.Private, isExclusive bool, end *steps) ir.Value {
	partial, _ := initCopy(b, private, !private.IsBiased())
	end.add(func(b *ir.Builder) {
		combineCopy(b, private, partial, isExclusive)
		destroyCopy(b, private, partial)
	})
	return partial
}

// serialCopy makes any kind of copy for a body that runs in order, and has the original to itself. A plain reduction
// then needs none.
func serialCopy(b *ir.Builder, private *ir.Private, body *ir.Region, end *steps) ir.Value {
	switch {
	case !ir.IsReduction(private):
		return privateCopy(b, private, body, end)
	case private.Recipe.IsPlain:
		return private.Var
	}
	return reductionCopy(b, private, true, end)
}

func combineCopy(b *ir.Builder, private *ir.Private, partial ir.Value, isExclusive bool) {
	combine := func() { b.Inline(private.Recipe.Combiner, private.Arguments(private.Var, partial)...) }
	switch {
	case isExclusive:
		combine()
	case private.Recipe.IsPlain:
		recipe.CombineAtomically(b, private.Recipe, private.Var, partial, private.Bounds)
	default:
		// Operands with different addresses may overlap, so all take one lock.
		ir.Do(b, &ir.Critical{Address: ir.Null, Body: b.Block(combine)})
	}
}
