package depend

import (
	"slices"

	"accgo/internal/ir"
)

// IsRepeatable reports whether running an independent loop a second time leaves memory as the first time did.
// That is so if each iteration, of the memory that the loop writes, reads only what it has written itself.
func (n *Nest) IsRepeatable(loop *ir.Loop) (isRepeatable bool) {
	if !n.gaveUp {
		attempt(func() { isRepeatable = n.readsOnlyOwnWrites(loop) })
	}
	return isRepeatable
}

func (n *Nest) readsOnlyOwnWrites(loop *ir.Loop) bool {
	accesses := n.inCommon(loop)
	for i, read := range accesses {
		// The loop's independence keeps different groups apart.
		mayChange := func(write *access) bool {
			return write.Writes && write.group() == read.group() && !n.neverMeet(write, read).isStatic()
		}
		fills := func(write *access) bool { return write.Writes && write.surelyFills(read) }
		if !read.Writes && slices.ContainsFunc(accesses, mayChange) && !slices.ContainsFunc(accesses[:i], fills) {
			return false
		}
	}
	return true
}
