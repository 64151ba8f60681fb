package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// mostOpsTwice bounds the bodies that are built both with a mask and without.
const mostOpsTwice = 120

// Emit builds the iterations from first up to end of the plan's dimension. counters has the values of the
// other dimensions' counters. overflowsCache tests whether stores should pass the caches by, after which the
// caller builds a Fence. It returns the first iteration that it leaves, which is end unless LeavesRest.
func (p *Plan) Emit(b *ir.Builder, module *ir.Module, counters []ir.Value, first, end, overflowsCache ir.Value) ir.Value {
	e := &emitter{
		Builder: ir.NewBuilder(b.At), Plan: p, module: module, storage: ir.NewBuilder(b.At), Lanes: p.Lanes,
		scalars: map[ir.Value]ir.Value{}, guards: map[ir.Value]ir.Value{}, vectors: map[ir.Value]ir.Value{}, slots: map[slotKey]ir.Value{},
		memos: map[*ir.Load]memo{},
	}
	for i, counter := range counters {
		e.scalars[p.region.Params[i]] = counter
	}
	e.Append(p.invariants.Clone(e.scalars).Ops...)
	e.placeObjects()
	r := &runner{emitter: e, next: e.Slot(first), end: end, overflowsCache: overflowsCache}
	e.If(e.Compare(ir.Less, first, end), func() {
		var early []ir.Op
		early, r.body = p.splitInvariants()
		if e.ops(early); p.isLong() {
			r.allMasked()
		} else {
			r.mostlyWhole()
		}
		for _, reduction := range p.reductions {
			last := e.fold(reduction, 1)
			e.Store(recipe.Combine(e.Builder, reduction.Operator, e.Load(reduction.Address), e.Extract(last, ir.Index(0))), reduction.Address)
		}
	}, nil)
	rest, slots := e.Load(r.next), map[ir.Value]bool{}
	for _, slot := range e.slots {
		slots[slot] = true
	}
	e.Region.Ops, e.Region.Result = append(e.storage.Region.Ops, e.Region.Ops...), rest
	removeUnreadSlots(e.Region, slots)
	b.Append(e.Region.Ops...)
	return rest
}

// splitInvariants takes from the body what every iteration computes alike. That includes loads, since no
// other iteration may store what one loads.
func (p *Plan) splitInvariants() (early, rest []ir.Op) {
	var written []reference
	late := map[ir.Value]bool{}
	for _, o := range p.region.Ops {
		touched, isMemory := p.referenceOf(o)
		late[o] = !ir.IsPure(o) || o.Regions() != nil || !p.shapes[o].isUniform() || is[*ir.Load](o) && !isMemory ||
			slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return late[*place] || !p.shapes[*place].isUniform() }) ||
			isMemory && slices.ContainsFunc(written, func(other reference) bool { return p.mayOverlap(touched, other) })
		if !late[o] {
			early = append(early, o)
			continue
		}
		rest, written = append(rest, o), append(written, p.writtenBy(o)...)
	}
	return early, rest
}

// Reduces reports whether the loop has a reduction.
func (p *Plan) Reduces() bool { return len(p.reductions) > 0 || p.reducesArrays }

// UsesFloatingPoint reports whether the lanes may depend on the rounding mode, or raise an exception.
func (p *Plan) UsesFloatingPoint() bool {
	return p.region.Contains(func(o ir.Op) bool {
		binary, isBinary := o.(*ir.Binary)
		return ir.MayRaise(o) || isBinary && divides(binary) || is[*ir.Call](o) || is[*update](o)
	})
}

// CallsVectorMath reports whether the loop calls the C library's vector functions.
func (p *Plan) CallsVectorMath() bool {
	return p.region.Contains(func(o ir.Op) bool {
		return is[*ir.Intrinsic](o) && p.shapes[o].varying && hasVectorVersion(o.(*ir.Intrinsic), p.machine)
	})
}

// IsStreaming reports whether the body is so plain that memory limits its speed, and wider registers would not help.
func (p *Plan) IsStreaming() bool {
	arithmetic, accesses := 0, 0
	p.region.Walk(func(o ir.Op) bool {
		if _, isMemory := p.referenceOf(o); isMemory {
			accesses++
		} else if p.shapes[o].varying {
			arithmetic++
		}
		return true
	})
	return arithmetic <= accesses && !p.region.Contains(is[*ir.If]) && !p.isLong() && !anyAccess(p.region, func(address ir.Value) bool {
		return p.accessOf(address) > consecutive || p.shapes[address].guarded
	})
}

// LeavesRest reports whether the last few iterations are worth a scalar copy of the body. With vector
// math they are not, so that an element's result does not depend on where it stands.
func (p *Plan) LeavesRest() bool { return p.Fewest > 3 && p.isLong() && !p.CallsVectorMath() }

