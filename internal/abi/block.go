package abi

import "accgo/internal/ir"

// Block is the layout of values that are passed through one pointer, as the arguments of a region are.
type Block struct {
	Offsets     []int64
	Size, Align int64
}

// LayOut places values as the members of a struct would be.
func LayOut(values []ir.Value) Block {
	block := Block{Align: 8}
	for _, v := range values {
		align := v.Type().Align()
		offset := (block.Size + align - 1) / align * align
		block.Offsets = append(block.Offsets, offset)
		block.Size, block.Align = offset+v.Type().Size(), max(block.Align, align)
	}
	return block
}

// Pack stores values in a new block, and returns its address.
func Pack(b *ir.Builder, values ...ir.Value) ir.Value {
	block := LayOut(values)
	memory := b.Temporary(ir.ArrayOf(ir.Byte, block.Size).Aligned(block.Align))
	for i, v := range values {
		b.Store(v, b.Offset(memory, ir.Index(block.Offsets[i]), v.Type()))
	}
	return memory
}
