package depend

import (
	"maps"
	"slices"
)

// alternatives holds if all the polynomials of one of its lists are at least 0. With none it never holds.
type alternatives [][]poly

var always = alternatives{nil}

func (a alternatives) isStatic() bool { return len(a) == 1 && len(a[0]) == 0 }

func (a alternatives) or(more func() alternatives) alternatives {
	if a.isStatic() {
		return a
	}
	b := more()
	if b.isStatic() {
		return b
	}
	return slices.Concat(a, b)
}

func (a alternatives) and(b alternatives) (both alternatives) {
	for _, x := range a {
		for _, y := range b {
			both = append(both, unique(slices.Concat(x, y)))
		}
	}
	return both
}

// pair is two accesses of one group, the first in an earlier iteration of some counter than the second.
type pair struct {
	*Nest
	first, second  *access
	earlier, later *renaming
	known          []poly
}

func (n *Nest) newPair(first, second *access, c *counter) *pair {
	earlier := n.add(symbol{depth: c.depth, low: poly{}, high: c.high.shifted(-1)})
	gap := n.add(symbol{depth: c.depth, low: poly{}, high: earlier.high.minus(earlier.poly())})
	return &pair{
		Nest: n, first: first, second: second, known: append(n.knownAt(c.depth, first, second), earlier.high),
		earlier: n.rename(first, c.depth, earlier.poly()), later: n.rename(second, c.depth, earlier.poly().plus(gap.poly()).shifted(1)),
	}
}

// apart returns what makes the two touch different memory, if different slots hold different rows.
func (p *pair) apart() (result alternatives) {
	for i, x := range p.first.levels {
		y := p.second.levels[i]
		sizes := [2]int64{p.first.Size, p.second.Size}
		if i < len(p.first.levels)-1 {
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
	beyond := func(distance, modulus poly) {
		for _, side := range [][]poly{
			{distance.shifted(-sizes[0]), modulus.minus(distance).shifted(-sizes[1])},
			{distance.scaled(-1).shifted(-sizes[1]), modulus.plus(distance).shifted(-sizes[0])},
		} {
			if len(modulus) == 0 {
				side = side[:1]
			}
			result = result.or(func() alternatives { return p.prove(side, slices.Concat(x.needs, y.needs)) })
		}
	}
	beyond(distance, poly{})
	strides := map[string]poly{}
	for _, s := range p.symbolsOf(distance) {
		if stride, _, _ := distance.split(s); s.depth >= p.earlier.depth && p.depthOf(stride) < p.earlier.depth {
			stride = stride.scaled(stride.likelySign())
			strides[stride.key()] = stride
		}
	}
	for _, key := range slices.Sorted(maps.Keys(strides)) {
		if n, isConstant := strides[key].asConstant(); !isConstant || n >= sizes[0]+sizes[1] {
			beyond(distance.modulo(strides[key]), strides[key])
		}
	}
	return result
}

func (p *pair) prove(claims, needs []poly) alternatives {
	r := &proof{Nest: p.Nest, known: p.known}
	if !r.require(claims...) {
		return nil
	}
	if !p.isLikely(r.needs) {
		return nil
	}
	for _, c := range slices.Concat(p.first.counters, p.second.counters) {
		needs = append(needs, c.needs...)
	}
	if !r.require(unique(needs)...) {
		return nil
	}
	return alternatives{unique(r.needs)}
}

// typicalValues is what isLikely tries for each symbol.
var typicalValues = []float64{0, 24, 1 << 16}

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
	values := map[rune]float64{}
	var search func(ids []rune) bool
	search = func(ids []rune) bool {
		if len(ids) == 0 {
			return !slices.ContainsFunc(needs, func(need poly) bool { return need.at(values) < 0 })
		}
		return slices.ContainsFunc(typicalValues, func(value float64) bool {
			values[ids[0]] = value
			return search(ids[1:])
		})
	}
	return len(ids) > 6 || search(ids)
}
