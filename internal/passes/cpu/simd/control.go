package simd

import (
	"maps"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
	"accgo/internal/source"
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
	// vectors holds each value's vector, if one has been built and is in scope. built lists its keys in order.
	vectors map[ir.Value]ir.Value
	built   []ir.Value
	// swapped gives some of the vectors that have been built with their lanes in another order.
	swapped map[ir.Value]ir.Value
	// indexes holds the parts of addresses that have been taken out of vectors, and are in scope.
	indexes map[laneIndexes]func(int64) ir.Value
	slots   map[slotKey]ir.Value
	// storage receives the Allocas.
	storage *ir.Builder

	// next is the address of the first iteration that has not run, and end the first that is not to.
	next, end ir.Value
	// first is the iteration of the running vector's first lane.
	first ir.Value
	// mask is the active lanes, and whole the lanes that have an iteration. nil means all.
	mask, whole ir.Value
	// preserved holds the variables that inactive lanes will read, so that a store must leave their lanes alone.
	preserved flow.Set
	// memos holds the loads of inner loops that each lane need make only once.
	memos  map[*ir.Load]memo
	tables map[*ir.Load]table
	// tableMemory holds the vectors of all the tables.
	tableMemory ir.Value
	// streaming is the store that is aligned and is to pass the caches by, or nil.
	streaming *ir.Store
	// masks belongs to the innermost loop, or is nil if its lanes keep together.
	masks *loopMasks
}

func newEmitter(p *Plan, module *ir.Module, at source.Pos) *emitter {
	return &emitter{
		Builder: ir.NewBuilder(at),
		Plan:    p,
		module:  module,
		Lanes:   p.Lanes,
		scalars: map[ir.Value]ir.Value{},
		guards:  map[ir.Value]ir.Value{},
		vectors: map[ir.Value]ir.Value{},
		swapped: map[ir.Value]ir.Value{},
		slots:   map[slotKey]ir.Value{},
		storage: ir.NewBuilder(at),
		memos:   map[*ir.Load]memo{},
		indexes: map[laneIndexes]func(int64) ir.Value{},
		tables:  map[*ir.Load]table{},
	}
}

// loopMasks holds the addresses of the masks of a divergent loop.
type loopMasks struct {
	// running has the lanes that have not left the loop, and iterating those that have not left this iteration.
	running, iterating ir.Value
}

// scoped builds code after which the vectors made in it, and its mask, are no longer valid.
func (e *emitter) scoped(build func()) {
	visible := len(e.built)
	mask, preserved, indexes := e.mask, e.preserved, e.indexes
	e.indexes = maps.Clone(indexes)
	build()
	for _, v := range e.built[visible:] {
		delete(e.vectors, v)
	}
	e.built = e.built[:visible]
	e.mask, e.preserved, e.indexes = mask, preserved, indexes
}

func (e *emitter) block(build func()) *ir.Region { return e.Block(func() { e.scoped(build) }) }

func (e *emitter) blockOf(r *ir.Region) *ir.Region { return e.block(func() { e.ops(r.Ops) }) }

func (e *emitter) allLanes() ir.Value { return e.Splat(ir.Truth(true), e.Lanes) }

// activeLanes returns the mask as a value, even where all lanes are active.
func (e *emitter) activeLanes() ir.Value {
	if e.mask == nil {
		return e.allLanes()
	}
	return e.mask
}

// activeAnd is a select, not an "and", because a condition can be undefined in inactive lanes.
func (e *emitter) activeAnd(condition ir.Value) ir.Value {
	if e.mask == nil {
		return condition
	}
	return e.Select(e.mask, condition, e.Splat(ir.Truth(false), e.Lanes))
}

func (e *emitter) inverted(mask ir.Value) ir.Value { return e.Binary(ir.Xor, mask, e.allLanes()) }

func (e *emitter) bitsOf(mask ir.Value) ir.Value {
	return ir.Emit(e.Builder, ir.Size, &ir.MaskBits{Mask: mask})
}

func (e *emitter) anyOf(mask ir.Value) ir.Value { return e.Convert(e.bitsOf(mask), ir.Bool) }

// underMask builds ops for the lanes of a mask, behind a test that there are any unless none is needed.
func (e *emitter) underMask(mask ir.Value, ops []ir.Op) {
	build := func() {
		e.mask = mask
		e.ops(ops)
	}
	if len(ops) > prepared.MostSpeculated || slices.ContainsFunc(ops, e.needsActiveLane) {
		ir.Do(e.Builder, &ir.If{Condition: e.anyOf(mask), Then: e.block(build)})
	} else if len(ops) > 0 {
		e.scoped(build)
	}
}

// needsActiveLane reports whether an op could fault, or waste much time, if no lane were active.
func (e *emitter) needsActiveLane(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Load:
		s := e.shapes[o.Address]
		isAlongMemory := e.accessOf(o.Address) == consecutive && !s.guarded && !s.interleaved
		isOneMaskedLoad := isAlongMemory && e.hasMaskedAccess(o.Type())
		return !e.IsVariable(o.Address) && !isOneMaskedLoad
	case *ir.Break, *ir.Continue:
		return false
	}
	return !e.IsSpeculable(o)
}

