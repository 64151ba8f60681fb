package simd

import (
	"math/bits"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// The choice of the number of lanes.

const (
	mostLanes = 64
	// mostInFlight is how many registers one value may take up, to hide latency.
	mostInFlight = 4
	// longChain is the number of dependent ops that a processor does not look past.
	longChain = 16
	// cachedObjectBytes is what the private arrays of all lanes may take, before more lanes cost more than they hide.
	cachedObjectBytes = 64 << 10
)

// chooseLanes fills a register with the widest data, and takes several where there is latency to hide and there are
// registers to spare. Where there are inner loops, the innermost ones decide.
func (p *Plan) chooseLanes() {
	perRegister := p.machine.Bytes / p.widestElement()
	// Round the number of registers down to a power of two.
	doublings := bits.Len(uint(max(p.registersInFlight(), 1))) - 1
	p.Lanes = min(perRegister<<doublings, mostLanes)
	for p.Lanes > perRegister && p.Lanes*p.ObjectBytes() > cachedObjectBytes {
		p.Lanes /= 2
	}
	count, isKnown := p.tripCount()
	if isKnown && count == 2*p.Lanes && count <= min(2*perRegister, mostLanes) {
		// One vector needs no loop, and its uniform operands no registers.
		p.Lanes = count
	}
	for isKnown && p.Lanes > 2 && p.Lanes/2 >= count {
		p.Lanes /= 2
	}
	p.narrow = min(p.Lanes, perRegister)
}

// innermostLoops returns those that run in lanes.
func (p *Plan) innermostLoops() (found []*ir.For) {
	p.Body.Walk(func(o ir.Op) bool {
		loop, isLoop := o.(*ir.For)
		if isLoop && !p.serial[loop] && prepared.IsTrueLoop(loop) && !loop.Body.Contains(prepared.IsTrueLoop) {
			found = append(found, loop)
		}
		return !isLoop || !p.serial[loop]
	})
	return found
}

// widestElement returns the size of the widest varying data. Masks and vectors of indexes count as 4 bytes.
func (p *Plan) widestElement() int64 {
	hasControlFlow := p.Body.Contains(func(o ir.Op) bool { return o.Regions() != nil })
	needsIndexes := anyAccess(p.Body, func(address ir.Value) bool {
		return p.accessOf(address) == scattered || p.shapes[address].guarded
	})
	widest := int64(1)
	if hasControlFlow || needsIndexes {
		widest = 4
	}
	var ops []ir.Op
	for _, loop := range p.innermostLoops() {
		ops = append(ops, ir.All[ir.Op](flow.Alone(loop))...)
	}
	if ops == nil {
		ops = ir.All[ir.Op](p.Body)
	}
	for _, o := range ops {
		if store, ok := o.(*ir.Store); ok && (p.shapes[store.Value].varying || !p.shapes[store.Address].isUniform()) {
			widest = max(widest, store.Value.Type().Size())
		} else if p.shapes[o].varying && (o.Type().Kind == ir.FloatKind || is[*ir.Load](o)) {
			widest = max(widest, o.Type().Size())
		}
	}
	return widest
}

// registersInFlight returns how many registers each value should take up.
func (p *Plan) registersInFlight() int {
	loops := p.innermostLoops()
	switch {
	case slices.ContainsFunc(loops, p.chasesPointers):
		return min(2*mostInFlight, int(mostPieces*p.widestElement()/p.machine.Bytes))
	case slices.ContainsFunc(loops, p.waitsForLibrary):
		return mostInFlight
	case slices.ContainsFunc(loops, p.wantsSeveralVectors):
		inFlight := mostInFlight
		for _, loop := range loops {
			inFlight = min(inFlight, p.machine.Registers/(p.vectorsHeld(loop)+1))
		}
		return inFlight
	case p.isOneLongChain() || p.CallsVectorMath() && len(loops) == 0:
		return 2
	case len(p.Reductions) > 0 && !p.isLong() && !p.scatters(p.Body):
		return min(mostInFlight, p.machine.Registers/min(2*len(p.Reductions)+2, len(p.Reductions)+4))
	case p.isMostlyCounting():
		return 2
	}
	return 1
}

// isMostlyCounting reports whether a body is so short that the loop's own instructions take much of its time.
func (p *Plan) isMostlyCounting() bool {
	const fewAccesses = 4
	return !p.isLean && !p.machine.HasMasks && p.IsStreaming() && p.accesses() <= fewAccesses
}

// isOneLongChain reports whether most of the body's arithmetic waits for the op before, for longer than a
// processor looks ahead.
func (p *Plan) isOneLongChain() bool {
	depths := map[ir.Value]int{}
	var longest, all int
	for _, o := range p.Body.Ops {
		for _, place := range o.Operands() {
			depths[o] = max(depths[o], depths[*place])
		}
		if p.shapes[o].varying && o.Type().Kind == ir.FloatKind && !is[*ir.Load](o) {
			depths[o]++
			longest = max(longest, depths[o])
			all++
		}
	}
	return longest >= longChain && all <= 2*longest
}

// chasesPointers reports whether each iteration of a loop gathers from where the one before has pointed, as a search
// does. That takes so long that it is worth spilling registers.
func (p *Plan) chasesPointers(loop *ir.For) bool {
	return p.recurrenceLatency(loop, true) > p.recurrenceLatency(loop, false)
}

// waitsForLibrary reports whether each iteration of a loop that refills its lanes has a call, which is slow and
// spills all registers anyway.
func (p *Plan) waitsForLibrary(loop *ir.For) bool {
	return p.refill != nil && loop.Body.Contains(isLibraryCall)
}

// wantsSeveralVectors reports whether a loop has latency to hide, or scalar work for vectors to share.
func (p *Plan) wantsSeveralVectors(loop *ir.For) bool {
	return p.isRecurrence(loop) || prepared.IsTrueLoop(loop) && !p.divergent[loop] && !p.scatters(loop.Body)
}

// scatters reports whether a region often gathers or scatters.
func (p *Plan) scatters(r *ir.Region) bool {
	return r.Contains(func(o ir.Op) bool {
		touched, isMemory := p.ReferenceOf(o)
		return isMemory && !is[*prepared.Update](o) && p.accessOf(touched.Address) == scattered && !p.isWalk(o)
	})
}

// vectorsHeld counts the vectors that stay in registers all through a loop.
func (p *Plan) vectorsHeld(loop *ir.For) int {
	held := map[ir.Value]bool{}
	isInvariant := p.invariantIn(loop)
	for _, r := range loop.Regions() {
		r.EachUse(func(user ir.Op, place *ir.Value) {
			isVaryingVariable := p.IsVariable(*place) && is[*ir.Load](user) && p.shapes[user].varying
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
	assigned := p.Variables.AssignedIn(flow.Alone(loop))
	written := p.WrittenBy(loop)
	// nil is the user of a region's result.
	changes := map[ir.Value]bool{nil: true}
	for _, o := range ir.All[ir.Op](flow.Alone(loop)) {
		operandChanges := prepared.AnyOperand(o, func(v ir.Value) bool { return changes[v] })
		changes[o] = !ir.IsPure(o) || is[*ir.If](o) || operandChanges
		if load, ok := o.(*ir.Load); ok && !changes[o] {
			read, isMemory := p.ReferenceOf(load)
			changes[o] = slices.Contains(assigned, load.Address) || isMemory && p.MayReadAny(read, written)
		}
	}
	return func(v ir.Value) bool { return !changes[v] }
}
