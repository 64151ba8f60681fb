package depend

import "slices"

// Programs walk from one row of an array into the next, and clang lets them. So no subscript is taken to stay
// within its dimension: that is proved, or tested at run time.

// staysInBounds returns what keeps each subscript of one level of an access, but the first, within its dimension.
func (n *Nest) staysInBounds(a *access, levelIndex int) alternatives {
	l := &a.levels[levelIndex]
	if known, done := n.inBounds[l]; done {
		return known
	}
	n.inBounds[l] = nil
	if !l.hasRoomFor(a.sizeAt(levelIndex)) {
		return nil
	}
	r := &proof{Nest: n, known: n.knownAt(1, a), allowsSmall: true}
	for _, s := range l.steps[1:] {
		if s.record == nil && !r.requireInBounds(a, s) {
			return nil
		}
	}
	n.inBounds[l] = r.condition()
	return n.inBounds[l]
}

// hasRoomFor reports whether what the last step of a path selects has room for an access.
func (l level) hasRoomFor(size int64) bool {
	if l.isFlat || len(l.steps) == 0 || size == 0 {
		return false
	}
	last := l.steps[len(l.steps)-1]
	if last.record != nil {
		return size <= last.record.Fields[last.member].Type.Size()
	}
	return size <= last.stride
}

// requireInBounds is require for the claim that a subscript stays within its dimension.
func (r *proof) requireInBounds(a *access, s step) bool {
	isInBounds := []poly{s.index.poly, constant(s.length - 1).minus(s.index.poly)}
	if r.static().require(slices.Concat(s.index.needs, isInBounds)...) {
		return true
	}
	// As the only subscript of an array of bytes, it has extents that are its range.
	alone := *a
	alone.Size = 1
	alone.levels = []level{{steps: []step{{index: s.index, stride: 1}}}}
	extents := r.extentsOf(&alone, 0)
	for _, x := range extents {
		if !r.require(slices.Concat(x.needs, []poly{x.low, constant(s.length).minus(x.high)})...) {
			return false
		}
	}
	return extents != nil
}

// partAtMember reports whether two paths go the same way as far as a struct, and there take different members.
func partAtMember(x, y level) bool {
	for i, s := range x.steps[:min(len(x.steps), len(y.steps))] {
		if s.stride != y.steps[i].stride || s.record != y.steps[i].record {
			return false
		}
		if s.member != y.steps[i].member {
			return true
		}
	}
	return false
}

// neverMeet returns what keeps two accesses of one group apart, whichever iterations they are in.
func (n *Nest) neverMeet(a, b *access) (result alternatives) {
	last := len(a.levels) - 1
	if partAtMember(a.last(), b.last()) {
		result = n.staysInBounds(a, last).and(n.staysInBounds(b, last))
	}
	if last > 0 {
		return result
	}
	return result.or(func() alternatives { return n.haveSeparateExtents(a, b) })
}

// haveSeparateExtents returns what puts all of one access below all of another.
func (n *Nest) haveSeparateExtents(a, b *access) alternatives {
	first, second := n.extentsOf(a, 0), n.extentsOf(b, 0)
	if len(first) != 1 || len(second) != 1 {
		return nil
	}
	below := func(x, y *extent) alternatives {
		r := &proof{Nest: n, known: n.knownAt(1, a), allowsSmall: true}
		if !r.require(slices.Concat(x.needs, y.needs, []poly{y.low.minus(x.high)})...) {
			return nil
		}
		return r.condition()
	}
	return below(first[0], second[0]).or(func() alternatives { return below(second[0], first[0]) })
}
