package depend

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Recurrence returns two accesses by which some iteration of a loop surely reads what another
// writes, or nil. It looks only for elements that all update, and for neighbours, as in a[i] = a[i-1].
// With gangsHaveOwn, local variables and private copies are not shared.
func (n *Nest) Recurrence(loop *ir.Loop, gangsHaveOwn bool) (conflict *Conflict) {
	if !n.gaveUp {
		attempt(func() { conflict = n.findRecurrence(loop, gangsHaveOwn) })
	}
	return conflict
}

func (n *Nest) findRecurrence(loop *ir.Loop, gangsHaveOwn bool) *Conflict {
	counters := n.counters[loop]
	var writes []*access
	reads := map[string][]*access{}
	for _, a := range n.shared(loop) {
		isOfGang := gangsHaveOwn && flow.IsLocal(flow.Origin(a.root.value))
		switch {
		case isOfGang || !a.isAlwaysRun() || !isPlain(a.op) || a.Size == 0 || a.root.depth >= counters[0].depth:
		case a.Writes:
			writes = append(writes, a)
		default:
			reads[a.group()] = append(reads[a.group()], a)
		}
	}
	for _, write := range writes {
		for _, read := range reads[write.group()] {
			if slices.ContainsFunc(counters, func(c *counter) bool { return n.recurs(write, read, c) }) {
				return n.conflict(SameElement, write, read)
			}
		}
	}
	return nil
}

// isPlain reports whether an op is a load or a store that is neither volatile nor atomic.
func isPlain(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		return ir.IsPure(o)
	case *ir.Store:
		return !o.Volatile && o.Ordering == ir.NotAtomic
	}
	return false
}

// recurs reports whether a read meets a write of another iteration of a counter.
func (n *Nest) recurs(write, read *access, c *counter) bool {
	if last, isConstant := c.high.asConstant(); isConstant && last < 1 {
		return false
	}
	return n.isScratch(write, read, c) || n.meetsAt(write, read, c, -1) || n.meetsAt(write, read, c, 1)
}

// isScratch reports whether every iteration of a counter fills the same elements of an array, and reads some.
func (n *Nest) isScratch(write, read *access, c *counter) bool {
	differsByIteration := func(s *symbol) bool {
		isInnerWithFixedRange := s.isCounter() && s != c.symbol && n.depthOf(s.high) < c.depth
		return s.depth >= c.depth && !isInnerWithFixedRange
	}
	written := write.last().offset().poly
	if len(n.counters[c.loop]) != 1 || !isObject(write.place) || n.depthOf(written) <= c.depth {
		return false
	}
	return !slices.ContainsFunc(n.symbolsOf(written, read.last().offset().poly), differsByIteration)
}

// meetsAt reports whether a read is where a write is some iterations of a counter later.
func (n *Nest) meetsAt(write, read *access, c *counter, distance int64) bool {
	isUnknown := func(s *symbol) bool { return !s.isCounter() && s.depth >= c.depth }
	return slices.EqualFunc(write.levels, read.levels, func(x, y level) bool {
		offset := x.offset().poly
		moved := offset.with(c.symbol, c.poly().shifted(distance))
		return !slices.ContainsFunc(n.symbolsOf(offset), isUnknown) && moved.equals(y.offset().poly)
	})
}
