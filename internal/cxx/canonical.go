package cxx

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/construct"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
)

// canonicalLoop is a loop whose trip count is known on entry (section 2.9). It is the construct.CanonicalLoop of C++.
// Its values are raised ones.
type canonicalLoop struct {
	*forLoop
	// The loop runs while "counter test bound".
	test  ir.Operator
	bound ir.Value
	// amount is what a step adds or subtracts.
	amount    ir.Value
	subtracts bool
	// varies has the ops before the loop that depend on the counters of the outer loops of its nest, and the ops of its
	// test and its step that depend on its own.
	varies map[ir.Value]bool
}

func (l *forLoop) Canonical(outer []construct.Loop) construct.CanonicalLoop {
	at, failf := l.statement.Start, l.f.Constructs.Failf
	if l.op == nil && !l.region.Contains(func(o ir.Op) bool { return ir.Is[*ir.For](o) || ir.Is[*ir.Label](o) }) {
		// There is nothing to share out, and nothing to report.
		panic(&construct.Failure{})
	}
	c := &canonicalLoop{forLoop: l, varies: map[ir.Value]bool{}}
	if l.op == nil || !c.readStep() {
		failf(at, "the step of an OpenACC 'for' loop must add to or subtract from one counter, "+
			"as 'i++' and 'i += n' do")
	}
	if !c.readTest() {
		failf(at, "the condition of an OpenACC 'for' loop must compare its counter '%s' with a bound", c.name())
	}
	for _, loop := range outer {
		c.taint(l.before, loop.(*forLoop).counter)
	}
	isOutersOwn := func(o ir.Op) bool { return c.varies[o] && l.f.accesses(flow.Alone(o), l.counter) }
	for _, loop := range outer {
		c.taint(slices.Concat(l.op.Condition.Ops, l.op.Step.Ops), loop.(*forLoop).counter)
		if c.varies[c.bound] || c.varies[c.amount] || slices.ContainsFunc(l.before, isOutersOwn) {
			failf(at, "the trip count of a collapsed or tiled loop cannot depend on the outer counter '%s'",
				loop.(*forLoop).name())
		}
	}
	c.taint(slices.Concat(l.op.Condition.Ops, l.op.Step.Ops), l.counter)
	c.checkRest(len(outer) > 0)
	return c
}

func (c *canonicalLoop) checkRest(isInner bool) {
	at, failf := c.statement.Start, c.f.Constructs.Failf
	if c.varies[c.bound] || c.varies[c.amount] {
		failf(at, "the bound and the step of an OpenACC loop cannot depend on its counter '%s'", c.name())
	}
	for _, store := range ir.All[*ir.Store](c.op.Body) {
		if c.f.isAccess(store, c.counter) {
			failf(store.Pos(), "the counter '%s' of an OpenACC loop cannot be changed in its body", c.name())
		}
	}
	if c.MayLeave() {
		breaks := ir.All[*ir.Break](c.op.Body)
		failf(breaks[len(breaks)-1].Pos(), "'break' cannot branch out of an OpenACC 'loop' construct")
	}
	if isInner && slices.ContainsFunc(c.after, func(o ir.Op) bool { return !ir.IsPure(o) }) {
		failf(at, "the header of a collapsed or tiled loop cannot declare an object that has a destructor")
	}
}

// name returns what messages call the counter.
func (l *forLoop) name() string {
	if variable := flow.VariableAt(flow.Root(l.counter)); variable != nil {
		return variable.Name
	}
	header := l.f.File.Inside(l.statement.Start + 1)
	return l.f.File.Text(l.f.File.Find(header, "=", ":") - 1)
}

// widened takes the conversions off a value, but for those that make it narrower than a type.
func widened(v ir.Value, least *ir.Type) ir.Value {
	for {
		cast, isCast := v.(*ir.Cast)
		if !isCast || cast.KeepsBits || cast.Type().Size() < least.Size() && cast.Type().Kind != ir.FloatKind {
			return v
		}
		v = cast.Value
	}
}

func (c *canonicalLoop) isCounter(v ir.Value) bool {
	load, isLoad := widened(v, c.counter.Type().Elem).(*ir.Load)
	return isLoad && c.f.isAccess(load, c.counter)
}

// readStep matches a step that does nothing but add to a scalar. Under -ftrapv it may also test for overflow.
func (c *canonicalLoop) readStep() bool {
	effects := slices.DeleteFunc(slices.Clone(c.op.Step.Ops), func(o ir.Op) bool {
		check, isCheck := o.(*ir.If)
		return ir.IsPure(o) || isCheck && ir.Has[*ir.Trap](check.Then)
	})
	// Before the store there may be calls that give the amount.
	if len(effects) == 0 || ir.Has[*ir.Store](&ir.Region{Ops: effects[:len(effects)-1]}) {
		return false
	}
	store, isStore := effects[len(effects)-1].(*ir.Store)
	if !isStore {
		return false
	}
	c.counter = store.Address
	switch next := widened(store.Value, store.Value.Type()).(type) {
	case *ir.PtrStride:
		c.amount = next.Index
		return c.isCounter(next.Base) && next.Type().Elem.Size() == store.Value.Type().Elem.Size()
	case *ir.Binary:
		c.amount, c.subtracts = next.Y, next.Operator == ir.Sub
		if next.Operator == ir.Add && c.isCounter(next.Y) {
			c.amount = next.X
			return true
		}
		return (c.subtracts || next.Operator == ir.Add) && c.isCounter(next.X)
	}
	return false
}

