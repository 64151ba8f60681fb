package gpu

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// Operations that all the threads of a team take part in: barriers, broadcasts and reductions.

// A block exchanges values through the start of its shared memory, which has a slot for each warp.
const (
	scratchSlots     = mostThreads / warpSize
	scratchSlotBytes = 32
	scratchBytes     = scratchSlots * scratchSlotBytes
)

func sharedMemory(b *ir.Builder, offset ir.Value, t *ir.Type) ir.Value {
	return b.Offset(ir.Emit(b, ir.Address, &ir.GridValue{Coordinate: ir.SharedMemory}), offset, t)
}

func (g *code) scratch(b *ir.Builder, slot ir.Value, t *ir.Type) ir.Value {
	g.scope.UsesScratch = true
	return sharedMemory(b, b.Binary(ir.Mul, slot, ir.Index(scratchSlotBytes)), t)
}

func (g *code) barrier(b *ir.Builder, team ir.Team) {
	g.scope.Synchronizes = true
	ir.Do(b, &ir.Barrier{WarpOnly: team == ir.OneWarp})
}

// mapWords changes a scalar of any type, one Unsigned at a time.
func mapWords(b *ir.Builder, v ir.Value, change func(word ir.Value) ir.Value) ir.Value {
	t, wordBytes := v.Type(), ir.Unsigned.Size()
	words := roundedUp(t.Size(), wordBytes) / wordBytes
	memory := b.Temporary(ir.ArrayOf(ir.Unsigned, words).Aligned(max(t.Align(), wordBytes)))
	ir.Do(b, &ir.Fill{Address: memory, Byte: ir.Number(ir.Byte, 0), Bytes: ir.Index(words * wordBytes)})
	storePunned(b, v, b.Convert(memory, ir.PointerTo(t)))
	for i := range words {
		address := b.Stride(b.Decay(memory), ir.Index(i))
		storePunned(b, change(loadPunned(b, address)), address)
	}
	return loadPunned(b, b.Convert(memory, ir.PointerTo(t)))
}

// shuffle returns the value that v has in another lane of the warp.
func (g *code) shuffle(b *ir.Builder, v, lane ir.Value) ir.Value {
	g.scope.Synchronizes = true
	return mapWords(b, v, func(word ir.Value) ir.Value {
		return ir.Emit(b, ir.Unsigned, &ir.Exchange{Value: word, Lane: b.Convert(lane, ir.Unsigned)})
	})
}

// inFirstThread builds code that only a team's first thread runs, and broadcasts the values that build returns.
func (g *code) inFirstThread(b *ir.Builder, team ir.Team, build func() []ir.Value) []ir.Value {
	var slots []ir.Value
	outer := &ir.Builder{Region: b.Region, At: b.At}
	work := b.Block(func() {
		for _, v := range build() {
			slot := outer.Temporary(v.Type())
			b.Store(v, slot)
			slots = append(slots, slot)
		}
	})
	ir.Do(b, &ir.If{Condition: isFirstThreadOf(b, team), Then: work})
	return g.broadcast(b, team, slots)
}

// broadcast gives every thread of a team what the first has in some of its own variables.
func (g *code) broadcast(b *ir.Builder, team ir.Team, variables []ir.Value) (received []ir.Value) {
	if team == ir.OneWarp {
		for _, variable := range variables {
			received = append(received, g.shuffle(b, b.Load(variable), ir.Index(0)))
		}
		return received
	}
	for group := range slices.Chunk(variables, scratchSlots) {
		slotOf := func(i int) ir.Value { return g.scratch(b, ir.Index(int64(i)), group[i].Type().Elem) }
		b.If(isFirstThreadOf(b, team), func() {
			for i, variable := range group {
				b.Copy(slotOf(i), variable)
			}
		}, nil)
		g.barrier(b, team)
		for i := range group {
			received = append(received, b.Load(slotOf(i)))
		}
		g.barrier(b, team)
	}
	return received
}

// reduce gives all of a team the combination of the values of its members, which are threads or warps. The order is
// fixed, so a launch of one size always gives the same bits.
func (g *code) reduce(b *ir.Builder, team, member ir.Team, operator ir.Operator, v ir.Value) ir.Value {
	lane, _ := placeIn(b, ir.OneWarp, ir.OneThread)
	total := b.Slot(v)
	if member == ir.OneThread {
		g.reduceLanes(b, operator, total, lane)
	}
	if team == ir.OneBlock {
		g.reduceWarps(b, operator, total, lane)
	} else if !v.Type().IsInteger() {
		// With a NaN or a zero, the order of the operands can show, and each lane has used another.
		return g.shuffle(b, b.Load(total), ir.Index(0))
	}
	return b.Load(total)
}

// reduceLanes combines a variable across a warp, with a butterfly of shuffles.
func (g *code) reduceLanes(b *ir.Builder, operator ir.Operator, total, lane ir.Value) {
	distance := b.Slot(ir.Index(warpSize / 2))
	b.While(
		func() ir.Value { return b.Compare(ir.Greater, b.Load(distance), ir.Index(0)) },
		func() {
			own := b.Load(total)
			other := g.shuffle(b, own, b.Binary(ir.Xor, lane, b.Load(distance)))
			b.Store(recipe.Combine(b, operator, own, other), total)
		},
		func() { b.Store(b.Binary(ir.ShiftRight, b.Load(distance), ir.Index(1)), distance) })
}

// reduceWarps combines across a block the values that a variable has in the first lane of each warp.
func (g *code) reduceWarps(b *ir.Builder, operator ir.Operator, total, lane ir.Value) {
	t := total.Type().Elem
	warp, warps := placeIn(b, ir.OneBlock, ir.OneWarp)
	b.If(b.Compare(ir.Equal, lane, ir.Index(0)), func() { b.Copy(g.scratch(b, warp, t), total) }, nil)
	g.barrier(b, ir.OneBlock)
	b.Copy(total, g.scratch(b, ir.Index(0), t))
	loop := b.Count(ir.Index(1), warps, func(i ir.Value) {
		b.Store(recipe.Combine(b, operator, b.Load(total), b.Load(g.scratch(b, i, t))), total)
	})
	loop.AsWritten = true
	g.barrier(b, ir.OneBlock)
}
