// Package gpu maps constructs and routines onto the threads of a GPU, for nvidia and sim alike. README.md
// describes the result, and has a line for each pass.
//
// The function of a compute construct stays on the host. Split leaves in it an ir.Gangs for each kernel.
// ChooseLevels puts an ir.Grid around each of those, and an ir.TeamScope around the code of each kernel and routine.
// The passes that follow keep their decisions in these two ops, until OutlineKernels replaces them.
package gpu

import (
	"iter"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// functions goes through the code for a GPU: the functions of constructs, and the routines.
func functions(c *pass.Context) iter.Seq[*ir.Function] {
	return c.Functions(func(f *ir.Function) bool { return f.Devices&c.GPUKinds() != 0 })
}

func routines(c *pass.Context) iter.Seq[*ir.Function] {
	return c.Functions(func(f *ir.Function) bool { return f.Devices&c.GPUKinds() != 0 && !f.IsRegion })
}

// construct is the function of a compute construct. It runs on the host, and launches the kernels.
type construct struct {
	*pass.Context
	function *ir.Function
	compute  *ir.Compute
	// pointers gives what is known of each pointer that the function loads from its block of arguments.
	pointers map[ir.Value]*ir.DevicePointer
}

func constructs(c *pass.Context) iter.Seq[*construct] {
	computes := map[*ir.Function]*ir.Compute{}
	for _, compute := range c.Launches() {
		for _, function := range compute.Code {
			computes[function] = compute
		}
	}
	return func(yield func(*construct) bool) {
		for function := range functions(c) {
			if function.IsRegion && !yield(newConstruct(c, function, computes[function])) {
				return
			}
		}
	}
}

func newConstruct(c *pass.Context, function *ir.Function, compute *ir.Compute) *construct {
	k := &construct{Context: c, function: function, compute: compute, pointers: map[ir.Value]*ir.DevicePointer{}}
	offsets := abi.LayOut(compute.Arguments).Offsets
	for _, o := range function.Body.Ops {
		load, isLoad := o.(*ir.Load)
		if !isLoad || !k.isArgument(load) {
			continue
		}
		argument := compute.Arguments[slices.Index(offsets, offsetInBlock(load.Address))]
		if pointer, ok := argument.(*ir.DevicePointer); ok {
			k.pointers[load] = pointer
		}
	}
	return k
}

func (k *construct) isArgument(load *ir.Load) bool {
	return flow.Root(load.Address) == ir.Value(k.function.Body.Params[0])
}

// offsetInBlock returns the bytes from the start of the block of arguments to one of them.
func offsetInBlock(address ir.Value) (offset int64) {
	for ; address != nil; address = flow.Base(address) {
		if stride, ok := address.(*ir.PtrStride); ok {
			offset, _ = ir.AsInt(stride.Index)
		}
	}
	return offset
}

// code is a kernel or a routine, as a pass after ChooseLevels sees it.
type code struct {
	*pass.Context
	// function is the routine, or the function of the kernel's construct.
	function *ir.Function
	scope    *ir.TeamScope
	// prologue builds what each thread runs before the scope.
	prologue *ir.Builder
	// launch is nil for a routine.
	launch *launch
}

// launch is the host's side of a kernel.
type launch struct {
	*construct
	grid  *ir.Grid
	gangs *ir.Gangs
	// host builds before the grid is planned, planned between that and the kernel, and after behind the kernel.
	host, planned, after *ir.Builder
}

// eachCode applies a step to every kernel and routine.
func eachCode(c *pass.Context, step func(*code)) {
	eachKernel(c, step)
	for routine := range routines(c) {
		(&code{Context: c, function: routine}).apply(routine.Body, step)
	}
}

// eachKernel applies a step to every kernel, including any that the step adds after its own.
func eachKernel(c *pass.Context, step func(*code)) {
	for k := range constructs(c) {
		k.eachKernelIn(k.function.Body, step)
	}
}

func (k *construct) eachKernelIn(region *ir.Region, step func(*code)) {
	if region == nil {
		return
	}
	for _, o := range slices.Clone(region.Ops) {
		switch o := o.(type) {
		case *ir.Gangs:
			continue
		case *ir.Grid:
			region.InsertBefore(o, func(host *ir.Builder) { k.applyToKernel(host, o, step) })
		}
		for _, inner := range o.Regions() {
			k.eachKernelIn(inner, step)
		}
	}
}

// applyToKernel runs a step, and puts what it builds in place. host builds just before the grid.
func (k *construct) applyToKernel(host *ir.Builder, grid *ir.Grid, step func(*code)) {
	index := slices.IndexFunc(grid.Body.Ops, func(o ir.Op) bool { return ir.Is[*ir.Gangs](o) })
	l := &launch{
		construct: k, grid: grid, gangs: grid.Body.Ops[index].(*ir.Gangs),
		host: host, planned: ir.NewBuilder(host.At), after: ir.NewBuilder(host.At),
	}
	(&code{Context: k.Context, function: k.function, launch: l}).apply(l.gangs.Body, step)
	grid.Body.InsertBefore(l.gangs, func(b *ir.Builder) { b.Append(l.planned.Region.Ops...) })
	grid.Body.Ops = append(grid.Body.Ops, l.after.Region.Ops...)
}

// apply runs a step on the body of a kernel or routine, and adds what it builds to the prologue.
func (g *code) apply(body *ir.Region, step func(*code)) {
	g.scope = scopeOf(body)
	g.prologue = ir.NewBuilder(g.function.At)
	step(g)
	if ops := g.prologue.Region.Ops; len(ops) > 0 {
		body.InsertBefore(g.scope, func(b *ir.Builder) { b.Append(ops...) })
	}
}

func scopeOf(body *ir.Region) *ir.TeamScope { return body.Ops[len(body.Ops)-1].(*ir.TeamScope) }

// loneGangLoop returns the loop that is all that a kernel shares among its gangs, or nil.
func (g *code) loneGangLoop() *ir.Loop { return loops.LoneGangLoop(&ir.Gangs{Body: g.scope.Body}) }

// newHoister computes on the host what all the kernel's threads would compute alike.
func (l *launch) newHoister() *flow.Hoister {
	hoister := flow.NewHoister(l.gangs.Body)
	for _, private := range l.gangs.Privates {
		hoister.Inside[private] = true
	}
	return hoister
}
