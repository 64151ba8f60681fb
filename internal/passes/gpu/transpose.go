package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A tile clause needs no cache hint where its loop runs along some arrays and across others, as a transposition
// does. The block first makes the crossing reads with its lanes the other way, so that they are coalesced, and leaves
// the values in shared memory. It reads nothing but what the tile's iterations would.

// narrowestTile is the fewest elements in a row that make it worth coalescing.
const narrowestTile = 8

// planTransposes returns the tiles of a loop that gains from this, or else a tiling that does not pay. Its buffers
// take no more than room. An aggregate in a reduction rules it out, since each tile would combine that.
func planTransposes(loop *ir.Loop, room int64) (best tiling) {
	sizes := transposeSizes(loop)
	if sizes == nil || slices.ContainsFunc(loop.Privates, isAggregateReduction) {
		return best
	}
	scattered := func(dimension int) int { return scatteredAccesses(loop, loop, loop.Body.Params[dimension]) }
	last := len(sizes) - 1
	fewest := min(scattered(last), scattered(last-1))
	for _, order := range [][2]int{{last, last - 1}, {last - 1, last}} {
		t := tiling{loop: loop, sizes: sizes, along: order[0], across: order[1]}
		t.findCrossingReads(room)
		if left := scattered(t.along) - len(t.crossing); left < fewest {
			best, fewest = t, left
		}
	}
	return best
}

// transposeSizes returns the size of a tile in each dimension, or nil unless the last two have wide enough tiles.
func transposeSizes(loop *ir.Loop) []int64 {
	rank := len(loop.Dimensions)
	if rank < 2 {
		return nil
	}
	sizes := slices.Repeat([]int64{1}, rank)
	for i := rank - 2; i < rank; i++ {
		asked := loop.Dimensions[i].Tile
		size, _ := ir.AsInt(asked)
		if size <= 0 || size > warpSize {
			size = warpSize
		}
		if asked == nil || size < narrowestTile {
			return nil
		}
		sizes[i] = size
	}
	return sizes
}

// earlyReads returns a hoister for what every iteration reads before it writes. Since the iterations are
// independent, any thread may read that for it.
func earlyReads(loop *ir.Loop, counters []ir.Value) *flow.Hoister {
	hoister, leading := flow.NewHoister(loop.Body), flow.LeadingLoads(loop.Body)
	hoister.AllWouldRun = true
	hoister.MayLoad = func(load *ir.Load) bool { return leading[load] && !isKernelVariable(flow.Origin(load.Address)) }
	for i, counter := range counters {
		hoister.Known[loop.Body.Params[i]] = counter
	}
	return hoister
}

func (t *tiling) findCrossingReads(room int64) {
	counters := t.loop.Body.Params
	hoister := earlyReads(t.loop, ir.Values(counters))
	along, across := laneSteps{counters[t.along]: unitStep}, laneSteps{counters[t.across]: unitStep}
	for _, o := range t.loop.Body.Ops {
		load, ok := o.(*ir.Load)
		if !ok || !hoister.Can(load) || along.of(load.Address) != anyStep || across.of(load.Address) != unitStep {
			continue
		}
		room -= t.bufferType(load).Size() + load.Type().Align()
		if room >= 0 && load.Type().Align() <= memoryAlignment {
			t.crossing = append(t.crossing, load)
		}
	}
}

// bufferType pads each row, so that the elements of a column fall in different banks.
func (t *tiling) bufferType(load *ir.Load) *ir.Type {
	return ir.ArrayOf(ir.ArrayOf(load.Type(), t.sizes[t.along]|1), t.sizes[t.across])
}

func (t *tiling) bufferElement(b *ir.Builder, buffer ir.Value, offsets []ir.Value) ir.Value {
	row := b.Stride(b.Decay(buffer), offsets[t.across])
	return b.Stride(b.Decay(row), offsets[t.along])
}

// fillBuffers builds the loop that makes a tile's crossing reads, and returns the buffer for each.
func (t *tiling) fillBuffers(g *code, tile *ir.Builder, starts []ir.Value) (buffers []ir.Value) {
	if len(t.crossing) == 0 {
		return nil
	}
	for _, load := range t.crossing {
		buffer := t.bufferType(load)
		buffers = append(buffers, g.allocateShared(ir.OneBlock, buffer.Size(), buffer))
	}
	t.eachIteration(tile, starts, t.across, func(b *ir.Builder, offsets, counters []ir.Value) {
		hoister := earlyReads(t.loop, counters)
		for i, load := range t.crossing {
			b.Store(hoister.Hoist(b, load), t.bufferElement(b, buffers[i], offsets))
		}
	})
	return buffers
}

// readBuffers makes the loop's body take its crossing reads from the buffers.
func (t *tiling) readBuffers(b *ir.Builder, buffers, offsets []ir.Value) {
	values := map[ir.Value]ir.Value{}
	for i, load := range t.crossing {
		values[load] = b.Load(t.bufferElement(b, buffers[i], offsets))
		t.loop.Body.Remove(load)
	}
	t.loop.Body.Replace(values)
}
