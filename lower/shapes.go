package lower

import (
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Questions about the shape of cc's syntax trees. None of these lowers anything.

func start(node cc.Node) token.Pos { return syntax.Extent(node).Start }

func (u *unit) text(t cc.Token) string { return u.file.Text(syntax.At(t)) }

// mention returns the first use in r of the name at a token, or 0.
func (u *unit) mention(r token.Range, name token.Pos) token.Pos {
	for p := r.Start; p < r.End; p++ {
		if u.file.Is(p, u.file.Text(name)) && u.file.NamesEntity(p) {
			return p
		}
	}
	return 0
}

func (u *unit) isNamed(node cc.ExpressionNode, name token.Pos) bool {
	return identifier(node) != 0 && u.file.Is(identifier(node), u.file.Text(name))
}

// binaryParts splits a node of any binary level of the grammar. at is 0 if it is not one.
func binaryParts(node cc.ExpressionNode) (x cc.ExpressionNode, at token.Pos, y cc.ExpressionNode) {
	var operator cc.Token
	switch n := node.(type) {
	case *cc.MultiplicativeExpression:
		x, operator, y = n.MultiplicativeExpression, n.Token, n.CastExpression
	case *cc.AdditiveExpression:
		x, operator, y = n.AdditiveExpression, n.Token, n.MultiplicativeExpression
	case *cc.ShiftExpression:
		x, operator, y = n.ShiftExpression, n.Token, n.AdditiveExpression
	case *cc.RelationalExpression:
		x, operator, y = n.RelationalExpression, n.Token, n.ShiftExpression
	case *cc.EqualityExpression:
		x, operator, y = n.EqualityExpression, n.Token, n.RelationalExpression
	case *cc.AndExpression:
		x, operator, y = n.AndExpression, n.Token, n.EqualityExpression
	case *cc.ExclusiveOrExpression:
		x, operator, y = n.ExclusiveOrExpression, n.Token, n.AndExpression
	case *cc.InclusiveOrExpression:
		x, operator, y = n.InclusiveOrExpression, n.Token, n.ExclusiveOrExpression
	case *cc.LogicalAndExpression:
		x, operator, y = n.LogicalAndExpression, n.Token, n.InclusiveOrExpression
	case *cc.LogicalOrExpression:
		x, operator, y = n.LogicalOrExpression, n.Token, n.LogicalAndExpression
	}
	return x, syntax.At(operator), y
}

// bare strips the parentheses from an expression.
func bare(node cc.ExpressionNode) cc.ExpressionNode {
	switch n := node.(type) {
	case *cc.ConstantExpression:
		return bare(n.ConditionalExpression)
	case *cc.PrimaryExpression:
		if n.Case == cc.PrimaryExpressionExpr {
			return bare(n.ExpressionList)
		}
	}
	return node
}

// identifier returns the token of an expression that is only a name, or 0.
func identifier(node cc.ExpressionNode) token.Pos {
	if primary, ok := bare(node).(*cc.PrimaryExpression); ok && primary.Case == cc.PrimaryExpressionIdent {
		return syntax.At(primary.Token)
	}
	return 0
}

func expressionOf(statement *cc.Statement) cc.ExpressionNode {
	if statement == nil || statement.Case != cc.StatementExpr {
		return nil
	}
	return bare(statement.ExpressionStatement.ExpressionList)
}

// simpleAssignment splits "target = value". Both are nil for any other expression.
func simpleAssignment(node cc.ExpressionNode) (target, value cc.ExpressionNode) {
	if n, ok := node.(*cc.AssignmentExpression); ok && n.Case == cc.AssignmentExpressionAssign {
		return n.UnaryExpression, bare(n.AssignmentExpression)
	}
	return nil, nil
}

// modification returns the operand and the operator of an assignment, an increment or a decrement, or else nil and 0.
func modification(node cc.Node) (target cc.ExpressionNode, operator token.Pos) {
	switch n := node.(type) {
	case *cc.AssignmentExpression:
		return n.UnaryExpression, syntax.At(n.Token)
	case *cc.UnaryExpression:
		if n.Case == cc.UnaryExpressionInc || n.Case == cc.UnaryExpressionDec {
			return n.UnaryExpression, syntax.At(n.Token)
		}
	case *cc.PostfixExpression:
		if n.Case == cc.PostfixExpressionInc || n.Case == cc.PostfixExpressionDec {
			return n.PostfixExpression, syntax.At(n.Token)
		}
	}
	return nil, 0
}

// unwrap returns the only statement of a block, at any depth.
func unwrap(statement *cc.Statement) *cc.Statement {
	for statement.Case == cc.StatementCompound {
		items := slices.DeleteFunc(syntax.BlockItems(statement.CompoundStatement), isNullStatement)
		if len(items) != 1 || items[0].Statement == nil {
			break
		}
		statement = items[0].Statement
	}
	return statement
}

func isNullStatement(item *cc.BlockItem) bool {
	s := item.Statement
	return s != nil && s.Case == cc.StatementExpr && s.ExpressionStatement.ExpressionList == nil
}

func (u *unit) asFor(statement *cc.Statement) *cc.IterationStatement {
	if statement.Case == cc.StatementIteration && u.text(statement.IterationStatement.Token) == "for" {
		return statement.IterationStatement
	}
	return nil
}

// forParts returns the condition and step of a for statement.
func forParts(n *cc.IterationStatement) (condition, step cc.ExpressionNode) {
	if n.Case == cc.IterationStatementForDecl {
		return n.ExpressionList, n.ExpressionList2
	}
	return n.ExpressionList2, n.ExpressionList3
}

// nameOf returns the identifier of a declarator, and the innermost part that is built on it.
func nameOf(declarator *cc.Declarator) (name token.Pos, suffix *cc.DirectDeclarator) {
	for direct := declarator.DirectDeclarator; ; {
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
			return syntax.At(direct.Token), suffix
		case cc.DirectDeclaratorDecl:
			direct = direct.Declarator.DirectDeclarator
		default:
			suffix, direct = direct, direct.DirectDeclarator
		}
	}
}

// onlyExpression returns the expression of an initialiser, which may be in braces.
func onlyExpression(initializer *cc.Initializer) cc.ExpressionNode {
	for initializer.Case == cc.InitializerInitList {
		if initializer.InitializerList == nil {
			return nil
		}
		initializer = initializer.InitializerList.Initializer
	}
	return initializer.AssignmentExpression
}

// hasStatements reports whether a node holds a statement expression, which cannot be lowered twice.
func hasStatements(node cc.Node) (found bool) {
	syntax.Walk(node, func(node cc.Node) bool {
		_, isBlock := node.(*cc.CompoundStatement)
		found = found || isBlock
		return !found
	})
	return found
}