func (e *emitter) ops(ops []ir.Op) {
	for i, o := range ops {
		e.At = o.Pos()
		switch o := o.(type) {
		case *ir.If:
			e.branch(o)
			if e.masks != nil && canonical.MayJump(o) {
				// The rest is for the lanes that did not jump.
				e.underMask(e.activeAnd(e.Load(e.masks.iterating)), ops[i+1:])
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
		case *prepared.Update:
			e.update(o)
		case *prepared.Assumption:
			e.assume(o)
		case *ticket:
			e.setVector(o, e.takeTickets())
		default:
			e.compute(o)
			e.prefetchColumn(o)
		}
	}
}

// branch keeps a uniform branch as it is. Of any other, it runs each arm under a mask.
func (e *emitter) branch(o *ir.If) {
	if e.shapes[o.Condition].isUniform() {
		ir.Do(e.Builder, &ir.If{Condition: e.scalar(o.Condition), Then: e.blockOf(o.Then), Else: e.blockOf(o.Else)})
		return
	}
	condition := e.vector(o.Condition)
	outer := e.preserved
	e.preserved = outer.Union(e.live.Entry[o.Else])
	e.underMask(e.activeAnd(condition), o.Then.Ops)
	e.preserved = outer.Union(e.live.After[o])
	e.underMask(e.activeAnd(e.inverted(condition)), o.Else.Ops)
	e.preserved = outer
}

// jump builds a Break or a Continue. In a divergent loop, that only takes the active lanes out of the loop's masks.
func (e *emitter) jump(o ir.Op) {
	if e.masks == nil {
		e.Append(ir.CloneOp(o, e.scalars))
		return
	}
	retire := func(slot ir.Value) { e.Store(e.Binary(ir.And, e.Load(slot), e.inverted(e.mask)), slot) }
	retire(e.masks.iterating)
	if is[*ir.Break](o) {
		retire(e.masks.running)
	}
}

func (e *emitter) loop(o *ir.For) {
	defer func(outer *loopMasks) { e.masks = outer }(e.masks)
	if e.serial[o] {
		e.scoped(func() { e.serialLoop(o) })
		return
	}
	e.rememberLoads(o)
	e.startTables(o)
	e.masks = nil
	if e.divergent[o] {
		e.scoped(func() { e.divergentLoop(o) })
		return
	}
	condition := e.block(func() {
		e.ops(o.Condition.Ops)
		e.Region.Result = e.scalar(o.Condition.Result)
	})
	ir.Do(e.Builder, &ir.For{
		BodyFirst: o.BodyFirst,
		Condition: condition,
		Body:      e.blockOf(o.Body),
		Step:      e.blockOf(o.Step),
		AsWritten: tripsOf(o) >= usualTrips/2,
	})
}

// divergentLoop runs until its last lane has left.
func (e *emitter) divergentLoop(o *ir.For) {
	e.masks = &loopMasks{running: e.Slot(e.activeLanes()), iterating: e.Slot(e.activeLanes())}
	e.preserved = e.preserved.Union(e.live.After[o])
	iteration := e.block(func() { e.divergentIteration(o) })
	if flow.RunsOnce(o) {
		e.Append(iteration.Ops...)
		return
	}
	always := &ir.Region{Result: ir.Truth(true)}
	ir.Do(e.Builder, &ir.For{Condition: always, Body: iteration, Step: &ir.Region{}, AsWritten: true})
}

func (e *emitter) divergentIteration(o *ir.For) {
	e.mask = e.Load(e.masks.running)
	if !o.BodyFirst {
		e.divergentTest(o)
	}
	e.scoped(func() {
		if canonical.HasJump[*ir.Continue](o.Body) {
			e.preserved = e.preserved.Union(e.live.Entry[o.Step])
		}
		e.Store(e.mask, e.masks.iterating)
		e.ops(o.Body.Ops)
	})
	if flow.RunsOnce(o) {
		return
	}
	e.mask = e.Load(e.masks.running)
	if canonical.HasJump[*ir.Break](o.Body) {
		e.breakIfIdle()
	}
	e.ops(o.Step.Ops)
	if o.BodyFirst {
		e.divergentTest(o)
	}
}

// divergentTest retires the lanes for which a loop's condition is false.
func (e *emitter) divergentTest(o *ir.For) {
	e.ops(o.Condition.Ops)
	e.mask = e.activeAnd(e.vector(o.Condition.Result))
	e.Store(e.mask, e.masks.running)
	e.breakIfIdle()
}

func (e *emitter) breakIfIdle() {
	e.If(e.Not(e.anyOf(e.mask)), func() { ir.Do(e.Builder, &ir.Break{}) }, nil)
}
