package prepared

import (
	"maps"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

const (
	// mostUnrolledTrips covers a stencil of 3 by 3 by 3.
	mostUnrolledTrips = 27
	// mostUnrolledOps bounds what unrolling adds to one body.
	mostUnrolledOps = 2400
)

// unroll replaces a short loop of constant length by copies of its body, so that the private arrays and tables that it
// indexes become variables and constants. entry is the variables before the loop. It reports whether it did.
func (n *numberer) unroll(b *ir.Builder, loop *ir.For, entry flow.Held, known available) bool {
	hasJumps := canonical.HasJump[*ir.Break](loop.Body) || canonical.HasJump[*ir.Continue](loop.Body)
	if loop.BodyFirst || hasJumps || loop.Body.Contains(IsTrueLoop) {
		return false
	}
	trips, isConstant := n.constantTrips(loop, entry)
	added := trips * flow.Alone(loop).Size()
	if !isConstant || n.unrolled+added > mostUnrolledOps {
		return false
	}
	n.unrolled += added
	maps.Copy(known.variables, entry)
	for range trips {
		for _, part := range loop.Regions() {
			n.visitOps(b, part.Clone(map[ir.Value]ir.Value{}).Ops, known)
		}
	}
	n.visitOps(b, loop.Condition.Ops, known)
	return true
}

// constantTrips runs a loop's heading on the variables that its body leaves alone.
func (n *numberer) constantTrips(loop *ir.For, entry flow.Held) (trips int, ok bool) {
	known, assigned := newAvailable(), n.Variables.AssignedIn(loop.Body)
	maps.Copy(known.variables, entry)
	run := func(part *ir.Region) ir.Value {
		for _, variable := range assigned {
			delete(known.variables, variable)
		}
		clear(known.memory)
		clone := part.Clone(map[ir.Value]ir.Value{})
		n.visitRegion(clone, known)
		return clone.Result
	}
	for ; trips <= mostUnrolledTrips; trips++ {
		if goesOn := run(loop.Condition); !ir.IsInt(goesOn, 1) {
			return trips, ir.IsInt(goesOn, 0)
		}
		run(loop.Step)
	}
	return 0, false
}
