// Package passes takes the IR from what lowering makes to the ops that the LLVM printer knows.
package passes

import (
	"iter"

	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/ir"
	"accgo/internal/simd"
	"accgo/internal/target"
	"accgo/internal/token"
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

// context is what a pass works on.
type context struct {
	*token.Reporter
	Options
	module *ir.Module
	texts  map[string]ir.Value
	// at is the construct or function being worked on, for a report of a crash.
	at token.Pos

	written   asWritten
	hostLoops *hostLoops

	// inClauses has the variables that a data clause of the file names, and queuedResults those that a queue may write back.
	inClauses, queuedResults map[*ir.Variable]bool
	// orderedResults has the scalars of each parallel construct that its loops update in an order that matters.
	orderedResults map[*ir.Compute][]ir.Value
	// unproved has the loops that update a scalar which no clause reduces, and which a pointer may reach too.
	unproved map[*ir.Loop]bool
	// chosen has the loops that analysis found independent, and unreported those that get no remark.
	chosen, unreported map[*ir.Loop]bool

	// These pass what is known of loops from one of the CPU's passes to the next.
	regions    map[*ir.Function]bool
	loneLoops  map[*ir.Loop]bool
	loopCopies map[*ir.Loop][]privateCopy
	plans      map[*ir.Loop]*simd.Plan
	versions   map[*ir.Function][]*ir.Function
	// absorbed gives the places of the loops that were collapsed into the loop at a place.
	absorbed map[token.Pos][]token.Pos
}

var table = []struct {
	name string
	run  func(*context)
}{
	// These see each construct where it stands in its host function, and are the same for every device.
	{"idle-caches", (*context).dropIdleCaches},
	{"as-written", (*context).noteAsWritten},
	{"errno", (*context).keepErrno},
	{"implied-gang", (*context).impliedGang},
	{"implied-reductions", (*context).impliedReductions},
	{"implicit-data", (*context).implicitData},
	{"capture", (*context).capture},
	{"forward", (*context).forward},
	{"implicit-ranges", (*context).implicitRanges},
	{"alias-versions", (*context).aliasVersions},
	{"parallelize", (*context).parallelize},
	{"schedule", (*context).schedule},
	{"reassociate", (*context).reassociate},
	{"sanitize", (*context).sanitize},
	{"mark-origins", (*context).markOrigins},
	{"outline", (*context).outline},
	{"device-versions", (*context).deviceVersions},

	{"gpu-support", (*context).checkGPUSupport},
	{"gpu-mapping", (*context).mapToGPU},
	{"simulate", (*context).simulate},

	// These work on the functions that run on a CPU.
	{"collapse-nests", onCPU((*context).collapseNests)},
	{"processor-versions", (*context).processorVersions},
	{"gang-count", onCPU((*context).gangCount)},
	{"mark-independent", onCPU((*context).markIndependent)},
	{"recipes", onCPU((*context).expandRecipes)},
	{"choose-lanes", (*context).chooseLanes},
	{"choose-version", onCPU((*context).chooseVersion)},
	{"partition", onCPU((*context).partition)},
	{"outline-gangs", onCPU((*context).outlineGangs)},
	{"storage", onCPU((*context).storage)},

	{"runtime-calls", (*context).runtimeCalls},
	{"gpu-image", (*context).makeImage},
	{"prune", (*context).prune},
}

// lastCheck is the last pass that finds errors, and the only one that can take a module that has some.
const lastCheck = "implicit-data"

// Names lists the passes in order.
func Names() (names []string) {
	for _, pass := range table {
		names = append(names, pass.name)
	}
	return names
}

// Run runs the passes, up to the named one if there is a name. It stops early if the file has errors.
func Run(report *token.Reporter, module *ir.Module, options Options, last string) {
	c := &context{
		Reporter: report, Options: options, module: module, texts: map[string]ir.Value{},
		orderedResults: map[*ir.Compute][]ir.Value{}, unproved: map[*ir.Loop]bool{},
		chosen: map[*ir.Loop]bool{}, unreported: map[*ir.Loop]bool{},
		regions: map[*ir.Function]bool{}, loneLoops: map[*ir.Loop]bool{}, loopCopies: map[*ir.Loop][]privateCopy{}, plans: map[*ir.Loop]*simd.Plan{},
		versions: map[*ir.Function][]*ir.Function{}, absorbed: map[token.Pos][]token.Pos{},
	}
	for _, pass := range table {
		c.run(pass.name, pass.run)
		if pass.name == last || pass.name == lastCheck && report.List.HasErrors() {
			return
		}
	}
}

func (c *context) run(name string, pass func(*context)) {
	defer func() {
		if cause := recover(); cause != nil {
			panic(diag.NewCrash(cause, "the pass '"+name+"'", c.File.Position(c.at)))
		}
	}()
	if pass(c); c.Verify && !c.List.HasErrors() {
		if err := c.module.Verify(); err != nil {
			panic(err)
		}
	}
}

// gpuKinds is the devices whose code the GPU's mapping makes. The CPU's passes make the rest.
func (c *context) gpuKinds() device.Kind {
	if c.SimAsCPU {
		return device.Nvidia
	}
	return device.Nvidia | device.Sim
}

func onCPU(pass func(*context, *ir.Function)) func(*context) {
	return func(c *context) {
		for _, function := range c.module.Functions {
			if function.Body != nil && function.Devices&^c.gpuKinds() != 0 {
				c.at = function.At
				pass(c, function)
			}
		}
	}
}

// construct is a compute construct in its host function.
type construct struct {
	*ir.Compute
	function *ir.Function
	site     *ir.Region
	// enclosing is the data constructs around it, outermost first.
	enclosing []*ir.Data
}

func (c *context) constructs() iter.Seq2[int, construct] {
	var all []construct
	var search func(outer construct, region *ir.Region)
	search = func(outer construct, region *ir.Region) {
		for _, o := range region.Ops {
			switch inner := outer; o := o.(type) {
			case *ir.Compute:
				inner.Compute, inner.site = o, region
				all = append(all, inner)
			case *ir.Site:
				search(inner, o.Body)
			case *ir.Data:
				inner.enclosing = append(outer.enclosing[:len(outer.enclosing):len(outer.enclosing)], o)
				search(inner, o.Body)
			}
		}
	}
	for _, function := range c.module.Functions {
		if function.Role == ir.HostOutline && function.Body != nil {
			search(construct{function: function}, function.Body)
		}
	}
	return tracked(c, all, func(k construct) token.Pos { return k.At })
}

// tracked goes through some items, noting where each is in the source.
func tracked[T any](c *context, items []T, at func(T) token.Pos) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i, item := range items {
			if c.at = at(item); !yield(i, item) {
				return
			}
		}
	}
}

func (c *context) routines() iter.Seq2[int, *ir.Function] {
	var routines []*ir.Function
	for _, function := range c.module.Functions {
		if function.Role == ir.DeviceCode && function.Body != nil {
			routines = append(routines, function)
		}
	}
	return tracked(c, routines, func(routine *ir.Function) token.Pos { return routine.At })
}

// deviceBodies returns the body of each construct and routine.
func (c *context) deviceBodies() iter.Seq2[int, *ir.Region] {
	var bodies []*ir.Region
	places := map[*ir.Region]token.Pos{}
	for _, k := range c.constructs() {
		bodies, places[k.Body] = append(bodies, k.Body), k.At
	}
	for _, routine := range c.routines() {
		bodies, places[routine.Body] = append(bodies, routine.Body), routine.At
	}
	return tracked(c, bodies, func(body *ir.Region) token.Pos { return places[body] })
}
