package program

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

var integers = []*ir.Type{
	ir.NewInt("signed char", 1, true), ir.Byte, ir.NewInt("short", 2, true), ir.NewInt("unsigned short", 2, false),
	ir.Int, ir.Unsigned, ir.Long, ir.Size, ir.Int128, ir.NewInt("unsigned __int128", 16, false),
}

// Integer returns the integer type of some bytes.
func Integer(size int64, signed bool) *ir.Type {
	for _, t := range integers {
		if t.Size() == size && t.Signed == signed {
			return t
		}
	}
	return ir.NewInt(fmt.Sprintf("_BitInt(%d)", 8*size), size, signed)
}

var scalars = map[string]*ir.Type{
	"void": ir.Void, "ptr": ir.Address, "i1": ir.Bool, "float": ir.Float, "double": ir.Double,
	"half":     ir.NewFloat("_Float16", ir.Binary16, 2),
	"x86_fp80": ir.NewFloat("long double", ir.Extended80, 16),
	"fp128":    ir.NewFloat("__float128", ir.Binary128, 16),
}

// LLVMType returns a type with the layout of one of LLVM's. Its pointers are to void, its integers are signed, and a
// vector is an array. A type that has no counterpart is opaque.
func (p *Program) LLVMType(typ string) *ir.Type {
	if p.llvmTypes[typ] == nil {
		p.llvmTypes[typ] = p.readLLVMType(typ)
	}
	return p.llvmTypes[typ]
}

var tagDecorations = regexp.MustCompile(`^(struct|class|union)\.|(\.base)?(\.\d+)?$`)

func (p *Program) readLLVMType(typ string) *ir.Type {
	if scalars[typ] != nil {
		return scalars[typ]
	}
	if bits, isInteger := text.IntegerBits(typ); isInteger && bits%8 == 0 {
		return Integer(int64(bits/8), true)
	}
	aggregate, hasParts := p.Aggregate(typ)
	switch {
	case !hasParts:
		return ir.NewOpaque(typ, 0, 1)
	case aggregate.IsVector:
		array := ir.ArrayOf(p.LLVMType(aggregate.Members[0]), aggregate.Length)
		return array.Aligned(max(array.Size()&-array.Size(), 1))
	case !aggregate.IsStruct:
		return ir.ArrayOf(p.LLVMType(aggregate.Members[0]), aggregate.Length)
	}
	record := &ir.Record{Tag: tagDecorations.ReplaceAllString(text.LocalName(typ), ""), Complete: true, Align: 1}
	for _, member := range aggregate.Members {
		t := p.LLVMType(member)
		size, align := t.Size(), t.Align()
		if t.Kind == ir.IntKind {
			// An integer of an odd size takes the room of the next larger.
			size = 1 << big.NewInt(size-1).BitLen()
			align = min(size, 16)
		}
		if aggregate.IsPacked {
			align = 1
		}
		offset := roundUp(record.Size, align)
		record.Fields = append(record.Fields, ir.Field{Type: t, Offset: offset})
		record.Size, record.Align = offset+size, max(record.Align, align)
	}
	record.Size = roundUp(record.Size, record.Align)
	return &ir.Type{Kind: ir.RecordKind, Record: record}
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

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
	digits, isHexadecimal := strings.CutPrefix(value, "0x")
	if !isHexadecimal {
		x, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return nil
		}
		return ir.NewFloatConst(t, big.NewFloat(x))
	}
	// With no letter for its format, a number is written as a double.
	format := t.Format
	switch digits[0] {
	case 'L':
		// The low half comes first.
		digits = digits[17:] + digits[1:17]
	case 'K', 'H':
		digits = digits[1:]
	default:
		format = ir.Binary64
	}
	bits, _ := new(big.Int).SetString(digits, 16)
	return ir.NewFloatConst(t, DecodeFloat(bits, format))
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
