package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/recipe"
)

// copyAlignment is the least that the pieces of a private copy are aligned to.
const copyAlignment = 16

// makeCopy runs a recipe's init. What that allocates comes out of one variable, which is also returned.
func makeCopy(b *ir.Builder, private *ir.Private) (address ir.Value, slab *ir.Alloca) {
	return makeCopyAt(b, private, !private.IsBiased())
}

func makeCopyAt(b *ir.Builder, private *ir.Private, suitsStack bool) (address ir.Value, slab *ir.Alloca) {
	init := b.Yielding(func() ir.Value { return b.Inline(private.Recipe.Init, private.Arguments(private.Var)...) })
	if allocations := ir.All[*ir.Allocate](init); len(allocations) > 0 {
		unit := max(private.Element().Align(), private.Recipe.Elem.Align(), copyAlignment)
		bytes := recipe.Footprint(b, private.Recipe, private.Bounds, unit)
		if size, isKnown := ir.AsInt(bytes); isKnown && suitsStack {
			slab = ir.Emit(b, ir.PointerTo(ir.ArrayOf(ir.Byte, size).Aligned(unit)), &ir.Alloca{})
		} else {
			slab = ir.Emit(b, ir.PointerTo(ir.ArrayOf(ir.Byte, ir.UnknownLength).Aligned(unit)), &ir.Alloca{Bytes: bytes})
		}
		used := b.Slot(ir.Index(0))
		ir.Expand(init, func(b *ir.Builder, o *ir.Allocate) ir.Value {
			if len(allocations) == 1 && len(private.Bounds) <= 1 {
				return b.Convert(slab, o.Type())
			}
			start := b.Load(used)
			b.Store(b.Binary(ir.Add, start, b.Binary(ir.Mul, b.DivideUp(o.Bytes, ir.Index(unit)), ir.Index(unit))), used)
			return b.Offset(slab, start, o.Type().Elem)
		})
	}
	b.Append(init.Ops...)
	if variable, ok := init.Result.(*ir.Alloca); ok && variable != slab {
		variable.Variable = private.Variable
	}
	return init.Result, slab
}

// fillCopy makes a private or firstprivate copy for a body. One that the body only reads is the original.
func fillCopy(b *ir.Builder, private *ir.Private, body *ir.Region) ir.Value {
	if private.Recipe.Copy != nil && !mayChange(flow.UsesIn(body), private, len(private.Bounds)) && len(private.Bounds) <= 1 {
		return private.Var
	}
	address, _ := makeCopy(b, private)
	if private.Recipe.Copy != nil {
		b.Inline(private.Recipe.Copy, private.Arguments(private.Var, address)...)
	}
	return address
}

// expandCopies turns the private copies of a region's loops into variables, and the loops that are not
// spread over lanes into ordinary ones. isOwn says whether no other team updates a reduction's original.
func (g *gpuCode) expandCopies(region *ir.Region, t team, isOwn func(ir.Operand) bool) {
	if isOwn == nil {
		isOwn = func(operand ir.Operand) bool { return pass.IsOwnStorage(operand, nil) }
	}
	copies := map[ir.Value]ir.Value{}
	ops := region.Ops
	region.Ops = nil
	b := &ir.Builder{Region: region}
	for _, o := range ops {
		b.At = o.Pos()
		switch o := o.(type) {
		case *ir.Private:
		case *ir.Loop:
			g.expandLoop(b, o, t, isOwn, copies)
		default:
			for _, inner := range o.Regions() {
				if inner != nil {
					g.expandCopies(inner, t, isOwn)
				}
			}
			b.Append(o)
		}
	}
	region.Replace(copies)
}

