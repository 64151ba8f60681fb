// Package support finds the code that no GPU can run.
package support

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/ir"
	"accgo/internal/passes/gpu/library"
	"accgo/internal/passes/pass"
	"accgo/internal/ptx"
	"accgo/internal/source"
)

// startOfFile stands in where code has no place of its own.
const startOfFile source.Pos = 1

// Check follows the calls from constructs, and reports what would need a host. sim runs such code all the same, with a
// warning. For nvidia it is an error, unless that device is optional. Either way, the module loses its code for nvidia.
//
//	acc.parallel { fopen(...) }     =>     error: 'fopen' has no code for a GPU
//
// Whether any other routine runs depends on other files, or on a pointer. So one that needs a host is no error here.
// It keeps the reason, for the link to report, and tells the runtime if it is called.
//
//	cir.func @f { fopen(...) }      =>     cir.func @f { cir.call @accgo1_host_only(site, "... 'fopen' has no ...") }
func Check(c *pass.Context) {
	kinds := c.Module.Kinds() & c.GPUKinds()
	if kinds&device.Sim != 0 {
		problems := check(c, device.Sim)
		// Those of nvidia would repeat them.
		if kinds&device.Nvidia == 0 {
			report(c, device.Sim, problems)
		}
	}
	if kinds&device.Nvidia != 0 {
		report(c, device.Nvidia, check(c, device.Nvidia))
	}
}

// check returns the problems that the constructs for one kind of device reach, and defers the rest.
func check(c *pass.Context, kind device.Kind) diag.List {
	s := &checker{
		Context: c, hasMath: c.GPU.HasMath || kind == device.Sim,
		visited: map[*ir.Function]bool{}, targets: map[*ir.Global]*ir.Function{},
	}
	for _, target := range c.Targets(kind) {
		s.targets[target.TargetOf] = target
	}
	for function := range c.Functions(func(f *ir.Function) bool { return f.Devices == kind && f.IsRegion }) {
		s.checkFunction(function)
	}
	s.defers = true
	for function := range c.Functions(func(f *ir.Function) bool { return f.Devices == kind }) {
		s.checkFunction(function)
	}
	return s.problems
}

func report(c *pass.Context, kind device.Kind, problems diag.List) {
	for _, problem := range problems {
		if kind == device.Sim || c.GPU.IsOptional {
			problem.Severity = diag.Warning
			problem.Name = "acc-host-only"
		}
		if kind == device.Nvidia && c.GPU.IsOptional {
			problem.Message += "; the program will run on the CPU"
		}
		c.List.Add(problem)
	}
	if kind == device.Nvidia && len(problems) > 0 {
		dropNvidia(c)
	}
}

func dropNvidia(c *pass.Context) {
	module := c.Module
	isForNvidia := func(function *ir.Function) bool { return function.Devices == device.Nvidia }
	for _, compute := range c.Launches() {
		compute.Code = slices.DeleteFunc(compute.Code, isForNvidia)
	}
	module.Functions = slices.DeleteFunc(module.Functions, isForNvidia)
	isNvidia := func(kind device.Kind) bool { return kind == device.Nvidia }
	module.Devices = slices.DeleteFunc(slices.Clone(module.Devices), isNvidia)
	if len(module.Devices) == 0 {
		module.Devices = []device.Kind{device.Multicore}
	}
}

type checker struct {
	*pass.Context
	hasMath bool
	visited map[*ir.Function]bool
	// targets has the routine for each of the host's functions that has one.
	targets map[*ir.Global]*ir.Function
	// defers is set for the routines that no construct reaches.
	defers bool
	// callers has a note for each call that leads to the function being checked, outermost first.
	callers  []diag.Diagnostic
	problems diag.List
}

// functionChecker checks one function, and reports each of its problems once.
type functionChecker struct {
	*checker
	function *ir.Function
	reported map[string]bool
}

func (s *checker) checkFunction(function *ir.Function) {
	if s.visited[function] {
		return
	}
	s.visited[function] = true
	f := &functionChecker{checker: s, function: function, reported: map[string]bool{}}
	if function.HostOnly != "" {
		message := fmt.Sprintf("'%s' cannot run on a GPU: %s", function.SourceName, function.HostOnly)
		f.report(function.HostOnlyAt, message)
	} else {
		function.Body.RemoveUnused()
		f.checkRegion(function.Body, 0)
	}
	if s.defers && function.HostOnly != "" {
		s.announceHostOnly(function)
	}
}

// announceHostOnly makes a routine tell the runtime that no GPU can run it. On nvidia that stops the program.
func (s *checker) announceHostOnly(routine *ir.Function) {
	b := ir.NewBuilder(routine.HostOnlyAt)
	message := fmt.Sprintf("the routine '%s' cannot run on the GPU: %s", routine.SourceName, routine.HostOnly)
	s.CallRuntime(b, rt.HostOnly, abi.SiteOf(s.Module, routine.HostOnlyAt), s.Module.Text(message))
	if routine.Devices == device.Nvidia {
		routine.Body.Ops = nil
	}
	routine.Body.Prepend(b.Region.Ops...)
}

// checkRegion checks some ops. place is where to report those that have no position.
func (f *functionChecker) checkRegion(region *ir.Region, place source.Pos) {
	region.Walk(func(o ir.Op) bool {
		if arm, ok := library.TakenArm(o); ok {
			f.checkRegion(arm, place)
			return false
		}
		at := cmp.Or(o.Pos(), place)
		if problem := f.problemOf(o); problem != "" {
			f.report(at, problem)
		}
		switch o := o.(type) {
		case *ir.Call:
			if !o.ThroughPointer {
				f.follow(flow.RoutineOf(o), at, "'%s' is called here")
			}
		case *ir.Private:
			f.checkRecipe(o.Recipe, at)
		}
		f.checkAddresses(o, at)
		return true
	})
}

