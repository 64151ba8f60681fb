package simd

import (
	"cmp"

	"accgo/internal/ir"
)

// Gathers and scatters as a scalar access for each lane. With data of 8 bytes that is near the speed of the gather
// instruction at its best, and twice as fast where microcode has slowed it down, as on many Xeons.

// mostPieces bounds the lanes that get code of their own.
const mostPieces = 32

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
		from := o.Value.Type()
		if from.Kind == ir.IntKind && o.Type().Size() == 8 && !o.KeepsBits {
			a.splitIndex(s, term{o.Value, index.scale})
		}
	case *ir.Binary:
		isExact := o.NoWrap && o.Type().Signed || o.Type().Size() == 8
		if !isExact || o.Operator != ir.Add && o.Operator != ir.Sub {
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

// pieces returns an address for each lane. The inactive ones have that of the last active one.
func (e *emitter) pieces(address ir.Value) (lanes []ir.Value) {
	t := ir.PointerTo(inMemory(address.Type().Elem))
	add := func(pointer, bytes ir.Value) {
		lanes = append(lanes, e.Convert(e.advance(e.asBytes(pointer), bytes), t))
	}
	if s := e.shapes[address]; !s.varying && !s.guarded && e.mask == nil {
		for lane := range e.Lanes {
			add(e.scalar(address), ir.Index(lane*s.stride))
		}
		return lanes
	}
	s, offset := e.split(address), ir.Index(0)
	for _, each := range s.uniform {
		offset = e.Binary(ir.Add, offset, e.bytesOf(e.scalar(each.value), each.scale))
	}
	if s.index.value == nil {
		for _, pointer := range e.indexesOf(s.pointer) {
			add(pointer, offset)
		}
		return lanes
	}
	base := e.advance(e.asBytes(e.scalar(s.pointer)), offset)
	for _, index := range e.indexesOf(s.index.value) {
		if s.index.scale == t.Elem.Size() {
			lanes = append(lanes, e.advance(e.Convert(base, t), e.Convert(index, ir.Long)))
		} else {
			add(base, e.bytesOf(index, s.index.scale))
		}
	}
	return lanes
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
func (e *emitter) indexesOf(v ir.Value) []ir.Value {
	if load, isLoad := v.(*ir.Load); isLoad && e.accessOf(load.Address) == consecutive && !e.isVariable(load.Address) {
		// LLVM loads these one by one from where they are.
		return e.eachLane(v)
	}
	key := laneIndexes{v, e.mask}
	if e.indexes[key] == nil {
		spilled := e.spill(e.withoutInactive(v))
		for lane := range e.Lanes {
			load := &ir.Load{Address: spilled.at(ir.Index(lane)), Access: ir.Access{Volatile: true}}
			e.indexes[key] = append(e.indexes[key], ir.Emit(e.Builder, v.Type().Unqualified(), load))
		}
	}
	return e.indexes[key]
}

func (e *emitter) mayUsePieces(address ir.Value) bool {
	return e.Lanes <= mostPieces && !e.shapes[address].interleaved
}

func (e *emitter) loadPieces(o *ir.Load) (all ir.Value) {
	for lane, at := range e.pieces(o.Address) {
		loaded := e.Splat(e.scalarLoad(o, at), e.Lanes)
		all = e.Shuffle(cmp.Or(all, loaded), loaded, e.Lanes, func(i int64) int64 {
			if i == int64(lane) {
				return e.Lanes
			}
			return i
		})
	}
	return all
}

// storePieces has the inactive lanes repeat the store of the last active one.
func (e *emitter) storePieces(o *ir.Store) {
	values := e.eachLane(o.Value)
	for lane, at := range e.pieces(o.Address) {
		e.scalarStore(o, e.Convert(values[lane], inMemory(o.Value.Type())), at)
	}
}
