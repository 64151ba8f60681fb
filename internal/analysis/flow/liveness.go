package flow

import (
	"slices"

	"accgo/internal/ir"
)

// Liveness says which variables may be read before they are next written, at each point of a region.
type Liveness struct {
	// After has those that are live when an op has ended, and Entry those at the top of each region.
	After map[ir.Op]Set
	Entry map[*ir.Region]Set
}

// Live finds the liveness of some variables in a region. liveOut is those that are read after it, however it is left.
func Live(region *ir.Region, variables *Variables, liveOut Set) *Liveness {
	solver := newLiveSolver(variables, liveOut)
	solver.After, solver.isWanted = make(map[ir.Op]Set, region.Size()), func(ir.Op) bool { return true }
	return solver.solve(region)
}

// FirstUse reports whether some ops may read the value that a scalar has before them, and whether they surely replace
// it and reach their end.
func FirstUse(ops []ir.Op, scalar ir.Value) (reads, replaces bool) {
	region := &ir.Region{Ops: ops}
	reads = newLiveSolver(onlyVariable(scalar), Set{}).liveIn(region).Has(0)

	// The old value is replaced unless it would be live for a reader after the ops.
	survival := newLiveSolver(onlyVariable(scalar), Set{}.With(0))
	survival.ignoresReads = true
	return reads, !survival.liveIn(region).Has(0) && !slices.ContainsFunc(ops, MayJump)
}

// IsLiveAfter reports whether the value that a scalar has after an op may be read. body is the construct or routine,
// which its own variables do not outlive.
func IsLiveAfter(body *ir.Region, o ir.Op, scalar ir.Value) bool {
	var liveOut Set
	if !ir.Is[*ir.Alloca](scalar) {
		liveOut = liveOut.With(0)
	}
	solver := newLiveSolver(onlyVariable(scalar), liveOut)
	solver.isWanted = func(each ir.Op) bool { return each == o }
	return solver.solve(body).After[o].Has(0)
}

func onlyVariable(scalar ir.Value) *Variables {
	variables := &Variables{}
	variables.Add(scalar)
	return variables
}

// liveSolver goes backwards through a region. Its sets only grow, so each loop starts from its last visit's answer,
// which keeps nested loops from taking exponential time.
type liveSolver struct {
	Liveness
	variables    *Variables
	liveOut      Set
	ignoresReads bool
	// isWanted tells the ops that get an entry in After, which takes most of the time. If it is nil, none does.
	isWanted func(ir.Op) bool

	// targets belongs to the loops and the switch around the current op.
	targets jumpTargets
	atLabel map[*ir.Target]Set
	// labelChanged says that a goto may have been given too small a set.
	labelChanged bool
}

// jumpTargets has what is live where each jump other than a goto lands.
type jumpTargets struct {
	atBreak, atContinue Set
	cases               *switchCases
}

// switchCases is what is live at any of the cases of a switch.
type switchCases struct {
	live       Set
	hasDefault bool
}

func newLiveSolver(variables *Variables, liveOut Set) *liveSolver {
	return &liveSolver{
		Liveness:  Liveness{After: map[ir.Op]Set{}, Entry: map[*ir.Region]Set{}},
		variables: variables,
		liveOut:   liveOut,
		targets:   jumpTargets{atBreak: liveOut, atContinue: liveOut, cases: &switchCases{}},
		atLabel:   map[*ir.Target]Set{},
	}
}

func (l *liveSolver) solve(region *ir.Region) *Liveness {
	for _, label := range ir.All[*ir.Label](region) {
		l.atLabel[label.Target] = Set{}
	}
	for {
		l.labelChanged = false
		l.region(region, l.liveOut)
		if !l.labelChanged {
			return &l.Liveness
		}
	}
}

// liveIn returns what is live wherever control may enter a region: at its top, at a label, or at the case of a switch
// that is outside it.
func (l *liveSolver) liveIn(region *ir.Region) Set {
	live := l.solve(region).Entry[region].Union(l.targets.cases.live)
	for _, atLabel := range l.atLabel {
		live = live.Union(atLabel)
	}
	return live
}

func (l *liveSolver) read(live Set, address ir.Value) Set {
	if l.ignoresReads || !l.variables.Has(address) {
		return live
	}
	return live.With(l.variables.Number(address))
}

func (l *liveSolver) kill(live Set, address ir.Value) Set {
	if !l.variables.Has(address) {
		return live
	}
	return live.Without(l.variables.Number(address))
}

