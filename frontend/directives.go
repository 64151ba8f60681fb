package frontend

import (
	"accgo/internal/directive"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// directive outlines a directive with its statement. limit is the end of the enclosing block.
func (s *scanner) directive(pragma, limit token.Pos, inBlock bool) token.Pos {
	s.seen[pragma] = true
	s.attachRoutine(nil)
	rest := token.Range{Start: pragma + 1, End: limit}
	parsed := s.parser.Parse(pragma)
	if parsed == nil || !s.mayStand(parsed, rest, inBlock) {
		// The directive is dropped. Where C needs a statement, the next one takes its place.
		if inBlock || s.function == nil {
			return rest.Start
		}
		return s.statement(rest, false)
	}
	site := s.addSite(parsed, pragma)
	s.site = site
	defer func() { s.site = site.Parent }()
	switch {
	case site.Kind == directive.Routine:
		s.routineSubject(site)
	case site.Kind == directive.Declare && s.function != nil:
		// Its data region lasts to the end of the block.
		s.blockItems(rest)
		site.Statement = rest
		return limit
	case site.Kind.IsConstruct():
		site.Statement = token.Range{Start: rest.Start, End: s.statement(rest, false)}
		return site.Statement.End
	}
	return rest.Start
}

func (s *scanner) addSite(parsed *directive.Directive, pragma token.Pos) *syntax.Site {
	site := &syntax.Site{Directive: parsed, Pragma: pragma, Scope: s.scope, Function: s.function, Parent: s.site}
	s.unit.AddSite(site)
	if s.site != nil {
		s.site.Children = append(s.site.Children, site)
	} else if s.function != nil {
		s.function.Sites = append(s.function.Sites, site)
	}
	return site
}
