package raise

import (
	"slices"
	"strings"

	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/structure"
)

// Where several jumps leave a scope that has a destructor or a lifetime to end, clang sends them all through one copy
// of that cleanup, and then switches on a number that each has stored. Here each number gets its own copy, so that the
// jumps are breaks and continues again.

// destinationSlot is the variable that holds the number.
const destinationSlot = "%cleanup.dest.slot"

// node is a copy of a block.
type node struct {
	*program.Block
	// destination is the number on entry, as it is written, or "" if nothing from here on reads it.
	destination string
}

type valueInCopy struct{ name, destination string }

type threading struct {
	// current is the node that is being raised, and destination the number at this point of it.
	current     node
	destination string
	isRead      map[*program.Block]bool
}

// readsDestination reports whether the number on entry to a block may matter.
func (f *frame) readsDestination(block *program.Block) bool {
	if f.isRead == nil {
		f.isRead = map[*program.Block]bool{}
		for changed := f.body.Definitions[destinationSlot] != nil; changed; {
			changed = false
			for _, b := range slices.Backward(f.body.Blocks) {
				if !f.isRead[b] && f.leadsToRead(b) {
					f.isRead[b], changed = true, true
				}
			}
		}
	}
	return f.isRead[block]
}

func (f *frame) leadsToRead(block *program.Block) bool {
	for _, user := range f.body.Users[destinationSlot] {
		if f.body.BlockOf[user] == block {
			return user.Opcode == text.Load
		}
	}
	return slices.ContainsFunc(f.body.Successors(block), func(next *program.Block) bool { return f.isRead[next] })
}

// graphRaiser raises the blocks that an entry leads to. A block is raised after one that jumps to it, and so after all
// that dominate it. One that only a folded branch leads to is never looked at.
type graphRaiser struct {
	*frame
	end    *program.Block
	exit   *structure.Block
	blocks map[node]*structure.Block
	work   []pending
}

// pending is a node that has yet to be raised into its block.
type pending struct {
	node
	block *structure.Block
}

// graph raises the code from a block up to another, or else to the function's return.
func (f *frame) graph(entry, end *program.Block) []ir.Op {
	defer func(region *ir.Region, state node, destination string) {
		f.Region, f.current, f.destination, f.hasStopped = region, state, destination, false
	}(f.Region, f.current, f.destination)
	g := &graphRaiser{frame: f, end: end, exit: &structure.Block{}, blocks: map[node]*structure.Block{}}
	first := g.blockFor(entry)
	for i := 0; i < len(g.work); i++ {
		g.raise(g.work[i].node, g.work[i].block)
	}
	return structure.Build(first, g.exit)
}

// hints tells the parts of statements by the labels that clang gives them.
var hints = map[string]structure.Hint{
	"for.cond": structure.Test, "while.cond": structure.Test, "for.inc": structure.Step,
	"for.end": structure.Follow, "while.end": structure.Follow, "do.end": structure.Follow,
	"for.cond.cleanup": structure.Follow, "while.exit": structure.Follow,
	"land.lhs.true": structure.Operand, "lor.lhs.false": structure.Operand,
}

func hintOf(block *program.Block) structure.Hint {
	return hints[strings.TrimRight(block.Label, "0123456789")]
}

func (g *graphRaiser) blockFor(block *program.Block) *structure.Block {
	if block == g.end {
		return g.exit
	}
	n := node{Block: block}
	if g.readsDestination(block) {
		n.destination = g.destination
	}
	// Clang shares one trap among a function's checks. A jump to that would look like a way out of a loop.
	if g.blocks[n] == nil || strings.HasPrefix(block.Label, "trap") {
		g.blocks[n] = &structure.Block{At: g.At, Hint: hintOf(block)}
		g.work = append(g.work, pending{n, g.blocks[n]})
	}
	return g.blocks[n]
}

