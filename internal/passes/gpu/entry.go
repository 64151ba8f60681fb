package gpu

import (
	"cmp"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// gpuEntry is the function of a compute construct, which runs on the host. It keeps the control flow and
// the scalars around the launches. What touches the device's memory in between becomes a kernel of one
// thread, or is fetched if it only reads variables.
type gpuEntry struct {
	*gpuMapper
	function *ir.Function
	compute  *ir.Compute
	uses     flow.Uses
	// onHost is the variables that the host keeps, and that kernels get the values of.
	onHost map[ir.Value]bool
	// pointers gives what is known of each pointer in the block of arguments.
	pointers map[ir.Value]*ir.DevicePointer
	top      *ir.Builder
	// held is the slots with the addresses of device memory that lasts until the function returns.
	held []ir.Value
}

func (m *gpuMapper) mapEntry(function *ir.Function, compute *ir.Compute) {
	body := function.Body
	e := &gpuEntry{
		gpuMapper: m, function: function, compute: compute, onHost: map[ir.Value]bool{}, pointers: map[ir.Value]*ir.DevicePointer{},
		top: ir.NewBuilder(function.At),
	}
	e.findPointers()
	e.siftCaches()
	ir.Expand(body, func(b *ir.Builder, gangs *ir.Gangs) ir.Value {
		e.prepareLaunch(b, gangs)
		return nil
	})
	e.expandOuterLoops(body)
	e.keepHostProbes()
	e.findHostVariables()
	e.region(body)
	e.top.Append(body.Ops...)
	for _, memory := range e.held {
		e.releaseWorkspace(e.top, memory)
	}
	body.Ops = e.top.Region.Ops
	body.RemoveUnused()
}

func (e *gpuEntry) findPointers() {
	offsets := abi.LayOut(e.compute.Arguments).Offsets
	for _, load := range ir.All[*ir.Load](e.function.Body) {
		if !e.isArgument(load) {
			continue
		}
		offset := int64(0)
		for address := load.Address; address != nil; address = flow.Base(address) {
			if stride, ok := address.(*ir.PtrStride); ok {
				offset, _ = ir.AsInt(stride.Index)
			}
		}
		if pointer, ok := e.compute.Arguments[slices.Index(offsets, offset)].(*ir.DevicePointer); ok {
			e.pointers[load] = pointer
		}
	}
}

func (e *gpuEntry) isArgument(load *ir.Load) bool {
	return flow.Root(load.Address) == ir.Value(e.function.Body.Params[0])
}

// prepareLaunch does what changes the code before a launch.
func (e *gpuEntry) prepareLaunch(b *ir.Builder, gangs *ir.Gangs) {
	e.flattenNests(gangs.Body, loops.LoneGangLoop(gangs))
	if !gangs.IsSingle() {
		hoister := pass.LaunchHoister(gangs)
		pass.LiftReductions(b, gangs, hoister)
	}
	b.Append(gangs)
}

func hasLaunch(o ir.Op) bool { return ir.Has[*ir.Gangs](flow.Alone(o)) }

// expandOuterLoops makes ordinary loops of those around launches. It moves every other private copy,
// with its bounds, to just before its construct, so that no stretch ends between them.
func (e *gpuEntry) expandOuterLoops(region *ir.Region) {
	if region == nil {
		return
	}
	ops := region.Ops
	region.Ops = nil
	b := &ir.Builder{Region: region}
	for _, o := range ops {
		if _, isPrivate := o.(*ir.Private); isPrivate {
			continue
		}
		b.At = o.Pos()
		loop, isLoop := o.(*ir.Loop)
		if isLoop && hasLaunch(loop) {
			copies := map[ir.Value]ir.Value{}
			for _, private := range flow.PrivatesOf(loop) {
				if e.CheckExtents(b, private, loop.Source); ir.IsReduction(private) {
					copies[private] = private.Var
				} else {
					copies[private] = fillCopy(b, private, loop.Body)
				}
			}
			loop.Body.Replace(copies)
			e.expandOuterLoops(loop.Body)
			iterateInOrder(b, loop, nil)
			continue
		}
		for _, private := range flow.PrivatesOf(o) {
			for i, bounds := range private.Bounds {
				private.Bounds[i] = ir.CloneOp(bounds.(ir.Op), map[ir.Value]ir.Value{})
				b.Append(private.Bounds[i].(ir.Op))
			}
			b.Append(private)
		}
		if _, isLaunch := o.(*ir.Gangs); !isLaunch && !isLoop {
			for _, inner := range o.Regions() {
				e.expandOuterLoops(inner)
			}
		}
		b.Append(o)
	}
}

// keepHostProbes leaves each accgo.readable that steers a launch, and so runs on the host.
func (e *gpuEntry) keepHostProbes() {
	body := e.function.Body
	if !slices.ContainsFunc(body.Ops, hasLaunch) {
		failProbes(body)
	}
	for _, loop := range ir.All[*ir.Loop](body) {
		failProbes(loop.Body)
	}
	for _, gangs := range ir.All[*ir.Gangs](body) {
		failProbes(gangs.Body)
	}
}

// failProbes is for code on a GPU, which cannot ask what memory there is.
func failProbes(region *ir.Region) {
	ir.Expand(region, func(*ir.Builder, *ir.Readable) ir.Value { return ir.Truth(false) })
}

func hasProbe(o ir.Op) bool { return ir.Has[*ir.Readable](flow.Alone(o)) }

// findHostVariables picks the plain scalars that no launch writes.
func (e *gpuEntry) findHostVariables() {
	body := e.function.Body
	body.RemoveUnused()
	e.uses = flow.UsesIn(body)
	launched := map[ir.Value]bool{}
	for _, gangs := range ir.All[*ir.Gangs](body) {
		for v := range gangs.Body.Defined() {
			launched[v] = true
		}
	}
	for _, variable := range ir.All[*ir.Alloca](body) {
		e.onHost[variable] = !launched[variable] && e.uses.IsPlainScalar(variable) && !slices.ContainsFunc(e.uses[variable], func(user ir.Op) bool {
			_, isStore := user.(*ir.Store)
			return isStore && launched[user] || ir.IsReduction(user) && !user.(*ir.Private).IsSectionOfPointer()
		})
	}
}

func (e *gpuEntry) standingOf(o ir.Op) standing {
	variable, isVariable := o.(*ir.Alloca)
	if isVariable && !e.onHost[variable] || hasLaunch(o) || hasProbe(o) || e.isForLaunch(o) || breaksStructure(o, e.function.Body) {
		return dividing
	}
	if flow.Alone(o).Contains(e.needsDevice) {
		return confined
	}
	return anywhere
}

func (e *gpuEntry) isForLaunch(o ir.Op) bool {
	_, isPrivate := o.(*ir.Private)
	return isPrivate && slices.ContainsFunc(e.uses[o], func(user ir.Op) bool { _, ok := user.(*ir.Gangs); return ok })
}

func (e *gpuEntry) needsDevice(o ir.Op) bool {
	// The device has its own address for each symbol.
	isSymbol := func(v ir.Value) bool { _, ok := v.(ir.Symbol); return ok }
	if slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return isSymbol(*place) }) ||
		slices.ContainsFunc(o.Regions(), func(r *ir.Region) bool { return r != nil && isSymbol(r.Result) }) {
		return true
	}
	switch o := o.(type) {
	case *ir.Load:
		return !e.onHost[o.Address] && !e.isArgument(o)
	case *ir.Store:
		return !e.onHost[o.Address]
	case *ir.Alloca:
		return !e.onHost[o]
	case *ir.If, *ir.For, *ir.Switch, *ir.Case, *ir.Break, *ir.Continue, *ir.Label, *ir.Goto:
		return false
	case *ir.GangInfo:
		return true
	}
	return !ir.IsPure(o)
}

