package lower

import (
	"modernc.org/cc/v4"

	"accgo/internal/construct"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/tree"
)

// loopConstruct lowers a loop once for each meaning that device_type clauses give it.
func (f *function) loopConstruct(site *syntax.Site, statement *cc.Statement) {
	f.acc.EachVariant(accSite(site), func(variant construct.Site, isLast bool) {
		lower := func() {
			f.guard(func() { f.underOpenMP(statement, func() { f.loopVariant(site, variant, statement) }) })
		}
		if isLast {
			lower()
		} else {
			// Each copy of the body needs labels of its own.
			f.withLabels(f.barrier, lower)
		}
	})
}

func (f *function) loopVariant(site *syntax.Site, variant construct.Site, statement *cc.Statement) {
	if f.isSequentialWhile(variant, statement) {
		f.whileConstruct(site, variant, statement)
		return
	}
	var nest []construct.Loop
	var privateCounters bool
	f.inScope(syntax.Extent(statement), func() {
		nest, privateCounters = f.acc.Loop(variant, f.describeStatement(statement, site.Statement))
	})
	f.warnOfLostCounter(site, nest[0].(*forLoop).node, privateCounters)
}

// forLoop is the construct.Loop of C.
type forLoop struct {
	f *function
	// statement is node with any braces around it.
	statement *cc.Statement
	node      *cc.IterationStatement
	// counter is set once the loop is known to be canonical.
	counter token.Pos
}

// describeStatement takes nil for a declaration.
func (f *function) describeStatement(statement *cc.Statement, extent token.Range) construct.Statement {
	described := construct.Statement{At: extent.Start}
	if statement != nil && f.asFor(tree.Unwrap(statement)) != nil {
		described.Loop = &forLoop{f: f, statement: statement, node: f.asFor(tree.Unwrap(statement))}
		return described
	}
	for p := extent.Start; p < extent.End && described.Directive == 0; p++ {
		if f.file.Kind(p) == token.Directive {
			described.Directive = f.file.Directives[p].Start
		}
	}
	return described
}

func (l *forLoop) Statements() (statements []construct.Statement) {
	body := tree.Unwrap(l.node.Statement)
	if body.Case != cc.StatementCompound {
		return []construct.Statement{l.f.describeStatement(body, syntax.Extent(body))}
	}
	for _, item := range syntax.BlockItems(body.CompoundStatement) {
		statements = append(statements, l.f.describeStatement(item.Statement, syntax.Extent(item)))
	}
	return statements
}

func (l *forLoop) AsWritten(nest []construct.Loop, privateCounters bool) {
	f := l.f
	for _, loop := range nest {
		n := loop.(*forLoop).node
		name, e := f.privatizedCounter(n, privateCounters)
		if e == nil {
			continue
		}
		restOfStart := token.Range{Start: name + 1, End: syntax.Extent(n.ExpressionList).End}
		readsOriginal := f.mention(restOfStart, name) != 0
		restore := f.hideBehindCopy(e, name, syntax.Extent(l.statement), readsOriginal)
		defer restore()
	}
	f.guard(func() { f.plainStatement(l.statement) })
}

// privatizedCounter is assignedCounter, if the loop gets a copy of that. It always does of a variable of the host's.
func (f *function) privatizedCounter(n *cc.IterationStatement, privateCounters bool) (token.Pos, *entity) {
	name, e := f.assignedCounter(n)
	if e == nil || !privateCounters && e.variable.HostAddress == nil {
		return 0, nil
	}
	return name, e
}

// assignedCounter returns the scalar that a loop starts by assigning, if it declares none. Of several, that is the
// one that its condition and its step name.
func (f *function) assignedCounter(n *cc.IterationStatement) (token.Pos, *entity) {
	if n.Declaration != nil {
		return 0, nil
	}
	starts := []cc.ExpressionNode{tree.Bare(n.ExpressionList)}
	for list, _ := starts[0].(*cc.ExpressionList); list != nil; list = list.ExpressionList {
		starts = append(starts, tree.Bare(list.AssignmentExpression))
	}
	condition, step := tree.ForParts(n)
	controlsLoop := func(name token.Pos) bool {
		return f.mention(syntax.Extent(condition), name) != 0 && f.mention(syntax.Extent(step), name) != 0
	}
	for _, start := range starts {
		target, _ := tree.SimpleAssignment(start)
		name := tree.Identifier(target)
		if name == 0 || len(starts) > 1 && !controlsLoop(name) {
			continue
		}
		if e := f.find(name); e != nil && e.variable != nil && e.typ.IsScalar() {
			return name, e
		}
	}
	return 0, nil
}

// warnOfLostCounter looks for device code that goes on from where a loop stopped. The counter is
// private to the loop (section 2.6.1), so the directive changes what such code does.
func (f *function) warnOfLostCounter(site *syntax.Site, n *cc.IterationStatement, privateCounters bool) {
	name, e := f.privatizedCounter(n, privateCounters)
	if e == nil {
		return
	}
	read := f.mentionsAround(site).NextRead(e.variable, site)
	if read != 0 && (f.compute == nil || f.compute.Statement.Contains(read)) {
		f.Warnf(name, "acc-lost-value", "the last value of '%s' is lost, since the directive makes the counter "+
			"private; remove the directive, or use another variable", e.name)
		f.Notef(read, "'%s' is read here, and has the value from before the loop", e.name)
	}
}
