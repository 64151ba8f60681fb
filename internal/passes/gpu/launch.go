package gpu

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// defaultThreads is the runtime's size of block, which serves here to guess how many blocks have work.
const defaultThreads = 128

// blockThreads is the size of block to expect, given the size that clauses ask for or 0.
func blockThreads(asked int64) int64 {
	return min(roundedUp(cmp.Or(asked, defaultThreads), warpSize), 1<<10)
}

// guessedHeapBytes stands for a variable on the heap, and keeps a grid small enough for all of them to fit.
const guessedHeapBytes = 32 << 10

// gpuLaunch is the host's side of a kernel.
type gpuLaunch struct {
	*gpuEntry
	gangs *ir.Gangs
	// host builds what comes before the grid is planned, planned what follows that, and after what follows the launch.
	host, planned, after *ir.Builder
	// grid is the address of the accgo_grid, and gangTotal and blocks are as planned.
	grid, gangTotal, blocks ir.Value

	sharedBytes map[team]int64
	// warpStart and warpStride stand for the layout of the warps' shared memory until that is known.
	warpStart, warpStride ir.Value
	workspace             []workspaceVariable
	// kept is the variables that must outlast the kernel.
	kept     map[*ir.Alloca]bool
	reduces  bool
	usesHeap map[team]bool
}

func (l *gpuLaunch) field(b *ir.Builder, index int64) ir.Value {
	return b.Stride(b.Decay(l.grid), ir.Index(index))
}

// newHoister computes on the host what a kernel's threads all would.
func (l *gpuLaunch) newHoister(body *ir.Region) *flow.Hoister {
	hoister := flow.NewHoister(body)
	for _, private := range l.gangs.Privates {
		hoister.Inside[private] = true
	}
	return hoister
}

// launchGangs makes a kernel of an acc.gangs, and builds its launch.
func (e *gpuEntry) launchGangs(b *ir.Builder, gangs *ir.Gangs, threads int64) {
	later := func() *ir.Builder { return ir.NewBuilder(b.At) }
	unknown := ir.NewRegion(ir.Long, ir.Long).Params
	l := &gpuLaunch{
		gpuEntry: e, gangs: gangs, host: b, planned: later(), after: later(), grid: b.Temporary(ir.ArrayOf(ir.Long, abi.GridFields)),
		sharedBytes: map[team]int64{}, warpStart: unknown[0], warpStride: unknown[1], kept: map[*ir.Alloca]bool{}, usesHeap: map[team]bool{},
	}
	l.gangTotal, l.blocks = l.planned.Load(l.field(l.planned, abi.GridGangs)), l.planned.Load(l.field(l.planned, abi.GridBlocks))
	kernel := e.Module.AddFunction(e.function.Name+".kernel", ir.FunctionOf(ir.Void), ir.DeviceCode)
	kernel.SourceName, kernel.At, kernel.Devices, kernel.Kernel = e.function.SourceName, e.function.At, e.function.Devices, &ir.Kernel{}

	l.takeHostVariables()
	g := e.newCode(kernel, l.chooseTeam(threads))
	g.launch = l
	g.tileForCaches(gangs.Body, g.team, threads)
	g.isCyclic = g.team == oneThread || loops.LoneGangLoop(gangs) != nil
	dimension, trips := l.countTrips(cmp.Or(threads, defaultThreads))
	g.buildKernel(g.placeGang(dimension))
	l.finish(g, threads, trips)
}

// takeHostVariables gives the kernel its own copy of each of the host's scalars that it uses.
func (l *gpuLaunch) takeHostVariables() {
	body := l.gangs.Body
	start := ir.NewBuilder(l.host.At)
	copies := map[ir.Value]ir.Value{}
	for _, v := range body.Free() {
		if l.onHost[v] {
			copies[v] = ir.Emit(start, v.Type(), &ir.Alloca{Variable: v.(*ir.Alloca).Variable})
			start.Store(l.host.Load(v), copies[v])
		}
	}
	body.Replace(copies)
	body.Ops = append(start.Region.Ops, body.Ops...)
}

