package lower

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"accgo/internal/ir"
)

var orderedComparisons = map[string]ir.Operator{
	"isgreater": ir.Greater, "isgreaterequal": ir.GreaterEqual, "isless": ir.Less, "islessequal": ir.LessEqual,
}

// floatBuiltin lowers what the macros of <math.h> and <complex.h> expand to.
func (f *function) floatBuiltin(name string, c callSite) (operand, bool) {
	switch base, t := f.withFloatSuffix(name, oneOf("inf", "huge_val", "nan", "signbit")); base {
	case "inf", "huge_val":
		return scalar(ir.Infinity(t, false)), true
	case "nan":
		return f.quietNaN(t, c)
	case "signbit":
		return f.asInt(f.isNegative(f.operands(c, 1)[0].value)), true
	}
	switch name {
	case "complex":
		parts := f.operands(c, 2)
		return scalar(f.Complex(parts[0].value, parts[1].value)), true
	case "isnan", "isinf", "isfinite", "isnormal":
		return f.asInt(f.classify(name, f.operands(c, 1)[0].value)), true
	case "isinf_sign":
		x := f.operands(c, 1)[0].value
		sign := f.Select(f.isNegative(x), ir.Number(ir.Int, -1), ir.Number(ir.Int, 1))
		return scalar(f.Select(f.classify("isinf", x), sign, ir.Number(ir.Int, 0))), true
	case "fpclassify":
		return scalar(f.fpclassify(valuesOf(f.operands(c, 6)))), true
	}
	return f.comparisonBuiltin(name, c)
}

// quietNaN folds __builtin_nan, whose argument is the payload as text. It leaves other cases to the library's function.
func (f *function) quietNaN(t *ir.Type, c callSite) (operand, bool) {
	if len(c.arguments) != 1 {
		return nothing, false
	}
	var literal *ir.Global
	f.scratch(func() { literal, _ = f.expression(c.arguments[0]).value.(*ir.Global) })
	if literal == nil || literal.Text == nil {
		return nothing, false
	}
	text := strings.TrimSuffix(string(literal.Text), "\x00")
	if text == "" {
		return scalar(ir.NewFloatConst(t, nil)), true
	}
	payload, err := strconv.ParseInt(text, 0, 64)
	integer := sameSizeIntegers[t.Format]
	if err != nil || integer == nil {
		return nothing, false
	}
	quietBit := int64(1) << (t.Format.Precision() - 2)
	allButSign := int64(math.MaxInt64) >> (64 - integer.Bits())
	bits := allButSign&^(quietBit-1) | payload&(quietBit-1)
	return scalar(f.Reinterpret(ir.Number(integer, bits), t)), true
}

var sameSizeIntegers = map[ir.Format]*ir.Type{ir.Binary32: ir.Int, ir.Binary64: ir.Long}

// fpclassify takes the results for NaN, infinite, normal, subnormal and zero, and then the value.
func (f *function) fpclassify(arguments []ir.Value) ir.Value {
	subnormal, zero, x := arguments[3], arguments[4], arguments[5]
	class := f.Select(f.Compare(ir.Equal, x, ir.Number(x.Type(), 0)), zero, subnormal)
	for i, test := range []string{"isnan", "isinf", "isnormal"} {
		class = f.Select(f.classify(test, x), arguments[i], class)
	}
	return class
}

func (f *function) comparisonBuiltin(name string, c callSite) (operand, bool) {
	if orderedComparisons[name] == "" && name != "isunordered" && name != "islessgreater" {
		return nothing, false
	}
	pair := f.operands(c, 2)
	x, y := pair[0], pair[1]
	apply := func(operator ir.Operator, a, b operand) operand { return f.binary(operator, a, b, c.at) }
	switch name {
	case "isunordered":
		return apply(ir.Or, apply(ir.NotEqual, x, x), apply(ir.NotEqual, y, y)), true
	case "islessgreater":
		return apply(ir.Or, apply(ir.Less, x, y), apply(ir.Greater, x, y)), true
	}
	return apply(orderedComparisons[name], x, y), true
}

func (f *function) isNegative(x ir.Value) ir.Value {
	return f.Compare(ir.Less, f.Intrinsic("copysign", ir.Number(x.Type(), 1), x), ir.Number(x.Type(), 0))
}

// classify builds one of isnan, isinf, isfinite and isnormal.
func (f *function) classify(test string, x ir.Value) ir.Value {
	t := x.Type()
	magnitude := f.Intrinsic("fabs", x)
	switch test {
	case "isnan":
		return f.Compare(ir.NotEqual, x, x)
	case "isinf":
		return f.Compare(ir.Equal, magnitude, ir.Infinity(t, false))
	case "isfinite":
		return f.Compare(ir.Less, magnitude, ir.Infinity(t, false))
	}
	smallest := ir.NewFloatConst(t, new(big.Float).SetMantExp(big.NewFloat(1), 1-t.Format.MaxExponent()))
	return f.Binary(ir.And, f.Compare(ir.GreaterEqual, magnitude, smallest), f.classify("isfinite", x))
}
