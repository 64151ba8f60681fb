package program

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// Number returns a constant of a scalar type as LLVM writes it. One that is undefined becomes 0. The result is nil if
// the text is no number.
func Number(t *ir.Type, value string) ir.Value {
	switch {
	case slices.Contains([]string{"null", "false", "undef", "poison", "zeroinitializer"}, value):
		return ir.Number(t, 0)
	case value == "true":
		return ir.Truth(true)
	case t.Kind == ir.FloatKind:
		return float(t, value)
	}
	if n, isNumber := new(big.Int).SetString(value, 10); isNumber {
		return ir.NewIntConst(t, n)
	}
	return nil
}

func float(t *ir.Type, value string) ir.Value {
	if bits, format := hexadecimalBits(t, value); bits != nil {
		return ir.NewFloatConst(t, DecodeFloat(bits, format))
	}
	x, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return nil
	}
	return ir.NewFloatConst(t, big.NewFloat(x))
}

// hexadecimalBits returns nil for a number that is written in any other way.
func hexadecimalBits(t *ir.Type, value string) (*big.Int, ir.Format) {
	digits, isHexadecimal := strings.CutPrefix(value, "0x")
	format := t.Format
	switch {
	case !isHexadecimal:
		return nil, format
	case digits[0] == 'L':
		// The low half comes first.
		digits = digits[17:] + digits[1:17]
	case digits[0] == 'K' || digits[0] == 'H':
		digits = digits[1:]
	default:
		// With no letter for its format, a number is written as a double.
		format = ir.Binary64
	}
	bits, _ := new(big.Int).SetString(digits, 16)
	return bits, format
}

// UnusualNaN returns the bytes of a NaN that is negative, is signalling or has a payload, since no ir.FloatConst can
// stand for that. It returns nil for any other constant.
func UnusualNaN(t *ir.Type, value string) []byte {
	bits, format := hexadecimalBits(t, value)
	if bits == nil || DecodeFloat(bits, format) != nil {
		return nil
	}
	// The usual one has a single run of ones, from below the sign to the first bit of the fraction.
	isNegative := bits.BitLen()%8 == 0
	if !isNegative && int(bits.TrailingZeroBits()) == format.Precision()-2 {
		return nil
	}
	if format != t.Format {
		// A float's fraction is the top of the double's.
		wide := bits.Uint64()
		bits.SetUint64(wide>>63<<31 | wide>>29&math.MaxInt32)
	}
	bytes := bits.FillBytes(make([]byte, t.Size()))
	slices.Reverse(bytes)
	return bytes
}

// DecodeFloat returns the number that some bits stand for, or nil for NaN.
func DecodeFloat(bits *big.Int, format ir.Format) *big.Float {
	stored := format.Precision() - 1
	if format == ir.Extended80 {
		stored++
	}
	bias := format.MaxExponent()
	top := int(new(big.Int).Rsh(bits, uint(stored)).Int64())
	exponent, isNegative := top&(2*bias+1), top > 2*bias+1
	fraction := new(big.Int).Mod(bits, new(big.Int).Lsh(big.NewInt(1), uint(format.Precision()-1)))
	switch {
	case exponent == 2*bias+1 && fraction.Sign() != 0:
		return nil
	case exponent == 2*bias+1:
		return new(big.Float).SetInf(isNegative)
	case exponent > 0:
		fraction.SetBit(fraction, format.Precision()-1, 1)
	}
	x := new(big.Float).SetInt(fraction)
	x.SetMantExp(x, max(exponent, 1)-bias-(format.Precision()-1))
	if isNegative {
		x.Neg(x)
	}
	return x
}

// largestLiteral bounds the constants whose bytes are worked out.
const largestLiteral = 1 << 16

// Bytes returns the contents of a constant that holds only numbers, and that no other file can replace, or nil.
func (p *Program) Bytes(global *text.Global) []byte {
	t := p.LLVMType(global.Type)
	isFinal := global.Kind == text.Constant && global.Value != "" && !global.Keywords.Has("weak")
	if !isFinal || t.Size() > largestLiteral && !global.IsString() {
		return nil
	}
	bytes := make([]byte, t.Size())
	if !encode(bytes, t, global.Value) {
		return nil
	}
	return bytes
}

func encode(bytes []byte, t *ir.Type, value string) bool {
	switch {
	case value == "zeroinitializer" || value == "undef" || value == "poison":
		return true
	case strings.HasPrefix(value, `c"`):
		copy(bytes, text.Unquote(value[1:]))
		return true
	case t.Kind == ir.FloatKind && UnusualNaN(t, value) != nil:
		copy(bytes, UnusualNaN(t, value))
		return true
	case t.IsScalar():
		return encodeScalar(bytes[:t.Size()], Number(t, value))
	}
	members := text.Members(value)
	for i, member := range members {
		part := ir.Field{Type: t.Elem}
		if t.Kind == ir.RecordKind {
			part = t.Record.Fields[i]
		} else {
			part.Offset = int64(i) * t.Elem.Size()
		}
		if !encode(bytes[part.Offset:], part.Type, member.Value) {
			return false
		}
	}
	return len(members) > 0
}

func encodeScalar(bytes []byte, v ir.Value) bool {
	var bits uint64
	switch c := v.(type) {
	case *ir.IntConst:
		bits = uint64(c.Value.Int64())
	case *ir.FloatConst:
		if c.Value == nil || len(bytes) < 4 {
			return false
		}
		x, _ := c.Value.Float64()
		if bits = math.Float64bits(x); len(bytes) == 4 {
			bits = uint64(math.Float32bits(float32(x)))
		}
	default:
		return false
	}
	return copy(bytes, binary.LittleEndian.AppendUint64(nil, bits)) == len(bytes)
}
