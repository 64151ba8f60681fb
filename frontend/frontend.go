// Package frontend finds the directives in preprocessed C, checks them, and writes the host C.
//
// It outlines the file from its tokens alone: where declarations, scopes and statements begin and
// end, and which names they declare. That works on any C that clang accepts.
package frontend

import (
	"accgo/internal/directive/cparse"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Outline reads the file that report is about.
func Outline(report *token.Reporter, dialect token.Dialect) *syntax.Unit {
	file := report.File
	unit := &syntax.Unit{File: file, Dialect: dialect, Scope: syntax.NewScope(nil, file.Code.Start)}
	unit.Scope.Range = file.Code
	s := &scanner{
		Reporter: report,
		parser:   cparse.NewParser(report),
		unit:     unit,
		file:     file,
		scope:    unit.Scope,
		seen:     map[token.Pos]bool{},
		targets:  targetStatements(file),
	}
	s.translationUnit()
	s.reportStrayDirectives()
	for _, site := range unit.Sites {
		s.checkPlacement(site)
	}
	if report.List.HasErrors() && hasUnclosedBracket(file) {
		// The outline is then a guess, and clang says what is wrong.
		for i := range report.List {
			report.List[i].AboutC = true
		}
	}
	return unit
}

func hasUnclosedBracket(file *token.File) bool {
	for p := file.Code.Start; p < file.Code.End; p++ {
		if file.Is(p, "(", "[", "{") && file.Closer(p) == 0 {
			return true
		}
	}
	return false
}

// scanner builds the outline. Its methods take the first token of something and return the next.
type scanner struct {
	*token.Reporter
	parser cparse.Parser
	unit   *syntax.Unit
	file   *token.File
	// scope, function and site are the innermost of each around the current token. The last two may be nil.
	scope    *syntax.Scope
	function *syntax.Function
	site     *syntax.Site
	// seen has the Directive tokens that stood where a directive may.
	seen map[token.Pos]bool
	// targets has the first token of the statement of each OpenMP target construct.
	targets map[token.Pos]bool
	// routine is a routine directive that waits for the next declaration.
	routine *syntax.Site
	// depth counts the statements around the current token.
	depth int
}

func (s *scanner) translationUnit() {
	for p := s.file.Code.Start; p < s.file.Code.End; {
		if s.file.Kind(p) == token.Directive {
			p = s.directive(p, s.file.Code.End, true)
		} else {
			p = s.declaration(token.Range{Start: p, End: s.file.Code.End})
		}
	}
	s.attachRoutine(nil)
}

func (s *scanner) openScope(start token.Pos) { s.scope = syntax.NewScope(s.scope, start) }

func (s *scanner) closeScope(end token.Pos) {
	s.scope.Range.End = end
	s.scope = s.scope.Parent
}
