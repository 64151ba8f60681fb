package gpu

import (
	"slices"

	"accgo/internal/ir"
)

// Tiles whose size is left to the compiler are a warp wide, and make a block of the default size.
const tileRows = 4

// partitionLoop builds the loops over the iterations that fall to one of the lanes of a gang. begin
// starts each iteration, and gets its position in the whole.
func (g *gpuCode) partitionLoop(b *ir.Builder, loop *ir.Loop, lane, lanes ir.Value, begin func(b *ir.Builder, position ir.Value)) {
	if loop.Level == 0 {
		iterateInOrder(b, loop, nil)
		return
	}
	s := newIterationSpace(b, loop)
	visit := func(first, end, step ir.Value) {
		s.stride(b, first, end, step, func(position ir.Value, counters []ir.Value) {
			begin(b, position)
			appendBody(b, loop, counters)
		})
	}
	if loop.Level&ir.Gang == 0 {
		visit(lane, s.total, lanes)
		return
	}
	gang, gangs := g.gangIndex[loop.GangDimension-1], g.gangCount[loop.GangDimension-1]
	run := func(first, length ir.Value) {
		visit(b.Binary(ir.Add, first, lane), b.Smaller(b.Binary(ir.Add, first, length), s.total), lanes)
	}
	switch {
	case loop.Chunk != nil:
		chunk := b.Larger(b.Smaller(b.Binary(ir.Mul, b.Smaller(loop.Chunk, s.total), s.tileVolume), s.total), ir.Index(1))
		next := b.Slot(b.Binary(ir.Mul, gang, chunk))
		b.While(func() ir.Value { return b.Compare(ir.Less, b.Load(next), s.total) },
			func() { run(b.Load(next), chunk) },
			func() { b.Store(b.Binary(ir.Add, b.Load(next), b.Binary(ir.Mul, gangs, chunk)), next) })
	case g.isCyclic:
		visit(b.Exact(ir.Add, b.Exact(ir.Mul, gang, lanes), lane), s.total, b.Exact(ir.Mul, gangs, lanes))
	default:
		share := b.DivideUp(s.total, gangs)
		run(b.Binary(ir.Mul, gang, share), share)
	}
}

func iterateInOrder(b *ir.Builder, loop *ir.Loop, counters []ir.Value) {
	if len(counters) == len(loop.Dimensions) {
		appendBody(b, loop, counters)
		return
	}
	d := loop.Dimensions[len(counters)]
	b.Iterate(d, ir.Index(0), d.Count, func(counter ir.Value) { iterateInOrder(b, loop, append(counters, counter)) })
}

func appendBody(b *ir.Builder, loop *ir.Loop, counters []ir.Value) {
	values := map[ir.Value]ir.Value{}
	for i, counter := range counters {
		values[loop.Body.Params[i]] = counter
	}
	loop.Body.Replace(values)
	b.Append(loop.Body.Ops...)
}

// iterationSpace numbers the iterations of a nest in one row. With a tile clause it goes tile by tile,
// so that a block works on one, and the tiles at the edges have positions to spare.
type iterationSpace struct {
	dimensions        []ir.Dimension
	counts, tileSizes []ir.Value
	total, tileVolume ir.Value
}

func newIterationSpace(b *ir.Builder, loop *ir.Loop) *iterationSpace {
	s := &iterationSpace{dimensions: loop.Dimensions, total: ir.Index(1), tileVolume: ir.Index(1)}
	for i, d := range loop.Dimensions {
		count := d.Count
		if loop.Dimensions[0].Tile != nil {
			size := ir.Index(1)
			if chosen := map[int]int64{1: warpSize, 2: tileRows}[len(loop.Dimensions)-i]; d.Tile != nil {
				size = b.Select(b.Compare(ir.Greater, d.Tile, ir.Index(0)), d.Tile, ir.Index(max(chosen, 1)))
			}
			count, s.tileSizes, s.tileVolume = b.DivideUp(count, size), append(s.tileSizes, size), b.Binary(ir.Mul, s.tileVolume, size)
		}
		s.counts = append(s.counts, count)
	}
	s.counts = append(s.counts, s.tileSizes...)
	for _, count := range s.counts {
		s.total = b.Binary(ir.Mul, s.total, count)
	}
	return s
}

// stride visits every step-th position. It divides only to split the first position and the step into
// digits, which it then adds with carries.
func (s *iterationSpace) stride(b *ir.Builder, first, end, step ir.Value, body func(position ir.Value, counters []ir.Value)) {
	b.If(b.Compare(ir.Less, first, end), func() {
		var digits []ir.Value
		for _, digit := range b.Delinearize(first, s.counts) {
			digits = append(digits, b.Slot(digit))
		}
		steps, position := b.Delinearize(step, s.counts), b.Slot(first)
		b.While(func() ir.Value { return b.Compare(ir.Less, b.Load(position), end) }, func() {
			var indexes []ir.Value
			for _, digit := range digits {
				indexes = append(indexes, b.Load(digit))
			}
			counters, exists := s.counters(b, indexes)
			b.If(exists, func() { body(b.Load(position), counters) }, nil)
		}, func() {
			b.Store(b.Exact(ir.Add, b.Load(position), step), position)
			carry := ir.Index(0)
			for i, digit := range slices.Backward(digits) {
				next := b.Exact(ir.Add, b.Load(digit), b.Exact(ir.Add, steps[i], carry))
				if i > 0 {
					wraps := b.Compare(ir.GreaterEqual, next, s.counts[i])
					next, carry = b.Select(wraps, b.Exact(ir.Sub, next, s.counts[i]), next), b.Convert(wraps, ir.Long)
				}
				b.Store(next, digit)
			}
		}).AsWritten = len(s.counts) > 1
	}, nil)
}

func (s *iterationSpace) counters(b *ir.Builder, indexes []ir.Value) (counters []ir.Value, exists ir.Value) {
	exists = ir.Truth(true)
	for i, d := range s.dimensions {
		index := indexes[i]
		if s.tileSizes != nil {
			index = b.Exact(ir.Add, b.Exact(ir.Mul, index, s.tileSizes[i]), indexes[len(s.dimensions)+i])
			exists = b.Binary(ir.And, exists, b.Compare(ir.Less, index, d.Count))
		}
		counters = append(counters, b.CounterAt(d, index))
	}
	return counters, exists
}
