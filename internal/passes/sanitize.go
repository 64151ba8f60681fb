package passes

import (
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/token"
)

// checkedGangs is the number of gangs that shows a race between the steps of a region.
const checkedGangs = 8

// asWritten is what the checker needs to know of the source before other passes improve on it.
type asWritten struct {
	// levels has the clauses of each loop that the user calls independent.
	levels map[token.Pos]ir.Level
	// results has the constructs in which a scalar is no temporary. Either they never read it, and so
	// mean it for the host, or a data clause says that the iterations share it.
	results map[*ir.Variable][]token.Range
}

func (w asWritten) isResult(variable *ir.Variable, at token.Pos) bool {
	return slices.ContainsFunc(w.results[variable], func(construct token.Range) bool { return construct.Contains(at) })
}

func (c *context) noteAsWritten() {
	if !c.Sanitize {
		return
	}
	c.written = asWritten{map[token.Pos]ir.Level{}, map[*ir.Variable][]token.Range{}}
	note := func(body *ir.Region) {
		for _, loop := range ir.All[*ir.Loop](body) {
			if loop.Mode == ir.Independent {
				c.written.levels[loop.At] = loop.Level
			}
		}
	}
	for _, routine := range c.routines() {
		note(routine.Body)
	}
	for _, k := range c.constructs() {
		if k.Construct != "serial" {
			note(k.Body)
		}
		uses := flow.UsesIn(k.Body)
		for _, v := range k.Body.Free() {
			host, isOfHost := v.(*ir.HostVariable)
			isShared := isOfHost && k.Construct == "parallel" && k.clauseOf(host) != ""
			if variable := variableOf(v); variable != nil && (isShared || !uses.Through(v).Reads) {
				c.written.results[variable] = append(c.written.results[variable], token.Range{Start: k.At, End: k.End + 1})
			}
		}
	}
}

