package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// ChooseShapes makes the threads of a block neighbours in the dimensions along which they read the same data. Such a
// loop gets a grid with three axes, whose blocks are about 32 by 8. Any other stays flat, which wastes no threads at
// the edges.
//
//	accgo.gpu.grid {                               accgo.gpu.grid %nx, %ny, 1 {reuses} {
//	  acc.loop gang (j, i) count(%ny, %nx) {  =>     acc.loop gang (j, i) count(%ny, %nx) {
//	    ... = a[j - 1][i] + a[j + 1][i] } }            ... } }
func ChooseShapes(c *pass.Context) {
	eachKernel(c, func(g *code) {
		loop := g.loneGangLoop()
		if loop == nil || len(loop.Dimensions) == 0 || g.scope.Team != ir.OneThread || !g.launch.gangs.HasFreeCount() {
			return
		}
		reads := readsOf(loop)
		g.launch.grid.Reuses = reads.areSharedByAll()
		if !g.mayHaveAxes(loop) {
			return
		}
		for dimension := len(loop.Dimensions) - 2; dimension >= 0; dimension-- {
			if reads.areSharedAcross(dimension) {
				swapDimensions(loop, dimension, len(loop.Dimensions)-2)
				g.giveAxes(loop)
				return
			}
		}
	})
}

// mayHaveAxes reports whether the lone loop of a kernel suits a grid with axes. Every thread of such a grid is a gang,
// so the runtime cannot save memory by having fewer.
func (g *code) mayHaveAxes(loop *ir.Loop) bool {
	hoister := g.launch.newHoister()
	isCountedInKernel := func(d ir.Dimension) bool { return !hoister.Can(d.Count) }
	width, isKnown := ir.AsInt(loop.Dimensions[len(loop.Dimensions)-1].Count)
	if slices.ContainsFunc(loop.Dimensions, isCountedInKernel) || isKnown && width < warpSize {
		return false
	}
	body := g.scope.Body
	takesMemory := body.Contains(isLargeVariable) || slices.ContainsFunc(flow.PrivatesOf(g.launch.gangs), isLargeCopy)
	return loop.Dimensions[0].Tile == nil && loop.GangDimension == 1 && !takesMemory && !ir.Has[*ir.GangInfo](body)
}

func isLargeVariable(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Alloca:
		return o.Bytes != nil || o.Type().Elem.Size() > kernelStackVariable
	case *ir.Private:
		return isLargeCopy(o)
	}
	return false
}

func isLargeCopy(private *ir.Private) bool {
	r := private.Recipe
	return !r.IsPlain || len(private.Bounds) > 0 || r.Elem.HasVariableSize() || r.Elem.Size() > kernelStackVariable
}

// axesOf returns the dimensions of a loop that run along each axis. The last axis takes all that are left.
func axesOf(loop *ir.Loop) [len(ir.Axes)][]ir.Dimension {
	d, last := loop.Dimensions, len(loop.Dimensions)-1
	return [...][]ir.Dimension{d[last:], d[last-1 : last], d[:last-1]}
}

func (g *code) giveAxes(loop *ir.Loop) {
	l := g.launch
	hoister := l.newHoister()
	for _, dimensions := range axesOf(loop) {
		extent := ir.Index(1)
		for _, d := range dimensions {
			extent = l.host.Binary(ir.Mul, extent, hoister.Hoist(l.host, d.Count))
		}
		l.grid.Extents = append(l.grid.Extents, extent)
	}
	l.grid.Reuses = true
	g.Remark(loop.Pos(), source.LoopTopic, "on a GPU, a block takes a rectangle of iterations, for reuse")
}

// partitionAlongAxes builds the loops over the iterations that fall to a thread of a grid with axes. A block has one
// span of each axis, and moves through it by its own size. The last axis is the innermost loop, since the runtime
// makes that span the longest, and the next step along it finds its neighbours in the cache.
func (g *code) partitionAlongAxes(b *ir.Builder, loop *ir.Loop, axis int, counters []ir.Value) {
	if len(counters) == len(loop.Dimensions) {
		appendBody(b, loop, counters)
		return
	}
	grid := g.launch.grid
	along := func(which ir.Coordinate) ir.Value { return coordinateAlong(g.prologue, which, ir.Axes[axis]) }
	span := grid.Params().Spans[axis]
	start := g.prologue.Exact(ir.Mul, along(ir.BlockIndex), span)
	first := g.prologue.Exact(ir.Add, start, along(ir.ThreadIndex))
	end := g.prologue.Smaller(g.prologue.Exact(ir.Add, start, span), grid.Extents[axis])

	s := &iterationSpace{dimensions: axesOf(loop)[axis]}
	for _, d := range s.dimensions {
		s.counts = append(s.counts, d.Count)
	}
	s.stride(b, first, end, along(ir.ThreadCount), func(_ ir.Value, outer []ir.Value) {
		g.partitionAlongAxes(b, loop, axis+1, append(outer, counters...))
	})
}

// flattenCoordinates computes from the three axes each coordinate that counts through a whole block or grid.
func flattenCoordinates(body *ir.Region) {
	sizes := map[ir.Coordinate]ir.Coordinate{ir.ThreadIndex: ir.ThreadCount, ir.BlockIndex: ir.BlockCount}
	ir.Expand(body, func(b *ir.Builder, o *ir.GridValue) ir.Value {
		if o.Axis != ir.AllAxes || o.Coordinate == ir.SharedMemory {
			b.Append(o)
			return nil
		}
		size, isIndex := sizes[o.Coordinate]
		flat := coordinateAlong(b, o.Coordinate, ir.AxisZ)
		for _, axis := range []ir.Axis{ir.AxisY, ir.AxisX} {
			own := coordinateAlong(b, o.Coordinate, axis)
			if isIndex {
				flat = b.Exact(ir.Add, b.Exact(ir.Mul, flat, coordinateAlong(b, size, axis)), own)
			} else {
				flat = b.Exact(ir.Mul, flat, own)
			}
		}
		return flat
	})
}
