package structure

import (
	"slices"

	"accgo/internal/ir"
)

// Build returns the ops of the code from one block to another. The exit has no ops and no successors, and need not be
// reached. The blocks are used up.
func Build(entry, exit *Block) []ir.Op {
	// Nothing leads back to this one.
	g := &graph{entry: &Block{Next: []*Block{entry}}, exit: exit}
	g.reduce()
	n := &nester{
		graph: g, Builder: *ir.NewBuilder(entry.At), labels: map[*Block]*ir.Target{}, isPlaced: map[*Block]bool{},
		joins: map[*Block][]*Block{}, follows: map[*Block][]*Block{},
	}
	if !g.findDominators() {
		g.giveLoopsOneEntry(g.blocks)
		g.number()
		g.findDominators()
	}
	g.findLoops()
	n.place()
	n.tree(g.entry, exit)
	n.label(exit)
	removeGotos(n.Region, n.gotos)
	return n.Region.Ops
}

// nester emits blocks by the dominator tree. Its methods are told which block comes next without a jump.
type nester struct {
	*graph
	ir.Builder
	// joins has the blocks that go after each block's branch, and follows those that go after each header's loop.
	// A block that is in neither, and so is not placed, goes where its one predecessor jumps to it.
	joins, follows map[*Block][]*Block
	isPlaced       map[*Block]bool
	loops          []openLoop
	// labels has a target for each block that a goto leads to, and gotos all of those.
	labels map[*Block]*ir.Target
	gotos  []*ir.Target
}

// openLoop has where a continue and a break go.
type openLoop struct{ again, after *Block }

func (n *nester) place() {
	n.isPlaced[n.exit] = true
	for _, b := range n.blocks[1:] {
		isJoin := len(b.forwardEdges()) > 1
		switch left := outermostLoopLeft(b); {
		case b == n.exit:
		case b.loop != nil && stepOf(b.loop) == b:
			n.isPlaced[b] = true
		case left != nil && (isJoin || b.Hint == Follow):
			n.follows[left] = append(n.follows[left], b)
			n.isPlaced[b] = true
		case isJoin:
			n.joins[b.dominator] = append(n.joins[b.dominator], b)
			n.isPlaced[b] = true
		}
	}
}

// outermostLoopLeft returns the outermost loop that holds a block's dominator and not the block, or nil.
func outermostLoopLeft(b *Block) (left *Block) {
	for loop := b.dominator.loop; loop != nil && !loop.holds(b); loop = loop.outer {
		left = loop
	}
	return left
}

// stepOf returns the block that is the step of a header's loop, or nil.
func stepOf(header *Block) *Block {
	latches := header.latches()
	if step := latches[0]; len(latches) == 1 && step.Hint == Step && len(step.Next) == 1 && step != header {
		return step
	}
	return nil
}

// tree emits a block, with all that it dominates.
func (n *nester) tree(b, next *Block) {
	if b.loop == b {
		n.sequence(func(next *Block) { n.loop(b, next) }, n.follows[b], next)
	} else {
		n.block(b, next)
	}
}

func (n *nester) block(b, next *Block) {
	n.Append(b.Ops...)
	n.sequence(func(next *Block) { n.branch(b, next) }, n.joins[b], next)
}

// sequence emits some code, and then the blocks that it may lead to.
func (n *nester) sequence(first func(next *Block), rest []*Block, next *Block) {
	order := append(slices.Clone(rest), next)
	first(order[0])
	for i, b := range rest {
		n.label(b)
		n.tree(b, order[i+1])
	}
}

func (n *nester) loop(header, next *Block) {
	loop := &ir.For{Condition: &ir.Region{Result: ir.Truth(true)}, Step: &ir.Region{}}
	open := openLoop{again: header, after: next}
	if step := stepOf(header); step != nil {
		open.again, loop.Step.Ops = step, step.Ops
	}
	body := func() { n.block(header, open.again) }
	if inside := slices.IndexFunc(header.Next, header.holds); isTestedFirst(header) {
		test := header.builder()
		test.Region.Result = header.Condition
		if inside == 1 {
			test.Region.Result = test.Not(header.Condition)
		}
		loop.Condition, open.after = test.Region, header.Next[1-inside]
		enter := func(next *Block) { n.jump(header, header.Next[inside], next) }
		body = func() { n.sequence(enter, n.joins[header], open.again) }
	}
	// Within the loop, a jump to the header goes to the end of the body.
	delete(n.labels, header)
	n.loops = append(n.loops, open)
	loop.Body = n.Block(func() {
		body()
		n.label(open.again)
	})
	n.loops = n.loops[:len(n.loops)-1]
	n.At = header.At
	ir.Do(&n.Builder, loop)
	n.jump(header, open.after, next)
}

func isTestedFirst(header *Block) bool {
	return header.Hint == Test && len(header.Next) == 2 && header.holds(header.Next[0]) != header.holds(header.Next[1])
}

func (n *nester) branch(b, next *Block) {
	switch len(b.Next) {
	case 1:
		n.jump(b, b.Next[0], next)
	case 2:
		then := n.Block(func() { n.jump(b, b.Next[0], next) }).Ops
		otherwise := n.Block(func() { n.jump(b, b.Next[1], next) }).Ops
		n.At = b.At
		switch {
		case endsInJump(then) && (!endsInJump(otherwise) || len(then) <= len(otherwise)):
			emitIf(&n.Builder, b.Condition, then, nil)
			n.Append(otherwise...)
		case endsInJump(otherwise):
			emitIf(&n.Builder, b.Condition, nil, otherwise)
			n.Append(then...)
		default:
			emitIf(&n.Builder, b.Condition, then, otherwise)
		}
	}
}

func endsInJump(ops []ir.Op) bool {
	if len(ops) == 0 {
		return false
	}
	switch ops[len(ops)-1].(type) {
	case *ir.Break, *ir.Continue, *ir.Goto, *ir.Trap:
		return true
	}
	return false
}

func (n *nester) jump(from, to, next *Block) {
	var innermost openLoop
	if len(n.loops) > 0 {
		innermost = n.loops[len(n.loops)-1]
	}
	n.At = from.At
	switch {
	case to == next:
	case to == innermost.again:
		ir.Do(&n.Builder, &ir.Continue{})
	case to == innermost.after:
		ir.Do(&n.Builder, &ir.Break{})
	case !n.isPlaced[to] && to.order > from.order:
		n.tree(to, next)
	default:
		ir.Do(&n.Builder, &ir.Goto{Target: n.targetOf(to)})
	}
}

func (n *nester) targetOf(b *Block) *ir.Target {
	if n.labels[b] == nil {
		n.labels[b] = &ir.Target{Name: "block"}
		n.gotos = append(n.gotos, n.labels[b])
	}
	return n.labels[b]
}

// label marks a block, if a goto that has been emitted leads to it.
func (n *nester) label(b *Block) {
	if n.labels[b] != nil {
		ir.Do(&n.Builder, &ir.Label{Target: n.labels[b]})
	}
}
