package depend

import (
	"slices"

	"accgo/internal/ir"
)

// mostCases limits how far one access is taken apart.
const mostCases = 4

// extentsOf returns extents that together hold one level of an access, or nil if there are none to be had.
func (n *Nest) extentsOf(a *access, levelIndex int) []*extent {
	return n.extentsByCase(a, levelIndex, mostCases)
}

// extentsByCase looks into the subscripts that choose or wrap round, as in a[i > 0 ? i-1 : 0] and a[(i+1) % n].
func (n *Nest) extentsByCase(a *access, levelIndex, budget int) (extents []*extent) {
	symbols := n.symbolsOf(a.levels[levelIndex].offset().poly)
	at := slices.IndexFunc(symbols, func(s *symbol) bool { return !s.isEarly && !s.isCounter() })
	if at < 0 {
		if x := n.extentOf(a, levelIndex); x != nil {
			return []*extent{x}
		}
		return nil
	}
	if budget == 0 {
		return nil
	}
	for _, part := range n.cases(a, symbols[at]) {
		more := n.extentsByCase(part, levelIndex, budget-1)
		if more == nil {
			return nil
		}
		extents = append(extents, more...)
	}
	return extents
}

func (n *Nest) cases(a *access, s *symbol) []*access {
	choice := func(condition, then, otherwise ir.Value) []*access {
		return []*access{
			a.replacing(s, n.exact(then), n.guarded(a.context, condition, true)),
			a.replacing(s, n.exact(otherwise), n.guarded(a.context, condition, false)),
		}
	}
	if s.value == nil || s.value.Type().Kind != ir.IntKind || s.value.Type().Size() > 8 {
		return nil
	}
	switch o := s.value.(type) {
	case *ir.If:
		return choice(o.Condition, o.Then.Result, o.Else.Result)
	case *ir.Select:
		return choice(o.Condition, o.Then, o.Else)
	case *ir.Binary:
		if low, high, needs := n.rangeOf(a, o); high != nil {
			at := a.context
			c := &counter{symbol: n.add(symbol{depth: len(at.counters) + 1, low: poly{}, high: high.minus(low)})}
			at.counters, at.isCertain = append(slices.Clip(at.counters), c), false
			return []*access{a.replacing(s, expression{poly: low.plus(c.poly()), needs: needs}, at)}
		}
	}
	return nil
}

// rangeOf bounds a remainder, a mask or a quotient. high is nil if it cannot.
func (n *Nest) rangeOf(a *access, o *ir.Binary) (low, high poly, needs []poly) {
	x, y := n.exact(o.X), n.exact(o.Y)
	r := &proof{Nest: n, known: n.knownAt(1, a), mayChoose: true}
	least, most := r.lowest(x.poly), r.lowest(x.scaled(-1))
	if least == nil || most == nil || !n.isEarly(least, most, y.poly) {
		return nil, nil, nil
	}
	needs = slices.Concat(r.needs, x.needs, y.needs, []poly{x.poly})
	switch divisor, isConstant := y.asConstant(); {
	case o.Operator == ir.Rem:
		return poly{}, n.larger(most, y.shifted(-1).scaled(-1)).scaled(-1), append(needs, y.shifted(-1))
	case o.Operator == ir.And:
		return poly{}, n.larger(most, y.scaled(-1)).scaled(-1), append(needs, y.poly)
	case o.Operator == ir.Div && isConstant && divisor > 0:
		return n.quotient(least, divisor), n.quotient(most.scaled(-1), divisor), needs
	}
	return nil, nil, nil
}

// quotient returns a symbol for a polynomial over a positive number, rounded down.
func (n *Nest) quotient(dividend poly, divisor int64) poly {
	return n.add(symbol{isEarly: true, candidates: []poly{dividend}, divisor: divisor}).poly()
}

// replacing returns a copy of an access in which a symbol has a value.
func (a *access) replacing(s *symbol, value expression, at context) *access {
	copied := *a
	copied.context, copied.levels = at, slices.Clone(a.levels)
	for i, l := range a.levels {
		copied.levels[i].steps = slices.Clone(l.steps)
		for j, old := range l.steps {
			copied.levels[i].steps[j].index = expression{poly: old.index.with(s, value.poly), needs: slices.Concat(old.index.needs, value.needs)}
		}
	}
	return &copied
}
