package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// A cache hint at the top of a loop over a team's threads names what one iteration reads. Such a loop is cut
// into tiles. Each begins with a hint for all its iterations, and goes on with a vector loop over them.

// cacheTiling is the size of a tile in each dimension of a loop, and the hints that serve a tile.
type cacheTiling struct {
	sizes []int64
	hints []tileHint
	// The lanes run along one dimension. crossing is the reads that run along another (gpu_transpose.go).
	along, across int
	crossing      []*ir.Load
}

func (t cacheTiling) pays() bool { return len(t.hints)+len(t.crossing) > 0 }

// tileHint has, for each of a hint's bounds, how far a tile's section reaches below and above that of its first iteration.
type tileHint struct {
	*ir.Cache
	array        ir.Value
	bounds       []*ir.Bounds
	below, above [2]int64
}

// newTileHint takes a part of a row for a rectangle of one row, if asked to and the rows have a constant size.
func newTileHint(hint *ir.Cache, asRectangle bool) tileHint {
	h := tileHint{Cache: hint, array: hint.Var}
	for _, bounds := range hint.Bounds {
		h.bounds = append(h.bounds, bounds.(*ir.Bounds))
	}
	if decayed, ok := hint.Var.(*ir.Cast); ok && asRectangle && len(h.bounds) == 1 {
		if row, ok := decayed.Value.(*ir.PtrStride); ok && ir.Same(row.Index.Type(), ir.Long) {
			if t := row.Type().Elem; t.Kind == ir.ArrayKind && !t.HasVariableSize() && ir.Same(t.Elem, hint.Var.Type().Elem) {
				h.array, h.bounds = row.Base, append(h.bounds, &ir.Bounds{Lower: row.Index, Extent: ir.Index(1), Stride: ir.Index(1)})
			}
		}
	}
	return h
}

// planTiles chooses the tiles of a loop that a team shares. It follows the loop's hints if any can serve.
func (l *gpuLaunch) planTiles(loop *ir.Loop, t team, threads int64) cacheTiling {
	tiling, problems := planHints(loop, map[team]int64{oneBlock: blockThreads(threads), oneWarp: warpSize}[t])
	for hint, problem := range problems {
		if problem != "" {
			l.caches.note(hint, pass.CacheIgnored+problem)
		}
	}
	if tiling.pays() || t != oneBlock {
		return tiling
	}
	return planTransposes(loop, blockSharedBudget-l.sharedBytes[oneBlock])
}

// planHints chooses the tiles for so many threads, and says why it leaves out some hints.
func planHints(loop *ir.Loop, threads int64) (tiling cacheTiling, problems map[*ir.Cache]string) {
	var hints []*ir.Cache
	for _, o := range loop.Body.Ops {
		if hint, ok := o.(*ir.Cache); ok {
			hints = append(hints, hint)
		} else if flow.Alone(o).Contains(writesDeviceMemory) {
			break
		}
	}
	if len(hints) == 0 || len(loop.Dimensions) == 0 {
		return tiling, nil
	}
	last := len(loop.Dimensions) - 1
	tiling.along = last
	tiling.sizes, problems = slices.Repeat([]int64{1}, last+1), map[*ir.Cache]string{}
	tiling.sizes[last] = threads
	if last > 0 && slices.ContainsFunc(hints, func(hint *ir.Cache) bool { return len(hint.Bounds) == 2 }) {
		tiling.sizes[last-1], tiling.sizes[last] = max(threads/warpSize, 1), warpSize
		for i, d := range loop.Dimensions {
			if size, _ := ir.AsInt(d.Tile); size > 0 && size <= blockSharedBudget {
				tiling.sizes[i] = size
			}
		}
	}
	for _, hint := range hints {
		// The row may change within a tile.
		if problems[hint] = tiling.add(loop, newTileHint(hint, false)); problems[hint] == unevenSection {
			problems[hint] = tiling.add(loop, newTileHint(hint, true))
		}
	}
	return tiling, problems
}

const unevenSection = "its length is not constant, or its start does not move evenly with the loop"

// add takes in a hint, or says why not.
func (t *cacheTiling) add(loop *ir.Loop, hint tileHint) (problem string) {
	hoister := flow.NewHoister(loop.Body)
	for _, counter := range loop.Body.Params {
		hoister.Known[counter] = counter
	}
	if !hoister.Can(hint.Var) || !hoister.Can(hint.Bounds...) {
		return unevenSection
	}
	// These count the elements that a tile's iterations name, and those that are distinct.
	named, distinct := 1.0, 1.0
	for i, size := range t.sizes {
		if size == 1 {
			continue
		}
		slopeOf := func(v ir.Value) (int64, bool) { return slope(v, loop.Body.Params[i], hoister.Inside) }
		step, isEven := ir.AsInt(loop.Dimensions[i].Step)
		if moves, ok := slopeOf(hint.array); !ok || moves != 0 {
			return unevenSection
		}
		for k, bounds := range hint.bounds {
			moves, ok := slopeOf(bounds.Lower)
			if !ok || moves != 0 && !isEven {
				return unevenSection
			}
			reach := moves * step * (size - 1)
			hint.below[k], hint.above[k] = hint.below[k]+max(-reach, 0), hint.above[k]+max(reach, 0)
		}
		named *= float64(size)
	}
	for k, bounds := range hint.bounds {
		extent, isKnown := ir.AsInt(bounds.Extent)
		if !isKnown {
			return unevenSection
		}
		named, distinct = named*float64(extent), distinct*float64(extent+hint.below[k]+hint.above[k])
	}
	switch {
	case distinct >= named:
		return "the threads of a block would share none of its elements"
	case distinct*float64(cachedElement(hint.Cache).Size()) > blockSharedBudget:
		return "it does not fit in shared memory"
	}
	t.hints = append(t.hints, hint)
	return ""
}

