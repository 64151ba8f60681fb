package frontend

import (
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// maxStatementDepth bounds the nesting of statements in a function that has directives.
const maxStatementDepth = 10000

func (s *scanner) block(open token.Pos) token.Pos {
	s.openScope(open)
	s.blockItems(s.file.Inside(open))
	s.closeScope(s.file.Skip(open))
	return s.file.Skip(open)
}

func (s *scanner) blockItems(r token.Range) {
	for !r.Empty() {
		if s.startsDeclaration(r.Start) {
			r.Start = s.declaration(r)
		} else {
			s.attachRoutine(nil)
			r.Start = s.statement(r, true)
		}
	}
	s.attachRoutine(nil)
}

// statement outlines the statement at the start of r. inBlock says that it is an item of a block.
func (s *scanner) statement(r token.Range, inBlock bool) token.Pos {
	if s.depth >= maxStatementDepth && !r.Empty() {
		s.Errorf(r.Start, "statements are nested more than %d deep in a function with OpenACC directives",
			maxStatementDepth)
		return r.End
	}
	s.depth++
	end := s.statementByKind(r, inBlock)
	s.depth--
	if s.targets[r.Start] {
		s.unit.TargetRegions = append(s.unit.TargetRegions, token.Range{Start: r.Start, End: end})
	}
	return end
}

func (s *scanner) statementByKind(r token.Range, inBlock bool) token.Pos {
	cursor := syntax.NewStatementCursor(s.file, r)
	switch cursor.Kind {
	case syntax.DirectiveStatement:
		return s.directive(r.Start, r.End, inBlock)
	case syntax.BlockStatement:
		s.block(r.Start)
	case syntax.ForStatement:
		return s.forStatement(r.Start, cursor)
	case syntax.DoStatement:
		bodyEnd := s.statement(cursor.Rest(), false)
		cursor.Resume(bodyEnd)
		s.expression(token.Range{Start: bodyEnd, End: cursor.Rest().Start})
	case syntax.LabeledStatement:
		if inBlock {
			// As in C23, the label is an item of its own, so a declaration or any directive may follow it.
			return cursor.Rest().Start
		}
	default:
		s.expression(token.Range{Start: r.Start, End: cursor.Rest().Start})
	}
	return s.substatements(cursor)
}

// substatements outlines what is left of a statement.
func (s *scanner) substatements(cursor syntax.StatementCursor) token.Pos {
	for cursor.AtSubstatement() {
		cursor.Resume(s.statement(cursor.Rest(), false))
	}
	return cursor.Rest().Start
}

func (s *scanner) forStatement(keyword token.Pos, cursor syntax.StatementCursor) token.Pos {
	s.openScope(keyword)
	header := s.file.Inside(keyword + 1)
	if !header.Empty() && s.startsDeclaration(header.Start) {
		header.Start = s.declaration(header)
		for _, declarators := range s.scope.Names {
			// No declaration can be inserted in a loop's header.
			declarators[0].Declaration.End = 0
		}
	}
	s.expression(header)
	end := s.substatements(cursor)
	s.closeScope(end)
	return end
}

// expression outlines the statement expressions in r.
func (s *scanner) expression(r token.Range) {
	for p := r.Start; p < r.End && s.function != nil; {
		if s.file.Is(p, "(") && s.file.Is(p+1, "{") {
			p = s.block(p + 1)
		} else {
			p++
		}
	}
}
