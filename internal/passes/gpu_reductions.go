package passes

import (
	"slices"

	"accgo/internal/flow"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

const (
	// foldWidth is how many gangs' copies of an aggregate one thread combines in each round.
	foldWidth = 32
	// finishThreads is the size of the block that combines the other blocks' scalars.
	finishThreads = 256
	// sharedTally is the most bytes of integers that a block counts in its shared memory.
	sharedTally = 8 << 10
)

// gangReductions combines the gangs' partial results. It uses no floating-point atomics, so a launch of
// one size always gives the same bits.
type gangReductions struct {
	*gpuCode
	number ir.Value
	// Every thread runs first and final. Only those that are gangs run begin and end, around the body.
	first, begin, end, final *ir.Builder
	// scalars has the reductions whose tables hold a result for each block.
	scalars []*ir.Private
	tables  []ir.Value
}

// add returns the gang's copy for a reduction.
func (r *gangReductions) add(private *ir.Private) ir.Value {
	l := r.launch
	if isOneGang(l.gangs) {
		partial, _ := makeCopy(r.begin, private)
		combineCopy(r.end, private, partial, true)
		return partial
	}
	l.reduces = true
	if !isScalarCopy(private) {
		if updates := tallyUpdates(l.gangs.Body, private); updates != nil && r.team == oneThread {
			return r.tally(private, updates)
		}
		return r.aggregate(private)
	}
	partial, _ := makeCopy(r.first, private)
	table, b := r.table(private.Recipe.Elem, l.blocks), r.final
	r.scalars, r.tables = append(r.scalars, private), append(r.tables, table)
	result, isStored := b.Load(partial), ir.Truth(true)
	if r.team == oneThread {
		result, isStored = r.reduce(b, oneBlock, oneThread, private.Recipe.Operator, result), isFirstOf(b, oneBlock)
	}
	b.If(isStored, func() { b.Store(result, b.Stride(table, coordinate(b, ir.BlockIndex))) }, nil)
	return partial
}

func (r *gangReductions) table(t *ir.Type, count ir.Value) ir.Value {
	b := r.launch.planned
	return b.Convert(r.callRuntime(b, "workspace_allocate", count, ir.Index(t.Size())), ir.PointerTo(t))
}

// loop builds a loop of a kernel that follows the launch.
func (r *gangReductions) loop(b *ir.Builder, level ir.Level, counts []ir.Value, body func(indexes []ir.Value)) *ir.Loop {
	loop := &ir.Loop{Source: r.launch.gangs.Source, Mode: ir.Independent, Level: level, GangDimension: 1, Body: &ir.Region{}}
	for _, count := range counts {
		loop.Dimensions = append(loop.Dimensions, ir.Dimension{First: ir.Index(0), Step: ir.Index(1), Count: count})
		loop.Body.AddParam(ir.Long)
	}
	b.Into(loop.Body, func() { body(valuesOf(loop.Body.Params)) })
	return ir.Do(b, loop)
}

// finishScalars has one more block combine the tables into the originals.
func (r *gangReductions) finishScalars() {
	if len(r.scalars) == 0 {
		return
	}
	l, b := r.launch, r.newBuilder()
	var partials []ir.Value
	for _, private := range r.scalars {
		partials = append(partials, ir.Emit(b, private.Type(), &ir.Private{Operand: private.Operand, Recipe: private.Recipe}))
	}
	r.loop(b, ir.Vector, []ir.Value{l.blocks}, func(indexes []ir.Value) {
		for i, private := range r.scalars {
			b.Inline(private.Recipe.Combiner, partials[i], b.Stride(r.tables[i], indexes[0]))
		}
	}).Privates = partials
	l.launchGangs(l.after, l.newGangs(b, ir.Index(1), b.Region), finishThreads)
	for _, table := range r.tables {
		r.callRuntime(l.after, "workspace_release", table)
	}
}

// aggregate keeps each gang's copy in the workspace. Rounds of a second kernel then fold the copies
// into the first, with a thread for each index of the outermost dimension.
func (r *gangReductions) aggregate(private *ir.Private) ir.Value {
	l, host := r.launch, r.launch.after
	partial, slab := makeCopy(r.begin, private)
	l.kept[slab] = true
	handle, byValue := partial, recipe.OnStack(private.Recipe)
	if byValue {
		handle = r.begin.Load(partial)
	}
	table := r.table(handle.Type(), l.gangTotal)
	r.begin.Store(handle, r.begin.Stride(table, r.number))

	combiner, bounds := private.Recipe.Combiner, slices.Clone(private.Bounds)
	if t := private.Recipe.Elem; len(bounds) == 0 && t.Kind == ir.ArrayKind {
		combiner = recipe.For(r.module, ir.ReductionRecipe, private.Recipe.Operator, t, 1).Combiner
		bounds = []ir.Value{ir.Emit(host, ir.BoundsType, &ir.Bounds{Lower: ir.Index(0), Extent: ir.Index(t.Len)})}
	}
	extent := ir.Index(1)
	if len(bounds) > 0 {
		extent = host.Part(bounds[len(bounds)-1], ir.Extent)
	}
	left := host.Slot(l.gangTotal)
	host.While(func() ir.Value { return host.Compare(ir.Greater, host.Load(left), ir.Index(1)) }, func() {
		count, b := host.Load(left), r.newBuilder()
		groups := host.DivideUp(count, ir.Index(foldWidth))
		copyOf := func(gang ir.Value) ir.Value {
			if byValue {
				return b.Stride(table, gang)
			}
			return b.Load(b.Stride(table, gang))
		}
		r.loop(b, ir.Gang, []ir.Value{groups, extent}, func(indexes []ir.Value) {
			group, slice := indexes[0], oneIndexOf(b, bounds, indexes[1])
			b.Count(ir.Index(1), b.DivideUp(b.Binary(ir.Sub, count, group), groups), func(i ir.Value) {
				b.Inline(combiner, append([]ir.Value{copyOf(group), copyOf(b.Binary(ir.Add, group, b.Binary(ir.Mul, i, groups)))}, slice...)...)
			})
			b.If(b.Compare(ir.Equal, groups, ir.Index(1)), func() { b.Inline(combiner, append([]ir.Value{private.Var, copyOf(group)}, slice...)...) }, nil)
		})
		fold := l.newGangs(b, ir.Index(0), b.Region)
		fold.Name = ""
		l.launchGangs(host, fold, 0)
		host.Store(groups, left)
	}, func() {}).BodyFirst = true
	r.callRuntime(host, "workspace_release", table)
	return partial
}

// oneIndexOf narrows the outermost of some bounds.
func oneIndexOf(b *ir.Builder, bounds []ir.Value, index ir.Value) []ir.Value {
	if len(bounds) == 0 {
		return nil
	}
	outer := bounds[len(bounds)-1].(*ir.Bounds)
	narrow := ir.Emit(b, ir.BoundsType, &ir.Bounds{Lower: b.Binary(ir.Add, outer.Lower, index), Extent: ir.Index(1), Length: outer.Length})
	return append(slices.Clone(bounds[:len(bounds)-1]), narrow)
}

// tallyUpdates returns the stores to a contiguous reduction of integers, if all that a body does with
// it is to apply the operator to its elements.
func tallyUpdates(body *ir.Region, private *ir.Private) (stores []*ir.Store) {
	operator, element := private.Recipe.Operator, elementOf(private.Operand).Innermost()
	if len(private.Bounds) > 1 || element.Kind != ir.IntKind || element.Size() < 4 || element.Size() > 8 ||
		!slices.Contains([]ir.Operator{ir.Add, ir.And, ir.Or, ir.Xor}, operator) {
		return nil
	}
	uses := flow.UsesIn(body)
	var follow func(address ir.Value) bool
	follow = func(address ir.Value) bool {
		return !slices.ContainsFunc(uses[address], func(user ir.Op) bool {
			switch o := user.(type) {
			case *ir.Load:
				if address == ir.Value(private) && flow.IsSectionOfPointer(private.Operand) {
					return !follow(o)
				}
				change, _ := firstOr(uses[o]).(*ir.Binary)
				if len(uses[o]) != 1 || change == nil || len(uses[change]) != 1 {
					return true
				}
				store, _ := uses[change][0].(*ir.Store)
				return store == nil || store.Address != address
			case *ir.Store:
				stores = append(stores, o)
				old, _ := tallyOperands(o)
				return old == nil || !ir.Same(o.Value.Type(), element) || o.Value.(*ir.Binary).Operator != operator || o.Access != ir.Access{}
			}
			return flow.Base(user) != address || !follow(user)
		})
	}
	if !follow(private) {
		return nil
	}
	return stores
}

func tallyOperands(store *ir.Store) (old *ir.Load, amount ir.Value) {
	if change, ok := store.Value.(*ir.Binary); ok {
		for _, pair := range [][2]ir.Value{{change.X, change.Y}, {change.Y, change.X}} {
			if load, ok := pair[0].(*ir.Load); ok && load.Address == store.Address {
				return load, pair[1]
			}
		}
	}
	return nil, nil
}

// tally gives a block one copy of an array of integers, in shared memory, which its threads update
// atomically. The order cannot show. An array that is too large for that takes the updates itself.
func (r *gangReductions) tally(private *ir.Private, stores []*ir.Store) ir.Value {
	operator, b := private.Recipe.Operator, r.first
	ir.Expand(r.launch.gangs.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
		if _, amount := tallyOperands(store); slices.Contains(stores, store) {
			recipe.UpdateAtomically(b, operator, store.Address, amount)
		} else {
			b.Append(store)
		}
		return nil
	})
	element, original, lower := elementOf(private.Operand).Innermost().Unqualified(), private.Var, ir.Index(0)
	if flow.IsSectionOfPointer(private.Operand) {
		original = b.Load(original)
	}
	if len(private.Bounds) > 0 {
		lower = b.Binary(ir.Mul, b.Part(private.Bounds[0], ir.LowerBound), ir.Index(elementOf(private.Operand).Size()))
	}
	bytes := sectionBytes(b, private.Operand)
	reserved, isKnown := ir.AsInt(bytes)
	if !isKnown {
		reserved = sharedTally
	}
	if reserved > 2*sharedTally || !r.launch.fitsShared(oneBlock, ir.Index(reserved), element) {
		return private.Var
	}
	counts, fits := r.inSharedMemory(oneBlock, ir.Index(reserved), element), b.Compare(ir.LessEqual, bytes, ir.Index(reserved))
	length, identity := b.Select(fits, b.Binary(ir.Div, bytes, ir.Index(element.Size())), ir.Index(0)), recipe.Identity(b, operator, element)
	eachCount := func(b *ir.Builder, visit func(index ir.Value)) {
		space := &iterationSpace{counts: []ir.Value{length}}
		thread, threads := memberOf(b, oneBlock, false)
		space.stride(b, thread, length, threads, func(index ir.Value, _ []ir.Value) { visit(index) })
	}
	eachCount(b, func(i ir.Value) { b.Store(identity, b.Stride(counts, i)) })
	r.barrier(b, oneBlock)
	r.barrier(r.final, oneBlock)
	eachCount(r.final, func(i ir.Value) {
		b := r.final
		count := b.Load(b.Stride(counts, i))
		b.If(b.Compare(ir.NotEqual, count, identity), func() { recipe.UpdateAtomically(b, operator, b.Stride(b.Offset(original, lower, element), i), count) }, nil)
	})
	biased := ir.Emit(b, ir.PointerTo(ir.Byte), &ir.PtrStride{Base: b.Convert(counts, ir.PointerTo(ir.Byte)), Index: b.Binary(ir.Sub, ir.Index(0), lower), MayLeave: true})
	target := b.Select(fits, b.Convert(biased, original.Type()), original)
	if flow.IsSectionOfPointer(private.Operand) {
		return b.Slot(target)
	}
	return target
}
