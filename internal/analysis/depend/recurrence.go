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
	offsets := map[*access][]poly{}
	for _, write := range writes {
		candidates := reads[write.group()]
		if len(candidates) == 0 {
			continue
		}
		isOneOf := n.neighboursOf(write, counters)
		for _, read := range candidates {
			if offsets[read] == nil {
				offsets[read] = read.offsets()
			}
			isScratch := func(c *counter) bool { return c.repeats() && n.isScratch(write, read, c) }
			if isOneOf(offsets[read]) || slices.ContainsFunc(counters, isScratch) {
				conflict := n.conflict(SameElement, write, read)
				isOwn := slices.EqualFunc(offsets[read], write.offsets(), poly.equals)
				conflict.AreNeighbours = isOneOf(offsets[read]) && !isOwn
				return conflict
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

// repeats reports whether a counter may have more than one iteration.
func (c *counter) repeats() bool {
	last, isConstant := c.high.asConstant()
	return !isConstant || last >= 1
}

// isScratch reports whether every iteration of a counter fills the same elements of an array, and reads some.
func (n *Nest) isScratch(write, read *access, c *counter) bool {
	differsByIteration := func(s *symbol) bool {
		isInnerWithFixedRange := s.isCounter() && s != c.symbol && n.depthOf(s.high) < c.depth
		return s.depth >= c.depth && !isInnerWithFixedRange
	}
	if len(n.counters[c.loop]) != 1 || !isObject(write.place) {
		return false
	}
	written := write.last().offset().poly
	if n.depthOf(written) <= c.depth {
		return false
	}
	return !slices.ContainsFunc(n.symbolsOf(written, read.last().offset().poly), differsByIteration)
}

// offsets returns the offset at each level of an access.
func (a *access) offsets() (all []poly) {
	for _, each := range a.levels {
		all = append(all, each.offset().poly)
	}
	return all
}

// neighboursOf returns a test for the offsets that a write has one iteration earlier or later, of any of some counters.
func (n *Nest) neighboursOf(write *access, counters []*counter) func([]poly) bool {
	var neighbours [][]poly
	own := write.offsets()
	for _, c := range counters {
		isUnknown := func(s *symbol) bool { return !s.isCounter() && s.depth >= c.depth }
		if !c.repeats() || slices.ContainsFunc(n.symbolsOf(own...), isUnknown) {
			continue
		}
		for _, distance := range []int64{-1, 1} {
			var moved []poly
			for _, offset := range own {
				moved = append(moved, offset.with(c.symbol, c.poly().shifted(distance)))
			}
			neighbours = append(neighbours, moved)
		}
	}
	return func(offsets []poly) bool {
		return slices.ContainsFunc(neighbours, func(moved []poly) bool {
			return slices.EqualFunc(moved, offsets, poly.equals)
		})
	}
}
