package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// emitter builds the code for one vector of iterations. Wherever it builds something that could fault
// or has an effect, at least one lane is active.
type emitter struct {
	*ir.Builder
	*Plan
	module *ir.Module
	// scalars holds the base of each value that is not varying, and guards the test of a guarded one.
	scalars, guards map[ir.Value]ir.Value
	// vectors holds those that have been built and are visible, in the order of built.
	vectors map[ir.Value]ir.Value
	built   []ir.Value
	slots   map[slotKey]ir.Value
	// storage receives the Allocas.
	storage *ir.Builder

	// mask is the active lanes, and whole the lanes that have an iteration. nil means all.
	mask, whole ir.Value
	// waiting holds the variables that inactive lanes will read.
	waiting *set
	// masks belongs to the innermost loop, or is nil if its lanes keep together.
	masks *loopMasks
}

// loopMasks holds the addresses of the masks of a divergent loop.
type loopMasks struct {
	// running has the lanes that have not left the loop, and iterating those that have not left this iteration.
	running, iterating ir.Value
}

// Emit builds the iterations from first up to end of the plan's dimension. counters has the values of the
// other dimensions' counters. scalar builds a range of iterations that is too short for a vector.
func (p *Plan) Emit(b *ir.Builder, module *ir.Module, counters []ir.Value, first, end ir.Value, scalar func(first, end ir.Value)) {
	e := &emitter{
		Builder: &ir.Builder{Region: &ir.Region{}, At: b.At}, Plan: p, module: module, storage: &ir.Builder{Region: &ir.Region{}, At: b.At},
		scalars: map[ir.Value]ir.Value{}, guards: map[ir.Value]ir.Value{}, vectors: map[ir.Value]ir.Value{}, slots: map[slotKey]ir.Value{},
	}
	for i, counter := range counters {
		e.scalars[p.region.Params[i]] = counter
	}
	e.Append(p.invariants.Clone(e.scalars).Ops...)
	e.placeObjects()
	for _, r := range p.reductions {
		identity := recipe.Identity(e.Builder, r.Operator, r.lanes.Type().Elem)
		e.Store(e.Splat(identity, p.Lanes), e.slot(r.lanes, vectorSlot))
	}
	rest := e.iterations(first, end)
	for _, r := range p.reductions {
		e.finishReduction(r)
	}
	slots := map[ir.Value]bool{}
	for _, slot := range e.slots {
		slots[slot] = true
	}
	e.Region.Ops, e.Region.Result = append(e.storage.Region.Ops, e.Region.Ops...), rest
	removeUnreadSlots(e.Region, slots)
	b.Append(e.Region.Ops...)
	if p.leavesRest() {
		scalar(rest, end)
	}
}

// leavesRest reports whether the last few iterations are worth a scalar copy of the body. With vector
// math they are not, so that an element's result does not depend on where it stands.
func (p *Plan) leavesRest() bool {
	return p.Fewest > 3 && p.isLong() && !p.region.Contains(func(o ir.Op) bool {
		return is[*ir.Intrinsic](o) && hasVectorVersion(o.(*ir.Intrinsic), p.machine)
	})
}

// isLong reports whether the body is so long that masking all of it costs less than compiling it twice.
func (p *Plan) isLong() bool {
	return p.region.Contains(func(o ir.Op) bool {
		return is[*ir.For](o) || is[*ir.Intrinsic](o) && !instructions[o.(*ir.Intrinsic).Name]
	})
}

// iterations builds the loop over vectors, and returns the first iteration that it leaves.
func (e *emitter) iterations(first, end ir.Value) ir.Value {
	next := e.Slot(first)
	left := func() ir.Value { return e.Exact(ir.Sub, end, e.Load(next)) }
	loop := func(fewest int64, body func()) {
		e.While(func() ir.Value { return e.Compare(ir.GreaterEqual, left(), ir.Index(fewest)) }, body,
			func() { e.Store(e.Exact(ir.Add, e.Load(next), ir.Index(e.Lanes)), next) }).AsWritten = true
	}
	masked := func() {
		count := e.Convert(e.Smaller(left(), ir.Index(e.Lanes)), ir.Int)
		e.vectorOfIterations(e.Load(next), e.Compare(ir.Less, e.laneNumbers(ir.Int), e.Splat(count, e.Lanes)))
	}
	switch {
	case e.leavesRest():
		loop(e.Fewest, masked)
	case e.isLong():
		loop(1, masked)
	default:
		loop(e.Lanes, func() { e.vectorOfIterations(e.Load(next), nil) })
		e.If(e.Compare(ir.Greater, left(), ir.Index(0)), masked, nil)
	}
	return e.Load(next)
}

