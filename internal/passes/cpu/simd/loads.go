package simd

import (
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

func (e *emitter) load(o *ir.Load) {
	switch {
	case e.IsVariable(o.Address):
		e.loadVariable(o)
	case !e.shapes[o].varying:
		e.Append(ir.CloneOp(o, e.scalars))
	case e.vectors[o] != nil:
		// The leader of its bundle has made it.
	case e.isWalk(o):
		e.setVector(o, e.Convert(e.loadThroughTable(o), o.Type()))
	case e.memos[o] != memo{}:
		e.setVector(o, e.loadOnce(o, e.memos[o]))
	case e.bundleOf(o, e.Lanes) != nil && e.bundles[o].leader == ir.Op(o):
		e.loadBundle(e.bundles[o])
	default:
		e.prefetchRows(o)
		e.setVector(o, e.Convert(e.loadLanes(o), o.Type()))
	}
}

// memo holds the addresses of what a load gave, and of the mask of the lanes that have yet to make it.
type memo struct{ values, missing ir.Value }

// rememberLoads starts a memo for each slow load that gives the same in all of a loop's iterations. They cannot be made
// before it, since no iteration may reach them.
func (e *emitter) rememberLoads(loop *ir.For) {
	if !prepared.IsTrueLoop(loop) {
		return
	}
	isInvariant := e.invariantIn(loop)
	loop.Body.Walk(func(o ir.Op) bool {
		load, ok := o.(*ir.Load)
		if ok && !e.IsVariable(load.Address) && e.accessOf(load.Address) >= spaced && isInvariant(load) {
			e.memos[load] = memo{values: e.Slot(e.splatNumber(load.Type(), 0)), missing: e.Slot(e.allLanes())}
		}
		return !prepared.IsTrueLoop(o)
	})
}

// loadOnce loads for the active lanes that have not done so yet, and returns what all have loaded.
func (e *emitter) loadOnce(o *ir.Load, m memo) ir.Value {
	wanted := e.activeAnd(e.Load(m.missing))
	ir.Do(e.Builder, &ir.If{Condition: e.anyOf(wanted), Then: e.block(func() {
		e.mask = wanted
		e.Store(e.Select(wanted, e.Convert(e.loadLanes(o), o.Type()), e.Load(m.values)), m.values)
		e.Store(e.Binary(ir.Xor, e.Load(m.missing), wanted), m.missing)
	})})
	return e.Load(m.values)
}

// loadLanes builds a load whose address differs between lanes, in the fastest form that the address allows.
func (e *emitter) loadLanes(o *ir.Load) ir.Value {
	gather := func() ir.Value { return e.gather(o) }
	along := func() ir.Value {
		lanes := e.vectorLoad(o, e.lowestAddress(o.Address), e.inAddressOrder(o.Address, e.mask), e.Lanes)
		return e.inAddressOrder(o.Address, lanes)
	}
	t := inMemory(o.Type())
	fast := along
	switch kind := e.accessOf(o.Address); {
	case kind == scattered:
		return gather()
	case e.shapes[o.Address].interleaved:
		return e.vectorLoad(o, e.lowestAddress(o.Address), nil, e.Lanes)
	case kind == single:
		fast = func() ir.Value { return e.Splat(e.scalarLoad(o, e.lowestAddress(o.Address)), e.Lanes) }
	case e.isSpacedIndex(o):
		return e.loadPieces(o)
	case kind == spaced:
		fast = e.spacedLoad(o)
	case !e.hasMaskedAccess(t):
		fast = func() ir.Value { return e.unmaskedWhenFull(along, gather) }
	}
	return e.ifGuardHolds(o.Address, fast, gather)
}

// vectorLoad and scalarLoad build a part of a load, at another address.
func (e *emitter) vectorLoad(o *ir.Load, address, mask ir.Value, lanes int64) ir.Value {
	load := &ir.VectorLoad{Address: address, Mask: mask, Access: laneAccess(o.Access, o.Type())}
	return ir.Emit(e.Builder, ir.VectorOf(inMemory(o.Type()), lanes), load)
}

func (e *emitter) scalarLoad(o *ir.Load, address ir.Value) ir.Value {
	return ir.Emit(e.Builder, inMemory(o.Type()), &ir.Load{Address: address, Access: laneAccess(o.Access, o.Type())})
}

// spacedLoad returns what builds the load of a member of consecutive structs. It loads whole structs, and picks from
// them.
func (e *emitter) spacedLoad(o *ir.Load) func() ir.Value {
	t, w := inMemory(o.Type()), e.windows[o]
	spacing := e.shapes[o.Address].stride / t.Size()
	start := e.advance(e.lowestAddress(o.Address), ir.Index(-w.before))
	full := func() ir.Value {
		// Two halves, which may overlap, end exactly at the last element that is read.
		half := e.Lanes * spacing / 2
		length := (e.Lanes-1)*spacing + w.before + 1 + w.after
		overlap := 2*half - length
		low := e.vectorLoad(o, start, nil, half)
		high := e.vectorLoad(o, e.advance(start, ir.Index(length-half)), nil, half)
		placeOf := func(i int64) int64 { return w.before + i*spacing + i/(e.Lanes/2)*overlap }
		if spacing == 2 && e.paysToSwap(t) {
			return e.unswap(e.Shuffle(low, high, e.Lanes, func(i int64) int64 { return placeOf(e.swappedLane(i)) }))
		}
		return e.Shuffle(low, high, e.Lanes, placeOf)
	}
	partial := func() ir.Value {
		if !e.hasMaskedAccess(t) {
			return e.gather(o)
		}
		mask := e.spacedMask(spacing, func(place int64) bool { return place <= w.before+w.after })
		all := e.vectorLoad(o, start, mask, e.Lanes*spacing)
		return e.Shuffle(all, all, e.Lanes, func(i int64) int64 { return w.before + i*spacing })
	}
	if e.mask != nil && !e.isLong() {
		// A short body has a copy without a mask, so this one seldom has all its lanes.
		return partial
	}
	return func() ir.Value { return e.unmaskedWhenFull(full, partial) }
}

// gather loads from any addresses.
func (e *emitter) gather(o *ir.Load) ir.Value {
	t := inMemory(o.Type())
	// Where LLVM takes a gather apart, as it does for AMD's AVX2, a mask costs a branch for each lane.
	suitsInstruction := t.Size() == 4 && (e.machine.HasMasks || e.mask == nil && !e.hasOneStride(o.Address))
	switch {
	case !suitsInstruction && e.mayUsePieces(o.Address):
		return e.loadPieces(o)
	case e.machine.Bytes >= 32 && t.Size() >= 4:
		return e.vectorLoad(o, e.pointers(o.Address), e.mask, e.Lanes)
	}
	addressOf := e.laneAddresses(o.Address)
	loaded := e.spill(e.splatNumber(t, 0))
	e.eachActiveLane(func(lane ir.Value) { e.Store(e.scalarLoad(o, addressOf(lane)), loaded.at(lane)) })
	return e.Load(loaded.whole)
}
