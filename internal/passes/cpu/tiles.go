package cpu

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
)

// defaultTile is the size of a tile that a clause leaves to the compiler.
const defaultTile = 32

func hasTileClause(loop *ir.Loop) bool { return loop.Dimensions[0].Tile != nil }

// usesPlannedTiles reports whether a loop is cut into the tiles that the vectoriser chose for the caches.
func usesPlannedTiles(loop *ir.Loop) bool {
	plan := planOf(loop)
	return plan != nil && plan.Tile != nil && !hasTileClause(loop) && mayRearrange(loop)
}

// tileSizes returns those of the tile clause, or else those that the accesses ask for, or nil.
func (p *partitioner) tileSizes() (sizes []ir.Value) {
	if usesPlannedTiles(p.loop) {
		for _, i := range p.order {
			sizes = append(sizes, ir.Index(p.plan.Tile[i]))
		}
	}
	if !hasTileClause(p.loop) {
		return sizes
	}
	for _, dimension := range p.dimensions {
		size := ir.Index(1)
		if dimension.Tile != nil {
			size = p.Select(p.Compare(ir.Greater, dimension.Tile, ir.Index(0)), dimension.Tile, ir.Index(defaultTile))
		}
		sizes = append(sizes, size)
	}
	if isVectorized(p.plan) && mayRearrange(p.loop) {
		// A tile that was sized for a GPU's threads may be narrower than a vector.
		last, lanes := len(sizes)-1, ir.Index(p.plan.Lanes)
		sizes[last] = p.Binary(ir.Mul, p.DivideUp(sizes[last], lanes), lanes)
	}
	return sizes
}

// tiles shares out whole tiles, and runs the elements of each in order.
func (p *partitioner) tiles(sizes []ir.Value) {
	var counts []ir.Value
	for i, dimension := range p.dimensions {
		counts = append(counts, p.DivideUp(dimension.Count, sizes[i]))
	}
	p.rows(counts, func(outer []ir.Value, row span) {
		p.count(row, func(last ir.Value) {
			var spans []span
			for i, tile := range append(outer, last) {
				first := p.Exact(ir.Mul, tile, sizes[i])
				end := p.Smaller(p.Exact(ir.Add, first, sizes[i]), p.dimensions[i].Count)
				spans = append(spans, span{first, end})
			}
			if usesPlannedTiles(p.loop) && isVectorized(p.plan) && p.plan.Jammed != nil {
				p.jammedRows(spans)
			}
			p.nest(spans, nil, p.innermost)
		})
	})
}

// jammedRows runs as many rows of a tile as it can in step, and takes them out of its spans. The tile is one iteration
// deep in any third dimension.
func (p *partitioner) jammedRows(spans []span) {
	jammed, last := p.plan.Jammed, len(spans)-1
	across := slices.Index(p.order, jammed.Across)
	rows, each := spans[across], ir.Index(jammed.Rows())
	groups := p.Select(p.mayUseLanes, p.Binary(ir.Div, p.Exact(ir.Sub, rows.end, rows.first), each), ir.Index(0))
	rowOf := func(group ir.Value) ir.Value { return p.Exact(ir.Add, rows.first, p.Exact(ir.Mul, group, each)) }
	p.count(span{ir.Index(0), groups}, func(group ir.Value) {
		counters := make([]ir.Value, len(spans))
		for i, s := range spans[:last] {
			counters[p.order[i]] = p.CounterAt(p.dimensions[i], s.first)
		}
		counterOf := func(row int64) ir.Value {
			return p.CounterAt(p.dimensions[across], p.Exact(ir.Add, rowOf(group), ir.Index(row)))
		}
		counters[jammed.Across] = counterOf(0)
		for row := int64(1); row < jammed.Rows(); row++ {
			counters = append(counters, counterOf(row))
		}
		jammed.Emit(p.Builder, p.module, counters, spans[last].first, spans[last].end, simd.Small())
	})
	spans[across].first = rowOf(groups)
}