func (e *gpuEntry) region(region *ir.Region) {
	if region == nil {
		return
	}
	ops := region.Ops
	b := &ir.Builder{Region: &ir.Region{}}
	standingOf := e.standingOf
	if region == e.function.Body && !slices.ContainsFunc(ops, hasLaunch) {
		// With no launch to steer, one kernel does all but read the arguments.
		first := slices.IndexFunc(ops, func(o ir.Op) bool { return e.standingOf(o) != anywhere })
		standingOf = func(o ir.Op) standing {
			return map[bool]standing{true: confined}[first >= 0 && slices.Index(ops, o) >= first]
		}
	}
	eachStretch(ops, standingOf, func(first, end int) {
		b.At = ops[first].Pos()
		h := newHandover(ops, first, end, region.Result, func(v ir.Value) bool { return e.onHost[v] }, e.uses)
		if len(h.rest.Ops) == 0 && region == e.function.Body {
			h.scalars = nil
		}
		b.Append(h.variables...)
		region.Result = h.accept(b, e.onDevice(b, h))
	}, func(o ir.Op, s standing) {
		b.At = o.Pos()
		switch o := o.(type) {
		case *ir.Private:
		case *ir.Gangs:
			e.launchGangs(b, o, e.threadsAsked())
		case *ir.Alloca:
			if e.onHost[o] {
				b.Append(o)
			} else {
				(&ir.Region{Ops: ops}).Replace(map[ir.Value]ir.Value{o: e.deviceVariable(b, o)})
			}
		default:
			for _, inner := range o.Regions() {
				if s == dividing {
					e.region(inner)
				}
			}
			b.Append(o)
		}
	})
	region.Ops = b.Region.Ops
}