// tileForCaches cuts up the vector loops of a region that gain from tiles. Of gang loops it changes only the
// launch's lone one, since the others must share out their iterations alike.
func (g *gpuCode) tileForCaches(region *ir.Region, t team, threads int64) {
	l := g.launch
	for i := 0; region != nil && t != oneThread && i < len(region.Ops); i++ {
		switch loop, isLoop := region.Ops[i].(*ir.Loop); {
		case !isLoop:
			for _, inner := range region.Ops[i].Regions() {
				g.tileForCaches(inner, t, threads)
			}
		case loop.Level&ir.Vector == 0:
			g.tileForCaches(loop.Body, t.inside(loop), threads)
		case loop.Level&ir.Gang == 0 || loop == loops.LoneGangLoop(l.gangs):
			if tiling := l.planTiles(loop, t, threads); tiling.pays() {
				if len(tiling.crossing) > 0 {
					l.Remark(loop.Pos(), source.CacheTopic, "on a GPU, reads across the rows of a tile go through shared memory")
				}
				b := ir.NewBuilder(loop.Pos())
				tiling.build(g, b, loop)
				region.Ops = slices.Replace(region.Ops, i, i+1, b.Region.Ops...)
				i += len(b.Region.Ops) - 1
			}
		}
	}
}

func (t *cacheTiling) build(g *gpuCode, b *ir.Builder, loop *ir.Loop) {
	tiles := &ir.Loop{Source: loop.Source, Mode: ir.Independent, Level: loop.Level & ir.Gang, GangDimension: loop.GangDimension, Body: &ir.Region{}}
	tile, hoister := &ir.Builder{Region: tiles.Body, At: b.At}, flow.NewHoister(loop.Body)
	var starts []ir.Value
	for i, d := range loop.Dimensions {
		size := ir.Index(t.sizes[i])
		starts = append(starts, tile.Exact(ir.Mul, tiles.AddDimension(b.DivideUp(d.Count, size)), size))
		hoister.Known[loop.Body.Params[i]] = tile.CounterAt(d, starts[i])
	}
	for _, hint := range t.hints {
		whole := &ir.Cache{Operand: ir.Operand{Var: hoister.Hoist(tile, hint.array), Name: hint.Name}, ReadOnlyUntil: hint.ReadOnlyUntil}
		tile.At = hint.Pos()
		for k, own := range hint.bounds {
			whole.Bounds = append(whole.Bounds, ir.Emit(tile, ir.BoundsType, &ir.Bounds{
				Lower:  tile.Binary(ir.Sub, hoister.Hoist(tile, own.Lower), ir.Index(hint.below[k])),
				Extent: tile.Binary(ir.Add, own.Extent, ir.Index(hint.below[k]+hint.above[k])),
				Stride: own.Stride,
			}))
		}
		ir.Emit(tile, hint.Type(), whole)
		loop.Body.Ops = slices.DeleteFunc(loop.Body.Ops, func(o ir.Op) bool { return o == hint.Cache })
	}
	tile.At = b.At
	useBuffers := t.transposeReads(g, tile, loop, starts)
	t.eachIteration(tile, loop, starts, t.along, func(b *ir.Builder, offsets, counters []ir.Value) {
		useBuffers(b, offsets)
		appendBody(b, loop, counters)
	}).Privates = loop.Privates
	ir.Do(b, tiles)
}

// eachIteration builds a vector loop over the tile that starts at some iterations, with its lanes along one dimension.
func (t *cacheTiling) eachIteration(tile *ir.Builder, loop *ir.Loop, starts []ir.Value, along int, body func(b *ir.Builder, offsets, counters []ir.Value)) *ir.Loop {
	lanes := &ir.Loop{Source: loop.Source, Mode: ir.Independent, Level: ir.Vector, Body: &ir.Region{}}
	offsets := slices.Repeat([]ir.Value{ir.Index(0)}, len(starts))
	for i, size := range t.sizes {
		if size > 1 && i != along {
			offsets[i] = lanes.AddDimension(ir.Index(size))
		}
	}
	offsets[along] = lanes.AddDimension(ir.Index(t.sizes[along]))
	b, exists := &ir.Builder{Region: lanes.Body, At: tile.At}, ir.Truth(true)
	var counters []ir.Value
	for i, d := range loop.Dimensions {
		iteration := b.Exact(ir.Add, starts[i], offsets[i])
		if counters = append(counters, b.CounterAt(d, iteration)); t.sizes[i] > 1 {
			exists = b.Binary(ir.And, exists, b.Compare(ir.Less, iteration, d.Count))
		}
	}
	b.If(exists, func() { body(b, offsets, counters) }, nil)
	return ir.Do(tile, lanes)
}
