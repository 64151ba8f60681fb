// Package target describes what differs between the machines and options that code is built for.
package target

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
)

// C is the meaning that the target and the command line give to C.
type C struct {
	Char, WideChar, LongDouble, VaList *ir.Type
	// UnnamedBitFieldsAlign says that a bit-field with no name still aligns its struct.
	UnnamedBitFieldsAlign bool
	// MSBitFields says that bit-fields may be laid out as Microsoft does, which lowering refuses.
	MSBitFields bool
	// PackLimit is the most that a member is aligned where no #pragma pack holds, or 0.
	PackLimit int64

	ShortEnums, WrapSigned, NoStrictAliasing bool
	// TrapSigned says that signed overflow stops the program. It overrides WrapSigned.
	TrapSigned bool
	// SafePointers treats every pointer as restrict.
	SafePointers bool
	// OpenMP says that OpenMP's pragmas have their meaning.
	OpenMP bool
	// NoBuiltins says that no function is the C library's for its name alone, and NotBuiltin lists some that are not.
	NoBuiltins bool
	NotBuiltin []string
	// Floating holds where no pragma says otherwise.
	Floating Floating
}

// Floating is the liberties that floating-point arithmetic may take.
type Floating struct {
	FastMath, NoContraction bool
	// Strict says that the program may change the rounding mode, enable traps or test the flags.
	Strict bool
}

// IsAArch64 reports whether a triple, or the first word of one, names that architecture.
func IsAArch64(triple string) bool {
	architecture, _, _ := strings.Cut(triple, "-")
	return architecture == "aarch64" || architecture == "arm64"
}

// aarch64VaList returns a struct, which a call copies. That of x86-64 is an array, and so travels as a pointer.
func aarch64VaList() *ir.Type {
	return &ir.Type{Kind: ir.RecordKind, Record: &ir.Record{
		Tag: "__va_list", Complete: true, Size: 32, Align: 8,
		Fields: []ir.Field{
			{Name: "__stack", Type: ir.Address},
			{Name: "__gr_top", Type: ir.Address, Offset: 8},
			{Name: "__vr_top", Type: ir.Address, Offset: 16},
			{Name: "__gr_offs", Type: ir.Int, Offset: 24},
			{Name: "__vr_offs", Type: ir.Int, Offset: 28},
		},
	}}
}

// ForTriple returns the defaults of a clang target triple.
func ForTriple(triple string) (C, error) {
	architecture, _, _ := strings.Cut(triple, "-")
	switch {
	case !strings.Contains(triple, "linux") || strings.HasSuffix(triple, "32"):
	case architecture == "x86_64":
		return C{
			Char: ir.NewInt("char", 1, true), WideChar: ir.Int,
			LongDouble: ir.NewFloat("long double", ir.Extended80, 16),
			VaList:     ir.ArrayOf(ir.NewOpaque("va_list", 24, 8), 1),
		}, nil
	case IsAArch64(triple):
		return C{
			Char: ir.NewInt("char", 1, false), WideChar: ir.Unsigned, UnnamedBitFieldsAlign: true,
			LongDouble: ir.NewFloat("long double", ir.Binary128, 16), VaList: aarch64VaList(),
		}, nil
	}
	return C{}, fmt.Errorf("OpenACC directives need an x86-64 or AArch64 Linux target, not '%s'", triple)
}
