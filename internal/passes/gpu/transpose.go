package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A tile clause needs no cache hint where its loop runs along some arrays and across others, as a
// transposition does. The block first makes the crossing reads with its lanes the other way, so that they
// are coalesced, and leaves the values in shared memory. These are the very reads of the tile's iterations.

// narrowestTile is the fewest elements in a row that make it worth coalescing.
const narrowestTile = 8

// planTransposes returns the tiles of a loop that gains from this, or else a tiling with nothing to do.
// Its buffers take no more than some room. An aggregate in a reduction rules it out, since each tile would combine that.
func planTransposes(loop *ir.Loop, room int64) (best cacheTiling) {
	last := len(loop.Dimensions) - 1
	if last < 1 || loop.Dimensions[last].Tile == nil || loop.Dimensions[last-1].Tile == nil || slices.ContainsFunc(loop.Privates, isAggregateReduction) {
		return best
	}
	sizes := slices.Repeat([]int64{1}, last+1)
	for i := last - 1; i <= last; i++ {
		if sizes[i], _ = ir.AsInt(loop.Dimensions[i].Tile); sizes[i] <= 0 || sizes[i] > warpSize {
			sizes[i] = warpSize
		} else if sizes[i] < narrowestTile {
			return best
		}
	}
	counters := loop.Body.Params
	fewest := min(scatteredAccesses(loop, loop, counters[last]), scatteredAccesses(loop, loop, counters[last-1]))
	for _, order := range [][2]int{{last, last - 1}, {last - 1, last}} {
		tiling := cacheTiling{sizes: sizes, along: order[0], across: order[1]}
		tiling.findCrossingReads(loop, room)
		if left := scatteredAccesses(loop, loop, counters[tiling.along]) - len(tiling.crossing); left < fewest {
			best, fewest = tiling, left
		}
	}
	return best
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

func (t *cacheTiling) findCrossingReads(loop *ir.Loop, room int64) {
	hoister := earlyReads(loop, ir.Values(loop.Body.Params))
	along, across := laneSteps{loop.Body.Params[t.along]: unitStep}, laneSteps{loop.Body.Params[t.across]: unitStep}
	for _, o := range loop.Body.Ops {
		if load, ok := o.(*ir.Load); ok && hoister.Can(load) && along.of(load.Address) == anyStep && across.of(load.Address) == unitStep {
			if room -= t.bufferType(load).Size() + load.Type().Align(); room >= 0 && load.Type().Align() <= memoryAlignment {
				t.crossing = append(t.crossing, load)
			}
		}
	}
}

// bufferType pads each row, so that the elements of a column fall in different banks.
func (t *cacheTiling) bufferType(load *ir.Load) *ir.Type {
	return ir.ArrayOf(ir.ArrayOf(load.Type(), t.sizes[t.along]|1), t.sizes[t.across])
}

// transposeReads builds the loop that fills a tile's buffers. It returns what makes the loop's body read them.
func (t *cacheTiling) transposeReads(g *gpuCode, tile *ir.Builder, loop *ir.Loop, starts []ir.Value) (useBuffers func(b *ir.Builder, offsets []ir.Value)) {
	var buffers []ir.Value
	for _, load := range t.crossing {
		buffer := t.bufferType(load)
		buffers = append(buffers, g.inSharedMemory(oneBlock, ir.Index(buffer.Size()), buffer))
	}
	element := func(b *ir.Builder, i int, offsets []ir.Value) ir.Value {
		return b.Stride(b.Decay(b.Stride(b.Decay(buffers[i]), offsets[t.across])), offsets[t.along])
	}
	if len(buffers) > 0 {
		t.eachIteration(tile, loop, starts, t.across, func(b *ir.Builder, offsets, counters []ir.Value) {
			hoister := earlyReads(loop, counters)
			for i, load := range t.crossing {
				b.Store(hoister.Hoist(b, load), element(b, i, offsets))
			}
		})
	}
	return func(b *ir.Builder, offsets []ir.Value) {
		values := map[ir.Value]ir.Value{}
		for i, load := range t.crossing {
			values[load] = b.Load(element(b, i, offsets))
		}
		loop.Body.Ops = slices.DeleteFunc(loop.Body.Ops, func(o ir.Op) bool { return values[o] != nil })
		loop.Body.Replace(values)
	}
}
