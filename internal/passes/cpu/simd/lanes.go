package simd

import (
	"math/bits"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// The choice of the number of lanes.

const (
	mostLanes = 64
	// mostInFlight is how many registers one value may take up, to hide latency.
	mostInFlight = 4
	// longChain is the number of dependent ops that a processor does not look past.
	longChain = 16
)

// chooseLanes fills a register with the widest data, and takes several where there is latency to hide and there are
// registers to spare.
func (p *Plan) chooseLanes() {
	perRegister := p.machine.Bytes / p.widestElement()
	// Round the number of registers down to a power of two.
	doublings := bits.Len(uint(max(p.registersInFlight(), 1))) - 1
	p.Lanes = min(perRegister<<doublings, mostLanes)
	count, isKnown := p.tripCount()
	for isKnown && p.Lanes > 2 && p.Lanes/2 >= count {
		p.Lanes /= 2
	}
	p.narrow = min(p.Lanes, perRegister)
}

// widestElement returns the size of the widest varying data. Masks and vectors of indexes count as 4 bytes.
func (p *Plan) widestElement() int64 {
	hasControlFlow := p.region.Contains(func(o ir.Op) bool { return o.Regions() != nil })
	needsIndexes := anyAccess(p.region, func(address ir.Value) bool {
		return p.accessOf(address) == scattered || p.shapes[address].guarded
	})
	widest := int64(1)
	if hasControlFlow || needsIndexes {
		widest = 4
	}
	for _, o := range ir.All[ir.Op](p.region) {
		if store, ok := o.(*ir.Store); ok && p.shapes[store.Value].varying {
			widest = max(widest, store.Value.Type().Size())
		} else if p.shapes[o].varying && (o.Type().Kind == ir.FloatKind || is[*ir.Load](o)) {
			widest = max(widest, o.Type().Size())
		}
	}
	return widest
}

// registersInFlight returns how many registers each value should take up.
func (p *Plan) registersInFlight() int {
	loops := ir.All[*ir.For](p.region)
	switch {
	case slices.ContainsFunc(loops, p.wantsSeveralVectors):
		inFlight := mostInFlight
		for _, loop := range loops {
			inFlight = min(inFlight, p.machine.Registers/(p.vectorsHeld(loop)+2))
		}
		return inFlight
	case p.isOneLongChain():
		return 2
	case len(p.reductions) > 0 && !p.isLong() && !p.scatters(p.region):
		return min(mostInFlight, p.machine.Registers/(2*len(p.reductions)+2))
	}
	return 1
}

// isOneLongChain reports whether most of the body's arithmetic waits for the op before, for longer than a
// processor looks ahead.
func (p *Plan) isOneLongChain() bool {
	depths := map[ir.Value]int{}
	var longest, all int
	for _, o := range p.region.Ops {
		for _, place := range o.Operands() {
			depths[o] = max(depths[o], depths[*place])
		}
		if p.shapes[o].varying && o.Type().Kind == ir.FloatKind && !is[*ir.Load](o) {
			depths[o]++
			longest = max(longest, depths[o])
			all++
		}
	}
	return longest >= longChain && all <= 2*longest && !p.CallsVectorMath()
}

// wantsSeveralVectors reports whether a loop has latency to hide, or scalar work for vectors to share.
func (p *Plan) wantsSeveralVectors(loop *ir.For) bool {
	return p.isRecurrence(loop) || isTrueLoop(loop) && !p.divergent[loop] && !p.scatters(loop.Body)
}

func (p *Plan) scatters(r *ir.Region) bool {
	return anyAccess(r, func(address ir.Value) bool { return p.accessOf(address) == scattered })
}

// isRecurrence reports whether each iteration of a loop waits for a slow result of the one before.
func (p *Plan) isRecurrence(loop *ir.For) bool {
	assigned := p.variables.AssignedIn(loop.Regions()...)
	return isTrueLoop(loop) && slices.ContainsFunc(assigned, func(variable ir.Value) bool {
		return variable.Type().Elem.Kind == ir.FloatKind && p.live.Entry[loop.Body].Has(p.variables.Number(variable))
	})
}

// vectorsHeld counts the vectors that stay in registers all through a loop.
func (p *Plan) vectorsHeld(loop *ir.For) int {
	held := map[ir.Value]bool{}
	isInvariant := p.invariantIn(loop)
	for _, r := range loop.Regions() {
		r.EachUse(func(user ir.Op, place *ir.Value) {
			isVaryingVariable := p.isVariable(*place) && is[*ir.Load](user) && p.shapes[user].varying
			isHoistedVector := p.shapes[*place].varying && isInvariant(*place) && !isInvariant(user)
			if isVaryingVariable || isHoistedVector {
				held[*place] = true
			}
		})
	}
	return len(held)
}

// invariantIn returns a test for the values that are the same in each iteration of a loop.
func (p *Plan) invariantIn(loop *ir.For) func(ir.Value) bool {
	assigned := p.variables.AssignedIn(flow.Alone(loop))
	written := p.writtenBy(loop)
	// nil is the user of a region's result.
	changes := map[ir.Value]bool{nil: true}
	for _, o := range ir.All[ir.Op](flow.Alone(loop)) {
		changes[o] = !ir.IsPure(o) || is[*ir.If](o) || anyOperand(o, func(v ir.Value) bool { return changes[v] })
		if load, ok := o.(*ir.Load); ok && !changes[o] {
			read, isMemory := p.referenceOf(load)
			changes[o] = slices.Contains(assigned, load.Address) || isMemory && p.mayReadAny(read, written)
		}
	}
	return func(v ir.Value) bool { return !changes[v] }
}
