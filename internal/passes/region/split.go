package region

import (
	"maps"
	"slices"
	"sync"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// splitLaunch lets a parallel construct that does not set num_gangs run as if it had one gang, with each gang loop a
// launch of its own. The standard allows that. It puts a barrier between the loops, which programs often need without
// knowing it:
//
//	gangs { double w[8]; gang for (i...) A(w); gang for (i...) B(w); }
//
// becomes
//
//	gang for (i...) { double w[8]; A(w); }
//	gang for (i...) { double w[8]; B(w); }
//
// The gangs stay if a loop counts on a variable that lasts as long as its gang.
func (p *parallelizer) splitLaunch() {
	at := slices.IndexFunc(p.body.Ops, func(o ir.Op) bool { return ir.Is[*ir.Gangs](o) })
	if at < 0 {
		if p.kind == ir.NoDirective {
			keepGangValues(p.Context, p.body, nil)
		}
		return
	}
	s := newSplitter(p, p.body.Ops[at].(*ir.Gangs))
	// The checker is there to show what a barrier would hide.
	if p.Sanitize || p.hasLabels || s.isOneLoop() {
		keepGangValues(p.Context, p.body, s.gangs)
		return
	}
	s.findScratch()
	if !s.maySplit() {
		keepGangValues(p.Context, p.body, s.gangs)
		s.remarkOnBarriers()
		return
	}
	for _, loop := range s.loops {
		s.localizeScratch(loop)
	}
	p.body.Ops = slices.Replace(p.body.Ops, at, at+1, s.gangs.Body.Ops...)
}

// splitter decides whether the gangs of one construct can give way to a launch for each loop.
type splitter struct {
	*parallelizer
	gangs *ir.Gangs
	// loops is those that the gangs share.
	loops []*ir.Loop
	// uses and usages are those of the gangs' body.
	uses   flow.Uses
	usages func() *depend.Usages
	// scratch is the variables of a gang that each iteration may as well have for itself.
	scratch []ir.Value
}

func newSplitter(p *parallelizer, gangs *ir.Gangs) *splitter {
	return &splitter{
		parallelizer: p, gangs: gangs, loops: gangLoops(gangs.Body), uses: flow.UsesIn(gangs.Body),
		usages: sync.OnceValue(func() *depend.Usages {
			return depend.AnalyzeUsages(gangs.Body, depend.Options{Scalars: p.scalars, Aliases: p.AliasesIn(p.body)})
		}),
	}
}

// gangLoops returns the loops of a region that gangs share.
func gangLoops(region *ir.Region) []*ir.Loop {
	isUnshared := func(loop *ir.Loop) bool { return loops.GangDimensionOf(loop) == 0 }
	return slices.DeleteFunc(ir.All[*ir.Loop](region), isUnshared)
}

// isOneLoop reports whether all that the gangs do is share one sound loop, so that they need no barrier.
func (s *splitter) isOneLoop() bool {
	if len(s.loops) != 1 {
		return false
	}
	loop := s.loops[0]
	isOtherWork := func(o ir.Op) bool { return o != loop && !isPreparation(o) }
	if slices.ContainsFunc(s.gangs.Body.Ops, isOtherWork) || s.carriesHostScalar(loop) {
		return false
	}
	return depend.Analyze(flow.Alone(loop), s.analysisOptions(nil)).Recurrence(loop, true) == nil
}

// isPreparation reports whether an op has no effect beyond the variables of the gang that runs it.
func isPreparation(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Store:
		_, isLocal := flow.Root(o.Address).(*ir.Alloca)
		return isLocal
	case *ir.Private, *ir.Describe:
		return true
	}
	return ir.IsPure(o)
}

// carriesHostScalar reports whether the order of a loop's iterations matters to one of the host's scalars.
func (s *splitter) carriesHostScalar(loop *ir.Loop) bool {
	isOfHost := func(scalar ir.Value) bool {
		_, ok := scalar.(*ir.DevicePointer)
		return ok
	}
	needsOrder := func(use scalarUse) bool { return use.order > flow.RoundsByOrder && isOfHost(use.scalar) }
	isRead := func(c carriedScalar) bool { return c.isRead && isOfHost(c.scalar) }
	shareable, carried := s.classifyScalars(loop)
	return slices.ContainsFunc(shareable, needsOrder) || slices.ContainsFunc(carried, isRead)
}

// findScratch picks the variables of a gang that only its loops use, beyond giving a scalar its first value, and that
// carry nothing from one run of a loop to another.
func (s *splitter) findScratch() {
	inLoops := map[ir.Value]bool{}
	for _, loop := range s.loops {
		maps.Copy(inLoops, loop.Body.Defined())
	}
	for _, variable := range ir.All[*ir.Alloca](s.gangs.Body) {
		isUseOutside := func(user ir.Op) bool {
			store, isStore := user.(*ir.Store)
			return !inLoops[user] && !(isStore && store.Address == variable)
		}
		if inLoops[variable] || variable.Bytes != nil || slices.ContainsFunc(s.uses[variable], isUseOutside) {
			continue
		}
		if !s.passesBetweenLoops(variable) && !s.isResultOfLoop(variable) {
			s.scratch = append(s.scratch, variable)
		}
	}
}

