package simd

import (
	"cmp"

	"accgo/internal/ir"
)

// accessKind is how the addresses of the lanes lie.
type accessKind uint8

const (
	// single is one address for all lanes.
	single accessKind = iota
	consecutive
	reversed
	// spaced is a member of consecutive small structs.
	spaced
	scattered
)

// widestSpacing is the size of the largest struct, in elements, whose members are spaced.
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

// lowestAddress returns the least address of the lanes.
func (e *emitter) lowestAddress(address ir.Value) ir.Value {
	base := e.Convert(e.scalar(address), ir.PointerTo(inMemory(address.Type().Elem)))
	if e.accessOf(address) == reversed {
		return e.advance(base, ir.Index(1-e.Lanes))
	}
	return base
}

// inAddressOrder puts lanes in the order of their addresses, or back.
func (e *emitter) inAddressOrder(address, v ir.Value) ir.Value {
	if v == nil || e.accessOf(address) != reversed {
		return v
	}
	return e.Shuffle(v, v, e.Lanes, func(i int64) int64 { return e.Lanes - 1 - i })
}

// ifGuardHolds builds an access in its fast form where the address's guard holds, else in the general one.
func (e *emitter) ifGuardHolds(address ir.Value, fast, general func() ir.Value) ir.Value {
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

// laneAccess returns what an access to one scalar says of an access to several.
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
