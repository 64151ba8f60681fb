package depend

import (
	"maps"
	"slices"
	"strings"

	"accgo/internal/ir"
)

// A span of memory is kept as words: its start, its end, and whether it is written.
const (
	spanStart = iota
	spanEnd
	spanIsWritten
	spanWords
)

// levelSpan is the bytes that a group spans in each block of one level. Unless that is the last, they are slots.
type levelSpan struct {
	low, high ir.Value
	slots     ir.Value
	stride    int64
}

// buildRows lists every row that the nest may touch, and tests that no written one overlaps another.
func (t *Tests) buildRows(e *emitter, module *ir.Module) ir.Value {
	keys := slices.Sorted(maps.Keys(t.rows))
	levels := map[string][]levelSpan{}
	total, allRight := ir.Index(0), ir.Truth(true)
	for _, key := range keys {
		g, rows := t.groups[key], ir.Index(1)
		// The root is computed here, where every later use can see it.
		e.symbolValue(g.root)
		for i, extents := range g.extents {
			low, high, isRight := e.hull(extents)
			allRight = e.both(allRight, isRight)
			span := levelSpan{low: low, high: high}
			if i < len(g.strides) {
				span.stride = g.strides[i]
				span.slots = e.DivideUp(e.Binary(ir.Sub, high, low), ir.Index(span.stride))
				rows = e.Binary(ir.Mul, rows, span.slots)
			}
			levels[key] = append(levels[key], span)
		}
		total = e.Binary(ir.Add, total, rows)
	}
	areApart := e.Yielding(func() ir.Value {
		list := newSpanList(e.Builder, total)
		for _, key := range keys {
			list.addRows(e.symbolValue(t.groups[key].root), levels[key], t.groups[key].isWritten)
		}
		apart := e.Call(spansApart(module), list.spans, e.Load(list.count))
		ir.Do(e.Builder, &ir.Release{Memory: list.spans})
		return apart
	})
	return e.Ternary(allRight, areApart, &ir.Region{Result: ir.Truth(false)})
}

// spanList builds the code that fills an array of spans.
type spanList struct {
	*ir.Builder
	// count is the address of the number of spans so far.
	spans, count ir.Value
}

func newSpanList(b *ir.Builder, capacity ir.Value) spanList {
	bytes := b.Binary(ir.Mul, capacity, ir.Index(spanWords*ir.Long.Size()))
	spans := ir.Emit(b, ir.PointerTo(ir.Long), &ir.Allocate{Bytes: bytes})
	return spanList{b, spans, b.Slot(ir.Index(0))}
}

// addRows adds the span of each row that is reached from a block of memory. It leaves out null rows.
func (l spanList) addRows(base ir.Value, levels []levelSpan, isWritten bool) {
	first := levels[0]
	if len(levels) == 1 {
		index := l.Load(l.count)
		l.Store(l.Binary(ir.Add, base, first.low), word(l.Builder, l.spans, index, spanStart))
		l.Store(l.Binary(ir.Add, base, first.high), word(l.Builder, l.spans, index, spanEnd))
		l.Store(l.Convert(ir.Truth(isWritten), ir.Long), word(l.Builder, l.spans, index, spanIsWritten))
		l.Store(l.Binary(ir.Add, index, ir.Index(1)), l.count)
		return
	}
	l.Count(ir.Index(0), first.slots, func(slot ir.Value) {
		offset := l.Binary(ir.Add, first.low, l.Binary(ir.Mul, slot, ir.Index(first.stride)))
		row := l.Convert(l.Load(l.Offset(l.Convert(base, ir.Address), offset, ir.Address)), ir.Long)
		l.If(l.Convert(row, ir.Bool), func() { l.addRows(row, levels[1:], isWritten) }, nil)
	})
}

// probeTable tests that the slots which buildRows reads in a group's first table are there.
func (e *emitter) probeTable(g *group) ir.Value {
	low, high, _ := e.hull(g.extents[0])
	first := e.Convert(e.Binary(ir.Add, e.symbolValue(g.root), low), ir.Address)
	return ir.Emit(e.Builder, ir.Bool, &ir.Readable{Address: first, Bytes: e.Binary(ir.Sub, high, low)})
}

// word returns the address of one part of a span.
func word(b *ir.Builder, spans, index ir.Value, part int64) ir.Value {
	return b.Stride(spans, b.Binary(ir.Add, b.Binary(ir.Mul, index, ir.Index(spanWords)), ir.Index(part)))
}

const spansApartName = "accgo.spans_apart"

// SpansOf builds the address and the size of all that a call's result depends on, if it tests rows for overlap.
// Otherwise it returns nil.
func SpansOf(b *ir.Builder, call *ir.Call) (spans, bytes ir.Value) {
	if callee, ok := call.Callee.(*ir.Function); !ok || !strings.HasPrefix(callee.Name, spansApartName) {
		return nil, nil
	}
	return call.Args[0], b.Binary(ir.Mul, call.Args[1], ir.Index(spanWords*ir.Long.Size()))
}

// spansApart returns the routine that sorts spans and sweeps over them. It is IR, so that every device has it.
func spansApart(module *ir.Module) *ir.Function {
	if i := slices.IndexFunc(module.Functions, func(f *ir.Function) bool { return f.Name == spansApartName }); i >= 0 {
		return module.Functions[i]
	}
	signature := ir.FunctionOf(ir.Bool, ir.PointerTo(ir.Long), ir.Long)
	function := module.AddFunction(spansApartName, signature, ir.DeviceCode)
	b := &ir.Builder{Region: function.Body}
	spans, count := function.Body.Params[0], function.Body.Params[1]
	sortSpans(b, spans, count)
	// These hold the farthest end so far, of any span and of a written one.
	anyEnd, writtenEnd := b.Slot(ir.Index(0)), b.Slot(ir.Index(0))
	b.Count(ir.Index(0), count, func(i ir.Value) {
		end := b.Load(word(b, spans, i, spanEnd))
		isWritten := b.Convert(b.Load(word(b, spans, i, spanIsWritten)), ir.Bool)
		start := b.Load(word(b, spans, i, spanStart))
		overlaps := b.Compare(ir.Less, start, b.Select(isWritten, b.Load(anyEnd), b.Load(writtenEnd)))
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
		b.Count(distance, count, func(next ir.Value) { insertSpan(b, spans, next, distance) })
	}, func() {})
}

// insertSpan moves a span back, by a distance at a time, until it starts no earlier than the one before it.
func insertSpan(b *ir.Builder, spans, index, distance ir.Value) {
	startOf := func(i ir.Value) ir.Value { return b.Load(word(b, spans, i, spanStart)) }
	position := b.Slot(index)
	b.While(func() ir.Value { return b.Compare(ir.GreaterEqual, b.Load(position), distance) }, func() {
		later := b.Load(position)
		earlier := b.Binary(ir.Sub, later, distance)
		b.If(b.Compare(ir.LessEqual, startOf(earlier), startOf(later)), func() { ir.Do(b, &ir.Break{}) }, nil)
		for part := range int64(spanWords) {
			x, y := word(b, spans, earlier, part), word(b, spans, later, part)
			kept := b.Load(x)
			b.Store(b.Load(y), x)
			b.Store(kept, y)
		}
		b.Store(earlier, position)
	}, func() {})
}
