package simd

import "accgo/internal/ir"

func (e *emitter) store(o *ir.Store) {
	switch group, isGrouped := e.groups[o]; {
	case e.IsVariable(o.Address):
		e.storeVariable(o)
	case isGrouped:
		e.storeGroup(group)
	case e.mask == nil && e.bundleOf(o, e.Lanes) != nil:
		if e.bundles[o].leader == ir.Op(o) {
			e.storeBundle(e.bundles[o])
		}
	case e.accessOf(o.Address) == single && !e.shapes[o.Address].guarded:
		// The last iteration's value is the one that stays.
		e.scalarStore(o, e.lastActive(o.Value), e.scalar(o.Address))
	default:
		e.storeLanes(o)
	}
}

// scalarStore builds a store for one lane.
func (e *emitter) scalarStore(o *ir.Store, value, address ir.Value) {
	ir.Do(e.Builder, &ir.Store{Value: value, Address: address, Access: laneAccess(o.Access, o.Value.Type())})
}

// storeLanes builds a store whose address differs between lanes, in the fastest form that the address allows.
func (e *emitter) storeLanes(o *ir.Store) {
	value := e.storedLanes(o)
	access := laneAccess(o.Access, o.Value.Type())
	if o == e.streaming {
		access.Align = e.machine.Bytes
		access.Streams = true
	}
	scatter := func() ir.Value {
		e.scatter(o)
		return nil
	}
	along := func() ir.Value {
		ir.Do(e.Builder, &ir.VectorStore{
			Value:   e.inAddressOrder(o.Address, value),
			Address: e.lowestAddress(o.Address),
			Mask:    e.inAddressOrder(o.Address, e.mask),
			Access:  access,
		})
		return nil
	}
	switch kind := e.accessOf(o.Address); {
	case kind != consecutive && kind != reversed:
		e.scatter(o)
	case e.shapes[o.Address].interleaved:
		e.storeToObject(o.Address, value, access)
	case e.machine.HasMasks:
		e.ifGuardHolds(o.Address, along, scatter)
	case e.hasMaskedAccess(o.Value.Type()):
		// AVX2's masked stores are slow on AMD's processors.
		e.ifGuardHolds(o.Address, func() ir.Value { return e.unmaskedWhenFull(along, along) }, scatter)
	default:
		e.ifGuardHolds(o.Address, func() ir.Value { return e.unmaskedWhenFull(along, scatter) }, scatter)
	}
}

// storeToObject stores a whole vector into a local object, which lets LLVM keep the object in registers.
func (e *emitter) storeToObject(address, value ir.Value, access ir.Access) {
	if e.mask != e.whole {
		old := ir.Emit(e.Builder, value.Type(), &ir.VectorLoad{Address: e.lowestAddress(address), Access: access})
		value = e.Select(e.mask, value, old)
	}
	ir.Do(e.Builder, &ir.VectorStore{Value: value, Address: e.lowestAddress(address), Access: access})
}

// storedLanes returns a store's value as memory holds it.
func (e *emitter) storedLanes(o *ir.Store) ir.Value {
	return e.Convert(e.vector(o.Value), inMemory(o.Value.Type()))
}

// scatter stores one lane at a time, which is about as fast as the instruction for it, and on AMD's processors faster.
func (e *emitter) scatter(o *ir.Store) {
	if e.mask == e.whole && e.mayUsePieces(o.Address) {
		e.storePieces(o)
		return
	}
	addressOf := e.laneAddresses(o.Address)
	values := e.spill(e.storedLanes(o))
	e.eachActiveLane(func(lane ir.Value) { e.scalarStore(o, e.Load(values.at(lane)), addressOf(lane)) })
}
