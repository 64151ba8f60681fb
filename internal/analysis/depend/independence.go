package depend

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Conflict is why a loop's iterations cannot be shown independent.
type Conflict struct {
	Kind ConflictKind
	// Write and Other are the two accesses. An obstacle has only the first.
	Write, Other Mention
}

// ConflictKind says what is in doubt.
type ConflictKind uint8

const (
	// SameElement is two subscripts that may be equal.
	SameElement ConflictKind = iota
	// Overlap is two pointers whose ranges cannot be worked out.
	Overlap
	// Obstacle is an op whose effects are not known.
	Obstacle
	// TooLarge is a nest beyond the limits of the analysis.
	TooLarge
)

// Mention is an access as a message shows it.
type Mention struct {
	Op     ir.Op
	Name   string
	Writes bool
	// IsObject says that the name is an array's or a struct's, and not a pointer's.
	IsObject bool
}

func (n *Nest) mention(a *access) Mention {
	m := Mention{Op: a.op, Name: n.nameOf(a.place), Writes: a.Writes, IsObject: isObject(a.place)}
	if a.call != nil {
		m.Op = a.call
	}
	return m
}

// Independent returns what must be tested before the nest for a loop's iterations to be independent,
// or else why they may not be. It leaves scalars out of account.
func (n *Nest) Independent(loop *ir.Loop) (tests *Tests, conflict *Conflict) {
	if obstacle := n.obstacles[loop]; obstacle != nil {
		return nil, &Conflict{Kind: Obstacle, Write: Mention{Op: obstacle}}
	}
	t := &tester{Tests: n.NoTests(), fixed: map[*access]bool{}}
	if n.gaveUp || !attempt(func() { conflict = t.loop(loop) }) {
		return nil, &Conflict{Kind: TooLarge}
	}
	if conflict != nil {
		return nil, conflict
	}
	return t.Tests, nil
}

type tester struct {
	*Tests
	// fixed is the loads whose values the proofs take to be the same each time.
	fixed map[*access]bool
}

// shared returns the different accesses in a loop to memory that its iterations share.
func (n *Nest) shared(loop *ir.Loop) (accesses []*access) {
	first, seen := n.counters[loop][0], map[string]bool{}
	for _, a := range n.accesses {
		if !slices.Contains(a.counters, first) || n.isLocal(a.place, first.depth) {
			continue
		}
		if key := a.fingerprint(); !seen[key] || a.isAtomic {
			seen[key], accesses = seen[key] || !a.isAtomic, append(accesses, a)
		}
	}
	return accesses
}

// fingerprint is equal for accesses of which the analysis knows the same.
func (a *access) fingerprint() string {
	text := fmt.Sprint(a.key(), a.Size, a.Writes, a.Class, a.isCertain, a.counters[len(a.counters)-1].id, a.guards)
	for _, l := range a.levels {
		text += fmt.Sprint(l.isFlat, l.steps)
	}
	return text
}

func (t *tester) loop(loop *ir.Loop) *Conflict {
	accesses := t.shared(loop)
	for i, write := range accesses {
		for j, other := range accesses {
			if !write.Writes || other.Writes && j < i || t.commute(write, other) {
				continue
			}
			kind, isClear := SameElement, false
			if write.group() == other.group() {
				t.spend()
				isClear = t.separateIterations(write, other, t.counters[loop])
			} else {
				kind, isClear = Overlap, t.separateGroups(write, other)
			}
			if !isClear {
				return &Conflict{kind, t.mention(write), t.mention(other)}
			}
		}
	}
	return t.keepFixed()
}

// commute reports whether two accesses are atomic updates whose order nothing observes.
func (t *tester) commute(a, b *access) bool {
	return a.isAtomic && b.isAtomic && a.Size == b.Size && a.Class == b.Class && a.call == nil && b.call == nil && len(t.Aliases.Uses[a.op]) == 0 && len(t.Aliases.Uses[b.op]) == 0 &&
		updateOperator(a.op) != "" && updateOperator(a.op) == updateOperator(b.op)
}

// updateOperator returns the commutative operator that an atomic update applies to the old value, if any.
func updateOperator(o ir.Op) ir.Operator {
	uncast := func(v ir.Value) ir.Value {
		if cast, ok := v.(*ir.Cast); ok && cast.Type().Kind == cast.Value.Type().Kind {
			return cast.Value
		}
		return v
	}
	body := o.(*ir.AtomicUpdate).Body
	old, result := body.Params[0], uncast(body.Result)
	if len(flow.UsesIn(body)[old]) != 1 {
		return ""
	}
	switch result := result.(type) {
	case *ir.Intrinsic:
		if result.Name == "fmuladd" && uncast(result.Args[2]) == old {
			return ir.Add
		}
	case *ir.Binary:
		for _, operand := range []ir.Value{result.X, result.Y} {
			if operator, other := flow.OtherOperand(result, operand); other != nil && uncast(operand) == old {
				return commutative(operator)
			}
		}
	}
	return ""
}

// commutative takes a subtraction for the addition that it is.
func commutative(operator ir.Operator) ir.Operator {
	if operator == ir.Sub {
		return ir.Add
	}
	return operator
}

