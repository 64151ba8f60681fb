package gpu

import (
	"cmp"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

const (
	// A GPU reserves a stack for every thread that it could hold, so large variables go elsewhere.
	kernelStackVariable  = 4 << 10
	routineStackVariable = 16 << 10
	// These are the bytes of shared memory for the variables of a block, and of each warp.
	blockSharedBudget = 24 << 10
	warpSharedBudget  = 2 << 10
	// memoryAlignment is that of shared memory, the workspace and the heap.
	memoryAlignment = 64
)

// PlaceVariables decides where each variable lives that is more than a scalar in registers: on the thread's stack,
// in shared memory, in the launch's workspace if the host can compute its size, or else on the heap.
//
//	accgo.gangs {                              %base = accgo.gpu.workspace %n {owner = "block"}
//	  accgo.gpu.team {team = "block"} {        accgo.gangs {
//	    %small = cir.alloca              =>      %small = accgo.gpu.shared + 1024
//	    %large = cir.alloca %n                   %large = %base + block * %n
//	                                             accgo.gpu.team {team = "block"} {
func PlaceVariables(c *pass.Context) {
	eachCode(c, func(g *code) {
		body := g.scope.Body
		p := &placer{code: g, owners: map[ir.Op]ir.Team{}}
		p.findOwners(newClassifier(body), body, g.scope.Team)
		if g.launch != nil {
			p.hoister = g.launch.newHoister()
		} else if p.hasTeamVariable() {
			g.leaveToFirstThread()
			return
		}
		body.Rewrite(p.place)
	})
}

type placer struct {
	*code
	// owners gives the team that shares each variable or allocation. The rest belong to one thread.
	owners map[ir.Op]ir.Team
	// hoister is nil in a routine.
	hoister *flow.Hoister
}

func (p *placer) findOwners(classes *classifier, region *ir.Region, team ir.Team) {
	if region == nil || team == ir.OneThread {
		return
	}
	for _, o := range region.Ops {
		switch o := o.(type) {
		case *ir.Alloca, *ir.Allocate:
			if !classes.scalars[o] {
				p.owners[o] = team
			}
		case *ir.Loop:
			p.findOwners(classes, o.Body, team.Inside(o))
		default:
			if classes.of(o) == boundary {
				for _, inner := range o.Regions() {
					p.findOwners(classes, inner, team)
				}
			}
		}
	}
}

func (p *placer) hasTeamVariable() bool {
	for o := range p.owners {
		if ir.Is[*ir.Alloca](o) {
			return true
		}
	}
	return false
}

// leaveToFirstThread makes a team version call the routine for one thread. A routine has no shared memory of its own.
func (g *code) leaveToFirstThread() {
	routine := g.function
	routine.Body.Ops = nil
	b := &ir.Builder{Region: routine.Body, At: routine.At}
	result := b.Call(routine.SingleThreadVersion, ir.Values(routine.Body.Params)...)
	if result.Type().Kind != ir.VoidKind {
		ir.Do(b, &ir.Return{Value: result})
	}
	wrapInScope(routine.Body, routine.Team)
}

func (p *placer) place(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Alloca:
		return p.placeVariable(b, o)
	case *ir.Allocate:
		return p.allocateOnHeap(b, o)
	case *ir.Release:
		p.releaseToHeap(b, o)
	default:
		b.Append(o)
	}
	return nil
}

// placeVariable returns a variable's address, or keeps it on the stack and returns nil.
func (p *placer) placeVariable(b *ir.Builder, variable *ir.Alloca) ir.Value {
	owner, t := p.owners[variable], variable.Type().Elem
	bytes := cmp.Or(variable.Bytes, ir.Index(t.Size()))
	size, isConstant := ir.AsInt(bytes)
	switch {
	case owner == ir.OneThread && variable.Bytes == nil && size <= p.stackLimit() && !variable.OutlastsKernel:
		b.Append(variable)
		return nil
	case p.launch == nil || !p.hoister.Can(bytes):
		return aligned(b, p.onHeap(b, owner, paddedSize(b, b.Convert(bytes, ir.Long), t)), t)
	case isConstant && !variable.OutlastsKernel && p.launch.fitsShared(owner, size, t):
		return p.allocateShared(owner, size, t)
	}
	return p.inWorkspace(owner, bytes, t)
}

func (p *placer) stackLimit() int64 {
	if p.launch != nil {
		return kernelStackVariable
	}
	return routineStackVariable
}

func (p *placer) inWorkspace(owner ir.Team, bytes ir.Value, t *ir.Type) ir.Value {
	host, b := p.launch.host, p.prologue
	stride := paddedSize(host, host.Convert(p.hoister.Hoist(host, bytes), ir.Long), t)
	base := ir.Emit(p.launch.planned, ir.Address, &ir.Workspace{Stride: stride, Owner: owner})
	return aligned(b, b.Offset(base, b.Binary(ir.Mul, teamNumber(b, owner), stride), ir.Byte), t)
}

