package cpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/recipe"
)

// smallCopy is the most bytes of a private copy that go on a stack.
const smallCopy = 16 << 10

// ExpandRecipes inlines the recipes of each construct around its body. A gang runs its share of a
// loop in order, so one copy serves all its iterations.
func ExpandRecipes(c *pass.Context, function *ir.Function) {
	isRoutine := !ir.Has[*ir.Gangs](function.Body)
	shared := map[*ir.Private]bool{}
	function.Body.Walk(func(o ir.Op) bool {
		if gangs, ok := o.(*ir.Gangs); ok {
			own := gangs.Body.Defined()
			for _, private := range gangs.Privates {
				own[private] = true
			}
			for _, private := range ir.All[*ir.Private](gangs.Body) {
				shared[private] = !gangs.IsSingle() && !pass.IsOwnStorage(private.Operand, own)
			}
			return false
		}
		if private, ok := o.(*ir.Private); ok && isRoutine {
			shared[private] = !pass.IsOwnStorage(private.Operand, nil)
		}
		return true
	})
	x := &expander{Context: c, shared: shared, copies: map[ir.Value]ir.Value{}}
	x.region(function.Body)
	function.Body.Replace(x.copies)
	for _, loop := range ir.All[*ir.Loop](function.Body) {
		for i := range loop.Copies {
			for storage := &loop.Copies[i].Storage; x.copies[*storage] != nil; {
				*storage = x.copies[*storage]
			}
		}
	}
}

type expander struct {
	*pass.Context
	// shared has the loop reductions whose original other gangs may update too.
	shared map[*ir.Private]bool
	// copies gives the storage of each private operand.
	copies map[ir.Value]ir.Value
}

func (x *expander) region(region *ir.Region) {
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		switch o := o.(type) {
		case *ir.Private:
		case *ir.Loop:
			x.loop(b, o)
		case *ir.Gangs:
			x.gangs(b, o)
		default:
			b.Append(o)
		}
		return nil
	})
}

// begin makes and fills a copy. It returns whether the recipe's destroy has anything to release.
func (x *expander) begin(b *ir.Builder, private *ir.Private, outlivesGang bool) (allocates bool) {
	var storage ir.Value
	init := b.Block(func() { storage = b.Inline(private.Recipe.Init, private.Arguments(private.Var)...) })
	allocations := ir.All[*ir.Allocate](init)
	for _, allocation := range allocations {
		allocation.Shared = outlivesGang
	}
	allocates = len(allocations) > 0
	if len(allocations) == 1 && slices.Contains(init.Ops, ir.Op(allocations[0])) && !outlivesGang && !private.IsBiased() {
		if bytes, ok := ir.AsInt(allocations[0].Bytes); ok && bytes <= smallCopy {
			init.Result, allocates = storage, false
			ir.Expand(init, func(b *ir.Builder, o *ir.Allocate) ir.Value {
				return b.Convert(b.Temporary(ir.ArrayOf(ir.Byte, bytes).Aligned(max(o.Type().Elem.Align(), 16))), o.Type())
			})
			storage = init.Result
		}
	}
	b.Append(init.Ops...)
	if x.copies[private] = storage; private.Variable != nil {
		ir.Do(b, &ir.Describe{Address: storage, Variable: private.Variable})
	}
	if private.Recipe.Copy != nil {
		b.Inline(private.Recipe.Copy, private.Arguments(private.Var, storage)...)
	}
	return allocates
}

// scope builds a copy, and returns what ends it.
func (x *expander) scope(b *ir.Builder, private *ir.Private) (end func(*ir.Builder)) {
	allocates := x.begin(b, private, false)
	return func(b *ir.Builder) {
		args := private.Arguments(private.Var, private)
		if combiner := private.Recipe.Combiner; combiner != nil && x.shared[private] {
			ir.Do(b, &ir.Critical{Address: lockOf(b, private.Operand), Body: b.Block(func() { b.Inline(combiner, args...) })})
		} else if combiner != nil {
			b.Inline(combiner, args...)
		}
		if allocates {
			b.Inline(private.Recipe.Destroy, args...)
		}
	}
}

// lockOf returns the address of an operand that is one scalar. Larger ones may overlap, so they all have null.
func lockOf(b *ir.Builder, operand ir.Operand) ir.Value {
	address := operand.Var
	for _, bounds := range slices.Backward(operand.Bounds) {
		t := address.Type().Elem
		switch {
		case !ir.IsInt(b.Part(bounds, ir.Extent), 1) || t.Elem.HasVariableSize():
			return ir.Number(ir.Address, 0)
		case t.Kind == ir.PointerKind:
			address = b.Load(address)
		default:
			address = b.Decay(address)
		}
		address = b.Stride(address, b.Part(bounds, ir.LowerBound))
	}
	if !address.Type().Elem.IsScalar() {
		return ir.Number(ir.Address, 0)
	}
	return address
}

