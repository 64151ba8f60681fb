package simd

import (
	"cmp"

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
}

type slotKind uint8

const (
	uniformSlot slotKind = iota
	baseSlot
	vectorSlot
)

func (e *emitter) slot(variable ir.Value, kind slotKind) ir.Value {
	key, t := slotKey{variable, kind}, variable.Type().Elem.Unqualified()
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
	default:
		e.setVector(o, e.Convert(e.loadLanes(o), o.Type()))
	}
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
	arm := func(build func() ir.Value) *ir.Region { return e.block(func() { e.Region.Result = build() }) }
	branch := &ir.If{Condition: e.guards[address], Then: arm(fast), Else: arm(general)}
	if branch.Then.Result == nil {
		return ir.Do(e.Builder, branch)
	}
	return ir.Emit(e.Builder, branch.Then.Result.Type(), branch)
}

func laneAccess(access ir.Access, t *ir.Type) ir.Access {
	return ir.Access{Align: cmp.Or(access.Align, t.Align()), MayAlias: access.MayAlias || t.Kind == ir.BoolKind}
}

func (e *emitter) loadLanes(o *ir.Load) ir.Value {
	t, access, s := inMemory(o.Type()), laneAccess(o.Access, o.Type()), e.shapes[o.Address]
	load := func(address, mask ir.Value, lanes int64) ir.Value {
		return ir.Emit(e.Builder, ir.VectorOf(t, lanes), &ir.VectorLoad{Address: address, Mask: mask, Access: access})
	}
	gather := func() ir.Value { return load(e.pointers(o.Address), e.mask, e.Lanes) }
	switch kind := e.accessOf(o.Address); {
	case kind == scattered || kind == spaced && e.mask != nil:
		return gather()
	case s.interleaved:
		return load(e.lowest(o.Address), nil, e.Lanes)
	case kind == single:
		return e.eitherWay(o.Address, func() ir.Value {
			return e.Splat(ir.Emit(e.Builder, t, &ir.Load{Address: e.lowest(o.Address), Access: access}), e.Lanes)
		}, gather)
	case kind == spaced:
		return e.eitherWay(o.Address, func() ir.Value {
			// Two overlapping halves end exactly at the last lane's element.
			spacing := s.stride / t.Size()
			half, length := e.Lanes*spacing/2, (e.Lanes-1)*spacing+1
			low, high := load(e.lowest(o.Address), nil, half), load(e.advance(e.lowest(o.Address), ir.Index(length-half)), nil, half)
			return e.Shuffle(low, high, e.Lanes, func(i int64) int64 { return i*spacing + i/(e.Lanes/2)*(2*half-length) })
		}, gather)
	}
	return e.eitherWay(o.Address, func() ir.Value {
		return e.inOrder(o.Address, load(e.lowest(o.Address), e.inOrder(o.Address, e.mask), e.Lanes))
	}, gather)
}

func (e *emitter) storeLanes(o *ir.Store) {
	kind, s := e.accessOf(o.Address), e.shapes[o.Address]
	if kind == single && !s.guarded {
		ir.Do(e.Builder, &ir.Store{Value: e.lastActive(o.Value), Address: e.scalar(o.Address), Access: laneAccess(o.Access, o.Value.Type())})
		return
	}
	value, access := e.Convert(e.vector(o.Value), inMemory(o.Value.Type())), laneAccess(o.Access, o.Value.Type())
	store := func(value, address, mask ir.Value) ir.Value {
		ir.Do(e.Builder, &ir.VectorStore{Value: value, Address: address, Mask: mask, Access: access})
		return nil
	}
	scatter := func() ir.Value { return store(value, e.pointers(o.Address), e.mask) }
	switch {
	case kind != consecutive && kind != reversed:
		scatter()
	case s.interleaved:
		// Whole vectors let LLVM keep the object in registers.
		if e.mask != e.whole {
			value = e.Select(e.mask, value, ir.Emit(e.Builder, value.Type(), &ir.VectorLoad{Address: e.lowest(o.Address), Access: access}))
		}
		store(value, e.lowest(o.Address), nil)
	default:
		e.eitherWay(o.Address, func() ir.Value {
			return store(e.inOrder(o.Address, value), e.lowest(o.Address), e.inOrder(o.Address, e.mask))
		}, scatter)
	}
}

// lastActive returns a value as the last of the active iterations has it.
func (e *emitter) lastActive(v ir.Value) ir.Value {
	if e.shapes[v].isUniform() {
		return e.scalar(v)
	}
	lane := e.Binary(ir.Sub, ir.Number(ir.Size, 63), e.Intrinsic("ctlz", e.bitsOf(e.allOr(e.mask))))
	return e.Extract(e.vector(v), lane)
}