// ShortestRow is the fewest iterations that pay for gathering a vector or for folding one. It matters
// where a loop starts often, as over the rows of a sparse matrix.
func (p *Plan) ShortestRow() int64 {
	startsOnce := p.source.Level&ir.Gang != 0 && len(p.source.Dimensions) == 1
	if startsOnce || p.isLong() || ir.IsConstant(p.source.Dimensions[p.Dimension].Count) || len(p.reductions) == 0 && !p.scatters(p.region) {
		return 1
	}
	return p.breakEven
}

// isLong reports whether the body is so long that masking all of it costs less than compiling it twice.
func (p *Plan) isLong() bool {
	return p.ops > mostOpsTwice || p.region.Contains(func(o ir.Op) bool {
		return isTrueLoop(o) || is[*ir.Intrinsic](o) && !instructions[o.(*ir.Intrinsic).Name] && !p.isRare(o)
	})
}

// runner builds the loops over vectors of iterations.
type runner struct {
	*emitter
	// next is the address of the first iteration that has not run.
	next, end ir.Value
	// body is the ops that run for each vector.
	body           []ir.Op
	overflowsCache ir.Value
}

func (r *runner) left() ir.Value { return r.Exact(ir.Sub, r.end, r.Load(r.next)) }

func (r *runner) whileAtLeast(iterations int64, body func()) {
	r.While(func() ir.Value { return r.Compare(ir.GreaterEqual, r.left(), ir.Index(iterations)) }, body, func() {}).AsWritten = true
}

// run builds one vector, with some iterations or with all if count is nil.
func (r *runner) run(count ir.Value) {
	iteration := r.Load(r.next)
	r.scoped(func() {
		if r.mask = nil; count == nil {
			count = ir.Index(r.Lanes)
		} else {
			r.mask = r.firstLanes(count)
		}
		r.Store(r.Exact(ir.Add, iteration, count), r.next)
		r.whole, r.waiting = r.mask, r.accumulators()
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

func (r *runner) allMasked() {
	r.startReductions()
	fewest := int64(1)
	if r.LeavesRest() {
		fewest = r.Fewest
	}
	r.whileAtLeast(fewest, r.runAtMostOneVector)
}

// mostlyWhole builds the body twice, and masks only the vectors at the ends.
func (r *runner) mostlyWhole() {
	wholeVectors := func() { r.whileAtLeast(r.Lanes, func() { r.run(nil) }) }
	if store, address := r.storeToAlign(); store != nil {
		r.aligned(store, address, wholeVectors)
		return
	}
	if r.Lanes == r.narrow {
		r.startReductions()
		wholeVectors()
		r.If(r.Compare(ir.Greater, r.left(), ir.Index(0)), func() { r.run(r.left()) }, nil)
		return
	}
	// The rest takes one register at a time, so that a short loop does not pay for several.
	wide := *r.emitter
	r.Lanes = r.narrow
	r.startReductions()
	r.If(r.Compare(ir.GreaterEqual, r.left(), ir.Index(wide.Lanes)), func() {
		w := &runner{emitter: &wide, next: r.next, end: r.end, body: r.body}
		w.startReductions()
		w.whileAtLeast(w.Lanes, func() { w.run(nil) })
		for _, reduction := range r.reductions {
			r.Store(w.fold(reduction, r.Lanes), r.slot(reduction.lanes, vectorSlot))
		}
	}, nil)
	r.whileAtLeast(1, r.runAtMostOneVector)
}

func (e *emitter) setCounter(iteration ir.Value) {
	d, counter := e.source.Dimensions[e.Dimension], e.region.Params[e.Dimension]
	switch {
	case e.shapes[counter].varying:
		e.setVector(counter, e.advanceLanes(e.CounterAt(d, iteration), e.Binary(ir.Mul, e.laneNumbers(ir.Long), e.Splat(d.Step, e.Lanes))))
	case counter.Type().Kind == ir.PointerKind:
		e.scalars[counter] = e.CounterAt(d, iteration)
	default:
		e.scalars[counter] = e.Binary(ir.Add, e.Convert(d.First, ir.Long), e.Binary(ir.Mul, iteration, d.Step))
	}
}

func (e *emitter) startReductions() {
	for _, r := range e.reductions {
		e.Store(e.Splat(recipe.Start(e.Builder, r.Operator, r.Address), e.Lanes), e.slot(r.lanes, vectorSlot))
	}
}

// fold combines the lanes of a reduction, in a fixed order, until only some are left.
func (e *emitter) fold(r accumulator, lanes int64) ir.Value {
	operator, partial := r.Operator, e.Load(e.slot(r.lanes, vectorSlot))
	if operator == ir.Add && partial.Type().Elem.Kind == ir.BoolKind {
		operator = ir.LogicalOr
	}
	for half := e.Lanes / 2; half >= lanes; half /= 2 {
		partial = recipe.Combine(e.Builder, operator, e.Slice(partial, 0, half), e.Slice(partial, half, half))
	}
	return partial
}
