package simd

import (
	"math"
	"math/big"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// No processor divides vectors of integers, so those of 32 bits are divided as doubles and truncated.
// overOne lifts a quotient by more than rounding can lower it, and too little to reach the next integer.
var overOne ir.Value = ir.NewFloatConst(ir.Double, big.NewFloat(1+0x1p-40))

func (e *emitter) divide(o *ir.Binary) ir.Value {
	t := o.Type()
	x, y := e.vector(o.X), e.vector(o.Y)
	switch {
	case t.Kind == ir.FloatKind || prepared.IsPositive(o.Y):
		divisor := e.safeOperand(o.Y)
		return ir.Emit(e.Builder, x.Type(), &ir.Binary{Operator: o.Operator, X: x, Y: divisor, Reorder: o.Reorder})
	case t.Size() < 8:
		return e.divideAs(t, o)
	}
	// Most longs hold small numbers.
	bits := e.Convert(e.Binary(ir.Or, x, y), ir.Size)
	isLarge := e.Compare(ir.Greater, bits, e.splatNumber(ir.Size, math.MaxInt32))
	asLongs := func() ir.Value {
		return e.laneByLane([]ir.Value{x, y}, func(args []ir.Value) ir.Value {
			return e.Binary(o.Operator, args[0], args[1])
		})
	}
	asInts := func() ir.Value { return e.Convert(e.divideAs(ir.Int, o), t) }
	return e.choose(e.anyOf(e.activeAnd(isLarge)), asLongs, asInts)
}

// divideAs divides integers whose active lanes fit a type of at most 32 bits.
func (e *emitter) divideAs(t *ir.Type, o *ir.Binary) ir.Value {
	asDouble := func(v ir.Value) ir.Value { return e.Convert(e.Convert(v, t), ir.Double) }
	var inverse ir.Value
	if e.shapes[o.Y].isUniform() {
		inverse = e.Splat(e.Binary(ir.Div, overOne, asDouble(e.scalar(o.Y))), e.Lanes)
	} else {
		inverse = e.Binary(ir.Div, e.Splat(overOne, e.Lanes), asDouble(e.safeOperand(o.Y)))
	}
	x := e.Convert(e.vector(o.X), t)
	quotient := e.Convert(e.Binary(ir.Mul, asDouble(x), inverse), t)
	if o.Operator == ir.Div {
		return quotient
	}
	return e.Binary(ir.Sub, x, e.Binary(ir.Mul, quotient, e.Convert(e.vector(o.Y), t)))
}
