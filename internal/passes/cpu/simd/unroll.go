package simd

import (
	"maps"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

const (
	mostUnrolledTrips = 27
	// mostUnrolledOps bounds what unrolling adds to one body.
	mostUnrolledOps = 1200
)

// unroll replaces a short loop of constant length by copies of its body, so that the private arrays and
// tables that it indexes become variables and constants. entry is the variables before the loop.
func (f *forwarder) unroll(b *ir.Builder, loop *ir.For, entry map[ir.Value]ir.Value, known facts) bool {
	if loop.BodyFirst || hasJump[*ir.Break](loop.Body) || hasJump[*ir.Continue](loop.Body) || loop.Body.Contains(isTrueLoop) {
		return false
	}
	trips, ok := f.constantTrips(loop, entry)
	added := trips * len(ir.All[ir.Op](flow.Alone(loop)))
	if !ok || f.unrolled+added > mostUnrolledOps {
		return false
	}
	f.unrolled += added
	maps.Copy(known.variables, entry)
	for range trips {
		for _, part := range loop.Regions() {
			f.ops(b, part.Clone(map[ir.Value]ir.Value{}).Ops, known)
		}
	}
	f.ops(b, loop.Condition.Ops, known)
	return true
}

func isTrueLoop(o ir.Op) bool {
	loop, ok := o.(*ir.For)
	return ok && !isOnce(loop)
}

// constantTrips runs a loop's heading on the variables that its body leaves alone.
func (f *forwarder) constantTrips(loop *ir.For, entry map[ir.Value]ir.Value) (trips int, ok bool) {
	known, assigned := newFacts(), f.assignedIn(loop.Body)
	maps.Copy(known.variables, entry)
	run := func(part *ir.Region) ir.Value {
		for _, variable := range assigned {
			delete(known.variables, variable)
		}
		clear(known.memory)
		clone := part.Clone(map[ir.Value]ir.Value{})
		f.forwardIn(clone, known)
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
