package cpu

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// largeVariable is the size from which a local variable no longer lives on a thread's stack.
const largeVariable = 64 << 10

// Storage takes private copies, variable-length arrays and large variables from the runtime's arenas.
// A variable keeps its storage until its function returns, so a loop allocates only when it needs more.
func Storage(c *pass.Context, function *ir.Function) {
	entry := ir.NewBuilder(function.At)
	var held []ir.Value
	function.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		switch o := o.(type) {
		case *ir.Allocate:
			return alignedWithin(b, c.CallRuntime(b, arenaOf(o.Shared).allocate, padded(b, o.Bytes, o.Type())), o.Type())
		case *ir.Release:
			c.CallRuntime(b, arenaOf(o.Shared).release, allocationOf(b, o.Memory))
			return nil
		case *ir.Describe:
			if !c.Debug {
				return nil
			}
		case *ir.Alloca:
			if o.Bytes != nil || o.Type().Elem.Size() >= largeVariable {
				held = append(held, entry.Slot(ir.Number(ir.Address, 0)))
				return arenaVariable(c, b, o, held[len(held)-1], entry.Slot(ir.Index(-1)))
			}
		}
		b.Append(o)
		return nil
	})
	if len(held) == 0 {
		return
	}
	release := func(b *ir.Builder) {
		for _, memory := range slices.Backward(held) {
			releaseHeld(c, b, memory)
		}
	}
	function.Body.BeforeExits(release)
	entry.Append(function.Body.Ops...)
	release(entry)
	function.Body.Ops = entry.Region.Ops
}

func releaseHeld(c *pass.Context, b *ir.Builder, memory ir.Value) {
	b.If(b.Convert(b.Load(memory), ir.Bool), func() { c.CallRuntime(b, rt.ScratchRelease, b.Load(memory)) }, nil)
}

func arenaVariable(c *pass.Context, b *ir.Builder, variable *ir.Alloca, memory, capacity ir.Value) ir.Value {
	bytes := ir.Index(variable.Type().Elem.Size())
	if variable.Bytes != nil {
		bytes = b.Convert(variable.Bytes, ir.Long)
	}
	b.If(b.Compare(ir.Greater, bytes, b.Load(capacity)), func() {
		releaseHeld(c, b, memory)
		// Doubling bounds what out-of-turn releases leave behind in the arena.
		b.Store(b.Larger(bytes, b.Binary(ir.Mul, b.Load(capacity), ir.Index(2))), capacity)
		b.Store(c.CallRuntime(b, rt.ScratchAllocate, padded(b, b.Load(capacity), variable.Type())), memory)
	}, nil)
	address := alignedWithin(b, b.Load(memory), variable.Type())
	if c.Debug && variable.Variable != nil {
		ir.Do(b, &ir.Describe{Address: address, Variable: variable.Variable})
	}
	return address
}

// arenaAlignment is that of the runtime's storage. A type that needs more starts further in, after
// the address that the runtime gave.
const arenaAlignment = 64

func padded(b *ir.Builder, bytes ir.Value, pointer *ir.Type) ir.Value {
	if align := pointer.Elem.Align(); align > arenaAlignment {
		return b.Binary(ir.Add, bytes, ir.Index(align))
	}
	return bytes
}

func alignedWithin(b *ir.Builder, memory ir.Value, pointer *ir.Type) ir.Value {
	align := pointer.Elem.Align()
	if align <= arenaAlignment {
		return b.Convert(memory, pointer)
	}
	gap := b.Binary(ir.Sub, ir.Index(align), b.Binary(ir.And, b.Convert(memory, ir.Long), ir.Index(align-1)))
	aligned := b.Offset(memory, gap, pointer.Elem)
	b.Store(memory, b.Offset(aligned, ir.Index(-8), ir.Address))
	return aligned
}

func allocationOf(b *ir.Builder, aligned ir.Value) ir.Value {
	if aligned.Type().Elem.Align() <= arenaAlignment {
		return aligned
	}
	return b.Load(b.Offset(aligned, ir.Index(-8), ir.Address))
}

// arena is the runtime's entry points for one sort of storage.
type arena struct{ allocate, release *rt.Function }

func arenaOf(isShared bool) arena {
	if isShared {
		return arena{rt.SharedAllocate, rt.SharedRelease}
	}
	return arena{rt.ScratchAllocate, rt.ScratchRelease}
}
