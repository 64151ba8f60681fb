package cpu

import (
	"slices"
	"sync"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
	"accgo/internal/passes/pass"
)

const (
	// defaultTile is the size of a tile that is left to the compiler.
	defaultTile = 32
	// shortRow is the longest row of constant length that is never split between gangs.
	shortRow = 64
	// tinyBody is the most ops of a loop in which counting takes much of the time.
	tinyBody = 24
	// usualCores stands for the number of threads, which the order of a reduction must not depend on.
	usualCores = 4
	// smallestCache spares the loops over fewer bytes from asking for the real size.
	smallestCache = 8 << 20
)

// Partition turns each loop construct into ordinary loops over the running gang's share of its iterations.
func Partition(c *pass.Context, function *ir.Function) {
	joined := map[*ir.Loop]bool{}
	for _, gangs := range ir.All[*ir.Gangs](function.Body) {
		if loop := loops.LoneGangLoop(gangs); mayJoin(c, gangs, loop) {
			gangs.Joined, joined[loop] = true, true
		}
	}
	top := ir.NewBuilder(function.At)
	hasDefaultModes := sync.OnceValue(func() ir.Value { return top.Convert(c.CallRuntime(top, rt.HasDefaultModes), ir.Bool) })
	defer func() { function.Body.Ops = append(top.Region.Ops, function.Body.Ops...) }()
	ir.Expand(function.Body, func(b *ir.Builder, loop *ir.Loop) ir.Value {
		if len(loop.Dimensions) == 0 {
			b.Append(loop.Body.Ops...)
			return nil
		}
		p := &partitioner{Builder: b, module: c.Module, loop: loop, plan: planOf(loop), isFree: mayRearrange(c, loop), isJoined: joined[loop], isFew: ir.Truth(false)}
		// LLVM need not spend time on the version for processors that are seldom met.
		p.asWritten = c.Vectors.MayFind > 0 && function.Extension == ir.NoExtension
		// A version for an extension is chosen only in the default modes.
		p.mayUseLanes = ir.Truth(true)
		if isVectorized(p.plan) && p.plan.UsesFloatingPoint() && function.Extension == ir.NoExtension {
			p.mayUseLanes = hasDefaultModes()
		}
		p.overflowsCache = overflowsCache(c, b, loop, p.plan)
		p.interchange()
		if sizes := p.tileSizes(); sizes != nil {
			p.tiles(sizes)
		} else {
			p.elements()
		}
		b.If(p.overflowsCache, func() { ir.Do(b, &ir.Fence{}) }, nil)
		return nil
	})
}

// overflowsCache builds the test that a loop fills an array of which little would be left in the caches.
func overflowsCache(c *pass.Context, b *ir.Builder, loop *ir.Loop, plan *simd.Plan) ir.Value {
	if !isVectorized(plan) || loop.Level&ir.Gang == 0 || plan.StreamedBytes() == 0 {
		return ir.Truth(false)
	}
	bytes := ir.Index(plan.StreamedBytes())
	for _, dimension := range loop.Dimensions {
		bytes = b.Binary(ir.Mul, bytes, dimension.Count)
	}
	return b.Ternary(b.Compare(ir.Greater, bytes, ir.Index(smallestCache)), b.Yielding(func() ir.Value {
		return b.Compare(ir.Greater, b.Binary(ir.Div, bytes, ir.Index(2)), c.CallRuntime(b, rt.CacheBytes))
	}), &ir.Region{Result: ir.Truth(false)})
}

// mayJoin reports whether nothing can tell one gang's share of a loop from the next's. A loop that is
// vectorised carries no variable from one iteration to another.
func mayJoin(c *pass.Context, gangs *ir.Gangs, loop *ir.Loop) bool {
	if plan := planOf(loop); !isVectorized(plan) || plan.Reduces() || loop.GangDimension != 1 || !ir.IsInt(gangs.Counts[1], 1) || !ir.IsInt(gangs.Counts[2], 1) {
		return false
	}
	return !gangs.IsSingle() && !slices.ContainsFunc(gangs.Body.Ops, func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Describe:
			return false
		case *ir.Store:
			variable, ok := o.Address.(*ir.Alloca)
			return !ok || !slices.Contains(gangs.Body.Ops, ir.Op(variable))
		}
		return o != loop && !ir.IsPure(o)
	})
}

type partitioner struct {
	*ir.Builder
	module *ir.Module
	loop   *ir.Loop
	// plan is nil for a loop that the vectoriser cannot take.
	plan                        *simd.Plan
	isFree, isJoined, asWritten bool
	// isFew says that the iterations are faster on a core each than as the lanes of one vector.
	isFew, overflowsCache ir.Value
	// mayUseLanes is false under traps or another rounding mode. Idle lanes would trap, and vector math rounds to nearest.
	mayUseLanes ir.Value
	// order has the numbers of the dimensions as they are to be nested, and dimensions the dimensions.
	order      []int
	dimensions []ir.Dimension
}

