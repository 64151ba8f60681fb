package passes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/ir"
	"accgo/internal/ptx"
	"accgo/internal/token"
)

// nativeIntrinsics are those that LLVM has instructions for on a GPU.
var nativeIntrinsics = strings.Fields("fneg sqrt fabs floor ceil trunc rint nearbyint round copysign fma fmuladd fmax fmin ctpop ctlz cttz bswap bitreverse fshl fshr")

// printFunctions gives the number of arguments before the format.
var printFunctions = map[string]int{"printf": 0, "__printf_chk": 1}

// hostFunctionOf returns the name of the C function that a value is the address of, or nothing.
func hostFunctionOf(v ir.Value) string {
	switch v := v.(type) {
	case *ir.Cast:
		return hostFunctionOf(v.Value)
	case *ir.Function:
		if v.Body == nil && !v.PerDevice {
			return v.Name
		}
	case *ir.Global:
		if v.Host != nil && v.Elem.Kind == ir.FunctionKind {
			return strings.TrimPrefix(v.Host.Expression, "&")
		}
	}
	return ""
}

// libraryUse is an op that a GPU has to leave to a function.
type libraryUse struct {
	// name is the user's, and symbol the one that the device library would have.
	name, symbol string
	args         []ir.Value
}

// libraryUseOf returns nil for an op that calls nothing but routines.
func libraryUseOf(o ir.Op) *libraryUse {
	switch o := o.(type) {
	case *ir.Intrinsic:
		if !slices.Contains(nativeIntrinsics, o.Name) {
			name := o.LibraryName()
			return &libraryUse{name, ptx.Prefix + name, o.Args}
		}
	case *ir.Call:
		name := hostFunctionOf(o.Callee)
		thunk, _ := o.Callee.(*ir.Global)
		switch _, isRoutine := o.Callee.(*ir.Function); {
		case name == "" && isRoutine:
		case thunk == nil || thunk.Host.Definition == "":
			return &libraryUse{name, ptx.Prefix + name, o.Args}
		case thunk.Host.Arithmetic != "":
			return &libraryUse{"complex arithmetic", ptx.AddressPrefix + thunk.Host.Arithmetic, o.Args}
		default:
			name = hostFunctionOf(o.Args[1])
			return &libraryUse{name, ptx.AddressPrefix + name, slices.Delete(slices.Clone(o.Args), 1, 2)}
		}
	}
	return nil
}

// otherFilesRoutine returns the routine whose presence a conditional tests, before it falls back on the host's function.
func otherFilesRoutine(o ir.Op) *ir.Function {
	if choice, ok := o.(*ir.If); ok {
		if test, ok := choice.Condition.(*ir.Cast); ok {
			if routine, ok := test.Value.(*ir.Function); ok && routine.PerDevice {
				return routine
			}
		}
	}
	return nil
}

// gpuArm returns the arm that a GPU takes of such a conditional. It has no host's function but those of its library.
func gpuArm(choice *ir.If) *ir.Region {
	name := otherFilesRoutine(choice).SourceName
	_, prints := printFunctions[name]
	isPlain, _ := ptx.Provides(ptx.Prefix + name)
	if isByAddress, _ := ptx.Provides(ptx.AddressPrefix + name); prints || isPlain || isByAddress {
		return choice.Else
	}
	return choice.Then
}

// supportCheck follows the calls from regions and exported routines, to find what no GPU can run.
type supportCheck struct {
	*context
	hasMath bool
	visited map[*ir.Function]bool
	// callers has a note for each call that leads here, outermost first.
	callers  []diag.Diagnostic
	problems diag.List
}

