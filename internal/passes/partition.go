package passes

import (
	"slices"

	"accgo/internal/ir"
)

// defaultTile is the size of a tile that is left to the compiler.
const defaultTile = 32

// partition turns each loop construct into ordinary loops over the running gang's share of its iterations.
func (c *context) partition(function *ir.Function) {
	ir.Expand(function.Body, func(b *ir.Builder, loop *ir.Loop) ir.Value {
		p := &partitioner{b, loop}
		if len(loop.Dimensions) == 0 {
			b.Append(loop.Body.Ops...)
		} else if loop.Dimensions[0].Tile != nil {
			p.tiles()
		} else {
			p.elements()
		}
		return nil
	})
}

type partitioner struct {
	*ir.Builder
	loop *ir.Loop
}

// span is the iterations of one dimension from first up to end, counted from 0.
type span struct{ first, end ir.Value }

func (p *partitioner) elements() {
	var counts []ir.Value
	for _, dimension := range p.loop.Dimensions {
		counts = append(counts, dimension.Count)
	}
	p.rows(counts, p.innermost)
}

// tiles shares out whole tiles, and runs the elements of each in order.
func (p *partitioner) tiles() {
	var sizes, counts []ir.Value
	for _, dimension := range p.loop.Dimensions {
		size := ir.Index(1)
		if dimension.Tile != nil {
			size = p.Select(p.Compare(ir.Greater, dimension.Tile, ir.Index(0)), dimension.Tile, ir.Index(defaultTile))
		}
		sizes, counts = append(sizes, size), append(counts, p.DivideUp(dimension.Count, size))
	}
	p.rows(counts, func(outer []ir.Value, row span) {
		p.Count(row.first, row.end, func(last ir.Value) {
			var spans []span
			for i, tile := range append(outer, last) {
				first := p.Exact(ir.Mul, tile, sizes[i])
				spans = append(spans, span{first, p.Smaller(p.Exact(ir.Add, first, sizes[i]), p.loop.Dimensions[i].Count)})
			}
			p.nest(spans, nil, p.innermost)
		})
	})
}

// nest loops over all spans but the last, which it leaves to row.
func (p *partitioner) nest(spans []span, outer []ir.Value, row func(outer []ir.Value, inner span)) {
	if len(spans) == 1 {
		row(outer, spans[0])
		return
	}
	p.Count(spans[0].first, spans[0].end, func(index ir.Value) { p.nest(spans[1:], append(outer, index), row) })
}

// rows visits the gang's share of a space, as runs along its last dimension.
func (p *partitioner) rows(counts []ir.Value, row func(outer []ir.Value, inner span)) {
	var spans []span
	total := ir.Index(1)
	for _, count := range counts {
		spans, total = append(spans, span{ir.Index(0), count}), p.Binary(ir.Mul, total, count)
	}
	if p.loop.Level&ir.Gang == 0 {
		p.nest(spans, nil, row)
		return
	}
	p.shares(total, func(share span) {
		if len(counts) == 1 {
			row(nil, share)
			return
		}
		position := p.Slot(share.first)
		p.While(func() ir.Value { return p.Compare(ir.Less, p.Load(position), share.end) }, func() {
			at := p.Load(position)
			indexes := delinearize(p.Builder, at, counts)
			first, width := indexes[len(counts)-1], counts[len(counts)-1]
			length := p.Smaller(p.Exact(ir.Sub, width, first), p.Exact(ir.Sub, share.end, at))
			p.Store(p.Exact(ir.Add, at, length), position)
			row(indexes[:len(counts)-1], span{first, p.Exact(ir.Add, first, length)})
		}, func() {})
	})
}

// delinearize splits a position into an index for each count, the last of which varies fastest.
func delinearize(b *ir.Builder, position ir.Value, counts []ir.Value) []ir.Value {
	indexes := make([]ir.Value, len(counts))
	for i := len(counts) - 1; i > 0; i-- {
		indexes[i], position = b.Binary(ir.Rem, position, counts[i]), b.Binary(ir.Div, position, counts[i])
	}
	indexes[0] = position
	return indexes
}

// shares visits the running gang's iterations: one even share, or every chunk that is its turn.
func (p *partitioner) shares(total ir.Value, visit func(span)) {
	gang, gangs := gangPlace(p.Builder, p.loop.GangDimension)
	if p.loop.Chunk == nil {
		each, extra := p.Binary(ir.Div, total, gangs), p.Binary(ir.Rem, total, gangs)
		start := func(gang ir.Value) ir.Value {
			return p.Exact(ir.Add, p.Exact(ir.Mul, gang, each), p.Smaller(gang, extra))
		}
		visit(span{start(gang), start(p.Exact(ir.Add, gang, ir.Index(1)))})
		return
	}
	chunk := p.Larger(p.Smaller(p.loop.Chunk, total), ir.Index(1))
	next := p.Slot(p.Binary(ir.Mul, gang, chunk))
	p.While(func() ir.Value { return p.Compare(ir.Less, p.Load(next), total) }, func() {
		first := p.Load(next)
		p.Store(p.Binary(ir.Add, first, p.Binary(ir.Mul, gangs, chunk)), next)
		visit(span{first, p.Smaller(p.Binary(ir.Add, first, chunk), total)})
	}, func() {})
}

// advance returns a counter's value some distance on. exact promises that a signed one does not overflow.
func advance(b *ir.Builder, counter, distance ir.Value, exact bool) ir.Value {
	switch t := counter.Type(); {
	case t.Kind == ir.PointerKind:
		return ir.Emit(b, t, &ir.PtrStride{Base: counter, Index: distance, MayLeave: true})
	case exact && t.Size() >= 4:
		return b.Exact(ir.Add, counter, b.Convert(distance, t))
	default:
		return b.Binary(ir.Add, counter, b.Convert(distance, t))
	}
}

// innermost runs the body along one row. Its counter is stepped, not recomputed, so that LLVM sees
// the addresses move evenly.
func (p *partitioner) innermost(outer []ir.Value, row span) {
	counters := map[ir.Value]ir.Value{}
	var start ir.Value
	for i, index := range append(slices.Clone(outer), row.first) {
		dimension := p.loop.Dimensions[i]
		start = advance(p.Builder, dimension.First, p.Binary(ir.Mul, index, dimension.Step), false)
		counters[p.loop.Body.Params[i]] = start
	}
	counter := p.Slot(start)
	inner := p.Count(row.first, row.end, func(ir.Value) {
		current := p.Load(counter)
		counters[p.loop.Body.Params[len(outer)]] = current
		p.Store(advance(p.Builder, current, p.loop.Dimensions[len(outer)].Step, true), counter)
		p.loop.Body.Replace(counters)
		p.Append(p.loop.Body.Ops...)
	})
	inner.Independent = p.loop.Mode == ir.Independent
}
