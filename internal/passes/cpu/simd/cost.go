package simd

import (
	"math"
	"math/bits"
	"slices"

	"accgo/internal/ir"
)

// Costs, where a plain scalar operation is 1 and a core does about two in a cycle.
const (
	vectorCost      = 1.3
	gatherLaneCost  = 3
	scatterLaneCost = 4
	divisionCost    = 8
	libraryCost     = 60
	updateCost      = 3
	atomicCost      = 30
	branchCost      = 2
	// mispredictionCost is the average for a branch that differs between iterations.
	mispredictionCost = 3
	// latencyCost is the least for an iteration that needs a floating-point result of the one before.
	latencyCost = 8
	// startCost is for entering and leaving a vector loop.
	startCost = 24

	// usualTrips stands for a trip count that is not known.
	usualTrips = 64
	// idleFactor allows for lanes that wait while others finish a loop.
	idleFactor = 1.5
	// llvmGain is the guess for a plain inner loop that LLVM may vectorise by itself.
	llvmGain = 2.5
)

const (
	mostLanes    = 64
	mostInFlight = 4
	longChain    = 16
)

func (p *Plan) price() {
	p.Lanes = p.chooseLanes()
	p.findWidened()
	scalar := (&pricer{Plan: p, lanes: 1}).region(p.region)
	vector := (&pricer{Plan: p, lanes: float64(p.Lanes)}).region(p.region)
	busy := float64(p.Lanes)
	if count, ok := ir.AsInt(p.source.Dimensions[p.Dimension].Count); ok && count > 0 {
		busy = float64(count) / math.Ceil(float64(count)/busy)
	}
	p.Gain = busy * (scalar + 1) / (vector + 1)
	p.Fewest = min(int64(math.Ceil((vector+1)/(scalar+1))), p.Lanes)
	p.breakEven = min(int64(math.Ceil((startCost+vector*float64(p.narrow)/float64(p.Lanes))/(scalar+1))), 2*p.narrow)
}

// findWidened adds to the varying ops the guarded ones that are more than addresses, as in "i%d == 0".
func (p *Plan) findWidened() {
	p.widened = map[ir.Value]bool{}
	for _, o := range slices.Backward(ir.All[ir.Op](p.region)) {
		p.widened[o] = p.widened[o] || p.shapes[o].varying
		for _, place := range o.Operands() {
			if p.shapes[*place].guarded && !isAddressOf(o, place) && (p.widened[o] || is[*ir.Store](o)) {
				p.widened[*place] = true
			}
		}
	}
}

// chooseLanes fills a register with the widest data, and takes several where there is latency to hide
// and there are registers to spare.
func (p *Plan) chooseLanes() int64 {
	widest := int64(1)
	if p.region.Contains(func(o ir.Op) bool { return o.Regions() != nil }) || anyAccess(p.region, func(address ir.Value) bool {
		return p.accessOf(address) == scattered || p.shapes[address].guarded
	}) {
		widest = 4
	}
	p.region.Walk(func(o ir.Op) bool {
		if store, ok := o.(*ir.Store); ok && p.shapes[store.Value].varying {
			widest = max(widest, store.Value.Type().Size())
		} else if p.shapes[o].varying && (o.Type().Kind == ir.FloatKind || is[*ir.Load](o)) {
			widest = max(widest, o.Type().Size())
		}
		return true
	})
	inFlight := 1
	if len(p.reductions) > 0 && !p.isLong() && !p.scatters(p.region) {
		inFlight = min(mostInFlight, p.machine.Registers/(2*len(p.reductions)+2))
	}
	if p.isOneLongChain() {
		inFlight = 2
	}
	if loops := ir.All[*ir.For](p.region); slices.ContainsFunc(loops, p.wantsSeveralVectors) {
		inFlight = mostInFlight
		for _, loop := range loops {
			inFlight = min(inFlight, p.machine.Registers/(p.vectorsHeld(loop)+2))
		}
	}
	lanes := min(p.machine.Bytes/widest<<(bits.Len(uint(max(inFlight, 1)))-1), mostLanes)
	count, isKnown := ir.AsInt(p.source.Dimensions[p.Dimension].Count)
	for isKnown && lanes > 2 && lanes/2 >= count {
		lanes /= 2
	}
	p.narrow = min(lanes, p.machine.Bytes/widest)
	return lanes
}

