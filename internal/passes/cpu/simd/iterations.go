package simd

import (
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
	"accgo/internal/recipe"
)

// Volume has tests of how much memory all of a loop's nest passes through.
type Volume struct {
	// OverflowsCore says that it pays to prefetch.
	OverflowsCore ir.Value
	// OverflowsCache says that stores should pass the caches by, after which the caller builds a Fence.
	OverflowsCache ir.Value
}

// Small is the volume of a loop whose data stays in the caches.
func Small() Volume { return Volume{ir.Truth(false), ir.Truth(false)} }

// Emit builds the iterations from first up to end of the plan's dimension. counters has the values of the other
// dimensions' counters. It returns the first iteration that it leaves, which is end unless LeavesRest.
func (p *Plan) Emit(
	b *ir.Builder, module *ir.Module, counters []ir.Value, first, end ir.Value, volume Volume,
) (rest ir.Value) {
	e := newEmitter(p, module, b.At)
	for i, counter := range counters {
		e.scalars[p.Body.Params[i]] = counter
	}
	e.Append(p.Invariants.Clone(e.scalars).Ops...)
	e.placeObjects()
	e.placeTables()
	e.next, e.end = e.Slot(first), end
	r := &runner{emitter: e, Volume: volume}
	e.If(e.Compare(ir.Less, first, end), r.runAll, nil)
	rest = e.Load(r.next)

	e.Region.Prepend(e.storage.Region.Ops...)
	e.Region.Result = rest
	slots := map[ir.Value]bool{}
	for _, slot := range e.slots {
		slots[slot] = true
	}
	removeUnreadSlots(e.Region, slots)
	b.Append(e.Region.Ops...)
	return rest
}

// splitInvariants takes from the body what every iteration computes alike. That includes loads, since no other
// iteration may store what one loads.
func (p *Plan) splitInvariants() (early, rest []ir.Op) {
	var written []prepared.Reference
	isLate := map[ir.Value]bool{}
	differs := func(v ir.Value) bool { return isLate[v] || !p.shapes[v].isUniform() }
	for _, o := range p.Body.Ops {
		touched, isMemory := p.ReferenceOf(o)
		switch {
		case !ir.IsPure(o) || o.Regions() != nil || differs(o) || prepared.AnyOperand(o, differs):
		case is[*ir.Load](o) && (!isMemory || p.MayReadAny(touched, written)):
		default:
			early = append(early, o)
			continue
		}
		isLate[o] = true
		rest = append(rest, o)
		written = append(written, p.WrittenBy(o)...)
	}
	return early, rest
}

// runner builds the loops over vectors of iterations.
type runner struct {
	*emitter
	// body is the ops that run for each vector.
	body []ir.Op
	Volume
}

// runAll builds the iterations, of which there is at least one, and then combines each reduction into its scalar.
func (r *runner) runAll() {
	var early []ir.Op
	early, r.body = r.splitInvariants()
	r.ops(early)
	switch {
	case r.refill != nil:
		r.startReductions()
		r.preserved = r.Accumulators()
		r.ops(r.body)
	case r.isRagged:
		r.raggedRow()
	case r.isOnlyWhole():
		r.onlyWhole()
	case r.isLong():
		r.allMasked()
	default:
		r.mostlyWhole()
	}
	for _, reduction := range r.Reductions {
		folded := r.fold(reduction, 1)
		old := r.Load(reduction.Address)
		total := recipe.Combine(r.Builder, reduction.Operator, old, r.Extract(folded, ir.Index(0)))
		r.Store(total, reduction.Address)
	}
}

// left returns the number of iterations that have not run.
func (r *runner) left() ir.Value { return r.Exact(ir.Sub, r.end, r.Load(r.next)) }

// whileAtLeast repeats a body for as long as some iterations are left.
func (r *runner) whileAtLeast(iterations int64, body func()) {
	enoughAreLeft := func() ir.Value { return r.Compare(ir.GreaterEqual, r.left(), ir.Index(iterations)) }
	loop := r.While(enoughAreLeft, body, func() {})
	loop.AsWritten, loop.Independent = true, true
	loops.MarkIndependentAccesses(loop.Body)
}

// run builds one vector, with some iterations or with all if count is nil.
func (r *runner) run(count ir.Value) {
	iteration := r.Load(r.next)
	r.scoped(func() {
		if count == nil {
			r.mask = nil
			count = ir.Index(r.Lanes)
		} else {
			r.mask = r.firstLanes(count)
		}
		r.Store(r.Exact(ir.Add, iteration, count), r.next)
		r.whole = r.mask
		r.preserved = r.Accumulators()
		r.first = iteration
		r.setCounter(iteration)
		r.ops(r.body)
	})
}

