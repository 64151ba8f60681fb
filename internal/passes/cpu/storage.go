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
//
//	%p = accgo.allocate %bytes    =>    %p = call @scratch_allocate(%bytes)
//	accgo.release %p                    call @scratch_release(%p)
//
// A variable keeps its storage until its function returns, so a loop allocates only when it needs more.
func Storage(c *pass.Context, function *ir.Function) {
	f := &frame{Context: c, entry: ir.NewBuilder(function.At)}
	function.Body.Rewrite(f.rewrite)
	if len(f.blocks) == 0 {
		return
	}
	function.Body.BeforeExits(f.releaseAll)
	f.entry.Append(function.Body.Ops...)
	f.releaseAll(f.entry)
	function.Body.Ops = f.entry.Region.Ops
}

// frame is the variables of one function that live in an arena.
type frame struct {
	*pass.Context
	// entry builds at the top of the function.
	entry *ir.Builder
	// blocks has, for each variable, the slot that holds its memory, or null.
	blocks []ir.Value
}

func (f *frame) rewrite(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Allocate:
		memory := f.CallRuntime(b, arenaOf(o.Shared).allocate, padded(b, o.Bytes, o.Type()))
		return alignedWithin(b, memory, o.Type())
	case *ir.Release:
		f.CallRuntime(b, arenaOf(o.Shared).release, allocationOf(b, o.Memory))
		return nil
	case *ir.Describe:
		if !f.Debug {
			return nil
		}
	case *ir.Alloca:
		if o.Bytes != nil || o.Type().Elem.Size() >= largeVariable {
			return f.place(b, o)
		}
	}
	b.Append(o)
	return nil
}

func (f *frame) releaseAll(b *ir.Builder) {
	for _, block := range slices.Backward(f.blocks) {
		f.release(b, block)
	}
}

func (f *frame) release(b *ir.Builder, block ir.Value) {
	b.If(b.Convert(b.Load(block), ir.Bool), func() { f.CallRuntime(b, rt.ScratchRelease, b.Load(block)) }, nil)
}

// place returns a variable's address in its block, which it first replaces if that is too small.
func (f *frame) place(b *ir.Builder, variable *ir.Alloca) ir.Value {
	block := f.entry.Slot(ir.Null)
	capacity := f.entry.Slot(ir.Index(-1))
	f.blocks = append(f.blocks, block)
	bytes := ir.Index(variable.Type().Elem.Size())
	if variable.Bytes != nil {
		bytes = b.Convert(variable.Bytes, ir.Long)
	}
	b.If(b.Compare(ir.Greater, bytes, b.Load(capacity)), func() {
		f.release(b, block)
		// Doubling bounds what out-of-turn releases leave behind in the arena.
		b.Store(b.Larger(bytes, b.Binary(ir.Mul, b.Load(capacity), ir.Index(2))), capacity)
		b.Store(f.CallRuntime(b, rt.ScratchAllocate, padded(b, b.Load(capacity), variable.Type())), block)
	}, nil)
	address := alignedWithin(b, b.Load(block), variable.Type())
	if f.Debug && variable.Variable != nil {
		ir.Do(b, &ir.Describe{Address: address, Variable: variable.Variable})
	}
	return address
}

// arenaAlignment is that of the runtime's storage. A type that needs more starts further in, after
// the address that the runtime gave.
const arenaAlignment = 64

// padded adds to a size the room that alignedWithin needs.
func padded(b *ir.Builder, bytes ir.Value, pointer *ir.Type) ir.Value {
	if align := pointer.Elem.Align(); align > arenaAlignment {
		return b.Binary(ir.Add, bytes, ir.Index(align))
	}
	return bytes
}

// alignedWithin returns an aligned pointer into the runtime's memory. If that is not the start, the word before it says
// where the start is.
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

// allocationOf is the inverse of alignedWithin.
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
