// Package structure turns a graph of basic blocks into the IR's conditionals and loops, for the front ends that read
// another compiler's output.
//
// It first joins blocks that form a sequence, a conditional or a chain of && and ||. The dominator tree then gives
// the nesting of the rest. A jump that no break or continue can make sets a flag, which guards the code that it passes
// over. A loop with several entries gets a header that chooses among them.
package structure

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/source"
)

// Block is a basic block. Values may be used wherever their definitions dominate; see Repair.
type Block struct {
	Ops []ir.Op
	// Next has no blocks if the program ends here, or two if Condition chooses: the first if it is true.
	Next      []*Block
	Condition ir.Value
	// At is the position of the jump.
	At   source.Pos
	Hint Hint

	previous []*Block
	// order is the place in reverse postorder.
	order     int
	dominator *Block
	// loop is the header of the innermost loop that holds the block. A header has its own, and outer has the next.
	loop, outer *Block
}

// Hint is a block's part in the statement that it was made from. It affects the shape of the result, not its meaning.
type Hint uint8

const (
	NoHint Hint = iota
	// Test starts the condition of a loop that tests before its body.
	Test
	// Step starts the step of a loop, where a continue statement goes.
	Step
	// Follow comes after a loop, where a break statement goes.
	Follow
	// Operand starts a later operand of a condition, such as the right side of &&.
	Operand
)

// graph is the blocks that can be reached, in reverse postorder.
type graph struct {
	entry, exit *Block
	blocks      []*Block
}

// number finds the blocks and their predecessors.
func (g *graph) number() {
	g.blocks = ReversePostorder(g.entry, func(b *Block) []*Block { return b.Next })
	for i, b := range g.blocks {
		b.order, b.previous, b.dominator = i, nil, nil
	}
	for _, b := range g.blocks {
		for _, next := range b.Next {
			next.previous = append(next.previous, b)
		}
	}
}

// ReversePostorder returns the nodes that an entry leads to. Each comes before its successors, but for the headers of
// loops, and a node's first successor comes before its others where that is possible.
func ReversePostorder[N comparable](entry N, successors func(N) []N) (order []N) {
	seen := map[N]bool{}
	var visit func(n N)
	visit = func(n N) {
		seen[n] = true
		for _, next := range slices.Backward(successors(n)) {
			if !seen[next] {
				visit(next)
			}
		}
		order = append(order, n)
	}
	visit(entry)
	slices.Reverse(order)
	return order
}

// findDominators needs one pass if the graph is reducible, and reports whether it is.
func (g *graph) findDominators() (isReducible bool) {
	for _, b := range g.blocks[1:] {
		for _, from := range b.forwardEdges() {
			b.dominator = commonDominator(b.dominator, from)
		}
	}
	for _, b := range g.blocks {
		entersFromOutside := func(latch *Block) bool { return commonDominator(b, latch) != b }
		if slices.ContainsFunc(b.latches(), entersFromOutside) {
			return false
		}
	}
	return true
}

func commonDominator(a, b *Block) *Block {
	for a != nil && a != b {
		if a.order > b.order {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	return b
}

func (b *Block) forwardEdges() []*Block {
	return slices.DeleteFunc(slices.Clone(b.previous), func(from *Block) bool { return from.order >= b.order })
}

func (b *Block) latches() []*Block {
	return slices.DeleteFunc(slices.Clone(b.previous), func(from *Block) bool { return from.order < b.order })
}

// findLoops goes from outer headers to inner ones, so that the innermost loop is the last to claim a block.
func (g *graph) findLoops() {
	for _, header := range g.blocks {
		work := header.latches()
		if len(work) == 0 {
			continue
		}
		header.outer, header.loop = header.loop, header
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if b.loop != header {
				b.loop = header
				work = append(work, b.previous...)
			}
		}
	}
}

// holds reports whether a block is in the loop of a header.
func (header *Block) holds(b *Block) bool {
	for loop := b.loop; loop != nil; loop = loop.outer {
		if loop == header {
			return true
		}
	}
	return false
}
