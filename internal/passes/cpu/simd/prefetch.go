package simd

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// A processor's own prefetcher starts again at each page. So a loop over more than the second cache holds asks ahead
// for each array that it goes along. Of the accesses to one array, only the highest meets new lines.

const (
	prefetchDistance = 2048
	lineBytes        = 64
	// A body with more than mostAccesses keeps the load ports busy as it is.
	mostAccesses = 12
)

// stream is an array that the lanes go along.
type stream struct {
	addresses []ir.Value
	// stride is the bytes from one lane to the next.
	stride int64
}

// streams finds the accesses that every iteration makes, further along an array each time.
func (p *Plan) streams() (all []stream) {
	count, isKnown := p.tripCount()
	isShortRow := isKnown && count < fewestAligned*p.Lanes
	if p.isLean || p.Tile != nil || p.rows > 0 || isShortRow || !p.waitsForMemory() {
		return nil
	}
	for _, o := range p.Body.Ops {
		r, isMemory := p.ReferenceOf(o)
		s := p.shapes[r.Address]
		if !isMemory || s.varying || s.guarded || s.interleaved || s.stride <= 0 || p.accessOf(r.Address) == scattered {
			continue
		}
		i := slices.IndexFunc(all, func(other stream) bool {
			return other.stride == s.stride && flow.Root(other.addresses[0]) == flow.Root(r.Address)
		})
		if i < 0 {
			i, all = len(all), append(all, stream{stride: s.stride})
		}
		isNear := func(other ir.Value) bool { return p.carrierOf(other) == p.carrierOf(r.Address) }
		if !slices.ContainsFunc(all[i].addresses, isNear) {
			all[i].addresses = append(all[i].addresses, r.Address)
		}
	}
	return all
}

// waitsForMemory reports whether the body has little else to do, and so has room for prefetches.
func (p *Plan) waitsForMemory() bool {
	hasSlowAccess := anyAccess(p.Body, func(address ir.Value) bool {
		return p.accessOf(address) == scattered || p.shapes[address].guarded
	})
	return !p.isLong() && !hasSlowAccess && p.accesses() <= mostAccesses && len(p.Reductions) <= mostJammedSums
}

func (p *Plan) accesses() (count int) {
	for _, o := range ir.All[ir.Op](p.Body) {
		if r, isMemory := p.ReferenceOf(o); isMemory && !p.shapes[r.Address].isUniform() {
			count++
		}
	}
	return count
}

// PrefetchedBytes returns how much new memory an iteration meets in the arrays that it could ask ahead for.
func (p *Plan) PrefetchedBytes() (bytes int64) {
	for _, s := range p.streams() {
		bytes += s.stride
	}
	return bytes
}

// prefetcher is a stream's highest address in iteration 0, plus the distance.
type prefetcher struct {
	stream
	origin ir.Value
}

// wholeVectors builds the loop over them, and a second one that prefetches.
func (r *runner) wholeVectors() {
	loop := func(prefetchers []prefetcher) {
		r.whileAtLeast(r.Lanes, func() {
			r.prefetch(prefetchers)
			r.run(nil)
		})
	}
	if r.streaming != nil {
		loop(nil)
		return
	}
	r.If(r.OverflowsCore, func() { loop(r.startPrefetchers()) }, func() { loop(nil) })
}

// startPrefetchers works out where the streams are, before the loop.
func (r *runner) startPrefetchers() (all []prefetcher) {
	inside := (&ir.Region{Ops: r.body}).Defined()
	for _, s := range r.streams() {
		var highest ir.Value
		for _, address := range s.addresses {
			steps, isEarly := r.stepsTo(address, inside, nil)
			if !isEarly {
				continue
			}
			r.speculate(steps)
			own := r.Convert(r.scalar(address), ir.Long)
			if highest != nil {
				own = r.Larger(highest, own)
			}
			highest = own
		}
		if highest != nil {
			back := r.Binary(ir.Sub, ir.Index(prefetchDistance), r.Binary(ir.Mul, r.Load(r.next), ir.Index(s.stride)))
			origin := r.Convert(r.Binary(ir.Add, highest, back), ir.PointerTo(ir.Byte))
			all = append(all, prefetcher{s, origin})
		}
	}
	return all
}

// prefetch asks for the lines that a later vector will need.
func (r *runner) prefetch(prefetchers []prefetcher) {
	for _, p := range prefetchers {
		start := r.advance(p.origin, r.Binary(ir.Mul, r.Load(r.next), ir.Index(p.stride)))
		for offset := int64(0); offset < p.stride*r.Lanes; offset += lineBytes {
			ir.Do(r.Builder, &ir.Prefetch{Address: r.advance(start, ir.Index(offset))})
		}
	}
}

// An inner loop that goes down columns meets a new page at each step, and slow arithmetic keeps the processor from
// reaching the next step's loads early. So each access asks for what the next vector of iterations will need there.

// findColumns notes those accesses.
func (p *Plan) findColumns() {
	count, isKnown := p.tripCount()
	if p.isLean || p.rows > 0 || isKnown && count < fewestAligned*p.Lanes {
		return
	}
	isSlow := func(o ir.Op) bool {
		binary, isBinary := o.(*ir.Binary)
		return p.shapes[o].varying && (isLibraryCall(o) || isBinary && prepared.Divides(binary))
	}
	for _, loop := range p.innermostLoops() {
		if !loop.Body.Contains(isSlow) && !p.isRecurrence(loop) || !p.Body.Contains(isSlow) {
			continue
		}
		isInvariant := p.invariantIn(loop)
		for _, o := range loop.Body.Ops {
			r, isMemory := p.ReferenceOf(o)
			s := p.shapes[r.Address]
			if isMemory && p.accessOf(r.Address) == consecutive && !s.guarded && !s.interleaved {
				p.columns[r.Address] = !isInvariant(r.Address)
			}
		}
	}
}

// prefetchColumn follows the op that has computed an address.
func (e *emitter) prefetchColumn(address ir.Value) {
	if !e.columns[address] {
		return
	}
	bytes := e.Lanes * address.Type().Elem.Size()
	for offset := int64(0); offset < bytes; offset += lineBytes {
		// The last line of this vector may be the first of the next.
		ahead := ir.Index(bytes + offset + lineBytes - 1)
		ir.Do(e.Builder, &ir.Prefetch{Address: e.advance(e.asBytes(e.scalar(address)), ahead)})
	}
}
