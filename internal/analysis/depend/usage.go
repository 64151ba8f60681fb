package depend

import (
	"slices"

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

// movesWith reports whether the address of an access may change from one iteration of a loop to the next.
func (n *Nest) movesWith(a *access, loop *ir.Loop) bool {
	symbols := append(n.symbolsOf(a.last().offset().poly), a.root)
	return slices.ContainsFunc(n.counters[loop], func(c *counter) bool {
		return slices.ContainsFunc(symbols, func(s *symbol) bool { return s.depth == c.depth })
	})
}
