// Package depend finds out which memory a loop nest touches, and whether its iterations can conflict.
//
// A subscript is a polynomial in the numbers of iterations and in values that the analysis does not
// look into. Every question becomes a claim that some polynomial is never negative. A claim that is
// neither proved nor refuted, and whose terms are known before the nest, is left to a run-time test.
//
// The IR must have had its scalars forwarded. Analyze collects the accesses (walk.go), each with a place (place.go)
// whose subscripts are polynomials (integer.go). The questions are then in independence.go, recurrence.go, repeat.go,
// assumptions.go, usage.go and footprint.go. They rest on prove.go, and tests.go gathers what is left for run time.
package depend

import (
	"maps"
	"slices"
	"sync"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Nest is the memory accesses of a region.
type Nest struct {
	Options

	// accesses is in the order of the source.
	accesses []*access
	// accessOf has the access of each load.
	accessOf map[ir.Value]*access
	// counters has the counter of each dimension of each loop.
	counters map[*ir.Loop][]*counter
	// obstacles has, for each loop, the first op whose effects are not known.
	obstacles map[*ir.Loop]ir.Op
	// obstructions has the context of every such op.
	obstructions []context
	// escapes is the pointers that are used other than as addresses.
	escapes []*access
	// facts is polynomials that are at least 0 throughout.
	facts []poly
	// depths has each value of the nest, with the number of counters around it.
	depths map[ir.Value]int
	// owners gives the depth of the counter whose iterations each have their own copy.
	owners map[*ir.Private]int
	// results gives what a call returns, in terms of its arguments.
	results map[*ir.Call]ir.Value
	// raising has the context of each op that may raise a floating-point exception.
	raising map[ir.Value]context
	// effects is all that the region touches.
	effects func() []alias.Reference

	symbols []*symbol
	// numbered has the symbol of each computation, as in value numbering.
	numbered map[string]*symbol
	// firstLoads has the load that first gave each symbol, and reloaded the loads that count as giving the
	// same although a write came between.
	firstLoads map[*symbol]*access
	reloaded   []*access

	// These cache the results of opaque, integer, place, groupOf and staysInBounds.
	opaques     map[ir.Value]*symbol
	expressions map[ir.Value]expression
	places      map[ir.Value]place
	groups      map[string]*group
	inBounds    map[*level]alternatives

	// inlined counts the ops of called routines that have been looked at, and steps the work of the proofs.
	inlined, steps int
	// gaveUp says that the nest is too large to analyse.
	gaveUp bool
}

// Options is what a nest's surroundings say about it.
type Options struct {
	// Scalars are left out of the accesses.
	Scalars flow.Scalars
	// Aliases is that of the whole construct or routine. The analysis adds to it.
	Aliases *alias.Analysis
	// Around is the loops that enclose the nest.
	Around []*ir.Loop
	// Notation names the accesses in results.
	Notation ir.Notation
	// SkipsLargeRoutines saves time where nothing is to be proved.
	SkipsLargeRoutines bool
}

// counter is one dimension of a loop. Its symbol is the number of the iteration, from 0.
type counter struct {
	*symbol
	loop *ir.Loop
	// count is the trip count. It is nil for a counter that only stands for a range of values.
	count ir.Value
	// needs must each be at least 0 for the range of the symbol to be right.
	needs []poly
	// hasUnitStep says that the step is 1 or -1.
	hasUnitStep bool
	// countsDown says that the step is a negative constant.
	countsDown bool
}

// context is when an op runs.
type context struct {
	counters []*counter
	guards   []guard
	// isCertain says that it runs whenever its loops do and its guards hold.
	isCertain bool
	// repeater is the innermost loop of any kind, or nil.
	repeater ir.Op
	// call is the op of the nest itself through which it was reached, if any.
	call *ir.Call
	// regions is those around it, outermost first.
	regions []*ir.Region
	// anchor is the outermost of these in which whatever comes later can count on its having run, for every
	// iteration of the loops between. It is nil if a jump may land after it.
	anchor *ir.Region
}

func (at context) isIn(loop *ir.Loop) bool {
	return slices.ContainsFunc(at.counters, func(c *counter) bool { return c.loop == loop })
}

func (at context) isInAny(loops []*ir.Loop) bool { return slices.ContainsFunc(loops, at.isIn) }

// isAlwaysRun reports whether an op runs in every iteration of its loops.
func (at context) isAlwaysRun() bool { return at.isCertain && len(at.guards) == 0 }

// access is a read or a write of memory.
type access struct {
	context
	place
	alias.Reference
	// op is nil for a read that comes before the nest.
	op       ir.Op
	isAtomic bool
}

// sizeAt returns how many bytes an access touches at one level of its path. Before the last, that is a row pointer.
func (a *access) sizeAt(levelIndex int) int64 {
	if levelIndex < len(a.levels)-1 {
		return ir.Address.Size()
	}
	return a.Size
}

// Analyze collects the accesses of a region.
func Analyze(region *ir.Region, options Options) *Nest {
	n := &Nest{
		Options:     options,
		accessOf:    map[ir.Value]*access{},
		counters:    map[*ir.Loop][]*counter{},
		obstacles:   map[*ir.Loop]ir.Op{},
		depths:      map[ir.Value]int{},
		owners:      map[*ir.Private]int{},
		results:     map[*ir.Call]ir.Value{},
		raising:     map[ir.Value]context{},
		numbered:    map[string]*symbol{},
		firstLoads:  map[*symbol]*access{},
		opaques:     map[ir.Value]*symbol{},
		expressions: map[ir.Value]expression{},
		places:      map[ir.Value]place{},
		groups:      map[string]*group{},
		inBounds:    map[*level]alternatives{},
	}
	n.Scalars = maps.Clone(n.Scalars)
	n.effects = sync.OnceValue(func() []alias.Reference { return n.Aliases.Effects(region) })
	n.gaveUp = !attempt(func() {
		for _, loop := range options.Around {
			n.learnRanges(loop)
		}
		n.walk(region, context{isCertain: true})
	})
	return n
}
