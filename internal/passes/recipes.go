package passes

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// smallCopy is the most bytes of a private copy that go on a stack.
const smallCopy = 16 << 10

// expandRecipes inlines the recipes of each construct around its body. A gang runs its share of a
// loop in order, so one copy serves all its iterations.
func (c *context) expandRecipes(function *ir.Function) {
	isRoutine := len(ir.All[*ir.Gangs](function.Body)) == 0
	shared := map[*ir.Private]bool{}
	function.Body.Walk(func(o ir.Op) bool {
		if gangs, ok := o.(*ir.Gangs); ok {
			own := gangs.Body.Defined()
			for _, private := range gangs.Privates {
				own[private] = true
			}
			for _, private := range ir.All[*ir.Private](gangs.Body) {
				shared[private] = !isOneGang(gangs) && !isOwnStorage(private.Operand, own)
			}
			return false
		}
		if private, ok := o.(*ir.Private); ok && isRoutine {
			shared[private] = !isOwnStorage(private.Operand, nil)
		}
		return true
	})
	x := &expander{context: c, shared: shared, copies: map[ir.Value]ir.Value{}}
	x.region(function.Body)
	function.Body.Replace(x.copies)
	for _, loop := range ir.All[*ir.Loop](function.Body) {
		for i := range c.loopCopies[loop] {
			for storage := &c.loopCopies[loop][i].storage; x.copies[*storage] != nil; {
				*storage = x.copies[*storage]
			}
		}
	}
}

// isOwnStorage reports whether an operand is in storage that one gang has to itself. own is the values
// that the gang defines, or nil for all.
func isOwnStorage(operand ir.Operand, own map[ir.Value]bool) bool {
	switch root := flow.Root(operand.Var).(type) {
	case *ir.Private:
		return (own == nil || own[root]) && (len(root.Bounds) >= len(operand.Bounds) || !goesThroughPointer(operand))
	case *ir.Alloca:
		return (own == nil || own[root]) && !goesThroughPointer(operand)
	}
	return false
}

func goesThroughPointer(operand ir.Operand) bool {
	t := operand.Var.Type().Elem
	for range operand.Bounds {
		if t.Kind == ir.PointerKind {
			return true
		}
		t = t.Elem
	}
	return false
}

type expander struct {
	*context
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

func arguments(private *ir.Private, addresses ...ir.Value) []ir.Value {
	return append(addresses, private.Bounds...)
}

// isBiased reports whether a copy is reached through a pointer outside it. That keeps it off the stack,
// where LLVM would take the pointer for one to another object.
func isBiased(private *ir.Private) bool {
	return slices.ContainsFunc(private.Bounds, func(bounds ir.Value) bool { return !ir.IsInt(bounds.(*ir.Bounds).Lower, 0) })
}

// begin makes and fills a copy. It returns whether the recipe's destroy has anything to release.
func (x *expander) begin(b *ir.Builder, private *ir.Private, outlivesGang bool) (allocates bool) {
	var storage ir.Value
	init := b.Block(func() { storage = b.Inline(private.Recipe.Init, arguments(private, private.Var)...) })
	allocations := ir.All[*ir.Allocate](init)
	for _, allocation := range allocations {
		allocation.Shared = outlivesGang
	}
	allocates = len(allocations) > 0
	if len(allocations) == 1 && slices.Contains(init.Ops, ir.Op(allocations[0])) && !outlivesGang && !isBiased(private) {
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
		b.Inline(private.Recipe.Copy, arguments(private, private.Var, storage)...)
	}
	return allocates
}

// scope builds a copy, and returns what ends it.
func (x *expander) scope(b *ir.Builder, private *ir.Private) (end func(*ir.Builder)) {
	allocates := x.begin(b, private, false)
	return func(b *ir.Builder) {
		args := arguments(private, private.Var, private)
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

func (x *expander) checkLengths(b *ir.Builder, owner ir.Op, source ir.Source) {
	for _, private := range flow.PrivatesOf(owner) {
		for _, bounds := range private.Bounds {
			x.require(b, source, "the length of '"+private.Name+"'", b.Part(bounds, ir.Extent), 0, "at least 0")
		}
	}
}

func (x *expander) loop(b *ir.Builder, loop *ir.Loop) {
	x.checkLengths(b, loop, loop.Source)
	var ends []func(*ir.Builder)
	for _, private := range flow.PrivatesOf(loop) {
		if isScalar := private.Recipe.Elem.IsScalar() && len(private.Bounds) == 0; private.Recipe.Kind == ir.ReductionRecipe && !isScalar && !x.shared[private] && !x.Sanitize {
			// Nobody else sees the original, so it can take the updates itself.
			x.copies[private] = private.Var
		} else {
			ends = append(ends, x.scope(b, private))
		}
		x.loopCopies[loop] = append(x.loopCopies[loop], privateCopy{private, x.copies[private]})
	}
	end := func(b *ir.Builder) {
		for _, end := range slices.Backward(ends) {
			end(b)
		}
	}
	if len(ends) > 0 {
		beforeExits(loop.Body, end)
	}
	loop.Privates = nil
	b.Append(loop)
	end(b)
}

// beforeExits builds code before each return, and each goto that leaves a region.
func beforeExits(region *ir.Region, build func(*ir.Builder)) {
	labels := ir.All[*ir.Label](region)
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		_, leaves := o.(*ir.Return)
		if jump, ok := o.(*ir.Goto); ok {
			leaves = !slices.ContainsFunc(labels, func(label *ir.Label) bool { return label.Target == jump.Target })
		}
		if leaves {
			build(b)
		}
		b.Append(o)
		return nil
	})
}

// gangs keeps each gang's partial results until all have ended, and then combines them in gang order.
func (x *expander) gangs(b *ir.Builder, gangs *ir.Gangs) {
	x.checkLengths(b, gangs, gangs.Source)
	total := b.Binary(ir.Mul, b.Binary(ir.Mul, gangs.Counts[0], gangs.Counts[1]), gangs.Counts[2])
	gang := &ir.Builder{Region: &ir.Region{}, At: gangs.Pos()}
	var ends, combines []func(*ir.Builder)
	for _, private := range flow.PrivatesOf(gangs) {
		if private.Recipe.Kind != ir.ReductionRecipe || isOneGang(gangs) {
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
			b.Inline(private.Recipe.Combiner, arguments(private, private.Var, partial)...)
			if destroy := private.Recipe.Destroy; destroy != nil {
				releases := b.Block(func() { b.Inline(destroy, arguments(private, private.Var, partial)...) })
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
