package depend

import (
	"math"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// emitter builds polynomials before the nest.
type emitter struct {
	*Nest
	*ir.Builder
	hoister *flow.Hoister
}

func (n *Nest) newEmitter(b *ir.Builder) *emitter {
	hoister := flow.NewHoister(&ir.Region{})
	for v := range n.depths {
		hoister.Inside[v] = true
	}
	return &emitter{n, b, hoister}
}

func (e *emitter) value(p poly) ir.Value {
	sum := ir.Index(0)
	for _, factors := range p.products() {
		term := ir.Index(p[factors])
		for _, id := range factors {
			term = e.Binary(ir.Mul, term, e.symbolValue(e.symbol(id)))
		}
		sum = e.Binary(ir.Add, sum, term)
	}
	return sum
}

func (e *emitter) symbolValue(s *symbol) ir.Value {
	switch s.kind {
	case quotientSymbol:
		return e.floor(e.value(s.candidates[0]), s.divisor)
	case largerSymbol:
		return e.Larger(e.value(s.candidates[0]), e.value(s.candidates[1]))
	case fitsSymbol:
		return e.Convert(e.allFit(s.candidates), ir.Long)
	}
	if len(s.runs) == 0 {
		return e.Convert(e.hoister.Hoist(e.Builder, s.value), ir.Long)
	}
	// It may raise an exception, so it is computed only if the nest would do so.
	runs := e.hold(s.runs)
	computed := e.Yielding(func() ir.Value {
		return e.Convert(e.hoister.Scoped().Hoist(e.Builder, s.value), ir.Long)
	})
	return e.Ternary(runs, computed, &ir.Region{Result: ir.Index(0)})
}

// allFit builds whether each term of some polynomials is too small for their sum to overflow. It divides the room
// that a term has by each factor, since multiplying them could itself overflow.
func (e *emitter) allFit(polys []poly) ir.Value {
	all, one := ir.Truth(true), ir.Number(ir.Size, 1)
	for _, p := range polys {
		for _, factors := range p.products() {
			room := ir.Number(ir.Size, math.MaxInt64/int64(len(p))/abs(p[factors]))
			for _, id := range factors {
				factor := e.symbolValue(e.symbol(id))
				size := e.Convert(e.Larger(factor, e.Binary(ir.Sub, ir.Index(0), factor)), ir.Size)
				room = e.Binary(ir.Div, room, e.Larger(size, one))
			}
			all = e.both(all, e.Compare(ir.GreaterEqual, room, one))
		}
	}
	return all
}

// hold builds whether all the polynomials are at least 0.
func (e *emitter) hold(polys []poly) ir.Value {
	all := ir.Truth(true)
	for _, p := range polys {
		all = e.both(all, e.Compare(ir.GreaterEqual, e.value(p), ir.Index(0)))
	}
	return all
}

func (e *emitter) both(x, y ir.Value) ir.Value {
	if ir.IsInt(x, 1) {
		return y
	}
	return e.Select(y, x, ir.Truth(false))
}

// hull builds the bytes that span those of the extents that are not empty, and whether it is right.
func (e *emitter) hull(extents []*extent) (low, high, isRight ir.Value) {
	const far = 1 << 60
	low, high = ir.Index(far), ir.Index(-far)
	isRight = ir.Truth(true)
	for _, x := range extents {
		runs := e.hold(x.runs)
		low = e.Select(runs, e.Smaller(e.value(x.low), low), low)
		high = e.Select(runs, e.Larger(e.value(x.high), high), high)
		isRight = e.both(isRight, e.Select(runs, e.hold(x.needs), ir.Truth(true)))
	}
	isEmpty := e.Compare(ir.GreaterEqual, low, high)
	return e.Select(isEmpty, ir.Index(0), low), e.Select(isEmpty, ir.Index(0), high), isRight
}
