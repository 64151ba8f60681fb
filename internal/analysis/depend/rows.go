package depend

import (
	"maps"
	"slices"

	"accgo/internal/ir"
)

// A span of memory is kept as words: its start, its end, and whether it is written.
const (
	spanStart = iota
	spanEnd
	spanIsWritten
	spanWords
)

// buildRows lists every row that the nest may touch, and tests that no written one overlaps another.
func (t *Tests) buildRows(e *emitter, module *ir.Module) ir.Value {
	type levelSpan struct{ low, high, slots ir.Value }
	keys, levels := slices.Sorted(maps.Keys(t.rows)), map[string][]levelSpan{}
	total, allRight := ir.Index(0), ir.Truth(true)
	for _, key := range keys {
		g, rows := t.groups[key], ir.Index(1)
		e.symbolValue(g.root)
		for i, extents := range g.extents {
			low, high, isRight := e.hull(extents)
			span := levelSpan{low: low, high: high}
			if allRight = e.both(allRight, isRight); i < len(g.strides) {
				span.slots = e.DivideUp(e.Binary(ir.Sub, high, low), ir.Index(g.strides[i]))
				rows = e.Binary(ir.Mul, rows, span.slots)
			}
			levels[key] = append(levels[key], span)
		}
		total = e.Binary(ir.Add, total, rows)
	}
	return e.Ternary(allRight, e.Yielding(func() ir.Value {
		spans := ir.Emit(e.Builder, ir.PointerTo(ir.Long), &ir.Allocate{Bytes: e.Binary(ir.Mul, total, ir.Index(spanWords*ir.Long.Size()))})
		count := e.Slot(ir.Index(0))
		var list func(g *group, base ir.Value, levels []levelSpan)
		list = func(g *group, base ir.Value, levels []levelSpan) {
			if len(levels) == 1 {
				index := e.Load(count)
				e.Store(e.Binary(ir.Add, base, levels[0].low), word(e.Builder, spans, index, spanStart))
				e.Store(e.Binary(ir.Add, base, levels[0].high), word(e.Builder, spans, index, spanEnd))
				e.Store(e.Convert(ir.Truth(g.isWritten), ir.Long), word(e.Builder, spans, index, spanIsWritten))
				e.Store(e.Binary(ir.Add, index, ir.Index(1)), count)
				return
			}
			e.Count(ir.Index(0), levels[0].slots, func(slot ir.Value) {
				offset := e.Binary(ir.Add, levels[0].low, e.Binary(ir.Mul, slot, ir.Index(g.strides[len(g.extents)-len(levels)])))
				row := e.Convert(e.Load(e.Offset(e.Convert(base, ir.Address), offset, ir.Address)), ir.Long)
				e.If(e.Convert(row, ir.Bool), func() { list(g, row, levels[1:]) }, nil)
			})
		}
		for _, key := range keys {
			list(t.groups[key], e.symbolValue(t.groups[key].root), levels[key])
		}
		apart := e.Call(spansApart(module), spans, e.Load(count))
		ir.Do(e.Builder, &ir.Release{Memory: spans})
		return apart
	}), &ir.Region{Result: ir.Truth(false)})
}

// probeTable tests that the slots which buildRows reads in a group's first table are there.
func (e *emitter) probeTable(g *group) ir.Value {
	low, high, _ := e.hull(g.extents[0])
	first := e.Convert(e.Binary(ir.Add, e.symbolValue(g.root), low), ir.Address)
	return ir.Emit(e.Builder, ir.Bool, &ir.Readable{Address: first, Bytes: e.Binary(ir.Sub, high, low)})
}

func word(b *ir.Builder, spans, index ir.Value, part int64) ir.Value {
	return b.Stride(spans, b.Binary(ir.Add, b.Binary(ir.Mul, index, ir.Index(spanWords)), ir.Index(part)))
}

// spansApart returns the routine that sorts spans and sweeps over them. It is IR, so that every device has it.
func spansApart(module *ir.Module) *ir.Function {
	const name = "accgo.spans_apart"
	if i := slices.IndexFunc(module.Functions, func(f *ir.Function) bool { return f.Name == name }); i >= 0 {
		return module.Functions[i]
	}
	function := module.AddFunction(name, ir.FunctionOf(ir.Bool, ir.PointerTo(ir.Long), ir.Long), ir.DeviceCode)
	b, spans, count := &ir.Builder{Region: function.Body}, function.Body.Params[0], function.Body.Params[1]
	sortSpans(b, spans, count)
	anyEnd, writtenEnd := b.Slot(ir.Index(0)), b.Slot(ir.Index(0))
	b.Count(ir.Index(0), count, func(i ir.Value) {
		end, isWritten := b.Load(word(b, spans, i, spanEnd)), b.Convert(b.Load(word(b, spans, i, spanIsWritten)), ir.Bool)
		overlaps := b.Compare(ir.Less, b.Load(word(b, spans, i, spanStart)), b.Select(isWritten, b.Load(anyEnd), b.Load(writtenEnd)))
		b.If(overlaps, func() { ir.Do(b, &ir.Return{Value: ir.Truth(false)}) }, nil)
		b.Store(b.Larger(end, b.Load(anyEnd)), anyEnd)
		b.Store(b.Select(isWritten, b.Larger(end, b.Load(writtenEnd)), b.Load(writtenEnd)), writtenEnd)
	})
	ir.Do(b, &ir.Return{Value: ir.Truth(true)})
	return function
}

// sortSpans is Shell's sort, which needs no memory and is quick on rows that are mostly in order.
func sortSpans(b *ir.Builder, spans, count ir.Value) {
	gap := b.Slot(count)
	b.While(func() ir.Value { return b.Compare(ir.Greater, b.Load(gap), ir.Index(1)) }, func() {
		distance := b.Binary(ir.Or, b.Binary(ir.Div, b.Load(gap), ir.Index(3)), ir.Index(1))
		b.Store(distance, gap)
		b.Count(distance, count, func(next ir.Value) {
			position := b.Slot(next)
			b.While(func() ir.Value { return b.Compare(ir.GreaterEqual, b.Load(position), distance) }, func() {
				later := b.Load(position)
				earlier := b.Binary(ir.Sub, later, distance)
				inOrder := b.Compare(ir.LessEqual, b.Load(word(b, spans, earlier, spanStart)), b.Load(word(b, spans, later, spanStart)))
				b.If(inOrder, func() { ir.Do(b, &ir.Break{}) }, nil)
				for part := range int64(spanWords) {
					x, y := word(b, spans, earlier, part), word(b, spans, later, part)
					kept := b.Load(x)
					b.Store(b.Load(y), x)
					b.Store(kept, y)
				}
				b.Store(earlier, position)
			}, func() {})
		})
	}, func() {})
}
