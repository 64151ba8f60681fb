package gpu

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// The private copies of gangs, and reductions across gangs. These use no floating-point atomics, so a launch of one
// size always gives the same bits.

// foldWidth is how many gangs' copies of an aggregate one thread combines in each round.
const foldWidth = 32

// gangCopies builds the code around a kernel's body that makes and combines its gang's copies.
type gangCopies struct {
	*code
	// Every thread runs first and last. In between, only those that are gangs run begin, the body, and end.
	first, begin, last *ir.Builder
	end                steps
	blockResults       []blockResults
}

// blockResults is a table with each block's result for a reduction.
type blockResults struct {
	private *ir.Private
	table   ir.Value
}

func newGangCopies(g *code) *gangCopies {
	at := g.launch.host.At
	return &gangCopies{code: g, first: ir.NewBuilder(at), begin: ir.NewBuilder(at), last: ir.NewBuilder(at)}
}

// add returns the gang's copy for an operand of the launch.
func (r *gangCopies) add(private *ir.Private) ir.Value {
	body := r.scope.Body
	switch {
	case !ir.IsReduction(private):
		return privateCopy(r.begin, private, body, &r.end)
	case r.launch.gangs.IsSingle():
		return reductionCopy(r.begin, private, true, &r.end)
	}
	r.launch.grid.Reduces = true
	switch {
	case private.IsScalar():
		return r.reduceByBlocks(private, private.Recipe.Elem)
	case r.scope.Team != ir.OneThread:
		return r.reduceByFolding(private)
	}
	whole, updates := smallAggregate(private), tallyUpdates(body, private)
	if whole != nil && (updates == nil || whole.Size() < smallestTally) {
		// Spare threads take part in the shuffles. They have a stack, but no share of the workspace.
		suitsStack := prepareForStack(private, body)
		if suitsStack {
			return r.reduceByBlocks(private, whole)
		}
	}
	if updates != nil {
		return r.tally(private, updates)
	}
	return r.reduceByFolding(private)
}

// surround puts the code for the copies around the kernel's body. Where a gang is a thread, the last block of a
// flat grid may have threads to spare, which skip the body.
func (r *gangCopies) surround(body *ir.Region) {
	b, isGang := r.first, ir.Truth(true)
	if r.scope.Team == ir.OneThread && !r.launch.gangs.IsSingle() && !r.launch.grid.HasAxes() {
		isGang = b.Compare(ir.Less, r.scope.GangNumber, r.launch.grid.Params().Gangs)
	}
	b.If(isGang, func() {
		b.Append(r.begin.Region.Ops...)
		b.Append(body.Ops...)
		r.end.build(b)
	}, nil)
	b.Append(r.last.Region.Ops...)
	body.Ops = b.Region.Ops
}

// reduceByBlocks has each block put its result for a scalar or a small aggregate in a table.
func (r *gangCopies) reduceByBlocks(private *ir.Private, whole *ir.Type) ir.Value {
	partial, _ := initCopy(r.first, private, true)
	if pointer, ok := partial.(*ir.Alloca); ok {
		pointer.LeadsToPartial = private.IsSectionOfPointer()
	}
	table := r.newTable(whole, r.launch.grid.Params().Blocks)
	r.blockResults = append(r.blockResults, blockResults{private, table})

	b, isWriter := r.last, ir.Truth(true)
	result := sectionStart(b, private.Operand, partial, whole)
	if r.scope.Team == ir.OneThread {
		r.reduceObject(b, ir.OneBlock, ir.OneThread, private.Recipe.Operator, result)
		isWriter = isFirstThreadOf(b, ir.OneBlock)
	}
	b.If(isWriter, func() { b.Copy(b.Stride(table, coordinate(b, ir.BlockIndex)), result) }, nil)
	return partial
}

func (r *gangCopies) newTable(t *ir.Type, count ir.Value) ir.Value {
	b := r.launch.planned
	return b.Convert(r.CallRuntime(b, rt.WorkspaceAllocate, count, ir.Index(t.Size())), ir.PointerTo(t))
}

