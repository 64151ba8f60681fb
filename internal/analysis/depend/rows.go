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

// The rows are listed in a shorter form, since a CPU compares the list with earlier ones at every launch. Each group
// has a header, and then the address of each row.
const (
	headerRows = iota
	// headerLow and headerHigh are the bytes that the group spans, from each row's address.
	headerLow
	headerHigh
	headerIsWritten
	headerWords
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
		total = e.Binary(ir.Add, total, e.Binary(ir.Add, rows, ir.Index(headerWords)))
	}
	areApart := e.Yielding(func() ir.Value {
		list := newRowList(e.Builder, total)
		for _, key := range keys {
			list.addGroup(e.symbolValue(t.groups[key].root), levels[key], t.groups[key].isWritten)
		}
		apart := e.Call(spansApart(module), list.words, e.Load(list.count))
		ir.Do(e.Builder, &ir.Release{Memory: list.words})
		return apart
	})
	return e.Ternary(allRight, areApart, &ir.Region{Result: ir.Truth(false)})
}

// rowList builds the code that fills a list of rows.
type rowList struct {
	*ir.Builder
	// count is the address of the number of words so far.
	words, count ir.Value
}

// newRowList leaves room for a span of each word.
func newRowList(b *ir.Builder, capacity ir.Value) rowList {
	bytes := b.Binary(ir.Mul, capacity, ir.Index((1+spanWords)*ir.Long.Size()))
	words := ir.Emit(b, ir.PointerTo(ir.Long), &ir.Allocate{Bytes: bytes})
	return rowList{b, words, b.Slot(ir.Index(0))}
}

func (l rowList) addGroup(root ir.Value, levels []levelSpan, isWritten bool) {
	header, last := l.Stride(l.words, l.Load(l.count)), levels[len(levels)-1]
	set := func(index int64, v ir.Value) { l.Store(v, l.Stride(header, ir.Index(index))) }
	set(headerLow, last.low)
	set(headerHigh, last.high)
	set(headerIsWritten, l.Convert(ir.Truth(isWritten), ir.Long))
	start := l.Binary(ir.Add, l.Load(l.count), ir.Index(headerWords))
	l.Store(start, l.count)
	l.addRows(root, levels[:len(levels)-1])
	set(headerRows, l.Binary(ir.Sub, l.Load(l.count), start))
}

// addRows adds each row that is reached from a block of memory through some tables. It leaves out null tables.
func (l rowList) addRows(base ir.Value, tables []levelSpan) {
	if len(tables) == 0 {
		index := l.Load(l.count)
		l.Store(base, l.Stride(l.words, index))
		l.Store(l.Binary(ir.Add, index, ir.Index(1)), l.count)
		return
	}
	table := tables[0]
	l.Count(ir.Index(0), table.slots, func(slot ir.Value) {
		offset := l.Binary(ir.Add, table.low, l.Binary(ir.Mul, slot, ir.Index(table.stride)))
		next := l.Convert(l.Load(l.Offset(l.Convert(base, ir.Address), offset, ir.Address)), ir.Long)
		if len(tables) == 1 {
			l.addRows(next, nil)
		} else {
			l.If(l.Convert(next, ir.Bool), func() { l.addRows(next, tables[1:]) }, nil)
		}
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
	return call.Args[0], b.Binary(ir.Mul, call.Args[1], ir.Index(ir.Long.Size()))
}

// spansApart returns the routine that sorts the spans of a list of rows, and sweeps over them. It is IR, so that every
// device has it.
func spansApart(module *ir.Module) *ir.Function {
	if i := slices.IndexFunc(module.Functions, func(f *ir.Function) bool { return f.Name == spansApartName }); i >= 0 {
		return module.Functions[i]
	}
	signature := ir.FunctionOf(ir.Bool, ir.PointerTo(ir.Long), ir.Long)
	function := module.AddFunction(spansApartName, signature, ir.DeviceCode)
	b := &ir.Builder{Region: function.Body}
	spans, count := expandRows(b, function.Body.Params[0], function.Body.Params[1])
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

// expandRows makes a span of each row that is not null, in the room after the list.
func expandRows(b *ir.Builder, list, words ir.Value) (spans, count ir.Value) {
	spans = b.Stride(list, words)
	position, made := b.Slot(ir.Index(0)), b.Slot(ir.Index(0))
	b.While(func() ir.Value { return b.Compare(ir.Less, b.Load(position), words) }, func() {
		header := b.Stride(list, b.Load(position))
		part := func(index int64) ir.Value { return b.Load(b.Stride(header, ir.Index(index))) }
		end := b.Binary(ir.Add, part(headerRows), ir.Index(headerWords))
		b.Count(ir.Index(headerWords), end, func(i ir.Value) {
			row, index := b.Load(b.Stride(header, i)), b.Load(made)
			b.If(b.Convert(row, ir.Bool), func() {
				b.Store(b.Binary(ir.Add, row, part(headerLow)), word(b, spans, index, spanStart))
				b.Store(b.Binary(ir.Add, row, part(headerHigh)), word(b, spans, index, spanEnd))
				b.Store(part(headerIsWritten), word(b, spans, index, spanIsWritten))
				b.Store(b.Binary(ir.Add, index, ir.Index(1)), made)
			}, nil)
		})
		b.Store(b.Binary(ir.Add, b.Load(position), end), position)
	}, func() {})
	return spans, b.Load(made)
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
