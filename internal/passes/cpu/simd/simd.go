// Package simd runs the iterations of an independent loop as the lanes of vectors, whatever loops, branches, private
// arrays and routine calls its body has.
//
//	for (i = 0; i < n; i++)          for (i = 0; i < n; i += 4) {
//	  if (a[i] > 0)            =>      mask = a[i:4] > 0
//	    b[i] = a[i];                   b[i:4] = a[i:4], under mask
//	                                 }
//
// Each lane does what its iteration would, in the same order. Only reductions are reordered. There are three steps.
//
// First, the packages canonical and prepared copy the body into a canonical form, and simplify it.
//
// Then Consider makes a Plan for each dimension. It finds the shape of each value, which is uniform, linear in the
// lane, or varying (shape.go, divergence.go), checks the accesses (legality.go), and prices the loop (lanes.go,
// cost.go). Any of this may give the loop up with a Refusal. The best plan may then be made again, for a body whose
// lanes do not wait for each other (refill.go), one that runs several rows in step (jam.go), or one that tests its
// pointers for overlap (assumptions.go). Sparse rows may get a second plan (ragged.go).
//
// Last, Plan.Emit builds the vector code (iterations.go, control.go, values.go, variables.go, memory.go, math.go).
package simd

import (
	"fmt"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
	"accgo/internal/target"
)

// code is a prepared body, or one that has been rebuilt for a plan.
type code struct {
	*prepared.Code
	// refill is set where the body is a loop that takes iterations for itself.
	refill *refill
	// rows is how many iterations of another dimension the body runs in step, or 0 for just one.
	rows int
	// hasAssumption says that the body starts with one.
	hasAssumption bool
}

// clone returns code that can be changed, and the copy of each op.
func (c *code) clone() (*code, map[ir.Value]ir.Value) {
	body, copies := c.Clone()
	return &code{body, c.refill, c.rows, c.hasAssumption}, copies
}

// Plan is how a loop would be vectorised.
type Plan struct {
	// Dimension is the one whose iterations become lanes.
	Dimension int
	Lanes     int64
	// Gain is how many times faster that should be than leaving the lanes to inner loops.
	Gain float64
	// Saving is the cost that the lanes take off an iteration.
	Saving float64
	// Fewest is how many lanes must have work for a vector to be faster than scalar code.
	Fewest int64
	// Tile has a size for each dimension, or is nil where tiles would not help the caches.
	Tile []int64
	// Jammed runs several rows of a tile in step, or is nil.
	Jammed *Jammed
	// Ragged is for rows whose lengths cannot be predicted, or is nil.
	Ragged *Plan

	*analysis
	// groups has each store that is merged with others. The last of a group maps to all of them, and the rest to nil.
	groups  map[*ir.Store][]*ir.Store
	windows map[*ir.Load]window
	bundles map[ir.Op]*bundle
	// spacedIndexes holds the loads that are made lane by lane, since they only give the indexes of gathers.
	spacedIndexes map[*ir.Load]bool
	// columns holds the addresses in inner loops that are prefetched for the next vector.
	columns map[ir.Value]bool
	// walks has the loads that go through a table, and walksOf those whose table lasts for each loop.
	walks   map[*ir.Load]rowWalk
	walksOf map[*ir.For][]*ir.Load
	// serial holds the inner loops that run one lane at a time.
	serial    map[*ir.For]bool
	latencies map[latencyKey]float64
	// loadOffsets has the constant parts of the addresses that are loaded, by the rest.
	loadOffsets map[carrier][]int64
	// widened holds the ops that are computed for each lane.
	widened map[ir.Value]bool
	// narrow is the lanes that fill one register with the widest data.
	narrow int64
	// breakEven is how many iterations of scalar code cost as much as a loop of one such register.
	breakEven int64
	// ops is the number of ops in the body.
	ops      int
	isLean   bool
	isRagged bool
	source   *ir.Loop
	machine  target.Vectors
}

