package simd

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// fewestAligned is the number of vectors from which it pays to start them at the edge of a cache line.
const fewestAligned = 8

// aligned starts the whole vectors where a store's address, given for the first iteration, is aligned.
func (r *runner) aligned(store *ir.Store, address ir.Value) {
	size := store.Value.Type().Size()
	gap := r.Binary(ir.And, r.Binary(ir.Sub, ir.Index(0), address), ir.Index(r.Lanes*size-1))
	isLong := r.Compare(ir.GreaterEqual, r.left(), ir.Index(fewestAligned*r.Lanes))
	before := r.Slot(r.Select(isLong, r.Binary(ir.Div, gap, ir.Index(size)), ir.Index(0)))
	streams := ir.Truth(false)
	if r.streamed() == store && !ir.IsInt(r.OverflowsCache, 0) {
		// An array in a packed struct may never be aligned.
		isLarge := r.both(isLong, r.OverflowsCache)
		canAlign := r.Compare(ir.Equal, r.Binary(ir.Rem, gap, ir.Index(size)), ir.Index(0))
		streams = r.both(isLarge, canAlign)
	}
	// One masked copy of the body serves for the iterations before the whole vectors, and for those after them.
	r.whileAtLeast(1, func() {
		isAligned := r.Compare(ir.Equal, r.Load(before), ir.Index(0))
		r.If(isAligned, func() {
			r.If(streams, func() {
				r.streaming = store
				r.wholeVectors()
				r.streaming = nil
			}, r.wholeVectors)
		}, nil)
		count := r.Select(isAligned, r.left(), r.Load(before))
		r.Store(ir.Index(0), before)
		r.If(r.Compare(ir.Greater, count, ir.Index(0)), func() { r.run(count) }, nil)
	})
}

// streamed returns the store that fills an array which the loop does not read, if it has no other, or nil.
func (p *Plan) streamed() *ir.Store {
	if p.machine.Bytes < 32 || p.Reduces() || p.isLong() || p.isOnlyWhole() || p.Tile != nil {
		return nil
	}
	stores := slices.DeleteFunc(ir.All[*ir.Store](p.Body), func(o *ir.Store) bool { return p.IsVariable(o.Address) })
	if len(stores) != 1 {
		return nil
	}
	store := stores[0]
	isUnconditional := slices.Contains(p.Body.Ops, ir.Op(store))
	fillsRegisters := p.accessOf(store.Address) == consecutive && p.Lanes*store.Value.Type().Size() >= p.machine.Bytes
	isRead := slices.ContainsFunc(ir.All[*ir.Load](p.Body), func(load *ir.Load) bool {
		return flow.Root(load.Address) == flow.Root(store.Address)
	})
	if !isUnconditional || !fillsRegisters || isRead {
		return nil
	}
	return store
}

// StreamedBytes returns how much memory an iteration passes through, if the loop's stores could pass the caches by. It
// is 0 if they could not.
func (p *Plan) StreamedBytes() (bytes int64) {
	if p.streamed() == nil {
		return 0
	}
	seen := map[ir.Value]bool{}
	for _, o := range ir.All[ir.Op](p.Body) {
		r, isMemory := p.ReferenceOf(o)
		if !isMemory || is[*prepared.Update](o) || seen[flow.Root(r.Address)] || p.accessOf(r.Address) != consecutive {
			continue
		}
		seen[flow.Root(r.Address)] = true
		bytes += r.Address.Type().Elem.Size()
	}
	return bytes
}

// storeToAlign returns a store whose address in the first iteration can be had early, and that address as a
// Long. Reductions are left alone, since their order must not depend on addresses.
func (r *runner) storeToAlign() (*ir.Store, ir.Value) {
	if count, isKnown := r.tripCount(); r.Reduces() || isKnown && count < fewestAligned*r.Lanes {
		return nil, nil
	}
	inside := (&ir.Region{Ops: r.body}).Defined()
	for _, store := range ir.All[*ir.Store](r.Body) {
		s := r.shapes[store.Address]
		if r.IsVariable(store.Address) || s.guarded || s.interleaved || r.accessOf(store.Address) != consecutive {
			continue
		}
		if steps, ok := r.stepsTo(store.Address, inside, nil); ok {
			r.speculate(steps)
			return store, r.Convert(r.scalar(store.Address), ir.Long)
		}
	}
	return nil, nil
}

// speculate builds some ops for the next iteration. The loop may never reach them, so they promise nothing.
func (r *runner) speculate(ops []ir.Op) {
	r.setCounter(r.Load(r.next))
	early := r.Block(func() {
		for _, o := range ops {
			r.compute(o)
		}
	})
	for _, o := range ir.All[*ir.Binary](early) {
		o.NoWrap = false
	}
	for _, o := range ir.All[*ir.PtrStride](early) {
		o.MayLeave = true
	}
	r.Append(early.Ops...)
}

// stepsTo adds the ops that compute a value, if they can run before the loop does.
func (r *runner) stepsTo(v ir.Value, inside map[ir.Value]bool, steps []ir.Op) (_ []ir.Op, ok bool) {
	o, isOp := v.(ir.Op)
	if !isOp || !inside[v] || slices.Contains(steps, o) {
		return steps, !r.shapes[v].varying
	}
	if is[*ir.Load](o) || !r.IsSpeculable(o) || r.shapes[o].varying {
		return nil, false
	}
	for _, place := range o.Operands() {
		steps, ok = r.stepsTo(*place, inside, steps)
		if !ok {
			return nil, false
		}
	}
	return append(steps, o), true
}
