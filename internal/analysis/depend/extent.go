package depend

import (
	"slices"

	"accgo/internal/ir"
)

// extent is the bytes that one level of an access spans over the whole nest, from low up to high.
type extent struct {
	low, high poly
	// It is right only if each of needs is at least 0, and empty unless each of runs is.
	needs, runs []poly
	// lasts has the last iteration of each loop that runs tests, and is nil if that tests more.
	lasts []poly
	// isLoose says that a condition on a counter may keep the access from its ends.
	isLoose bool
	// isDense says that every byte is touched.
	isDense bool
}

// polys returns all that must be computed to build an extent.
func (x *extent) polys() []poly { return slices.Concat([]poly{x.low, x.high}, x.needs, x.runs) }

func isLoose(extents []*extent) bool {
	return slices.ContainsFunc(extents, func(x *extent) bool { return x.isLoose })
}

// measurement works out one extent. It has counters of its own, whose ranges the guards can narrow.
type measurement struct {
	*proof
	extent *extent
	names  *renaming
	// address is the offset in terms of those counters.
	address poly
}

// extentOf returns nil if the extent cannot be had before the nest.
func (n *Nest) extentOf(a *access, levelIndex int) *extent {
	size, offset := a.sizeAt(levelIndex), a.levels[levelIndex].offset()
	if size == 0 {
		return nil
	}
	x := &extent{}
	m := &measurement{proof: &proof{Nest: n, known: n.knownAt(1, a), mayChoose: true}, extent: x}
	m.names = n.rename(a, 1, nil)
	m.address = m.names.apply(offset.poly)

	loopGuards := m.addLoops(a.counters)
	for _, g := range loopGuards {
		m.applyGuard(g)
	}
	for _, g := range a.guards {
		if !m.applyGuard(g) && m.limitsCounters(g) {
			x.isLoose = true
		}
	}
	// A test such as i/width > 0 is there to keep a shifted subscript such as a[i-width] within its array.
	guards := slices.Concat(loopGuards, a.guards)
	if n.isShifted(countingUp(offset.poly, a.counters)) && slices.ContainsFunc(guards, n.testsArithmetic) {
		x.isLoose = true
	}

	low, high := m.lowest(m.address), m.highest(m.address)
	needs := m.needsOf(offset, a.counters)
	if low == nil || high == nil || !n.isEarly(low, high) || !m.require(needs...) {
		return nil
	}
	if len(x.runs) > len(x.lasts) {
		x.lasts = nil
	}
	x.low, x.high = low, high.shifted(size)
	x.needs = unique(m.needs)
	x.isDense = a.isCertain && len(guards) == 0 && n.fills(a, offset.poly, size)
	return x
}

// addLoops notes that the extent is empty unless each loop runs. For a loop whose count changes with an outer
// counter, that is a guard, which it returns.
func (m *measurement) addLoops(counters []*counter) (guards []guard) {
	for _, c := range counters {
		switch {
		case m.hasEarlyCount(c):
			m.extent.runs = append(m.extent.runs, m.integer(c.count).shifted(-1))
			m.extent.lasts = append(m.extent.lasts, c.high)
		case c.count != nil && m.depthOf(c.high) > 0:
			guards = append(guards, guard{expression: expression{poly: c.high}})
		}
	}
	return guards
}

func (n *Nest) hasEarlyCount(c *counter) bool {
	return c.count != nil && n.isEarly(n.integer(c.count).poly)
}

// needsOf returns what makes an offset and the ranges of its counters right.
func (m *measurement) needsOf(offset expression, counters []*counter) []poly {
	needs := slices.Clone(offset.needs)
	for _, c := range counters {
		needs = append(needs, c.needs...)
	}
	for i, need := range needs {
		needs[i] = m.names.apply(need)
	}
	return unique(needs)
}

// limitsCounters reports whether a guard involves no data, and some counter of the address.
func (m *measurement) limitsCounters(g guard) bool {
	condition := m.names.apply(g.poly)
	return !m.hasData(condition) && slices.ContainsFunc(m.countersOf(m.address), condition.has)
}

// countingUp rewrites an offset as if all its loops counted up. The n of a loop from n down to 0 then does not look
// like a shift.
func countingUp(offset poly, counters []*counter) poly {
	for _, c := range slices.Backward(counters) {
		if c.countsDown {
			offset = offset.with(c.symbol, c.high.minus(c.poly()))
		}
	}
	return offset
}

// isShifted reports whether an offset has a term that is fixed, and may be negative.
func (n *Nest) isShifted(offset poly) bool {
	for factors, coefficient := range offset {
		if n.isEarly(poly{factors: 1}) && (factors != "" || coefficient < 0) {
			return true
		}
	}
	return false
}

// testsArithmetic reports whether a guard involves arithmetic on counters that is no polynomial.
func (n *Nest) testsArithmetic(g guard) bool {
	return slices.ContainsFunc(n.symbolsOf(g.poly), func(s *symbol) bool {
		_, isArithmetic := s.value.(*ir.Binary)
		return isArithmetic && !s.isEarly && len(s.loads) == 0
	})
}