// Attributes is that of ir.LanePlan.
func (p *Plan) Attributes() []string {
	attributes := []string{
		fmt.Sprint("count = ", p.Lanes), fmt.Sprint("dimension = ", p.Dimension), fmt.Sprintf("gain = %.2f", p.Gain),
	}
	if p.Tile != nil {
		attributes = append(attributes, "tile = "+strings.ReplaceAll(fmt.Sprint(p.Tile), " ", ", "))
	}
	if p.Jammed != nil {
		attributes = append(attributes, fmt.Sprint("rows = ", p.Jammed.Rows()))
	}
	if p.Refills() {
		attributes = append(attributes, "refills")
	}
	if p.Ragged != nil {
		attributes = append(attributes, "ragged")
	}
	if p.hasAssumption {
		attributes = append(attributes, "assumes")
	}
	return attributes
}

// Refusal is why a loop has no plan.
type Refusal = canonical.Refusal

// outerHandicap keeps the lanes in the innermost dimension unless another is clearly better.
const outerHandicap = 1.2

// Consider returns the best plan for a loop, or why there is none. It leaves the loop as it is.
func Consider(loop prepared.Loop, machine target.Vectors) (best *Plan, refusal *Refusal) {
	var c *code
	refusal = canonical.Attempt(func() { c = &code{Code: prepared.New(loop)} })
	if refusal != nil {
		return nil, refusal
	}
	live := c.RemoveDeadCode()
	var plans []*Plan
	for dimension := len(loop.Dimensions) - 1; dimension >= 0; dimension-- {
		refusal = canonical.Attempt(func() { plans = append(plans, newPlan(loop, c, live, dimension, machine)) })
		if loop.KeepsOrder {
			break
		}
	}
	for _, plan := range plans {
		if best == nil || plan.Gain > outerHandicap*best.Gain {
			best = plan
		}
	}
	if best == nil {
		return nil, refusal
	}
	refilled := best.withRefill(loop)
	if refilled != nil && refilled.Gain > outerHandicap*best.Gain {
		return refilled, nil
	}
	best.chooseTile(plans)
	assuming := best.withAssumption(loop)
	if assuming != nil && assuming.Gain > best.Gain {
		assuming.Tile = best.Tile
		return assuming, nil
	}
	best.chooseRows(loop, plans)
	best.chooseRagged()
	return best, nil
}

// newPlan works out what it takes to give the lanes to one dimension.
func newPlan(loop prepared.Loop, c *code, live *flow.Liveness, dimension int, machine target.Vectors) *Plan {
	p := &Plan{
		Dimension:     dimension,
		groups:        map[*ir.Store][]*ir.Store{},
		windows:       map[*ir.Load]window{},
		bundles:       map[ir.Op]*bundle{},
		spacedIndexes: map[*ir.Load]bool{},
		columns:       map[ir.Value]bool{},
		walks:         map[*ir.Load]rowWalk{},
		walksOf:       map[*ir.For][]*ir.Load{},
		serial:        map[*ir.For]bool{},
		latencies:     map[latencyKey]float64{},
		ops:           c.Body.Size(),
		isLean:        loop.IsLean,
		source:        loop.Loop,
		machine:       machine,
	}
	counter := c.Body.Params[dimension]
	p.analysis = analyse(c, live, counter, counterShape(counter.Type(), loop.Dimensions[dimension].Step))
	p.checkMemory(loop)
	p.groupStores(c.Body)
	p.groupLoads(c.Body)
	p.findRowWalks(c.Body)
	p.findBundles(c.Body, p.recurrences())
	p.price()
	p.findColumns()
	p.findSpacedIndexes()
	return p
}

// tripCount returns the number of iterations of the lanes' dimension, if that is constant.
func (p *Plan) tripCount() (count int64, isKnown bool) {
	return ir.AsInt(p.source.Dimensions[p.Dimension].Count)
}
