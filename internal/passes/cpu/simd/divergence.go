package simd

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// analysis finds the shapes in a body, for one choice of the counter that differs between lanes. It follows the
// variables through branches and loops: one that only some lanes assign becomes varying.
type analysis struct {
	*code
	live   *flow.Liveness
	shapes map[ir.Value]shape
	// divergent holds the loops that lanes may leave, or skip the rest of, at different times.
	divergent map[*ir.For]bool
	// heads remembers each loop's last state, so that nested loops converge quickly.
	heads     map[*ir.For]state
	innermost *loopJumps
}

// state gives each variable's shape at one point, by its number. It is nil where no lane gets to.
type state []shape

// loopJumps collects the jumps in one iteration of a loop.
type loopJumps struct {
	loop                *ir.For
	atBreak, atContinue state
	// varyingBranches counts those between the loop and the current op.
	varyingBranches int
}

func analyse(c *code, live *flow.Liveness, counter ir.Value, of shape) *analysis {
	a := &analysis{
		code:      c,
		live:      live,
		shapes:    map[ir.Value]shape{counter: of},
		divergent: map[*ir.For]bool{},
		heads:     map[*ir.For]state{},
		innermost: &loopJumps{},
	}
	for object := range c.Objects {
		a.shapes[object] = shape{interleaved: true}
	}
	start := make(state, len(c.Variables.List))
	for _, r := range c.Reductions {
		start[c.Variables.Number(r.Lanes)].varying = true
	}
	a.propagate(c.Body, start)
	return a
}

// merge joins two states where only the live variables matter.
func merge(a, b state, live flow.Set) state {
	switch {
	case a == nil:
		return slices.Clone(b)
	case b == nil:
		return slices.Clone(a)
	}
	merged := make(state, len(a))
	for i := range a {
		if live.Has(i) {
			merged[i] = join(a[i], b[i])
		}
	}
	return merged
}

// varyAssigned changes a state to account for the stores of regions that only some lanes ran, and returns it.
func (a *analysis) varyAssigned(s state, regions ...*ir.Region) state {
	if s == nil {
		return nil
	}
	for _, variable := range a.Variables.AssignedIn(regions...) {
		number := a.Variables.Number(variable)
		s[number] = s[number].asVarying()
	}
	return s
}

// propagate gives a region's ops their shapes, and returns the state at its end. It drops the ops that no lane reaches.
func (a *analysis) propagate(r *ir.Region, s state) state {
	s = slices.Clone(s)
	for i, o := range r.Ops {
		if s == nil {
			r.Ops = r.Ops[:i]
			break
		}
		switch o := o.(type) {
		case *ir.Load:
			a.shapes[o] = a.loadShape(o, s)
		case *ir.Store:
			if a.IsVariable(o.Address) {
				s[a.Variables.Number(o.Address)] = a.shapes[o.Value].stored()
			}
		case *prepared.Assumption:
		case *ticket:
			a.shapes[o] = shape{varying: true}
		case *ir.If:
			s = a.propagateBranch(o, s)
		case *ir.For:
			s = a.propagateLoop(o, s)
		case *ir.Break, *ir.Continue:
			a.noteJump(o, s)
			s = nil
		default:
			a.shapes[o] = a.shapeOf(o)
		}
	}
	return s
}

func (a *analysis) loadShape(load *ir.Load, s state) shape {
	if a.IsVariable(load.Address) {
		return s[a.Variables.Number(load.Address)]
	}
	address := a.shapes[load.Address]
	return shape{varying: !address.isUniform() || address.interleaved}
}

func (a *analysis) noteJump(jump ir.Op, s state) {
	jumps := a.innermost
	if jumps.varyingBranches > 0 {
		a.divergent[jumps.loop] = true
	}
	if is[*ir.Break](jump) {
		jumps.atBreak = merge(jumps.atBreak, s, a.live.After[jumps.loop])
	} else {
		jumps.atContinue = merge(jumps.atContinue, s, a.live.Entry[jumps.loop.Step])
	}
}

func (a *analysis) propagateBranch(o *ir.If, s state) state {
	if a.shapes[o.Condition].isUniform() {
		return merge(a.propagate(o.Then, s), a.propagate(o.Else, s), a.live.After[o])
	}
	a.innermost.varyingBranches++
	// The arms run one after the other, so the second finds the scalars as the first left them.
	then := a.propagate(o.Then, s)
	otherwise := a.propagate(o.Else, a.varyAssigned(s, o.Then))
	a.innermost.varyingBranches--
	return a.varyAssigned(merge(then, otherwise, a.live.After[o]), o.Then, o.Else)
}

// propagateLoop goes round a loop until neither the state at its head nor its divergence changes.
func (a *analysis) propagateLoop(loop *ir.For, entry state) state {
	defer func(outer *loopJumps) { a.innermost = outer }(a.innermost)
	liveAtHead := a.live.Entry[loop.Condition]
	if loop.BodyFirst {
		liveAtHead = a.live.Entry[loop.Body]
	}
	head := merge(entry, a.heads[loop], liveAtHead)
	for {
		a.innermost = &loopJumps{loop: loop}
		wasDivergent := a.divergent[loop]
		back, exit := a.propagateIteration(loop, head)
		next := merge(head, back, liveAtHead)
		if !slices.Equal(next, head) || wasDivergent != a.divergent[loop] {
			head = next
			continue
		}
		a.heads[loop] = head
		if wasDivergent {
			return a.varyAssigned(exit, loop.Regions()...)
		}
		return exit
	}
}

// propagateIteration returns the states at the end of one iteration, and on leaving the loop.
func (a *analysis) propagateIteration(loop *ir.For, s state) (back, exit state) {
	if !loop.BodyFirst {
		s = a.propagateTest(loop, s)
		exit = s
	}
	s = merge(a.propagate(loop.Body, s), a.innermost.atContinue, a.live.Entry[loop.Step])
	if a.divergent[loop] && a.innermost.atContinue != nil {
		s = a.varyAssigned(s, loop.Body)
	}
	s = a.propagate(loop.Step, s)
	if loop.BodyFirst {
		s = a.propagateTest(loop, s)
		exit = s
	}
	if flow.RunsOnce(loop) {
		s = nil
	}
	return s, merge(exit, a.innermost.atBreak, a.live.After[loop])
}

func (a *analysis) propagateTest(loop *ir.For, s state) state {
	if s == nil {
		*loop.Condition = ir.Region{Result: ir.Truth(false)}
	}
	s = a.propagate(loop.Condition, s)
	if !a.shapes[loop.Condition.Result].isUniform() {
		a.divergent[loop] = true
	}
	return s
}