// checkGPUSupport reports what the file's code would need a host for. sim runs such code all the same. For
// nvidia it is an error, unless that device is optional, and then the file is built without it.
func (c *context) checkGPUSupport() {
	kind := c.module.Kinds() & c.gpuKinds()
	if kind&device.Nvidia != 0 {
		kind = device.Nvidia
	}
	s := &supportCheck{context: c, hasMath: c.GPU.HasMath || kind == device.Sim, visited: map[*ir.Function]bool{}}
	regions := c.gpuRegions()
	for _, isRegion := range []bool{true, false} {
		for _, function := range c.module.Functions {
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
		c.dropNvidia(regions)
	}
}

func (c *context) dropNvidia(regions map[*ir.Function]*ir.Compute) {
	isNvidia := func(function *ir.Function) bool { return function.Devices == device.Nvidia }
	for compute := range maps.Values(regions) {
		compute.Code = slices.DeleteFunc(compute.Code, isNvidia)
	}
	c.module.Functions = slices.DeleteFunc(c.module.Functions, isNvidia)
	c.module.Devices = slices.DeleteFunc(slices.Clone(c.module.Devices), func(kind device.Kind) bool { return kind == device.Nvidia })
	if len(c.module.Devices) == 0 {
		c.module.Devices = []device.Kind{device.Multicore}
	}
}

func (s *supportCheck) function(function *ir.Function) {
	if s.visited[function] || function.Body == nil {
		return
	}
	s.visited[function] = true
	reported := map[string]bool{}
	report := func(at token.Pos, message string) {
		if !reported[message] {
			problem := diag.Errorf(s.File.Position(cmp.Or(at, function.At, s.outermostPlace())), "%s", message)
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
		if otherFilesRoutine(o) != nil {
			gpuArm(o.(*ir.If)).Walk(visit)
			return false
		}
		if problem := s.problemOf(o); problem != "" {
			report(o.Pos(), problem)
		}
		if call, ok := o.(*ir.Call); ok {
			if callee, ok := call.Callee.(*ir.Function); ok && callee.Body != nil {
				note := diag.Diagnostic{Position: s.File.Position(cmp.Or(o.Pos(), function.At, s.outermostPlace())), Message: fmt.Sprintf("'%s' is called here", callee.SourceName)}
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
func (s *supportCheck) outermostPlace() token.Pos { return s.File.Code.Start }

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
	if private, ok := o.(*ir.Private); ok && isReduction(private) {
		private.Recipe.Combiner.Walk(func(o ir.Op) bool { types = append(types, o.Type()); return true })
	}
	if i := slices.IndexFunc(types, isTooWide); i >= 0 {
		return fmt.Sprintf("a GPU has no type '%s'", strings.TrimSuffix(types[i].Spelling(), " _Complex"))
	}
	if _, isCast := o.(*ir.Cast); isCast && slices.ContainsFunc(types, func(t *ir.Type) bool { return t.Kind == ir.FloatKind }) &&
		slices.ContainsFunc(types, func(t *ir.Type) bool { return t.Kind == ir.IntKind && t.Size() > 8 }) {
		return "a GPU cannot convert between '__int128' and a floating type"
	}
	if use := libraryUseOf(o); use != nil {
		_, prints := printFunctions[strings.TrimPrefix(use.symbol, ptx.Prefix)]
		switch exists, isMath := ptx.Provides(use.symbol); {
		case use.name == "":
			return "a GPU cannot call through a pointer to a function"
		case !exists && !prints:
			return fmt.Sprintf("'%s' has no code for a GPU: it needs a 'routine' directive, or a definition in this file", use.name)
		case isMath && !s.hasMath:
			return fmt.Sprintf("'%s' needs a math library for the GPU: %s", use.name, ptx.MathAdvice)
		}
		return ""
	}
	if cast, ok := o.(*ir.Cast); ok && cast.Type().Kind == ir.PointerKind {
		// What uses the result decides.
		return ""
	}
	for _, place := range o.Operands() {
		if name := hostFunctionOf(*place); name != "" {
			return fmt.Sprintf("a GPU cannot use the address of the function '%s'", name)
		}
	}
	return ""
}
