package syntax

import "accgo/internal/token"

// StatementKind is the form of a statement, which its first tokens decide.
type StatementKind uint8

const (
	// SimpleStatement runs to a semicolon: an expression, a jump, a declaration or nothing.
	SimpleStatement StatementKind = iota
	// BlockStatement is a pair of braces. Its items do not count as sub-statements.
	BlockStatement
	IfStatement
	SwitchStatement
	WhileStatement
	DoStatement
	ForStatement
	// LabeledStatement starts with "name:", "case ...:" or "default:".
	LabeledStatement
	// DirectiveStatement is an OpenACC directive, with the statement after it.
	DirectiveStatement
	// TryStatement is C++'s. Its block and those of its handlers are its sub-statements.
	TryStatement
)

var statementKinds = map[string]StatementKind{
	"{": BlockStatement, "if": IfStatement, "switch": SwitchStatement,
	"while": WhileStatement, "do": DoStatement, "for": ForStatement,
	"case": LabeledStatement, "default": LabeledStatement,
}

// StatementCursor steps through one statement by its tokens alone. It stops at each sub-statement, so that the
// caller can look inside it:
//
//	cursor := NewStatementCursor(file, r)
//	for cursor.AtSubstatement() {
//		cursor.Resume(endOfTheStatementAt(cursor.Rest()))
//	}
//	end := cursor.Rest().Start
//
// It accepts any tokens, and never leaves the range that it was given.
type StatementCursor struct {
	Kind StatementKind

	file           *token.File
	rest           token.Range
	atSubstatement bool
	isInElse       bool
}

// NewStatementCursor reads the statement at the start of r, up to its first sub-statement or else to its end.
func NewStatementCursor(file *token.File, r token.Range) StatementCursor {
	c := StatementCursor{Kind: statementKind(file, r), file: file, rest: r, atSubstatement: true}
	switch c.Kind {
	case SimpleStatement:
		c.finishAtSemicolon()
	case BlockStatement:
		c.atSubstatement = false
		if file.Closer(r.Start) == 0 {
			c.moveTo(r.End)
		} else {
			c.moveTo(file.Skip(r.Start))
		}
	case IfStatement:
		c.moveTo(afterCondition(file, r.Start+1))
	case SwitchStatement, WhileStatement, ForStatement:
		c.moveTo(file.Skip(r.Start + 1))
	case DoStatement, DirectiveStatement, TryStatement:
		c.moveTo(r.Start + 1)
	case LabeledStatement:
		c.moveTo(labelColon(file, r) + 1)
	}
	return c
}

// AtSubstatement reports whether a sub-statement starts at the cursor. If none does, the statement has ended.
func (c *StatementCursor) AtSubstatement() bool { return c.atSubstatement }

// Rest returns the tokens from the cursor to the end of the range.
func (c *StatementCursor) Rest() token.Range { return c.rest }

// Resume goes on from the end of a sub-statement, to the next one or else to the end of the statement.
func (c *StatementCursor) Resume(end token.Pos) {
	c.moveTo(end)
	switch {
	case c.Kind == IfStatement && !c.isInElse && !c.rest.Empty() && c.file.Is(end, "else"):
		c.isInElse = true
		c.moveTo(end + 1)
	case c.Kind == TryStatement && !c.rest.Empty() && c.file.Is(end, "catch"):
		c.moveTo(c.file.Skip(end + 1))
	case c.Kind == DoStatement:
		c.finishAtSemicolon()
	default:
		c.atSubstatement = false
	}
}

func (c *StatementCursor) moveTo(p token.Pos) { c.rest.Start = min(p, c.rest.End) }

func (c *StatementCursor) finishAtSemicolon() {
	c.atSubstatement = false
	c.moveTo(c.file.Find(c.rest, ";") + 1)
}

func statementKind(file *token.File, r token.Range) StatementKind {
	switch {
	case r.Empty():
		return SimpleStatement
	case file.Kind(r.Start) == token.Directive:
		return DirectiveStatement
	case file.Kind(r.Start) == token.Identifier && file.Is(r.Start+1, ":"):
		return LabeledStatement
	case file.Is(r.Start, "try") && file.Is(r.Start+1, "{"):
		return TryStatement
	}
	return statementKinds[file.Text(r.Start)]
}

// afterCondition passes over what follows "if", which in C++ may be "constexpr (...)" or "! consteval".
func afterCondition(file *token.File, p token.Pos) token.Pos {
	if file.Is(p, "constexpr", "!") {
		p++
	}
	return file.Skip(p)
}

// labelColon returns the colon that ends the label at the start of r, or r.End. The value of a case may have
// colons of its own, one for each question mark.
func labelColon(file *token.File, r token.Range) token.Pos {
	conditionals := 0
	for p := r.Start; p < r.End; p = file.Skip(p) {
		switch {
		case file.Is(p, "?"):
			conditionals++
		case file.Is(p, ":") && conditionals == 0:
			return p
		case file.Is(p, ":"):
			conditionals--
		}
	}
	return r.End
}

// StatementEnd returns the token after the statement at the start of r, or r.End if the statement is cut short.
// It does not recurse, since nothing bounds the nesting of host code.
func StatementEnd(file *token.File, r token.Range) token.Pos {
	var enclosing []StatementCursor
	cursor := NewStatementCursor(file, r)
	for {
		rest := cursor.Rest()
		switch {
		case cursor.AtSubstatement():
			enclosing = append(enclosing, cursor)
			cursor = NewStatementCursor(file, rest)
		case len(enclosing) == 0:
			return rest.Start
		default:
			cursor, enclosing = enclosing[len(enclosing)-1], enclosing[:len(enclosing)-1]
			cursor.Resume(rest.Start)
		}
	}
}