func (e *emitter) vectorOfIterations(iteration, mask ir.Value) {
	e.scoped(func() {
		d, counter := e.Plan.source.Dimensions[e.Dimension], e.region.Params[e.Dimension]
		value := e.CounterAt(d, iteration)
		switch {
		case e.shapes[counter].varying:
			e.setVector(counter, e.advanceLanes(value, e.Binary(ir.Mul, e.laneNumbers(ir.Long), e.Splat(d.Step, e.Lanes))))
		case counter.Type().Kind == ir.PointerKind:
			e.scalars[counter] = value
		default:
			e.scalars[counter] = e.Exact(ir.Add, e.Convert(d.First, ir.Long), e.Exact(ir.Mul, iteration, d.Step))
		}
		e.mask, e.whole, e.waiting = mask, mask, e.accumulators()
		e.ops(e.region.Ops)
	})
}

// finishReduction combines the lanes in a fixed order.
func (e *emitter) finishReduction(r accumulator) {
	operator, partial := r.Operator, e.Load(e.slot(r.lanes, vectorSlot))
	if operator == ir.Add && partial.Type().Elem.Kind == ir.BoolKind {
		operator = ir.LogicalOr
	}
	for half := e.Lanes / 2; half > 0; half /= 2 {
		partial = recipe.Combine(e.Builder, operator, e.Slice(partial, 0, half), e.Slice(partial, half, half))
	}
	e.Store(recipe.Combine(e.Builder, operator, e.Load(r.Address), e.Extract(partial, ir.Index(0))), r.Address)
}

// scoped builds code after which the vectors made in it, and its mask, are no longer valid.
func (e *emitter) scoped(build func()) {
	visible, mask, waiting := len(e.built), e.mask, e.waiting
	build()
	for _, v := range e.built[visible:] {
		delete(e.vectors, v)
	}
	e.built, e.mask, e.waiting = e.built[:visible], mask, waiting
}

func (e *emitter) block(build func()) *ir.Region { return e.Block(func() { e.scoped(build) }) }

func (e *emitter) allOr(mask ir.Value) ir.Value {
	if mask == nil {
		return e.Splat(ir.Truth(true), e.Lanes)
	}
	return mask
}

// activeAnd is a select, not an "and", because a condition can be undefined in inactive lanes.
func (e *emitter) activeAnd(condition ir.Value) ir.Value {
	if e.mask == nil {
		return condition
	}
	return e.Select(e.mask, condition, e.Splat(ir.Truth(false), e.Lanes))
}

func (e *emitter) inverted(mask ir.Value) ir.Value { return e.Binary(ir.Xor, mask, e.allOr(nil)) }

func (e *emitter) bitsOf(mask ir.Value) ir.Value {
	return ir.Emit(e.Builder, ir.Size, &ir.MaskBits{Mask: mask})
}

func (e *emitter) anyOf(mask ir.Value) ir.Value { return e.Convert(e.bitsOf(mask), ir.Bool) }

// under builds ops for the lanes of a mask, behind a test that there are any unless none is needed.
func (e *emitter) under(mask ir.Value, ops []ir.Op) {
	build := func() {
		e.mask = mask
		e.ops(ops)
	}
	if len(ops) > mostSpeculated || slices.ContainsFunc(ops, e.needsActiveLane) {
		ir.Do(e.Builder, &ir.If{Condition: e.anyOf(mask), Then: e.block(build)})
	} else if len(ops) > 0 {
		e.scoped(build)
	}
}

func (e *emitter) needsActiveLane(o ir.Op) bool {
	isMasked := func(address ir.Value) bool {
		return e.isVariable(address) || e.accessOf(address) == consecutive && !e.shapes[address].guarded && !e.shapes[address].interleaved
	}
	switch o := o.(type) {
	case *ir.Load:
		return !isMasked(o.Address)
	case *ir.Store:
		return !isMasked(o.Address)
	case *ir.Break, *ir.Continue:
		return false
	}
	return !e.isHarmless(o)
}

