package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// Tile cuts into tiles the vector loops that gain from shared memory. A cache hint at the top of such a loop names
// what one iteration reads, and becomes a hint for a whole tile. A tile clause alone may gain too: see transpose.go.
//
//	acc.loop gang vector (i) {            acc.loop gang (t) {
//	  acc.cache a[i - 1:3]         =>       acc.cache a[128 * t - 1:130]
//	  ...                                   acc.loop vector count(128) { ... }
//	}                                     }
func Tile(c *pass.Context) {
	eachKernel(c, func(g *code) { g.tileLoops(g.scope.Body, g.scope.Team) })
}

func (g *code) tileLoops(region *ir.Region, team ir.Team) {
	if region == nil || team == ir.OneThread {
		return
	}
	for _, o := range slices.Clone(region.Ops) {
		loop, isLoop := o.(*ir.Loop)
		switch {
		case !isLoop:
			for _, inner := range o.Regions() {
				g.tileLoops(inner, team)
			}
		case loop.Level&ir.Vector == 0:
			g.tileLoops(loop.Body, team.Inside(loop))
		case mayReorder(loop, g.loneGangLoop()):
			t := planTiles(g.Module, loop, team, g.launch.grid.Threads, g.launch.sharedRoom(ir.OneBlock))
			if t.pays() {
				region.InsertBefore(loop, func(b *ir.Builder) { t.build(g, b) })
				region.Remove(loop)
			}
		}
	}
}

// tiling is the plan for one loop.
type tiling struct {
	loop *ir.Loop
	// sizes is that of a tile in each dimension.
	sizes []int64
	hints []tileHint
	// The lanes run along one dimension. crossing is the reads that run along another, across.
	along, across int
	crossing      []*ir.Load
}

func (t tiling) pays() bool { return len(t.hints)+len(t.crossing) > 0 }

// tileHint is a hint that serves a tile.
type tileHint struct {
	*ir.Cache
	array  ir.Value
	bounds []*ir.Bounds
	// below and above are, for each of the bounds, how far a tile's section reaches beyond its first iteration's.
	below, above [2]int64
}

func newTileHint(hint *ir.Cache) tileHint {
	h := tileHint{Cache: hint, array: hint.Var}
	for _, bounds := range hint.Bounds {
		h.bounds = append(h.bounds, bounds.(*ir.Bounds))
	}
	return h
}

// asRectangle takes a part of a row for a rectangle of one row, if the array's rows have a constant size.
func (h tileHint) asRectangle() tileHint {
	decayed, ok := h.Var.(*ir.Cast)
	if !ok || len(h.bounds) != 1 {
		return h
	}
	row, ok := decayed.Value.(*ir.PtrStride)
	if !ok || !ir.Same(row.Index.Type(), ir.Long) {
		return h
	}
	if t := row.Type().Elem; t.Kind == ir.ArrayKind && !t.HasVariableSize() && ir.Same(t.Elem, h.Var.Type().Elem) {
		h.array = row.Base
		h.bounds = append(h.bounds, &ir.Bounds{Lower: row.Index, Extent: ir.Index(1), Stride: ir.Index(1)})
	}
	return h
}

// planTiles chooses the tiles of a loop that a team shares. It follows the loop's hints if any can serve. threads is
// the size of block that is asked for, and room the shared memory that the block has left.
func planTiles(module *ir.Module, loop *ir.Loop, team ir.Team, threads, room int64) tiling {
	t := planForHints(module, loop, expectedThreads(team, threads))
	if t.pays() || team != ir.OneBlock {
		return t
	}
	return planTransposes(loop, room)
}

// planForHints chooses tiles for so many threads, and notes why it leaves out some hints.
func planForHints(module *ir.Module, loop *ir.Loop, threads int64) tiling {
	hints := leadingHints(loop)
	if len(hints) == 0 || len(loop.Dimensions) == 0 {
		return tiling{}
	}
	t := tiling{loop: loop, sizes: tileSizes(loop, hints, threads), along: len(loop.Dimensions) - 1}
	for _, hint := range hints {
		problem := t.add(newTileHint(hint))
		if problem == unevenSection {
			// The row may change within a tile.
			problem = t.add(newTileHint(hint).asRectangle())
		}
		if problem != "" {
			noteIgnored(module, hint, problem)
		}
	}
	return t
}

// leadingHints returns the hints that an iteration comes to before it writes anything.
func leadingHints(loop *ir.Loop) (hints []*ir.Cache) {
	for _, o := range loop.Body.Ops {
		if hint, ok := o.(*ir.Cache); ok {
			hints = append(hints, hint)
		} else if flow.Alone(o).Contains(writesDeviceMemory) {
			break
		}
	}
	return hints
}

// tileSizes makes a tile one row. For a hint that is a rectangle it is a warp wide, or what a tile clause says.
func tileSizes(loop *ir.Loop, hints []*ir.Cache, threads int64) []int64 {
	last := len(loop.Dimensions) - 1
	sizes := slices.Repeat([]int64{1}, last+1)
	if last == 0 || !slices.ContainsFunc(hints, func(hint *ir.Cache) bool { return len(hint.Bounds) == 2 }) {
		sizes[last] = threads
		return sizes
	}
	sizes[last-1] = max(threads/warpSize, 1)
	sizes[last] = warpSize
	for i, d := range loop.Dimensions {
		if size, _ := ir.AsInt(d.Tile); size > 0 && size <= blockSharedBudget {
			sizes[i] = size
		}
	}
	return sizes
}

const unevenSection = "its length is not constant, or its start does not move evenly with the loop"

