package check

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// checkedGangs is the number of gangs that shows a race between the steps of a region.
const checkedGangs = 8

// Sanitize adds the calls of -fsanitize=acc to device code, and to what directives do on the host.
// Code that runs on sim tells the checker of its loops and accesses. The same code on another
// device is host code to the checker.
func Sanitize(c *pass.Context) {
	if !c.Sanitize {
		return
	}
	d := &describer{Context: c, types: map[any]ir.Value{}}
	for _, function := range c.Module.Functions {
		if function.Role == ir.HostOutline {
			for _, site := range ir.All[*ir.Site](function.Body) {
				d.sanitizeSite(site)
			}
		}
	}
	for k := range c.Constructs() {
		s := newSanitizer(d, k.Body)
		s.owner = &k
		s.run()
	}
	for routine := range c.Routines() {
		s := newSanitizer(d, routine.Body)
		if s.run(); len(s.tracked) > 0 || ir.Has[*ir.Loop](routine.Body) {
			s.scope(routine)
		}
	}
}

// sanitizer instruments the body of one construct or routine.
type sanitizer struct {
	*describer
	body *ir.Region
	uses flow.Uses
	// names has the variable that each computed pointer is first stored in.
	names map[ir.Value]string
	// tracked has the private variables that iterations may race for.
	tracked map[ir.Value]bool
	// checks has what to do at each op, worked out before the first change.
	checks map[ir.Op][]check
	// updates describes each load and store that is part of an update.
	updates map[ir.Value]update
	// unshared has the gang loops that one gang has to itself.
	unshared map[*ir.Loop]bool
	sweeps   map[ir.Op]*sweep
	// owner is nil for a routine.
	owner *pass.Construct
}

func newSanitizer(d *describer, body *ir.Region) *sanitizer {
	body.RemoveUnused()
	s := &sanitizer{describer: d, body: body, uses: flow.UsesIn(body), names: map[ir.Value]string{}, tracked: map[ir.Value]bool{}, checks: map[ir.Op][]check{}}
	for _, store := range ir.All[*ir.Store](body) {
		if variable, ok := store.Address.(*ir.Alloca); ok && variable.Variable != nil && s.names[store.Value] == "" {
			s.names[store.Value] = variable.Variable.Name
		}
	}
	return s
}

func isOnSim(b *ir.Builder) ir.Value { return ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: device.Sim}) }

func onSim(b *ir.Builder, build func()) { b.If(isOnSim(b), build, nil) }

// mark calls a hook that begins something, and returns what ends it.
func (s *sanitizer) mark(b *ir.Builder, begin *rt.Function, args ...ir.Value) (leave func(*ir.Builder)) {
	mark := b.Ternary(isOnSim(b), b.Yielding(func() ir.Value { return s.CallRuntime(b, begin, args...) }), &ir.Region{Result: ir.Index(0)})
	return func(b *ir.Builder) { onSim(b, func() { s.CallRuntime(b, hook.Leave, mark) }) }
}

// scope ends a routine's variables when it returns, since its stack is then used for others.
func (s *sanitizer) scope(routine *ir.Function) {
	b := ir.NewBuilder(routine.At)
	leave := s.mark(b, hook.Enter)
	routine.Body.BeforeExits(leave)
	b.Append(routine.Body.Ops...)
	leave(b)
	routine.Body.Ops = b.Region.Ops
}

func (s *sanitizer) run() {
	s.findTracked(s.body, map[ir.Value]int{}, 0)
	s.planChecks(s.body, 0)
	sites := map[ir.Op]ir.Value{}
	s.unshared, s.sweeps = map[*ir.Loop]bool{}, map[ir.Op]*sweep{}
	s.body.Walk(func(o ir.Op) bool {
		sites[o] = s.loopSite(o)
		if loop, ok := o.(*ir.Loop); ok {
			s.sweeps[loop] = s.planSweep(loop)
		}
		return true
	})
	s.body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		for _, check := range s.checks[o] {
			s.checkAccess(b, check)
		}
		switch o := o.(type) {
		case *ir.Loop, *ir.Gangs:
			s.construct(b, o, sites[o])
		case *ir.Alloca:
			if b.Append(o); s.tracked[o] {
				onSim(b, func() { s.declareVariable(b, o) })
			}
		case *ir.Call:
			b.Append(o)
			s.heapCall(b, o)
		default:
			b.Append(o)
		}
		return nil
	})
}

func (s *sanitizer) isChecked(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Loop:
		return o.IsAsserted && o.Mode == ir.Independent && len(o.Dimensions) > 0
	case *ir.Gangs:
		return true
	}
	return false
}

func callsParallelRoutine(o ir.Op) bool {
	call, ok := o.(*ir.Call)
	if !ok {
		return false
	}
	routine, ok := call.Callee.(*ir.Function)
	return ok && routine.Level != 0
}

// loopSite describes an op whose iterations or gangs may not conflict. It is nil for any other.
func (s *sanitizer) loopSite(o ir.Op) ir.Value {
	if !s.isChecked(o) {
		return nil
	}
	if gangs, ok := o.(*ir.Gangs); ok {
		return s.gangsSite(gangs)
	}
	loop := o.(*ir.Loop)
	return s.checkSite(siteFacts{at: loop.At, flags: abi.FlagIf(s.isGangOnly(loop), abi.CheckGangOnly) | abi.FlagIf(loop.Level&ir.Gang != 0, abi.CheckGangLoop)})
}

