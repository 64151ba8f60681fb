package depend

import "slices"

// alternatives holds if all the polynomials of one of its lists are at least 0. With none it never holds.
type alternatives [][]poly

var always = alternatives{nil}

// isStatic reports whether it holds with no test.
func (a alternatives) isStatic() bool { return len(a) == 1 && len(a[0]) == 0 }

// or works out more alternatives only if they could help.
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

// condition returns what a proof that has succeeded leaves to a test.
func (r *proof) condition() alternatives { return alternatives{unique(r.needs)} }
