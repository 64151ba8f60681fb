package depend

import (
	"slices"

	"accgo/internal/ir"
)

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