// combineBlockResults has the block that finishes last combine the tables of reduceByBlocks into the originals. Which
// block that is does not change the order.
func (r *gangCopies) combineBlockResults() {
	if len(r.blockResults) == 0 {
		return
	}
	b := r.last
	inEachThread := func() {
		b.If(r.isLastBlock(b), func() {
			for _, results := range r.blockResults {
				r.combineTable(b, results)
			}
		}, nil)
	}
	if r.scope.Team == ir.OneThread {
		inEachThread()
	} else {
		inEachMember(b, ir.Vector, inEachThread)
	}
	for _, results := range r.blockResults {
		r.CallRuntime(r.launch.after, rt.WorkspaceRelease, results.table)
	}
}

// isLastBlock counts the block as finished, and tells all its threads whether every other was already. The thread that
// counts is the one that has stored the block's results, so the last block sees them all.
func (r *gangCopies) isLastBlock(b *ir.Builder) ir.Value {
	host := r.launch.planned
	counter := host.Convert(r.CallRuntime(host, rt.BlockCounter), ir.PointerTo(ir.Unsigned))
	return r.inFirstThread(b, ir.OneBlock, func() []ir.Value {
		addOne := ir.NewRegion(ir.Unsigned)
		b.Into(addOne, func() { addOne.Result = b.Binary(ir.Add, addOne.Params[0], ir.Number(ir.Unsigned, 1)) })
		finished := ir.Emit(b, ir.Unsigned, &ir.AtomicUpdate{Address: counter, Ordering: ir.Sequential, Body: addOne})
		others := b.Binary(ir.Sub, r.launch.grid.Params().Blocks, ir.Index(1))
		isLast := b.Compare(ir.Equal, b.Convert(finished, ir.Long), others)
		b.If(isLast, func() { b.Store(ir.Number(ir.Unsigned, 0), counter) }, nil)
		return []ir.Value{isLast}
	})[0]
}

// combineTable is code for each thread of a block.
func (r *gangCopies) combineTable(b *ir.Builder, results blockResults) {
	private, whole := results.private, results.table.Type().Elem
	operator := private.Recipe.Operator
	original := sectionStart(b, private.Operand, private.Var, whole)
	asWhole := &ir.Private{Operand: ir.Operand{Var: original}}
	asWhole.Recipe = recipe.For(r.Module, ir.ReductionRecipe, operator, whole, 0)
	total, _ := initCopy(b, asWhole, true)
	countAcrossBlock(b, r.launch.grid.Params().Blocks, func(block ir.Value) {
		b.Inline(asWhole.Recipe.Combiner, total, b.Stride(results.table, block))
	})
	r.reduceObject(b, ir.OneBlock, ir.OneThread, operator, total)
	b.If(isFirstThreadOf(b, ir.OneBlock), func() { b.Inline(asWhole.Recipe.Combiner, original, total) }, nil)
}

// newLoop builds a gang loop, for a kernel that follows the launch.
func (l *launch) newLoop(b *ir.Builder, counts []ir.Value, body func(indexes []ir.Value)) *ir.Loop {
	loop := &ir.Loop{Source: l.gangs.Source, Mode: ir.Independent, Level: ir.Gang, GangDimension: 1, Body: &ir.Region{}}
	for _, count := range counts {
		loop.AddDimension(count)
	}
	b.Into(loop.Body, func() { body(ir.Values(loop.Body.Params)) })
	return ir.Do(b, loop)
}

// addKernel puts another launch after this one, in the form that the earlier passes would have given it.
func (l *launch) addKernel(gangs *ir.Gangs) {
	grid := l.newGrid(gangs, 0)
	l.applyToKernel(l.after, grid, (*code).placeKernelGang)
	l.after.Append(grid)
}

