package frontend

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// targetStatements returns where the statement of each OpenMP target construct starts.
func targetStatements(file *token.File) map[token.Pos]bool {
	starts := map[token.Pos]bool{}
	for _, pragma := range file.Pragmas {
		if isTargetConstruct(pragma.Words) {
			starts[pragma.Before] = true
		}
	}
	return starts
}

// isTargetConstruct tells "omp target" and its combined forms from the directives that only move data.
func isTargetConstruct(words []string) bool {
	if len(words) < 2 || words[0] != "omp" || words[1] != "target" {
		return false
	}
	return len(words) == 2 || !slices.Contains([]string{"data", "enter", "exit", "update"}, words[2])
}

// CheckOffloading refuses what would change an OpenMP target region in the host C. Clang compiles
// the device's side of it from the source, and the two must take the same variables.
func CheckOffloading(report *token.Reporter, unit *syntax.Unit, plan *syntax.Plan) {
	inTarget := func(p token.Pos) bool {
		return slices.ContainsFunc(unit.TargetRegions, func(r token.Range) bool { return r.Contains(p) })
	}
	for _, site := range unit.Sites {
		call := plan.Calls[site]
		switch {
		case call == nil:
		case inTarget(site.Pragma):
			report.Errorf(site.At, "OpenACC '%s' directive cannot be inside an OpenMP 'target' construct", site.Kind)
		case site.Kind == directive.HostData:
			for _, substitute := range call.Substitutes {
				uses := unit.UsesOf(substitute.Spelling, site)
				i := slices.IndexFunc(uses, func(use token.Range) bool { return inTarget(use.Start) })
				if i >= 0 && !substitute.IsPointer {
					report.Errorf(uses[i].Start,
						"an OpenMP 'target' construct can use only pointers from 'use_device', and '%s' is not one",
						unit.File.Spell(substitute.Spelling))
				}
			}
		}
	}
}
