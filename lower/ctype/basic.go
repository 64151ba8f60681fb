// Package ctype has the rules of C's types that need no expressions: their names, their usual arithmetic conversions
// and the layout of structs.
package ctype

import (
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/target"
)

// The basic types that package ir has no name for.
var (
	SignedChar       = ir.NewInt("signed char", 1, true)
	Short            = ir.NewInt("short", 2, true)
	UnsignedShort    = ir.NewInt("unsigned short", 2, false)
	LongLong         = ir.NewInt("long long", 8, true)
	UnsignedLongLong = ir.NewInt("unsigned long long", 8, false)
	UnsignedInt128   = ir.NewInt("unsigned __int128", 16, false)
	Float16          = ir.NewFloat("_Float16", ir.Binary16, 2)
	Float128         = ir.NewFloat("__float128", ir.Binary128, 16)
)

// basicTypes is keyed by the sorted keywords, without those that change nothing.
var basicTypes = map[string]*ir.Type{
	"void": ir.Void, "_Bool": ir.Bool,
	"char signed": SignedChar, "char unsigned": ir.Byte,
	"short": Short, "short unsigned": UnsignedShort,
	"": ir.Int, "unsigned": ir.Unsigned,
	"long": ir.Long, "long unsigned": ir.Size,
	"long long": LongLong, "long long unsigned": UnsignedLongLong,
	"__int128": ir.Int128, "__int128 unsigned": UnsignedInt128,
	"__int128_t": ir.Int128, "__uint128_t": UnsignedInt128,
	"float": ir.Float, "double": ir.Double, "_Float16": Float16, "__float128": Float128,
	"__fp16": ir.NewOpaque("__fp16", 2, 2), "__bf16": ir.NewOpaque("__bf16", 2, 2),
}

// Basic returns the type that some keywords specify, or nil if it is not supported.
func Basic(c *target.C, words []string) *ir.Type {
	if slices.Equal(words, []string{"_Complex"}) {
		return ir.ComplexOf(ir.Double)
	}
	isChar := slices.Contains(words, "char")
	key := slices.DeleteFunc(slices.Sorted(slices.Values(words)), func(word string) bool {
		return word == "int" || word == "_Complex" || word == "signed" && !isChar
	})
	t := realType(c, strings.Join(key, " "))
	if t != nil && slices.Contains(words, "_Complex") {
		return ir.ComplexOf(t)
	}
	return t
}

func realType(c *target.C, key string) *ir.Type {
	switch key {
	case "char":
		return c.Char
	case "double long":
		return c.LongDouble
	case "__builtin_va_list":
		return c.VaList
	}
	return basicTypes[key]
}

var (
	signedBySize   = map[int64]*ir.Type{1: SignedChar, 2: Short, 4: ir.Int, 8: ir.Long, 16: ir.Int128}
	unsignedBySize = map[int64]*ir.Type{1: ir.Byte, 2: UnsignedShort, 4: ir.Unsigned, 8: ir.Size, 16: UnsignedInt128}
)

// Integer returns the integer type of a size in bytes.
func Integer(size int64, signed bool) *ir.Type {
	if signed {
		return signedBySize[size]
	}
	return unsignedBySize[size]
}

// RealPart returns the type of a complex type's parts, or any other type as it is.
func RealPart(t *ir.Type) *ir.Type {
	if t.Kind == ir.ComplexKind {
		return t.Elem
	}
	return t
}

// Promoted applies the integer promotions. width is that of a bit-field, or 0.
func Promoted(t *ir.Type, width int64) *ir.Type {
	isNarrowField := width > 0 && (width < 32 || width == 32 && t.Signed)
	switch {
	case t.IsInteger() && (t.Size() < 4 || isNarrowField):
		return ir.Int
	case width == 32:
		return ir.Unsigned
	}
	return t
}

// Common returns the type of the usual arithmetic conversions, given two promoted types.
func Common(x, y *ir.Type) *ir.Type {
	high, low := RealPart(x), RealPart(y)
	if rank(high) < rank(low) || rank(high) == rank(low) && high.Signed {
		high, low = low, high
	}
	if high.Signed && low.Kind == ir.IntKind && !low.Signed && high.Size() == low.Size() {
		// A long long cannot hold every unsigned long.
		high = UnsignedLongLong
	}
	if x.Kind == ir.ComplexKind || y.Kind == ir.ComplexKind {
		return ir.ComplexOf(high)
	}
	return high
}

// rank orders the integers by size, with long long just above long, and puts the floating types above them all.
func rank(t *ir.Type) int64 {
	const aboveIntegers = 1000
	switch {
	case t.Kind == ir.FloatKind:
		return aboveIntegers + int64(t.Format.Precision())
	case t.Name == LongLong.Name || t.Name == UnsignedLongLong.Name:
		return t.Size() + 1
	}
	return t.Size()
}

// Parameter returns the type that a parameter has, given the one that it is declared with.
func Parameter(t *ir.Type) *ir.Type {
	switch t.Kind {
	case ir.ArrayKind:
		return ir.PointerTo(t.Elem)
	case ir.FunctionKind:
		return ir.PointerTo(t)
	}
	return t
}
