package cxx

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/construct"
	"accgo/internal/cxx/raise"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Tokens tell which statements a loop directive applies to. Raised code tells how they count, since by then a range
// or an iterator is an integer or a pointer in a variable.

// loopConstruct expands a loop once for each meaning that device_type clauses give it.
func (f *function) loopConstruct(d *raise.Directive) {
	f.acc.EachVariant(accSite(d.Marked), func(variant construct.Site, _ bool) {
		defer func(outer redirections, labels map[*ir.Target]*ir.Target) {
			f.redirections, f.labels = outer, labels
		}(f.redirections, f.labels)
		f.labels = map[*ir.Target]*ir.Target{}
		f.guard(func() { f.loopVariant(d, variant) })
	})
}

func (f *function) loopVariant(d *raise.Directive, variant construct.Site) {
	keywords := []string{"for"}
	first := f.unwrapped(d.Marked.Statement).Start
	if variant.Has(directive.SeqClause) && f.File.Is(first, "while", "do") {
		f.Report.Warnf(d.Marked.At, "acc-while-loop",
			"the standard requires a 'for' loop after '%s'; this '%s' loop runs in order", variant.Kind, f.File.Text(first))
		keywords = append(keywords, f.File.Text(first))
	}
	outer := f.redirections
	nest, _ := f.acc.Loop(variant, f.describeStatement(d.Marked.Statement, d.Body, keywords...))
	f.redirections = outer
	if first := nest[0].(*forLoop); first.isCounted {
		// These destroy what the loop's header has declared.
		f.copyOps(first.after)
	}
}

// statementsIn returns the items of a block, or else the one statement.
func (f *function) statementsIn(statement token.Range) (statements []token.Range) {
	if !f.File.Is(statement.Start, "{") {
		return []token.Range{statement}
	}
	for rest := f.File.Inside(statement.Start); !rest.Empty(); {
		end := syntax.StatementEnd(f.File, rest)
		if !f.File.Is(rest.Start, ";") {
			statements = append(statements, token.Range{Start: rest.Start, End: end})
		}
		rest.Start = end
	}
	return statements
}

// unwrapped takes off the braces around a single statement.
func (f *function) unwrapped(statement token.Range) token.Range {
	for f.File.Is(statement.Start, "{") && len(f.statementsIn(statement)) == 1 {
		statement = f.statementsIn(statement)[0]
	}
	return statement
}

// forLoop is the construct.Loop of C++.
type forLoop struct {
	f         *function
	statement token.Range
	// region is the raised code that the loop is in. It may be nil.
	region *ir.Region
	// op is nil if the loop never repeats. before and after are the other ops of the region.
	op            *ir.For
	before, after []ir.Op
	// counter is the raised address, once the loop is known to be canonical.
	counter   ir.Value
	isCounted bool
}

func (f *function) describeStatement(statement token.Range, region *ir.Region, keywords ...string) construct.Statement {
	described := construct.Statement{At: statement.Start}
	if inner := f.unwrapped(statement); f.File.Is(inner.Start, keywords...) {
		loop := &forLoop{f: f, statement: inner, region: region}
		loop.findOp()
		described.Loop = loop
		return described
	}
	for p := statement.Start; p < statement.End && described.Directive == 0; p++ {
		if f.File.Kind(p) == token.Directive {
			described.Directive = f.File.Directives[p].Start
		}
	}
	return described
}

func (l *forLoop) header() token.Range {
	return token.Range{Start: l.statement.Start, End: l.f.File.Skip(l.statement.Start + 1)}
}

// findOp takes the last loop that has its place in the header. Any others are of functions that the header calls.
func (l *forLoop) findOp() {
	if l.region == nil {
		return
	}
	for i, o := range l.region.Ops {
		if loop, isLoop := o.(*ir.For); isLoop && l.header().Contains(o.Pos()) {
			l.op, l.before, l.after = loop, l.region.Ops[:i], l.region.Ops[i+1:]
		}
	}
}

func (l *forLoop) Statements() (statements []construct.Statement) {
	var body *ir.Region
	if l.op != nil {
		body = l.op.Body
	}
	for _, statement := range l.f.statementsIn(l.f.unwrapped(token.Range{Start: l.header().End, End: l.statement.End})) {
		statements = append(statements, l.f.describeStatement(statement, body, "for"))
	}
	return statements
}

func (l *forLoop) AsWritten(nest []construct.Loop, privateCounters bool) {
	f := l.f
	for _, each := range nest {
		loop := each.(*forLoop)
		counter := loop.assignedCounter()
		if counter == nil || !privateCounters && !ir.Is[*ir.HostVariable](flow.Root(counter)) {
			continue
		}
		private := loop.newCounter(counter)
		if loop.readsFirst(counter) {
			f.Copy(private, f.addressOf(counter))
		}
		defer f.redirect(counter, private)()
	}
	f.copyOps(l.region.Ops)
}

// addressOf returns a copy of a raised address that is a variable or a member of one.
func (f *function) addressOf(raised ir.Value) ir.Value {
	if base := flow.Base(raised); base != nil {
		f.addressOf(base)
		f.copyOp(raised.(ir.Op))
	}
	return f.operand(raised)
}

// assignedCounter returns the scalar that the header assigns and steps, if it declares none of its own, or nil.
func (l *forLoop) assignedCounter() ir.Value {
	if l.op == nil {
		return nil
	}
	var candidates []ir.Value
	for _, o := range l.before {
		store, isStore := o.(*ir.Store)
		if !isStore || !l.header().Contains(o.Pos()) || !flow.IsObject(flow.Root(store.Address)) {
			continue
		}
		if root, isLocal := flow.Root(store.Address).(*ir.Alloca); !isLocal || !slices.Contains(l.before, ir.Op(root)) {
			candidates = append(candidates, store.Address)
		}
	}
	controlsLoop := func(address ir.Value) bool {
		return l.f.accesses(l.op.Step, address) && l.f.accesses(l.op.Condition, address)
	}
	if i := slices.IndexFunc(candidates, controlsLoop); i >= 0 {
		return candidates[i]
	}
	if len(candidates) == 1 && flow.IsObject(candidates[0]) {
		return candidates[0]
	}
	return nil
}

// isAccess reports whether an op loads or stores what a raised address names.
func (f *function) isAccess(o ir.Op, address ir.Value) bool {
	accessed := flow.Written(o)
	if load, isLoad := o.(*ir.Load); isLoad {
		accessed = load.Address
	}
	return accessed != nil && f.keys.of(accessed) == f.keys.of(address)
}

func (f *function) accesses(region *ir.Region, address ir.Value) bool {
	return region.Contains(func(o ir.Op) bool { return f.isAccess(o, address) })
}

// readsFirst reports whether the loop may use the value that its counter had before it.
func (l *forLoop) readsFirst(counter ir.Value) bool {
	for _, o := range l.before {
		if o == counter || l.f.accesses(flow.Alone(o), counter) && ir.Is[*ir.Store](o) {
			return false
		}
		if l.f.accesses(flow.Alone(o), counter) {
			break
		}
	}
	return true
}

// newCounter makes a private variable in the place of a raised one.
func (l *forLoop) newCounter(counter ir.Value) ir.Value {
	private := &ir.Alloca{}
	if original := flow.VariableAt(counter); original != nil {
		private.Variable = &ir.Variable{Name: original.Name, Type: original.Type, At: l.statement.Start, Scope: l.statement}
	}
	l.f.At = l.statement.Start
	return ir.Emit(&l.f.Builder, counter.Type(), private)
}
