// Package cparse parses OpenACC directives from the tokens of C and C++. Expressions stay ranges of tokens, which
// lowering reads in the directive's scope.
package cparse

import (
	"cmp"
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/token"
)

type parser struct {
	*token.Reporter
	file      *token.File
	directive *directive.Directive
	// lostClause says that a clause had an error and was dropped.
	lostClause bool
	// lengthSubscript is what findLengthSubscript says.
	lengthSubscript token.Pos
}

// Parser reads the directives of one file.
type Parser struct{ blank parser }

// NewParser starts on the file of a reporter.
func NewParser(report *token.Reporter) Parser {
	return Parser{parser{Reporter: report, file: report.File, lengthSubscript: findLengthSubscript(report.File)}}
}

// Parse parses and checks the directive at a Directive token. It returns nil if the name is unknown.
func (file Parser) Parse(pragma token.Pos) *directive.Directive {
	p := file.blank
	rest := p.file.Directives[pragma]
	kind, words := p.name(rest)
	if kind == ir.NoDirective {
		return nil
	}
	p.directive = &directive.Directive{Kind: kind, At: rest.Start}
	rest.Start += words
	rest.Start = p.directiveArguments(rest)
	p.clauses(rest)
	p.directive.Check(p.Reporter, p.lostClause)
	return p.directive
}

// name reads a directive's name, and returns how many words it has.
func (p *parser) name(r token.Range) (kind directive.Kind, words token.Pos) {
	if r.Empty() {
		p.Errorf(r.Start, "expected an OpenACC directive name")
		return ir.NoDirective, 0
	}
	first := p.file.Text(r.Start)
	if first == "data" && p.file.Is(r.Start+1, "update") {
		p.Warnf(r.Start, "acc-data-update", "'data update' is not standard OpenACC; write 'update'")
		return directive.Update, 2
	}
	if kind := ir.DirectiveNamed(first + " " + p.file.Text(r.Start+1)); kind != ir.NoDirective {
		return kind, 2
	}
	if kind := ir.DirectiveNamed(first); kind != ir.NoDirective {
		return kind, 1
	}
	if first == "enter" || first == "exit" {
		p.Errorf(r.Start+1, "expected 'data' after '%s'; did you mean '%[1]s data'?", first)
	} else {
		p.unknown(r.Start, "unknown OpenACC directive", append(directive.Names(), "enter", "exit"))
	}
	return ir.NoDirective, 0
}

// directiveArguments reads the parentheses after wait, cache, shape and routine, and returns what follows.
func (p *parser) directiveArguments(r token.Range) token.Pos {
	d := p.directive
	switch {
	case d.Kind == directive.Wait || d.Kind == directive.Cache || d.Kind == directive.Shape:
		clause, _ := p.newClause(d.At)
		return p.clause(clause, r)
	case d.Kind != directive.Routine || !p.file.Is(r.Start, "("):
		return r.Start
	case !p.isName(p.file.Inside(r.Start)):
		p.Errorf(r.Start+1, "expected a function name in the parentheses of 'routine'")
		d.Name = d.At
		return r.End
	}
	d.Name = p.file.Closer(r.Start) - 1
	return p.file.Skip(r.Start)
}

func (p *parser) isName(r token.Range) bool { return !r.Empty() && p.nameEnd(r) == r.End }

func (p *parser) newClause(at token.Pos) (clause *directive.Clause, isKnown bool) {
	name, isKnown := directive.ClauseNamed(p.file.Text(at))
	return &directive.Clause{Name: name, Spelling: p.file.Text(at), At: at}, isKnown
}

func (p *parser) clauses(r token.Range) {
	kind := p.directive.Kind
	var group *directive.Clause
	for first := r.Start; !r.Empty(); {
		at := r.Start
		r.Start++
		if p.file.Is(at, ",") && !r.Empty() {
			if at == first || p.file.Is(at-1, ",") {
				p.Warnf(at, "acc-stray-comma", "a comma is standard only between two clauses")
			}
			continue
		}
		clause, isKnown := p.newClause(at)
		if !slices.Contains(directive.Allowed(kind), clause.Name) {
			r.Start = p.refuse(clause, isKnown, r)
			continue
		}
		if kind == directive.Update && clause.Name == directive.SelfClause {
			clause.Name = directive.HostClause
		}
		if clause.Name == directive.DeviceTypeClause && !directive.SelectsDevices(kind) {
			group = clause
		} else {
			clause.Group = group
		}
		r.Start = p.clause(clause, r)
	}
}

// refuse reports a clause that the directive does not take, and returns where parsing can go on.
func (p *parser) refuse(clause *directive.Clause, isKnown bool, rest token.Range) token.Pos {
	kind := p.directive.Kind
	p.lostClause = true
	switch {
	case isKnown:
		p.Errorf(clause.At, "OpenACC '%s' clause is not valid on '%s' directive", clause.Spelling, kind)
	case p.file.Kind(clause.At) != token.Identifier && p.file.Kind(clause.At) != token.Keyword:
		p.Errorf(clause.At, "expected an OpenACC clause, found '%s'", clause.Spelling)
		return rest.End
	default:
		known := asStrings(directive.Allowed(kind))
		if len(p.directive.Clauses) == 0 && kind.Construct() == kind {
			known = append(known, "loop")
		}
		p.unknown(clause.At, "unknown OpenACC clause", known)
	}
	if p.file.Is(rest.Start, "(") {
		return cmp.Or(p.file.Closer(rest.Start), rest.End) + 1
	}
	return rest.Start
}

// clause reads a clause's parentheses from the start of r, and returns what follows.
func (p *parser) clause(clause *directive.Clause, r token.Range) token.Pos {
	rule := clause.Name.Rule()
	next, ok := r.Start, false
	switch {
	case p.file.Is(r.Start, "(") && p.file.Closer(r.Start) == 0:
		p.Errorf(r.End, "expected ')' to close the arguments of '%s'", clause.Spelling)
		next = r.End
	case p.file.Is(r.Start, "("):
		ok = p.arguments(clause, p.file.Inside(r.Start))
		next = p.file.Skip(r.Start)
	case rule.Form == directive.Bare || rule.IsOptional:
		ok = true
	default:
		p.Errorf(r.Start, "expected '(' after '%s'", clause.Spelling)
	}
	if ok {
		p.directive.Clauses = append(p.directive.Clauses, clause)
	} else {
		p.lostClause = true
	}
	return next
}

// fail reports an error, and returns false.
func (p *parser) fail(at token.Pos, format string, args ...any) bool {
	p.Errorf(at, format, args...)
	return false
}

// unknown reports a word that is not among the known ones, and returns false.
func (p *parser) unknown(at token.Pos, what string, known []string) bool {
	p.List.Add(p.Unknown(at, what, known))
	return false
}

func asStrings[S ~string](words []S) (plain []string) {
	for _, word := range words {
		plain = append(plain, string(word))
	}
	return plain
}
