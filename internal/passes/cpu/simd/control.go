package simd

import (
	"slices"

	"accgo/internal/ir"
)

// emitter builds the code for one vector of iterations. Wherever it builds something that could fault
// or has an effect, at least one lane is active.
type emitter struct {
	*ir.Builder
	*Plan
	module *ir.Module
	// Lanes is the plan's, or fewer for the iterations that are left over.
	Lanes int64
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
	// memos holds the loads of inner loops that each lane need make only once.
	memos map[*ir.Load]memo
	// streaming is the store that is aligned and is to pass the caches by, or nil.
	streaming *ir.Store
	// masks belongs to the innermost loop, or is nil if its lanes keep together.
	masks *loopMasks
}

// loopMasks holds the addresses of the masks of a divergent loop.
type loopMasks struct {
	// running has the lanes that have not left the loop, and iterating those that have not left this iteration.
	running, iterating ir.Value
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
	switch o := o.(type) {
	case *ir.Load:
		s := e.shapes[o.Address]
		return !e.isVariable(o.Address) && (e.accessOf(o.Address) != consecutive || s.guarded || s.interleaved || !e.hasMaskedAccess(o.Type()))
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
			if e.branch(o); e.masks != nil && mayJump(o) {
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
		case *update:
			e.update(o)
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
	e.rememberLoads(o)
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
