package check

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// checkReduction checks the read and the write of the original variable, which the recipe's combiner will make in a
// later pass. owner is the loop or the gangs that list the reduction.
func (s *sanitizer) checkReduction(b *ir.Builder, private *ir.Private, owner ir.Op) {
	site := checkSite{
		at:       owner.Pos(),
		function: s.routineName,
		name:     private.Stem(),
		typ:      s.operandType(private.Operand),
		reducer:  flow.AsInClause(private.Recipe.Operator),
	}
	if loop, isLoop := owner.(*ir.Loop); isLoop && s.lacksClause(private, loop) {
		onSim(b, func() { s.CallRuntime(b, hook.ImplicitReduction, s.siteTable(site)) })
	}
	if !private.IsSectionOfPointer() && !s.needsCheck(private.Var) {
		return
	}
	memory, isOnePiece := extentOf(b, private.Var, private.Operand)
	if !isOnePiece {
		return
	}
	site.flags = abi.CheckAtomic | abi.CheckReduction
	for _, kind := range []accessKind{readAccess, writeAccess} {
		address := memory.start
		c := check{kind: kind, address: &address, base: memory.base, bytes: memory.bytes, site: s.siteTable(site)}
		s.checkAccess(b, c)
	}
}

// combiningCode returns the combiners of a module's reductions, and the routines that they call.
func combiningCode(module *ir.Module) (code []*ir.Region) {
	for _, recipe := range module.Recipes {
		if recipe.Combiner != nil {
			code = append(code, flow.WithRoutines(recipe.Combiner)...)
		}
	}
	return code
}

// lacksClause reports whether a loop that the user calls independent is right only because accgo added a reduction,
// which another compiler may not.
func (s *sanitizer) lacksClause(private *ir.Private, loop *ir.Loop) bool {
	switch {
	case !private.Implicit || !isChecked(loop):
		return false
	case s.construct != nil && s.construct.Construct() == ir.Kernels:
		// There it is the compiler's task to find reductions.
		return false
	case flow.IsLocal(private.Var) && isGangOnly(loop):
		// Each gang updates its own variable in order.
		return false
	case s.isSharedByClause(private.Var) && s.isOnlyReducedInto(private):
		// Inner loops may reduce into a variable that a data clause shares (section 2.9.11).
		return false
	case ir.IsReduction(private.Var):
		// A clause on the compute construct serves the outermost loop, but one on a loop serves only that loop.
		return slices.ContainsFunc(s.uses[private.Var], isLoopConstruct)
	}
	return true
}

func isLoopConstruct(o ir.Op) bool {
	loop, ok := o.(*ir.Loop)
	return ok && loop.Directive.IsLoop()
}

// isSharedByClause reports whether the user has put a variable in a data clause that the construct can see.
func (s *sanitizer) isSharedByClause(variable ir.Value) bool {
	pointer, ok := variable.(*ir.DevicePointer)
	isExplicit := func(entry *ir.DataEntry) bool { return !entry.Implicit }
	return ok && slices.ContainsFunc(s.construct.Visible(pointer.Host), isExplicit)
}

// isOnlyReducedInto reports whether a copy is used only by its own loop and by the clauses of inner loops.
func (s *sanitizer) isOnlyReducedInto(private *ir.Private) bool {
	for _, user := range s.uses[private] {
		inner, isCopy := user.(*ir.Private)
		isClause := isCopy && !inner.Implicit
		if !isClause && !ir.Is[*ir.Loop](user) {
			return false
		}
	}
	return true
}
