package simd

import (
	"cmp"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// Gathers and scatters as a scalar access for each lane. With data of 8 bytes that is near the speed of the gather
// instruction at its best, and twice as fast where microcode has slowed it down, as on many Xeons.

const (
	// mostPieces bounds the lanes that get code of their own.
	mostPieces = 32
	// mostHeldIndexes is about how many lanes' indexes fit the registers. More are loaded where they are used.
	mostHeldIndexes = 16
)

// term is an integer times a number of bytes.
type term struct {
	value ir.Value
	scale int64
}

// splitAddress is an address as a pointer, an index, and terms that are the same in all lanes. Of the first two, only
// one differs between lanes. So a[row + i] and b[row + i - 1] take the same numbers out of a vector.
type splitAddress struct {
	pointer ir.Value
	// index has no value if the pointer differs.
	index   term
	uniform []term
}

func (a *analysis) split(address ir.Value) (s splitAddress) {
	for s.pointer = address; ; {
		switch o := s.pointer.(type) {
		case *ir.GetMember:
			s.uniform = append(s.uniform, term{ir.Index(o.Field().Offset), 1})
			s.pointer = o.Base
		case *ir.Cast:
			if o.Value.Type().Kind != ir.PointerKind {
				return s
			}
			s.pointer = o.Value
		case *ir.PtrStride:
			step := term{o.Index, o.Type().Elem.Size()}
			if a.shapes[o.Base].isUniform() {
				s.pointer = o.Base
				a.splitIndex(&s, step)
				return s
			}
			if !a.shapes[o.Index].isUniform() {
				return s
			}
			s.uniform = append(s.uniform, step)
			s.pointer = o.Base
		default:
			return s
		}
	}
}

// splitIndex takes the uniform terms out of an index, where no wrapping can tell the difference.
func (a *analysis) splitIndex(s *splitAddress, index term) {
	s.index = index
	switch o := index.value.(type) {
	case *ir.Cast:
		if prepared.ExtendsToLong(o) {
			a.splitIndex(s, term{o.Value, index.scale})
		}
	case *ir.Binary:
		if !prepared.IsExact(o) || o.Operator != ir.Add && o.Operator != ir.Sub {
			return
		}
		x, y := term{o.X, index.scale}, term{o.Y, index.scale}
		if o.Operator == ir.Sub {
			y.scale = -y.scale
		}
		if a.shapes[o.X].isUniform() {
			x, y = y, x
		}
		if a.shapes[y.value].isUniform() {
			s.uniform = append(s.uniform, y)
			a.splitIndex(s, x)
		}
	}
}

func (e *emitter) bytesOf(value ir.Value, scale int64) ir.Value {
	return e.Binary(ir.Mul, e.Convert(value, ir.Long), ir.Index(scale))
}

// pieces returns what builds the address of each lane. The inactive ones have that of the last active one.
func (e *emitter) pieces(address ir.Value) func(lane int64) ir.Value {
	t := ir.PointerTo(inMemory(address.Type().Elem))
	add := func(pointer, bytes ir.Value) ir.Value { return e.Convert(e.advance(e.asBytes(pointer), bytes), t) }
	if s := e.shapes[address]; !s.varying && !s.guarded && e.mask == nil {
		return func(lane int64) ir.Value { return add(e.scalar(address), ir.Index(lane*s.stride)) }
	}
	s, offset := e.split(address), ir.Index(0)
	for _, each := range s.uniform {
		offset = e.Binary(ir.Add, offset, e.bytesOf(e.scalar(each.value), each.scale))
	}
	if s.index.value == nil {
		pointerOf := e.indexesOf(s.pointer)
		return func(lane int64) ir.Value { return add(pointerOf(lane), offset) }
	}
	base := e.advance(e.asBytes(e.scalar(s.pointer)), offset)
	if e.mask == nil && e.isProgression(s.index.value) {
		first, step := e.progression(s.index.value)
		lanes, bytes := []ir.Value{add(base, e.bytesOf(first, s.index.scale))}, e.bytesOf(step, s.index.scale)
		for lane := range e.Lanes - 1 {
			lanes = append(lanes, add(lanes[lane], bytes))
		}
		return func(lane int64) ir.Value { return lanes[lane] }
	}
	indexOf := e.indexesOf(s.index.value)
	return func(lane int64) ir.Value {
		if s.index.scale == t.Elem.Size() {
			return e.advance(e.Convert(base, t), e.Convert(indexOf(lane), ir.Long))
		}
		return add(base, e.bytesOf(indexOf(lane), s.index.scale))
	}
}

// hasOneStride reports whether the lanes' addresses are equally far apart, though that may not be a constant.
func (a *analysis) hasOneStride(address ir.Value) bool {
	index := a.split(address).index.value
	return index != nil && a.isProgression(index)
}

// isProgression reports whether an integer grows by the same amount from each lane to the next, as "i * n" does.
func (a *analysis) isProgression(v ir.Value) bool {
	if s := a.shapes[v]; !s.varying {
		return v.Type().Kind == ir.IntKind && !s.guarded && !s.wraps
	}
	switch o := v.(type) {
	case *ir.Cast:
		return prepared.ExtendsToLong(o) && a.isProgression(o.Value) && o.Value.Type().Signed
	case *ir.Binary:
		isScaled := o.Operator == ir.Mul && (a.shapes[o.X].isUniform() || a.shapes[o.Y].isUniform())
		isLinear := isScaled || o.Operator == ir.Add || o.Operator == ir.Sub
		return isLinear && prepared.IsExact(o) && a.isProgression(o.X) && a.isProgression(o.Y)
	}
	return false
}

// progression builds lane 0 of such an integer, and that amount, as Longs.
func (e *emitter) progression(v ir.Value) (first, step ir.Value) {
	if s := e.shapes[v]; !s.varying {
		return e.base(v), ir.Index(s.stride)
	}
	o, isBinary := v.(*ir.Binary)
	if !isBinary {
		return e.progression(v.(*ir.Cast).Value)
	}
	x, xStep := e.progression(o.X)
	y, yStep := e.progression(o.Y)
	switch first = e.Binary(o.Operator, x, y); {
	case o.Operator != ir.Mul:
		return first, e.Binary(o.Operator, xStep, yStep)
	case e.shapes[o.X].isUniform():
		return first, e.Binary(ir.Mul, x, yStep)
	}
	return first, e.Binary(ir.Mul, xStep, y)
}

// eachLane returns a value in each lane. The inactive ones have that of the last active one.
func (e *emitter) eachLane(v ir.Value) (lanes []ir.Value) {
	vector := e.withoutInactive(v)
	for lane := range e.Lanes {
		lanes = append(lanes, e.Extract(vector, ir.Index(lane)))
	}
	return lanes
}

func (e *emitter) withoutInactive(v ir.Value) ir.Value {
	vector := e.vector(v)
	if e.isRagged && e.mask != nil {
		// There are no stores, so any active lane will do, and the first always is.
		return e.Select(e.mask, vector, e.Splat(e.Extract(vector, ir.Index(0)), e.Lanes))
	}
	return e.unmaskedWhenFull(
		func() ir.Value { return vector },
		func() ir.Value { return e.Select(e.mask, vector, e.Splat(e.lastActive(v), e.Lanes)) })
}

// laneIndexes is the lanes of an index or a pointer under one mask.
type laneIndexes struct {
	value, mask ir.Value
}

// indexesOf is like eachLane, for the part of an address that differs. It goes through memory, and by volatile loads,
// or else LLVM would put the addresses back into vectors only to take them out again.
func (e *emitter) indexesOf(v ir.Value) func(lane int64) ir.Value {
	key := laneIndexes{v, e.mask}
	if e.indexes[key] != nil {
		return e.indexes[key]
	}
	var lanes []ir.Value
	load, isLoad := v.(*ir.Load)
	isAlongMemory := isLoad && e.accessOf(load.Address) == consecutive && !e.IsVariable(load.Address)
	if isAlongMemory && (e.mask == nil || !e.isRagged) || isLoad && e.isSpacedIndex(load) {
		// LLVM loads these one by one from where they are.
		lanes = e.eachLane(v)
		return func(lane int64) ir.Value { return lanes[lane] }
	}
	spilled := e.Slot(e.withoutInactive(v))
	reload := func(lane int64) ir.Value {
		load := &ir.Load{Address: lanePlace{e.Builder, spilled}.at(ir.Index(lane)), Access: ir.Access{Volatile: true}}
		return ir.Emit(e.Builder, v.Type().Unqualified(), load)
	}
	e.indexes[key] = reload
	if e.Lanes <= mostHeldIndexes {
		for lane := range e.Lanes {
			lanes = append(lanes, reload(lane))
		}
		e.indexes[key] = func(lane int64) ir.Value { return lanes[lane] }
	}
	return e.indexes[key]
}

// findSpacedIndexes notes the members of consecutive structs that are the indexes of gathers, as the nodes of a mesh's
// elements are. Shuffling those into a vector would be in vain.
func (p *Plan) findSpacedIndexes() {
	for _, o := range ir.All[ir.Op](p.Body) {
		r, isMemory := p.ReferenceOf(o)
		if !isMemory || p.accessOf(r.Address) != scattered {
			continue
		}
		load, isLoad := p.split(r.Address).index.value.(*ir.Load)
		if isLoad && !p.IsVariable(load.Address) && p.accessOf(load.Address) == spaced && !p.machine.HasMasks {
			p.spacedIndexes[load] = !p.shapes[load.Address].guarded && !p.isWalk(load)
		}
	}
}

func (e *emitter) isSpacedIndex(load *ir.Load) bool {
	return e.spacedIndexes[load] && e.mask == nil && e.Lanes <= mostHeldIndexes
}

func (e *emitter) mayUsePieces(address ir.Value) bool {
	return e.Lanes <= mostPieces && !e.shapes[address].interleaved
}

func (e *emitter) loadPieces(o *ir.Load) (all ir.Value) {
	addressOf := e.pieces(o.Address)
	for lane := range e.Lanes {
		loaded := e.Splat(e.scalarLoad(o, addressOf(lane)), e.Lanes)
		all = e.Shuffle(cmp.Or(all, loaded), loaded, e.Lanes, func(i int64) int64 {
			if i == lane {
				return e.Lanes
			}
			return i
		})
	}
	return all
}

// storePieces has the inactive lanes repeat the store of the last active one.
func (e *emitter) storePieces(o *ir.Store) {
	values, addressOf := e.eachLane(o.Value), e.pieces(o.Address)
	for lane := range e.Lanes {
		e.scalarStore(o, e.Convert(values[lane], inMemory(o.Value.Type())), addressOf(lane))
	}
}
