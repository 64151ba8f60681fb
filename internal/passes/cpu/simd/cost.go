package simd

import (
	"math"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// Costs, where a plain scalar operation is 1 and a core does about two in a cycle.
const (
	vectorCost        = 1.3
	gatherLaneCost    = 3
	scatterLaneCost   = 4
	bundleLaneCost    = 1.5
	ticketCost        = 12
	divisionCost      = 8
	libraryCost       = 45
	vectorLibraryCost = 60
	updateCost        = 3
	tallyCost         = 6
	stallCost         = 60
	atomicCost        = 30
	branchCost        = 2
	// mispredictionCost is the average for a branch that differs between iterations.
	mispredictionCost = 3
	// startCost is for entering and leaving a vector loop.
	startCost = 24

	// usualTrips stands for a trip count that is not known.
	usualTrips = 64
	// usualWalks stands for how often a row is read from its table.
	usualWalks = 8
	// idleFactor allows for lanes that wait while others finish a loop.
	// More do where the loop has several ways out, or a length from a table, which mostly means that chance decides.
	idleFactor, chanceIdleFactor = 1.5, 2.5
	// refillIdleFactor is for lanes that wait only when no iterations are left.
	refillIdleFactor = 1.1
	// llvmGain is the guess for a plain inner loop that LLVM may vectorise by itself.
	llvmGain = 2.5
)

// price chooses the lanes, and compares the cost of a vector of iterations with that of scalar code.
func (p *Plan) price() {
	p.chooseLanes()
	p.findWidened()
	p.loadOffsets = map[carrier][]int64{}
	for _, load := range ir.All[*ir.Load](p.Body) {
		array := p.carrierOf(load.Address)
		p.loadOffsets[array] = append(p.loadOffsets[array], offsetOf(load.Address))
	}
	p.chooseSerialLoops()
	if len(p.serial) > 0 {
		p.chooseLanes()
	}
	// A serial loop costs the same either way, and its length is a guess. So where a search gains from the lanes, that
	// decides.
	skipsSerial := slices.ContainsFunc(p.innermostLoops(), p.chasesPointers)
	scalar := (&pricer{Plan: p, lanes: 1, skipsSerial: skipsSerial}).region(p.Body)
	p.compareWith(scalar, p.vectorCost(skipsSerial))
}

func (p *Plan) vectorCost(skipsSerial bool) float64 {
	return (&pricer{Plan: p, lanes: float64(p.Lanes), skipsSerial: skipsSerial}).region(p.Body)
}

// compareWith takes the costs of an iteration of scalar code, and of a vector of them.
func (p *Plan) compareWith(scalar, vector float64) {
	lanes := float64(p.Lanes)
	// busy is the average number of lanes that have an iteration.
	busy := lanes
	if count, isKnown := p.tripCount(); isKnown && count > 0 {
		busy = float64(count) / math.Ceil(float64(count)/lanes)
	}
	// Either loop pays 1 to count.
	p.Gain = busy * (scalar + 1) / (vector + 1)
	p.Saving = (scalar + 1) * (1 - 1/p.Gain)
	p.Fewest = min(int64(math.Ceil((vector+1)/(scalar+1))), p.Lanes)
	if len(p.serial) > 0 {
		// A few long iterations are better spread over the cores.
		p.Fewest = max(p.Fewest, p.Lanes/2)
	}
	oneRegister := startCost + vector*float64(p.narrow)/lanes
	p.breakEven = min(int64(math.Ceil(oneRegister/(scalar+1))), 2*p.narrow)
}

// chooseSerialLoops finds the divergent loops that cost less as scalar code.
func (p *Plan) chooseSerialLoops() {
	lanes := float64(p.Lanes)
	p.Body.Walk(func(o ir.Op) bool {
		loop, isLoop := o.(*ir.For)
		if !isLoop || !prepared.IsTrueLoop(loop) || !p.divergent[loop] || !p.maySerialize(loop) {
			return true
		}
		if lanes*(&pricer{Plan: p, lanes: 1}).loop(loop) < (&pricer{Plan: p, lanes: lanes}).loop(loop) {
			p.serial[loop] = true
		}
		return !p.serial[loop]
	})
}

// findWidened adds to the varying ops the guarded ones that are more than addresses, as in "i%d == 0".
func (p *Plan) findWidened() {
	p.widened = map[ir.Value]bool{}
	for _, o := range slices.Backward(ir.All[ir.Op](p.Body)) {
		p.widened[o] = p.widened[o] || p.shapes[o].varying
		for _, place := range o.Operands() {
			if p.shapes[*place].guarded && !prepared.IsAddressOf(o, place) && (p.widened[o] || is[*ir.Store](o)) {
				p.widened[*place] = true
			}
		}
	}
}

// pricer estimates the cost of some iterations that run together. With one lane it prices scalar code.
type pricer struct {
	*Plan
	lanes float64
	// isHoisted tells the invariants of the innermost loop, and hoisted is their cost, which is paid once.
	isHoisted func(ir.Value) bool
	hoisted   float64
	// skipsSerial leaves out the loops that run one lane at a time, but for the cost of starting them.
	skipsSerial bool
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
	if slices.ContainsFunc(o.Then.Ops, p.IsRare) {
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
	if flow.RunsOnce(o) {
		return p.region(o.Body)
	}
	if p.serial[o] && (p.lanes > 1 || p.skipsSerial) {
		return p.serialLoop(o)
	}
	inner := &pricer{Plan: p.Plan, lanes: p.lanes, isHoisted: p.invariantIn(o), skipsSerial: p.skipsSerial}
	each := 1 + inner.region(o.Condition) + inner.region(o.Body) + inner.region(o.Step)
	each = max(each, p.recurrenceLatency(o, p.lanes > 1))
	trips := tripsOf(o)
	gain, isConstruct := p.Gains[o]
	switch {
	case p.refill != nil && o == p.refill.loop:
		trips = p.refill.trips
		each *= refillIdleFactor
	case p.lanes > 1 && p.divergent[o]:
		each = p.idleFactorOf(o) * (each + branchCost + 2*p.registers(ir.Int))
	case p.lanes > 1:
	case gain > 1:
		return inner.hoisted + min(trips*each, startCost+trips*each/gain)
	case !isConstruct && trips >= usualTrips/4 && p.suitsLLVM(o):
		each /= llvmGain
	}
	return inner.hoisted + trips*each
}

func (p *pricer) serialLoop(loop *ir.For) float64 {
	each := 0.0
	if p.lanes > 1 {
		each = startCost
	}
	if !p.skipsSerial {
		each += (&pricer{Plan: p.Plan, lanes: 1}).loop(loop)
	}
	return each * p.lanes
}

func (p *pricer) idleFactorOf(loop *ir.For) float64 {
	breaks := 0
	loop.Body.Walk(func(o ir.Op) bool {
		if is[*ir.Break](o) {
			breaks++
		}
		return !is[*ir.For](o)
	})
	test, isTest := loop.Condition.Result.(*ir.Compare)
	hasOwnLength := isTest && p.comesFromMemory(test.Y)
	if breaks > 1 || hasOwnLength {
		// The more lanes there are, the longer the longest takes.
		return chanceIdleFactor + max(math.Log2(p.lanes)-2, 0)/2
	}
	return idleFactor
}

// comesFromMemory reports whether a value is computed from what each lane has loaded for itself.
func (p *Plan) comesFromMemory(v ir.Value) bool {
	seen := map[ir.Value]bool{}
	var comes func(ir.Value) bool
	comes = func(v ir.Value) bool {
		o, isOp := v.(ir.Op)
		if !isOp || seen[v] || !p.shapes[v].varying {
			return false
		}
		seen[v] = true
		if load, isLoad := o.(*ir.Load); isLoad {
			return !p.IsVariable(load.Address)
		}
		return prepared.AnyOperand(o, comes)
	}
	return comes(v)
}

// tripsOf guesses a trip count from a constant bound.
func tripsOf(loop *ir.For) float64 {
	test, ok := loop.Condition.Result.(*ir.Compare)
	if ok && (test.Operator == ir.Less || test.Operator == ir.LessEqual) {
		if bound, ok := ir.AsInt(test.Y); ok && bound > 0 {
			return float64(min(bound+1, 16*usualTrips))
		}
	}
	return usualTrips
}

// suitsLLVM reports whether a loop only maps arrays to arrays, along memory that the lanes would cross.
func (p *pricer) suitsLLVM(loop *ir.For) bool {
	isObstacle := func(o ir.Op) bool { return is[*ir.For](o) || is[*ir.Break](o) || isLibraryCall(o) }
	if p.isRecurrence(loop) || loop.Body.Contains(isObstacle) {
		return false
	}
	return slices.ContainsFunc(ir.All[*ir.Store](loop.Body), func(store *ir.Store) bool {
		return !p.IsVariable(store.Address) && p.accessOf(store.Address) == scattered
	})
}

// registers returns how many the lanes of a type fill.
func (p *pricer) registers(t *ir.Type) float64 {
	return max(1, p.lanes*float64(max(t.Size(), 4))/float64(p.machine.Bytes))
}

// op prices an op that has no regions.
func (p *pricer) op(o ir.Op) float64 {
	if b := p.bundleOf(o, int64(p.lanes)); b != nil {
		r, _ := p.ReferenceOf(o)
		width := float64(len(b.members))
		return bundleLaneCost*p.lanes/width + p.plainVector(r.Address.Type().Elem)*math.Log2(width)
	}
	switch o := o.(type) {
	case *prepared.Assumption:
		return branchCost
	case *ticket:
		return ticketCost * p.plainVector(ir.Int)
	case *ir.Load:
		if p.isWalk(o) && p.lanes > 1 {
			return branchCost + p.plainVector(o.Type()) + gatherLaneCost*p.lanes/usualWalks
		}
		return p.access(o.Address, o.Type(), gatherLaneCost)
	case *ir.Store:
		if group, isGrouped := p.groups[o]; isGrouped && p.lanes > 1 {
			return p.access(o.Address, o.Value.Type(), 0) * float64(1+len(group)) / 2
		}
		if p.lanes > 1 && p.isReadBack(o) {
			return stallCost * p.registers(o.Value.Type())
		}
		return p.access(o.Address, o.Value.Type(), scatterLaneCost)
	case *prepared.Update:
		each := float64(updateCost)
		if o.Tally != nil {
			each = tallyCost
		} else if o.Ordering != ir.NotAtomic {
			each = atomicCost
		}
		return each + (p.lanes-1)*(each+scatterLaneCost)
	}
	scalar, vector := p.arithmetic(o)
	if p.lanes == 1 || !p.widened[o] {
		return scalar
	}
	return vector
}

// isReadBack reports whether the next vector loads part of what a store has written, as in a red-black sweep that
// tests the colour. The load then waits until the store has reached the cache.
func (p *pricer) isReadBack(store *ir.Store) bool {
	if p.IsVariable(store.Address) || p.shapes[store.Address].interleaved || p.accessOf(store.Address) != consecutive {
		return false
	}
	return slices.ContainsFunc(p.loadOffsets[p.carrierOf(store.Address)], func(offset int64) bool {
		behind := offsetOf(store.Address) - offset
		return behind > 0 && behind < p.machine.Bytes
	})
}

// plainVector is the cost of one cheap instruction for each register that the lanes of a type fill.
func (p *pricer) plainVector(t *ir.Type) float64 { return vectorCost * p.registers(t) }

// vectorDivision is for a divider that takes 16 bytes at a time.
func (p *pricer) vectorDivision(t *ir.Type) float64 {
	return divisionCost * p.lanes * float64(t.Size()) / 16
}

// arithmetic returns the costs of computing a value for one lane, and for all.
func (p *pricer) arithmetic(o ir.Op) (scalar, vector float64) {
	plain := p.plainVector(o.Type())
	switch o := o.(type) {
	case *ir.GetMember, *ir.PtrStride:
		return 0.2, plain / 4
	case *ir.Cast:
		from, to := o.Value.Type(), o.Type()
		if to.Kind != ir.FloatKind && from.Kind != ir.FloatKind {
			return 0.1, plain / 4
		}
		if p.convertsByHalves(o) {
			return 1, 5 * plain
		}
		if !p.machine.HasMasks && (isLongInteger(to) || isLongInteger(from)) {
			// Only AVX-512 converts vectors of 64-bit integers.
			return 1, 3 * p.lanes
		}
	case *ir.Binary:
		return p.binary(o)
	case *ir.Intrinsic:
		return p.intrinsic(o)
	}
	return 1, plain
}

func (p *pricer) binary(o *ir.Binary) (scalar, vector float64) {
	t := o.Type()
	plain := p.plainVector(t)
	switch {
	case prepared.Divides(o):
		return p.division(o)
	case o.Operator == ir.Mul && isLongInteger(t) && p.widened[o] && !isPowerOfTwo(o.X) && !isPowerOfTwo(o.Y):
		return 1, 4 * plain
	case t.IsInteger() && !p.widened[o]:
		return 0.3, plain
	}
	return 1, plain
}

func (p *pricer) division(o *ir.Binary) (scalar, vector float64) {
	t := o.Type()
	switch {
	case t.Kind == ir.FloatKind:
		return divisionCost, p.vectorDivision(t)
	case prepared.IsPositive(o.Y) && isLongInteger(t) && !isPowerOfTwo(o.Y):
		return 4, 6 * p.lanes
	case prepared.IsPositive(o.Y):
		return 3, 6 * p.plainVector(t)
	case p.shapes[o.Y].isUniform():
		return 2 * divisionCost, divisionCost + 8*p.plainVector(t)
	}
	return 2 * divisionCost, 3 * p.vectorDivision(t)
}

func (p *pricer) intrinsic(o *ir.Intrinsic) (scalar, vector float64) {
	switch t := o.Type(); {
	case o.Name == "sqrt":
		return divisionCost, p.vectorDivision(t)
	case prepared.IsInstruction(o):
		return 1, p.plainVector(t)
	case hasVectorVersion(o, p.machine):
		return libraryCost, vectorLibraryCost * p.registers(t)
	}
	return libraryCost, (libraryCost + scatterLaneCost) * p.lanes
}

// access prices a load or a store. laneCost is for each lane that must go by itself.
func (p *pricer) access(address ir.Value, t *ir.Type, laneCost float64) float64 {
	switch kind := p.accessOf(address); {
	case p.IsVariable(address):
		return 0
	case p.lanes == 1 || kind == single:
		return 1
	case kind == scattered || kind == spaced && laneCost == scatterLaneCost:
		return laneCost * p.lanes
	case kind == spaced:
		return p.plainVector(t) * float64(p.shapes[address].stride/t.Size())
	case p.shapes[address].guarded:
		return 3*branchCost + p.plainVector(t)
	}
	return p.plainVector(t)
}
