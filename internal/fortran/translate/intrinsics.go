package translate

import (
	"math"
	"slices"

	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// modelInquiries are the intrinsics that take a real apart, as a fraction in [0.5, 1) and an exponent.
var modelInquiries = []string{"Exponent", "Fraction", "Spacing", "RRSpacing", "Scale", "SetExponent"}

// modelInquiry computes in double precision, which holds any smaller real exactly.
func (t *translator) modelInquiry(name string, operands []*mlir.Value) ir.Value {
	digits, leastExponent := int64(53), int64(-1021)
	if t.scalar(operands[0]).Type().Size() < ir.Double.Size() {
		digits, leastExponent = 24, -125
	}
	scale := func(x, exponent ir.Value) ir.Value {
		const farthest = 1 << 20
		exponent = t.Convert(t.Larger(t.Smaller(exponent, ir.Index(farthest)), ir.Index(-farthest)), ir.Int)
		return t.Call(t.library("scalbn", ir.FunctionOf(ir.Double, ir.Double, ir.Int)), x, exponent)
	}
	x := t.Convert(t.scalar(operands[0]), ir.Double)
	if name == "Scale" {
		return scale(x, t.long(operands[1]))
	}
	isZero := t.Compare(ir.Equal, x, t.zero(ir.Double))
	isFinite := t.Compare(ir.Less, t.Intrinsic("fabs", x), ir.Infinity(ir.Double, false))
	ordinary := t.Select(t.Binary(ir.And, isFinite, t.Not(isZero)), x, ir.Number(ir.Double, 1))
	logarithm := t.Convert(t.Call(t.library("ilogb", ir.FunctionOf(ir.Int, ir.Double)), ordinary), ir.Long)
	exponent := t.Select(isZero, ir.Index(0), t.Exact(ir.Add, logarithm, ir.Index(1)))
	withExponent := func(wanted ir.Value) ir.Value { return scale(x, t.Binary(ir.Sub, wanted, exponent)) }

	var result ir.Value
	switch name {
	case "Exponent":
		return t.Select(isFinite, exponent, ir.Index(math.MaxInt32))
	case "Fraction":
		result = withExponent(ir.Index(0))
	case "SetExponent":
		result = withExponent(t.long(operands[1]))
	case "RRSpacing":
		result = t.Intrinsic("fabs", withExponent(ir.Index(digits)))
	default:
		least := ir.Index(leastExponent - 1)
		last := t.Larger(t.Exact(ir.Sub, exponent, ir.Index(digits)), least)
		result = scale(ir.Number(ir.Double, 1), t.Select(isZero, least, last))
	}
	// The difference is a NaN.
	return t.Select(isFinite, result, t.Binary(ir.Sub, x, x))
}

func (t *translator) isPlainSpread(operands []*mlir.Value) bool {
	_, isConstant := ir.AsInt(t.long(operands[2]))
	return isConstant && isScalar(t.place(operands[1]).element)
}

// spread allocates the result of SPREAD. It reads the source as an array with a stride of 0 in the new dimension.
func (t *translator) spread(descriptor, source place, number, copies ir.Value) {
	index, _ := ir.AsInt(number)
	added := dimension{lower: ir.Index(1), extent: t.Larger(copies, ir.Index(0)), stride: ir.Index(0)}
	if source.rank() == 0 {
		source.unit = t.typeOf(source.element)
	}
	source.dimensions, source.isContiguous = slices.Insert(slices.Clone(source.dimensions), int(index-1), added), false
	t.copyIn(descriptor, source)
}
