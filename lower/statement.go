package lower

import (
	"maps"
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// control is where jumps may go from the statement being lowered.
type control struct {
	mayBreak, mayContinue bool
	// switchType is the type of the innermost switch, or nil.
	switchType *ir.Type
	// barrier is the innermost construct that no jump may cross, or nil.
	barrier *barrier
	// labels is shared by a whole routine or compute construct.
	labels map[string]*label
}

type barrier struct{ construct string }

type label struct {
	target  ir.Target
	defined bool
	within  *barrier
	jumps   map[token.Pos]*barrier
}

// withControl lowers code after changing where its jumps may go.
func (f *function) withControl(change func(*control), lower func()) {
	defer func(outer control) { f.control = outer }(f.control)
	change(&f.control)
	lower()
}

func enterLoop(c *control) { c.mayBreak, c.mayContinue = true, true }

// withLabels lowers the body of a routine or a compute construct, and checks its jumps.
func (f *function) withLabels(edge *barrier, lower func()) {
	f.withControl(func(c *control) { *c = control{barrier: edge, labels: map[string]*label{}} }, func() {
		lower()
		f.checkJumps(f.labels)
	})
}

func (f *function) checkJumps(labels map[string]*label) {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		l := labels[name]
		for _, at := range slices.Sorted(maps.Keys(l.jumps)) {
			switch from := l.jumps[at]; {
			case l.defined && from == l.within:
			case l.defined && l.within != f.barrier:
				f.Errorf(at, "cannot branch into an OpenACC '%s' construct", l.within.construct)
			case from != nil:
				f.Errorf(at, "cannot branch out of an OpenACC '%s' construct", from.construct)
			}
		}
	}
}

func (f *function) label(name string) *label {
	labels := f.labels
	for s := f.locals; s != nil; s = s.parent {
		if s.labels[name] != nil {
			labels = s.labels
			break
		}
	}
	if labels == nil {
		f.unsupported(f.At, "a label")
	}
	if labels[name] == nil {
		labels[name] = newLabel(name)
	}
	return labels[name]
}

func newLabel(name string) *label {
	return &label{target: ir.Target{Name: name}, jumps: map[token.Pos]*barrier{}}
}

func (f *function) statement(statement *cc.Statement) {
	f.guard(func() {
		f.underOpenMP(statement, func() { f.plainStatement(statement) })
	})
}

func (f *function) plainStatement(statement *cc.Statement) {
	switch statement.Case {
	case cc.StatementCompound:
		f.inBlock(statement.CompoundStatement, func(items []*cc.BlockItem) { f.items(items) })
	case cc.StatementExpr:
		f.expressionStatement(statement.ExpressionStatement)
	case cc.StatementSelection:
		f.selection(statement.SelectionStatement)
	case cc.StatementIteration:
		f.iteration(statement.IterationStatement)
	case cc.StatementJump:
		f.jump(statement.JumpStatement)
	case cc.StatementLabeled:
		f.mark(statement.LabeledStatement)
		f.statement(statement.LabeledStatement.Statement)
	case cc.StatementAsm:
		f.unsupported(syntax.At(statement.AsmStatement.Asm.Token), "inline assembly")
	}
}

func (f *function) inBlock(block *cc.CompoundStatement, lower func(items []*cc.BlockItem)) {
	f.inScope(token.Range{Start: syntax.At(block.Token), End: syntax.At(block.Token2) + 1}, func() {
		f.underFloatingPragmas(syntax.At(block.Token)+1, func() { lower(syntax.BlockItems(block)) })
		f.checkJumps(f.locals.labels)
	})
}

func (f *function) items(items []*cc.BlockItem) {
	for _, item := range items {
		switch item.Case {
		case cc.BlockItemStmt:
			f.statement(item.Statement)
		case cc.BlockItemDecl:
			f.declaration(item.Declaration)
		case cc.BlockItemLabel:
			if f.locals.labels == nil {
				f.locals.labels = map[string]*label{}
			}
			for at := syntax.At(item.LabelDeclaration.Token); !f.file.Is(at, ";"); at += 2 {
				f.locals.labels[f.file.Text(at+1)] = newLabel(f.file.Text(at + 1))
			}
		}
	}
}

func (f *function) expressionStatement(statement *cc.ExpressionStatement) operand {
	if statement.ExpressionList == nil {
		return nothing
	}
	if site := f.outline.SiteAt(syntax.At(statement.Token)); site != nil {
		f.deviceDirective(site, nil)
		return nothing
	}
	f.At = start(statement)
	return f.rvalue(statement.ExpressionList)
}

func (f *function) statementExpression(block *cc.CompoundStatement) operand {
	value := nothing
	f.inBlock(block, func(items []*cc.BlockItem) {
		if len(items) == 0 || items[len(items)-1].Statement == nil {
			f.items(items)
			return
		}
		f.items(items[:len(items)-1])
		last := items[len(items)-1].Statement
		for ; last.Case == cc.StatementLabeled; last = last.LabeledStatement.Statement {
			f.mark(last.LabeledStatement)
		}
		if last.Case == cc.StatementExpr {
			value = f.expressionStatement(last.ExpressionStatement)
		} else {
			f.statement(last)
		}
	})
	value.product = nil
	return value
}

