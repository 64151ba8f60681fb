package frontend

import (
	"accgo/internal/directive"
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

func (s *scanner) statementByKind(r token.Range, inBlock bool) token.Pos {
	p := r.Start
	from := func(start token.Pos) token.Range { return token.Range{Start: start, End: r.End} }
	s.depth++
	defer func() { s.depth-- }()
	switch {
	case r.Empty():
		return r.End
	case s.depth > maxStatementDepth:
		s.Errorf(p, "statements are nested more than %d deep in a function with OpenACC directives", maxStatementDepth)
		return r.End
	case s.file.Kind(p) == token.Directive:
		return s.directive(p, r.End, inBlock)
	case s.file.Is(p, "{"):
		return s.block(p)
	case s.file.Is(p, "if", "while", "switch"):
		s.expression(s.file.Inside(p + 1))
		end := s.statement(from(s.file.Skip(p+1)), false)
		if s.file.Is(p, "if") && s.file.Is(end, "else") {
			end = s.statement(from(end+1), false)
		}
		return end
	case s.file.Is(p, "for"):
		return s.forStatement(r)
	case s.file.Is(p, "do"):
		p = s.statement(from(p+1), false)
	case s.file.Is(p, "case", "default") || s.file.Kind(p) == token.Identifier && s.file.Is(p+1, ":"):
		end := min(s.labelColon(r)+1, r.End)
		if inBlock {
			return end
		}
		return s.statement(from(end), false)
	}
	end := s.file.Find(from(p), ";")
	s.expression(token.Range{Start: p, End: end})
	return min(end+1, r.End)
}

func (s *scanner) labelColon(r token.Range) token.Pos {
	for open := 1; ; r.Start++ {
		if r.Start = s.file.Find(r, "?", ":"); s.file.Is(r.Start, "?") {
			open++
		} else if open--; open == 0 || r.Empty() {
			return r.Start
		}
	}
}

func (s *scanner) forStatement(r token.Range) token.Pos {
	s.openScope(r.Start)
	header := s.file.Inside(r.Start + 1)
	if !header.Empty() && s.startsDeclaration(header.Start) {
		header.Start = s.declaration(header)
		for _, declarators := range s.scope.Names {
			declarators[0].Declaration.End = 0
		}
	}
	s.expression(header)
	end := s.statement(token.Range{Start: s.file.Skip(r.Start + 1), End: r.End}, false)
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

// directive outlines a directive with its statement. limit is the end of the enclosing block.
func (s *scanner) directive(pragma, limit token.Pos, inBlock bool) token.Pos {
	s.seen[pragma] = true
	s.attachRoutine(nil)
	rest := token.Range{Start: pragma + 1, End: limit}
	parsed := directive.Parse(s.Reporter, pragma)
	if parsed == nil || !s.mayStand(parsed, rest, inBlock) {
		if inBlock || s.function == nil {
			return rest.Start
		}
		return s.statement(rest, false)
	}
	site := &syntax.Site{Directive: parsed, Pragma: pragma, Scope: s.scope, Function: s.function, Parent: s.site}
	s.unit.AddSite(site)
	if s.site != nil {
		s.site.Children = append(s.site.Children, site)
	} else if s.function != nil {
		s.function.Sites = append(s.function.Sites, site)
	}
	s.site = site
	defer func() { s.site = site.Parent }()
	switch {
	case site.Kind == directive.Routine:
		s.routineSubject(site)
	case site.Kind == directive.Declare && s.function != nil:
		s.blockItems(rest)
		site.Statement = rest
		return limit
	case site.Kind.IsConstruct():
		site.Statement = token.Range{Start: rest.Start, End: s.statement(rest, false)}
		return site.Statement.End
	}
	return rest.Start
}