// applyGuard narrows the extent to where a guard holds, and reports whether it could.
func (m *measurement) applyGuard(g guard) bool {
	applies := !g.isVague && m.static().require(g.needs...)
	p := m.names.apply(g.poly)
	switch {
	case !applies:
		return false
	case !g.isNonzero:
		return m.narrow(p)
	case m.static().require(p):
		return m.narrow(p.shifted(-1))
	case m.static().require(p.scaled(-1)):
		return m.narrow(p.scaled(-1).shifted(-1))
	case m.isEarly(p):
		return m.narrow(m.larger(p, p.scaled(-1)).shifted(-1))
	}
	// Leaving out the diagonal, as in j != i, leaves each counter its range.
	return len(m.countersOf(p)) > 1
}

// narrow shortens the range of a polynomial's innermost counter to where that is at least 0, if it can.
func (m *measurement) narrow(p poly) bool {
	c := m.innermostCounter(p)
	if c == nil {
		if m.isEarly(p) {
			m.extent.runs = append(m.extent.runs, p)
		}
		return true
	}
	if m.static().require(p) {
		return true
	}
	coefficient, rest, _ := p.split(c)
	stride, isConstant := coefficient.asConstant()
	if !isConstant || abs(stride) != 1 && !m.isEarly(rest) {
		return false
	}
	if abs(stride) != 1 {
		rest = m.quotient(rest, abs(stride))
	}
	if !m.moveEnd(c, coefficient.likelySign(), rest.scaled(-1)) {
		return false
	}
	if m.isEarly(c.low, c.high) {
		m.extent.runs = append(m.extent.runs, c.high.minus(c.low))
	}
	return true
}

// moveEnd limits a counter to where sign*counter >= bound, if it can.
func (m *measurement) moveEnd(c *symbol, sign int64, bound poly) bool {
	end := &c.low
	if sign < 0 {
		end = &c.high
	}
	// With the sign taken out, either end of the range can only rise.
	old := end.scaled(sign)
	switch {
	case !m.hasData(bound) && m.static().require(bound.minus(old)):
		*end = bound.scaled(sign)
	case m.isEarly(old, bound):
		*end = m.larger(old, bound).scaled(sign)
	default:
		return false
	}
	return true
}

// fills reports whether the counters of an offset leave no gap, as each one's stride is the span of the last.
func (n *Nest) fills(a *access, offset poly, size int64) bool {
	if slices.ContainsFunc(a.counters, func(c *counter) bool { return !n.hasEarlyCount(c) }) {
		return false
	}
	span := constant(size)
	for left := n.countersOf(offset); len(left) > 0; {
		next := slices.IndexFunc(left, func(c *symbol) bool {
			stride, _, _ := offset.split(c)
			return stride.scaled(stride.likelySign()).equals(span)
		})
		if next < 0 {
			return false
		}
		span = span.times(left[next].high.shifted(1))
		left = slices.Delete(left, next, next+1)
	}
	return true
}

// covers reports whether one extent surely holds another whenever that is not empty.
func (n *Nest) covers(outer, inner *extent) bool {
	runsByLoopsAlone := len(outer.lasts) == len(outer.runs)
	if !runsByLoopsAlone || len(outer.needs)+len(inner.needs) > 0 || inner.isLoose {
		return false
	}
	r := &proof{Nest: n, known: inner.lasts, isStatic: true}
	return r.require(outer.lasts...) && r.require(inner.low.minus(outer.low), outer.high.minus(inner.high))
}

// merged adds an extent to others, unless one of them can take its place, or can be widened by constants.
func (n *Nest) merged(extents []*extent, x *extent) []*extent {
	takesItsPlace := func(old *extent) bool { return n.covers(old, x) && (old.isDense || !x.isDense) }
	if slices.ContainsFunc(extents, takesItsPlace) {
		return extents
	}
	extents = slices.DeleteFunc(extents, func(old *extent) bool { return n.covers(x, old) })
	for i, old := range extents {
		if wider := old.widenedTo(x); wider != nil {
			extents[i] = wider
			return extents
		}
	}
	return append(extents, x)
}

// widenedTo returns the hull of two extents that differ only by constants at their ends, or else nil.
func (x *extent) widenedTo(other *extent) *extent {
	below, lowsAgree := x.low.minus(other.low).asConstant()
	above, highsAgree := other.high.minus(x.high).asConstant()
	conditionsAgree := slices.EqualFunc(x.runs, other.runs, poly.equals) &&
		slices.EqualFunc(x.needs, other.needs, poly.equals)
	if !lowsAgree || !highsAgree || !conditionsAgree {
		return nil
	}
	wider := *x
	wider.low, wider.high = x.low.shifted(-max(below, 0)), x.high.shifted(max(above, 0))
	wider.isLoose = x.isLoose || other.isLoose
	wider.isDense = x.isDense && below <= 0 && above <= 0 || other.isDense && below >= 0 && above >= 0
	return &wider
}
