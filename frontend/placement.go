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
	case d.Kind == directive.Shape:
		s.Errorf(d.At, "OpenACC 'shape' directive must stand among the members of a struct")
	case s.function == nil && d.Kind == directive.Update:
		s.Warnf(d.At, "acc-file-scope-update", "'update' outside a function is never executed")
	case s.function == nil && d.Kind != directive.Routine && d.Kind != directive.Declare:
		s.Errorf(d.At, "OpenACC '%s' directive must be inside a function", d.Kind)
	case !d.Kind.IsConstruct() && !inBlock && d.Kind == directive.Cache:
		// A hint between a loop's header and its body is common, and means the same to every compiler.
		s.Remark(d.At, source.CacheTopic, "'cache' is ignored, since it is not inside the braces of the loop's body")
	case !d.Kind.IsConstruct() && !inBlock:
		s.Errorf(d.At, "OpenACC '%s' directive cannot take the place of a statement here; put braces around it", d.Kind)
	case d.Kind == directive.Data && inBlock && !s.startsStatement(rest):
		s.Warnf(d.At, "acc-empty-data", "no statement follows this 'data', so it has no effect")
	case d.Kind.IsConstruct() && !s.startsStatement(rest):
		s.Errorf(d.At, "expected a statement after OpenACC '%s' directive", d.Kind)
	default:
		return true
	}
	return false
}

func (s *scanner) startsStatement(r token.Range) bool {
	return !r.Empty() && !s.startsDeclaration(r.Start) && !s.file.Is(r.Start, "_Static_assert")
}

func (s *scanner) reportStrayDirectives() {
	for _, pragma := range slices.Sorted(maps.Keys(s.file.Directives)) {
		if !s.seen[pragma] && !s.shape(pragma) {
			s.Errorf(s.file.Directives[pragma].Start,
				"an OpenACC directive cannot stand inside a declaration or an expression")
		}
	}
}

// checkPlacement applies the restrictions on which directive may be inside which, and on jumps in.
func (s *scanner) checkPlacement(site *syntax.Site) {
	kind := site.Kind
	switch {
	case site.Parent != nil && site.Parent.Kind == directive.Atomic:
		s.Errorf(site.At, "OpenACC '%s' directive cannot be inside an 'atomic' construct", kind)
	case !directive.MayBeInCompute(kind) && site.InCompute():
		s.Errorf(site.At, "OpenACC '%s' directive cannot be inside a compute construct", kind)
	}
	forbidsJumps := kind.IsCompute() || kind == directive.Data || kind == directive.HostData
	if forbidsJumps && site.Function != nil && !site.InCompute() {
		s.checkJumpsInto(site)
	}
}

// checkJumpsInto reports each case whose switch is outside a construct, and each goto from outside to a label in it.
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
