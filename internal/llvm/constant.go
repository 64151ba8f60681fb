package llvm

import (
	"fmt"
	"math"
	"math/big"

	"accgo/internal/ir"
)

func (p *modulePrinter) constant(v ir.Value) string {
	switch c := v.(type) {
	case *ir.IntConst:
		switch {
		case c.Type().Kind != ir.PointerKind:
			return c.Value.String()
		case c.Value.Sign() == 0:
			return "null"
		}
		return fmt.Sprintf("inttoptr (i64 %v to ptr)", c.Value)
	case *ir.FloatConst:
		return floatConstant(c)
	case ir.Symbol:
		return p.symbols[c]
	}
	panic(fmt.Sprintf("a %T is used before it is printed", v))
}

// floatConstant returns a number in hexadecimal. LLVM writes a float as the double of the same value.
func floatConstant(c *ir.FloatConst) string {
	switch format := c.Type().Format; format {
	case ir.Binary16:
		return fmt.Sprintf("0xH%04X", floatBits(c.Value, format))
	case ir.Extended80:
		return fmt.Sprintf("0xK%020X", floatBits(c.Value, format))
	case ir.Binary128:
		// The low half comes first.
		digits := fmt.Sprintf("%032X", floatBits(c.Value, format))
		return "0xL" + digits[16:] + digits[:16]
	}
	if c.Value == nil {
		return "0x7FF8000000000000"
	}
	value, _ := c.Value.Float64()
	return fmt.Sprintf("0x%016X", math.Float64bits(value))
}

// floatBits encodes a number that the format holds exactly. nil is NaN.
func floatBits(value *big.Float, format ir.Format) *big.Int {
	precision, bias := format.Precision(), format.MaxExponent()
	// infinite is the exponent with every bit set. The sign is the next bit up.
	infinite := 2*bias + 1
	significand, exponent := new(big.Int), 0
	switch {
	case value == nil:
		significand.Lsh(big.NewInt(3), uint(precision-2))
		exponent = infinite
	case value.IsInf():
		significand.SetBit(significand, precision-1, 1)
		exponent = infinite
	case value.Sign() != 0:
		exponent = max(value.MantExp(nil)-1+bias, 0)
		new(big.Float).SetMantExp(value, precision-1-(max(exponent, 1)-bias)).Int(significand)
		significand.Abs(significand)
	}
	// Only the x87 format stores the leading bit of the significand.
	if format != ir.Extended80 {
		precision--
		significand.SetBit(significand, precision, 0)
	}
	if value != nil && value.Signbit() {
		exponent |= infinite + 1
	}
	return significand.Or(significand, new(big.Int).Lsh(big.NewInt(int64(exponent)), uint(precision)))
}