// region returns what is live at the top of a region, given what is at its end. So do the methods below for their ops.
func (l *liveSolver) region(region *ir.Region, live Set) Set {
	if region == nil {
		return live
	}
	for _, o := range slices.Backward(region.Ops) {
		if l.isWanted != nil && l.isWanted(o) {
			l.After[o] = live
		}
		live = l.op(o, live)
	}
	l.Entry[region] = live
	return live
}

func (l *liveSolver) op(o ir.Op, after Set) Set {
	switch o := o.(type) {
	case *ir.Load:
		return l.read(after, o.Address)
	case *ir.Store:
		return l.kill(after, o.Address)
	case *ir.Alloca:
		return l.kill(after, o)
	case *ir.Private:
		return l.read(l.kill(after, o), o.Var)
	case *ir.If:
		return l.region(o.Then, after).Union(l.region(o.Else, after))
	case *ir.For:
		return l.forLoop(o, after)
	case *ir.Loop:
		return l.loopConstruct(o, after)
	case *ir.Switch:
		return l.switchOp(o, after)
	case *ir.Break, *ir.Continue, *ir.Return, *ir.Goto:
		return l.atTargetOf(o)
	case *ir.Label:
		l.labelChanged = l.labelChanged || !after.Equal(l.atLabel[o.Target])
		l.atLabel[o.Target] = after
	case *ir.Case:
		cases := l.targets.cases
		cases.live = cases.live.Union(after)
		cases.hasDefault = cases.hasDefault || o.Low == nil
	}
	// Any other region runs at most once.
	live := after
	for _, inner := range o.Regions() {
		live = live.Union(l.region(inner, l.endOfConstruct(o, after)))
	}
	return live
}

func (l *liveSolver) atTargetOf(jump ir.Op) Set {
	switch jump := jump.(type) {
	case *ir.Break:
		return l.targets.atBreak
	case *ir.Continue:
		return l.targets.atContinue
	case *ir.Goto:
		if live, isInside := l.atLabel[jump.Target]; isInside {
			return live
		}
	}
	return l.liveOut
}

// endOfConstruct accounts for the recipes that end an op's private copies. A combiner reads the copy and the original,
// and a destroy that is not plain may read the copy.
func (l *liveSolver) endOfConstruct(o ir.Op, live Set) Set {
	for _, private := range PrivatesOf(o) {
		live = l.kill(live, private)
		if ir.IsReduction(private) {
			live = l.read(live, private.Var)
		}
		if isReadAtEnd(private) {
			live = l.read(live, private)
		}
	}
	return live
}

func isReadAtEnd(private *ir.Private) bool { return ir.IsReduction(private) || !private.Recipe.IsPlain }

func (l *liveSolver) restore(targets jumpTargets) { l.targets = targets }

func (l *liveSolver) switchOp(o *ir.Switch, after Set) Set {
	defer l.restore(l.targets)
	cases := &switchCases{}
	l.targets.atBreak = after
	l.targets.cases = cases
	l.region(o.Body, after)
	if cases.hasDefault {
		return cases.live
	}
	return cases.live.Union(after)
}

func (l *liveSolver) forLoop(loop *ir.For, after Set) Set {
	defer l.restore(l.targets)
	l.targets.atBreak = after
	for {
		oldBody, oldStep := l.Entry[loop.Body], l.Entry[loop.Step]
		tested := after
		if !RunsOnce(loop) {
			tested = after.Union(oldBody)
		}
		l.targets.atContinue = oldStep
		head := l.region(loop.Condition, tested)
		step := l.region(loop.Step, head)
		l.targets.atContinue = step
		body := l.region(loop.Body, step)
		switch {
		case !body.Equal(oldBody) || !step.Equal(oldStep):
		case loop.BodyFirst:
			return body
		default:
			return head
		}
	}
}

func (l *liveSolver) loopConstruct(loop *ir.Loop, after Set) Set {
	defer l.restore(l.targets)
	end := l.endOfConstruct(loop, after)
	l.targets.atBreak = l.targets.atBreak.Union(end)
	l.targets.atContinue = end
	if len(loop.Dimensions) == 0 {
		return l.region(loop.Body, end)
	}
	for {
		oldBody := l.Entry[loop.Body]
		next := oldBody
		for _, private := range PrivatesOf(loop) {
			if private.Recipe.Kind == ir.PrivateRecipe {
				// No iteration may count on what another left in the copy.
				next = l.kill(next, private)
			}
		}
		l.targets.atContinue = end.Union(next)
		if body := l.region(loop.Body, l.targets.atContinue); body.Equal(oldBody) {
			return body.Union(end)
		}
	}
}