// chooseTeam settles the levels of the loops, and whether a gang is a block or a thread. It is a thread
// where that loses nothing: then the kernel is one flat loop.
func (l *gpuLaunch) chooseTeam(threads int64) team {
	gangs, body := l.gangs, l.gangs.Body
	if l.compute.Construct() == ir.Serial || threads == 1 {
		l.settleLevels(body, oneThread, nil)
		return oneThread
	}
	isBusy := l.settleLevels(body, oneBlock, nil)
	isFree, lone := ir.IsInt(gangs.Counts[0], 0), loops.LoneGangLoop(gangs)
	callsTeam := body.Contains(func(o ir.Op) bool {
		call, ok := o.(*ir.Call)
		return ok && l.needsTeam(call)
	})
	hasInnerLanes := callsTeam || slices.ContainsFunc(ir.All[*ir.Loop](body), func(loop *ir.Loop) bool {
		return loop.Level&laneLevels != 0 && loop.Level&ir.Gang == 0
	})
	mayWiden := lone != nil && lone.Level == ir.Gang && !callsTeam && keepsToItself(lone) && !lacksLaneCopies(lone) && isAllOf(lone, body)
	isCached := !hasInnerLanes && lone != nil && (mayWiden || lone.Level&ir.Vector != 0) && l.planTiles(lone, oneBlock, threads).pays()
	switch {
	case !hasInnerLanes && isFree && !isCached:
		l.settleLevels(body, oneThread, nil)
		return oneThread
	case !hasInnerLanes && mayWiden:
		lone.Level |= ir.Vector
	case !isBusy:
		return oneThread
	case mayWiden && hasShortRows(lone, threads) && !reducesThroughAddress(lone) && !cachesForBlock(lone):
		lone.Level |= ir.Worker
	}
	return oneBlock
}

// isAllOf reports whether a body has no effect but through one loop, so that nothing can tell its gangs apart.
func isAllOf(loop *ir.Loop, body *ir.Region) bool {
	return !slices.ContainsFunc(body.Ops, func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Store:
			_, isLocal := o.Address.(*ir.Alloca)
			return !isLocal
		case *ir.Private:
			return false
		}
		return o != ir.Op(loop) && !ir.IsPure(o)
	})
}

// hasShortRows reports whether the vector loops in a gang loop suit a warp better than a block. Those
// whose length varies are taken to be short, as the rows of a sparse matrix are.
func hasShortRows(outer *ir.Loop, threads int64) bool {
	hoister := flow.NewHoister(outer.Body)
	return !slices.ContainsFunc(ir.All[*ir.Loop](outer.Body), func(loop *ir.Loop) bool {
		trips, isKnown := constantTrips(loop)
		isLong := threads != warpSize && !(isKnown && trips <= 2*warpSize) && len(loop.Dimensions) > 0 && hoister.Can(loop.Dimensions[0].Count)
		return loop.Level&ir.Worker != 0 || loop.Level&ir.Vector != 0 && isLong
	})
}

// countTrips returns the outermost dimension whose gangs share work, and how many of them can have some.
func (l *gpuLaunch) countTrips(threads int64) (dimension int, trips ir.Value) {
	b, hoister := l.host, l.newHoister(l.gangs.Body)
	dimension, trips = 1, ir.Index(1)
	l.gangs.Body.Walk(func(o ir.Op) bool {
		dimension = max(dimension, loops.GangDimensionOf(o))
		return true
	})
	l.gangs.Body.Walk(func(o ir.Op) bool {
		if loops.GangDimensionOf(o) != dimension {
			return true
		}
		count := ir.Index(1 << 31)
		if loop, ok := o.(*ir.Loop); ok && !slices.ContainsFunc(loop.Dimensions, func(d ir.Dimension) bool { return !hoister.Can(d.Count) }) {
			count = ir.Index(1)
			for _, d := range loop.Dimensions {
				count = b.Binary(ir.Mul, count, hoister.Hoist(b, d.Count))
			}
			count = b.DivideUp(count, ir.Index(map[team]int64{oneThread: threads, oneWarp: max(threads/warpSize, 1), oneBlock: 1}[oneBlock.inside(loop)]))
		}
		trips = b.Larger(trips, count)
		return true
	})
	return dimension, trips
}

