// Package tree takes apart the syntax trees of cc/v4, which have a node for each rule of C's grammar.
package tree

import (
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Start returns the first token of a node.
func Start(node cc.Node) token.Pos { return syntax.Extent(node).Start }

// BinaryParts splits a node of any binary level of the grammar. at is 0 if it is not one.
func BinaryParts(node cc.ExpressionNode) (x cc.ExpressionNode, at token.Pos, y cc.ExpressionNode) {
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

// Bare strips the parentheses from an expression.
func Bare(node cc.ExpressionNode) cc.ExpressionNode {
	switch n := node.(type) {
	case *cc.ConstantExpression:
		return Bare(n.ConditionalExpression)
	case *cc.PrimaryExpression:
		if n.Case == cc.PrimaryExpressionExpr {
			return Bare(n.ExpressionList)
		}
	}
	return node
}

// Identifier returns the token of an expression that is only a name, or 0.
func Identifier(node cc.ExpressionNode) token.Pos {
	if primary, ok := Bare(node).(*cc.PrimaryExpression); ok && primary.Case == cc.PrimaryExpressionIdent {
		return syntax.At(primary.Token)
	}
	return 0
}

func ExpressionOf(statement *cc.Statement) cc.ExpressionNode {
	if statement == nil || statement.Case != cc.StatementExpr {
		return nil
	}
	return Bare(statement.ExpressionStatement.ExpressionList)
}

// SimpleAssignment splits "target = value". Both are nil for any other expression.
func SimpleAssignment(node cc.ExpressionNode) (target, value cc.ExpressionNode) {
	if n, ok := node.(*cc.AssignmentExpression); ok && n.Case == cc.AssignmentExpressionAssign {
		return n.UnaryExpression, Bare(n.AssignmentExpression)
	}
	return nil, nil
}

// Modification returns the operand and the operator of an assignment, an increment or a decrement, or else nil and 0.
func Modification(node cc.Node) (target cc.ExpressionNode, operator token.Pos) {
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

// Unwrap returns the only statement of a block, at any depth.
func Unwrap(statement *cc.Statement) *cc.Statement {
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

// ForParts returns the condition and step of a for statement.
func ForParts(n *cc.IterationStatement) (condition, step cc.ExpressionNode) {
	if n.Case == cc.IterationStatementForDecl {
		return n.ExpressionList, n.ExpressionList2
	}
	return n.ExpressionList2, n.ExpressionList3
}

// NameOf returns the identifier of a declarator, and the innermost part that is built on it.
func NameOf(declarator *cc.Declarator) (name token.Pos, suffix *cc.DirectDeclarator) {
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

// OnlyExpression returns the expression of an initialiser, which may be in braces.
func OnlyExpression(initializer *cc.Initializer) cc.ExpressionNode {
	for initializer.Case == cc.InitializerInitList {
		if initializer.InitializerList == nil {
			return nil
		}
		initializer = initializer.InitializerList.Initializer
	}
	return initializer.AssignmentExpression
}

// HasStatements reports whether a node holds a statement expression, which cannot be lowered twice.
func HasStatements(node cc.Node) (found bool) {
	syntax.Walk(node, func(node cc.Node) bool {
		_, isBlock := node.(*cc.CompoundStatement)
		found = found || isBlock
		return !found
	})
	return found
}