// isGangOnly reports whether each gang runs its share of a loop in order, under any compiler. One
// gives the lanes to the innermost loop that does not say otherwise.
func (s *sanitizer) isGangOnly(loop *ir.Loop) bool {
	level := loop.AssertedLevel
	return level == ir.Gang || level == 0 && loop.Level&ir.Gang != 0 && loop.Body.Contains(func(o ir.Op) bool {
		inner, ok := o.(*ir.Loop)
		return ok && inner.Mode == ir.Independent || callsParallelRoutine(o)
	})
}

// gangsSite also settles a free number of gangs, so that no report depends on the size of the work.
func (s *sanitizer) gangsSite(gangs *ir.Gangs) ir.Value {
	facts, count := siteFacts{at: gangs.At, flags: abi.CheckGangs}, int64(checkedGangs)
	if loop := loops.LoneGangLoop(gangs); loop != nil {
		facts, count = siteFacts{at: loop.At, flags: abi.CheckGangs | abi.CheckOneLoop}, 1
	}
	if ir.IsInt(gangs.Counts[0], 0) && !gangs.Body.Contains(func(o ir.Op) bool { return loops.GangDimensionOf(o) > 1 }) {
		gangs.Counts[0] = ir.Index(count)
	}
	s.unshared[loops.LoneGangLoop(gangs)] = gangs.IsSingle()
	return s.checkSite(facts)
}

// construct checks a loop or the gangs of a region. site is nil for a loop that runs in order.
func (s *sanitizer) construct(b *ir.Builder, o ir.Op, site ir.Value) {
	for _, private := range flow.PrivatesOf(o) {
		if private.Recipe.Kind == ir.ReductionRecipe {
			s.checkReduction(b, private, o)
		}
	}
	if s.sweeps[o] != nil {
		s.sweepOr(b, s.sweeps[o], func() { s.bracket(b, o, site) })
	} else {
		s.bracket(b, o, site)
	}
}

// bracket tells the checker where a construct and each of its iterations begin, and where it ends.
func (s *sanitizer) bracket(b *ir.Builder, o ir.Op, site ir.Value) {
	privates := slices.DeleteFunc(flow.PrivatesOf(o), func(private *ir.Private) bool { return !s.tracked[private] })
	if site == nil && len(privates) == 0 {
		b.Append(o)
		return
	}
	body, top := o.Regions()[0], ir.NewBuilder(o.Pos())
	onSim(top, func() {
		if site != nil {
			s.CallRuntime(top, hook.BeginIteration)
		}
		for _, private := range privates {
			s.declarePrivate(top, private)
		}
	})
	body.Ops = append(top.Region.Ops, body.Ops...)
	var leave func(*ir.Builder)
	if site != nil {
		leave = s.mark(b, hook.BeginLoop, site)
	} else {
		leave = s.mark(b, hook.Enter)
	}
	b.Append(o)
	leave(b)
}

// heapCall tells the checker of the memory that a region takes from the device's heap.
func (s *sanitizer) heapCall(b *ir.Builder, call *ir.Call) {
	old, memory, size := ir.Null, ir.Value(call), ir.Index(0)
	switch name, args := flow.HostFunctionOf(call.Callee), call.Args; {
	case name == "malloc" && len(args) == 1, name == "aligned_alloc" && len(args) == 2:
		size = args[len(args)-1]
	case name == "calloc" && len(args) == 2:
		size = b.Binary(ir.Mul, b.Convert(args[0], ir.Long), b.Convert(args[1], ir.Long))
	case name == "realloc" && len(args) == 2:
		old, size = args[0], args[1]
	case name == "free" && len(args) == 1:
		old, memory = args[0], ir.Null
	default:
		return
	}
	onSim(b, func() { s.CallRuntime(b, hook.Heap, old, memory, size) })
}

// sanitizeSite describes a directive's variables, and checks what its clauses read on the host.
func (d *describer) sanitizeSite(site *ir.Site) {
	s := newSanitizer(d, site.Body)
	s.planChecks(site.Body, 0)
	site.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		for _, check := range s.checks[o] {
			if !s.isIdle(o) {
				s.checkOnHost(b, check)
			}
		}
		b.Append(o)
		return nil
	})
	if clauses := d.clauses(site); clauses != nil {
		site.Body.InsertBefore(site.Body.Ops[0], func(b *ir.Builder) { d.CallRuntime(b, hook.Clauses, clauses) })
	}
}

// isIdle reports whether an op loads a firstprivate value that its region never reads.
func (s *sanitizer) isIdle(o ir.Op) bool {
	_, isLoad := o.(*ir.Load)
	return isLoad && !slices.ContainsFunc(s.uses[o], func(user ir.Op) bool {
		store, ok := user.(*ir.Store)
		return !ok || !flow.IsLocal(store.Address) || s.uses.Through(store.Address).Reads
	})
}
