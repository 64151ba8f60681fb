package gpu

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/ptx"
	"accgo/internal/source"
)

// nativeIntrinsics are those that LLVM has instructions for on a GPU.
var nativeIntrinsics = strings.Fields("fneg sqrt fabs floor ceil trunc rint nearbyint round copysign fma fmuladd fmax fmin ctpop ctlz cttz bswap bitreverse fshl fshr")

// PrintFunctions gives the number of arguments before the format.
var PrintFunctions = map[string]int{"printf": 0, "__printf_chk": 1}

// LibraryUse is an op that a GPU has to leave to a function.
type LibraryUse struct {
	// name is the user's, and symbol the one that the device library would have.
	Name, Symbol string
	Args         []ir.Value
}

// LibraryUseOf returns nil for an op that calls nothing but routines.
func LibraryUseOf(o ir.Op) *LibraryUse {
	switch o := o.(type) {
	case *ir.Intrinsic:
		if !slices.Contains(nativeIntrinsics, o.Name) {
			name := o.LibraryName()
			return &LibraryUse{name, ptx.Prefix + name, o.Args}
		}
	case *ir.Call:
		name := flow.HostFunctionOf(o.Callee)
		thunk, _ := o.Callee.(*ir.Global)
		switch _, isRoutine := o.Callee.(*ir.Function); {
		case name == "" && isRoutine:
		case thunk == nil || !thunk.Host.IsThunk:
			return &LibraryUse{name, ptx.Prefix + name, o.Args}
		case thunk.Host.Arithmetic != "":
			return &LibraryUse{"complex arithmetic", ptx.AddressPrefix + thunk.Host.Arithmetic, o.Args}
		default:
			name = flow.HostFunctionOf(o.Args[1])
			return &LibraryUse{name, ptx.AddressPrefix + name, slices.Delete(slices.Clone(o.Args), 1, 2)}
		}
	}
	return nil
}

// OtherFilesRoutine returns the routine whose presence a conditional tests, before it falls back on the host's function.
func OtherFilesRoutine(o ir.Op) *ir.Function {
	if choice, ok := o.(*ir.If); ok {
		if test, ok := choice.Condition.(*ir.Cast); ok {
			if routine, ok := test.Value.(*ir.Function); ok && routine.PerDevice {
				return routine
			}
		}
	}
	return nil
}

// TakenArm returns the arm that a GPU takes of such a conditional. It has no host's function but those of its library.
func TakenArm(choice *ir.If) *ir.Region {
	name := OtherFilesRoutine(choice).SourceName
	_, prints := PrintFunctions[name]
	isPlain, _ := ptx.Provides(ptx.Prefix + name)
	if isByAddress, _ := ptx.Provides(ptx.AddressPrefix + name); prints || isPlain || isByAddress {
		return choice.Else
	}
	return choice.Then
}

// supportCheck follows the calls from regions and exported routines, to find what no GPU can run.
type supportCheck struct {
	*pass.Context
	hasMath bool
	visited map[*ir.Function]bool
	// callers has a note for each call that leads here, outermost first.
	callers  []diag.Diagnostic
	problems diag.List
}

// CheckGPUSupport reports what the file's code would need a host for. sim runs such code all the same. For
// nvidia it is an error, unless that device is optional, and then the file is built without it.
func CheckGPUSupport(c *pass.Context) {
	kind := c.Module.Kinds() & c.GPUKinds()
	if kind&device.Nvidia != 0 {
		kind = device.Nvidia
	}
	s := &supportCheck{Context: c, hasMath: c.GPU.HasMath || kind == device.Sim, visited: map[*ir.Function]bool{}}
	regions := gpuRegions(c)
	for _, isRegion := range []bool{true, false} {
		for _, function := range c.Module.Functions {
			if function.Devices&kind != 0 && (isRegion && regions[function] != nil || !isRegion && function.Linkage == ir.Exported) {
				s.function(function)
			}
		}
	}
	for _, problem := range s.problems {
		if kind == device.Sim {
			problem.Severity, problem.Name = diag.Warning, "acc-host-only"
		} else if c.GPU.IsOptional {
			problem.Severity, problem.Name, problem.Message = diag.Warning, "acc-host-only", problem.Message+"; the program will run on the CPU"
		}
		c.List.Add(problem)
	}
	if kind == device.Nvidia && len(s.problems) > 0 {
		dropNvidia(c, regions)
	}
}