// add takes in a hint, or says why not.
func (t *tiling) add(hint tileHint) (problem string) {
	hint, isEven := t.measureReach(hint)
	if !isEven {
		return unevenSection
	}
	// These count the elements that a tile's iterations name, and those that are distinct.
	named, distinct := 1.0, 1.0
	for _, size := range t.sizes {
		named *= float64(size)
	}
	for k, bounds := range hint.bounds {
		extent, isKnown := ir.AsInt(bounds.Extent)
		if !isKnown {
			return unevenSection
		}
		named *= float64(extent)
		distinct *= float64(extent + hint.below[k] + hint.above[k])
	}
	switch {
	case distinct >= named:
		return "the threads of a block would share none of its elements"
	case distinct*float64(cachedElement(hint.Cache).Size()) > blockSharedBudget:
		return tooLargeToCache
	}
	t.hints = append(t.hints, hint)
	return ""
}

// measureReach fills in a hint's below and above, if its section moves by a constant from one iteration to the next.
func (t *tiling) measureReach(hint tileHint) (measured tileHint, isEven bool) {
	loop := t.loop
	hoister := flow.NewHoister(loop.Body)
	for _, counter := range loop.Body.Params {
		hoister.Known[counter] = counter
	}
	if !hoister.Can(hint.Var) || !hoister.Can(hint.Bounds...) {
		return hint, false
	}
	for i, size := range t.sizes {
		if size == 1 {
			continue
		}
		slopeOf := func(v ir.Value) (int64, bool) { return slope(v, loop.Body.Params[i], hoister.Inside) }
		step, isStepKnown := ir.AsInt(loop.Dimensions[i].Step)
		if moves, ok := slopeOf(hint.array); !ok || moves != 0 {
			return hint, false
		}
		for k, bounds := range hint.bounds {
			moves, ok := slopeOf(bounds.Lower)
			if !ok || moves != 0 && !isStepKnown {
				return hint, false
			}
			reach := moves * step * (size - 1)
			hint.below[k] += max(-reach, 0)
			hint.above[k] += max(reach, 0)
		}
	}
	return hint, true
}

// build makes the loop over the tiles, which takes the loop's body.
func (t *tiling) build(g *code, b *ir.Builder) {
	loop := t.loop
	if len(t.crossing) > 0 {
		g.Remark(loop.Pos(), source.CacheTopic, "on a GPU, reads across the rows of a tile go through shared memory")
	}
	tiles := &ir.Loop{
		Source: loop.Source, Mode: ir.Independent, Level: loop.Level & ir.Gang, GangDimension: loop.GangDimension,
		Body: &ir.Region{},
	}
	tile := &ir.Builder{Region: tiles.Body, At: b.At}
	firstIteration := flow.NewHoister(loop.Body)
	var starts []ir.Value
	for i, d := range loop.Dimensions {
		size := ir.Index(t.sizes[i])
		starts = append(starts, tile.Exact(ir.Mul, tiles.AddDimension(b.DivideUp(d.Count, size)), size))
		firstIteration.Known[loop.Body.Params[i]] = tile.CounterAt(d, starts[i])
	}
	for _, hint := range t.hints {
		hint.buildForTile(&ir.Builder{Region: tiles.Body, At: hint.Pos()}, firstIteration)
		loop.Body.Remove(hint.Cache)
	}
	buffers := t.fillBuffers(g, tile, starts)
	lanes := t.eachIteration(tile, starts, t.along, func(b *ir.Builder, offsets, counters []ir.Value) {
		t.readBuffers(b, buffers, offsets)
		appendBody(b, loop, counters)
	})
	lanes.Privates = loop.Privates
	ir.Do(b, tiles)
}

// buildForTile builds the hint for a whole tile, given a hoister for the values of the tile's first iteration.
func (h tileHint) buildForTile(b *ir.Builder, firstIteration *flow.Hoister) {
	whole := &ir.Cache{Operand: ir.Operand{Name: h.Name}, ReadOnlyUntil: h.ReadOnlyUntil}
	whole.Var = firstIteration.Hoist(b, h.array)
	for k, own := range h.bounds {
		lower := b.Binary(ir.Sub, firstIteration.Hoist(b, own.Lower), ir.Index(h.below[k]))
		extent := b.Binary(ir.Add, own.Extent, ir.Index(h.below[k]+h.above[k]))
		whole.Bounds = append(whole.Bounds, b.Section(lower, extent))
	}
	ir.Emit(b, h.Type(), whole)
}

// tileBody builds one iteration of a tile, given its offsets within the tile and the loop's counters.
type tileBody func(b *ir.Builder, offsets, counters []ir.Value)

// eachIteration builds a vector loop over the tile that starts at some iterations, with its lanes along one dimension.
func (t *tiling) eachIteration(tile *ir.Builder, starts []ir.Value, along int, body tileBody) *ir.Loop {
	lanes := &ir.Loop{Source: t.loop.Source, Mode: ir.Independent, Level: ir.Vector, Body: &ir.Region{}}
	offsets := slices.Repeat([]ir.Value{ir.Index(0)}, len(starts))
	for i, size := range t.sizes {
		if size > 1 && i != along {
			offsets[i] = lanes.AddDimension(ir.Index(size))
		}
	}
	offsets[along] = lanes.AddDimension(ir.Index(t.sizes[along]))
	b := &ir.Builder{Region: lanes.Body, At: tile.At}
	exists := ir.Truth(true)
	var counters []ir.Value
	for i, d := range t.loop.Dimensions {
		iteration := b.Exact(ir.Add, starts[i], offsets[i])
		counters = append(counters, b.CounterAt(d, iteration))
		if t.sizes[i] > 1 {
			exists = b.Binary(ir.And, exists, b.Compare(ir.Less, iteration, d.Count))
		}
	}
	b.If(exists, func() { body(b, offsets, counters) }, nil)
	return ir.Do(tile, lanes)
}