func (g *gpuCode) expandLoop(b *ir.Builder, loop *ir.Loop, t team, isOwn func(ir.Operand) bool, copies map[ir.Value]ir.Value) {
	isSpread, inner := loop.Level&laneLevels != 0, isOwn
	if isSpread {
		inheritReductions(b, loop)
		inner = ownedWithin(loop)
		g.operators[loop] = map[ir.Value]ir.Operator{}
	}
	perIteration := ir.NewBuilder(b.At)
	var ends []func(*ir.Builder)
	for _, private := range flow.PrivatesOf(loop) {
		g.CheckExtents(b, private, loop.Source)
		switch own := isOwn(private.Operand); {
		case !ir.IsReduction(private) && isSpread:
			copies[private] = fillCopy(perIteration, private, loop.Body)
		case !ir.IsReduction(private):
			copies[private] = fillCopy(b, private, loop.Body)
		case own && !isSpread:
			copies[private] = private.Var
			inner = alsoOwning(inner, private)
		case isSpread && !private.IsScalar():
			slot, end := g.memberCopies(b, t, loop, private, own)
			copies[private], ends = perIteration.Load(slot), append(ends, end)
		default:
			partial, _ := makeCopy(b, private)
			if copies[private] = partial; isSpread {
				g.operators[loop][partial] = private.Recipe.Operator
			}
			ends = append(ends, func(b *ir.Builder) { combineCopy(b, private, partial, own) })
		}
	}
	end := func(b *ir.Builder) {
		for _, end := range ends {
			end(b)
		}
	}
	g.expandCopies(loop.Body, t.inside(loop), inner)
	if loop.Body.Ops, loop.Privates = append(perIteration.Region.Ops, loop.Body.Ops...), nil; len(ends) > 0 {
		loop.Body.BeforeExits(end)
	}
	if isSpread {
		b.Append(loop)
	} else {
		g.partitionLoop(b, loop, ir.Index(0), ir.Index(1), func(*ir.Builder, ir.Value) {})
	}
	end(b)
}

func combineCopy(b *ir.Builder, private *ir.Private, partial ir.Value, isOwn bool) {
	if isOwn {
		b.Inline(private.Recipe.Combiner, private.Arguments(private.Var, partial)...)
	} else {
		recipe.CombineAtomically(b, private.Recipe, private.Var, partial, private.Bounds)
	}
}

func alsoOwning(isOwn func(ir.Operand) bool, private *ir.Private) func(ir.Operand) bool {
	return func(operand ir.Operand) bool { return operand.Var == ir.Value(private) || isOwn(operand) }
}

// ownedWithin tells what one iteration of a partitioned loop has to itself. That includes every scalar,
// of which each thread has a copy.
func ownedWithin(loop *ir.Loop) func(ir.Operand) bool {
	own, uses := loop.Body.Defined(), flow.UsesIn(loop.Body)
	for _, private := range loop.Privates {
		own[private] = true
	}
	return func(operand ir.Operand) bool {
		return pass.IsOwnStorage(operand, own) || pass.IsOwnStorage(operand, nil) && flow.Root(operand.Var) == operand.Var && len(operand.Bounds) == 0 &&
			uses.IsPlainScalar(operand.Var) && slices.ContainsFunc(uses[operand.Var], func(user ir.Op) bool { return !ir.IsReduction(user) })
	}
}

// inheritReductions gives a partitioned loop a reduction of each outer scalar that is in one already, or
// that only reductions of inner loops update.
func inheritReductions(b *ir.Builder, loop *ir.Loop) {
	uses, partials := flow.UsesIn(loop.Body), map[ir.Value]ir.Value{}
	for _, v := range loop.Body.Free() {
		model, _ := v.(*ir.Private)
		if !ir.IsReduction(v) {
			model, _ = firstOr(uses[v]).(*ir.Private)
			if model == nil || !ir.IsReduction(model) || slices.ContainsFunc(uses[v], func(user ir.Op) bool {
				other, ok := user.(*ir.Private)
				return !ok || other.Recipe != model.Recipe
			}) {
				continue
			}
		}
		if model.IsScalar() && !slices.Contains(loop.Privates, v) && uses.Through(v).Writes {
			// The op is not appended, since it is about to be expanded.
			partials[v] = ir.Emit(ir.NewBuilder(b.At), v.Type(), &ir.Private{Operand: ir.Operand{Var: v, Name: model.Name}, Recipe: model.Recipe})
			loop.Privates = append(loop.Privates, partials[v])
		}
	}
	loop.Body.Replace(partials)
}

func firstOr(ops []ir.Op) ir.Op {
	if len(ops) == 0 {
		return nil
	}
	return ops[0]
}
