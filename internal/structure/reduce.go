package structure

import (
	"slices"

	"accgo/internal/ir"
)

// reduce joins blocks until no rule applies. That makes one block of each condition and each step.
func (g *graph) reduce() {
	for changed := true; changed; {
		changed = false
		g.number()
		for _, b := range slices.Backward(g.blocks) {
			for b.previous != nil || b == g.entry {
				if !g.skipEmpty(b) && !g.joinSequence(b) && !g.joinOperand(b) && !g.joinConditional(b) {
					break
				}
				changed = true
			}
		}
	}
}

// link gives a block other successors. One that it was the last to lead to is unlinked in turn.
func (b *Block) link(condition ir.Value, next ...*Block) {
	if len(next) == 2 && next[0] == next[1] {
		condition, next = nil, next[:1]
	}
	old := b.Next
	b.Condition, b.Next = condition, slices.Clone(next)
	for _, to := range next {
		to.previous = append(to.previous, b)
	}
	for _, to := range old {
		i := slices.Index(to.previous, b)
		to.previous = slices.Delete(to.previous, i, i+1)
		if len(to.previous) == 0 {
			to.previous = nil
			to.link(nil)
		}
	}
}

// builder builds at the end of a block. Its region must be put back.
func (b *Block) builder() *ir.Builder { return &ir.Builder{Region: &ir.Region{Ops: b.Ops}, At: b.At} }

// skipEmpty makes a block go straight to where a successor that only jumps would lead.
func (g *graph) skipEmpty(b *Block) bool {
	for i, empty := range b.Next {
		isJump := len(empty.Ops) == 0 && len(empty.Next) == 1 && empty.Hint != Step && empty.Hint != Test
		// Going only forwards ends the search in a loop that does nothing.
		if !isJump || empty.order <= b.order {
			continue
		}
		target := empty.Next[0]
		if empty.Hint == Follow && target.Hint == NoHint {
			target.Hint = Follow
		}
		next := slices.Clone(b.Next)
		next[i] = target
		b.link(b.Condition, next...)
		return true
	}
	return false
}

// mayAbsorb reports whether only b leads to a block, and that has no part in a loop to keep.
func (g *graph) mayAbsorb(b, next *Block) bool {
	keepsPlace := next.Hint == Step || next.Hint == Follow && b.Hint != Follow
	return len(next.previous) == 1 && next != b && next != g.exit && !keepsPlace
}

func (g *graph) joinSequence(b *Block) bool {
	if len(b.Next) != 1 || !g.mayAbsorb(b, b.Next[0]) {
		return false
	}
	next := b.Next[0]
	b.Ops, b.At = append(b.Ops, next.Ops...), next.At
	b.link(next.Condition, next.Next...)
	return true
}

// joinOperand makes one condition of two that share a successor:
//
//	a ? (b ? T : F) : F   =>   (a ? b : false) ? T : F
func (g *graph) joinOperand(b *Block) bool {
	if len(b.Next) != 2 {
		return false
	}
	for side, operand := range b.Next {
		shared := slices.Index(operand.Next, b.Next[1-side])
		if operand.Hint != Operand || len(operand.Next) != 2 || shared < 0 || !g.mayAbsorb(b, operand) {
			continue
		}
		var arms [2]*ir.Region
		arms[side] = &ir.Region{Ops: operand.Ops, Result: operand.Condition}
		arms[1-side] = &ir.Region{Result: ir.Truth(shared == 0)}
		builder := b.builder()
		condition := builder.Ternary(b.Condition, arms[0], arms[1])
		b.Ops = builder.Region.Ops
		b.link(condition, operand.Next...)
		return true
	}
	return false
}

// joinConditional takes in the arms of a branch, if they meet again or end the program.
func (g *graph) joinConditional(b *Block) bool {
	if len(b.Next) != 2 {
		return false
	}
	isArm := func(arm *Block) bool { return len(arm.Next) < 2 && arm.Hint != Follow && g.mayAbsorb(b, arm) }
	leadsTo := func(arm, join *Block) bool { return isArm(arm) && (len(arm.Next) == 0 || arm.Next[0] == join) }
	then, otherwise := b.Next[0], b.Next[1]
	builder, join := b.builder(), then
	switch {
	case leadsTo(then, otherwise):
		emitIf(builder, b.Condition, then.Ops, nil)
		join = otherwise
	case leadsTo(otherwise, then):
		emitIf(builder, b.Condition, nil, otherwise.Ops)
	case isArm(then) && leadsTo(otherwise, then.Next[0]):
		emitIf(builder, b.Condition, then.Ops, otherwise.Ops)
		join = then.Next[0]
	default:
		return false
	}
	b.Ops = builder.Region.Ops
	b.link(nil, join)
	return true
}

// emitIf builds a conditional, either arm of which may be empty.
func emitIf(b *ir.Builder, condition ir.Value, then, otherwise []ir.Op) {
	switch {
	case len(then) == 0 && len(otherwise) == 0:
	case len(then) == 0:
		ir.Do(b, &ir.If{Condition: b.Not(condition), Then: &ir.Region{Ops: otherwise}})
	case len(otherwise) == 0:
		ir.Do(b, &ir.If{Condition: condition, Then: &ir.Region{Ops: then}})
	default:
		ir.Do(b, &ir.If{Condition: condition, Then: &ir.Region{Ops: then}, Else: &ir.Region{Ops: otherwise}})
	}
}
