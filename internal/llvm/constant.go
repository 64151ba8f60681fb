package llvm

import (
	"fmt"
	"math"
	"math/big"

	"accgo/internal/ir"
)

// typeName returns the type of a value. A truth value is one bit wide, except in memory.
func typeName(t *ir.Type) string {
	switch t.Kind {
	case ir.VoidKind:
		return "void"
	case ir.BoolKind, ir.IntKind:
		return fmt.Sprintf("i%d", t.Bits())
	case ir.FloatKind:
		return t.Format.String()
	case ir.ComplexKind:
		return fmt.Sprintf("{ %s, %[1]s }", memoryType(t.Elem))
	case ir.PointerKind:
		return "ptr"
	case ir.VectorKind:
		return fmt.Sprintf("<%d x %s>", t.Len, typeName(t.Elem))
	}
	panic(fmt.Sprintf("a value has the type %v", t))
}

func memoryType(t *ir.Type) string {
	switch {
	case t.Kind == ir.BoolKind:
		return "i8"
	case t.Lane().IsScalar():
		return typeName(t)
	}
	return fmt.Sprintf("[%d x i8]", t.Size())
}

// extension returns the attribute with which C passes an integer narrower than int.
func extension(t *ir.Type) string {
	switch {
	case !t.IsInteger() || t.Size() >= 4:
		return ""
	case t.Signed:
		return "signext "
	}
	return "zeroext "
}

func resultType(t *ir.Type) string { return extension(t) + typeName(t) }

func parameterTypes(signature *ir.Type) string {
	types := list(signature.Params, typeName)
	switch {
	case !signature.Variadic:
		return types
	case types == "":
		return "..."
	}
	return types + ", ..."
}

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

func floatConstant(c *ir.FloatConst) string {
	switch format := c.Type().Format; format {
	case ir.Binary16:
		return fmt.Sprintf("0xH%04X", floatBits(c.Value, format, 5, false))
	case ir.Extended80:
		return fmt.Sprintf("0xK%020X", floatBits(c.Value, format, 15, true))
	case ir.Binary128:
		digits := fmt.Sprintf("%032X", floatBits(c.Value, format, 15, false))
		return "0xL" + digits[16:] + digits[:16]
	}
	if c.Value == nil {
		return "0x7FF8000000000000"
	}
	value, _ := c.Value.Float64()
	return fmt.Sprintf("0x%016X", math.Float64bits(value))
}

// floatBits encodes a number that the format holds exactly. nil is NaN.
func floatBits(value *big.Float, format ir.Format, exponentBits int, explicitOne bool) *big.Int {
	precision, bias := format.Precision(), format.MaxExponent()
	significand, exponent := new(big.Int), 0
	switch {
	case value == nil:
		significand.Lsh(big.NewInt(3), uint(precision-2))
		exponent = 2*bias + 1
	case value.IsInf():
		significand.SetBit(significand, precision-1, 1)
		exponent = 2*bias + 1
	case value.Sign() != 0:
		exponent = max(value.MantExp(nil)-1+bias, 0)
		new(big.Float).SetMantExp(value, precision-1-(max(exponent, 1)-bias)).Int(significand)
		significand.Abs(significand)
	}
	if !explicitOne {
		precision--
		significand.SetBit(significand, precision, 0)
	}
	if value != nil && value.Signbit() {
		exponent |= 1 << exponentBits
	}
	return significand.Or(significand, new(big.Int).Lsh(big.NewInt(int64(exponent)), uint(precision)))
}
