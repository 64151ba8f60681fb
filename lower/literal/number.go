// Package literal decodes the constants and the strings of C.
package literal

import (
	"math/big"
	"regexp"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/target"
	"accgo/lower/ctype"
)

// The groups of each are the digits, an imaginary suffix, the type's suffix, and again an imaginary suffix.
var (
	floating = regexp.MustCompile(
		`^(0x[0-9a-f.]+p[-+]?\d+|\d*\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+)([ij]?)(|f|l|f16|q)([ij]?)$`)
	integer = regexp.MustCompile(`^(0x[0-9a-f]+|0b[01]+|0o[0-7]+|\d+)([ij]?)(u?l{0,2}|l{1,2}u)([ij]?)$`)
)

// Number returns the value of a number, or nil if it is not supported.
func Number(c *target.C, text string) (value ir.Value, isImaginary bool) {
	text = strings.ToLower(strings.ReplaceAll(text, "'", ""))
	if match := floating.FindStringSubmatch(text); match != nil {
		return floatingValue(match[1], floatingType(c, match[3])), match[2]+match[4] != ""
	}
	if match := integer.FindStringSubmatch(text); match != nil {
		return integerValue(match[1], match[3]), match[2]+match[4] != ""
	}
	return nil, false
}

func floatingType(c *target.C, suffix string) *ir.Type {
	switch suffix {
	case "f":
		return ir.Float
	case "l":
		return c.LongDouble
	case "f16":
		return ctype.Float16
	case "q":
		return ctype.Float128
	}
	return ir.Double
}

func floatingValue(digits string, t *ir.Type) ir.Value {
	// Many more bits than any format has, so that rounding again changes nothing.
	const precision = 2048
	exact, _, err := big.ParseFloat(digits, 0, precision, big.ToNearestEven)
	if err != nil {
		return nil
	}
	return ir.NewFloatConst(t, exact)
}

// integerTypes has the signed and the unsigned type for each number of "l"s.
var integerTypes = []*ir.Type{ir.Int, ir.Unsigned, ir.Long, ir.Size, ctype.LongLong, ctype.UnsignedLongLong}

// integerValue gives a number the first type that its suffix and its base allow, and that holds it.
func integerValue(digits, suffix string) ir.Value {
	value, ok := new(big.Int).SetString(digits, 0)
	if !ok {
		return nil
	}
	mayBeSigned := !strings.Contains(suffix, "u")
	mayBeUnsigned := !mayBeSigned || digits[0] == '0'
	for _, t := range integerTypes[2*strings.Count(suffix, "l"):] {
		fitsSigned := t.Signed && mayBeSigned && value.BitLen() < t.Bits()
		fitsUnsigned := !t.Signed && mayBeUnsigned && value.BitLen() <= t.Bits()
		if fitsSigned || fitsUnsigned {
			return ir.NewIntConst(t, value)
		}
	}
	return ir.NewIntConst(ctype.UnsignedLongLong, value)
}
