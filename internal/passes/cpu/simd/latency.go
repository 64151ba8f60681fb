package simd

import (
	"maps"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// How long each iteration of an inner loop waits for the one before. Scalar code can do nothing else meanwhile, while
// lanes wait together.

// Latencies, in the units of cost.go.
const (
	integerLatency  = 2
	productLatency  = 6
	floatLatency    = 8
	divisionLatency = 28
	libraryLatency  = 80
	// loadLatency is for an address that was not known ahead, which often misses the first cache.
	loadLatency   = 20
	gatherLatency = 44
)

func (p *Plan) latencyOf(o ir.Op, inLanes bool) float64 {
	isFloat := o.Type().Kind == ir.FloatKind
	switch o := o.(type) {
	case *ir.Load:
		if inLanes && p.shapes[o].varying {
			return gatherLatency
		}
		return loadLatency
	case *ir.GetMember, *ir.PtrStride:
		return 0
	case *ir.Select:
		return integerLatency
	case *ir.Cast:
		if !isFloat && o.Value.Type().Kind != ir.FloatKind {
			return 0
		}
		return floatLatency
	case *ir.Compare:
		isFloat = o.X.Type().Kind == ir.FloatKind
	case *ir.Binary:
		if prepared.Divides(o) && (isFloat || !prepared.IsPositive(o.Y)) {
			return divisionLatency
		}
		if !isFloat && (prepared.Divides(o) || o.Operator == ir.Mul) {
			return productLatency
		}
	case *ir.Intrinsic:
		if isLibraryCall(o) && !p.IsRare(o) {
			return libraryLatency
		}
		if o.Name == "sqrt" {
			return divisionLatency
		}
	}
	if isFloat {
		return floatLatency
	}
	return integerLatency
}

// carrier is what takes a value from one iteration to the next: a variable, or an array as in "a[i] = f(a[i - 1])".
type carrier struct {
	variable ir.Value
	element  alias.Element
}

func (p *Plan) carrierOf(address ir.Value) carrier {
	if p.IsVariable(address) {
		return carrier{variable: address}
	}
	element, _ := alias.Locate(address)
	return carrier{element: element}
}

// carriersOf returns the variables that a loop changes and reads again, and the arrays of which it reads the neighbour
// of an element that it writes.
func (p *Plan) carriersOf(loop *ir.For) map[carrier]bool {
	carriers := map[carrier]bool{}
	for _, variable := range p.Variables.AssignedIn(loop.Regions()...) {
		if number := p.Variables.Number(variable); p.live.Entry[loop.Body].Has(number) {
			carriers[carrier{variable: variable}] = true
		}
	}
	written := map[carrier]int64{}
	for _, r := range p.WrittenBy(loop) {
		written[p.carrierOf(r.Address)] = offsetOf(r.Address)
	}
	for _, load := range ir.All[*ir.Load](loop.Body) {
		c := p.carrierOf(load.Address)
		if offset, isWritten := written[c]; isWritten && offset != offsetOf(load.Address) {
			carriers[c] = true
		}
	}
	return carriers
}

// chain follows the values that depend on one carrier through an iteration.
type chain struct {
	*Plan
	inLanes bool
	// These give the time after which a value, or what a carrier holds, is ready. They lack what does not depend.
	values map[ir.Value]float64
	held   map[carrier]float64
}

func (c *chain) follow(r *ir.Region) {
	for _, o := range r.Ops {
		var ready float64
		depends := false
		for _, place := range o.Operands() {
			time, isOnChain := c.values[*place]
			ready, depends = max(ready, time), depends || isOnChain
		}
		switch o := o.(type) {
		case *ir.Store:
			c.store(o, ready, depends)
			continue
		case *ir.Load:
			if time, isHeld := c.held[c.carrierOf(o.Address)]; isHeld {
				c.values[o] = time
				continue
			}
		case *ir.If:
			c.branch(o)
			continue
		case *ir.For:
			c.follow(o.Body)
			continue
		}
		if depends {
			c.values[o] = ready + c.latencyOf(o, c.inLanes)
		}
	}
}

func (c *chain) store(o *ir.Store, ready float64, depends bool) {
	if _, isOnChain := c.values[o.Value]; isOnChain && depends {
		c.held[c.carrierOf(o.Address)] = ready
	} else if c.IsVariable(o.Address) {
		delete(c.held, c.carrierOf(o.Address))
	}
}

// branch takes the slower arm. What the arms assign waits for the condition too.
func (c *chain) branch(o *ir.If) {
	before := maps.Clone(c.held)
	c.follow(o.Then)
	afterThen := c.held
	c.held = before
	c.follow(o.Else)
	for held, time := range afterThen {
		c.held[held] = max(c.held[held], time)
	}
	if time, isOnChain := c.values[o.Condition]; isOnChain {
		for _, variable := range c.Variables.AssignedIn(o.Then, o.Else) {
			c.held[carrier{variable: variable}] = max(c.held[carrier{variable: variable}], time)
		}
	}
}

// mostCarriers bounds the work of recurrenceLatency. A loop with more has enough to do while it waits.
const mostCarriers = 24

// recurrenceLatency returns the least time that an iteration of a loop takes, however many units the processor has.
func (p *Plan) recurrenceLatency(loop *ir.For, inLanes bool) (longest float64) {
	key := latencyKey{loop, inLanes}
	if known, isKnown := p.latencies[key]; isKnown || !prepared.IsTrueLoop(loop) {
		return known
	}
	carriers := p.carriersOf(loop)
	for start := range carriers {
		if len(carriers) > mostCarriers {
			longest = floatLatency
			break
		}
		c := &chain{Plan: p, inLanes: inLanes, values: map[ir.Value]float64{}, held: map[carrier]float64{start: 0}}
		for _, part := range []*ir.Region{loop.Condition, loop.Body, loop.Step} {
			c.follow(part)
		}
		longest = max(longest, c.held[start])
	}
	p.latencies[key] = longest
	return longest
}

type latencyKey struct {
	loop    *ir.For
	inLanes bool
}

// isRecurrence reports whether each iteration of a loop waits for a slow result of the one before.
func (p *Plan) isRecurrence(loop *ir.For) bool {
	return p.recurrenceLatency(loop, false) >= floatLatency
}
