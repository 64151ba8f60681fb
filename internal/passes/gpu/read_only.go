package gpu

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// markReadOnly finds the loads through a kernel's arguments that none of its writes can reach. A GPU
// takes those through a cache that is not kept coherent.
func (e *gpuEntry) markReadOnly(body *ir.Region) {
	aliases := alias.Outlined(e.SafePointers, nil)
	withOrigin := func(r alias.Reference) alias.Reference {
		r.Origin = e.pointers[flow.Root(r.Address)]
		return r
	}
	var writes []alias.Reference
	body.Walk(func(o ir.Op) bool {
		if call, ok := o.(*ir.Call); ok && flow.RoutineOf(call) != nil {
			// The mapping may have rewritten the routine already.
			writes = append(writes, alias.Reference{Writes: true})
		}
		for _, r := range alias.Of(o) {
			if root := flow.Root(r.Address); r.Writes && !isKernelVariable(root) && !e.partials[flow.Origin(root)] && !rt.WorkspaceAllocate.IsCalledBy(root) {
				writes = append(writes, withOrigin(r))
			}
		}
		return true
	})
	for _, load := range ir.All[*ir.Load](body) {
		read := withOrigin(alias.Loaded(load))
		load.ReadOnly = read.Origin != nil && ir.IsPure(load) && !slices.ContainsFunc(writes, func(write alias.Reference) bool {
			return aliases.Relate(write, read) != alias.Apart
		})
	}
}

func isKernelVariable(root ir.Value) bool {
	switch root.(type) {
	case *ir.Alloca, *ir.Private, *ir.GridValue:
		return true
	}
	return false
}