func (x *expander) loop(b *ir.Builder, loop *ir.Loop) {
	for _, private := range flow.PrivatesOf(loop) {
		x.CheckExtents(b, private, loop.Source)
	}
	var ends []func(*ir.Builder)
	for _, private := range flow.PrivatesOf(loop) {
		if isScalar := private.Recipe.Elem.IsScalar() && len(private.Bounds) == 0; private.Recipe.Kind == ir.ReductionRecipe && !isScalar && !x.shared[private] && !x.Sanitize {
			// Nobody else sees the original, so it can take the updates itself.
			x.copies[private] = private.Var
		} else {
			ends = append(ends, x.scope(b, private))
		}
		loop.Copies = append(loop.Copies, ir.PrivateCopy{Private: private, Storage: x.copies[private]})
	}
	end := func(b *ir.Builder) {
		for _, end := range slices.Backward(ends) {
			end(b)
		}
	}
	if len(ends) > 0 {
		loop.Body.BeforeExits(end)
	}
	loop.Privates = nil
	b.Append(loop)
	end(b)
}

// gangs keeps each gang's partial results until all have ended, and then combines them in gang order.
func (x *expander) gangs(b *ir.Builder, gangs *ir.Gangs) {
	for _, private := range flow.PrivatesOf(gangs) {
		x.CheckExtents(b, private, gangs.Source)
	}
	total := b.Binary(ir.Mul, b.Binary(ir.Mul, gangs.Counts[0], gangs.Counts[1]), gangs.Counts[2])
	gang := ir.NewBuilder(gangs.Pos())
	var ends, combines []func(*ir.Builder)
	for _, private := range flow.PrivatesOf(gangs) {
		if private.Recipe.Kind != ir.ReductionRecipe || gangs.IsSingle() {
			ends = append(ends, x.scope(gang, private))
			continue
		}
		x.begin(gang, private, true)
		keep, combine := partialResults(b, private, total)
		ends, combines = append(ends, keep), append(combines, combine)
	}
	gang.Append(gangs.Body.Ops...)
	for _, end := range slices.Backward(ends) {
		end(gang)
	}
	gangs.Body, gangs.Privates = gang.Region, nil
	b.Append(gangs)
	for _, combine := range slices.Backward(combines) {
		combine(b)
	}
}

// partialResults makes a table with a slot for each gang, which holds its copy or that copy's address.
func partialResults(b *ir.Builder, private *ir.Private, gangs ir.Value) (keep, combine func(*ir.Builder)) {
	byValue, slot := recipe.OnStack(private.Recipe), private.Type()
	if byValue {
		slot = private.Recipe.Elem
	}
	table := ir.Emit(b, ir.PointerTo(slot), &ir.Allocate{Bytes: b.Binary(ir.Mul, gangs, ir.Index(slot.Size()))})
	keep = func(b *ir.Builder) {
		var partial ir.Value = private
		if byValue {
			partial = b.Load(private)
		}
		b.Store(partial, b.Stride(table, gangNumber(b)))
	}
	return keep, func(b *ir.Builder) {
		b.Count(ir.Index(0), gangs, func(gang ir.Value) {
			partial := b.Stride(table, gang)
			if !byValue {
				partial = b.Load(partial)
			}
			b.Inline(private.Recipe.Combiner, private.Arguments(private.Var, partial)...)
			if destroy := private.Recipe.Destroy; destroy != nil {
				releases := b.Block(func() { b.Inline(destroy, private.Arguments(private.Var, partial)...) })
				for _, release := range ir.All[*ir.Release](releases) {
					release.Shared = true
				}
				b.Append(releases.Ops...)
			}
		})
		ir.Do(b, &ir.Release{Memory: table})
	}
}

// gangPlace returns the running gang's index and the number of gangs, in a dimension from 1 to 3.
func gangPlace(b *ir.Builder, dimension int) (index, count ir.Value) {
	info := ir.Emit(b, ir.GangInfoType, &ir.GangInfo{})
	return b.Load(b.Stride(info, ir.Index(int64(dimension-1)))), b.Load(b.Stride(info, ir.Index(int64(dimension+2))))
}

// gangNumber counts the gangs of all dimensions in one row.
func gangNumber(b *ir.Builder) ir.Value {
	number := ir.Index(0)
	for dimension := 3; dimension > 0; dimension-- {
		index, count := gangPlace(b, dimension)
		number = b.Binary(ir.Add, b.Binary(ir.Mul, number, count), index)
	}
	return number
}