// paddedSize leaves room to align an object, and keeps the next one aligned as this one is.
func paddedSize(b *ir.Builder, bytes ir.Value, t *ir.Type) ir.Value {
	if t.Align() > memoryAlignment {
		bytes = b.Binary(ir.Add, bytes, ir.Index(t.Align()))
	}
	unit := ir.Index(max(t.Align(), copyAlignment))
	return b.Binary(ir.Mul, b.DivideUp(bytes, unit), unit)
}

// aligned returns the address of an object in memory of its padded size.
func aligned(b *ir.Builder, memory ir.Value, t *ir.Type) ir.Value {
	gap := ir.Index(0)
	if t.Align() > memoryAlignment {
		gap = b.Binary(ir.And, b.Binary(ir.Sub, gap, b.Convert(memory, ir.Long)), ir.Index(t.Align()-1))
	}
	return b.Offset(memory, gap, t)
}

var sharedBudgets = [...]int64{ir.OneWarp: warpSharedBudget, ir.OneBlock: blockSharedBudget}

// sharedRoom returns the bytes of shared memory that a team has left.
func (l *launch) sharedRoom(owner ir.Team) int64 {
	return sharedBudgets[owner] - l.grid.SharedBytes[owner]
}

func (l *launch) fitsShared(owner ir.Team, size int64, t *ir.Type) bool {
	return owner != ir.OneThread && t.Align() <= memoryAlignment && size >= 0 && size <= l.sharedRoom(owner)
}

// allocateShared returns the address of a new variable in shared memory. That starts with the scratch slots. Then
// come the block's variables, and then those of each warp.
func (g *code) allocateShared(owner ir.Team, size int64, t *ir.Type) ir.Value {
	grid, b := g.launch.grid, g.prologue
	start := roundedUp(grid.SharedBytes[owner], t.Align())
	grid.SharedBytes[owner] = start + size
	if owner == ir.OneBlock {
		return sharedMemory(b, ir.Index(scratchBytes+start), t)
	}
	warp, _ := placeIn(b, ir.OneBlock, ir.OneWarp)
	ownStart := b.Binary(ir.Add, grid.Params().WarpStart, b.Binary(ir.Mul, warp, grid.Params().WarpStride))
	return sharedMemory(b, b.Binary(ir.Add, ownStart, ir.Index(start)), t)
}

func (p *placer) noteHeapUse(owner ir.Team) {
	if p.launch != nil {
		p.launch.grid.UsesHeap[owner] = true
	}
}

// onHeap keeps a variable's memory until the function returns, so that a loop allocates only when it needs more.
// For a team, the first thread alone allocates, and holds the memory.
func (p *placer) onHeap(b *ir.Builder, owner ir.Team, bytes ir.Value) ir.Value {
	p.noteHeapUse(owner)
	memory, capacity := p.prologue.Slot(ir.Null), p.prologue.Slot(ir.Index(-1))
	p.scope.Cleanup = b.Into(cmp.Or(p.scope.Cleanup, &ir.Region{}), func() {
		if owner != ir.OneThread {
			p.barrier(b, ir.OneBlock)
		}
		p.CallRuntime(b, rt.SharedRelease, b.Load(memory))
	})
	grown := b.Yielding(func() ir.Value {
		p.CallRuntime(b, rt.SharedRelease, b.Load(memory))
		b.Store(b.Larger(bytes, b.Binary(ir.Mul, b.Load(capacity), ir.Index(2))), capacity)
		b.Store(p.CallRuntime(b, rt.SharedAllocate, b.Load(capacity)), memory)
		return b.Load(memory)
	})
	mustGrow := b.Compare(ir.Greater, bytes, b.Load(capacity))
	return b.Ternary(mustGrow, grown, b.Yielding(func() ir.Value { return b.Load(memory) }))
}

// allocateOnHeap serves a recipe that runs as written. A type that needs more alignment than the heap gives has the
// heap's address stored just before it.
func (p *placer) allocateOnHeap(b *ir.Builder, o *ir.Allocate) ir.Value {
	p.noteHeapUse(p.owners[o])
	t, bytes := o.Type().Elem, b.Convert(o.Bytes, ir.Long)
	if t.Align() <= memoryAlignment {
		return b.Convert(p.CallRuntime(b, rt.SharedAllocate, bytes), o.Type())
	}
	header := ir.Index(memoryAlignment)
	memory := p.CallRuntime(b, rt.SharedAllocate, b.Binary(ir.Add, paddedSize(b, bytes, t), header))
	object := aligned(b, b.Offset(memory, header, ir.Byte), t)
	storePunned(b, memory, heapAddressSlot(b, object))
	return object
}

func (p *placer) releaseToHeap(b *ir.Builder, o *ir.Release) {
	memory := o.Memory
	if memory.Type().Elem.Align() > memoryAlignment {
		memory = loadPunned(b, heapAddressSlot(b, memory))
	}
	p.CallRuntime(b, rt.SharedRelease, memory)
}

func heapAddressSlot(b *ir.Builder, object ir.Value) ir.Value {
	return b.Offset(object, ir.Index(-ir.Address.Size()), ir.Address)
}