// onDevice runs a stretch, and returns its outputs as the host has them.
func (e *gpuEntry) onDevice(b *ir.Builder, h *handover) (received []ir.Value) {
	if e.onlyReads(h.body) {
		ir.Expand(h.body, func(b *ir.Builder, load *ir.Load) ir.Value {
			if !e.needsDevice(load) {
				b.Append(load)
				return nil
			}
			fetched := b.Temporary(load.Type())
			e.CallRuntime(b, rt.Fetch, fetched, load.Address, ir.Index(load.Type().Size()))
			load.Address, load.Access = fetched, ir.Access{}
			b.Append(load)
			return nil
		})
		b.Append(h.body.Ops...)
		return h.outputs(b)
	}
	kernel := &ir.Builder{Region: h.body, At: b.At}
	outputs := h.outputs(kernel)
	layout := abi.LayOut(outputs)
	var memory ir.Value
	if len(outputs) > 0 {
		memory = e.CallRuntime(b, rt.WorkspaceAllocate, ir.Index(1), ir.Index(layout.Size))
	}
	for i, v := range outputs {
		kernel.Store(v, kernel.Offset(memory, ir.Index(layout.Offsets[i]), v.Type()))
	}
	e.launchGangs(b, e.newGangs(b, ir.Index(1), h.body), e.threadsAsked())
	if len(outputs) == 0 {
		return nil
	}
	fetched := b.Temporary(ir.ArrayOf(ir.Byte, layout.Size).Aligned(layout.Align))
	e.CallRuntime(b, rt.Fetch, fetched, memory, ir.Index(layout.Size))
	e.CallRuntime(b, rt.WorkspaceRelease, memory)
	for i, v := range outputs {
		received = append(received, b.Load(b.Offset(fetched, ir.Index(layout.Offsets[i]), v.Type())))
	}
	return received
}

// onlyReads reports whether a stretch needs the device only for the values of some of the host's variables.
func (e *gpuEntry) onlyReads(stretch *ir.Region) bool {
	return !stretch.Contains(func(o ir.Op) bool {
		load, ok := o.(*ir.Load)
		// A pointer to absent data has to fault on the device, which says what it is.
		return e.needsDevice(o) && (!ok || !ir.IsPure(load) || e.pointers[load.Address] == nil || !e.pointers[load.Address].IsObject)
	})
}

// newGangs makes a launch that is to be mapped at once, and so is in no region.
func (e *gpuEntry) newGangs(b *ir.Builder, count ir.Value, body *ir.Region) *ir.Gangs {
	return ir.Do(ir.NewBuilder(b.At), &ir.Gangs{Source: e.compute.Source, Counts: [3]ir.Value{count, ir.Index(1), ir.Index(1)}, Body: body})
}

// deviceVariable gives a variable device memory. Declaring it again ends the last instance.
func (e *gpuEntry) deviceVariable(b *ir.Builder, variable *ir.Alloca) ir.Value {
	t, memory := variable.Type().Elem, e.top.Slot(ir.Null)
	if e.held = append(e.held, memory); variable.Bytes == nil {
		b = e.top
	} else {
		e.releaseWorkspace(b, memory)
	}
	bytes := b.Convert(cmp.Or(variable.Bytes, ir.Index(t.Size())), ir.Long)
	b.Store(e.CallRuntime(b, rt.WorkspaceAllocate, ir.Index(1), paddedSize(b, bytes, t)), memory)
	return aligned(b, b.Load(memory), t)
}

func (e *gpuEntry) releaseWorkspace(b *ir.Builder, memory ir.Value) {
	b.If(b.Convert(b.Load(memory), ir.Bool), func() { e.CallRuntime(b, rt.WorkspaceRelease, b.Load(memory)) }, nil)
}

// threadsAsked is the size of block that num_workers and vector_length come to, where they are constants, or 0.
func (e *gpuEntry) threadsAsked() int64 {
	workers, lanes := e.sizeOf(e.compute.NumWorkers), e.sizeOf(e.compute.VectorLength)
	if workers > 0 {
		return workers * cmp.Or(lanes, warpSize)
	}
	return lanes
}

func (e *gpuEntry) sizeOf(clause ir.Value) int64 {
	if choice, ok := clause.(*ir.Select); ok {
		if test, ok := choice.Condition.(*ir.OnDevice); ok && test.Kinds&e.function.Devices != 0 {
			return e.sizeOf(choice.Then)
		} else if ok {
			return e.sizeOf(choice.Else)
		}
	}
	size, _ := ir.AsInt(clause)
	return min(size, 1<<10)
}
