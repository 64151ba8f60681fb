package gpu

import (
	"fmt"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// guessedHeapBytes stands for a variable on the heap, and keeps a grid small enough for all of them to fit.
const guessedHeapBytes = 32 << 10

// OutlineKernels makes a function of each kernel, and runtime calls of the host's side of its launch. Afterwards the
// kernels and routines are complete.
//
//	accgo.gpu.grid %trips {                         plan_grid(@descriptor, %grid)
//	  %w = accgo.gpu.workspace %bytes               %w = workspace_allocate(blocks, %bytes)
//	  accgo.gangs { accgo.gpu.team { ... } }   =>   launch(@descriptor, %grid, {%w, ...})
//	}                                               workspace_release(%w)
func OutlineKernels(c *pass.Context) {
	for routine := range routines(c) {
		inlineScope(routine.Body, routine.At)
	}
	for k := range constructs(c) {
		body := k.function.Body
		k.eachKernelIn(body, (*code).outlineKernel)
		body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
			switch o := o.(type) {
			case *ir.Grid:
				b.Append(o.Body.Ops...)
			case *ir.Gangs, *ir.Workspace:
			default:
				b.Append(o)
			}
			return nil
		})
		body.RemoveUnused()
	}
}

// inlineScope replaces the scope at the end of a body with its ops, and its cleanup at each way out.
func inlineScope(body *ir.Region, at source.Pos) {
	scope := scopeOf(body)
	var cleanup steps
	if scope.Cleanup != nil {
		cleanup.add(func(b *ir.Builder) { b.Inline(scope.Cleanup) })
	}
	cleanup.buildAtExits(scope.Body)
	body.Remove(scope)
	b := &ir.Builder{Region: body, At: at}
	b.Append(scope.Body.Ops...)
	cleanup.build(b)
	moveInWords(body, anyWords)
	body.RemoveUnused()
}

// outlineKernel builds the function and the calls for one grid. It leaves the Grid, Gangs and Workspace ops unused.
func (g *code) outlineKernel() {
	l := g.launch
	kernel := g.newKernel()
	record := l.planGrid(kernel.Kernel.Descriptor)
	params := l.grid.Params()
	values := map[ir.Value]ir.Value{
		params.Gangs:      l.host.Load(gridField(l.host, record, abi.GridGangs)),
		params.Blocks:     l.host.Load(gridField(l.host, record, abi.GridBlocks)),
		params.WarpStart:  ir.Index(kernel.Kernel.BlockSharedBytes),
		params.WarpStride: ir.Index(kernel.Kernel.WarpSharedBytes),
	}
	for axis := range l.grid.Extents {
		values[params.Spans[axis]] = l.host.Load(gridField(l.host, record, abi.GridSpans+int64(axis)))
	}
	for _, workspace := range l.workspaces() {
		// Where a gang is a thread, the spare threads of the last block get nothing.
		count := values[params.Gangs]
		if g.scope.Team != ir.OneThread {
			count = countTeams(l.planned, workspace.Owner, values[params.Blocks], record)
		}
		values[workspace] = g.CallRuntime(l.planned, rt.WorkspaceAllocate, count, workspace.Stride)
		g.CallRuntime(l.after, rt.WorkspaceRelease, values[workspace])
	}
	l.grid.Body.Replace(values)

	inlineScope(l.gangs.Body, kernel.At)
	kernel.Body.Ops = l.gangs.Body.Ops
	if kernel.Kernel.HasAxes {
		flattenCoordinates(kernel.Body)
	}
	l.gangs.Body = &ir.Region{}
	l.spillParameters(kernel)
	g.CallRuntime(l.planned, rt.Launch, kernel.Kernel.Descriptor, record, passParameters(l.planned, kernel))
	g.remarkOnKernel()
}

func (g *code) newKernel() *ir.Function {
	grid, construct := g.launch.grid, g.function
	kernel := g.Module.AddFunction(construct.Name+".kernel", ir.FunctionOf(ir.Void), ir.DeviceCode)
	kernel.SourceName = construct.SourceName
	kernel.At = construct.At
	kernel.Devices = construct.Devices
	kernel.Kernel = &ir.Kernel{
		Descriptor:      g.Module.AddTable("accgo.kernel", abi.Words(abi.Kernel{})...),
		GangIsThread:    g.scope.Team == ir.OneThread,
		Synchronizes:    g.scope.Synchronizes,
		Reduces:         grid.Reduces,
		Reuses:          grid.Reuses,
		HasAxes:         grid.HasAxes(),
		WarpSharedBytes: roundedUp(grid.SharedBytes[ir.OneWarp], memoryAlignment),
	}
	if bytes := grid.SharedBytes[ir.OneBlock]; bytes > 0 || g.scope.UsesScratch {
		kernel.Kernel.BlockSharedBytes = scratchBytes + roundedUp(bytes, memoryAlignment)
	}
	return kernel
}

