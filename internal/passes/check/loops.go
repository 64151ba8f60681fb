package check

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
)

// checkedGangs is the number of gangs that a region runs with if no clause says. It is enough to show a race between
// two parts of the region.
const checkedGangs = 8

// isChecked reports whether it is a fault for the iterations or gangs of an op to conflict.
func isChecked(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Loop:
		return o.IsAsserted && o.Mode == ir.Independent && len(o.Dimensions) > 0
	case *ir.Gangs:
		return true
	}
	return false
}

// callsParallelRoutine reports whether an op calls a gang, worker or vector routine.
func callsParallelRoutine(o ir.Op) bool {
	call, ok := o.(*ir.Call)
	if !ok {
		return false
	}
	routine, ok := call.Callee.(*ir.Function)
	return ok && routine.Level != 0
}

// isGangOnly reports whether each gang runs its share of a loop in order, under any compiler. That is so if the user
// wrote gang alone. It is also so if the user gave no level and there is parallel work within, since that gets the
// workers and the lanes.
func isGangOnly(loop *ir.Loop) bool {
	if loop.AssertedLevel != 0 {
		return loop.AssertedLevel == ir.Gang
	}
	return loop.Level&ir.Gang != 0 && loop.Body.Contains(isParallelWork)
}

func isParallelWork(o ir.Op) bool {
	loop, isLoop := o.(*ir.Loop)
	return isLoop && loop.Mode == ir.Independent || callsParallelRoutine(o)
}

// planLoops fills in s.loopSites, s.unshared and s.sweeps.
func (s *sanitizer) planLoops() {
	s.body.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Gangs:
			s.planGangs(o)
		case *ir.Loop:
			if isChecked(o) {
				flags := abi.FlagIf(isGangOnly(o), abi.CheckGangOnly)
				flags |= abi.FlagIf(o.Level&ir.Gang != 0, abi.CheckGangLoop)
				s.loopSites[o] = s.siteTable(checkSite{at: o.At, flags: flags})
			}
			s.sweeps[o] = s.planSweep(o)
		}
		return true
	})
}

// planGangs also chooses the number of gangs if that is free, so that no report depends on the size of the work.
func (s *sanitizer) planGangs(gangs *ir.Gangs) {
	site := checkSite{at: gangs.At, flags: abi.CheckGangs}
	count := int64(checkedGangs)
	loneLoop := loops.LoneGangLoop(gangs)
	if loneLoop != nil {
		// The check of that loop's iterations finds every race, so one gang is enough.
		site = checkSite{at: loneLoop.At, flags: abi.CheckGangs | abi.CheckOneLoop}
		count = 1
	}
	usesOtherDimension := func(o ir.Op) bool { return loops.GangDimensionOf(o) > 1 }
	if gangs.HasFreeCount() && !gangs.Body.Contains(usesOtherDimension) {
		gangs.Counts[0] = ir.Index(count)
	}
	if loneLoop != nil {
		s.unshared[loneLoop] = gangs.IsSingle()
	}
	s.loopSites[gangs] = s.siteTable(site)
}

// instrumentLoop appends a loop, or the gangs of a region, with the calls around it.
func (s *sanitizer) instrumentLoop(b *ir.Builder, o ir.Op) {
	for _, private := range flow.PrivatesOf(o) {
		if ir.IsReduction(private) {
			s.checkReduction(b, private, o)
		}
	}
	if s.sweeps[o] != nil {
		s.sweepOr(b, s.sweeps[o], func() { s.bracketLoop(b, o) })
	} else {
		s.bracketLoop(b, o)
	}
}

// bracketLoop tells the checker where a loop and each of its iterations begin, and where it ends. For a loop that runs
// in order it only gives the lifetime of the private copies.
func (s *sanitizer) bracketLoop(b *ir.Builder, o ir.Op) {
	site := s.loopSites[o]
	privates := slices.DeleteFunc(flow.PrivatesOf(o), func(private *ir.Private) bool { return !s.tracked[private] })
	if site == nil && len(privates) == 0 {
		b.Append(o)
		return
	}
	top := ir.NewBuilder(o.Pos())
	onSim(top, func() {
		if site != nil {
			s.CallRuntime(top, hook.BeginIteration)
		}
		for _, private := range privates {
			s.declarePrivate(top, private)
		}
	})
	o.Regions()[0].Prepend(top.Region.Ops...)
	var mark ir.Value
	if site != nil {
		mark = s.enter(b, hook.BeginLoop, site)
	} else {
		mark = s.enter(b, hook.Enter)
	}
	b.Append(o)
	s.leave(b, mark)
}

// bracketRoutine ends a routine's variables and loops when it returns, since its stack is then used for others.
func (s *sanitizer) bracketRoutine(routine *ir.Function) {
	b := ir.NewBuilder(routine.At)
	mark := s.enter(b, hook.Enter)
	routine.Body.BeforeExits(func(b *ir.Builder) { s.leave(b, mark) })
	b.Append(routine.Body.Ops...)
	s.leave(b, mark)
	routine.Body.Ops = b.Region.Ops
}

// enter calls a hook that begins a scope, and returns the mark that leave takes.
func (s *sanitizer) enter(b *ir.Builder, begin *rt.Function, args ...ir.Value) (mark ir.Value) {
	call := func() ir.Value { return s.CallRuntime(b, begin, args...) }
	return b.Ternary(isOnSim(b), b.Yielding(call), &ir.Region{Result: ir.Index(0)})
}

func (s *sanitizer) leave(b *ir.Builder, mark ir.Value) {
	onSim(b, func() { s.CallRuntime(b, hook.Leave, mark) })
}