// reduceByFolding keeps each gang's copy in memory that outlasts the kernel. Rounds of a second kernel then fold the
// copies into the first, and that into the original.
func (r *gangCopies) reduceByFolding(private *ir.Private) ir.Value {
	l, host := r.launch, r.launch.after
	partial, slab := initCopy(r.begin, private, !private.IsBiased())
	if slab != nil {
		slab.OutlastsKernel = true
	}
	entry := partial
	if recipe.OnStack(private.Recipe) {
		entry = r.begin.Load(partial)
	}
	gangs := l.grid.Params().Gangs
	table := r.newTable(entry.Type(), gangs)
	r.begin.Store(entry, r.begin.Stride(table, r.scope.GangNumber))

	f := newFold(r.Module, host, private, table)
	left := host.Slot(gangs)
	hasSeveral := func() ir.Value { return host.Compare(ir.Greater, host.Load(left), ir.Index(1)) }
	rounds := host.While(hasSeveral, func() {
		count := host.Load(left)
		groups := host.DivideUp(count, ir.Index(foldWidth))
		b := ir.NewBuilder(l.host.At)
		l.newLoop(b, []ir.Value{groups, f.slices}, func(indexes []ir.Value) {
			f.combineGroup(b, indexes[0], indexes[1], count, groups)
		})
		round := l.newGangs(host, ir.Index(0), b.Region)
		round.Directive = ir.NoDirective
		l.addKernel(round)
		host.Store(groups, left)
	}, func() {})
	rounds.BodyFirst = true
	r.CallRuntime(host, rt.WorkspaceRelease, table)
	return partial
}

// fold is how the gangs' copies for one reduction are combined.
type fold struct {
	private *ir.Private
	// table has the address of each gang's copy. Where the copy is a pointer on the stack, it has its value.
	table    ir.Value
	combiner *ir.Region
	bounds   []ir.Value
	// slices is the number of threads that share one combination. A plain recipe has one for each outermost index.
	slices ir.Value
}

func newFold(module *ir.Module, host *ir.Builder, private *ir.Private, table ir.Value) *fold {
	r := private.Recipe
	f := &fold{private: private, table: table, combiner: r.Combiner, bounds: private.Bounds, slices: ir.Index(1)}
	if !r.IsPlain {
		return f
	}
	if len(f.bounds) == 0 && r.Elem.Kind == ir.ArrayKind {
		f.combiner = recipe.For(module, ir.ReductionRecipe, r.Operator, r.Elem, 1).Combiner
		f.bounds = []ir.Value{host.Section(ir.Index(0), ir.Index(r.Elem.Len))}
	}
	if len(f.bounds) > 0 {
		f.slices = host.Part(f.bounds[len(f.bounds)-1], ir.Extent)
	}
	return f
}

// combineGroup combines one slice of every groups-th copy, from that of gang first and below count, into the first
// of them. The last round has one group, whose result goes on to the original.
func (f *fold) combineGroup(b *ir.Builder, first, slice, count, groups ir.Value) {
	bounds := f.boundsOf(b, slice)
	consume := func(into, from ir.Value) {
		b.Inline(f.combiner, append([]ir.Value{into, from}, bounds...)...)
		destroyCopy(b, f.private, from)
	}
	b.Count(ir.Index(1), b.DivideUp(b.Binary(ir.Sub, count, first), groups), func(i ir.Value) {
		consume(f.copyOf(b, first), f.copyOf(b, b.Binary(ir.Add, first, b.Binary(ir.Mul, i, groups))))
	})
	b.If(b.Compare(ir.Equal, groups, ir.Index(1)), func() { consume(f.private.Var, f.copyOf(b, first)) }, nil)
}

func (f *fold) copyOf(b *ir.Builder, gang ir.Value) ir.Value {
	entry := b.Stride(f.table, gang)
	if recipe.OnStack(f.private.Recipe) {
		return entry
	}
	return b.Load(entry)
}

// boundsOf returns the bounds of one slice.
func (f *fold) boundsOf(b *ir.Builder, slice ir.Value) []ir.Value {
	if len(f.bounds) == 0 || !f.private.Recipe.IsPlain {
		return f.bounds
	}
	last := len(f.bounds) - 1
	outer := f.bounds[last].(*ir.Bounds)
	narrow := ir.Emit(b, ir.BoundsType, &ir.Bounds{
		Lower: b.Binary(ir.Add, outer.Lower, slice), Extent: ir.Index(1), Stride: outer.Stride, Length: outer.Length,
	})
	return append(slices.Clone(f.bounds[:last]), narrow)
}
