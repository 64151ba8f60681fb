package depend

import (
	"fmt"
	"maps"
	"slices"

	"accgo/internal/ir"
)

// mostTests keeps the code that decides between two versions of a nest small.
const mostTests = 200

// Tests is what must hold before a nest for some of its loops to be independent.
type Tests struct {
	*Nest
	conditions map[string]alternatives
	// overlaps has the pairs of groups that must not overlap.
	overlaps map[[2]string]bool
	// rows has the groups whose rows must not overlap any other row, unless neither is written.
	rows map[string]bool
	// outside has the groups whose root must not point into a scalar, with the scalar's group.
	outside map[[2]string]bool
	// loaded is the loads that the tests repeat, and runs what must be at least 0 for that to be safe.
	loaded map[*access]bool
	runs   []poly
	// probes must pass for that too.
	probes []memberProbe
}

// group is all the accesses of the nest to one root, or to one family of rows.
type group struct {
	*access
	isWritten bool
	// extents is by level, and is nil if one of them is not known.
	extents [][]*extent
	// strides has the distance between the slots of each table.
	strides []int64
	// isTableInDoubt says that the nest may not read all of its first table, which may then be shorter.
	isTableInDoubt bool
}

// NoTests returns the tests that always pass.
func (n *Nest) NoTests() *Tests {
	return &Tests{
		Nest: n, conditions: map[string]alternatives{}, overlaps: map[[2]string]bool{}, outside: map[[2]string]bool{},
		rows: map[string]bool{}, loaded: map[*access]bool{},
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
	maps.Copy(t.rows, other.rows)
	t.runs = append(t.runs, other.runs...)
	t.addProbes(other.probes...)
}

// Covers reports whether passing these tests passes others too.
func (t *Tests) Covers(other *Tests) bool {
	return hasKeys(t.conditions, other.conditions) && hasKeys(t.overlaps, other.overlaps) && hasKeys(t.rows, other.rows)
}

func hasKeys[K comparable, V any](all, some map[K]V) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(some)), func(key K) bool { _, ok := all[key]; return !ok })
}

