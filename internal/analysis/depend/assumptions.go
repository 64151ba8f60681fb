package depend

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
)

// Assumption is memory that a version of the nest keeps in a variable, or reads once in place of many times.
type Assumption struct {
	// Reference says whether that version writes the variable. If so, the nest must not even read the memory.
	alias.Reference
	// Load is the op that reads it, or nil.
	Load *ir.Load
}

// Confirm returns what must be tested before the nest for no access to reach some memory. If there is no such
// test it returns nil, and the index of an assumption that is in the way, or -1 if all are. hoisted is the
// reads that have left the nest, and count as its own.
func (n *Nest) Confirm(assumptions []Assumption, hoisted []alias.Reference) (tests *Tests, failed int) {
	t := &tester{Tests: n.NoTests(), fixed: map[*access]bool{}}
	failed = -1
	isConfirmed := false
	if !n.gaveUp && len(n.obstructions) == 0 {
		attempt(func() {
			for _, read := range hoisted {
				n.accessFor(Assumption{Reference: read})
			}
			own := slices.Clone(n.accesses)
			// Every access must be there before the first group is measured.
			var assumed []*access
			for _, assumption := range assumptions {
				assumed = append(assumed, n.accessFor(assumption))
			}
			failed = slices.IndexFunc(assumed, func(a *access) bool { return !t.keepsAway(own, a) })
			isConfirmed = failed < 0 && t.keepFixed() == nil
		})
	}
	if !isConfirmed {
		return nil, failed
	}
	return t.Tests, -1
}

func (n *Nest) accessFor(assumption Assumption) *access {
	if inside := n.accessOf[assumption.Load]; inside != nil {
		return inside
	}
	a := &access{context: context{isCertain: true}, place: n.place(assumption.Address), Reference: assumption.Reference}
	n.accesses = append(n.accesses, a)
	return a
}

// keepsAway adds the tests that keep some accesses from the memory of another.
func (t *tester) keepsAway(accesses []*access, assumed *access) bool {
	for _, a := range accesses {
		switch {
		case t.isLocal(a.place, 0) || t.relate(a, assumed) == alias.Apart:
		case !assumed.Writes && (!a.Writes || t.cannotChange(a, assumed)):
		case a.group() == assumed.group():
			if !t.separateWithinGroup(a, assumed) {
				return false
			}
		case t.groupOf(a).extents == nil:
			if !t.testOutside(a, assumed) {
				return false
			}
		case !t.separateGroups(a, assumed):
			return false
		}
	}
	return true
}

// testOutside serves for an access whose range is not known. Arithmetic on a pointer cannot leave its object, so
// to reach a lone scalar the pointer must start in it, or just past it.
func (t *tester) testOutside(a, scalar *access) bool {
	if len(a.levels) > 1 || !isObject(scalar.place) || !scalar.root.value.Type().Elem.IsScalar() {
		return false
	}
	t.groupOf(scalar)
	t.outside[[2]string{a.group(), scalar.group()}] = true
	return t.mayCompute([]*symbol{a.root})
}
