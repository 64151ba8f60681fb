package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
)

// A plan may assume that an iteration's inputs are apart from its outputs. At the first vector of which that is not
// true, it leaves the rest of its iterations to scalar code.

// fewestReloads is how many gathers an assumption must spare.
const fewestReloads = 8

// withAssumption returns such a plan, or nil.
func (p *Plan) withAssumption(loop prepared.Loop) (assuming *Plan) {
	reloads := slices.DeleteFunc(p.Reloads(), func(o *ir.Load) bool { return p.accessOf(o.Address) < spaced })
	if len(reloads) < fewestReloads || p.Body.Contains(prepared.IsTrueLoop) || p.CallsVectorMath() {
		return nil
	}
	c, _ := p.code.clone()
	c.hasAssumption = c.AssumeApart()
	if !c.hasAssumption {
		return nil
	}
	canonical.Attempt(func() { assuming = newPlan(loop, c, c.RemoveDeadCode(), p.Dimension, p.machine) })
	if assuming != nil {
		assuming.compareWith((&pricer{Plan: p, lanes: 1}).region(p.Body), assuming.vectorCost(false))
	}
	return assuming
}

// assume ends the loop over vectors, and takes back the running one, unless all its lanes agree.
func (e *emitter) assume(o *prepared.Assumption) {
	e.If(e.anyOf(e.activeAnd(e.inverted(e.vector(o.Mask)))), func() {
		e.Store(e.first, e.next)
		ir.Do(e.Builder, &ir.Break{})
	}, nil)
}
