package depend

import (
	"fmt"
	"maps"
	"slices"
)

// mostTests keeps the code that decides between two versions of a nest small.
const mostTests = 200

// Tests is what must hold before a nest for some of its loops to be independent.
type Tests struct {
	*Nest
	// conditions has the tests of sizes and strides, by their spelling.
	conditions map[string]alternatives
	// overlaps has the pairs of groups that must not overlap.
	overlaps map[groupPair]bool
	// rows has the groups whose rows must not overlap any other row, unless neither is written.
	rows map[string]bool
	// outside has the groups whose root must not point into a scalar, with the scalar's group.
	outside map[groupPair]bool
	// loaded is the loads that the tests repeat, and runs what must be at least 0 for that to be safe.
	loaded map[*access]bool
	runs   []poly
	// probes must pass for that too.
	probes []memberProbe
}

// groupPair is the keys of two groups.
type groupPair [2]string

func sortedPairs(pairs map[groupPair]bool) []groupPair {
	return slices.SortedFunc(maps.Keys(pairs), func(x, y groupPair) int { return slices.Compare(x[:], y[:]) })
}

// NoTests returns the tests that always pass.
func (n *Nest) NoTests() *Tests {
	return &Tests{
		Nest:       n,
		conditions: map[string]alternatives{},
		overlaps:   map[groupPair]bool{},
		outside:    map[groupPair]bool{},
		rows:       map[string]bool{},
		loaded:     map[*access]bool{},
	}
}

// IsEmpty reports whether there is nothing to test.
func (t *Tests) IsEmpty() bool {
	return len(t.conditions)+len(t.overlaps)+len(t.outside)+len(t.rows) == 0
}

// HasConditions reports whether the tests look at sizes, and not just at pointers.
func (t *Tests) HasConditions() bool { return len(t.conditions) > 0 }

// HasRows reports whether the tests look at every row of some table.
func (t *Tests) HasRows() bool { return len(t.rows) > 0 }

// Add makes these tests cover others of the same nest.
func (t *Tests) Add(other *Tests) {
	maps.Copy(t.conditions, other.conditions)
	maps.Copy(t.overlaps, other.overlaps)
	maps.Copy(t.outside, other.outside)
	maps.Copy(t.rows, other.rows)
	t.runs = append(t.runs, other.runs...)
	t.addProbes(other.probes...)
}

// Covers reports whether passing these tests passes others too.
func (t *Tests) Covers(other *Tests) bool {
	return hasKeys(t.conditions, other.conditions) && hasKeys(t.overlaps, other.overlaps) &&
		hasKeys(t.outside, other.outside) && hasKeys(t.rows, other.rows)
}

func hasKeys[K comparable, V any](all, some map[K]V) bool {
	for key := range some {
		if _, ok := all[key]; !ok {
			return false
		}
	}
	return true
}

// Names lists the pointers and arrays whose ranges are compared.
func (t *Tests) Names() (names []string) {
	keys := slices.Collect(maps.Keys(t.rows))
	for _, pair := range slices.Concat(sortedPairs(t.overlaps), sortedPairs(t.outside)) {
		keys = append(keys, pair[:]...)
	}
	for _, key := range keys {
		names = append(names, t.namesIn(t.groups[key].place)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// LackingRestrict returns those of the names that are pointers which could be declared restrict.
func (t *Tests) LackingRestrict() []string {
	return slices.DeleteFunc(t.Names(), func(name string) bool {
		return !slices.ContainsFunc(t.accesses, func(a *access) bool {
			return t.nameOf(a.place) == name && t.Aliases.LacksRestrict(a.Reference)
		})
	})
}

// test adds a condition, and reports whether it may hold and can be tested.
func (t *Tests) test(condition alternatives) bool {
	if len(condition) == 0 {
		return false
	}
	if condition.isStatic() {
		return true
	}
	t.conditions[fmt.Sprint(condition)] = condition
	return len(t.conditions) <= mostTests && t.mayCompute(t.symbolsOf(slices.Concat(condition...)...))
}

// mayMeasure reports whether the extents of the groups of some accesses can be built before the nest.
func (t *Tests) mayMeasure(accesses ...*access) bool {
	for _, a := range accesses {
		g := t.groupOf(a)
		if g.extents == nil || !t.mayCompute([]*symbol{a.root}) {
			return false
		}
		for _, x := range slices.Concat(g.extents...) {
			if !t.mayCompute(t.symbolsOf(x.polys()...)) {
				return false
			}
		}
	}
	return true
}

// testOverlap adds the test that the groups of two accesses do not overlap, and reports whether it can be made.
func (t *Tests) testOverlap(a, b *access) bool {
	pair := groupPair{min(a.group(), b.group()), max(a.group(), b.group())}
	if t.overlaps[pair] {
		return true
	}
	t.overlaps[pair] = true
	return len(t.overlaps) <= mostTests && t.mayMeasure(a, b)
}

// testRows is testOverlap for groups that may be families of rows.
func (t *Tests) testRows(a, b *access) bool {
	if t.rows[a.group()] && t.rows[b.group()] {
		return true
	}
	t.rows[a.group()], t.rows[b.group()] = true, true
	return t.mayMeasure(a, b)
}