func (l *launch) workspaces() (found []*ir.Workspace) {
	for _, o := range l.grid.Body.Ops {
		if workspace, ok := o.(*ir.Workspace); ok {
			found = append(found, workspace)
		}
	}
	return found
}

func gridField(b *ir.Builder, record ir.Value, field int64) ir.Value {
	return b.Stride(b.Decay(record), ir.Index(field))
}

// planGrid asks the runtime for the size of the grid, and returns the address of the accgo_grid with its answer.
func (l *launch) planGrid(descriptor ir.Value) ir.Value {
	b := l.host
	gangs := l.gangs.Total(b)
	gangBytes, threadBytes := l.memoryNeeds()
	request := []ir.Value{
		abi.GridGangs: gangs, abi.GridTrips: l.grid.Trips, abi.GridThreads: ir.Index(l.grid.Threads),
		abi.GridGangBytes: gangBytes, abi.GridThreadBytes: threadBytes,
	}
	record := b.Temporary(ir.ArrayOf(ir.Long, abi.GridFields))
	for field, v := range request {
		b.Store(v, gridField(b, record, int64(field)))
	}
	for axis, extent := range l.grid.Extents {
		b.Store(extent, gridField(b, record, abi.GridExtents+int64(axis)))
	}
	l.CallRuntime(b, rt.PlanGrid, descriptor, record)
	return record
}

// memoryNeeds builds the bytes of device memory that each block and each thread will take.
func (l *launch) memoryNeeds() (blockBytes, threadBytes ir.Value) {
	b := l.host
	blockBytes, threadBytes = ir.Index(0), ir.Index(0)
	add := func(owner ir.Team, bytes ir.Value) {
		if owner == ir.OneBlock {
			blockBytes = b.Binary(ir.Add, blockBytes, bytes)
		} else {
			threadBytes = b.Binary(ir.Add, threadBytes, b.DivideUp(bytes, ir.Index(fixedThreads(owner))))
		}
	}
	for _, workspace := range l.workspaces() {
		add(workspace.Owner, workspace.Stride)
	}
	for _, owner := range ir.Teams {
		if l.grid.UsesHeap[owner] {
			add(owner, ir.Index(guessedHeapBytes))
		}
	}
	return blockBytes, threadBytes
}

// countTeams builds the number of teams of one size in a planned grid.
func countTeams(b *ir.Builder, team ir.Team, blocks, record ir.Value) ir.Value {
	if team == ir.OneBlock {
		return blocks
	}
	threads := b.Binary(ir.Mul, blocks, b.Load(gridField(b, record, abi.GridThreads)))
	return b.Binary(ir.Div, threads, ir.Index(fixedThreads(team)))
}

// passParameters makes parameters of the host's values that a kernel uses, and builds the list of their addresses.
func passParameters(host *ir.Builder, kernel *ir.Function) ir.Value {
	body := kernel.Body
	start := ir.NewBuilder(kernel.At)
	var passed []ir.Value
	addParameter := func(v ir.Value) ir.Value {
		t := v.Type()
		if t.Kind == ir.BoolKind {
			v = host.Convert(v, ir.Byte)
		}
		passed = append(passed, v)
		kernel.Signature.Params = append(kernel.Signature.Params, v.Type())
		return start.Convert(body.AddParam(v.Type()), t)
	}
	params := map[ir.Value]ir.Value{}
	for _, v := range body.Free() {
		re, im := host.Parts(v)
		if im != nil {
			params[v] = start.Complex(addParameter(re), addParameter(im))
		} else {
			params[v] = addParameter(v)
		}
	}
	body.Replace(params)
	body.Prepend(start.Region.Ops...)

	values := abi.Pack(host, passed...)
	var addresses []ir.Value
	for _, offset := range abi.LayOut(passed).Offsets {
		addresses = append(addresses, host.Offset(values, ir.Index(offset), ir.Void))
	}
	return abi.Pack(host, append(addresses, ir.Null)...)
}

func (g *code) remarkOnKernel() {
	gangs := g.launch.gangs
	if gangs.IsSingle() || gangs.Directive == ir.NoDirective {
		return
	}
	text := "on a GPU, each gang is a " + g.scope.Team.String()
	if bytes := g.launch.grid.SharedBytes[ir.OneBlock]; bytes > 0 {
		text += fmt.Sprintf(", and a block has %d bytes of variables in shared memory", bytes)
	}
	g.Remark(gangs.Pos(), source.RegionTopic, text)
}