func (f *function) region(statement *cc.Statement) *ir.Region {
	if statement == nil {
		return nil
	}
	return f.Block(func() { f.statement(statement) })
}

// guardedCondition lowers the condition of a statement, whose body is worth checking even if that fails.
func (f *function) guardedCondition(node cc.ExpressionNode) ir.Value {
	condition := ir.Truth(true)
	if node != nil {
		f.At = start(node)
		f.guard(func() { condition = f.condition(node) })
	}
	return condition
}

func (f *function) selection(n *cc.SelectionStatement) {
	f.At = syntax.At(n.Token)
	if n.Case != cc.SelectionStatementSwitch {
		// Both arms are kept even for a constant condition, since either may hold a label.
		ir.Do(&f.Builder, &ir.If{Condition: f.guardedCondition(n.ExpressionList), Then: f.region(n.Statement), Else: f.region(n.Statement2)})
		return
	}
	value := f.integer(n.ExpressionList)
	f.withControl(func(c *control) { c.mayBreak, c.switchType = true, value.Type() }, func() {
		ir.Do(&f.Builder, &ir.Switch{Value: value, Body: f.region(n.Statement)})
	})
}

// forParts returns the condition and step of a for statement.
func forParts(n *cc.IterationStatement) (condition, step cc.ExpressionNode) {
	if n.Case == cc.IterationStatementForDecl {
		return n.ExpressionList, n.ExpressionList2
	}
	return n.ExpressionList2, n.ExpressionList3
}

func (f *function) forInit(n *cc.IterationStatement) {
	if n.Declaration != nil {
		f.declaration(n.Declaration)
	} else if n.ExpressionList != nil {
		f.rvalue(n.ExpressionList)
	}
}

func (f *function) iteration(n *cc.IterationStatement) {
	at := syntax.At(n.Token)
	if site := f.outline.SiteAt(at); site != nil {
		f.deviceDirective(site, n.Statement)
		return
	}
	f.At = at
	f.inScope(syntax.Extent(n), func() {
		condition, step := n.ExpressionList, cc.ExpressionNode(nil)
		if f.file.Is(at, "for") {
			f.forInit(n)
			condition, step = forParts(n)
		}
		loop := &ir.For{BodyFirst: n.Case == cc.IterationStatementDo}
		loop.Condition = f.Yielding(func() ir.Value { return f.guardedCondition(condition) })
		f.withControl(enterLoop, func() { loop.Body = f.region(n.Statement) })
		loop.Step = f.Block(func() {
			if step != nil {
				f.forStep(n, step)
			}
		})
		ir.Do(&f.Builder, loop)
	})
}

func (f *function) jump(n *cc.JumpStatement) {
	at := syntax.At(n.Token)
	f.At = at
	switch keyword := f.file.Text(at); {
	case keyword == "goto" && f.file.Is(at+1, "*"):
		f.unsupported(at, "a computed goto")
	case keyword == "goto":
		l := f.label(f.file.Text(at + 1))
		l.jumps[at] = f.barrier
		ir.Do(&f.Builder, &ir.Goto{Target: &l.target})
	case keyword == "break" && f.mayBreak:
		ir.Do(&f.Builder, &ir.Break{})
	case keyword == "continue" && f.mayContinue:
		ir.Do(&f.Builder, &ir.Continue{})
	case f.barrier != nil:
		f.reject(at, "'%s' cannot branch out of an OpenACC '%s' construct", keyword, f.barrier.construct)
	case keyword == "return" && f.routine != nil:
		f.returnStatement(n.ExpressionList, at)
	default:
		f.unsupported(at, "'%s' here", keyword)
	}
}

// mark lowers the label of a statement.
func (f *function) mark(n *cc.LabeledStatement) {
	at := syntax.At(n.Token)
	f.At = at
	switch {
	case n.Case == cc.LabeledStatementLabel:
		l := f.label(f.file.Text(at))
		l.defined, l.within = true, f.barrier
		ir.Do(&f.Builder, &ir.Label{Target: &l.target})
	case f.switchType == nil && f.barrier != nil:
		f.Errorf(at, "cannot branch into an OpenACC '%s' construct", f.barrier.construct)
	case n.Case == cc.LabeledStatementDefault:
		ir.Do(&f.Builder, &ir.Case{})
	default:
		low := ir.NewIntConst(f.switchType, f.constant(n.ConstantExpression).Value)
		high := low
		if n.ConstantExpression2 != nil {
			high = ir.NewIntConst(f.switchType, f.constant(n.ConstantExpression2).Value)
		}
		ir.Do(&f.Builder, &ir.Case{Low: low, High: high})
	}
}
