package simd

import (
	"cmp"
	"slices"

	"accgo/internal/ir"
)

// accessKind is how the addresses of the lanes lie.
type accessKind uint8

const (
	single accessKind = iota
	consecutive
	reversed
	// spaced is a member of consecutive small structs.
	spaced
	scattered
)

// widestSpacing is in elements.
const widestSpacing = 4

// accessOf classifies an address, on the assumption that its guard holds.
func (a *analysis) accessOf(address ir.Value) accessKind {
	switch s, size := a.shapes[address], address.Type().Elem.Size(); {
	case s.varying || size == 0:
	case s.interleaved || s.stride == size:
		return consecutive
	case s.stride == 0:
		return single
	case s.stride == -size:
		return reversed
	case s.stride > 0 && s.stride%size == 0 && s.stride <= widestSpacing*size:
		return spaced
	}
	return scattered
}

// slotKey names one of the places that hold a variable. Its shape at a point says which is valid there,
// but the vector always is.
type slotKey struct {
	variable ir.Value
	kind     slotKind
	lanes    int64
}

type slotKind uint8

const (
	uniformSlot slotKind = iota
	baseSlot
	vectorSlot
)

func (e *emitter) slot(variable ir.Value, kind slotKind) ir.Value {
	key, t := slotKey{variable, kind, e.Lanes}, variable.Type().Elem.Unqualified()
	if e.slots[key] == nil {
		if kind == vectorSlot {
			t = ir.VectorOf(t, e.Lanes)
		} else if kind == baseSlot && t.Kind != ir.PointerKind {
			t = ir.Long
		}
		e.slots[key] = e.storage.Temporary(t)
	}
	return e.slots[key]
}

func (e *emitter) scalarSlot(variable ir.Value, s shape) ir.Value {
	if s.stride == 0 {
		return e.slot(variable, uniformSlot)
	}
	return e.slot(variable, baseSlot)
}

func (e *emitter) placeObjects() {
	for _, local := range e.locals {
		if e.objects[local] {
			copies := ir.ArrayOf(local.Type().Elem, e.Lanes).Aligned(e.machine.Bytes)
			e.scalars[local] = e.Convert(e.storage.Temporary(copies), local.Type())
		}
	}
}

func (e *emitter) load(o *ir.Load) {
	switch s := e.shapes[o]; {
	case e.isVariable(o.Address) && s.varying:
		e.setVector(o, e.Load(e.slot(o.Address, vectorSlot)))
	case e.isVariable(o.Address):
		e.scalars[o] = e.Load(e.scalarSlot(o.Address, s))
	case !s.varying:
		e.Append(ir.CloneOp(o, e.scalars))
	case e.memos[o] != memo{}:
		e.setVector(o, e.loadOnce(o, e.memos[o]))
	default:
		e.setVector(o, e.Convert(e.loadLanes(o), o.Type()))
	}
}

// memo holds the addresses of what a load gave, and of the mask of the lanes that have yet to make it.
type memo struct{ values, missing ir.Value }

// rememberLoads starts a memo for each slow load that gives the same in all of a loop's iterations. They
// cannot be made before it, since no iteration may reach them.
func (e *emitter) rememberLoads(loop *ir.For) {
	isInvariant := e.invariantIn(loop)
	loop.Body.Walk(func(o ir.Op) bool {
		if load, ok := o.(*ir.Load); ok && !isOnce(loop) && !e.isVariable(load.Address) && e.accessOf(load.Address) >= spaced && isInvariant(load) {
			e.memos[load] = memo{e.Slot(e.Splat(ir.Number(load.Type(), 0), e.Lanes)), e.Slot(e.allOr(nil))}
		}
		return !isTrueLoop(o)
	})
}

func (e *emitter) loadOnce(o *ir.Load, m memo) ir.Value {
	wanted := e.activeAnd(e.Load(m.missing))
	ir.Do(e.Builder, &ir.If{Condition: e.anyOf(wanted), Then: e.block(func() {
		e.mask = wanted
		e.Store(e.Select(wanted, e.Convert(e.loadLanes(o), o.Type()), e.Load(m.values)), m.values)
		e.Store(e.Binary(ir.Xor, e.Load(m.missing), wanted), m.missing)
	})})
	return e.Load(m.values)
}

