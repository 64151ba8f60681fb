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
	failed = -1
	if !n.gaveUp && len(n.obstructions) == 0 {
		attempt(func() { tests, failed = n.confirm(assumptions, hoisted) })
	}
	return tests, failed
}

func (n *Nest) confirm(assumptions []Assumption, hoisted []alias.Reference) (tests *Tests, failed int) {
	for _, read := range hoisted {
		n.accessFor(Assumption{Reference: read})
	}
	own := slices.Clone(n.accesses)
	// Every access must be there before the first group is measured.
	var assumed []*access
	for _, assumption := range assumptions {
		assumed = append(assumed, n.accessFor(assumption))
	}
	t := n.newTester()
	for i, memory := range assumed {
		if slices.ContainsFunc(own, func(a *access) bool { return !t.keepAway(a, memory) }) {
			return nil, i
		}
	}
	if t.keepFixed() != nil {
		return nil, -1
	}
	return t.Tests, -1
}

// accessFor returns the nest's own access for an assumption, or else adds one.
func (n *Nest) accessFor(assumption Assumption) *access {
	if inside := n.accessOf[assumption.Load]; inside != nil {
		return inside
	}
	a := &access{place: n.place(assumption.Address), Reference: assumption.Reference}
	a.isCertain = true
	n.accesses = append(n.accesses, a)
	return a
}

// keepAway adds the tests that keep an access from the memory of an assumption, and reports whether it could.
func (t *tester) keepAway(a, assumed *access) bool {
	switch {
	case t.isLocal(a.place, 0) || t.relate(a, assumed) == alias.Apart:
		return true
	case !assumed.Writes && (!a.Writes || t.cannotChange(a, assumed)):
		// Whether the nest's iterations may then be reordered is for Independent to say.
		return true
	case a.group() == assumed.group():
		return t.separateWithinGroup(a, assumed)
	case t.groupOf(a).extents == nil:
		return t.testOutside(a, assumed)
	}
	return t.separateGroups(a, assumed)
}

// testOutside serves for an access whose range is not known. Arithmetic on a pointer cannot leave its object, so
// to reach a lone scalar the pointer must start in it, or just past it.
func (t *tester) testOutside(a, scalar *access) bool {
	if len(a.levels) > 1 || !isObject(scalar.place) || !scalar.root.value.Type().Elem.IsScalar() {
		return false
	}
	t.groupOf(scalar)
	t.outside[groupPair{a.group(), scalar.group()}] = true
	return t.mayCompute([]*symbol{a.root})
}