func (e *emitter) ops(ops []ir.Op) {
	for i, o := range ops {
		e.At = o.Pos()
		switch o := o.(type) {
		case *ir.If:
			e.branch(o)
			if whole := (&ir.Region{Ops: ops[i : i+1]}); e.masks != nil && (hasJump[*ir.Break](whole) || hasJump[*ir.Continue](whole)) {
				e.under(e.activeAnd(e.Load(e.masks.iterating)), ops[i+1:])
				return
			}
		case *ir.For:
			e.loop(o)
		case *ir.Break, *ir.Continue:
			e.jump(o)
		case *ir.Load:
			e.load(o)
		case *ir.Store:
			e.store(o)
		default:
			e.compute(o)
		}
	}
}

func (e *emitter) branch(o *ir.If) {
	if e.shapes[o.Condition].isUniform() {
		ir.Do(e.Builder, &ir.If{Condition: e.scalar(o.Condition), Then: e.block(func() { e.ops(o.Then.Ops) }), Else: e.block(func() { e.ops(o.Else.Ops) })})
		return
	}
	condition, waiting := e.vector(o.Condition), e.waiting
	e.waiting = waiting.union(e.live.entry[o.Else])
	e.under(e.activeAnd(condition), o.Then.Ops)
	e.waiting = waiting.union(e.live.after[o])
	e.under(e.activeAnd(e.inverted(condition)), o.Else.Ops)
	e.waiting = waiting
}

func (e *emitter) jump(o ir.Op) {
	if e.masks == nil {
		e.Append(ir.CloneOp(o, e.scalars))
		return
	}
	retire := func(slot ir.Value) { e.Store(e.Binary(ir.And, e.Load(slot), e.inverted(e.mask)), slot) }
	if retire(e.masks.iterating); is[*ir.Break](o) {
		retire(e.masks.running)
	}
}

func (e *emitter) loop(o *ir.For) {
	defer func(outer *loopMasks) { e.masks = outer }(e.masks)
	if e.masks = nil; e.divergent[o] {
		e.scoped(func() { e.divergentLoop(o) })
		return
	}
	condition := e.block(func() {
		e.ops(o.Condition.Ops)
		e.Region.Result = e.scalar(o.Condition.Result)
	})
	ir.Do(e.Builder, &ir.For{
		BodyFirst: o.BodyFirst, Condition: condition, Body: e.block(func() { e.ops(o.Body.Ops) }), Step: e.block(func() { e.ops(o.Step.Ops) }),
		AsWritten: tripsOf(o) >= usualTrips/2,
	})
}

// divergentLoop runs until its last lane has left.
func (e *emitter) divergentLoop(o *ir.For) {
	masks := &loopMasks{running: e.Slot(e.allOr(e.mask)), iterating: e.Slot(e.allOr(e.mask))}
	e.masks, e.waiting = masks, e.waiting.union(e.live.after[o])
	stopIfIdle := func() {
		e.If(e.Not(e.anyOf(e.mask)), func() { ir.Do(e.Builder, &ir.Break{}) }, nil)
	}
	test := func() {
		e.ops(o.Condition.Ops)
		e.mask = e.activeAnd(e.vector(o.Condition.Result))
		e.Store(e.mask, masks.running)
		stopIfIdle()
	}
	body := func() {
		if hasJump[*ir.Continue](o.Body) {
			e.waiting = e.waiting.union(e.live.entry[o.Step])
		}
		e.Store(e.mask, masks.iterating)
		e.ops(o.Body.Ops)
	}
	iteration := e.block(func() {
		if e.mask = e.Load(masks.running); !o.BodyFirst {
			test()
		}
		if e.scoped(body); isOnce(o) {
			return
		}
		if e.mask = e.Load(masks.running); hasJump[*ir.Break](o.Body) {
			stopIfIdle()
		}
		if e.ops(o.Step.Ops); o.BodyFirst {
			test()
		}
	})
	if isOnce(o) {
		e.Append(iteration.Ops...)
	} else {
		ir.Do(e.Builder, &ir.For{Condition: &ir.Region{Result: ir.Truth(true)}, Body: iteration, Step: &ir.Region{}, AsWritten: true})
	}
}