// span is the iterations of one dimension from first up to end, counted from 0.
type span struct{ first, end ir.Value }

// interchange puts innermost the dimension that runs along memory.
func (p *partitioner) interchange() {
	for i := range p.loop.Dimensions {
		if p.plan == nil || i != p.plan.Dimension {
			p.order = append(p.order, i)
		}
	}
	if p.plan != nil {
		p.order = append(p.order, p.plan.Dimension)
	}
	for _, i := range p.order {
		p.dimensions = append(p.dimensions, p.loop.Dimensions[i])
	}
}

func (p *partitioner) elements() {
	var counts []ir.Value
	for _, dimension := range p.dimensions {
		counts = append(counts, dimension.Count)
	}
	last := len(counts) - 1
	width, unit := counts[last], ir.Index(1)
	switch length, isKnown := ir.AsInt(width); {
	case p.loop.Level&ir.Gang == 0 || !p.isFree:
	case last > 0 && isKnown && length > 0 && length <= shortRow:
		p.rows(counts[:last], func(outer []ir.Value, rows span) {
			p.count(rows, func(row ir.Value) { p.innermost(append(outer, row), span{ir.Index(0), width}) })
		})
		return
	case isVectorized(p.plan):
		// Gangs get whole vectors.
		if unit = ir.Index(p.plan.Lanes); last == 0 && p.plan.LeavesRest() {
			p.isFew = p.Compare(ir.Less, width, ir.Index(usualCores*p.plan.Fewest))
			unit = p.Select(p.isFew, ir.Index(1), unit)
		}
	}
	counts[last] = p.DivideUp(width, unit)
	p.rows(counts, func(outer []ir.Value, units span) {
		if !ir.IsInt(unit, 1) {
			units = span{p.Exact(ir.Mul, units.first, unit), p.Smaller(p.Exact(ir.Mul, units.end, unit), width)}
		}
		p.innermost(outer, units)
	})
}

// tileSizes returns those of the tile clause, or else those that the accesses ask for, or nil.
func (p *partitioner) tileSizes() (sizes []ir.Value) {
	if p.loop.Dimensions[0].Tile == nil {
		if p.plan != nil && p.plan.Tile != nil && p.isFree {
			for _, i := range p.order {
				sizes = append(sizes, ir.Index(p.plan.Tile[i]))
			}
		}
		return sizes
	}
	for _, dimension := range p.dimensions {
		size := ir.Index(1)
		if dimension.Tile != nil {
			size = p.Select(p.Compare(ir.Greater, dimension.Tile, ir.Index(0)), dimension.Tile, ir.Index(defaultTile))
		}
		sizes = append(sizes, size)
	}
	if last, lanes := len(sizes)-1, p.plan; isVectorized(lanes) && p.isFree {
		// A tile that was sized for a GPU's threads may be narrower than a vector.
		sizes[last] = p.Binary(ir.Mul, p.DivideUp(sizes[last], ir.Index(lanes.Lanes)), ir.Index(lanes.Lanes))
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
				spans = append(spans, span{first, p.Smaller(p.Exact(ir.Add, first, sizes[i]), p.dimensions[i].Count)})
			}
			p.nest(spans, nil, p.innermost)
		})
	})
}

func (p *partitioner) count(s span, body func(index ir.Value)) { p.Count(s.first, s.end, body) }

// nest loops over all spans but the last, which it leaves to row.
func (p *partitioner) nest(spans []span, outer []ir.Value, row func(outer []ir.Value, inner span)) {
	if len(spans) == 1 {
		row(outer, spans[0])
		return
	}
	p.count(spans[0], func(index ir.Value) { p.nest(spans[1:], append(outer, index), row) })
}

// rows visits the gang's share of a space, as runs along its last dimension.
func (p *partitioner) rows(counts []ir.Value, row func(outer []ir.Value, inner span)) {
	var spans []span
	total := ir.Index(1)
	for _, count := range counts {
		spans, total = append(spans, span{ir.Index(0), count}), p.Binary(ir.Mul, total, count)
	}
	if p.loop.Level&ir.Gang == 0 {
		p.nest(spans, nil, row)
		return
	}
	p.shares(total, func(share span) {
		if len(counts) == 1 {
			row(nil, share)
		} else {
			p.If(p.Compare(ir.Less, share.first, share.end), func() { p.runs(share, counts, row) }, nil)
		}
	})
}

