package frontend

import (
	"maps"
	"slices"

	"accgo/internal/directive"
	"accgo/internal/source"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// mayStand checks a directive against what precedes and follows it.
func (s *scanner) mayStand(d *directive.Directive, rest token.Range, inBlock bool) bool {
	switch {
	case s.function == nil && d.Kind == directive.Update:
		s.Warnf(d.At, "acc-file-scope-update", "'update' outside a function is never executed")
	case s.function == nil && d.Kind != directive.Routine && d.Kind != directive.Declare:
		s.Errorf(d.At, "OpenACC '%s' directive must be inside a function", d.Kind)
	case !d.Kind.IsConstruct() && !inBlock && d.Kind == directive.Cache:
		// A hint between a loop's header and its body is common, and means the same to every compiler.
		s.Remark(d.At, source.CacheTopic, "'cache' is ignored, since it is not inside the braces of the loop's body")
	case !d.Kind.IsConstruct() && !inBlock:
		s.Errorf(d.At, "OpenACC '%s' directive cannot take the place of a statement here; put braces around it", d.Kind)
	case d.Kind.IsConstruct() && (rest.Empty() || s.startsDeclaration(rest.Start) || s.file.Is(rest.Start, "_Static_assert")):
		s.Errorf(d.At, "expected a statement after OpenACC '%s' directive", d.Kind)
	default:
		return true
	}
	return false
}

func (s *scanner) reportStrayDirectives() {
	for _, pragma := range slices.Sorted(maps.Keys(s.file.Directives)) {
		if !s.seen[pragma] {
			s.Errorf(s.file.Directives[pragma].Start, "an OpenACC directive cannot stand inside a declaration or an expression")
		}
	}
}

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

// checkPlacement applies the restrictions on which directive may be inside which, and on jumps in.
func (s *scanner) checkPlacement(site *syntax.Site) {
	kind := site.Kind
	onDevice := kind == directive.Loop || kind == directive.Atomic || kind == directive.Cache || kind == directive.Routine
	switch {
	case site.Parent != nil && site.Parent.Kind == directive.Atomic:
		s.Errorf(site.At, "OpenACC '%s' directive cannot be inside an 'atomic' construct", kind)
	case !onDevice && site.InCompute():
		s.Errorf(site.At, "OpenACC '%s' directive cannot be inside a compute construct", kind)
	}
	if site.Function != nil && !site.InCompute() && (kind.Compute() != "" || kind == directive.Data || kind == directive.HostData) {
		s.checkJumpsInto(site)
	}
}

func (s *scanner) checkJumpsInto(site *syntax.Site) {
	labels := map[string]bool{}
	var switches []token.Range
	for p := site.Statement.Start; p < site.Statement.End; p++ {
		switch {
		case s.file.Is(p, "switch"):
			end := syntax.StatementEnd(s.file, token.Range{Start: p, End: site.Statement.End})
			switches = append(switches, token.Range{Start: p, End: end})
		case s.file.Is(p, "case") || s.file.Is(p, "default") && !s.file.Is(p-1, ","):
			if !slices.ContainsFunc(switches, func(r token.Range) bool { return r.Contains(p) }) {
				s.Errorf(p, "cannot branch into an OpenACC '%s' construct", site.Kind)
			}
		case s.file.Kind(p) == token.Identifier && s.file.Is(p+1, ":") && s.file.Is(p-1, ";", "{", "}", "#"):
			labels[s.file.Text(p)] = true
		case s.file.Is(p, "__label__"):
			return // Local labels may repeat, and cannot be reached from outside.
		}
	}
	body := site.Function.Declarator.Declaration.Body
	for p := body.Start; p < body.End && len(labels) > 0; p++ {
		if s.file.Is(p, "goto") && labels[s.file.Text(p+1)] && !site.Statement.Contains(p) {
			s.Errorf(p, "cannot branch into an OpenACC '%s' construct", site.Kind)
		}
	}
}
