package frontend

import (
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// shape outlines a directive if it is a shape among the members of a struct, and reports whether it is.
func (s *scanner) shape(pragma token.Pos) bool {
	brace := s.enclosingStruct(pragma)
	if brace == 0 || !s.file.Is(s.file.Directives[pragma].Start, "shape") {
		return false
	}
	if s.unit.Shapes == nil {
		s.unit.Shapes = map[token.Pos][]*syntax.Site{}
	}
	site := &syntax.Site{Directive: s.parser.Parse(pragma), Pragma: pragma}
	s.unit.Shapes[brace] = append(s.unit.Shapes[brace], site)
	return true
}

// enclosingStruct returns the opening brace of the struct that a token is directly in, or 0.
func (s *scanner) enclosingStruct(at token.Pos) token.Pos {
	for open := at - 1; open > s.file.Code.Start; open-- {
		if s.file.Closer(open) < at {
			continue
		}
		isTagged := s.file.Kind(open-1) == token.Identifier && s.file.Is(open-2, "struct")
		if s.file.Is(open, "{") && (isTagged || s.file.Is(open-1, "struct")) {
			return open
		}
		return 0
	}
	return 0
}