func (e *emitter) store(o *ir.Store) {
	if !e.isVariable(o.Address) {
		e.storeLanes(o)
		return
	}
	if s := e.shapes[o.Value].stored(); !s.varying {
		e.Store(e.scalar(o.Value), e.scalarSlot(o.Address, s))
	}
	value, slot := e.vector(o.Value), e.slot(o.Address, vectorSlot)
	if e.mask != nil && e.waiting.has(e.numbers[o.Address]) {
		value = e.Select(e.mask, value, e.Load(slot))
	}
	e.Store(value, slot)
}

// inMemory returns the type that holds a value in memory, where a truth value is a byte.
func inMemory(t *ir.Type) *ir.Type {
	if t.Kind == ir.BoolKind {
		return ir.Byte
	}
	return t.Unqualified()
}

// pointers returns the address for each lane.
func (e *emitter) pointers(address ir.Value) ir.Value {
	pointers := e.Convert(e.vector(address), ir.PointerTo(inMemory(address.Type().Elem)))
	if e.shapes[address].interleaved {
		return e.advanceLanes(pointers, e.laneNumbers(ir.Long))
	}
	return pointers
}

// lowest returns the least address of the lanes.
func (e *emitter) lowest(address ir.Value) ir.Value {
	base := e.Convert(e.scalar(address), ir.PointerTo(inMemory(address.Type().Elem)))
	if e.accessOf(address) == reversed {
		return e.advance(base, ir.Index(1-e.Lanes))
	}
	return base
}

// inOrder puts lanes in the order of their addresses, or back.
func (e *emitter) inOrder(address, v ir.Value) ir.Value {
	if v == nil || e.accessOf(address) != reversed {
		return v
	}
	return e.Shuffle(v, v, e.Lanes, func(i int64) int64 { return e.Lanes - 1 - i })
}

// eitherWay builds an access in its fast form where the address's guard holds, else in the general one.
func (e *emitter) eitherWay(address ir.Value, fast, general func() ir.Value) ir.Value {
	if !e.shapes[address].guarded {
		return fast()
	}
	return e.choose(e.guards[address], fast, general)
}

// choose builds a branch whose arms both give a value or both give nil.
func (e *emitter) choose(condition ir.Value, then, otherwise func() ir.Value) ir.Value {
	arm := func(build func() ir.Value) *ir.Region { return e.block(func() { e.Region.Result = build() }) }
	branch := &ir.If{Condition: condition, Then: arm(then), Else: arm(otherwise)}
	if branch.Then.Result == nil {
		ir.Do(e.Builder, branch)
		return nil
	}
	return ir.Emit(e.Builder, branch.Then.Result.Type(), branch)
}

func laneAccess(access ir.Access, t *ir.Type) ir.Access {
	return ir.Access{Align: cmp.Or(access.Align, t.Align()), MayAlias: access.MayAlias || t.Kind == ir.BoolKind}
}

// unmaskedWhenFull builds an access twice if it has a mask, since most vectors have all their lanes.
func (e *emitter) unmaskedWhenFull(full, partial func() ir.Value) ir.Value {
	if e.mask == nil {
		return full()
	}
	return e.choose(e.Not(e.anyOf(e.inverted(e.mask))), func() ir.Value {
		e.mask = nil
		return full()
	}, partial)
}

// hasMaskedAccess reports whether the processor can load or store some lanes of a type by one instruction.
func (p *Plan) hasMaskedAccess(t *ir.Type) bool {
	return p.machine.HasMasks || p.machine.Bytes >= 32 && t.Size() >= 4
}

