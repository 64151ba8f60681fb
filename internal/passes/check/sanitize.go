// Package check instruments directives and regions for -fsanitize=acc. The runtime's hooks.def documents the calls
// that it adds. Package hostcheck does the same for the rest of the host's code.
package check

import (
	"slices"

	"accgo/internal/abi/hook"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Sanitize adds the calls of the checker to device code, and to what directives do on the host:
//
//	acc.loop independent { cir.store %x, %p }
//
// becomes, on sim,
//
//	%mark = check_begin_loop(site)
//	acc.loop independent { check_begin_iteration(); cir.store %x, check_write(site, %p, base, size) }
//	check_leave(%mark)
//
// On any other device the checker takes the same code for the host's, and hears only of its accesses. Each call is
// under a test of accgo.on_device, which is folded once each device has its own version.
func Sanitize(c *pass.Context) {
	if !c.Sanitize {
		return
	}
	d := &describer{Context: c, types: map[typeKey]ir.Value{}}
	for function := range c.HostFunctions() {
		for _, site := range ir.All[*ir.Site](function.Body) {
			newSanitizer(d, site.Body).instrumentSite(site)
		}
	}
	for k := range c.Constructs() {
		s := newSanitizer(d, k.Body)
		s.construct = &k
		s.instrumentBody()
	}
	combining := combiningCode(c.Module)
	for routine := range c.Routines() {
		s := newSanitizer(d, routine.Body)
		s.routineName = routine.SourceName
		s.combines = slices.Contains(combining, routine.Body)
		s.instrumentBody()
		if len(s.tracked) > 0 || ir.Has[*ir.Loop](routine.Body) {
			s.bracketRoutine(routine)
		}
	}
}

// sanitizer instruments the body of one construct, routine or site. It plans all before it changes anything.
type sanitizer struct {
	*describer
	body *ir.Region
	// construct is nil for a routine or a site.
	construct *pass.Construct
	// routineName is empty but for a routine.
	routineName string
	// combines says that a reduction's combiner runs this code, which gangs do in turn.
	combines bool
	uses     flow.Uses
	speller  *pass.Speller
	// tracked has the private variables that iterations may race for.
	tracked map[ir.Value]bool
	// updates describes the loads and stores that are part of an update. It is nil until updateAt needs it.
	updates map[ir.Value]update
	// checks has the accesses of each op that the checker is to hear of.
	checks map[ir.Op][]check
	// loopSites has the site of each op whose iterations or gangs must not conflict.
	loopSites map[ir.Op]ir.Value
	// unshared has the gang loops that one gang has to itself.
	unshared map[*ir.Loop]bool
	sweeps   map[ir.Op]*sweep
}

func newSanitizer(d *describer, body *ir.Region) *sanitizer {
	body.RemoveUnused()
	return &sanitizer{
		describer: d,
		body:      body,
		uses:      flow.UsesIn(body),
		speller:   d.SpellerOf(body),
		tracked:   map[ir.Value]bool{},
		checks:    map[ir.Op][]check{},
		loopSites: map[ir.Op]ir.Value{},
		unshared:  map[*ir.Loop]bool{},
		sweeps:    map[ir.Op]*sweep{},
	}
}

func isOnSim(b *ir.Builder) ir.Value { return ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: device.Sim}) }

func onSim(b *ir.Builder, build func()) { b.If(isOnSim(b), build, nil) }

// instrumentBody instruments a construct or a routine.
func (s *sanitizer) instrumentBody() {
	s.findTracked(s.body, map[ir.Value]int{}, 0)
	s.planChecks(s.body, 0)
	s.planLoops()
	s.body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		s.instrumentOp(b, o)
		return nil
	})
}

func (s *sanitizer) instrumentOp(b *ir.Builder, o ir.Op) {
	for _, c := range s.checks[o] {
		s.checkAccess(b, c)
	}
	switch o := o.(type) {
	case *ir.Loop, *ir.Gangs:
		s.instrumentLoop(b, o)
	case *ir.Alloca:
		b.Append(o)
		if s.tracked[o] {
			onSim(b, func() { s.declareVariable(b, o) })
		}
	case *ir.Call:
		b.Append(o)
		s.reportHeapCall(b, o)
	default:
		b.Append(o)
	}
}

// instrumentSite describes a directive's variables, and checks what its clauses read on the host.
func (s *sanitizer) instrumentSite(site *ir.Site) {
	s.planChecks(site.Body, 0)
	site.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		for _, c := range s.checks[o] {
			if !s.isDeadLoad(o) {
				s.checkOnHost(b, c)
			}
		}
		b.Append(o)
		return nil
	})
	if clauses := s.clausesTable(site); clauses != nil {
		site.Body.InsertBefore(site.Body.Ops[0], func(b *ir.Builder) { s.CallRuntime(b, hook.Clauses, clauses) })
	}
}

// isDeadLoad reports whether an op loads a firstprivate value that its region never reads.
func (s *sanitizer) isDeadLoad(o ir.Op) bool {
	_, isLoad := o.(*ir.Load)
	return isLoad && !slices.ContainsFunc(s.uses[o], func(user ir.Op) bool {
		store, ok := user.(*ir.Store)
		return !ok || !flow.IsLocal(store.Address) || s.uses.Through(store.Address).Reads
	})
}