func (c *canonicalLoop) readTest() bool {
	comparison, isComparison := c.op.Condition.Result.(*ir.Compare)
	switch {
	case !isComparison || loops.Mirrored(comparison.Operator) == "":
		return false
	case c.isCounter(comparison.X):
		c.test, c.bound = comparison.Operator, comparison.Y
	case c.isCounter(comparison.Y):
		c.test, c.bound = loops.Mirrored(comparison.Operator), comparison.X
	}
	return c.bound != nil
}

// taint adds to varies the ops that depend on a counter, with the local variables that those write.
func (c *canonicalLoop) taint(ops []ir.Op, counter ir.Value) {
	depends := func(o ir.Op) bool {
		isTainted := func(place *ir.Value) bool { return c.varies[*place] }
		yieldsTainted := func(inner *ir.Region) bool { return inner != nil && c.varies[inner.Result] }
		usesCounter := func(place *ir.Value) bool { return *place == counter }
		return c.f.isAccess(o, counter) || slices.ContainsFunc(o.Operands(), isTainted) ||
			slices.ContainsFunc(o.Operands(), usesCounter) || slices.ContainsFunc(o.Regions(), yieldsTainted)
	}
	for before := -1; before != len(c.varies); {
		before = len(c.varies)
		for _, o := range ops {
			if !flow.Alone(o).Contains(depends) {
				continue
			}
			c.varies[o] = true
			for _, store := range ir.All[*ir.Store](flow.Alone(o)) {
				if root, isLocal := flow.Root(store.Address).(*ir.Alloca); isLocal && slices.Contains(ops, ir.Op(root)) {
					c.varies[root] = true
				}
			}
		}
	}
}

// copyWhere copies those of some ops that vary, or else the others.
func (c *canonicalLoop) copyWhere(ops []ir.Op, varies bool) {
	c.f.copyOps(slices.DeleteFunc(slices.Clone(ops), func(o ir.Op) bool { return c.varies[o] != varies }))
}

func (c *canonicalLoop) Start() construct.Start {
	return construct.Start{At: c.statement.Start, Counter: c.name(), First: c.firstValue()}
}

// firstValue copies the loop's initialisation. Where that only sets the counter, nothing is stored.
func (c *canonicalLoop) firstValue() ir.Value {
	f := c.f
	usesCounter := func(o ir.Op) bool {
		return f.accesses(flow.Alone(o), c.counter) || slices.Contains(flow.Alone(o).Free(), c.counter)
	}
	uses := slices.DeleteFunc(slices.Clone(c.before), func(o ir.Op) bool { return !usesCounter(o) })
	if len(uses) == 1 && ir.Is[*ir.Store](uses[0]) {
		c.copyWhere(slices.DeleteFunc(slices.Clone(c.before), usesCounter), false)
		return f.operand(uses[0].(*ir.Store).Value)
	}
	temporary := f.Temporary(c.counter.Type().Elem)
	if c.readsFirst(c.counter) {
		f.Copy(temporary, f.addressOf(c.counter))
	}
	defer f.redirect(c.counter, temporary)()
	c.copyWhere(c.before, false)
	return f.Load(temporary)
}

func (c *canonicalLoop) Limits() construct.Limits {
	f, t := c.f, c.counter.Type().Elem
	c.copyWhere(slices.Concat(c.op.Condition.Ops, c.op.Step.Ops), false)
	f.At = c.statement.Start
	amount := f.operand(c.amount)
	if amount.Type().Kind == ir.FloatKind && t.Kind != ir.FloatKind {
		f.Constructs.Failf(c.statement.Start, "the step of an OpenACC 'for' loop must be an integer")
	}
	if c.mayStepBackwards(amount) {
		// Adding an unsigned step that has its top bit set counts down.
		amount = f.Convert(amount, program.Integer(t.Size(), true))
	}
	step := f.Convert(amount, ir.Long)
	if c.subtracts {
		step = f.Binary(ir.Sub, ir.Index(0), step)
	}
	wraps := t.Kind == ir.IntKind && (!t.Signed || t.Size() < ir.Int.Size() || f.C.WrapSigned)
	bound := f.operand(c.bound)
	return construct.Limits{Step: step, Test: c.test, Bound: bound, Compared: bound.Type(), Wraps: wraps}
}

// mayStepBackwards reports whether an unsigned step may act as a negative one, and the loop still end.
func (c *canonicalLoop) mayStepBackwards(amount ir.Value) bool {
	t := c.counter.Type().Elem
	if t.Kind != ir.IntKind || amount.Type().Signed || amount.Type().Size() < t.Size() {
		return false
	}
	isDownward := c.test == ir.Greater || c.test == ir.GreaterEqual
	return c.test == ir.NotEqual || isDownward != c.subtracts ||
		!ir.Is[*ir.IntConst](amount) && construct.WrappingType(t, c.bound.Type()) != nil
}

func (c *canonicalLoop) MayLeave() bool { return flow.MayEndEarly(c.op.Body) }

func (c *canonicalLoop) Bind(counter ir.Value) {
	private := c.newCounter(c.counter)
	c.f.Store(c.f.asType(counter, private.Type().Elem), private)
	// The caller of construct.Function.Loop undoes this.
	c.f.redirect(c.counter, private)
	c.copyWhere(c.before, true)
	c.isCounted = true
}

func (c *canonicalLoop) Body() { c.f.copyOps(c.op.Body.Ops) }