func dropNvidia(c *pass.Context, regions map[*ir.Function]*ir.Compute) {
	isNvidia := func(function *ir.Function) bool { return function.Devices == device.Nvidia }
	for compute := range maps.Values(regions) {
		compute.Code = slices.DeleteFunc(compute.Code, isNvidia)
	}
	c.Module.Functions = slices.DeleteFunc(c.Module.Functions, isNvidia)
	c.Module.Devices = slices.DeleteFunc(slices.Clone(c.Module.Devices), func(kind device.Kind) bool { return kind == device.Nvidia })
	if len(c.Module.Devices) == 0 {
		c.Module.Devices = []device.Kind{device.Multicore}
	}
}

func (s *supportCheck) function(function *ir.Function) {
	if s.visited[function] || function.Body == nil {
		return
	}
	s.visited[function] = true
	reported := map[string]bool{}
	report := func(at source.Pos, message string) {
		if !reported[message] {
			problem := diag.Errorf(s.Position(cmp.Or(at, function.At, s.outermostPlace())), "%s", message)
			problem.Notes = slices.Clone(s.callers)
			slices.Reverse(problem.Notes)
			reported[message], s.problems = true, append(s.problems, problem)
		}
	}
	if function.HostOnly != "" {
		report(function.HostOnlyAt, fmt.Sprintf("'%s' cannot run on a GPU: %s", function.SourceName, function.HostOnly))
		return
	}
	function.Body.RemoveUnused()
	var visit func(o ir.Op) bool
	visit = func(o ir.Op) bool {
		if OtherFilesRoutine(o) != nil {
			TakenArm(o.(*ir.If)).Walk(visit)
			return false
		}
		if problem := s.problemOf(o); problem != "" {
			report(o.Pos(), problem)
		}
		if call, ok := o.(*ir.Call); ok {
			if callee, ok := call.Callee.(*ir.Function); ok && callee.Body != nil {
				note := diag.Diagnostic{Position: s.Position(cmp.Or(o.Pos(), function.At, s.outermostPlace())), Message: fmt.Sprintf("'%s' is called here", callee.SourceName)}
				s.callers = append(s.callers, note)
				s.function(callee)
				s.callers = s.callers[:len(s.callers)-1]
			}
		}
		return true
	}
	function.Body.Walk(visit)
}

// outermostPlace stands in where code has no place of its own.
func (s *supportCheck) outermostPlace() source.Pos { return 1 }

func isTooWide(t *ir.Type) bool {
	if t.Kind == ir.ComplexKind {
		t = t.Elem
	}
	return t.Kind == ir.FloatKind && t.Size() > 8
}

func (s *supportCheck) problemOf(o ir.Op) string {
	types := []*ir.Type{o.Type()}
	for _, place := range o.Operands() {
		if *place != nil {
			types = append(types, (*place).Type())
		}
	}
	if private, ok := o.(*ir.Private); ok && ir.IsReduction(private) {
		private.Recipe.Combiner.Walk(func(o ir.Op) bool { types = append(types, o.Type()); return true })
	}
	if i := slices.IndexFunc(types, isTooWide); i >= 0 {
		return fmt.Sprintf("a GPU has no type '%s'", strings.TrimSuffix(s.Module.Notation.Type(types[i]), " _Complex"))
	}
	if _, isCast := o.(*ir.Cast); isCast && slices.ContainsFunc(types, func(t *ir.Type) bool { return t.Kind == ir.FloatKind }) &&
		slices.ContainsFunc(types, func(t *ir.Type) bool { return t.Kind == ir.IntKind && t.Size() > 8 }) {
		return "a GPU cannot convert between '__int128' and a floating type"
	}
	if use := LibraryUseOf(o); use != nil {
		_, prints := PrintFunctions[strings.TrimPrefix(use.Symbol, ptx.Prefix)]
		switch exists, isMath := ptx.Provides(use.Symbol); {
		case use.Name == "":
			return "a GPU cannot call through a pointer to a function"
		case !exists && !prints:
			return fmt.Sprintf("'%s' has no code for a GPU: it needs a 'routine' directive, or a definition in this file", use.Name)
		case isMath && !s.hasMath:
			return fmt.Sprintf("'%s' needs a math library for the GPU: %s", use.Name, ptx.MathAdvice)
		}
		return ""
	}
	if cast, ok := o.(*ir.Cast); ok && cast.Type().Kind == ir.PointerKind {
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
