package depend

import (
	"slices"

	"accgo/internal/ir"
)

// smallSize is a size below which no loop is worth a test at run time.
const smallSize = 16

// proof shows polynomials to be at least 0 wherever their counters go, or finds what it would take.
type proof struct {
	*Nest
	// known and needs are at least 0: the first for certain, and the second if a run-time test says so.
	known, needs []poly
	// isStatic forbids needs.
	isStatic bool
	// mayChoose lets a bound depend on which of two values turns out larger.
	mayChoose bool
	// allowsSmall admits needs that only small values meet.
	allowsSmall bool
}

// innermostCounter returns the counter of p whose range may depend on all the others, or nil.
func (n *Nest) innermostCounter(p poly) *symbol {
	for _, s := range slices.Backward(n.symbolsOf(p)) {
		if s.isCounter() {
			return s
		}
	}
	return nil
}

// eliminate puts a counter at the end of its range where p is lowest. It returns nil if that is not known.
func (r *proof) eliminate(p poly, counter *symbol) poly {
	coefficient, rest, isLinear := p.split(counter)
	if !isLinear {
		return nil
	}
	switch sign := coefficient.likelySign(); {
	case r.static().require(coefficient.scaled(sign)):
		return atEnd(counter, coefficient, sign).plus(rest)
	case r.static().require(coefficient.scaled(-sign)):
		return atEnd(counter, coefficient, -sign).plus(rest)
	case r.mayChoose && r.isEarly(coefficient, counter.low, counter.high):
		return rest.minus(r.larger(atEnd(counter, coefficient, 1).scaled(-1), atEnd(counter, coefficient, -1).scaled(-1)))
	case r.require(coefficient.scaled(sign)):
		return atEnd(counter, coefficient, sign).plus(rest)
	}
	return nil
}

func (r *proof) static() *proof { return &proof{Nest: r.Nest, known: r.known, isStatic: true} }

// larger returns a symbol for the larger of two polynomials that can be had before the nest.
func (n *Nest) larger(x, y poly) poly {
	key := "max " + x.key() + y.key()
	if n.numbered[key] == nil {
		n.numbered[key] = n.add(symbol{kind: largerSymbol, isEarly: true, candidates: []poly{x, y}})
	}
	return n.numbered[key].poly()
}

func (n *Nest) smaller(x, y poly) poly { return n.larger(x.scaled(-1), y.scaled(-1)).scaled(-1) }

// atEnd returns the lowest value of a term whose coefficient has a sign.
func atEnd(counter *symbol, coefficient poly, sign int64) poly {
	if sign > 0 {
		return coefficient.times(counter.low)
	}
	return coefficient.times(counter.high)
}

// lowest returns a lower bound of p that has no counters, or nil.
func (r *proof) lowest(p poly) poly {
	for p != nil && r.innermostCounter(p) != nil {
		p = r.eliminate(p, r.innermostCounter(p))
	}
	return p
}

// highest is like lowest, for an upper bound.
func (r *proof) highest(p poly) poly {
	if negated := r.lowest(p.scaled(-1)); negated != nil {
		return negated.scaled(-1)
	}
	return nil
}

// require reports whether each polynomial is at least 0, given the needs that it adds.
func (r *proof) require(polys ...poly) bool {
	for _, p := range polys {
		for p != nil && !r.isEvident(p) {
			if counter := r.innermostCounter(p); counter != nil {
				p = r.eliminate(p, counter)
				continue
			}
			isOnlyForSmall := !p.grows() && p[""] < smallSize
			if r.isStatic || !r.isEarly(p) || isOnlyForSmall && !r.allowsSmall || r.isEvident(p.scaled(-1).shifted(-1)) {
				return false
			}
			r.needs = append(r.needs, p)
			break
		}
		if p == nil {
			return false
		}
	}
	return true
}

func (r *proof) isEvident(p poly) bool {
	r.spend()
	if n, isConstant := p.asConstant(); isConstant {
		return n >= 0
	}
	return r.followsFromLimits(p) || slices.ContainsFunc(r.known, func(fact poly) bool {
		if len(fact.ids()) == 0 {
			return false
		}
		leading := fact.products()[0]
		multiple := p[leading] / fact[leading]
		return multiple > 0 && r.followsFromLimits(p.minus(fact.scaled(multiple)))
	})
}

// least returns a symbol's lower limit, if it has a small one.
func (r *proof) least(s *symbol) (least int64, ok bool) {
	ok = s.isCounter() || s.value != nil && s.value.Type().IsInteger() && !s.value.Type().Signed && s.value.Type().Size() < 8
	for _, fact := range r.known {
		r.spend()
		if n, isConstant := s.poly().minus(fact).asConstant(); isConstant && (!ok || n > least) && -smallSize < n && n < 1<<16 {
			least, ok = n, true
		}
	}
	return least, ok
}

// followsFromLimits counts each symbol from its lower limit, and looks at the signs of the terms.
func (r *proof) followsFromLimits(p poly) bool {
	leasts := map[rune]int64{}
	p = p.substitute(func(id rune) poly {
		least, ok := r.least(r.symbol(id))
		if !ok {
			return nil
		}
		leasts[id] = least
		return r.symbol(id).poly().shifted(least)
	})
	sum := float64(p[""])
	for factors, coefficient := range p {
		ids := []rune(factors)
		isLimited := !slices.ContainsFunc(ids, func(id rune) bool { _, ok := leasts[id]; return !ok })
		if len(ids) == 0 || coefficient > 0 && isLimited {
			continue
		}
		value := r.symbol(ids[0]).value
		if len(ids) > 1 || value == nil || value.Type().Kind != ir.IntKind || value.Type().Size() > 4 {
			return false
		}
		least, most := valueRange(value)
		sum += min(float64(coefficient)*float64(least-leasts[ids[0]]), float64(coefficient)*float64(most-leasts[ids[0]]))
	}
	return sum >= 0
}

// renaming gives fresh symbols to all that changes with the counter at a depth, so that one access
// can stand in two iterations at once.
type renaming struct {
	*Nest
	depth int
	names map[rune]poly
}

// rename starts a renaming for the counters around an access, from a depth inward. If iteration is not
// nil it stands for the first of them.
func (n *Nest) rename(a *access, depth int, iteration poly) *renaming {
	r := &renaming{n, depth, map[rune]poly{}}
	for _, c := range a.counters[depth-1:] {
		if c.depth == depth && iteration != nil {
			r.names[c.id] = iteration
		} else {
			r.names[c.id] = n.add(symbol{depth: c.depth, low: poly{}, high: r.apply(c.high)}).poly()
		}
	}
	return r
}

func (r *renaming) apply(p poly) poly {
	return p.substitute(func(id rune) poly {
		if s := r.symbol(id); r.names[id] == nil && s.depth >= r.depth {
			r.names[id] = r.add(symbol{depth: s.depth}).poly()
		}
		return r.names[id]
	})
}

// knownAt returns the facts that hold when the accesses run, other than those that change from a depth inward.
func (n *Nest) knownAt(depth int, accesses ...*access) []poly {
	known := slices.Clone(n.facts)
	for _, a := range accesses {
		for _, c := range a.counters {
			if n.depthOf(c.high) < depth && len(c.needs) == 0 {
				known = append(known, c.high)
			}
		}
	}
	return unique(known)
}