// placeGang works out the gang's place, and returns its number among all. Gangs that the runtime chooses go in one dimension.
func (g *gpuCode) placeGang(dimension int) (number ir.Value) {
	l, b := g.launch, g.top
	if l.gangs.IsSingle() {
		number = ir.Index(0)
	} else {
		number = teamNumber(b, g.team)
		isGiven := l.planned.Compare(ir.Greater, l.gangs.Counts[0], ir.Index(0))
		for i, given := range l.gangs.Counts {
			g.gangCount[i] = l.planned.Select(isGiven, l.planned.Larger(given, ir.Index(1)), map[bool]ir.Value{false: ir.Index(1), true: l.gangTotal}[i == dimension-1])
		}
		if g.gangIndex[0] = number; !ir.IsInt(g.gangCount[1], 1) || !ir.IsInt(g.gangCount[2], 1) {
			indexes := b.Delinearize(number, []ir.Value{g.gangCount[2], g.gangCount[1], g.gangCount[0]})
			g.gangIndex = [3]ir.Value{indexes[2], indexes[1], indexes[0]}
		}
	}
	if ir.Has[*ir.GangInfo](l.gangs.Body) {
		pass.BindGangInfo(l.gangs.Body, b.Convert(abi.Pack(b, slices.Concat(g.gangIndex[:], g.gangCount[:])...), ir.GangInfoType))
	}
	return number
}

// buildKernel puts the gang's copies around the body, and maps the whole.
func (g *gpuCode) buildKernel(number ir.Value) {
	l, gangs := g.launch, g.launch.gangs
	own := gangs.Body.Defined()
	for _, private := range gangs.Privates {
		own[private] = true
	}
	for _, private := range ir.All[*ir.Private](gangs.Body) {
		// Said on the host, the message is the same on every device.
		if hoister := l.newHoister(gangs.Body); len(private.Bounds) > 0 && hoister.Can(private.Bounds...) && slices.Contains(gangs.Body.Ops, ir.Op(private)) {
			early := *private
			early.Bounds = nil
			for _, bounds := range private.Bounds {
				early.Bounds = append(early.Bounds, hoister.Hoist(l.host, bounds))
			}
			g.CheckExtents(l.host, &early, gangs.Source)
		}
	}
	g.expandCopies(gangs.Body, g.team, func(operand ir.Operand) bool { return gangs.IsSingle() || pass.IsOwnStorage(operand, own) })

	r := &gangReductions{gpuCode: g, number: number}
	r.first, r.begin, r.end, r.final = g.newBuilder(), g.newBuilder(), g.newBuilder(), g.newBuilder()
	copies := map[ir.Value]ir.Value{}
	for _, private := range flow.PrivatesOf(gangs) {
		if g.CheckExtents(l.host, private, gangs.Source); ir.IsReduction(private) {
			copies[private] = r.add(private)
		} else {
			copies[private] = fillCopy(r.begin, private, gangs.Body)
		}
	}
	r.finishTables()
	gangs.Body.Replace(copies)
	b := r.first
	isActive := ir.Truth(true)
	if g.team == oneThread && !gangs.IsSingle() {
		isActive = b.Compare(ir.Less, number, l.gangTotal)
	}
	b.If(isActive, func() { b.Append(slices.Concat(r.begin.Region.Ops, gangs.Body.Ops, r.end.Region.Ops)...) }, nil)
	b.Append(r.final.Region.Ops...)
	body := b.Region
	l.closeOverHost(body)
	body.RemoveUnused()
	l.markReadOnly(body)
	g.expandCaches(body, g.team)
	g.placeVariables(body)
	g.runInTeams(body)
	g.complete(body)
}

func (g *gpuCode) newBuilder() *ir.Builder {
	return ir.NewBuilder(g.launch.host.At)
}

// closeOverHost copies in the host's scalars that recipes have brought into a body.
func (l *gpuLaunch) closeOverHost(body *ir.Region) {
	l.gangs.Body = body
	l.takeHostVariables()
}