// sanitize adds the calls of -fsanitize=acc to device code, and to what directives do on the host.
// Code that runs on sim tells the checker of its loops and accesses. The same code on another
// device is host code to the checker.
func (c *context) sanitize() {
	if !c.Sanitize {
		return
	}
	d := &describer{context: c, types: map[any]ir.Value{}}
	for _, function := range c.module.Functions {
		if function.Role == ir.HostOutline {
			for _, site := range ir.All[*ir.Site](function.Body) {
				d.sanitizeSite(site)
			}
		}
	}
	for _, k := range c.constructs() {
		s := newSanitizer(d, k.Body)
		s.owner = &k
		s.run()
	}
	for _, routine := range c.routines() {
		s := newSanitizer(d, routine.Body)
		if s.run(); len(s.tracked) > 0 || len(ir.All[*ir.Loop](routine.Body)) > 0 {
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
	owner *construct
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

func (d *describer) hook(b *ir.Builder, name string, args ...ir.Value) ir.Value {
	return b.Call(abi.Hook(d.module, name), args...)
}

func isOnSim(b *ir.Builder) ir.Value { return ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: device.Sim}) }

func onSim(b *ir.Builder, build func()) { b.If(isOnSim(b), build, nil) }

// mark calls a hook that begins something, and returns what ends it.
func (s *sanitizer) mark(b *ir.Builder, name string, args ...ir.Value) (leave func(*ir.Builder)) {
	mark := b.Ternary(isOnSim(b), b.Yielding(func() ir.Value { return s.hook(b, name, args...) }), &ir.Region{Result: ir.Index(0)})
	return func(b *ir.Builder) { onSim(b, func() { s.hook(b, "leave", mark) }) }
}

// scope ends a routine's variables when it returns, since its stack is then used for others.
func (s *sanitizer) scope(routine *ir.Function) {
	b := &ir.Builder{Region: &ir.Region{}, At: routine.At}
	leave := s.mark(b, "enter")
	beforeExits(routine.Body, leave)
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
		_, isIndependent := s.written.levels[o.At]
		return isIndependent && o.Mode == ir.Independent && len(o.Dimensions) > 0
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
	return s.checkSite(siteFacts{at: loop.At, flags: flagIf(s.isGangOnly(loop), abi.CheckGangOnly) | flagIf(loop.Level&ir.Gang != 0, abi.CheckGangLoop)})
}

// isGangOnly reports whether each gang runs its share of a loop in order, under any compiler. One
// gives the lanes to the innermost loop that does not say otherwise.
func (s *sanitizer) isGangOnly(loop *ir.Loop) bool {
	level := s.written.levels[loop.At]
	return level == ir.Gang || level == 0 && loop.Level&ir.Gang != 0 && loop.Body.Contains(func(o ir.Op) bool {
		inner, ok := o.(*ir.Loop)
		return ok && inner.Mode == ir.Independent || callsParallelRoutine(o)
	})
}

// gangsSite also settles a free number of gangs, so that no report depends on the size of the work.
func (s *sanitizer) gangsSite(gangs *ir.Gangs) ir.Value {
	facts, count := siteFacts{at: gangs.At, flags: abi.CheckGangs}, int64(checkedGangs)
	if loop := loneGangLoop(gangs); loop != nil {
		facts, count = siteFacts{at: loop.At, flags: abi.CheckGangs | abi.CheckOneLoop}, 1
	}
	if ir.IsInt(gangs.Counts[0], 0) && !gangs.Body.Contains(func(o ir.Op) bool { return gangDimensionOf(o) > 1 }) {
		gangs.Counts[0] = ir.Index(count)
	}
	s.unshared[loneGangLoop(gangs)] = isOneGang(gangs)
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
	body, top := o.Regions()[0], &ir.Builder{Region: &ir.Region{}, At: o.Pos()}
	onSim(top, func() {
		if site != nil {
			s.hook(top, "begin_iteration")
		}
		for _, private := range privates {
			s.declarePrivate(top, private)
		}
	})
	body.Ops = append(top.Region.Ops, body.Ops...)
	var leave func(*ir.Builder)
	if site != nil {
		leave = s.mark(b, "begin_loop", site)
	} else {
		leave = s.mark(b, "enter")
	}
	b.Append(o)
	leave(b)
}

// heapCall tells the checker of the memory that a region takes from the device's heap.
func (s *sanitizer) heapCall(b *ir.Builder, call *ir.Call) {
	old, memory, size := null, ir.Value(call), ir.Index(0)
	switch name, args := hostCallee(call), call.Args; {
	case name == "malloc" && len(args) == 1, name == "aligned_alloc" && len(args) == 2:
		size = args[len(args)-1]
	case name == "calloc" && len(args) == 2:
		size = b.Binary(ir.Mul, b.Convert(args[0], ir.Long), b.Convert(args[1], ir.Long))
	case name == "realloc" && len(args) == 2:
		old, size = args[0], args[1]
	case name == "free" && len(args) == 1:
		old, memory = args[0], null
	default:
		return
	}
	onSim(b, func() { s.hook(b, "heap", old, memory, size) })
}

// hostCallee returns the name of the host's function that a call calls, or "".
func hostCallee(call *ir.Call) string {
	switch callee := call.Callee.(type) {
	case *ir.Global:
		if callee.Host != nil {
			return strings.TrimPrefix(callee.Host.Expression, "&")
		}
	case *ir.Function:
		if callee.Body == nil && !callee.PerDevice {
			return callee.Name
		}
	}
	return ""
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
		site.Body.InsertBefore(site.Body.Ops[0], func(b *ir.Builder) { d.hook(b, "clauses", clauses) })
	}
}

// isIdle reports whether an op loads a firstprivate value that its region never reads.
func (s *sanitizer) isIdle(o ir.Op) bool {
	_, isLoad := o.(*ir.Load)
	return isLoad && !slices.ContainsFunc(s.uses[o], func(user ir.Op) bool {
		store, ok := user.(*ir.Store)
		return !ok || !isLocal(store.Address) || s.uses.Through(store.Address).Reads
	})
}
