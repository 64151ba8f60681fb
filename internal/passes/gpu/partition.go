package gpu

import (
	"slices"

	"accgo/internal/ir"
)

// Building the ordinary loops over the iterations that fall to one thread.

// defaultTile is the size of a tile that is left to the compiler, innermost first. It is a warp wide, and makes a
// block of the default size.
var defaultTile = []int64{warpSize, defaultThreads / warpSize}

// partitionLoop builds the loops over the iterations that fall to one of the lanes of a gang. If position is not nil,
// each iteration starts by storing there its position in the whole.
func (g *code) partitionLoop(b *ir.Builder, loop *ir.Loop, lane, lanes, position ir.Value) {
	if loop.Level == 0 {
		iterateInOrder(b, loop, nil)
		return
	}
	if loop.Level&ir.Gang != 0 && g.launch != nil && g.launch.grid.HasAxes() {
		g.partitionAlongAxes(b, loop, 0, nil)
		return
	}
	s := newIterationSpace(b, loop)
	visit := func(first, end, step ir.Value) {
		s.stride(b, first, end, step, func(current ir.Value, counters []ir.Value) {
			if position != nil {
				b.Store(current, position)
			}
			appendBody(b, loop, counters)
		})
	}
	if loop.Level&ir.Gang == 0 {
		visit(lane, s.total, lanes)
		return
	}
	gang, gangs := g.scope.GangIndex[loop.GangDimension-1], g.scope.GangCount[loop.GangDimension-1]
	visitRun := func(first, length ir.Value) {
		visit(b.Binary(ir.Add, first, lane), b.Smaller(b.Binary(ir.Add, first, length), s.total), lanes)
	}
	switch {
	case loop.Chunk != nil:
		s.eachChunk(b, loop.Chunk, gang, gangs, visitRun)
	case g.scope.IsCyclic:
		visit(b.Exact(ir.Add, b.Exact(ir.Mul, gang, lanes), lane), s.total, b.Exact(ir.Mul, gangs, lanes))
	default:
		share := b.DivideUp(s.total, gangs)
		visitRun(b.Binary(ir.Mul, gang, share), share)
	}
}

// iterateInOrder builds a nest over the dimensions of a loop that have no counter yet.
func iterateInOrder(b *ir.Builder, loop *ir.Loop, counters []ir.Value) {
	if len(counters) == len(loop.Dimensions) {
		appendBody(b, loop, counters)
		return
	}
	d := loop.Dimensions[len(counters)]
	b.Iterate(d, ir.Index(0), d.Count, func(counter ir.Value) { iterateInOrder(b, loop, append(counters, counter)) })
}

// appendBody moves a loop's body to a builder, with values for its counters.
func appendBody(b *ir.Builder, loop *ir.Loop, counters []ir.Value) {
	values := map[ir.Value]ir.Value{}
	for i, counter := range counters {
		values[loop.Body.Params[i]] = counter
	}
	loop.Body.Replace(values)
	b.Append(loop.Body.Ops...)
}

// iterationSpace gives each iteration of a nest a position, which is a number whose digits run up to counts. With a
// tile clause the digits of the tile come first, so that a block works on one tile, and the tiles at the edges have
// positions with no iteration.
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
			size := tileSize(b, d, len(loop.Dimensions)-1-i)
			count = b.DivideUp(count, size)
			s.tileSizes = append(s.tileSizes, size)
			s.tileVolume = b.Binary(ir.Mul, s.tileVolume, size)
		}
		s.counts = append(s.counts, count)
	}
	s.counts = append(s.counts, s.tileSizes...)
	for _, count := range s.counts {
		s.total = b.Binary(ir.Mul, s.total, count)
	}
	return s
}

// tileSize builds the size of a tile in a dimension that has some others inside it.
func tileSize(b *ir.Builder, d ir.Dimension, inside int) ir.Value {
	if d.Tile == nil {
		return ir.Index(1)
	}
	chosen := int64(1)
	if inside < len(defaultTile) {
		chosen = defaultTile[inside]
	}
	size := b.Select(b.Compare(ir.Greater, d.Tile, ir.Index(0)), d.Tile, ir.Index(chosen))
	if known, isKnown := ir.AsInt(d.Tile); isKnown && known <= defaultThreads {
		return size
	}
	// A tile that is larger than the loop would be mostly positions with no iteration.
	return b.Smaller(size, b.Larger(d.Count, ir.Index(1)))
}

// eachChunk visits the runs of positions that gang(static:) deals to one gang. size counts iterations, or tiles.
func (s *iterationSpace) eachChunk(b *ir.Builder, size, gang, gangs ir.Value, visit func(first, length ir.Value)) {
	positions := b.Binary(ir.Mul, b.Smaller(size, s.total), s.tileVolume)
	chunk := b.Larger(b.Smaller(positions, s.total), ir.Index(1))
	next := b.Slot(b.Binary(ir.Mul, gang, chunk))
	b.While(
		func() ir.Value { return b.Compare(ir.Less, b.Load(next), s.total) },
		func() { visit(b.Load(next), chunk) },
		func() { b.Store(b.Binary(ir.Add, b.Load(next), b.Binary(ir.Mul, gangs, chunk)), next) })
}

// iterationBody builds one iteration, given its position and its counters.
type iterationBody func(position ir.Value, counters []ir.Value)

// stride visits every step-th position. It divides only to split the first position and the step into digits, which
// it then adds with carries.
func (s *iterationSpace) stride(b *ir.Builder, first, end, step ir.Value, body iterationBody) {
	b.If(b.Compare(ir.Less, first, end), func() {
		var digits []ir.Value
		for _, digit := range b.Delinearize(first, s.counts) {
			digits = append(digits, b.Slot(digit))
		}
		stepDigits := b.Delinearize(step, s.counts)
		position := b.Slot(first)
		loop := b.While(
			func() ir.Value { return b.Compare(ir.Less, b.Load(position), end) },
			func() {
				counters, exists := s.counters(b, digits)
				b.If(exists, func() { body(b.Load(position), counters) }, nil)
			},
			func() {
				b.Store(b.Exact(ir.Add, b.Load(position), step), position)
				s.advance(b, digits, stepDigits)
			})
		loop.AsWritten = len(s.counts) > 1
	}, nil)
}

// advance adds a step to the variables that hold the digits of a position.
func (s *iterationSpace) advance(b *ir.Builder, digits, stepDigits []ir.Value) {
	carry := ir.Index(0)
	for i, digit := range slices.Backward(digits) {
		next := b.Exact(ir.Add, b.Load(digit), b.Exact(ir.Add, stepDigits[i], carry))
		if i > 0 {
			wraps := b.Compare(ir.GreaterEqual, next, s.counts[i])
			next = b.Select(wraps, b.Exact(ir.Sub, next, s.counts[i]), next)
			carry = b.Convert(wraps, ir.Long)
		}
		b.Store(next, digit)
	}
}

// counters builds the loop's counters from the variables that hold the digits, and tests that the iteration exists.
func (s *iterationSpace) counters(b *ir.Builder, digits []ir.Value) (counters []ir.Value, exists ir.Value) {
	var indexes []ir.Value
	for _, digit := range digits {
		indexes = append(indexes, b.Load(digit))
	}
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