// finish plans the grid, allocates the workspace, and launches the kernel.
func (l *gpuLaunch) finish(g *gpuCode, threads int64, trips ir.Value) {
	b, kernel := l.host, g.function
	blockBytes, warpBytes := int64(0), roundedUp(l.sharedBytes[oneWarp], memoryAlignment)
	if g.usesScratch || l.sharedBytes[oneBlock] > 0 {
		blockBytes = scratchBytes + roundedUp(l.sharedBytes[oneBlock], memoryAlignment)
	}
	descriptor := l.Module.AddTable("accgo.kernel", abi.Words(abi.Kernel{})...)
	*kernel.Kernel = ir.Kernel{
		Descriptor: descriptor, GangIsThread: g.team == oneThread, Synchronizes: g.synchronizes, Reduces: l.reduces,
		BlockSharedBytes: blockBytes, WarpSharedBytes: warpBytes,
	}

	counts := l.gangs.Counts
	fields := []ir.Value{b.Binary(ir.Mul, b.Binary(ir.Mul, counts[0], counts[1]), counts[2]), trips, ir.Index(threads), ir.Index(0), ir.Index(0)}
	need := func(owner team, bytes ir.Value) {
		field := map[bool]int{false: abi.GridThreadBytes, true: abi.GridGangBytes}[owner == oneBlock]
		fields[field] = b.Binary(ir.Add, fields[field], b.DivideUp(bytes, ir.Index(max(map[team]int64{oneWarp: warpSize}[owner], 1))))
	}
	for _, variable := range l.workspace {
		need(variable.owner, variable.stride)
	}
	for _, owner := range []team{oneThread, oneWarp, oneBlock} {
		if l.usesHeap[owner] {
			need(owner, ir.Index(guessedHeapBytes))
		}
	}
	for i, v := range fields {
		b.Store(v, l.field(b, int64(i)))
	}
	l.CallRuntime(b, rt.PlanGrid, descriptor, l.grid)
	b.Append(l.planned.Region.Ops...)

	known := map[ir.Value]ir.Value{l.warpStart: ir.Index(blockBytes), l.warpStride: ir.Index(warpBytes)}
	for _, variable := range l.workspace {
		count := l.blocks
		if g.team == oneThread {
			count = l.gangTotal
		} else if variable.owner != oneBlock {
			count = b.Binary(ir.Div, b.Binary(ir.Mul, count, b.Load(l.field(b, abi.GridThreads))), ir.Index(max(map[team]int64{oneWarp: warpSize}[variable.owner], 1)))
		}
		known[variable.base] = l.CallRuntime(b, rt.WorkspaceAllocate, count, variable.stride)
		l.CallRuntime(l.after, rt.WorkspaceRelease, known[variable.base])
	}
	kernel.Body.Replace(known)
	l.CallRuntime(b, rt.Launch, descriptor, l.grid, passParameters(b, kernel))
	b.Append(l.after.Region.Ops...)
	l.remarkOn(g)
}

func (l *gpuLaunch) remarkOn(g *gpuCode) {
	if l.gangs.Pos() == 0 || l.gangs.IsSingle() || l.gangs.Directive == ir.NoDirective {
		return
	}
	text := "on a GPU, each gang is a thread"
	if g.team == oneBlock {
		text = "on a GPU, each gang is a block"
	}
	if bytes := l.sharedBytes[oneBlock]; bytes > 0 {
		text += fmt.Sprintf(", and a block has %d bytes of variables in shared memory", bytes)
	}
	l.Remark(l.gangs.Pos(), source.RegionTopic, text)
}

// passParameters makes parameters of the host's values that a kernel uses, and builds the list of their addresses.
func passParameters(b *ir.Builder, kernel *ir.Function) ir.Value {
	body := kernel.Body
	start := ir.NewBuilder(kernel.At)
	var passed []ir.Value
	pass := func(v ir.Value) ir.Value {
		t := v.Type()
		if t.Kind == ir.BoolKind {
			v = b.Convert(v, ir.Byte)
		}
		passed, kernel.Signature.Params = append(passed, v), append(kernel.Signature.Params, v.Type())
		return start.Convert(body.AddParam(v.Type()), t)
	}
	params := map[ir.Value]ir.Value{}
	for _, v := range body.Free() {
		if re, im := b.Parts(v); im != nil {
			params[v] = start.Complex(pass(re), pass(im))
		} else {
			params[v] = pass(v)
		}
	}
	body.Replace(params)
	body.Ops = append(start.Region.Ops, body.Ops...)

	values := abi.Pack(b, passed...)
	var addresses []ir.Value
	for _, offset := range abi.LayOut(passed).Offsets {
		addresses = append(addresses, b.Offset(values, ir.Index(offset), ir.Void))
	}
	return abi.Pack(b, append(addresses, ir.Null)...)
}
