package lower

import (
	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/tree"
)

func (f *function) statement(statement *cc.Statement) {
	f.guard(func() {
		f.underOpenMP(statement, func() { f.plainStatement(statement) })
	})
}

func (f *function) plainStatement(statement *cc.Statement) {
	switch statement.Case {
	case cc.StatementCompound:
		f.inBlock(statement.CompoundStatement, f.items)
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
			f.localLabels(item.LabelDeclaration)
		}
	}
}

func (f *function) expressionStatement(statement *cc.ExpressionStatement) operand {
	if statement.ExpressionList == nil {
		return nothing
	}
	if site := f.outline.SiteAt(syntax.At(statement.Token)); site != nil {
		// A directive with no statement is parsed as an expression.
		f.deviceDirective(site, nil)
		return nothing
	}
	f.At = tree.Start(statement)
	return f.rvalue(statement.ExpressionList)
}

// statementExpression lowers GNU's "({ ... })", whose value is that of its last statement.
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
		f.At = tree.Start(node)
		f.guard(func() { condition = f.condition(node) })
	}
	return condition
}

func (f *function) selection(n *cc.SelectionStatement) {
	f.At = syntax.At(n.Token)
	if n.Case != cc.SelectionStatementSwitch {
		// Both arms are kept even for a constant condition, since either may hold a label.
		condition := f.guardedCondition(n.ExpressionList)
		ir.Do(&f.Builder, &ir.If{Condition: condition, Then: f.region(n.Statement), Else: f.region(n.Statement2)})
		return
	}
	value := f.integer(n.ExpressionList)
	inner := f.control
	inner.mayBreak = true
	inner.switchType = value.Type()
	f.withControl(inner, func() { ir.Do(&f.Builder, &ir.Switch{Value: value, Body: f.region(n.Statement)}) })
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
		// A construct is parsed as a loop around its statement.
		f.deviceDirective(site, n.Statement)
		return
	}
	f.At = at
	f.inScope(syntax.Extent(n), func() {
		condition, step := n.ExpressionList, cc.ExpressionNode(nil)
		if f.file.Is(at, "for") {
			f.forInit(n)
			condition, step = tree.ForParts(n)
		}
		loop := &ir.For{BodyFirst: n.Case == cc.IterationStatementDo}
		loop.Condition = f.Yielding(func() ir.Value { return f.guardedCondition(condition) })
		inner := f.control
		inner.mayBreak, inner.mayContinue = true, true
		f.withControl(inner, func() { loop.Body = f.region(n.Statement) })
		loop.Step = f.Block(func() {
			if step != nil {
				f.forStep(n, step)
			}
		})
		ir.Do(&f.Builder, loop)
	})
}