func (e *emitter) loadLanes(o *ir.Load) ir.Value {
	t, access, s := inMemory(o.Type()), laneAccess(o.Access, o.Type()), e.shapes[o.Address]
	load := func(address, mask ir.Value, lanes int64) ir.Value {
		return ir.Emit(e.Builder, ir.VectorOf(t, lanes), &ir.VectorLoad{Address: address, Mask: mask, Access: access})
	}
	gather := func() ir.Value {
		if t.Size() == 8 && e.Lanes <= mostPieces && !s.interleaved {
			return e.loadPieces(o.Address, access)
		} else if e.machine.Bytes >= 32 && t.Size() >= 4 {
			return load(e.pointers(o.Address), e.mask, e.Lanes)
		}
		addressOf, loaded := e.laneAddresses(o.Address), e.spill(e.Splat(ir.Number(t, 0), e.Lanes))
		e.eachActiveLane(func(lane ir.Value) {
			e.Store(ir.Emit(e.Builder, t, &ir.Load{Address: addressOf(lane), Access: access}), loaded.at(lane))
		})
		return e.Load(loaded.whole)
	}
	along := func() ir.Value {
		return e.inOrder(o.Address, load(e.lowest(o.Address), e.inOrder(o.Address, e.mask), e.Lanes))
	}
	fast := along
	switch kind := e.accessOf(o.Address); {
	case kind == scattered:
		return gather()
	case s.interleaved:
		return load(e.lowest(o.Address), nil, e.Lanes)
	case kind == single:
		fast = func() ir.Value {
			return e.Splat(ir.Emit(e.Builder, t, &ir.Load{Address: e.lowest(o.Address), Access: access}), e.Lanes)
		}
	case kind == spaced:
		spacing, w := s.stride/t.Size(), e.windows[o]
		start := e.advance(e.lowest(o.Address), ir.Index(-w.before))
		picked := func() ir.Value {
			// Two halves, which may overlap, end exactly at the last element that is read.
			half, length := e.Lanes*spacing/2, (e.Lanes-1)*spacing+w.before+1+w.after
			low, high := load(start, nil, half), load(e.advance(start, ir.Index(length-half)), nil, half)
			return e.Shuffle(low, high, e.Lanes, func(i int64) int64 { return w.before + i*spacing + i/(e.Lanes/2)*(2*half-length) })
		}
		partial := gather
		if e.hasMaskedAccess(t) {
			partial = func() ir.Value {
				all := load(start, e.spacedMask(spacing, func(place int64) bool { return place <= w.before+w.after }), e.Lanes*spacing)
				return e.Shuffle(all, all, e.Lanes, func(i int64) int64 { return w.before + i*spacing })
			}
		}
		if fast = partial; e.mask == nil || e.isLong() {
			fast = func() ir.Value { return e.unmaskedWhenFull(picked, partial) }
		}
	case !e.hasMaskedAccess(t):
		fast = func() ir.Value { return e.unmaskedWhenFull(along, gather) }
	}
	return e.eitherWay(o.Address, fast, gather)
}

// mostPieces bounds the code that loadPieces builds.
const mostPieces = 16

// loadPieces makes a scalar load for each lane. With data of 8 bytes that is near the speed of the gather
// instruction at its best, and twice as fast where microcode has slowed it down, as on many Xeons.
func (e *emitter) loadPieces(address ir.Value, access ir.Access) (all ir.Value) {
	for lane, at := range e.pieces(address) {
		loaded := e.Splat(ir.Emit(e.Builder, address.Type().Elem.Unqualified(), &ir.Load{Address: at, Access: access}), e.Lanes)
		all = e.Shuffle(cmp.Or(all, loaded), loaded, e.Lanes, func(i int64) int64 {
			if i == int64(lane) {
				return e.Lanes
			}
			return i
		})
	}
	return all
}

// pieces returns a part of an address for each lane. The inactive ones copy the last active one. Only the
// indexes come out of vectors, so that the members of one struct share that work.
func (e *emitter) pieces(v ir.Value) (lanes []ir.Value) {
	if e.shapes[v].isUniform() {
		return slices.Repeat([]ir.Value{e.scalar(v)}, int(e.Lanes))
	}
	if o, ok := v.(ir.Op); ok && isAddressing(o) {
		operands := map[ir.Value][]ir.Value{}
		for _, place := range o.Operands() {
			operands[*place] = e.pieces(*place)
		}
		for lane := range e.Lanes {
			own := map[ir.Value]ir.Value{}
			for operand, all := range operands {
				own[operand] = all[lane]
			}
			clone := ir.CloneOp(o, own)
			e.Append(clone)
			lanes = append(lanes, clone)
		}
		return lanes
	}
	vector := e.vector(v)
	if e.mask != nil {
		vector = e.Select(e.mask, vector, e.Splat(e.lastActive(v), e.Lanes))
	}
	for lane := range e.Lanes {
		lanes = append(lanes, e.Extract(vector, ir.Index(lane)))
	}
	return lanes
}

func isAddressing(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Cast:
		return o.Type().Kind == o.Value.Type().Kind
	case *ir.Binary:
		return o.Operator == ir.Add && ir.IsConstant(o.Y)
	}
	return is[*ir.PtrStride](o) || is[*ir.GetMember](o)
}

