package cpu

import "accgo/internal/ir"

// The running gang's share of a loop's iterations.

// span is the iterations of one dimension from first up to end, counted from 0.
type span struct{ first, end ir.Value }

// rowVisitor builds the code for a span of the last dimension, given the indexes in the others.
type rowVisitor func(outer []ir.Value, inner span)

func (p *partitioner) count(s span, body func(index ir.Value)) { p.Count(s.first, s.end, body) }

// nest loops over all spans but the last, which it leaves to row.
func (p *partitioner) nest(spans []span, outer []ir.Value, row rowVisitor) {
	if len(spans) == 1 {
		row(outer, spans[0])
		return
	}
	p.count(spans[0], func(index ir.Value) { p.nest(spans[1:], append(outer, index), row) })
}

// rows visits the gang's share of a space, as runs along its last dimension.
func (p *partitioner) rows(counts []ir.Value, row rowVisitor) {
	var spans []span
	total := ir.Index(1)
	for _, count := range counts {
		spans = append(spans, span{ir.Index(0), count})
		total = p.Binary(ir.Mul, total, count)
	}
	if p.loop.Level&ir.Gang == 0 {
		p.nest(spans, nil, row)
		return
	}
	p.shares(total, func(share span) {
		if len(counts) == 1 {
			row(nil, share)
		} else {
			p.If(p.Compare(ir.Less, share.first, share.end), func() { p.runs(share, counts, row) }, nil)
		}
	})
}

// runs divides once, to find where a share starts, and from there counts like an odometer.
func (p *partitioner) runs(share span, counts []ir.Value, row rowVisitor) {
	last := len(counts) - 1
	var digits []ir.Value
	for _, index := range p.Delinearize(share.first, counts) {
		digits = append(digits, p.Slot(index))
	}
	left := p.Slot(p.Exact(ir.Sub, share.end, share.first))
	p.While(func() ir.Value { return p.Compare(ir.Greater, p.Load(left), ir.Index(0)) }, func() {
		var indexes []ir.Value
		for _, digit := range digits {
			indexes = append(indexes, p.Load(digit))
		}
		length := p.Smaller(p.Exact(ir.Sub, counts[last], indexes[last]), p.Load(left))
		p.Store(p.Exact(ir.Sub, p.Load(left), length), left)
		p.Store(ir.Index(0), digits[last])
		carry := ir.Index(1)
		for i := last - 1; i >= 0; i-- {
			next := p.Exact(ir.Add, indexes[i], carry)
			wraps := p.Compare(ir.Equal, next, counts[i])
			p.Store(p.Select(wraps, ir.Index(0), next), digits[i])
			carry = p.Convert(wraps, ir.Long)
		}
		row(indexes[:last], span{indexes[last], p.Exact(ir.Add, indexes[last], length)})
	}, func() {})
}

// shares visits the running gang's iterations: one even share, or every chunk that is its turn.
func (p *partitioner) shares(total ir.Value, visit func(span)) {
	gang, gangs := gangPlace(p.Builder, p.loop.GangDimension)
	if p.loop.Chunk == nil {
		visit(p.evenShare(total, gang, gangs))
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

// evenShare spreads the larger shares among the others, since a thread takes consecutive gangs.
func (p *partitioner) evenShare(total, gang, gangs ir.Value) span {
	each, extra := p.Binary(ir.Div, total, gangs), p.Binary(ir.Rem, total, gangs)
	start := func(gang ir.Value) ir.Value {
		return p.Exact(ir.Add, p.Exact(ir.Mul, gang, each), p.DivideUp(p.Exact(ir.Mul, gang, extra), gangs))
	}
	next := p.Exact(ir.Add, gang, ir.Index(1))
	if p.isJoined {
		info := ir.Emit(p.Builder, ir.GangInfoType, &ir.GangInfo{})
		next = p.Load(p.Stride(info, ir.Index(ir.GangInfoEnd)))
	}
	return span{start(gang), start(next)}
}
