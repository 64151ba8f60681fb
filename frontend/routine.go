package frontend

import "accgo/internal/syntax"

// routineSubject finds the function that a routine directive names. One with no name waits for attachRoutine.
func (s *scanner) routineSubject(site *syntax.Site) {
	if site.Name == 0 {
		s.routine = site
		return
	}
	if site.Name == site.At {
		return // The parser has reported the name.
	}
	switch declarator := s.scope.Lookup(s.file.Text(site.Name), site.Pragma); {
	case declarator == nil:
		s.List.Add(s.Unknown(site.Name, "'routine' names the undeclared function", s.scope.Visible(site.Pragma)))
	case !declarator.IsFunction || declarator.IsTypedef():
		s.Errorf(site.Name, "'routine' names '%s', which is not a function", s.file.Text(site.Name))
	default:
		site.Subject = declarator
	}
}

// attachRoutine gives the waiting routine directive, if there is one, the declarator that follows it.
func (s *scanner) attachRoutine(declarator *syntax.Declarator) {
	site := s.routine
	s.routine = nil
	switch {
	case site == nil:
	case declarator != nil && declarator.IsFunction && !declarator.IsTypedef():
		site.Subject = declarator
	default:
		s.Errorf(site.At, "'routine' with no name must come just before the declaration of a function")
	}
}
