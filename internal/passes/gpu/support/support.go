// Package support finds the code that no GPU can run.
package support

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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

// Check follows the calls from constructs and exported routines, and reports what would need a host. sim runs such
// code all the same, with a warning. For nvidia it is an error, unless that device is optional. Either way, the
// module loses its code for nvidia.
//
//	acc.parallel { fopen(...) }     =>     error: 'fopen' has no code for a GPU
func Check(c *pass.Context) {
	kind := c.Module.Kinds() & c.GPUKinds()
	if kind&device.Nvidia != 0 {
		kind = device.Nvidia
	}
	s := &checker{Context: c, hasMath: c.GPU.HasMath || kind == device.Sim, visited: map[*ir.Function]bool{}}
	// Constructs come first, so that a problem in a routine lists the calls that lead to it.
	for function := range c.Functions(func(f *ir.Function) bool { return f.Devices&kind != 0 && f.IsRegion }) {
		s.checkFunction(function)
	}
	isExported := func(f *ir.Function) bool { return f.Devices&kind != 0 && f.Linkage == ir.Exported }
	for function := range c.Functions(isExported) {
		s.checkFunction(function)
	}
	for _, problem := range s.problems {
		if kind == device.Sim || c.GPU.IsOptional {
			problem.Severity = diag.Warning
			problem.Name = "acc-host-only"
		}
		if kind == device.Nvidia && c.GPU.IsOptional {
			problem.Message += "; the program will run on the CPU"
		}
		c.List.Add(problem)
	}
	if kind == device.Nvidia && len(s.problems) > 0 {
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
		return
	}
	function.Body.RemoveUnused()
	f.checkRegion(function.Body, 0)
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
			f.checkCallee(o, at)
		case *ir.Private:
			f.checkRecipe(o.Recipe, at)
		}
		return true
	})
}

func (f *functionChecker) checkCallee(call *ir.Call, at source.Pos) {
	callee := flow.RoutineOf(call)
	if callee == nil {
		return
	}
	note := diag.Diagnostic{Position: f.position(at), Message: fmt.Sprintf("'%s' is called here", callee.SourceName)}
	f.callers = append(f.callers, note)
	f.checkFunction(callee)
	f.callers = f.callers[:len(f.callers)-1]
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
	if f.reported[message] {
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
	if use := library.UseOf(o); use != nil {
		return s.libraryProblem(use)
	}
	if ir.Is[*ir.Cast](o) && o.Type().Kind == ir.PointerKind {
		// What uses the result decides.
		return ""
	}
	for _, place := range o.Operands() {
		if name := flow.HostFunctionOf(*place); name != "" {
			return fmt.Sprintf("a GPU cannot use the address of the function '%s'", name)
		}
	}
	return ""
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
	_, prints := library.FormatIndex(strings.TrimPrefix(use.Symbol, ptx.Prefix))
	exists, isMath := ptx.Provides(use.Symbol)
	switch {
	case use.Name == "":
		return "a GPU cannot call through a pointer to a function"
	case !exists && !prints:
		const advice = "it needs a 'routine' directive, or a definition in this file"
		return fmt.Sprintf("'%s' has no code for a GPU: %s", use.Name, advice)
	case isMath && !s.hasMath:
		return fmt.Sprintf("'%s' needs a math library for the GPU: %s", use.Name, ptx.MathAdvice)
	}
	return ""
}
