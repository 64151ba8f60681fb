package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

const (
	// In a tile of these sides a walk down the columns stays in the cache, and one along the rows is prefetched.
	crossingRows, crossingColumns = 64, 256
	// reuseRows is how many rows in turn use the strip of data that one vector of iterations reads.
	reuseRows = 6 * tileRows
)

// chooseTile compares how the accesses move along the lanes and along each other dimension.
func (p *Plan) chooseTile(others []*Plan) {
	for _, other := range others {
		switch {
		case other == p:
		case p.crosses(other):
			p.setTile(other.Dimension, crossingRows, crossingColumns)
			return
		case p.sharesReads(other):
			p.setTile(other.Dimension, reuseRows, p.Lanes)
			return
		}
	}
}

// crosses reports whether the lanes go across the rows of an array that another dimension runs along, as in a
// transposition.
func (p *Plan) crosses(other *Plan) bool {
	return anyAccess(p.Body, func(address ir.Value) bool {
		return p.accessOf(address) == scattered && other.accessOf(address) == consecutive
	})
}

// sharesReads reports whether a long inner loop reads data that is the same all along another dimension, as in a
// product of matrices.
func (p *Plan) sharesReads(other *Plan) bool {
	return slices.ContainsFunc(ir.All[*ir.For](p.Body), func(loop *ir.For) bool {
		isInvariant := p.invariantIn(loop)
		isLong := tripsOf(loop) >= usualTrips && prepared.IsTrueLoop(loop)
		return isLong && anyAccess(loop.Body, func(address ir.Value) bool {
			return p.accessOf(address) != single && other.accessOf(address) == single && !isInvariant(address)
		})
	})
}

func (p *Plan) setTile(other int, rows, columns int64) {
	p.Tile = slices.Repeat([]int64{1}, len(p.source.Dimensions))
	p.Tile[other], p.Tile[p.Dimension] = rows, columns
}