// runs divides once, to find where a share starts, and from there counts like an odometer.
func (p *partitioner) runs(share span, counts []ir.Value, row func(outer []ir.Value, inner span)) {
	last := len(counts) - 1
	var digits []ir.Value
	for _, index := range p.Builder.Delinearize(share.first, counts) {
		digits = append(digits, p.Slot(index))
	}
	left := p.Slot(p.Exact(ir.Sub, share.end, share.first))
	p.While(func() ir.Value { return p.Compare(ir.Greater, p.Load(left), ir.Index(0)) }, func() {
		var indexes []ir.Value
		for _, digit := range digits {
			indexes = append(indexes, p.Load(digit))
		}
		length := p.Smaller(p.Exact(ir.Sub, counts[last], indexes[last]), p.Load(left))
		p.Store(p.Exact(ir.Sub, p.Load(left), length), left)
		p.Store(ir.Index(0), digits[last])
		carry := ir.Index(1)
		for i := last - 1; i >= 0; i-- {
			next := p.Exact(ir.Add, indexes[i], carry)
			wraps := p.Compare(ir.Equal, next, counts[i])
			p.Store(p.Select(wraps, ir.Index(0), next), digits[i])
			carry = p.Convert(wraps, ir.Long)
		}
		row(indexes[:last], span{indexes[last], p.Exact(ir.Add, indexes[last], length)})
	}, func() {})
}

// shares visits the running gang's iterations: one even share, or every chunk that is its turn.
func (p *partitioner) shares(total ir.Value, visit func(span)) {
	gang, gangs := gangPlace(p.Builder, p.loop.GangDimension)
	if p.loop.Chunk == nil {
		// The larger shares are spread among the others, since a thread takes consecutive gangs.
		each, extra := p.Binary(ir.Div, total, gangs), p.Binary(ir.Rem, total, gangs)
		start := func(gang ir.Value) ir.Value {
			return p.Exact(ir.Add, p.Exact(ir.Mul, gang, each), p.DivideUp(p.Exact(ir.Mul, gang, extra), gangs))
		}
		next := p.Exact(ir.Add, gang, ir.Index(1))
		if p.isJoined {
			next = p.Load(p.Stride(ir.Emit(p.Builder, ir.GangInfoType, &ir.GangInfo{}), ir.Index(6)))
		}
		visit(span{start(gang), start(next)})
		return
	}
	chunk := p.Larger(p.Smaller(p.loop.Chunk, total), ir.Index(1))
	next := p.Slot(p.Binary(ir.Mul, gang, chunk))
	p.While(func() ir.Value { return p.Compare(ir.Less, p.Load(next), total) }, func() {
		first := p.Load(next)
		p.Store(p.Binary(ir.Add, first, p.Binary(ir.Mul, gangs, chunk)), next)
		visit(span{first, p.Smaller(p.Binary(ir.Add, first, chunk), total)})
	}, func() {})
}

// innermost runs the body along one row.
func (p *partitioner) innermost(outer []ir.Value, row span) {
	counters := make([]ir.Value, len(p.order))
	for i, index := range outer {
		counters[p.order[i]] = p.CounterAt(p.dimensions[i], index)
	}
	last := len(outer)
	scalar := func(first, end ir.Value) *ir.For {
		return p.Iterate(p.dimensions[last], first, end, func(counter ir.Value) {
			values := map[ir.Value]ir.Value{}
			for i, value := range slices.Replace(slices.Clone(counters), p.order[last], p.order[last]+1, counter) {
				values[p.loop.Body.Params[i]] = value
			}
			p.loop.Body.Replace(values)
			p.Append(p.loop.Body.Ops...)
		})
	}
	if isVectorized(p.plan) {
		p.inLanes(counters, row, scalar)
		return
	}
	loop := scalar(row.first, row.end)
	// LLVM is too ready to gather and scatter.
	loop.Independent, loop.AsWritten, loop.Scalar = p.loop.Mode == ir.Independent, p.asWritten, p.plan != nil && (p.plan.Gain < 1 || p.plan.TakesTurns())
	if loop.Scalar && len(ir.All[ir.Op](loop.Body)) <= tinyBody && !loop.Body.Contains(mayLoop) {
		// Only LLVM's tunings for particular processors do this by themselves.
		loop.Copies = 8
	}
}

// inLanes runs a row in vectors, and leaves to the scalar loop what they cannot or should not do.
func (p *partitioner) inLanes(counters []ir.Value, row span, scalar func(first, end ir.Value) *ir.For) {
	emit := func(end ir.Value) ir.Value {
		return p.plan.Emit(p.Builder, p.module, counters, row.first, end, p.overflowsCache)
	}
	if p.plan.ShortestRow() > 1 {
		isLong := p.Compare(ir.GreaterEqual, p.Exact(ir.Sub, row.end, row.first), ir.Index(p.plan.ShortestRow()))
		p.If(p.Binary(ir.And, isLong, p.mayUseLanes), func() { emit(row.end) }, func() { scalar(row.first, row.end).Scalar = true })
		return
	}
	rest := p.Ternary(p.mayUseLanes, p.Yielding(func() ir.Value {
		if rest := emit(p.Select(p.isFew, row.first, row.end)); p.plan.LeavesRest() {
			return rest
		}
		return row.end
	}), &ir.Region{Result: row.first})
	if p.plan.LeavesRest() || !ir.IsConstant(p.mayUseLanes) {
		for _, loop := range ir.All[*ir.For](flow.Alone(scalar(rest, row.end))) {
			loop.AsWritten = true
		}
	}
}
