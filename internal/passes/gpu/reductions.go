package gpu

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

const (
	// foldWidth is how many gangs' copies of an aggregate one thread combines in each round.
	foldWidth = 32
	// finishThreads is the size of the block that combines the other blocks' results.
	finishThreads = 256
)

// gangReductions combines the gangs' partial results. It uses no floating-point atomics, so a launch of
// one size always gives the same bits.
type gangReductions struct {
	*gpuCode
	number ir.Value
	// Every thread runs first and final. Only those that are gangs run begin and end, around the body.
	first, begin, end, final *ir.Builder
	// byBlock has the reductions whose tables hold a result for each block.
	byBlock []*ir.Private
	tables  []ir.Value
}

// add returns the gang's copy for a reduction.
func (r *gangReductions) add(private *ir.Private) ir.Value {
	l := r.launch
	if l.gangs.IsSingle() {
		partial, _ := makeCopy(r.begin, private)
		combineCopy(r.end, private, partial, true)
		return partial
	}
	l.reduces = true
	if private.IsScalar() {
		return r.byBlocks(private, private.Recipe.Elem)
	}
	if r.team != oneThread {
		return r.aggregate(private)
	}
	whole, updates := smallAggregate(private), tallyUpdates(l.gangs.Body, private)
	switch {
	// Spare threads take part in the shuffles. They have a stack, but no share of the workspace.
	case whole != nil && (updates == nil || whole.Size() < smallestTally) && prepareForStack(private, l.gangs.Body):
		return r.byBlocks(private, whole)
	case updates != nil:
		return r.tally(private, updates)
	}
	return r.aggregate(private)
}

// byBlocks has each block put its result for a scalar or a small aggregate in a table.
func (r *gangReductions) byBlocks(private *ir.Private, whole *ir.Type) ir.Value {
	partial, _ := makeCopyAt(r.first, private, true)
	r.partials[partial] = true
	table, b := r.table(whole, r.launch.blocks), r.final
	r.byBlock, r.tables = append(r.byBlock, private), append(r.tables, table)
	result, isStored := sectionStart(b, private.Operand, partial, whole), ir.Truth(true)
	if r.team == oneThread {
		r.reduceObject(b, oneBlock, oneThread, private.Recipe.Operator, result)
		isStored = isFirstOf(b, oneBlock)
	}
	b.If(isStored, func() { b.Copy(b.Stride(table, coordinate(b, ir.BlockIndex)), result) }, nil)
	return partial
}

func (r *gangReductions) table(t *ir.Type, count ir.Value) ir.Value {
	b := r.launch.planned
	return b.Convert(r.CallRuntime(b, rt.WorkspaceAllocate, count, ir.Index(t.Size())), ir.PointerTo(t))
}

// loop builds a loop of a kernel that follows the launch.
func (r *gangReductions) loop(b *ir.Builder, level ir.Level, counts []ir.Value, body func(indexes []ir.Value)) *ir.Loop {
	loop := &ir.Loop{Source: r.launch.gangs.Source, Mode: ir.Independent, Level: level, GangDimension: 1, Body: &ir.Region{}}
	for _, count := range counts {
		loop.AddDimension(count)
	}
	b.Into(loop.Body, func() { body(ir.Values(loop.Body.Params)) })
	return ir.Do(b, loop)
}

// finishTables has one more block combine the tables into the originals.
func (r *gangReductions) finishTables() {
	if len(r.tables) == 0 {
		return
	}
	l, b := r.launch, r.newBuilder()
	var partials []*ir.Private
	for i, private := range r.byBlock {
		whole := r.tables[i].Type().Elem
		original := ir.Operand{Var: sectionStart(b, private.Operand, private.Var, whole), Name: private.Name}
		partials = append(partials, ir.Emit(b, original.Var.Type(), &ir.Private{Operand: original, Recipe: recipe.For(r.Module, ir.ReductionRecipe, private.Recipe.Operator, whole, 0)}))
	}
	r.loop(b, ir.Vector, []ir.Value{l.blocks}, func(indexes []ir.Value) {
		for i, partial := range partials {
			b.Inline(partial.Recipe.Combiner, partial, b.Stride(r.tables[i], indexes[0]))
		}
	}).Privates = ir.Values(partials)
	l.launchGangs(l.after, l.newGangs(b, ir.Index(1), b.Region), finishThreads)
	for _, table := range r.tables {
		r.CallRuntime(l.after, rt.WorkspaceRelease, table)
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
		combiner = recipe.For(r.Module, ir.ReductionRecipe, private.Recipe.Operator, t, 1).Combiner
		bounds = []ir.Value{host.Section(ir.Index(0), ir.Index(t.Len))}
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
		fold.Directive = ir.NoDirective
		l.launchGangs(host, fold, 0)
		host.Store(groups, left)
	}, func() {}).BodyFirst = true
	r.CallRuntime(host, rt.WorkspaceRelease, table)
	return partial
}

// oneIndexOf narrows the outermost of some bounds.
func oneIndexOf(b *ir.Builder, bounds []ir.Value, index ir.Value) []ir.Value {
	if len(bounds) == 0 {
		return nil
	}
	outer := bounds[len(bounds)-1].(*ir.Bounds)
	narrow := ir.Emit(b, ir.BoundsType, &ir.Bounds{Lower: b.Binary(ir.Add, outer.Lower, index), Extent: ir.Index(1), Stride: outer.Stride, Length: outer.Length})
	return append(slices.Clone(bounds[:len(bounds)-1]), narrow)
}
