// Package numeric builds the numeric intrinsics that have no op in the IR and no function in the C library.
package numeric

import (
	"math"
	"math/big"
	"math/bits"

	"accgo/internal/ir"
)

// Library returns a function of the C library.
type Library func(name string, signature *ir.Type) *ir.Global

// ModelInquiries are the intrinsics that take a real apart, as a fraction in [0.5, 1) and an exponent.
var ModelInquiries = []string{"Exponent", "Fraction", "Spacing", "RRSpacing", "Scale", "SetExponent"}

// ModelInquiry computes in double precision, which holds any smaller real exactly. n is the Long that SCALE and
// SET_EXPONENT take.
func ModelInquiry(b *ir.Builder, library Library, name string, x, n ir.Value) ir.Value {
	digits, leastExponent := int64(53), int64(-1021)
	if x.Type().Size() < ir.Double.Size() {
		digits, leastExponent = 24, -125
	}
	scale := func(x, exponent ir.Value) ir.Value {
		const farthest = 1 << 20
		exponent = b.Convert(b.Larger(b.Smaller(exponent, ir.Index(farthest)), ir.Index(-farthest)), ir.Int)
		return b.Call(library("scalbn", ir.FunctionOf(ir.Double, ir.Double, ir.Int)), x, exponent)
	}
	x = b.Convert(x, ir.Double)
	if name == "Scale" {
		return scale(x, n)
	}
	isZero := b.Compare(ir.Equal, x, ir.Number(ir.Double, 0))
	isFinite := b.Compare(ir.Less, b.Intrinsic("fabs", x), ir.Infinity(ir.Double, false))
	ordinary := b.Select(b.Binary(ir.And, isFinite, b.Not(isZero)), x, ir.Number(ir.Double, 1))
	logarithm := b.Convert(b.Call(library("ilogb", ir.FunctionOf(ir.Int, ir.Double)), ordinary), ir.Long)
	exponent := b.Select(isZero, ir.Index(0), b.Exact(ir.Add, logarithm, ir.Index(1)))
	withExponent := func(wanted ir.Value) ir.Value { return scale(x, b.Binary(ir.Sub, wanted, exponent)) }

	var result ir.Value
	switch name {
	case "Exponent":
		return b.Select(isFinite, exponent, ir.Index(math.MaxInt32))
	case "Fraction":
		result = withExponent(ir.Index(0))
	case "SetExponent":
		result = withExponent(n)
	case "RRSpacing":
		result = b.Intrinsic("fabs", withExponent(ir.Index(digits)))
	default:
		least := ir.Index(leastExponent - 1)
		last := b.Larger(b.Exact(ir.Sub, exponent, ir.Index(digits)), least)
		result = scale(ir.Number(ir.Double, 1), b.Select(isZero, least, last))
	}
	// The difference is a NaN.
	return b.Select(isFinite, result, b.Binary(ir.Sub, x, x))
}

// IsInClass is llvm.is.fpclass, of a real in one of IEEE's interchange formats. The bits of the mask are two kinds of
// NaN, and then the classes of numbers from minus infinity up. integer has the size of the real.
func IsInClass(b *ir.Builder, x ir.Value, integer *ir.Type, mask int64) ir.Value {
	format := x.Type().Format
	word := b.Reinterpret(x, integer)
	constant := func(n *big.Int) ir.Value { return ir.NewIntConst(word.Type(), n) }
	powerOfTwo := func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
	sign, normal := powerOfTwo(word.Type().Bits()-1), powerOfTwo(format.Precision()-1)
	infinity := new(big.Int).Sub(sign, normal)
	size := b.Binary(ir.And, word, constant(new(big.Int).Sub(sign, big.NewInt(1))))
	atLeast := func(n *big.Int) ir.Value { return b.Convert(b.Compare(ir.GreaterEqual, size, constant(n)), ir.Int) }

	// This counts from 0 for zero to 3 for infinity.
	rank := b.Binary(ir.Add, b.Binary(ir.Add, atLeast(big.NewInt(1)), atLeast(normal)), atLeast(infinity))
	const minusZero, plusZero = 5, 6
	below := b.Binary(ir.Sub, ir.Number(ir.Int, minusZero), rank)
	above := b.Binary(ir.Add, ir.Number(ir.Int, plusZero), rank)
	isNegative := b.Compare(ir.Less, word, constant(new(big.Int)))
	isQuiet := atLeast(new(big.Int).Add(infinity, powerOfTwo(format.Precision()-2)))
	bit := b.Select(b.Compare(ir.Greater, size, constant(infinity)), isQuiet, b.Select(isNegative, below, above))
	shifted := b.Binary(ir.ShiftRight, ir.Number(ir.Int, mask), bit)
	return b.Convert(b.Binary(ir.And, shifted, ir.Number(ir.Int, 1)), ir.Bool)
}

func product(b *ir.Builder, x, y ir.Value) ir.Value {
	if x.Type().Kind == ir.ComplexKind {
		return b.ComplexProduct(x, y)
	}
	return b.Binary(ir.Mul, x, y)
}

// NaturalPower multiplies the squares of a number that an exponent has bits for, as LLVM does.
func NaturalPower(b *ir.Builder, base, exponent ir.Value) ir.Value {
	one := b.Convert(ir.Index(1), base.Type())
	if n, isConstant := ir.AsInt(exponent); isConstant {
		result := one
		for bit := range bits.Len64(uint64(n)) {
			if n>>bit&1 == 1 && result == one {
				result = base
			} else if n>>bit&1 == 1 {
				result = product(b, result, base)
			}
			base = product(b, base, base)
		}
		return result
	}
	result, square, rest := b.Slot(one), b.Slot(base), b.Slot(b.Convert(exponent, ir.Size))
	isLeft := func() ir.Value { return b.Convert(b.Load(rest), ir.Bool) }
	b.While(isLeft, func() {
		isOdd := b.Convert(b.Binary(ir.And, b.Load(rest), ir.Number(ir.Size, 1)), ir.Bool)
		b.If(isOdd, func() { b.Store(product(b, b.Load(result), b.Load(square)), result) }, nil)
		b.Store(b.Binary(ir.ShiftRight, b.Load(rest), ir.Number(ir.Size, 1)), rest)
		b.If(isLeft(), func() { b.Store(product(b, b.Load(square), b.Load(square)), square) }, nil)
	}, func() {})
	return b.Load(result)
}
