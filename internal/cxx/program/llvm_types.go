package program

import (
	"fmt"
	"math/big"
	"regexp"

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