func (g *graphRaiser) raise(n node, block *structure.Block) {
	g.Region, g.At = &ir.Region{}, block.At
	g.current, g.destination, g.hasStopped = n, n.destination, false
	defer func() { block.Ops, block.At = g.Region.Ops, g.At }()
	for _, in := range n.Instructions {
		g.locate(in)
		if in.Callee == "@"+mark.SiteMarker {
			g.Append(g.directive(in, g.arm))
			if g.Sites[program.MarkerIndex(in)].HasBody() {
				in = g.body.BodyMarker(in)
			}
			block.Next = []*structure.Block{g.blockFor(g.body.ArmOf(in).Join)}
			return
		}
		g.define(in.Result, g.instruction(in))
		if g.hasStopped {
			ir.Do(&g.Builder, &ir.Trap{})
			return
		}
	}
	g.terminate(block, n.Terminator())
}

func (f *frame) define(name string, v ir.Value) {
	if name == "" || v == nil {
		return
	}
	f.values[name] = v
	if f.current.destination != "" {
		f.copies[valueInCopy{name, f.current.destination}] = v
	}
}

// edge gives the phis of a successor their values, and returns that block.
func (g *graphRaiser) edge(label text.Operand) *structure.Block {
	to := g.body.Block(label)
	for _, phi := range to.Instructions {
		if phi.Opcode != text.Phi {
			break
		}
		for pair := range slices.Chunk(phi.Operands, 2) {
			if g.body.Block(pair[1]) == g.current.Block {
				g.storePhi(phi, g.value(pair[0]))
				break
			}
		}
	}
	return g.blockFor(to)
}

func phiSlot(phi *text.Instruction) string { return phi.Result + " slot" }

func (f *frame) storePhi(phi *text.Instruction, v ir.Value) {
	if f.values[phiSlot(phi)] == nil {
		f.values[phiSlot(phi)] = f.locals.Temporary(v.Type())
	}
	f.store(v, f.values[phiSlot(phi)], ir.Access{})
}

func (g *graphRaiser) terminate(block *structure.Block, last *text.Instruction) {
	jump := func(label text.Operand) { block.Next = append(block.Next, g.edge(label)) }
	switch operands := last.Operands; {
	case last.Opcode == text.Ret:
		g.returns, block.Next = true, []*structure.Block{g.exit}
	case last.Opcode == text.Invoke:
		// No exception is caught in device code.
		jump(last.Targets[0])
	case last.Opcode == text.Switch:
		g.choose(block, g.scalar(operands[0]), operands[1], operands[2:])
	case len(operands) == 1:
		jump(operands[0])
	default:
		condition := g.branchCondition(last)
		if !ir.IsInt(condition, 0) {
			jump(operands[1])
		}
		if !ir.IsInt(condition, 1) {
			jump(operands[2])
		}
		if len(block.Next) == 2 {
			block.Condition = condition
		}
	}
}

// branchCondition passes by the checks of the undefined-behaviour sanitizer, whose handlers are the host's.
func (f *frame) branchCondition(branch *text.Instruction) ir.Value {
	isCheck := branch.Attachments.Get("nosanitize") != ""
	if isCheck && strings.HasPrefix(branch.Operands[2].Value, "%handler.") {
		return ir.Truth(true)
	}
	return f.scalar(branch.Operands[0])
}

// choose makes a switch a chain of branches, with one for each target. LLVM makes a switch of that again.
func (g *graphRaiser) choose(block *structure.Block, v ir.Value, otherwise text.Operand, cases []text.Operand) {
	var targets []text.Operand
	tests := map[string]ir.Value{}
	for pair := range slices.Chunk(cases, 2) {
		test, label := g.Compare(ir.Equal, v, g.convert(g.value(pair[0]), v.Type())), pair[1]
		switch {
		case ir.IsInt(test, 1):
			otherwise = label
		case ir.IsInt(test, 0):
		case tests[label.Value] == nil:
			targets, tests[label.Value] = append(targets, label), test
		default:
			tests[label.Value] = g.Binary(ir.Or, tests[label.Value], test)
		}
	}
	for _, label := range targets {
		rest := &structure.Block{At: g.At}
		block.Condition, block.Next = tests[label.Value], []*structure.Block{g.edge(label), rest}
		block = rest
	}
	block.Next = []*structure.Block{g.edge(otherwise)}
}
