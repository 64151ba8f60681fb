package passes

import (
	"slices"

	"accgo/internal/ir"
)

// largeVariable is the size from which a local variable no longer lives on a thread's stack.
const largeVariable = 64 << 10

// storage takes private copies, variable-length arrays and large variables from the runtime's arenas.
// A variable keeps its storage until its function returns, so a loop allocates only when it needs more.
func (c *context) storage(function *ir.Function) {
	entry := &ir.Builder{Region: &ir.Region{}, At: function.At}
	var held []ir.Value
	arena := map[bool]string{false: "scratch", true: "shared"}
	function.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		switch o := o.(type) {
		case *ir.Allocate:
			return b.Convert(c.callRuntime(b, arena[o.Shared]+"_allocate", o.Bytes), o.Type())
		case *ir.Release:
			c.callRuntime(b, arena[o.Shared]+"_release", o.Memory)
			return nil
		case *ir.Describe:
			if !c.Debug {
				return nil
			}
		case *ir.Alloca:
			if o.Bytes != nil || o.Type().Elem.Size() >= largeVariable {
				held = append(held, entry.Slot(ir.Number(ir.Address, 0)))
				return c.arenaVariable(b, o, held[len(held)-1], entry.Slot(ir.Index(-1)))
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
			c.releaseHeld(b, memory)
		}
	}
	beforeExits(function.Body, release)
	entry.Append(function.Body.Ops...)
	release(entry)
	function.Body.Ops = entry.Region.Ops
}

func (c *context) releaseHeld(b *ir.Builder, memory ir.Value) {
	b.If(b.Convert(b.Load(memory), ir.Bool), func() { c.callRuntime(b, "scratch_release", b.Load(memory)) }, nil)
}

func (c *context) arenaVariable(b *ir.Builder, variable *ir.Alloca, memory, capacity ir.Value) ir.Value {
	bytes := ir.Index(variable.Type().Elem.Size())
	if variable.Bytes != nil {
		bytes = b.Convert(variable.Bytes, ir.Long)
	}
	b.If(b.Compare(ir.Greater, bytes, b.Load(capacity)), func() {
		c.releaseHeld(b, memory)
		// Doubling bounds what out-of-turn releases leave behind in the arena.
		b.Store(b.Larger(bytes, b.Binary(ir.Mul, b.Load(capacity), ir.Index(2))), capacity)
		b.Store(c.callRuntime(b, "scratch_allocate", b.Load(capacity)), memory)
	}, nil)
	address := b.Convert(b.Load(memory), variable.Type())
	if c.Debug && variable.Variable != nil {
		ir.Do(b, &ir.Describe{Address: address, Variable: variable.Variable})
	}
	return address
}
