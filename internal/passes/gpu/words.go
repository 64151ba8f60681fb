package gpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A GPU has no unaligned accesses, so LLVM would copy and clear structs and arrays byte by byte.

// fewWords is the most that are moved with no loop.
const fewWords = 32

// moveInWords replaces the copies and fills of aligned objects with loads and stores.
func moveInWords(region *ir.Region, mayLoop bool) {
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		var to, from, bytes ir.Value
		switch o := o.(type) {
		case *ir.Copy:
			to, from, bytes = o.To, o.From, o.Bytes
		case *ir.Fill:
			if ir.IsInt(o.Byte, 0) {
				to, bytes = o.Address, o.Bytes
			}
		}
		size, _ := ir.AsInt(bytes)
		unit := lowestBit(8 | size | alignmentOf(to) | alignmentOf(from))
		if size <= 0 || unit == 1 || size/unit > fewWords && !mayLoop {
			b.Append(o)
			return nil
		}
		word, punned := ir.NewInt("", unit, false), ir.Access{MayAlias: true}
		place := func(object, index ir.Value) ir.Value { return b.Stride(b.Convert(object, ir.PointerTo(word)), index) }
		// Objects that have a type overlap wholly or not at all, so any order will do.
		move := func(indexes ...ir.Value) {
			values := make([]ir.Value, len(indexes))
			for i, index := range indexes {
				if values[i] = ir.Number(word, 0); from != nil {
					values[i] = ir.Emit(b, word, &ir.Load{Address: place(from, index), Access: punned})
				}
			}
			for i, index := range indexes {
				ir.Do(b, &ir.Store{Value: values[i], Address: place(to, index), Access: punned})
			}
		}
		if size/unit > fewWords {
			b.Count(ir.Index(0), ir.Index(size/unit), func(index ir.Value) { move(index) })
			return nil
		}
		var indexes []ir.Value
		for i := range size / unit {
			indexes = append(indexes, ir.Index(i))
		}
		move(indexes...)
		return nil
	})
}

func lowestBit(n int64) int64 { return n & -n }

// alignmentOf returns a number whose lowest bit is the alignment of an address, or 0 for nil. That is
// less than its type's in a packed struct.
func alignmentOf(address ir.Value) (bits int64) {
	if address == nil {
		return 0
	}
	for bits = address.Type().Elem.Align(); address != nil; address = flow.Base(address) {
		switch o := address.(type) {
		case *ir.GetMember:
			record := o.Base.Type().Elem
			bits |= record.Align() | record.Record.Fields[o.Index].Offset
		case *ir.Select:
			bits |= alignmentOf(o.Then) | alignmentOf(o.Else)
		case *ir.If:
			bits |= alignmentOf(o.Then.Result) | alignmentOf(o.Else.Result)
		}
	}
	return bits
}
