package depend

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Usage is what a loop does with one array or struct.
type Usage struct {
	Reads, Writes bool
	// ReadsFirst says that it reads before it writes, and so wants what was there before.
	ReadsFirst bool
	// Fills says that different iterations write different elements, as w[k] = k does.
	Fills bool
}

// Usage tells how a loop of the nest uses a variable, also in the routines that it calls.
func (n *Nest) Usage(loop *ir.Loop, variable ir.Value) Usage {
	return n.usage(variable, n.counters[loop], func(a *access) bool { return a.isIn(loop) })
}

// UsageOutside is Usage for what the nest does in none of some loops.
func (n *Nest) UsageOutside(loops []*ir.Loop, variable ir.Value) Usage {
	return n.usage(variable, nil, func(a *access) bool { return !slices.ContainsFunc(loops, a.isIn) })
}

func (a *access) isIn(loop *ir.Loop) bool {
	return slices.ContainsFunc(a.counters, func(c *counter) bool { return c.loop == loop })
}

func (n *Nest) usage(variable ir.Value, counters []*counter, counts func(*access) bool) (u Usage) {
	isOfVariable := func(a *access) bool { return counts(a) && a.isWithin(variable) }
	for _, a := range n.accesses {
		if !isOfVariable(a) {
			continue
		}
		movesWith := func(c *counter) bool { return a.last().offset().has(c.symbol) }
		u.ReadsFirst = u.ReadsFirst || !a.Writes && !u.Writes
		u.Reads, u.Writes = u.Reads || !a.Writes, u.Writes || a.Writes
		u.Fills = u.Fills || a.Writes && slices.ContainsFunc(counters, movesWith)
	}
	if n.gaveUp || slices.ContainsFunc(n.escapes, isOfVariable) {
		u.Reads, u.Writes = true, true
	}
	return u
}

// WritesBeyond reports whether a loop may have an effect on other memory than its own and some variables'.
func (n *Nest) WritesBeyond(loop *ir.Loop, variables []ir.Value) bool {
	return n.gaveUp || n.obstacles[loop] != nil || slices.ContainsFunc(n.accesses, func(a *access) bool {
		return a.Writes && a.isIn(loop) && !n.isLocal(a.place, n.counters[loop][0].depth) && !slices.ContainsFunc(variables, a.isWithin)
	})
}

// isWithin reports whether an access is of a variable, or of the elements of a private section.
func (a *access) isWithin(variable ir.Value) bool {
	if private, ok := variable.(*ir.Private); ok && private.IsSectionOfPointer() {
		return flow.Origin(a.root.value) == variable && a.Address != variable
	}
	return a.root.value == variable && len(a.levels) == 1
}

// IsRepeatable reports whether running an independent loop a second time leaves memory as the first time did.
// That is so if each iteration, of the memory that the loop writes, reads only what it has written itself.
func (n *Nest) IsRepeatable(loop *ir.Loop) bool {
	first := n.counters[loop][0]
	accesses := slices.DeleteFunc(slices.Clone(n.accesses), func(a *access) bool {
		return !slices.Contains(a.counters, first) || n.isLocal(a.place, first.depth)
	})
	for i, read := range accesses {
		mayChange := func(write *access) bool {
			return write.Writes && write.group() == read.group() && !n.neverMeet(write, read).isStatic()
		}
		if read.Writes || !slices.ContainsFunc(accesses, mayChange) {
			continue
		}
		if !slices.ContainsFunc(accesses[:i], func(write *access) bool { return write.Writes && write.surelyFills(read) }) {
			return false
		}
	}
	return true
}

// surelyFills reports whether a write that comes before a read in the source stores, whenever that runs, all that it reads.
func (a *access) surelyFills(read *access) bool {
	isAround := len(a.counters) <= len(read.counters) && slices.Equal(a.counters, read.counters[:len(a.counters)])
	isExact := len(a.last().offset().needs)+len(read.last().offset().needs) == 0
	return isAround && isExact && a.isCertain && len(a.guards) == 0 && a.key() == read.key() && a.Size >= read.Size && read.Size > 0
}
