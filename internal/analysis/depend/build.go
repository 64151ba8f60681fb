package depend

import (
	"maps"
	"slices"

	"accgo/internal/ir"
)

// stage builds one part of the tests. It may load only what the stages before it have shown to be there.
type stage func() ir.Value

// Build builds the tests, just before the nest.
func (t *Tests) Build(b *ir.Builder, module *ir.Module) ir.Value {
	e := t.newEmitter(b)
	var stages []stage
	for _, p := range unique(t.runs) {
		stages = append(stages, func() ir.Value { return e.hold([]poly{p}) })
	}
	for _, probe := range t.probes {
		stages = append(stages, func() ir.Value { return e.probeMember(probe) })
	}
	stages = append(stages, func() ir.Value {
		return e.both(e.both(t.buildConditions(e), t.buildOverlaps(e)), t.buildOutside(e))
	})
	for _, key := range slices.Sorted(maps.Keys(t.rows)) {
		if g := t.groups[key]; g.isTableInDoubt {
			stages = append(stages, func() ir.Value { return e.probeTable(g) })
		}
	}
	if len(t.rows) > 0 {
		stages = append(stages, func() ir.Value { return t.buildRows(e, module) })
	}
	return buildInTurn(b, stages)
}

// buildInTurn runs each stage only if those before it have passed.
func buildInTurn(b *ir.Builder, stages []stage) ir.Value {
	passed := stages[0]()
	if len(stages) == 1 {
		return passed
	}
	rest := b.Yielding(func() ir.Value { return buildInTurn(b, stages[1:]) })
	return b.Ternary(passed, rest, &ir.Region{Result: ir.Truth(false)})
}

func (t *Tests) buildConditions(e *emitter) ir.Value {
	all := ir.Truth(true)
	for _, key := range slices.Sorted(maps.Keys(t.conditions)) {
		some := ir.Truth(false)
		for _, polys := range t.conditions[key] {
			some = e.Binary(ir.Or, some, e.hold(polys))
		}
		all = e.both(all, some)
	}
	return all
}

func (t *Tests) buildOverlaps(e *emitter) ir.Value {
	type span struct{ start, end ir.Value }
	spans := map[string]span{}
	all := ir.Truth(true)
	for _, pair := range sortedPairs(t.overlaps) {
		for _, key := range pair {
			if _, done := spans[key]; done {
				continue
			}
			low, high, isRight := e.hull(t.groups[key].extents[0])
			base := e.symbolValue(t.groups[key].root)
			spans[key] = span{e.Binary(ir.Add, base, low), e.Binary(ir.Add, base, high)}
			all = e.both(all, isRight)
		}
		x, y := spans[pair[0]], spans[pair[1]]
		areApart := e.Binary(ir.Or, e.Compare(ir.LessEqual, x.end, y.start), e.Compare(ir.LessEqual, y.end, x.start))
		all = e.both(all, areApart)
	}
	return all
}

func (t *Tests) buildOutside(e *emitter) ir.Value {
	all := ir.Truth(true)
	for _, pair := range sortedPairs(t.outside) {
		pointer, scalar := t.groups[pair[0]], t.groups[pair[1]]
		distance := e.Convert(e.Binary(ir.Sub, e.symbolValue(pointer.root), e.symbolValue(scalar.root)), ir.Size)
		all = e.both(all, e.Compare(ir.Greater, distance, ir.Number(ir.Size, scalar.Size)))
	}
	return all
}
