package lower

import (
	"math/big"

	"accgo/internal/ir"
	"accgo/internal/syntax"
)

// dimension lowers the rest of a loop's header to its step and its trip count.
func (f *function) dimension(form *canonicalLoop, first operand) ir.Dimension {
	at := syntax.At(form.statement.Token)
	f.At = at
	t := first.typ
	if t.Kind != ir.IntKind && !t.IsDataPointer() || t.Size() > 8 || t.Kind == ir.PointerKind && t.Elem.HasVariableSize() {
		f.failf(at, "the counter '%s' of an OpenACC loop must be an integer or a pointer, not '%s'", f.file.Text(form.counter), spelling(t))
	}
	step := ir.Index(1)
	if form.step != nil {
		// Adding an unsigned step that has its top bit set counts down.
		amount := f.integer(form.step)
		_, isConstant := ir.AsInt(amount)
		mayWrap := form.test == ir.NotEqual || (form.test == ir.Greater || form.test == ir.GreaterEqual) != form.subtracts
		if !mayWrap && !isConstant && !amount.Type().Signed {
			f.scratch(func() { mayWrap = wrappingType(first, f.rvalue(form.bound)) != nil })
		}
		if !amount.Type().Signed && amount.Type().Size() >= t.Size() && mayWrap {
			amount = f.Convert(amount, integerOfSize(t.Size(), true))
		}
		step = f.Convert(amount, ir.Long)
	}
	if form.subtracts {
		step = f.Binary(ir.Sub, ir.Index(0), step)
	}
	bound := f.rvalue(form.bound)
	f.At = at
	downward := ir.Truth(form.test == ir.Greater || form.test == ir.GreaterEqual)
	if form.test == ir.NotEqual {
		downward = f.Compare(ir.Less, step, ir.Index(0))
	}
	stride := f.Select(downward, f.Binary(ir.Sub, ir.Index(0), step), step)
	constantStride, isConstant := ir.AsInt(stride)
	if isConstant && constantStride <= 0 {
		f.failf(at, "the step of this OpenACC loop does not move '%s' towards its bound", f.file.Text(form.counter))
	}
	runs := f.truth(f.binary(form.test, first, bound, at), at)
	// With the distance to the last value that passes the test, nothing can overflow.
	distance := f.distance(form, first, bound, downward)
	if wrapping := wrappingType(first, bound); wrapping != nil && !isConstant && form.test != ir.NotEqual {
		// A counter that moves away from its bound fails the test when it wraps, as in 'j < n; j += direction'.
		isAway := f.Compare(ir.Less, stride, ir.Index(0))
		from := f.Convert(first.value, wrapping)
		toWrap := f.Select(downward, f.Binary(ir.Sub, ir.Number(wrapping, -1), from), from)
		distance = f.Select(isAway, f.Convert(toWrap, ir.Size), distance)
		stride = f.Select(isAway, f.Binary(ir.Sub, ir.Index(0), stride), stride)
	}
	count := f.Binary(ir.Add, f.Binary(ir.Div, distance, f.Convert(f.Larger(stride, ir.Index(1)), ir.Size)), ir.Number(ir.Size, 1))
	return ir.Dimension{First: first.value, Step: step, Count: f.Select(runs, f.Convert(count, ir.Long), ir.Index(0))}
}

// distance returns how far the counter can go from its first value and still pass the test, if it starts by passing.
func (f *function) distance(form *canonicalLoop, first, bound operand, downward ir.Value) ir.Value {
	at := syntax.At(form.statement.Token)
	inclusive := form.test == ir.LessEqual || form.test == ir.GreaterEqual
	var gap ir.Value
	switch {
	case first.typ.Kind == ir.PointerKind:
		gap = f.binary(ir.Sub, f.convert(bound, first.typ, at), first, at).value
	case bound.typ.Kind == ir.FloatKind:
		gap = f.Binary(ir.Sub, f.integerBound(form.test, bound.value), f.Convert(first.value, ir.Long))
	default:
		t := commonType(first, bound)
		gap = f.Binary(ir.Sub, f.Convert(f.convert(bound, t, at).value, ir.Long), f.Convert(f.Convert(first.value, t), ir.Long))
	}
	gap = f.Select(downward, f.Binary(ir.Sub, ir.Index(0), gap), gap)
	if form.test == ir.NotEqual && first.typ.Kind == ir.IntKind {
		// The counter may wrap on its way to the bound.
		gap = f.Convert(f.Convert(gap, integerOfSize(first.typ.Size(), false)), ir.Long)
	}
	if !inclusive {
		gap = f.Binary(ir.Sub, gap, ir.Index(1))
	}
	return f.Convert(gap, ir.Size)
}

// integerBound returns the integer that a counter can be tested against in place of a floating bound.
func (f *function) integerBound(test ir.Operator, bound ir.Value) ir.Value {
	rounding, outward := "ceil", int64(-1)
	if test == ir.LessEqual || test == ir.Greater {
		rounding, outward = "floor", 1
	}
	if bound.Type().Size() > 4 || test == ir.NotEqual {
		return f.Convert(f.Intrinsic(rounding, bound), ir.Long)
	}
	// The test rounds the counter to float, so from 2^24 on the edge is half way to the bound's neighbour.
	exact := f.Convert(bound, ir.Double)
	nudge := f.Binary(ir.Mul, f.Intrinsic("fabs", exact), ir.NewFloatConst(ir.Double, big.NewFloat(float64(outward)*0x1.01p-24)))
	neighbour := f.Convert(f.Convert(f.Binary(ir.Add, exact, nudge), ir.Float), ir.Double)
	edge := f.Convert(f.Intrinsic(rounding, f.Binary(ir.Div, f.Binary(ir.Add, exact, neighbour), ir.Number(ir.Double, 2))), ir.Long)
	beyond := map[int64]ir.Operator{-1: ir.Less, 1: ir.Greater}[outward]
	roundsAway := f.Compare(beyond, f.Convert(edge, ir.Float), f.Convert(bound, ir.Float))
	return f.Select(roundsAway, f.Binary(ir.Sub, edge, ir.Index(outward)), edge)
}

// wrappingType returns the unsigned type in which a loop's test sees its counter wrap round, or nil.
func wrappingType(counter, bound operand) *ir.Type {
	switch {
	case counter.typ.Kind != ir.IntKind:
		return nil
	case !counter.typ.Signed:
		return counter.typ
	case bound.typ.IsInteger() && !commonType(counter, bound).Signed:
		return commonType(counter, bound)
	}
	return nil
}