func (e *emitter) firstLanes(count ir.Value) ir.Value {
	if e.machine.HasMasks {
		return ir.Emit(e.Builder, ir.VectorOf(ir.Bool, e.Lanes), &ir.FirstLanes{Count: count})
	}
	return e.Compare(ir.Less, e.laneNumbers(ir.Int), e.Splat(e.Convert(count, ir.Int), e.Lanes))
}

func (r *runner) runAtMostOneVector() { r.run(r.Smaller(r.left(), ir.Index(r.Lanes))) }

// onlyWhole builds the body with no mask, and leaves the last iterations.
func (r *runner) onlyWhole() {
	if r.endsNarrow() {
		r.wideFirst((*runner).unmasked)
	} else {
		r.startReductions()
	}
	r.unmasked()
}

func (r *runner) unmasked() { r.whileAtLeast(r.Lanes, func() { r.run(nil) }) }

// allMasked builds the body with a mask, and also without one where that would cost much.
func (r *runner) allMasked() {
	switch {
	case r.endsNarrow():
		r.wideFirst((*runner).unmasked)
	case r.isBuiltTwice() || r.masksLibraryCalls():
		r.startReductions()
		r.unmasked()
	default:
		r.startReductions()
	}
	fewest := int64(1)
	if r.LeavesRest() {
		fewest = r.Fewest
	}
	r.whileAtLeast(fewest, r.runAtMostOneVector)
}

// mostlyWhole builds the body twice, and masks only the vectors at the ends.
func (r *runner) mostlyWhole() {
	if store, address := r.storeToAlign(); store != nil {
		r.aligned(store, address)
		return
	}
	if r.Lanes == r.narrow {
		r.startReductions()
		r.wholeVectors()
		r.If(r.Compare(ir.Greater, r.left(), ir.Index(0)), func() { r.run(r.left()) }, nil)
		return
	}
	// A short loop is not to pay for several registers.
	r.wideFirst((*runner).wholeVectors)
	r.whileAtLeast(1, r.runAtMostOneVector)
}

// wideFirst builds a loop over vectors of several registers, and leaves the runner with one register for the rest.
func (r *runner) wideFirst(loop func(*runner)) {
	wide := *r.emitter
	r.Lanes = r.narrow
	r.startReductions()
	r.If(r.Compare(ir.GreaterEqual, r.left(), ir.Index(wide.Lanes)), func() {
		w := &runner{emitter: &wide, body: r.body, Volume: r.Volume}
		w.startReductions()
		loop(w)
		for _, reduction := range r.Reductions {
			r.Store(w.fold(reduction, r.Lanes), r.slot(reduction.Lanes, vectorSlot))
		}
	}, nil)
}

// setCounter gives the lanes their counters, from that of an iteration on.
func (e *emitter) setCounter(iteration ir.Value) {
	d, counter := e.source.Dimensions[e.Dimension], e.Body.Params[e.Dimension]
	switch {
	case e.shapes[counter].varying:
		first := e.CounterAt(d, iteration)
		distances := e.Binary(ir.Mul, e.laneNumbers(ir.Long), e.Splat(d.Step, e.Lanes))
		e.setVector(counter, e.advanceLanes(first, distances))
	case counter.Type().Kind == ir.PointerKind:
		e.scalars[counter] = e.CounterAt(d, iteration)
	default:
		e.scalars[counter] = e.Binary(ir.Add, e.Convert(d.First, ir.Long), e.Binary(ir.Mul, iteration, d.Step))
	}
}

func (e *emitter) startReductions() {
	for _, r := range e.Reductions {
		start := recipe.Start(e.Builder, r.Operator, r.Address)
		e.Store(e.Splat(start, e.Lanes), e.slot(r.Lanes, vectorSlot))
	}
}

// fold combines the lanes of a reduction, in a fixed order, until only some are left.
func (e *emitter) fold(r prepared.Accumulator, lanes int64) ir.Value {
	operator := r.Operator
	partial := e.Load(e.slot(r.Lanes, vectorSlot))
	if operator == ir.Add && partial.Type().Elem.Kind == ir.BoolKind {
		operator = ir.LogicalOr
	}
	for half := e.Lanes / 2; half >= lanes; half /= 2 {
		partial = recipe.Combine(e.Builder, operator, e.Slice(partial, 0, half), e.Slice(partial, half, half))
	}
	return partial
}
