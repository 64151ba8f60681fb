package cpu

import "accgo/internal/ir"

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
			p.nest(spans, nil, p.innermost)
		})
	})
}
