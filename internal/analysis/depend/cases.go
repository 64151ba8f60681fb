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
	at := slices.IndexFunc(symbols, (*symbol).isData)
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

// cases returns accesses without a symbol that together touch all that one with it does, or nil.
func (n *Nest) cases(a *access, s *symbol) []*access {
	choice := func(condition, then, otherwise ir.Value) []*access {
		return []*access{
			a.replacing(s, n.exact(then), n.guarded(a.context, condition, true)),
			a.replacing(s, n.exact(otherwise), n.guarded(a.context, condition, false)),
		}
	}
	if s.value == nil || !isMachineInteger(s.value.Type()) {
		return nil
	}
	switch o := s.value.(type) {
	case *ir.If:
		return choice(o.Condition, o.Then.Result, o.Else.Result)
	case *ir.Select:
		return choice(o.Condition, o.Then, o.Else)
	case *ir.Binary:
		if low, high, needs := n.rangeOf(a, o); high != nil {
			// A further counter goes through all the values that it may have.
			at := a.context
			c := &counter{symbol: n.addCounter(len(at.counters)+1, high.minus(low))}
			at.counters = append(slices.Clip(at.counters), c)
			at.isCertain = false
			return []*access{a.replacing(s, expression{poly: low.plus(c.poly()), needs: needs}, at)}
		}
	}
	return nil
}

// rangeOf bounds a remainder, a mask or a quotient. high is nil if it cannot.
func (n *Nest) rangeOf(a *access, o *ir.Binary) (low, high poly, needs []poly) {
	x, y := n.exact(o.X), n.exact(o.Y)
	r := &proof{Nest: n, known: n.knownAt(1, a), mayChoose: true}
	least, most := r.lowest(x.poly), r.highest(x.poly)
	if least == nil || most == nil || !n.isEarly(least, most, y.poly) {
		return nil, nil, nil
	}
	needs = slices.Concat(r.needs, x.needs, y.needs, []poly{x.poly})
	divisor, isConstant := y.asConstant()
	isQuotient := o.Operator == ir.Div && isConstant && divisor > 0
	if !isQuotient && o.Operator != ir.Rem && o.Operator != ir.And {
		return nil, nil, nil
	}
	limit := y.poly
	if o.Operator == ir.Rem {
		limit = y.shifted(-1)
	}
	if o.Type().Size() == 8 && n.mayOverflow(x.poly) {
		fits := n.fits(least, most)
		if isQuotient || o.Operator == ir.Rem && o.Type().Signed {
			needs = append(needs, fits.shifted(-1))
		} else {
			// If the left operand wraps, only the right one limits the result.
			most = n.larger(most, limit.times(constant(1).minus(fits)))
		}
	}
	if isQuotient {
		return n.quotient(least, divisor), n.quotient(most, divisor), needs
	}
	return poly{}, n.smaller(most, limit), append(needs, limit)
}

// largestSafeFactor times the number of an iteration fits in 64 bits, for any loop that ends.
const largestSafeFactor = 1 << 16

// mayOverflow reports whether a polynomial may not fit in 64 bits.
func (n *Nest) mayOverflow(p poly) bool {
	for factors, coefficient := range p {
		symbols := []rune(factors)
		if len(symbols) == 0 {
			continue
		}
		s := n.symbol(symbols[0])
		isNarrow := s.isCounter() || s.value != nil && s.value.Type().Size() < 8
		if len(symbols) > 1 || !isNarrow || abs(coefficient) > largestSafeFactor {
			return true
		}
	}
	return false
}

// replacing returns a copy of an access in which a symbol has a value.
func (a *access) replacing(s *symbol, value expression, at context) *access {
	copied := *a
	copied.context = at
	copied.levels = slices.Clone(a.levels)
	for i, l := range a.levels {
		copied.levels[i].steps = slices.Clone(l.steps)
		for j, old := range l.steps {
			needs := slices.Concat(old.index.needs, value.needs)
			copied.levels[i].steps[j].index = expression{poly: old.index.with(s, value.poly), needs: needs}
		}
	}
	return &copied
}
