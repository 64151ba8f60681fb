// Package pass is what the stages have in common: the module and the options that a pass is given, ways to go
// through the module, and the rewrites that several stages need. It keeps no facts. Those are in the IR.
package pass

import (
	"iter"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/source"
	"accgo/internal/target"
)

// Options is what the command line says to the passes.
type Options struct {
	// Debug keeps variables in sight of a debugger.
	Debug bool
	// NoAutoParallel leaves in order the loops of a parallel construct that have no directive.
	NoAutoParallel bool
	// NoImplicitReductions keeps to the standard in a parallel construct.
	NoImplicitReductions bool
	// SafePointers treats every pointer as restrict.
	SafePointers bool
	// UnifiedMemory says that nvidia and sim can use all of the host's memory.
	UnifiedMemory bool
	// Verify checks the module after each pass.
	Verify bool
	// Sanitize adds the checks of -fsanitize=acc.
	Sanitize bool
	// Vectors is the SIMD unit of the CPU.
	Vectors target.Vectors
	// SimAsCPU gives sim the CPU's mapping, in which a gang runs its iterations in order, and not the GPU's.
	SimAsCPU bool
	GPU      GPUOptions
}

// GPUOptions is what the command line and the machine say about code for nvidia.
type GPUOptions struct {
	// IsOptional leaves the device out, with a warning, of a file that it cannot run.
	IsOptional bool
	// HasMath says that a math library has been found.
	HasMath bool
}

// Context is what a pass works on.
type Context struct {
	*source.Reporter
	Options
	Module *ir.Module
	// Current is the construct or function being worked on, for the report of a crash.
	Current source.Pos
	// LoopTests has the tests at run time that each loop is under, until its remark is made.
	LoopTests map[source.Pos][]LoopTest
}

// GPUKinds is the devices whose code the GPU's passes make. The CPU's passes make the rest.
func (c *Context) GPUKinds() device.Kind {
	if c.SimAsCPU {
		return device.Nvidia
	}
	return device.Nvidia | device.Sim
}

// SeparateKinds is the devices of the module that have their own memory.
func (c *Context) SeparateKinds() device.Kind { return c.Module.Kinds() &^ device.Shared }

// AliasesIn makes the alias analysis of a construct's or a routine's body.
func (c *Context) AliasesIn(body *ir.Region) *alias.Analysis { return alias.New(body, c.SafePointers) }

// Functions goes through the functions that have a body and pass a test. It leaves out any that are added meanwhile.
func (c *Context) Functions(isWanted func(*ir.Function) bool) iter.Seq[*ir.Function] {
	return func(yield func(*ir.Function) bool) {
		for _, function := range slices.Clone(c.Module.Functions) {
			if function.Body == nil || !isWanted(function) {
				continue
			}
			c.Current = function.At
			if !yield(function) {
				return
			}
		}
	}
}

// HostFunctions goes through the functions that hold directives, before outlining.
func (c *Context) HostFunctions() iter.Seq[*ir.Function] {
	return c.Functions(func(function *ir.Function) bool { return function.Role == ir.HostOutline })
}

// Routines goes through the routines, before outlining.
func (c *Context) Routines() iter.Seq[*ir.Function] {
	return c.Functions(func(function *ir.Function) bool { return function.Role == ir.DeviceCode })
}

// DeviceBodies goes through the body of each construct and routine, before outlining.
func (c *Context) DeviceBodies() iter.Seq[*ir.Region] {
	return func(yield func(*ir.Region) bool) {
		for k := range c.Constructs() {
			if !yield(k.Body) {
				return
			}
		}
		for routine := range c.Routines() {
			if !yield(routine.Body) {
				return
			}
		}
	}
}

// Targets returns the routines of one kind of device that pointers to functions may stand for.
func (c *Context) Targets(kind device.Kind) []*ir.Function {
	isTarget := func(f *ir.Function) bool { return f.Devices == kind && f.TargetOf != nil && f.Team == ir.OneThread }
	return slices.Collect(c.Functions(isTarget))
}

// Launches returns the compute constructs, after outlining.
func (c *Context) Launches() (launches []*ir.Compute) {
	for _, function := range c.Module.Functions {
		if function.Role == ir.HostCode {
			launches = append(launches, ir.All[*ir.Compute](function.Body)...)
		}
	}
	return launches
}
