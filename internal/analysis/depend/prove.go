package depend

import (
	"slices"

	"accgo/internal/ir"
)

// smallSize is a size below which no loop is worth a test at run time.
const smallSize = 16

// proof shows polynomials to be at least 0 wherever their counters go, or finds what it would take. It puts each
// counter, from the innermost out, at the end of its range where the polynomial is lowest. What remains is evident, or
// becomes a need.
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
	sign := coefficient.likelySign()
	switch {
	case r.static().require(coefficient.scaled(sign)):
		return atEnd(counter, coefficient, sign).plus(rest)
	case r.static().require(coefficient.scaled(-sign)):
		return atEnd(counter, coefficient, -sign).plus(rest)
	case r.mayChoose && r.isEarly(coefficient, counter.low, counter.high):
		return rest.plus(r.smaller(atEnd(counter, coefficient, 1), atEnd(counter, coefficient, -1)))
	case r.require(coefficient.scaled(sign)):
		return atEnd(counter, coefficient, sign).plus(rest)
	}
	return nil
}

// static returns a proof from the same facts that adds no needs.
func (r *proof) static() *proof { return &proof{Nest: r.Nest, known: r.known, isStatic: true} }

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
		if !r.requireOne(p) {
			return false
		}
	}
	return true
}

func (r *proof) requireOne(p poly) bool {
	for p != nil && !r.isEvident(p) {
		counter := r.innermostCounter(p)
		if counter == nil {
			return r.leaveToTest(p)
		}
		p = r.eliminate(p, counter)
	}
	return p != nil
}

// leaveToTest makes a polynomial a need, unless a test of it cannot be made or would hardly ever pass.
func (r *proof) leaveToTest(p poly) bool {
	isOnlyForSmall := !p.grows() && p[""] < smallSize
	if r.isStatic || !r.isEarly(p) || isOnlyForSmall && !r.allowsSmall {
		return false
	}
	if isRefuted := r.isEvident(p.scaled(-1).shifted(-1)); isRefuted {
		return false
	}
	r.needs = append(r.needs, p)
	return true
}

// isEvident reports whether p is at least 0 by the limits of its symbols, with at most one known fact.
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

// largestLimit keeps the lower limits of symbols from making large coefficients.
const largestLimit = 1 << 16

// least returns a symbol's lower limit, if it has a small one.
func (r *proof) least(s *symbol) (least int64, ok bool) {
	ok = s.isCounter() || s.value != nil && isNarrowUnsigned(s.value.Type())
	for _, fact := range r.known {
		r.spend()
		limit, isConstant := s.poly().minus(fact).asConstant()
		isSmall := -smallSize < limit && limit < largestLimit
		if isConstant && isSmall && (!ok || limit > least) {
			least, ok = limit, true
		}
	}
	return least, ok
}

func isNarrowUnsigned(t *ir.Type) bool { return t.IsInteger() && !t.Signed && t.Size() < 8 }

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
		// Any other term must be a multiple of one narrow integer, and counts with its lowest value.
		value := r.symbol(ids[0]).value
		if len(ids) > 1 || value == nil || value.Type().Kind != ir.IntKind || value.Type().Size() > 4 {
			return false
		}
		least, most := valueRange(value)
		factor, shift := float64(coefficient), leasts[ids[0]]
		sum += min(factor*float64(least-shift), factor*float64(most-shift))
	}
	return sum >= 0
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