func (t *tester) separateIterations(a, b *access, counters []*counter) bool {
	outermost := counters[0].depth
	if a.root.depth >= outermost {
		return false
	}
	sameRow := true
	for i, l := range a.levels[:len(a.levels)-1] {
		slot := l.offset()
		sameRow = sameRow && t.depthOf(slot.poly) < outermost && len(slot.needs) == 0 && slot.key() == b.levels[i].offset().key()
	}
	rowsAreApart := t.Aliases.IsRestrict(a.Reference) && t.Aliases.IsRestrict(b.Reference) && len(a.levels) == 2
	if !sameRow && !rowsAreApart && !t.testRows(a, b) {
		return false
	}
	for _, c := range counters {
		t.fix(c.depth, a, b)
		for _, order := range [][2]*access{{a, b}, {b, a}} {
			condition := t.newPair(order[0], order[1], c).apart()
			if len(condition) == 0 || !t.test(condition) {
				return false
			}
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
			if symbols = append(symbols, t.symbolsOf(l.offset().poly)...); l.slot != nil {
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

// keepFixed makes sure that nothing in the nest writes what the proofs and tests have taken as fixed.
func (t *tester) keepFixed() *Conflict {
	checked := map[*access]bool{}
	for _, load := range t.reloaded {
		t.fixed[load] = true
	}
	for again := true; again; {
		again = false
		for _, load := range t.accesses {
			if !t.fixed[load] && !t.loaded[load] || checked[load] {
				continue
			}
			checked[load], again = true, true
			for _, write := range t.accesses {
				switch {
				case !write.Writes || t.isLocal(write.place, 0) || t.cannotChange(write, load):
				case write.group() != load.group() && !t.separateGroups(write, load):
					return &Conflict{Overlap, t.mention(write), t.mention(load)}
				case write.group() == load.group() && !t.separateWithinGroup(write, load):
					return &Conflict{SameElement, t.mention(write), t.mention(load)}
				}
			}
		}
	}
	return nil
}

func (t *tester) separateWithinGroup(a, b *access) bool {
	condition := t.neverMeet(a, b)
	t.fix(1, a, b)
	return len(condition) > 0 && t.test(condition)
}

// Recurrence returns two accesses by which some iteration of a loop surely reads what another
// writes, or nil. It looks only for elements that all update, and for neighbours, as in a[i] = a[i-1].
// With gangsHaveOwn, local variables and private copies are not shared.
func (n *Nest) Recurrence(loop *ir.Loop, gangsHaveOwn bool) (conflict *Conflict) {
	if n.gaveUp {
		return nil
	}
	attempt(func() {
		groups := map[string][]*access{}
		accesses := slices.DeleteFunc(n.shared(loop), func(a *access) bool {
			switch flow.Origin(a.root.value).(type) {
			case *ir.Alloca, *ir.Private:
				if gangsHaveOwn {
					return true
				}
			}
			return !a.isCertain || len(a.guards) > 0 || a.isAtomic || a.Size == 0 || a.root.depth >= n.counters[loop][0].depth || !isPlain(a.op)
		})
		for _, a := range accesses {
			groups[a.group()] = append(groups[a.group()], a)
		}
		for _, write := range accesses {
			for _, read := range groups[write.group()] {
				if conflict == nil && write.Writes && !read.Writes && slices.ContainsFunc(n.counters[loop], func(c *counter) bool { return n.recurs(write, read, c) }) {
					conflict = &Conflict{SameElement, n.mention(write), n.mention(read)}
				}
			}
		}
	})
	return conflict
}

func isPlain(o ir.Op) bool {
	store, isStore := o.(*ir.Store)
	_, isLoad := o.(*ir.Load)
	return isLoad && ir.IsPure(o) || isStore && !store.Volatile && store.Ordering == ir.NotAtomic
}

// isScratch reports whether every iteration of a counter fills the same elements of an array, and reads some.
func (n *Nest) isScratch(write, read *access, c *counter) bool {
	isAlike := func(a *access) bool {
		return !slices.ContainsFunc(n.symbolsOf(a.last().offset().poly), func(s *symbol) bool {
			return s == c.symbol || s.depth >= c.depth && (!s.isCounter() || n.depthOf(s.high) >= c.depth)
		})
	}
	own := n.counters[c.loop]
	return len(own) == 1 && isObject(write.place) && n.depthOf(write.last().offset().poly) > c.depth && isAlike(write) && isAlike(read)
}

// recurs reports whether one access is where the other was, or will be, one iteration of a counter away.
func (n *Nest) recurs(write, read *access, c *counter) bool {
	if last, isConstant := c.high.asConstant(); isConstant && last < 1 {
		return false
	}
	return n.isScratch(write, read, c) || slices.ContainsFunc([]int64{-1, 1}, func(distance int64) bool {
		return slices.EqualFunc(write.levels, read.levels, func(x, y level) bool {
			offset := x.offset().poly
			isUnknown := func(s *symbol) bool { return !s.isCounter() && s.depth >= c.depth }
			moved := offset.with(c.symbol, c.poly().shifted(distance))
			return !slices.ContainsFunc(n.symbolsOf(offset), isUnknown) && moved.key() == y.offset().key()
		})
	})
}