// Names lists the pointers and arrays whose ranges are compared.
func (t *Tests) Names() (names []string) {
	keys := slices.Collect(maps.Keys(t.rows))
	for _, pair := range slices.Concat(sortedPairs(t.overlaps), sortedPairs(t.outside)) {
		keys = append(keys, pair[:]...)
	}
	for _, key := range keys {
		names = append(names, t.nameOf(t.groups[key].place))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *Tests) test(condition alternatives) bool {
	if condition.isStatic() {
		return true
	}
	t.conditions[fmt.Sprint(condition)] = condition
	return len(t.conditions) <= mostTests && t.mayCompute(t.symbolsOf(slices.Concat(condition...)...))
}

// mayCompute reports whether the loads that some symbols need are safe to make before the nest.
func (t *Tests) mayCompute(symbols []*symbol) bool {
	for _, s := range symbols {
		if !s.isEarly || !t.mayCompute(t.symbolsOf(s.candidates...)) {
			return false
		}
		for _, load := range s.loads {
			if t.loaded[load] = true; !t.mayLoad(load) {
				return false
			}
		}
	}
	return true
}

// mayLoad reports whether a load is safe to make early: it is from an object, or the nest surely reaches the same
// place, or another member of the same struct.
func (t *Tests) mayLoad(load *access) bool {
	offset, isConstant := load.last().offset().asConstant()
	if isConstant && 0 <= offset && offset+load.Size <= t.objectSize(load.place) {
		return true
	}
	var doubt *memberProbe
	var doubtRuns []poly
	for _, a := range t.accesses {
		if a.root != load.root {
			continue
		}
		isSame := a.key() == load.key()
		if !isSame && !(a.isInFirstElement() && load.isInFirstElement()) {
			continue
		}
		runs, isSure := t.whenReached(a.context)
		reached, _ := a.last().offset().asConstant()
		switch {
		case !isSure:
		case isSame && a.Size >= load.Size || !isSame && reached+a.Size >= offset+load.Size:
			t.runs = append(t.runs, runs...)
			return true
		case doubt == nil && load.isInFirstElement() && a.Size > 0:
			doubt, doubtRuns = &memberProbe{load.root, reached, offset + load.Size}, runs
		}
	}
	if doubt != nil {
		t.runs = append(t.runs, doubtRuns...)
		t.addProbes(*doubt)
	}
	return doubt != nil
}

// isInFirstElement reports whether a place is the target of its root, or a member of that.
func (p place) isInFirstElement() bool {
	isMoved := func(s step) bool { return s.record == nil && len(s.index.poly) > 0 }
	return len(p.levels) == 1 && !p.last().isFlat && !slices.ContainsFunc(p.last().steps, isMoved)
}

// memberProbe is the test that a struct goes on to some end, given a byte that the nest surely reaches. A program may
// allocate no more of a struct than it uses.
type memberProbe struct {
	root         *symbol
	reached, end int64
}

// addProbes keeps the order, in which a probe comes after those for the loads of its root.
func (t *Tests) addProbes(probes ...memberProbe) {
	for _, probe := range probes {
		if !slices.Contains(t.probes, probe) {
			t.probes = append(t.probes, probe)
		}
	}
}

// smallestPage is the least that any device maps at a time.
const smallestPage = 4096

// probeMember asks the system only if the struct crosses into another page.
func (e *emitter) probeMember(probe memberProbe) ir.Value {
	root := e.symbolValue(probe.root)
	first, last := e.Binary(ir.Add, root, ir.Index(probe.reached)), e.Binary(ir.Add, root, ir.Index(probe.end-1))
	difference := e.Convert(e.Binary(ir.Xor, first, last), ir.Size)
	isOnePage := e.Compare(ir.Less, difference, ir.Number(ir.Size, smallestPage))
	return e.Ternary(isOnePage, &ir.Region{Result: ir.Truth(true)}, e.Yielding(func() ir.Value {
		readable := &ir.Readable{Address: e.Convert(first, ir.Address), Bytes: ir.Index(probe.end - probe.reached)}
		return ir.Emit(e.Builder, ir.Bool, readable)
	}))
}

func (n *Nest) groupOf(member *access) *group {
	key := member.group()
	if n.groups[key] != nil {
		return n.groups[key]
	}
	g := &group{access: member, extents: make([][]*extent, len(member.levels))}
	n.groups[key] = g
	for _, l := range member.levels[:len(member.levels)-1] {
		g.strides = append(g.strides, tableStride(l))
	}
	for _, a := range n.accesses {
		if a.root != member.root || a.group() != key {
			continue
		}
		g.isWritten = g.isWritten || a.Writes
		for i := range a.levels {
			extents := n.extentsOf(a, i)
			if size := n.objectSize(a.place); extents == nil && size > 0 {
				extents = []*extent{{low: poly{}, high: constant(size)}}
			}
			isTable := i < len(g.strides)
			if extents == nil || isTable && (isLoose(extents) || g.strides[i] == 0 || !n.mayReadTable(g, a, i)) {
				g.extents = nil
				return g
			}
			for _, x := range extents {
				g.extents[i] = n.merged(g.extents[i], x)
			}
		}
	}
	return g
}

// mayReadTable reports whether the test of rows may read every slot that an access spans in one of its tables.
// The first table can be probed. A slot that leads to another table must be one that the nest reads.
func (n *Nest) mayReadTable(g *group, a *access, levelIndex int) bool {
	unguarded := a.context
	unguarded.guards = nil
	_, isSure := n.whenReached(unguarded)
	for _, condition := range a.guards {
		dependsOnData := slices.ContainsFunc(n.symbolsOf(condition.poly), func(s *symbol) bool { return !s.isCounter() && !s.isEarly })
		isSure = isSure && !dependsOnData
	}
	if len(g.strides) == 1 {
		g.isTableInDoubt = g.isTableInDoubt || !isSure
		return true
	}
	leadsToTable := levelIndex < len(g.strides)-1
	return isSure && (!leadsToTable || n.fills(a, a.levels[levelIndex].offset().poly, g.strides[levelIndex]))
}

func isLoose(extents []*extent) bool {
	return slices.ContainsFunc(extents, func(x *extent) bool { return x.isLoose })
}

func (n *Nest) objectSize(p place) int64 {
	private, _ := p.root.value.(*ir.Private)
	if t := p.root.value.Type().Elem; isObject(p) && t.IsComplete() && !t.HasVariableSize() && (private == nil || len(private.Bounds) == 0) {
		return t.Size()
	}
	return 0
}

// tableStride returns the bytes from one slot of a table to the next, or 0 if they are not evenly spaced.
func tableStride(l level) (stride int64) {
	for _, s := range l.steps {
		if s.record == nil {
			if l.isFlat || stride != 0 && stride%s.stride != 0 {
				return 0
			}
			stride = s.stride
		}
	}
	return stride
}

func (t *Tests) mayMeasure(accesses ...*access) bool {
	for _, a := range accesses {
		g := t.groupOf(a)
		if g.extents == nil || !t.mayCompute([]*symbol{a.root}) {
			return false
		}
		for _, x := range slices.Concat(g.extents...) {
			if !t.mayCompute(t.symbolsOf(slices.Concat([]poly{x.low, x.high}, x.needs, x.runs)...)) {
				return false
			}
		}
	}
	return true
}

func (t *Tests) testOverlap(a, b *access) bool {
	pair := [2]string{min(a.group(), b.group()), max(a.group(), b.group())}
	if t.overlaps[pair] {
		return true
	}
	t.overlaps[pair] = true
	return len(t.overlaps) <= mostTests && t.mayMeasure(a, b)
}

func (t *Tests) testRows(a, b *access) bool {
	if t.rows[a.group()] && t.rows[b.group()] {
		return true
	}
	t.rows[a.group()], t.rows[b.group()] = true, true
	return t.mayMeasure(a, b)
}

// Build builds the tests, just before the nest.
func (t *Tests) Build(b *ir.Builder, module *ir.Module) ir.Value {
	e := t.newEmitter(b)
	// Each stage may load only once those before it have passed.
	var stages []func() ir.Value
	for _, p := range unique(t.runs) {
		stages = append(stages, func() ir.Value { return e.hold([]poly{p}) })
	}
	for _, probe := range t.probes {
		stages = append(stages, func() ir.Value { return e.probeMember(probe) })
	}
	stages = append(stages, func() ir.Value { return e.both(e.both(t.buildConditions(e), t.buildOverlaps(e)), t.buildOutside(e)) })
	for _, key := range slices.Sorted(maps.Keys(t.rows)) {
		if g := t.groups[key]; g.isTableInDoubt {
			stages = append(stages, func() ir.Value { return e.probeTable(g) })
		}
	}
	if len(t.rows) > 0 {
		stages = append(stages, func() ir.Value { return t.buildRows(e, module) })
	}
	var build func(stages []func() ir.Value) ir.Value
	build = func(stages []func() ir.Value) ir.Value {
		passed := stages[0]()
		if len(stages) == 1 {
			return passed
		}
		return b.Ternary(passed, b.Yielding(func() ir.Value { return build(stages[1:]) }), &ir.Region{Result: ir.Truth(false)})
	}
	return build(stages)
}

func (t *Tests) buildConditions(e *emitter) ir.Value {
	all := ir.Truth(true)
	for _, key := range slices.Sorted(maps.Keys(t.conditions)) {
		some := ir.Truth(false)
		for _, polys := range t.conditions[key] {
			some = e.Binary(ir.Or, some, e.hold(polys))
		}
		all = e.both(all, some)
	}
	return all
}

func (t *Tests) buildOverlaps(e *emitter) ir.Value {
	all, spans := ir.Truth(true), map[string][2]ir.Value{}
	for _, pair := range sortedPairs(t.overlaps) {
		for _, key := range pair {
			if _, done := spans[key]; !done {
				low, high, isRight := e.hull(t.groups[key].extents[0])
				base := e.symbolValue(t.groups[key].root)
				spans[key], all = [2]ir.Value{e.Binary(ir.Add, base, low), e.Binary(ir.Add, base, high)}, e.both(all, isRight)
			}
		}
		x, y := spans[pair[0]], spans[pair[1]]
		all = e.both(all, e.Binary(ir.Or, e.Compare(ir.LessEqual, x[1], y[0]), e.Compare(ir.LessEqual, y[1], x[0])))
	}
	return all
}

func sortedPairs(pairs map[[2]string]bool) [][2]string {
	return slices.SortedFunc(maps.Keys(pairs), func(x, y [2]string) int { return slices.Compare(x[:], y[:]) })
}

func (t *Tests) buildOutside(e *emitter) ir.Value {
	all := ir.Truth(true)
	for _, pair := range sortedPairs(t.outside) {
		pointer, scalar := t.groups[pair[0]], t.groups[pair[1]]
		distance := e.Convert(e.Binary(ir.Sub, e.symbolValue(pointer.root), e.symbolValue(scalar.root)), ir.Size)
		all = e.both(all, e.Compare(ir.Greater, distance, ir.Number(ir.Size, scalar.Size)))
	}
	return all
}