// checkAddresses takes the functions whose addresses an op passes on to be called.
func (f *functionChecker) checkAddresses(o ir.Op, at source.Pos) {
	// What uses a cast decides. A comparison can lead to no call, and nor can the library.
	isCast := ir.Is[*ir.Cast](o) && o.Type().Kind == ir.PointerKind
	if isCast || ir.Is[*ir.Compare](o) || library.UseOf(o) != nil {
		return
	}
	places := o.Operands()
	if choice, isChoice := o.(*ir.If); isChoice && choice.Else != nil {
		places = append(places, &choice.Then.Result, &choice.Else.Result)
	}
	for _, place := range places {
		if target := f.targets[flow.HostSymbolOf(*place)]; target != nil {
			f.follow(target, at, "the address of '%s' is taken here")
		} else if name := flow.HostFunctionOf(*place); name != "" {
			const advice = "it must have a fixed list of parameters, and not be a 'gang' routine"
			f.report(at, fmt.Sprintf("a GPU cannot call '%s' through a pointer: %s", name, advice))
		}
	}
}

// follow checks a routine that the function leads to, if that is not nil. how is the format of a note.
func (f *functionChecker) follow(routine *ir.Function, at source.Pos, how string) {
	if routine == nil {
		return
	}
	note := diag.Diagnostic{Position: f.position(at), Message: fmt.Sprintf(how, routine.SourceName)}
	f.callers = append(f.callers, note)
	f.checkFunction(routine)
	f.callers = f.callers[:len(f.callers)-1]
	// A deferred problem has no notes, and the inside of a header's function would mean little to the user.
	if f.defers && routine.HostOnly != "" && f.Module.File.IsInSystemHeader(routine.HostOnlyAt) {
		f.report(at, noCode(routine.SourceName))
	}
}

// checkRecipe checks the regions that compute. Those of a plain recipe only move bytes, but for its combiner.
func (f *functionChecker) checkRecipe(r *ir.Recipe, at source.Pos) {
	f.checkRegion(r.Combiner, at)
	if !r.IsPlain {
		for _, region := range []*ir.Region{r.Init, r.Copy, r.Destroy} {
			f.checkRegion(region, at)
		}
	}
}

func (f *functionChecker) position(at source.Pos) diag.Position {
	return f.Position(cmp.Or(at, f.function.At, startOfFile))
}

func (f *functionChecker) report(at source.Pos, message string) {
	if f.defers && f.function.HostOnly == "" {
		f.function.HostOnly, f.function.HostOnlyAt = message, cmp.Or(at, f.function.At, startOfFile)
	}
	if f.defers || f.reported[message] {
		return
	}
	f.reported[message] = true
	problem := diag.Errorf(f.position(at), "%s", message)
	problem.Notes = slices.Clone(f.callers)
	slices.Reverse(problem.Notes)
	f.problems = append(f.problems, problem)
}

// problemOf says why a GPU cannot run an op, or returns nothing.
func (s *checker) problemOf(o ir.Op) string {
	if problem := s.typeProblem(o); problem != "" {
		return problem
	}
	use := library.UseOf(o)
	if use == nil {
		return ""
	}
	// The function is the callee, or an argument of a thunk.
	for _, operand := range o.Operands() {
		if global := flow.HostSymbolOf(*operand); global != nil && global.Host.NoCode != "" && use.Function == nil {
			return global.Host.NoCode
		}
	}
	return s.libraryProblem(use)
}

func (s *checker) typeProblem(o ir.Op) string {
	types := []*ir.Type{o.Type()}
	for _, place := range o.Operands() {
		if *place != nil {
			types = append(types, (*place).Type())
		}
	}
	var float, wideInteger *ir.Type
	for _, t := range types {
		if t.Kind == ir.ComplexKind {
			t = t.Elem
		}
		switch {
		case t.Kind == ir.FloatKind && t.Size() > 8:
			return fmt.Sprintf("a GPU has no type '%s'", s.Module.Notation.Type(t))
		case t.Kind == ir.FloatKind:
			float = t
		case t.Kind == ir.IntKind && t.Size() > 8:
			wideInteger = t
		}
	}
	if ir.Is[*ir.Cast](o) && float != nil && wideInteger != nil {
		return fmt.Sprintf("a GPU cannot convert between '%s' and a floating type", s.Module.Notation.Type(wideInteger))
	}
	return ""
}

func (s *checker) libraryProblem(use *library.Use) string {
	_, hasStream := ptx.StreamIndex(use.Name)
	switch {
	case use.Name == rt.FindRoutine.Symbol || use.Name == rt.Stop.Symbol:
	case use.Name == "":
		return "a GPU cannot call through a pointer to a variadic function"
	case use.Function == nil:
		return noCode(use.Name)
	case hasStream && use.Stream == ir.UnknownStream:
		return fmt.Sprintf("on a GPU, the stream of '%s' must be written as 'stdout' or 'stderr'", use.Name)
	case use.Function.NeedsMath && !s.hasMath:
		return fmt.Sprintf("'%s' needs a math library for the GPU: %s", use.Name, ptx.MathAdvice)
	}
	return ""
}

// randomFunctions keep one state for the whole process, so no definition of them could serve a GPU's threads.
var randomFunctions = []string{"rand", "srand", "random", "srandom", "drand48", "lrand48", "mrand48", "srand48"}

func noCode(function string) string {
	advice := "it needs a 'routine' directive, or a definition in this file; a GPU has only a part of the C library"
	if slices.Contains(randomFunctions, function) {
		advice = "draw random numbers with <openacc_curand.h>"
	}
	return fmt.Sprintf("'%s' has no code for a GPU: %s", function, advice)
}
