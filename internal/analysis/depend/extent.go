package depend

import (
	"math"
	"slices"

	"accgo/internal/analysis/flow"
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

// extentOf returns nil if the extent cannot be had before the nest.
func (n *Nest) extentOf(a *access, levelIndex int) *extent {
	size, offset := a.Size, a.levels[levelIndex].offset()
	if levelIndex < len(a.levels)-1 {
		size = ir.Address.Size()
	}
	if size == 0 {
		return nil
	}
	e := &extent{}
	r, names := &proof{Nest: n, known: n.knownAt(1, a), mayChoose: true}, n.rename(a, 1, nil)
	address := names.apply(offset.poly)
	needs := slices.Clone(offset.needs)
	var guards []guard
	for _, c := range a.counters {
		if needs = append(needs, c.needs...); c.count == nil {
			continue
		}
		if n.isEarly(n.integer(c.count).poly) {
			e.runs, e.lasts = append(e.runs, n.integer(c.count).shifted(-1)), append(e.lasts, c.high)
		} else if n.depthOf(c.high) > 0 {
			guards = append(guards, guard{expression: expression{poly: c.high}})
		}
	}
	// A test such as i/width > 0 is there to keep a shifted subscript such as a[i-width] within its array.
	isNarrowed, isShifted := false, slices.ContainsFunc(offset.products(), func(factors product) bool {
		return n.isEarly(poly{factors: 1}) && (factors != "" || offset.poly[""] < 0)
	})
	for i, g := range slices.Concat(guards, a.guards) {
		written := g.poly
		applies := !g.isVague && r.static().require(g.needs...)
		if g.poly = names.apply(g.poly); !applies || !r.narrow(e, g) {
			isOnCounters := !slices.ContainsFunc(n.symbolsOf(g.poly), func(s *symbol) bool { return !s.isCounter() && !s.isEarly })
			e.isLoose = e.isLoose || i >= len(guards) && isOnCounters && slices.ContainsFunc(n.symbolsOf(address), func(s *symbol) bool { return s.isCounter() && g.has(s) })
		}
		e.isLoose = e.isLoose || isShifted && slices.ContainsFunc(n.symbolsOf(written), func(s *symbol) bool {
			_, isArithmetic := s.value.(*ir.Binary)
			return isArithmetic && !s.isEarly && len(s.loads) == 0
		})
		isNarrowed = true
	}
	low, high := r.lowest(address), r.lowest(address.scaled(-1))
	for i, need := range needs {
		needs[i] = names.apply(need)
	}
	if low == nil || high == nil || !n.isEarly(low, high) || !r.require(unique(needs)...) {
		return nil
	}
	if len(e.runs) > len(e.lasts) {
		e.lasts = nil
	}
	e.low, e.high, e.needs = low, high.scaled(-1).shifted(size), unique(r.needs)
	e.isDense = a.isCertain && !isNarrowed && n.fills(a, offset.poly, size)
	return e
}

// narrow shortens the range of the innermost counter of a guard, and reports whether it could.
func (r *proof) narrow(e *extent, g guard) bool {
	static := r.static()
	p := g.poly
	if g.isNonzero && static.require(p) {
		p = p.shifted(-1)
	} else if g.isNonzero && static.require(p.scaled(-1)) {
		p = p.scaled(-1).shifted(-1)
	} else if g.isNonzero && r.isEarly(p) {
		p = r.larger(p, p.scaled(-1)).shifted(-1)
	} else if g.isNonzero {
		// Leaving out the diagonal, as in j != i, leaves each counter its range.
		return len(slices.DeleteFunc(r.symbolsOf(p), func(s *symbol) bool { return !s.isCounter() })) > 1
	}
	c := r.innermostCounter(p)
	if c == nil {
		if r.isEarly(p) {
			e.runs = append(e.runs, p)
		}
		return true
	}
	coefficient, rest, _ := p.split(c)
	stride, isConstant := coefficient.asConstant()
	sign := coefficient.likelySign()
	if static.require(p) || !isConstant || stride != sign && !r.isEarly(rest) {
		return static.require(p)
	}
	if stride != sign {
		rest = r.quotient(rest, stride*sign)
	}
	// With the sign taken out, either end of the range can only rise.
	end := map[int64]*poly{1: &c.low, -1: &c.high}[sign]
	old, bound := end.scaled(sign), rest.scaled(-1)
	switch {
	case !slices.ContainsFunc(r.symbolsOf(bound), func(s *symbol) bool { return !s.isEarly && !s.isCounter() }) && static.require(bound.minus(old)):
		*end = bound.scaled(sign)
	case r.isEarly(old, bound):
		*end = r.larger(old, bound).scaled(sign)
	default:
		return false
	}
	if r.isEarly(c.low, c.high) {
		e.runs = append(e.runs, c.high.minus(c.low))
	}
	return true
}

// fills reports whether the counters of an offset leave no gap, as each one's stride is the span of the last.
func (n *Nest) fills(a *access, offset poly, size int64) bool {
	if slices.ContainsFunc(a.counters, func(c *counter) bool { return c.count == nil || !n.isEarly(n.integer(c.count).poly) }) {
		return false
	}
	left := slices.DeleteFunc(n.symbolsOf(offset), func(s *symbol) bool { return !s.isCounter() })
	for span := constant(size); len(left) > 0; {
		next := slices.IndexFunc(left, func(c *symbol) bool {
			stride, _, _ := offset.split(c)
			return stride.scaled(stride.likelySign()).key() == span.key()
		})
		if next < 0 {
			return false
		}
		span, left = span.times(left[next].high.shifted(1)), slices.Delete(left, next, next+1)
	}
	return true
}

// emitter builds polynomials before the nest.
type emitter struct {
	*Nest
	*ir.Builder
	hoister *flow.Hoister
}

func (n *Nest) newEmitter(b *ir.Builder) *emitter {
	hoister := flow.NewHoister(&ir.Region{})
	for v := range n.depths {
		hoister.Inside[v] = true
	}
	return &emitter{n, b, hoister}
}

func (e *emitter) value(p poly) ir.Value {
	sum := ir.Index(0)
	for _, factors := range p.products() {
		term := ir.Index(p[factors])
		for _, id := range factors {
			term = e.Binary(ir.Mul, term, e.symbolValue(e.symbol(id)))
		}
		sum = e.Binary(ir.Add, sum, term)
	}
	return sum
}

func (e *emitter) symbolValue(s *symbol) ir.Value {
	switch s.kind {
	case quotientSymbol:
		return e.floor(e.value(s.candidates[0]), s.divisor)
	case largerSymbol:
		return e.Larger(e.value(s.candidates[0]), e.value(s.candidates[1]))
	case fitsSymbol:
		return e.Convert(e.allFit(s.candidates), ir.Long)
	}
	if len(s.runs) == 0 {
		return e.Convert(e.hoister.Hoist(e.Builder, s.value), ir.Long)
	}
	runs := e.hold(s.runs)
	computed := e.Yielding(func() ir.Value { return e.Convert(e.hoister.Scoped().Hoist(e.Builder, s.value), ir.Long) })
	return e.Ternary(runs, computed, &ir.Region{Result: ir.Index(0)})
}

// allFit builds whether each term of some polynomials is too small for their sum to overflow. It divides the room
// that a term has by each factor, since multiplying them could itself overflow.
func (e *emitter) allFit(polys []poly) ir.Value {
	all, one := ir.Truth(true), ir.Number(ir.Size, 1)
	for _, p := range polys {
		for _, factors := range p.products() {
			room := ir.Number(ir.Size, math.MaxInt64/int64(len(p))/max(p[factors], -p[factors]))
			for _, id := range factors {
				factor := e.symbolValue(e.symbol(id))
				size := e.Convert(e.Larger(factor, e.Binary(ir.Sub, ir.Index(0), factor)), ir.Size)
				room = e.Binary(ir.Div, room, e.Larger(size, one))
			}
			all = e.both(all, e.Compare(ir.GreaterEqual, room, one))
		}
	}
	return all
}

// hold builds whether all the polynomials are at least 0.
func (e *emitter) hold(polys []poly) ir.Value {
	all := ir.Truth(true)
	for _, p := range polys {
		all = e.both(all, e.Compare(ir.GreaterEqual, e.value(p), ir.Index(0)))
	}
	return all
}

func (e *emitter) both(x, y ir.Value) ir.Value {
	if ir.IsInt(x, 1) {
		return y
	}
	return e.Select(y, x, ir.Truth(false))
}

// hull builds the bytes that span those of the extents that are not empty, and whether it is right.
func (e *emitter) hull(extents []*extent) (low, high, isRight ir.Value) {
	const far = 1 << 60
	low, high, isRight = ir.Index(far), ir.Index(-far), ir.Truth(true)
	for _, x := range extents {
		runs := e.hold(x.runs)
		low, high = e.Select(runs, e.Smaller(e.value(x.low), low), low), e.Select(runs, e.Larger(e.value(x.high), high), high)
		isRight = e.both(isRight, e.Select(runs, e.hold(x.needs), ir.Truth(true)))
	}
	isEmpty := e.Compare(ir.GreaterEqual, low, high)
	return e.Select(isEmpty, ir.Index(0), low), e.Select(isEmpty, ir.Index(0), high), isRight
}

// covers reports whether one extent surely holds another whenever that is not empty.
func (n *Nest) covers(outer, inner *extent) bool {
	r := &proof{Nest: n, known: inner.lasts, isStatic: true}
	return len(outer.lasts) == len(outer.runs) && len(outer.needs)+len(inner.needs) == 0 && !inner.isLoose &&
		r.require(outer.lasts...) && r.require(inner.low.minus(outer.low), outer.high.minus(inner.high))
}

// merged adds an extent to others, unless one of them can take its place, or can be widened by constants.
func (n *Nest) merged(extents []*extent, x *extent) []*extent {
	sameKeys := func(a, b []poly) bool {
		return slices.EqualFunc(a, b, func(p, q poly) bool { return p.key() == q.key() })
	}
	if slices.ContainsFunc(extents, func(old *extent) bool { return n.covers(old, x) && (old.isDense || !x.isDense) }) {
		return extents
	}
	extents = slices.DeleteFunc(extents, func(old *extent) bool { return n.covers(x, old) })
	for i, old := range extents {
		below, lowsAgree := old.low.minus(x.low).asConstant()
		above, highsAgree := x.high.minus(old.high).asConstant()
		if lowsAgree && highsAgree && sameKeys(old.runs, x.runs) && sameKeys(old.needs, x.needs) {
			wider := *old
			wider.low, wider.high, wider.isLoose = old.low.shifted(-max(below, 0)), old.high.shifted(max(above, 0)), old.isLoose || x.isLoose
			wider.isDense = old.isDense && below <= 0 && above <= 0 || x.isDense && below >= 0 && above >= 0
			extents[i] = &wider
			return extents
		}
	}
	return append(extents, x)
}
