package loops

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// RunInOrder takes every level from a loop.
func RunInOrder(loop *ir.Loop) {
	loop.Mode = ir.Seq
	loop.Level = 0
	loop.Chunk, loop.NumGangs = nil, nil
}

// InOrderCopy copies a region for the case in which a test at run time fails. None of the copy's loops will be
// shared out. scalars gains the copies of its members.
func InOrderCopy(region *ir.Region, scalars flow.Scalars) *ir.Region {
	copies := map[ir.Value]ir.Value{}
	clone := region.Clone(copies)
	scalars.AddCopies(copies)
	clone.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.For:
			o.AsWritten = true
		case *ir.Loop:
			RunInOrder(o)
		}
		return true
	})
	return clone
}
