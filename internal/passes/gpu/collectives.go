package gpu

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// A block exchanges values through the start of its shared memory, which has a slot for each warp.
const (
	scratchSlots = 32
	scratchSlot  = 32
	scratchBytes = scratchSlots * scratchSlot
)

func sharedMemory(b *ir.Builder, offset ir.Value, t *ir.Type) ir.Value {
	return b.Offset(ir.Emit(b, ir.Address, &ir.GridValue{Coordinate: ir.SharedMemory}), offset, t)
}

func (g *gpuCode) scratch(b *ir.Builder, slot ir.Value, t *ir.Type) ir.Value {
	g.usesScratch = true
	return sharedMemory(b, b.Binary(ir.Mul, slot, ir.Index(scratchSlot)), t)
}

func (g *gpuCode) barrier(b *ir.Builder, t team) {
	g.synchronizes = true
	ir.Do(b, &ir.Barrier{WarpOnly: t == oneWarp})
}

// inWords changes a scalar of any type, one Unsigned at a time.
func inWords(b *ir.Builder, v ir.Value, change func(word ir.Value) ir.Value) ir.Value {
	t := v.Type()
	words := (t.Size() + 3) / 4
	memory := b.Temporary(ir.ArrayOf(ir.Unsigned, words).Aligned(max(t.Align(), 4)))
	punned := ir.Access{MayAlias: true}
	ir.Do(b, &ir.Fill{Address: memory, Byte: ir.Number(ir.Byte, 0), Bytes: ir.Index(4 * words)})
	ir.Do(b, &ir.Store{Value: v, Address: b.Convert(memory, ir.PointerTo(t)), Access: punned})
	for i := range words {
		address := b.Stride(b.Decay(memory), ir.Index(i))
		ir.Do(b, &ir.Store{Value: change(ir.Emit(b, ir.Unsigned, &ir.Load{Address: address, Access: punned})), Address: address, Access: punned})
	}
	return ir.Emit(b, t, &ir.Load{Address: b.Convert(memory, ir.PointerTo(t)), Access: punned})
}

func (g *gpuCode) fromLane(b *ir.Builder, v, lane ir.Value) ir.Value {
	g.synchronizes = true
	return inWords(b, v, func(word ir.Value) ir.Value {
		return ir.Emit(b, ir.Unsigned, &ir.Exchange{Value: word, Lane: b.Convert(lane, ir.Unsigned)})
	})
}

// fromFirstThread has a team's first thread build some values, and returns them as every thread gets them.
func (g *gpuCode) fromFirstThread(b *ir.Builder, t team, build func() []ir.Value) (received []ir.Value) {
	var slots []ir.Value
	outer := &ir.Builder{Region: b.Region, At: b.At}
	work := b.Block(func() {
		for _, v := range build() {
			slots = append(slots, outer.Temporary(v.Type()))
			b.Store(v, slots[len(slots)-1])
		}
	})
	ir.Do(b, &ir.If{Condition: isFirstOf(b, t), Then: work})
	if t == oneWarp {
		for _, slot := range slots {
			received = append(received, g.fromLane(b, b.Load(slot), ir.Index(0)))
		}
		return received
	}
	for group := range slices.Chunk(slots, scratchSlots) {
		b.If(isFirstOf(b, t), func() {
			for i, slot := range group {
				b.Copy(g.scratch(b, ir.Index(int64(i)), slot.Type().Elem), slot)
			}
		}, nil)
		g.barrier(b, t)
		for i, slot := range group {
			received = append(received, b.Load(g.scratch(b, ir.Index(int64(i)), slot.Type().Elem)))
		}
		g.barrier(b, t)
	}
	return received
}

// reduce gives all of a team the combination of the values of its members, which are threads or warps.
// The order is fixed, so a launch of one size always gives the same bits.
func (g *gpuCode) reduce(b *ir.Builder, t, member team, operator ir.Operator, v ir.Value) ir.Value {
	lane, _ := memberOf(b, oneWarp, false)
	total := b.Slot(v)
	if member == oneThread {
		distance := b.Slot(ir.Index(warpSize / 2))
		b.While(func() ir.Value { return b.Compare(ir.Greater, b.Load(distance), ir.Index(0)) }, func() {
			own := b.Load(total)
			b.Store(recipe.Combine(b, operator, own, g.fromLane(b, own, b.Binary(ir.Xor, lane, b.Load(distance)))), total)
		}, func() { b.Store(b.Binary(ir.ShiftRight, b.Load(distance), ir.Index(1)), distance) })
	}
	switch {
	case t == oneWarp && v.Type().IsInteger():
		return b.Load(total)
	case t == oneWarp:
		// With a NaN or a zero, the order of the operands can show.
		return g.fromLane(b, b.Load(total), ir.Index(0))
	}
	warp, warps := memberOf(b, oneBlock, true)
	b.If(b.Compare(ir.Equal, lane, ir.Index(0)), func() { b.Copy(g.scratch(b, warp, v.Type()), total) }, nil)
	g.barrier(b, t)
	b.Copy(total, g.scratch(b, ir.Index(0), v.Type()))
	b.Count(ir.Index(1), warps, func(i ir.Value) {
		b.Store(recipe.Combine(b, operator, b.Load(total), b.Load(g.scratch(b, i, v.Type()))), total)
	}).AsWritten = true
	g.barrier(b, t)
	return b.Load(total)
}
