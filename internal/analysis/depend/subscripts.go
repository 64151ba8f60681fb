package depend

import (
	"slices"
	"strings"
)

// pair is two accesses of one group, the first in an earlier iteration of some counter than the second.
type pair struct {
	*Nest
	first, second  *access
	earlier, later *renaming
	known          []poly
}

// newPair puts the first access in any iteration but the last, and the second at least one iteration later.
func (n *Nest) newPair(first, second *access, c *counter) *pair {
	earlier := n.addCounter(c.depth, c.high.shifted(-1))
	gap := n.addCounter(c.depth, earlier.high.minus(earlier.poly()))
	later := earlier.poly().plus(gap.poly()).shifted(1)
	return &pair{
		Nest: n, first: first, second: second,
		known:   append(n.knownAt(c.depth, first, second), earlier.high),
		earlier: n.rename(first, c.depth, earlier.poly()),
		later:   n.rename(second, c.depth, later),
	}
}

// apart returns what makes the two touch different memory, if different slots hold different rows.
func (p *pair) apart() (result alternatives) {
	for i, x := range p.first.levels {
		y := p.second.levels[i]
		sizes := [2]int64{p.first.Size, p.second.Size}
		if i < len(p.first.levels)-1 {
			// Different slots of a table start at different bytes.
			sizes = [2]int64{1, 1}
		}
		if sizes[0] == 0 || sizes[1] == 0 {
			continue
		}
		result = result.or(func() alternatives { return p.differ(x.offset(), y.offset(), sizes) })
		if len(x.steps) > 1 && len(y.steps) > 1 {
			result = result.or(func() alternatives { return p.bySubscript(i) })
		}
	}
	return result
}

// bySubscript compares two paths step by step, which tells only if each subscript stays within its dimension.
func (p *pair) bySubscript(levelIndex int) (result alternatives) {
	x, y := p.first.levels[levelIndex], p.second.levels[levelIndex]
	for i, a := range x.steps[:min(len(x.steps), len(y.steps))] {
		b := y.steps[i]
		if a.stride != b.stride || a.record != b.record {
			break
		}
		if a.member != b.member {
			result = always
			break
		}
		if a.record == nil {
			result = result.or(func() alternatives { return p.differ(a.index, b.index, [2]int64{1, 1}) })
		}
	}
	if len(result) == 0 {
		return nil
	}
	return result.and(p.staysInBounds(p.first, levelIndex)).and(p.staysInBounds(p.second, levelIndex))
}

// differ returns what keeps two ranges apart, given where they start and their sizes. Either one is
// always beyond the other, or that is so modulo the stride of some counter, as it is for j in a[i*n+j].
func (p *pair) differ(x, y expression, sizes [2]int64) (result alternatives) {
	distance := p.later.apply(y.poly).minus(p.earlier.apply(x.poly))
	try := func(claims ...poly) {
		result = result.or(func() alternatives { return p.prove(claims, slices.Concat(x.needs, y.needs)) })
	}
	try(distance.shifted(-sizes[0]))
	try(distance.scaled(-1).shifted(-sizes[1]))
	for _, stride := range p.stridesIn(distance) {
		if n, isConstant := stride.asConstant(); isConstant && n < sizes[0]+sizes[1] {
			continue
		}
		// The one must also end before the other's next multiple of the stride.
		rest := distance.modulo(stride)
		try(rest.shifted(-sizes[0]), stride.minus(rest).shifted(-sizes[1]))
		try(rest.scaled(-1).shifted(-sizes[1]), stride.plus(rest).shifted(-sizes[0]))
	}
	return result
}

// stridesIn returns the fixed coefficients of the symbols that differ between the two iterations, made positive.
func (p *pair) stridesIn(distance poly) (strides []poly) {
	for _, s := range p.symbolsOf(distance) {
		stride, _, _ := distance.split(s)
		if s.depth >= p.earlier.depth && p.depthOf(stride) < p.earlier.depth {
			strides = append(strides, stride.scaled(stride.likelySign()))
		}
	}
	slices.SortFunc(strides, func(x, y poly) int { return strings.Compare(x.key(), y.key()) })
	return unique(strides)
}

// prove returns what makes some claims true. needs is what makes their polynomials right.
func (p *pair) prove(claims, needs []poly) alternatives {
	r := &proof{Nest: p.Nest, known: p.known}
	if !r.require(claims...) || !p.isLikely(r.needs) {
		return nil
	}
	for _, c := range slices.Concat(p.first.counters, p.second.counters) {
		needs = append(needs, c.needs...)
	}
	if !r.require(unique(needs)...) {
		return nil
	}
	return r.condition()
}

// typicalValues is what isLikely tries for each symbol.
var typicalValues = []float64{0, 24, 1 << 16}

// mostTried is the number of symbols beyond which it does not try, and takes the needs for likely.
const mostTried = 6

// isLikely reports whether some needs can be met while the loops are long enough to be worth sharing.
// A real dependence is absent only from loops that are too short.
func (p *pair) isLikely(needs []poly) bool {
	if len(needs) == 0 {
		return true
	}
	for _, c := range p.first.counters {
		if len(c.high.ids()) > 0 && p.isEarly(c.high) {
			needs = append(slices.Clip(needs), c.high.shifted(-smallSize))
		}
	}
	var ids []rune
	for _, need := range needs {
		ids = append(ids, need.ids()...)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return len(ids) > mostTried || canMeet(needs, ids, map[rune]float64{})
}

// canMeet reports whether some typical values of the symbols that have none yet meet all the needs.
func canMeet(needs []poly, ids []rune, values map[rune]float64) bool {
	if len(ids) == 0 {
		return !slices.ContainsFunc(needs, func(need poly) bool { return need.at(values) < 0 })
	}
	for _, value := range typicalValues {
		values[ids[0]] = value
		if canMeet(needs, ids[1:], values) {
			return true
		}
	}
	return false
}
