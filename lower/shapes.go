package lower

import (
	"modernc.org/cc/v4"

	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/tree"
)

// Questions about the shape of cc's syntax trees that need the file's text. None of these lowers anything.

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
	return tree.Identifier(node) != 0 && u.file.Is(tree.Identifier(node), u.file.Text(name))
}

func (u *unit) asFor(statement *cc.Statement) *cc.IterationStatement {
	if statement.Case == cc.StatementIteration && u.text(statement.IterationStatement.Token) == "for" {
		return statement.IterationStatement
	}
	return nil
}