// isOneLongChain reports whether most of the body's arithmetic waits for the op before, for longer than a
// processor looks ahead.
func (p *Plan) isOneLongChain() bool {
	depths, longest, all := map[ir.Value]int{}, 0, 0
	for _, o := range p.region.Ops {
		for _, place := range o.Operands() {
			depths[o] = max(depths[o], depths[*place])
		}
		if p.shapes[o].varying && o.Type().Kind == ir.FloatKind && !is[*ir.Load](o) {
			depths[o]++
			longest, all = max(longest, depths[o]), all+1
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
	return !isOnce(loop) && slices.ContainsFunc(p.assignedIn(loop.Regions()...), func(variable ir.Value) bool {
		return variable.Type().Elem.Kind == ir.FloatKind && p.live.entry[loop.Body].has(p.numbers[variable])
	})
}

// vectorsHeld counts the vectors that stay in registers all through a loop.
func (p *Plan) vectorsHeld(loop *ir.For) int {
	held := map[ir.Value]bool{}
	invariant := p.invariantIn(loop)
	for _, r := range loop.Regions() {
		r.EachUse(func(user ir.Op, place *ir.Value) {
			if p.isVariable(*place) && is[*ir.Load](user) && p.shapes[user].varying || p.shapes[*place].varying && invariant(*place) && !invariant(user) {
				held[*place] = true
			}
		})
	}
	return len(held)
}

// invariantIn returns a test for the values that are the same in each iteration of a loop.
func (p *Plan) invariantIn(loop *ir.For) func(ir.Value) bool {
	whole := &ir.Region{Ops: []ir.Op{loop}}
	assigned := p.assignedIn(whole)
	written := p.writtenBy(loop)
	changes := map[ir.Value]bool{nil: true}
	whole.Walk(func(o ir.Op) bool {
		changes[o] = !ir.IsPure(o) || is[*ir.If](o) || slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return changes[*place] })
		if load, ok := o.(*ir.Load); ok {
			read, isMemory := p.referenceOf(load)
			changes[o] = changes[o] || slices.Contains(assigned, load.Address) ||
				isMemory && slices.ContainsFunc(written, func(other reference) bool { return p.mayOverlap(read, other) })
		}
		return true
	})
	return func(v ir.Value) bool { return !changes[v] }
}

// pricer estimates the cost of some iterations that run together. With one lane it prices scalar code.
type pricer struct {
	*Plan
	lanes float64
	// isHoisted is that of the innermost loop, and hoisted the cost of what it says so of.
	isHoisted func(ir.Value) bool
	hoisted   float64
}

func (p *pricer) region(r *ir.Region) (total float64) {
	for _, o := range r.Ops {
		switch o := o.(type) {
		case *ir.If:
			total += p.branch(o)
		case *ir.For:
			total += p.loop(o)
		default:
			if cost := p.op(o); p.isHoisted != nil && p.isHoisted(o) {
				p.hoisted += cost
			} else {
				total += cost
			}
		}
	}
	return total
}

func (p *pricer) branch(o *ir.If) float64 {
	if slices.ContainsFunc(o.Then.Ops, p.isRare) {
		return branchCost
	}
	arms := p.region(o.Then) + p.region(o.Else)
	switch {
	case p.shapes[o.Condition].isUniform():
		return branchCost + arms/2
	case p.lanes == 1:
		return branchCost + mispredictionCost + arms/2
	}
	return branchCost + 2*p.registers(ir.Int) + arms
}

func (p *pricer) loop(o *ir.For) float64 {
	if isOnce(o) {
		return p.region(o.Body)
	}
	inner := &pricer{Plan: p.Plan, lanes: p.lanes, isHoisted: p.invariantIn(o)}
	each := 1 + inner.region(o.Condition) + inner.region(o.Body) + inner.region(o.Step)
	if p.isRecurrence(o) {
		each = max(each, latencyCost)
	}
	trips := tripsOf(o)
	gain, isConstruct := p.gains[o]
	switch {
	case p.lanes > 1 && p.divergent[o]:
		each = idleFactor * (each + branchCost + 2*p.registers(ir.Int))
	case p.lanes > 1:
	case gain > 1:
		return inner.hoisted + min(trips*each, startCost+trips*each/gain)
	case !isConstruct && trips >= usualTrips/4 && p.suitsLLVM(o):
		each /= llvmGain
	}
	return inner.hoisted + trips*each
}

// tripsOf guesses a trip count from a constant bound.
func tripsOf(loop *ir.For) float64 {
	if test, ok := loop.Condition.Result.(*ir.Compare); ok && (test.Operator == ir.Less || test.Operator == ir.LessEqual) {
		if bound, ok := ir.AsInt(test.Y); ok && bound > 0 {
			return float64(min(bound+1, 16*usualTrips))
		}
	}
	return usualTrips
}

