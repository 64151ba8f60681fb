package depend

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
)

// Usage is what a loop may do with a local array or struct, or with the elements of a private section. The nest
// must hold every use of the variable.
type Usage struct {
	Reads, Writes bool
	// ReadsFirst says that an iteration may read what it has not written, and so wants what was there before.
	ReadsFirst bool
	// Fills says that different iterations may write different elements, as w[k] = k does.
	Fills bool
}

// anyUsage is what code that is not in sight may do.
var anyUsage = Usage{Reads: true, Writes: true, ReadsFirst: true}

// Usage tells how a loop of the nest uses a variable, also through pointers and in the routines that it calls.
func (n *Nest) Usage(loop *ir.Loop, variable ir.Value) Usage {
	u := anyUsage
	n.answer(func() { u = n.usage(loop, variable) })
	return u
}

func (n *Nest) usage(loop *ir.Loop, variable ir.Value) (u Usage) {
	isLost := n.isLost(variable)
	if isLost && n.obstacles[loop] != nil {
		return anyUsage
	}
	for _, a := range n.accesses {
		switch {
		case !a.isIn(loop) || !n.mayReach(a, variable, isLost):
		case a.Writes:
			u.Writes = true
			u.Fills = u.Fills || n.movesWith(a, loop)
		default:
			u.Reads = true
			u.ReadsFirst = u.ReadsFirst || !n.isCovered(a, loop)
		}
	}
	return u
}

// IsReadOutside reports whether the nest may read a variable other than in some loops.
func (n *Nest) IsReadOutside(loops []*ir.Loop, variable ir.Value) bool {
	isRead := true
	n.answer(func() {
		isLost := n.isLost(variable)
		isRead = isLost && slices.ContainsFunc(n.obstructions, func(at context) bool { return !at.isInAny(loops) }) ||
			slices.ContainsFunc(n.accesses, func(a *access) bool {
				return !a.Writes && !a.isInAny(loops) && n.mayReach(a, variable, isLost)
			})
	})
	return isRead
}

// WritesBeyond reports whether a loop may have an effect on other memory than its own and some variables'.
func (n *Nest) WritesBeyond(loop *ir.Loop, variables []ir.Value) bool {
	isBeyond := func(p place) bool {
		isWithin := func(variable ir.Value) bool { return n.isSurelyWithin(p, variable) }
		return !n.isLocal(p, n.counters[loop][0].depth) && !slices.ContainsFunc(variables, isWithin)
	}
	writes := true
	n.answer(func() {
		writes = n.obstacles[loop] != nil || slices.ContainsFunc(n.accesses, func(a *access) bool {
			return a.Writes && a.isIn(loop) && slices.ContainsFunc(n.targets(a.place), isBeyond)
		})
	})
	return writes
}

// answer works on a question with a budget of its own, unless the nest is too large.
func (n *Nest) answer(work func()) {
	if !n.gaveUp {
		n.steps = 0
		attempt(work)
	}
}

func (at context) isIn(loop *ir.Loop) bool {
	return slices.ContainsFunc(at.counters, func(c *counter) bool { return c.loop == loop })
}

func (at context) isInAny(loops []*ir.Loop) bool { return slices.ContainsFunc(loops, at.isIn) }

// movesWith reports whether the address of an access may change from one iteration of a loop to the next.
func (n *Nest) movesWith(a *access, loop *ir.Loop) bool {
	symbols := append(n.symbolsOf(a.last().offset().poly), a.root)
	return slices.ContainsFunc(n.counters[loop], func(c *counter) bool {
		return slices.ContainsFunc(symbols, func(s *symbol) bool { return s.depth == c.depth })
	})
}

// targets returns the places that an address may be derived from. It looks through choices between pointers, and
// through all that is ever stored in a local pointer variable.
func (n *Nest) targets(p place) (found []place) {
	seen := map[ir.Value]bool{}
	for pending := []place{p}; len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		sources, isComplete := n.Aliases.Sources(next.pointer())
		if !isComplete {
			found = append(found, next)
		}
		for _, source := range sources {
			if !seen[source] {
				seen[source] = true
				pending = append(pending, n.place(source))
			}
		}
	}
	return found
}

// isLost reports whether the address of a variable goes where targets does not follow it.
func (n *Nest) isLost(variable ir.Value) bool {
	return slices.ContainsFunc(n.escapes, func(escape *access) bool {
		return !n.Aliases.IsFollowed(escape.op) && n.mayReach(escape, variable, false)
	})
}

// mayReach reports whether an access may be of a variable. If that is lost, any pointer that device code makes may
// lead to it.
func (n *Nest) mayReach(a *access, variable ir.Value, isLost bool) bool {
	if isSection(variable) && a.Address == variable {
		// This is of the pointer, and not of the elements.
		return false
	}
	return slices.ContainsFunc(n.targets(a.place), func(p place) bool {
		if isWithin(p, variable) {
			return true
		}
		_, isOfHost := p.pointer().(*ir.DevicePointer)
		if !isLost || isOfHost || isObject(p) {
			return false
		}
		return isSection(variable) || n.Aliases.Relate(a.Reference, alias.Bytes(variable, nil, true)) != alias.Apart
	})
}

func isSection(variable ir.Value) bool {
	private, ok := variable.(*ir.Private)
	return ok && private.IsSectionOfPointer()
}

// isWithin reports whether a place is in a variable, or in a private section if its pointers are as they were made.
func isWithin(p place, variable ir.Value) bool {
	section := alias.SectionBehind(p.pointer())
	return p.pointer() == variable || section != nil && ir.Value(section) == variable
}

func (n *Nest) isSurelyWithin(p place, variable ir.Value) bool {
	return p.pointer() == variable || isWithin(p, variable) && n.Aliases.StaysInSection(p.pointer())
}