// passesBetweenLoops reports whether a loop may read what another, or an earlier run of itself, left in an array or
// a struct.
func (s *splitter) passesBetweenLoops(variable ir.Value) bool {
	if s.scalars[variable] || len(s.loops) == 1 && !mayRunAgain(s.gangs.Body, s.loops[0], variable) {
		return false
	}
	var writers, readers []*ir.Loop
	for _, loop := range s.loops {
		usage := s.usages().Of(loop, variable)
		if usage.Writes {
			writers = append(writers, loop)
		}
		if usage.ReadsFirst {
			readers = append(readers, loop)
		}
	}
	if len(writers) == 1 && slices.Equal(writers, readers) {
		return mayRunAgain(s.gangs.Body, writers[0], variable)
	}
	return len(writers) > 0 && len(readers) > 0
}

// isResultOfLoop reports whether a loop with no gang clause leaves a value in a scalar, which a copy for each
// iteration would lose, for another loop that only reads it.
func (s *splitter) isResultOfLoop(variable ir.Value) bool {
	isVariable := func(c carriedScalar) bool { return c.scalar == variable }
	carries := func(loop *ir.Loop) bool {
		_, carried := s.classifyScalars(loop)
		return loop.GangIsImplied && slices.ContainsFunc(carried, isVariable)
	}
	onlyReads := func(loop *ir.Loop) bool {
		effects := flow.UsesIn(loop.Body).Through(variable)
		return effects.Reads && !effects.Writes
	}
	return s.scalars[variable] && slices.ContainsFunc(s.loops, onlyReads) && slices.ContainsFunc(s.loops, carries)
}

// mayRunAgain reports whether a loop in a region may run more than once in the life of a variable.
func mayRunAgain(region *ir.Region, loop *ir.Loop, variable ir.Value) bool {
	definition, _ := variable.(ir.Op)
	private, _ := variable.(*ir.Private)
	for _, step := range slices.Backward(flow.PathTo(region, loop)) {
		around := step.Region.Ops[step.Index]
		isOwner := slices.Contains(flow.PrivatesOf(around), private)
		if around != loop && !isOwner && loops.IsLoop(around) {
			return true
		}
		if isOwner || slices.Contains(step.Region.Ops, definition) {
			break
		}
	}
	return ir.Has[*ir.Label](region)
}

func (s *splitter) maySplit() bool {
	if !s.gangs.HasFreeCount() || len(s.gangs.Privates) > 0 || callsGangRoutine(s.gangs.Body) {
		return false
	}
	return !slices.ContainsFunc(s.loops, s.needsGangs)
}

// needsGangs reports whether a loop counts on variables that last as long as a gang, or on which gang runs what.
func (s *splitter) needsGangs(loop *ir.Loop) bool {
	if loop.Chunk != nil || loop.GangDimension > 1 || loop.SharesGangMemory {
		return true
	}
	lasting := s.gangs.Body.Defined()
	for _, variable := range s.scratch {
		delete(lasting, variable)
	}
	for _, each := range s.loops {
		// What an iteration declares is gone before any other loop starts.
		for v := range each.Body.Defined() {
			delete(lasting, v)
		}
	}
	inside := flow.Alone(loop).Defined()
	for v := range lasting {
		if !inside[v] && s.tiesToGang(v, loop) {
			return true
		}
	}
	shareable, carried := s.classifyScalars(loop)
	if slices.ContainsFunc(carried, func(c carriedScalar) bool { return lasting[c.scalar] }) {
		return true
	}
	isReduction := func(use scalarUse) bool { return use.reduction != "" }
	return s.NoImplicitReductions && slices.ContainsFunc(shareable, isReduction)
}

// tiesToGang reports whether a value from outside a loop is memory that the loop may write, and that the gangs could
// therefore not share.
func (s *splitter) tiesToGang(v ir.Value, loop *ir.Loop) bool {
	switch v.(type) {
	case *ir.Private:
		return slices.ContainsFunc(s.uses[v], func(user ir.Op) bool {
			owner, ok := user.(*ir.Loop)
			return ok && flow.PathTo(owner.Body, loop) != nil
		})
	case *ir.Alloca:
		writes := func(o ir.Op) bool { return writesTo(o, v) }
		return !s.scalars[v] && (s.uses.Through(v).Escapes || flow.Alone(loop).Contains(writes))
	}
	return false
}

// writesTo reports whether an op writes a variable or what is reached through it, or makes a private copy of it.
func writesTo(o ir.Op, variable ir.Value) bool {
	address := flow.Written(o)
	if private, ok := o.(*ir.Private); ok {
		address = private.Var
	}
	return address != nil && flow.Origin(address) == variable
}

// localizeScratch treats each iteration as a gang of its own. A scalar that needs no copy is left to Parallelize.
func (s *splitter) localizeScratch(loop *ir.Loop) {
	_, carried := s.classifyScalars(loop)
	for _, variable := range s.scratch {
		isScalar := s.scalars[variable]
		isCarried := slices.ContainsFunc(carried, func(c carriedScalar) bool { return c.scalar == variable })
		if len(flow.UsesIn(loop.Body)[variable]) == 0 || isScalar && !isCarried {
			continue
		}
		local := s.scalars.Localize(loop, variable, func(b *ir.Builder, local ir.Value) {
			if variable.Type().Elem.IsScalar() {
				b.Copy(local, variable)
			}
		})
		s.scalars[local] = isScalar
	}
}

// remarkOnBarriers says so if gangs that stay may run one loop after another.
func (s *splitter) remarkOnBarriers() {
	shared := gangLoops(s.gangs.Body)
	if len(shared) > 1 || len(shared) == 1 && !slices.Contains(s.gangs.Body.Ops, ir.Op(shared[0])) {
		s.Remark(s.gangs.Pos(), source.RegionTopic, gangsDoNotWait)
	}
}
