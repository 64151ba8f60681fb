package depend

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
)

// Independent returns what must be tested before the nest for a loop's iterations to be independent,
// or else why they may not be. It leaves scalars out of account.
func (n *Nest) Independent(loop *ir.Loop) (tests *Tests, conflict *Conflict) {
	if obstacle := n.obstacles[loop]; obstacle != nil {
		return nil, &Conflict{Kind: Obstacle, Write: Mention{Op: obstacle}}
	}
	t := n.newTester()
	hasEnded := !n.gaveUp && attempt(func() { conflict = t.separateLoop(loop) })
	if !hasEnded {
		return nil, &Conflict{Kind: TooLarge}
	}
	if conflict != nil {
		return nil, conflict
	}
	return t.Tests, nil
}

// tester gathers the tests for one question. Each of its methods named separate reports whether it could prove its
// accesses apart, or add a test that they are.
type tester struct {
	*Tests
	// fixed is the loads whose values the proofs take to be the same each time.
	fixed map[*access]bool
}

func (n *Nest) newTester() *tester { return &tester{Tests: n.NoTests(), fixed: map[*access]bool{}} }

// inCommon returns the accesses in a loop to memory that its iterations have in common.
func (n *Nest) inCommon(loop *ir.Loop) (accesses []*access) {
	first := n.counters[loop][0]
	for _, a := range n.accesses {
		if slices.Contains(a.counters, first) && !n.isLocal(a.place, first.depth) {
			accesses = append(accesses, a)
		}
	}
	return accesses
}

// shared is inCommon with only one of any plain accesses that are alike.
func (n *Nest) shared(loop *ir.Loop) []*access {
	seen := map[string]bool{}
	return slices.DeleteFunc(n.inCommon(loop), func(a *access) bool {
		if a.isAtomic {
			return false
		}
		key := a.fingerprint()
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	})
}

// fingerprint is equal for accesses of which the analysis knows the same.
func (a *access) fingerprint() string {
	text := fmt.Sprint(a.key(), a.Size, a.Writes, a.Class, a.isCertain, a.counters[len(a.counters)-1].id, a.guards)
	for _, l := range a.levels {
		text += fmt.Sprint(l.isFlat, l.steps)
	}
	return text
}

// separateLoop looks at each write together with each access, itself included.
func (t *tester) separateLoop(loop *ir.Loop) *Conflict {
	accesses := t.shared(loop)
	byIteration := func(a, b *access) bool { return t.separateIterations(a, b, t.counters[loop]) }
	for i, write := range accesses {
		for j, other := range accesses {
			isDone := other.Writes && j < i
			if !write.Writes || isDone || t.commute(write, other) {
				continue
			}
			conflict := t.separate(write, other, byIteration)
			if conflict != nil {
				return conflict
			}
		}
	}
	return t.keepFixed()
}

// separate keeps a write from another access, or else says why it cannot. withinGroup serves if they have one group.
func (t *tester) separate(write, other *access, withinGroup func(a, b *access) bool) *Conflict {
	isOneGroup := write.group() == other.group()
	switch {
	case isOneGroup && !withinGroup(write, other):
		return t.conflict(SameElement, write, other)
	case !isOneGroup && !t.separateGroups(write, other):
		return t.conflict(Overlap, write, other)
	}
	return nil
}

// separateIterations is for two accesses of one group, in different iterations of some counters.
func (t *tester) separateIterations(a, b *access, counters []*counter) bool {
	t.spend()
	outermost := counters[0].depth
	if a.root.depth >= outermost {
		// The root may point anywhere in each iteration.
		return false
	}
	hasRestrictRows := len(a.levels) == 2 && t.Aliases.IsRestrict(a.Reference) && t.Aliases.IsRestrict(b.Reference)
	if !t.keepToOneRow(a, b, outermost) && !hasRestrictRows && !t.testRows(a, b) {
		return false
	}
	for _, c := range counters {
		t.fix(c.depth, a, b)
		if !t.test(t.newPair(a, b, c).apart()) || !t.test(t.newPair(b, a, c).apart()) {
			return false
		}
	}
	return true
}

// keepToOneRow reports whether two accesses go through the same slots, which do not change from a depth inward.
func (n *Nest) keepToOneRow(a, b *access, depth int) bool {
	for i, l := range a.levels[:len(a.levels)-1] {
		slot := l.offset()
		if n.depthOf(slot.poly) >= depth || len(slot.needs) > 0 || !slot.equals(b.levels[i].offset().poly) {
			return false
		}
	}
	return true
}

// relate compares two accesses that may belong to any iterations.
func (n *Nest) relate(a, b *access) alias.Relation { return n.Aliases.Relate(a.Reference, b.Reference) }

// cannotChange reports whether a write has no effect on what a read gives, while the two keep their order.
// Another type is enough for that, since C lets nothing read what such a write has left. It is not enough for
// reordering them: the write may reuse the memory after the last read.
func (n *Nest) cannotChange(write, read *access) bool {
	return n.relate(write, read) <= alias.OtherType
}

// separateGroups is for two accesses of different groups, in any iterations.
func (t *tester) separateGroups(a, b *access) bool {
	if t.relate(a, b) == alias.Apart {
		return true
	}
	t.fix(1, a, b)
	if len(a.levels) > 1 || len(b.levels) > 1 {
		return t.testRows(a, b)
	}
	return t.testOverlap(a, b)
}

// fix notes the loads that the addresses of accesses rest on, outside the counter at a depth.
func (t *tester) fix(depth int, accesses ...*access) {
	for _, a := range accesses {
		symbols := []*symbol{a.root}
		for _, l := range a.levels {
			symbols = append(symbols, t.symbolsOf(l.offset().poly)...)
			if l.slot != nil {
				t.fixed[l.slot] = true
			}
		}
		for _, c := range a.counters {
			symbols = append(symbols, t.symbolsOf(c.high)...)
		}
		for _, s := range symbols {
			for _, load := range s.loads {
				t.fixed[load] = t.fixed[load] || s.depth < depth
			}
		}
	}
}

// keepFixed makes sure that nothing in the nest changes what the proofs and tests have taken as fixed. The tests that
// it adds may rest on further loads, so it goes on until there are none.
func (t *tester) keepFixed() *Conflict {
	for _, load := range t.reloaded {
		t.fixed[load] = true
	}
	checked := map[*access]bool{}
	for again := true; again; {
		again = false
		for _, load := range t.accesses {
			if !t.fixed[load] && !t.loaded[load] || checked[load] {
				continue
			}
			checked[load] = true
			again = true
			conflict := t.keepUnchanged(load)
			if conflict != nil {
				return conflict
			}
		}
	}
	return nil
}

func (t *tester) keepUnchanged(load *access) *Conflict {
	for _, write := range t.accesses {
		if !write.Writes || t.isLocal(write.place, 0) || t.cannotChange(write, load) {
			continue
		}
		conflict := t.separate(write, load, t.separateWithinGroup)
		if conflict != nil {
			return conflict
		}
	}
	return nil
}

// separateWithinGroup is for two accesses of one group, in any iterations.
func (t *tester) separateWithinGroup(a, b *access) bool {
	condition := t.neverMeet(a, b)
	t.fix(1, a, b)
	return t.test(condition)
}
