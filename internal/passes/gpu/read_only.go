package gpu

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// MarkReadOnly finds the loads through a kernel's arguments that none of its writes can reach. A GPU takes those
// through a cache that is not kept coherent, and they need no barrier.
//
//	%x = cir.load %a_i           %x = cir.load %a_i {readonly}
//	cir.store %x, %b_i     =>    cir.store %x, %b_i
func MarkReadOnly(c *pass.Context) {
	eachKernel(c, func(g *code) { g.launch.markReadOnly(g.scope.Body) })
}

func (k *construct) markReadOnly(body *ir.Region) {
	aliases, writes := alias.Outlined(k.SafePointers, nil), k.writesIn(body)
	for _, load := range ir.All[*ir.Load](body) {
		read := k.withOrigin(alias.Loaded(load))
		mayReach := func(write alias.Reference) bool { return aliases.Relate(write, read) != alias.Apart }
		load.ReadOnly = read.Origin != nil && ir.IsPure(load) && !slices.ContainsFunc(writes, mayReach)
	}
}

// writesIn returns the writes of a kernel that may reach the program's data.
func (k *construct) writesIn(body *ir.Region) (writes []alias.Reference) {
	body.Walk(func(o ir.Op) bool {
		if call, ok := o.(*ir.Call); ok && flow.RoutineOf(call) != nil {
			// The alias analysis cannot read a routine that is partly mapped.
			writes = append(writes, alias.Reference{Writes: true})
		}
		for _, r := range alias.Of(o) {
			if r.Writes && !isCompilerStorage(flow.Root(r.Address)) {
				writes = append(writes, k.withOrigin(r))
			}
		}
		return true
	})
	return writes
}

func (k *construct) withOrigin(r alias.Reference) alias.Reference {
	r.Origin = k.pointers[flow.Root(r.Address)]
	return r
}

// isCompilerStorage reports whether the root of an address is memory that no argument can point to.
func isCompilerStorage(root ir.Value) bool {
	pointer, isLoaded := flow.Origin(root).(*ir.Alloca)
	isWorkspace := rt.WorkspaceAllocate.IsCalledBy(root) || rt.BlockCounter.IsCalledBy(root)
	return isKernelVariable(root) || isLoaded && pointer.LeadsToPartial || isWorkspace
}

// isKernelVariable reports whether the root of an address is a local variable, or shared memory.
func isKernelVariable(root ir.Value) bool { return flow.IsLocal(root) || ir.Is[*ir.GridValue](root) }
