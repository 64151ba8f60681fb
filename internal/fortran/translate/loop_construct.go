package translate

import (
	"slices"

	"accgo/internal/construct"
	"accgo/internal/directive"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// nest is the DO loops of an acc.loop, outermost first. There are none if the first may be left early.
type nest struct {
	*translator
	op    *mlir.Op
	loops []nestedLoop
	// inner is the body of the innermost.
	inner *mlir.Region
	// results carry what the op yields, which says whether the procedure is to return.
	results []carrier
}

type nestedLoop struct {
	header
	counter place
	// argument is the block's argument that stands for the counter, or nil.
	argument *mlir.Value
}

// loopConstruct translates an acc.loop.
func (t *translator) loopConstruct(o *mlir.Op) []value {
	n := &nest{translator: t, op: o, inner: o.Regions[0], results: t.newCarriers(o.Results)}
	if o.Has("unstructured") {
		n.findRecoveredLoops()
	} else {
		n.findLoops()
	}
	t.At = t.file.At(o)
	t.acc.EachVariant(n.directive(), func(variant construct.Site, _ bool) {
		t.acc.Loop(variant, construct.Statement{At: t.file.At(o), Loop: &level{nest: n}})
	})
	return getAll(n.results)
}

func (n *nest) findLoops() {
	lowers, uppers, steps := fir.Operands(n.op, "lower"), fir.Operands(n.op, "upper"), fir.Operands(n.op, "step")
	for i, argument := range n.op.Entry().Arguments {
		own := n.typeOf(n.types.Of(argument))
		part := func(v *mlir.Value) ir.Value { return n.narrowed(n.scalar(v), own) }
		h := header{first: part(lowers[i]), last: part(uppers[i]), step: part(steps[i])}
		counter := n.users[argument][0].Operands[1]
		for counter.Op.Block == n.op.Entry() {
			counter = counter.Op.Operands[0]
		}
		n.loops = append(n.loops, nestedLoop{h, n.place(counter), argument})
	}
}

// findRecoveredLoops also translates the code that works out their bounds.
func (n *nest) findRecoveredLoops() {
	for len(n.loops) < n.deepestAssociation() && len(n.inner.Blocks) == 1 {
		ops := n.inner.Blocks[0].Ops
		index := slices.IndexFunc(ops, func(o *mlir.Op) bool { return o.Is(fir.Do) })
		if index < 0 || slices.ContainsFunc(ops[index+1:], hasEffects) || !n.isHeading(ops[:index]) {
			return
		}
		n.straightLine(ops[:index], nil)
		n.loops = append(n.loops, nestedLoop{header: n.headerOf(ops[index]), counter: n.place(ops[index].Operands[0])})
		n.inner = ops[index].Regions[0]
	}
}

// hasEffects reports whether an op may do more than read, or keep a loop's step.
func hasEffects(o *mlir.Op) bool {
	if o.Is("fir.store") {
		return !fir.IsTemporary(o.Operands[1].Op)
	}
	return len(o.Regions) > 0 || o.Is("fir.call") || len(o.Results) == 0 && !isEnd(o)
}

// isHeading reports whether some ops can run before the loops that have been found so far.
func (n *nest) isHeading(ops []*mlir.Op) bool {
	readsCounter := func(o *mlir.Op) bool {
		return o.Is("fir.load") && slices.ContainsFunc(n.loops, func(outer nestedLoop) bool {
			p, isPlace := n.lookUp(o.Operands[0]).(place)
			return isPlace && p.key() == outer.counter.key()
		})
	}
	return len(n.loops) == 0 || !slices.ContainsFunc(ops, hasEffects) && !slices.ContainsFunc(ops, readsCounter)
}

// deepestAssociation returns the most loops that the directive applies to on any device.
func (n *nest) deepestAssociation() int {
	depth := int64(1)
	for _, count := range slices.Concat(n.op.Get("collapse").Elements(), n.op.Get("tileOperandsSegments").Elements()) {
		depth = max(depth, count.Int())
	}
	return int(depth)
}

func (n *nest) directive() construct.Site {
	o, kind := n.op, directive.Loop
	if o.Has("combined") {
		kind = combinedKinds[o.Enclosing(fir.Computes...).Name]
	}
	d := n.newDirective(o, kind)
	d.flags(directive.SeqClause, "seq")
	d.flags(directive.IndependentClause, "independent")
	d.flags(directive.AutoClause, "auto_")
	d.flags(directive.GangClause, "gang")
	d.flags(directive.WorkerClause, "worker")
	d.flags(directive.VectorClause, "vector")
	d.gangArguments()
	d.lists(directive.WorkerClause, "workerNum", "workerNumOperands")
	d.lists(directive.VectorClause, "vector", "vectorOperands")
	if len(n.loops) >= n.deepestAssociation() {
		d.lists(directive.TileClause, "tile", "tileOperands")
	}
	for i, depth := range o.Get("collapse").Elements() {
		found := min(depth.Int(), int64(max(len(n.loops), 1)))
		d.add(directive.CollapseClause, o.Get("collapseDeviceType").Elements()[i], d.number(found))
	}
	if !o.Has("collapse") && !o.Has("tileOperandsSegments") && len(n.loops) > 1 {
		// This is DO CONCURRENT.
		d.add(directive.CollapseClause, "", d.number(int64(len(n.loops))))
	}
	for _, entry := range slices.Concat(fir.Operands(o, "private"), fir.Operands(o, "reduction")) {
		// A private copy of an outer loop's counter would have no value, and programs that ask for one still read it.
		if p := n.place(entry); !n.isCounter(p) && !n.isOwnCounter(p) && !n.leavesCounter(entry.Op) {
			d.private(entry.Op)
		}
	}
	return d.Site
}

// leavesCounter reports whether an entry is for the counter of a 'seq' loop, and device code reads that after the loop.
// The specification makes it private, but programs that search with such a loop expect the value that a plain
// one leaves.
func (n *nest) leavesCounter(entry *mlir.Op) bool {
	if !n.op.Has("seq") || !entry.Is("acc.private") || entry.Get("implicit") != "true" {
		return false
	}
	reader, compute := fir.FateAfter(n.op, entry.Operands[0]).Reader, n.op.Enclosing(fir.Computes...)
	return reader != nil && (compute == nil || compute.Holds(reader))
}

func (n *nest) isOwnCounter(p place) bool {
	return slices.ContainsFunc(n.loops, func(loop nestedLoop) bool { return loop.counter.key() == p.key() })
}

// level is one loop of a nest, as a construct.Loop and as a construct.CanonicalLoop.
type level struct {
	*nest
	depth int
	// outer is the levels around it, and value what its counter holds in an iteration.
	outer []*level
	value ir.Value
}

func (l *level) Statements() []construct.Statement {
	inner := &level{nest: l.nest, depth: l.depth + 1, outer: append(slices.Clip(l.outer), l)}
	return []construct.Statement{{At: l.file.At(l.op), Loop: inner}}
}

func (l *level) Canonical([]construct.Loop) construct.CanonicalLoop {
	if len(l.loops) == 0 {
		l.constructs.Failf(l.file.At(l.op), "an OpenACC loop that is not 'seq' must be a counted 'do' loop, "+
			"and no statement may leave it")
	}
	return l
}

func (l *level) AsWritten([]construct.Loop, bool) { l.inOrder(0) }
func (l *level) MayLeave() bool                   { return false }
func (l *level) Bind(counter ir.Value)            { l.value = counter }

// Start counts trips from 0 if the step is not a constant, since the direction of the test is then not known.
func (l *level) Start() construct.Start {
	loop := l.loops[l.depth]
	start := construct.Start{At: l.file.At(l.op), Counter: loop.counter.name(), First: loop.first}
	if loop.test() == "" {
		start.First = ir.Index(0)
	}
	return start
}

func (l *level) Limits() construct.Limits {
	loop := l.loops[l.depth]
	if loop.test() == "" {
		return construct.Limits{Step: ir.Index(1), Test: ir.Less, Bound: l.tripsOf(loop.header), Compared: ir.Long}
	}
	return construct.Limits{
		Step: l.Convert(loop.step, ir.Long), Test: loop.test(), Bound: l.lastOf(loop.header), Compared: loop.first.Type(),
	}
}

func (l *level) Body() { l.enter(append(slices.Clip(l.outer), l)) }

// enter declares the counters of some levels, and goes on with the loops inside those.
func (l *level) enter(levels []*level) {
	if len(levels) == 0 {
		l.inOrder(l.depth + 1)
		return
	}
	loop, current := l.loops[levels[0].depth], levels[0].value
	if loop.test() == "" {
		current = l.counterAt(loop.header, current)
	}
	counter := l.newCounter(loop)
	l.Store(current, counter)
	l.withPrivateCounter(loop, counter, func() { l.enter(levels[1:]) })
}

// inOrder builds plain loops from some depth on, and then the body.
func (n *nest) inOrder(depth int) {
	if depth >= len(n.loops) {
		n.body(n.inner, func(yielded []*mlir.Value) { n.putAll(n.results, yielded) })
		return
	}
	loop := n.loops[depth]
	counter := n.newCounter(loop)
	n.countedLoop(counter, loop.header, func() { n.withPrivateCounter(loop, counter, func() { n.inOrder(depth + 1) }) })
	isLeft := func(entry *mlir.Value) bool {
		return n.place(entry).key() == loop.counter.key() && n.leavesCounter(entry.Op)
	}
	if slices.ContainsFunc(fir.Operands(n.op, "private"), isLeft) {
		n.Store(n.Load(counter), n.address(loop.counter))
	}
}

func (n *nest) newCounter(loop nestedLoop) ir.Value {
	own := loop.first.Type()
	variable := &ir.Variable{Name: loop.counter.name(), Type: own, At: n.file.At(n.op), Scope: n.file.ExtentOf(n.op)}
	return ir.Emit(&n.Builder, ir.PointerTo(own), &ir.Alloca{Variable: variable})
}

func (n *nest) withPrivateCounter(loop nestedLoop, counter ir.Value, translate func()) {
	defer n.redirect(loop.counter.key(), counter)()
	if loop.argument != nil {
		n.values[loop.argument] = n.Load(counter)
	}
	n.withCounter(loop.counter, translate)
}

// refuseMasks also covers the orphaned loops that only the host runs.
func (u *Unit) refuseMasks() {
	for _, loop := range u.module.All("acc.loop") {
		name, line := u.file.Locate(u.file.At(loop))
		if lines := u.file.LinesOf(name); fir.HasMask(lines[min(line, len(lines)):]) {
			u.report.Errorf(u.file.At(loop), "flang loses the mask of a 'do concurrent' that has a loop directive; "+
				"test it with 'if' in the loop")
		}
	}
}
