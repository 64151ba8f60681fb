package gpu

import (
	"math"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A GPU has no unaligned accesses, so LLVM would copy and clear structs and arrays byte by byte.

const (
	// fewWords is the most that are moved with no loop.
	fewWords = 32
	anyWords = math.MaxInt64
)

// wordMove is a copy, or a fill with zeros if from is nil.
type wordMove struct {
	to, from ir.Value
	word     *ir.Type
	count    int64
}

// moveInWords replaces the copies and fills of aligned objects, of up to some words, with loads and stores.
func moveInWords(region *ir.Region, mostWords int64) {
	region.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		move, ok := asWordMove(o)
		switch {
		case !ok || move.count > mostWords:
			b.Append(o)
		case move.count > fewWords:
			b.Count(ir.Index(0), ir.Index(move.count), func(index ir.Value) { move.build(b, index) })
		default:
			var indexes []ir.Value
			for i := range move.count {
				indexes = append(indexes, ir.Index(i))
			}
			move.build(b, indexes...)
		}
		return nil
	})
}

func asWordMove(o ir.Op) (move wordMove, ok bool) {
	var bytes ir.Value
	switch o := o.(type) {
	case *ir.Copy:
		move, bytes = wordMove{to: o.To, from: o.From}, o.Bytes
	case *ir.Fill:
		if ir.IsInt(o.Byte, 0) {
			move, bytes = wordMove{to: o.Address}, o.Bytes
		}
	}
	size, _ := ir.AsInt(bytes)
	unit := lowestBit(8 | size | alignmentOf(move.to) | alignmentOf(move.from))
	if size <= 0 || unit == 1 {
		return move, false
	}
	move.word = ir.NewInt("", unit, false)
	move.count = size / unit
	return move, true
}

// build moves some of the words. Objects that have a type overlap wholly or not at all, so any order will do.
func (m wordMove) build(b *ir.Builder, indexes ...ir.Value) {
	place := func(object, index ir.Value) ir.Value {
		return b.Stride(b.Convert(object, ir.PointerTo(m.word)), index)
	}
	values := make([]ir.Value, len(indexes))
	for i, index := range indexes {
		values[i] = ir.Number(m.word, 0)
		if m.from != nil {
			values[i] = loadPunned(b, place(m.from, index))
		}
	}
	for i, index := range indexes {
		storePunned(b, values[i], place(m.to, index))
	}
}

// loadPunned and storePunned access an object as a type that is not its own.
func loadPunned(b *ir.Builder, address ir.Value) ir.Value {
	return ir.Emit(b, address.Type().Elem, &ir.Load{Address: address, Access: ir.Access{MayAlias: true}})
}

func storePunned(b *ir.Builder, value, address ir.Value) {
	ir.Do(b, &ir.Store{Value: value, Address: address, Access: ir.Access{MayAlias: true}})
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