// suitsLLVM reports whether a loop only maps arrays to arrays, along memory that the lanes would cross.
func (p *pricer) suitsLLVM(loop *ir.For) bool {
	scatters := false
	plain := !p.isRecurrence(loop) && !loop.Body.Contains(func(o ir.Op) bool {
		if store, ok := o.(*ir.Store); ok && !p.isVariable(store.Address) {
			scatters = scatters || p.accessOf(store.Address) == scattered
		}
		return is[*ir.For](o) || is[*ir.Break](o) || is[*ir.Intrinsic](o) && !instructions[o.(*ir.Intrinsic).Name]
	})
	return plain && scatters
}

// registers returns how many the lanes of a type fill.
func (p *pricer) registers(t *ir.Type) float64 {
	return max(1, p.lanes*float64(max(t.Size(), 4))/float64(p.machine.Bytes))
}

func (p *pricer) op(o ir.Op) float64 {
	t := o.Type()
	scalar, vector := 1.0, vectorCost*p.registers(t)
	// A divider takes 16 bytes at a time.
	dividing := divisionCost * p.lanes * float64(t.Size()) / 16
	switch o := o.(type) {
	case *ir.Load:
		return p.access(o.Address, t, gatherLaneCost)
	case *ir.Store:
		if group, isGrouped := p.groups[o]; isGrouped && p.lanes > 1 {
			return p.access(o.Address, o.Value.Type(), 0) * float64(1+len(group)) / 2
		}
		return p.access(o.Address, o.Value.Type(), scatterLaneCost)
	case *update:
		if scalar = updateCost; o.Ordering != ir.NotAtomic {
			scalar = atomicCost
		}
		return scalar + (p.lanes-1)*(scalar+scatterLaneCost)
	case *ir.GetMember, *ir.PtrStride:
		scalar, vector = 0.2, vector/4
	case *ir.Cast:
		if t.Kind != ir.FloatKind && o.Value.Type().Kind != ir.FloatKind {
			scalar, vector = 0.1, vector/4
		} else if !p.machine.HasMasks && (isLongInteger(t) || isLongInteger(o.Value.Type())) {
			vector = 3 * p.lanes
		}
	case *ir.Binary:
		switch {
		case divides(o) && t.Kind == ir.FloatKind:
			scalar, vector = divisionCost, dividing
		case divides(o) && isPositive(o.Y) && isLongInteger(t) && !isPowerOfTwo(o.Y):
			scalar, vector = 4, 6*p.lanes
		case divides(o) && isPositive(o.Y):
			scalar, vector = 3, 6*vector
		case divides(o) && p.shapes[o.Y].isUniform():
			scalar, vector = 2*divisionCost, divisionCost+8*vector
		case divides(o):
			scalar, vector = 2*divisionCost, 3*dividing
		case o.Operator == ir.Mul && isLongInteger(t) && p.widened[o] && !isPowerOfTwo(o.X) && !isPowerOfTwo(o.Y):
			vector *= 4
		case t.IsInteger() && !p.widened[o]:
			scalar = 0.3
		}
	case *ir.Intrinsic:
		switch {
		case o.Name == "sqrt":
			scalar, vector = divisionCost, dividing
		case instructions[o.Name]:
		case hasVectorVersion(o, p.machine):
			scalar, vector = libraryCost, libraryCost*p.registers(t)
		default:
			scalar, vector = libraryCost, (libraryCost+scatterLaneCost)*p.lanes
		}
	}
	if p.lanes == 1 || !p.widened[o] {
		return scalar
	}
	return vector
}

func isLongInteger(t *ir.Type) bool { return t.IsInteger() && t.Size() == 8 }

func isPowerOfTwo(v ir.Value) bool {
	n, ok := ir.AsInt(v)
	return ok && n&(n-1) == 0
}

func (p *pricer) access(address ir.Value, t *ir.Type, laneCost float64) float64 {
	switch kind := p.accessOf(address); {
	case p.isVariable(address):
		return 0
	case p.lanes == 1 || kind == single:
		return 1
	case kind == scattered || kind == spaced && laneCost == scatterLaneCost:
		return laneCost * p.lanes
	case kind == spaced:
		return vectorCost * p.registers(t) * float64(p.shapes[address].stride/t.Size())
	case p.shapes[address].guarded:
		return 3*branchCost + vectorCost*p.registers(t)
	}
	return vectorCost * p.registers(t)
}