func (e *emitter) storeLanes(o *ir.Store) {
	kind, s := e.accessOf(o.Address), e.shapes[o.Address]
	if group, isGrouped := e.groups[o]; isGrouped {
		e.storeGroup(group)
		return
	} else if kind == single && !s.guarded {
		ir.Do(e.Builder, &ir.Store{Value: e.lastActive(o.Value), Address: e.scalar(o.Address), Access: laneAccess(o.Access, o.Value.Type())})
		return
	}
	value, access := e.storedLanes(o), laneAccess(o.Access, o.Value.Type())
	if o == e.streaming {
		access.Align, access.Streams = e.machine.Bytes, true
	}
	scatter := func() ir.Value { return e.scatter(o) }
	along := func() ir.Value {
		ir.Do(e.Builder, &ir.VectorStore{Value: e.inOrder(o.Address, value), Address: e.lowest(o.Address), Mask: e.inOrder(o.Address, e.mask), Access: access})
		return nil
	}
	switch {
	case kind != consecutive && kind != reversed:
		scatter()
	case s.interleaved:
		// Whole vectors let LLVM keep the object in registers.
		if e.mask != e.whole {
			value = e.Select(e.mask, value, ir.Emit(e.Builder, value.Type(), &ir.VectorLoad{Address: e.lowest(o.Address), Access: access}))
		}
		ir.Do(e.Builder, &ir.VectorStore{Value: value, Address: e.lowest(o.Address), Access: access})
	case e.machine.HasMasks:
		e.eitherWay(o.Address, along, scatter)
	case e.hasMaskedAccess(o.Value.Type()):
		// AVX2's masked stores are slow on AMD's processors.
		e.eitherWay(o.Address, func() ir.Value { return e.unmaskedWhenFull(along, along) }, scatter)
	default:
		e.eitherWay(o.Address, func() ir.Value { return e.unmaskedWhenFull(along, scatter) }, scatter)
	}
}

func (e *emitter) storedLanes(o *ir.Store) ir.Value {
	return e.Convert(e.vector(o.Value), inMemory(o.Value.Type()))
}

// scatter stores one lane at a time, which is about as fast as the instruction for it, and on AMD's processors faster.
func (e *emitter) scatter(o *ir.Store) ir.Value {
	addressOf, values := e.laneAddresses(o.Address), e.spill(e.storedLanes(o))
	e.eachActiveLane(func(lane ir.Value) {
		ir.Do(e.Builder, &ir.Store{Value: e.Load(values.at(lane)), Address: addressOf(lane), Access: laneAccess(o.Access, o.Value.Type())})
	})
	return nil
}

// lanePlace is a vector on the stack.
type lanePlace struct {
	*ir.Builder
	whole ir.Value
}

func (e *emitter) spill(vector ir.Value) lanePlace { return lanePlace{e.Builder, e.Slot(vector)} }

func (p lanePlace) at(lane ir.Value) ir.Value {
	return p.Stride(p.Convert(p.whole, ir.PointerTo(p.whole.Type().Elem.Elem)), lane)
}

// laneAddresses returns what builds the address of one lane.
func (e *emitter) laneAddresses(address ir.Value) func(lane ir.Value) ir.Value {
	s := e.shapes[address]
	if s.varying || s.guarded {
		pointers := e.spill(e.pointers(address))
		return func(lane ir.Value) ir.Value { return e.Load(pointers.at(lane)) }
	}
	return func(lane ir.Value) ir.Value {
		at := e.advance(e.Convert(e.scalar(address), ir.PointerTo(ir.Byte)), e.Binary(ir.Mul, lane, ir.Index(s.stride)))
		return e.Convert(at, ir.PointerTo(inMemory(address.Type().Elem)))
	}
}

// eachActiveLane builds a loop over the numbers of the active lanes, in order.
func (e *emitter) eachActiveLane(body func(lane ir.Value)) {
	if e.mask == nil {
		e.Count(ir.Index(0), ir.Index(e.Lanes), body).AsWritten = e.Lanes > 16
		return
	}
	left := e.Slot(e.bitsOf(e.mask))
	e.While(func() ir.Value { return e.Convert(e.Load(left), ir.Bool) },
		func() { body(e.Convert(e.Intrinsic("cttz", e.Load(left)), ir.Long)) },
		func() {
			e.Store(e.Binary(ir.And, e.Load(left), e.Binary(ir.Sub, e.Load(left), ir.Number(ir.Size, 1))), left)
		}).AsWritten = true
}

// lastActive returns a value as the last of the active iterations has it.
func (e *emitter) lastActive(v ir.Value) ir.Value {
	if e.shapes[v].isUniform() {
		return e.scalar(v)
	}
	lane := e.Binary(ir.Sub, ir.Number(ir.Size, 63), e.Intrinsic("ctlz", e.bitsOf(e.allOr(e.mask))))
	return e.Extract(e.vector(v), lane)
}
