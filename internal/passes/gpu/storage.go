package gpu

import (
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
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

// workspaceVariable is a variable in device memory that the host sets aside for each team of some size.
type workspaceVariable struct {
	owner team
	// stride is computed by the host. base stands for the address until that is known.
	stride, base ir.Value
}

// placeVariables decides where each variable lives that is more than a scalar in registers: on the
// thread's stack, in shared memory, in the launch's workspace if its size is known early, or else on the heap.
func (g *gpuCode) placeVariables(body *ir.Region) {
	owners := map[*ir.Alloca]team{}
	g.newTeamwork(body).findOwners(body, g.team, owners)
	var hoister *flow.Hoister
	if g.launch != nil {
		hoister = g.launch.newHoister(body)
	}
	ir.Expand(body, func(b *ir.Builder, o *ir.Alloca) ir.Value {
		owner, t := owners[o], o.Type().Elem
		bytes, stackLimit := ir.Index(t.Size()), int64(routineStackVariable)
		if o.Bytes != nil {
			bytes = o.Bytes
		}
		if g.launch != nil {
			stackLimit = kernelStackVariable
		}
		switch isKept := g.launch != nil && g.launch.kept[o]; {
		case owner == oneThread && o.Bytes == nil && t.Size() <= stackLimit && !isKept:
			b.Append(o)
			return nil
		case owner != oneThread && g.launch == nil:
			g.lacksMemory = true
			b.Append(o)
			return nil
		case g.launch == nil || !hoister.Can(bytes):
			return aligned(b, g.onHeap(b, owner, paddedSize(b, b.Convert(bytes, ir.Long), t)), t)
		case !isKept && g.launch.fitsShared(owner, bytes, t):
			return g.inSharedMemory(owner, bytes, t)
		}
		host := g.launch.host
		variable := workspaceVariable{owner, paddedSize(host, host.Convert(hoister.Hoist(host, bytes), ir.Long), t), ir.NewRegion(ir.Address).Params[0]}
		g.launch.workspace = append(g.launch.workspace, variable)
		return aligned(g.top, g.top.Offset(variable.base, g.top.Binary(ir.Mul, teamNumber(g.top, owner), variable.stride), ir.Byte), t)
	})
}

// findOwners gives the team that shares each variable. The rest belong to one thread.
func (w *teamwork) findOwners(region *ir.Region, t team, owners map[*ir.Alloca]team) {
	if region == nil || t == oneThread {
		return
	}
	for _, o := range region.Ops {
		switch o := o.(type) {
		case *ir.Alloca:
			if !w.scalars[o] {
				owners[o] = t
			}
		case *ir.Loop:
			w.findOwners(o.Body, t.inside(o), owners)
		default:
			if w.standingOf(o) == dividing {
				for _, inner := range o.Regions() {
					w.findOwners(inner, t, owners)
				}
			}
		}
	}
}

// paddedSize leaves room to align an object, and keeps the next one aligned as this one is.
func paddedSize(b *ir.Builder, bytes ir.Value, t *ir.Type) ir.Value {
	if t.Align() > memoryAlignment {
		bytes = b.Binary(ir.Add, bytes, ir.Index(t.Align()))
	}
	unit := ir.Index(max(t.Align(), copyAlignment))
	return b.Binary(ir.Mul, b.DivideUp(bytes, unit), unit)
}

func aligned(b *ir.Builder, memory ir.Value, t *ir.Type) ir.Value {
	gap := ir.Index(0)
	if t.Align() > memoryAlignment {
		gap = b.Binary(ir.And, b.Binary(ir.Sub, gap, b.Convert(memory, ir.Long)), ir.Index(t.Align()-1))
	}
	return b.Offset(memory, gap, t)
}

func (l *gpuLaunch) fitsShared(owner team, bytes ir.Value, t *ir.Type) bool {
	size, isKnown := ir.AsInt(bytes)
	budget := map[team]int64{oneBlock: blockSharedBudget, oneWarp: warpSharedBudget}[owner]
	return isKnown && owner != oneThread && size >= 0 && t.Align() <= memoryAlignment && l.sharedBytes[owner]+size <= budget
}

// inSharedMemory places a variable after the scratch slots. Those of the warps follow those of the block.
func (g *gpuCode) inSharedMemory(owner team, bytes ir.Value, t *ir.Type) ir.Value {
	size, _ := ir.AsInt(bytes)
	l, b := g.launch, g.top
	start := roundedUp(l.sharedBytes[owner], t.Align())
	l.sharedBytes[owner] = start + size
	if owner == oneBlock {
		return sharedMemory(b, ir.Index(scratchBytes+start), t)
	}
	warp, _ := memberOf(b, oneBlock, true)
	return sharedMemory(b, b.Binary(ir.Add, b.Binary(ir.Add, l.warpStart, b.Binary(ir.Mul, warp, l.warpStride)), ir.Index(start)), t)
}

func roundedUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// onHeap keeps a variable's memory until the function returns, so a loop allocates only when it needs
// more. For a team, the first thread alone gets there, and holds it.
func (g *gpuCode) onHeap(b *ir.Builder, owner team, bytes ir.Value) ir.Value {
	if g.launch != nil {
		g.launch.usesHeap[owner] = true
	}
	held, capacity := g.top.Slot(ir.Null), g.top.Slot(ir.Index(-1))
	g.last = append(g.last, func(b *ir.Builder) {
		if owner != oneThread {
			g.barrier(b, oneBlock)
		}
		g.CallRuntime(b, rt.SharedRelease, b.Load(held))
	})
	grown := b.Yielding(func() ir.Value {
		g.CallRuntime(b, rt.SharedRelease, b.Load(held))
		b.Store(b.Larger(bytes, b.Binary(ir.Mul, b.Load(capacity), ir.Index(2))), capacity)
		b.Store(g.CallRuntime(b, rt.SharedAllocate, b.Load(capacity)), held)
		return b.Load(held)
	})
	return b.Ternary(b.Compare(ir.Greater, bytes, b.Load(capacity)), grown, b.Yielding(func() ir.Value { return b.Load(held) }))
}
