package structure

import (
	"slices"

	"accgo/internal/ir"
)

// giveLoopsOneEntry makes the graph of some blocks reducible, from its outermost cycles inwards.
func (g *graph) giveLoopsOneEntry(blocks []*Block) {
	isDone := map[*Block]bool{}
	for _, b := range blocks {
		if isDone[b] {
			continue
		}
		var entries, rest []*Block
		cycle := componentOf(b, blocks)
		isOutside := func(from *Block) bool { return !slices.Contains(cycle, from) }
		for _, member := range cycle {
			isDone[member] = true
			if slices.ContainsFunc(member.previous, isOutside) {
				entries = append(entries, member)
			} else {
				rest = append(rest, member)
			}
		}
		if len(entries) > 1 {
			g.addHeader(entries)
		}
		if len(cycle) > 1 {
			g.giveLoopsOneEntry(rest)
		}
	}
}

// componentOf returns those of some blocks that both lead to b and are reached from it, by way of those alone.
func componentOf(b *Block, blocks []*Block) []*Block {
	among := func(some, all []*Block) []*Block {
		return slices.DeleteFunc(slices.Clone(some), func(each *Block) bool { return !slices.Contains(all, each) })
	}
	reached := ReversePostorder(b, func(each *Block) []*Block { return among(each.Next, blocks) })
	return ReversePostorder(b, func(each *Block) []*Block { return among(each.previous, reached) })
}

// addHeader sends every jump to some entries through one block, with the number of its target in a variable.
func (g *graph) addHeader(entries []*Block) {
	top := g.entry.builder()
	target := top.Temporary(ir.Int)
	g.entry.Ops = top.Region.Ops

	header := &Block{At: entries[0].At}
	for i, entry := range entries {
		for _, from := range slices.Clone(entry.previous) {
			jump := &Block{At: from.At}
			code := jump.builder()
			code.Store(ir.Number(ir.Int, int64(i)), target)
			jump.Ops, jump.Next, jump.previous = code.Region.Ops, []*Block{header}, []*Block{from}
			from.Next[slices.Index(from.Next, entry)] = jump
		}
		entry.Hint = NoHint
	}
	test := header
	for i, entry := range entries[:len(entries)-1] {
		code, otherwise := test.builder(), &Block{At: test.At}
		test.Condition = code.Compare(ir.Equal, code.Load(target), ir.Number(ir.Int, int64(i)))
		test.Ops, test.Next = code.Region.Ops, []*Block{entry, otherwise}
		test = otherwise
	}
	test.Next = entries[len(entries)-1:]
}
