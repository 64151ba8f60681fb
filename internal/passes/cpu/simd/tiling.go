package simd

import (
	"slices"

	"accgo/internal/ir"
)

const (
	// In a tile of these sides a walk down the columns stays in the cache, and one along the rows is prefetched.
	crossingRows, crossingColumns = 64, 256
	// reuseRows is how many rows in turn use the strip of data that one vector of iterations reads.
	reuseRows = 32
)

// chooseTile compares how the accesses move along the lanes and along each other dimension.
func (p *Plan) chooseTile(others []*Plan) {
	for _, other := range others {
		if other == p {
			continue
		}
		switch {
		case anyAccess(p.region, func(address ir.Value) bool {
			return p.accessOf(address) == scattered && other.accessOf(address) == consecutive
		}):
			p.setTile(other.Dimension, crossingRows, crossingColumns)
			return
		case slices.ContainsFunc(ir.All[*ir.For](p.region), func(loop *ir.For) bool { return p.isReusedBy(other, loop) }):
			p.setTile(other.Dimension, reuseRows, p.Lanes)
			return
		}
	}
}

// isReusedBy reports whether a long inner loop reads data that is the same all along another dimension.
func (p *Plan) isReusedBy(other *Plan, loop *ir.For) bool {
	invariant := p.invariantIn(loop)
	return tripsOf(loop) >= usualTrips && !isOnce(loop) && anyAccess(loop.Body, func(address ir.Value) bool {
		return p.accessOf(address) != single && other.accessOf(address) == single && !invariant(address)
	})
}

func (p *Plan) setTile(other int, rows, columns int64) {
	p.Tile = slices.Repeat([]int64{1}, len(p.source.Dimensions))
	p.Tile[other], p.Tile[p.Dimension] = rows, columns
}

func anyAccess(r *ir.Region, test func(address ir.Value) bool) bool {
	return r.Contains(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Load:
			return test(o.Address)
		case *ir.Store:
			return test(o.Address)
		}
		return false
	})
}
