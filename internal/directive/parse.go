package directive

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"accgo/internal/device"
	"accgo/internal/token"
)

// MaxRank limits the subscripts and sections of one variable in a clause.
const MaxRank = 32

type parser struct {
	*token.Reporter
	file      *token.File
	directive *Directive
	// lostClause says that a clause had an error, so the lack of one proves nothing.
	lostClause bool
}

// Parse parses and checks the directive at a Directive token. It returns nil if the name is unknown.
func Parse(report *token.Reporter, pragma token.Pos) *Directive {
	p := &parser{Reporter: report, file: report.File}
	rest := p.file.Directives[pragma]
	kind, words := p.name(rest)
	if kind == "" {
		return nil
	}
	p.directive = &Directive{Kind: kind, At: rest.Start}
	rest.Start += words
	rest.Start = p.directiveArguments(rest)
	p.clauses(rest)
	p.check()
	return p.directive
}

func (p *parser) name(r token.Range) (Kind, token.Pos) {
	if r.Empty() {
		p.Errorf(r.Start, "expected an OpenACC directive name")
		return "", 0
	}
	first := p.file.Text(r.Start)
	for i, name := range []string{first + " " + p.file.Text(r.Start+1), first} {
		if _, ok := directiveRules[Kind(name)]; ok {
			return Kind(name), token.Pos(2 - i)
		}
	}
	if first == "enter" || first == "exit" {
		p.Errorf(r.Start+1, "expected 'data' after '%s'; did you mean '%[1]s data'?", first)
		return "", 0
	}
	names := []string{"enter", "exit"}
	for kind := range directiveRules {
		names = append(names, string(kind))
	}
	p.List.Add(p.Unknown(r.Start, "unknown OpenACC directive", names))
	return "", 0
}

// directiveArguments reads the parentheses after wait, cache and routine, and returns what follows.
func (p *parser) directiveArguments(r token.Range) token.Pos {
	d := p.directive
	switch {
	case d.Kind == Wait || d.Kind == Cache:
		return p.clause(&Clause{Name: string(d.Kind), At: d.At}, r)
	case d.Kind == Routine && p.file.Is(r.Start, "("):
		if p.file.Kind(r.Start+1) != token.Identifier || p.file.Closer(r.Start) != r.Start+2 {
			p.Errorf(r.Start+1, "expected a function name in the parentheses of 'routine'")
			d.Name = d.At
			return r.End
		}
		d.Name = r.Start + 1
		return r.Start + 3
	}
	return r.Start
}

func (p *parser) clauses(r token.Range) {
	var group *Clause
	for first := r.Start; !r.Empty(); {
		at := r.Start
		r.Start++
		if p.file.Is(at, ",") && !r.Empty() {
			if at == first || p.file.Is(at-1, ",") {
				p.Warnf(at, "acc-stray-comma", "a comma is standard only between two clauses")
			}
			continue
		}
		clause := &Clause{Name: cmp.Or(oldClauseNames[p.file.Text(at)], p.file.Text(at)), At: at, Group: group}
		if !p.accepts(clause) {
			p.lostClause = true
			if kind := p.file.Kind(at); kind != token.Identifier && kind != token.Keyword {
				return
			}
			if p.file.Is(r.Start, "(") {
				r.Start = cmp.Or(p.file.Closer(r.Start), r.End) + 1
			}
			continue
		}
		if p.directive.Kind == Update && clause.Name == "self" {
			clause.Name = "host"
		}
		if kind := p.directive.Kind; clause.Name == "device_type" && kind != Init && kind != Shutdown && kind != Set {
			group, clause.Group = clause, nil
		}
		r.Start = p.clause(clause, r)
	}
}

func (p *parser) accepts(clause *Clause) bool {
	kind := p.directive.Kind
	allowed := strings.Fields(directiveRules[kind].allowed)
	_, known := clauseRules[clause.Name]
	switch {
	case slices.Contains(allowed, clause.Name):
		return true
	case known:
		p.Errorf(clause.At, "OpenACC '%s' clause is not valid on '%s' directive", p.file.Text(clause.At), kind)
	case p.file.Kind(clause.At) != token.Identifier && p.file.Kind(clause.At) != token.Keyword:
		p.Errorf(clause.At, "expected an OpenACC clause, found '%s'", clause.Name)
	default:
		if len(p.directive.Clauses) == 0 && kind.Compute() == kind {
			allowed = append(allowed, "loop")
		}
		p.List.Add(p.Unknown(clause.At, "unknown OpenACC clause", allowed))
	}
	return false
}

// clause reads a clause's parentheses from the start of r, and returns what follows.
func (p *parser) clause(clause *Clause, r token.Range) token.Pos {
	rule := clauseRules[clause.Name]
	next, ok := r.Start, true
	switch {
	case !p.file.Is(r.Start, "("):
		if ok = rule.form == bare || rule.optional; !ok {
			p.Errorf(r.Start, "expected '(' after '%s'", p.file.Text(clause.At))
		}
	case p.file.Closer(r.Start) == 0:
		p.Errorf(r.End, "expected ')' to close the arguments of '%s'", p.file.Text(clause.At))
		next, ok = r.End, false
	default:
		next, ok = p.file.Skip(r.Start), p.arguments(clause, rule, p.file.Inside(r.Start))
	}
	if ok {
		p.directive.Clauses = append(p.directive.Clauses, clause)
	}
	p.lostClause = p.lostClause || !ok
	return next
}

func (p *parser) fail(at token.Pos, format string, args ...any) bool {
	p.Errorf(at, format, args...)
	return false
}

func (p *parser) arguments(clause *Clause, rule clauseRule, r token.Range) bool {
	switch {
	case rule.form == bare:
		return p.fail(r.Start-1, "OpenACC '%s' clause takes no arguments", clause.Name)
	case r.Empty():
		return p.fail(r.Start, "expected an argument in the parentheses of '%s'", p.file.Text(clause.At))
	}
	switch rule.form {
	case variables:
		return p.modifiers(clause, rule, &r) && p.variables(clause, r)
	case reduction:
		clause.Word = p.file.Text(r.Start)
		if !p.file.Is(r.Start+1, ":") {
			return p.fail(r.Start, "expected an operator and ':' in 'reduction', as in 'reduction(+:sum)'")
		}
		if !slices.Contains(reductionOperators, clause.Word) {
			p.List.Add(p.Unknown(r.Start, "invalid reduction operator", reductionOperators))
			return false
		}
		return p.variables(clause, token.Range{Start: r.Start + 2, End: r.End})
	case waitList:
		return p.waitList(clause, r)
	case defaultWord:
		if clause.Word = p.file.Spell(r); clause.Word != "none" && clause.Word != "present" {
			p.List.Add(p.Unknown(r.Start, "'default' takes 'none' or 'present', not", []string{"none", "present"}))
			return false
		}
		return true
	case deviceList:
		return p.deviceList(clause, r)
	case bindName:
		clause.Arguments = []Argument{{Expression: r}}
		kind := p.file.Kind(r.Start)
		return r.End == r.Start+1 && (kind == token.Identifier || kind == token.String) ||
			p.fail(r.Start, "expected a function name or a string in 'bind'")
	}
	return p.expressions(clause, rule, r)
}

func (p *parser) modifiers(clause *Clause, rule clauseRule, r *token.Range) bool {
	colon := p.file.Find(*r, ":")
	if colon == r.End {
		return true
	}
	for _, word := range p.file.Split(token.Range{Start: r.Start, End: colon}) {
		modifier := p.file.Spell(word)
		if !slices.Contains(rule.words, modifier) {
			p.List.Add(p.Unknown(word.Start, "OpenACC '"+clause.Name+"' clause has no modifier", rule.words))
			return false
		}
		clause.Modifiers = append(clause.Modifiers, modifier)
	}
	r.Start = colon + 1
	return true
}

func (p *parser) variables(clause *Clause, r token.Range) bool {
	if r.Empty() {
		return p.fail(r.Start, "expected a variable in '%s'", clause.Name)
	}
	for _, part := range p.file.Split(r) {
		if variable, ok := p.variable(clause, part); ok {
			clause.Variables = append(clause.Variables, variable)
		}
	}
	return true
}

// maxSpelling bounds the recursion through parentheses.
const maxSpelling = 4096

func (p *parser) variable(clause *Clause, r token.Range) (Variable, bool) {
	const expected = "expected a variable, a member, an element or a section in '%s'"
	variable, ok, at := Variable{Name: r.Start}, true, r.Start+1
	switch {
	case !r.Empty() && p.file.Is(r.Start, "*") && len(p.file.Spell(r)) < maxSpelling:
		variable, ok = p.variable(clause, token.Range{Start: r.Start + 1, End: r.End})
		variable.Steps, at = append(variable.Steps, Step{At: r.Start}), r.End
	case !r.Empty() && p.file.Is(r.Start, "(") && p.file.Closer(r.Start) != 0 && len(p.file.Spell(r)) < maxSpelling:
		variable, ok = p.variable(clause, p.file.Inside(r.Start))
		at = p.file.Skip(r.Start)
	case r.Empty() || p.file.Kind(r.Start) != token.Identifier:
		ok = p.fail(r.Start, expected, clause.Name)
	}
	if variable.Range = r; !ok {
		return variable, false
	}
	inSection := slices.ContainsFunc(variable.Steps, func(step Step) bool { return step.IsSection })
	for at < r.End {
		step := Step{At: at, Arrow: p.file.Is(at, "->")}
		switch {
		case p.file.Is(at, ".", "->") && p.file.Kind(at+1) == token.Identifier:
			if inSection {
				return variable, p.fail(at, "a section cannot be followed by a member in '%s'", p.file.Spell(r))
			}
			step.Member, at = at+1, at+2
		case p.file.Is(at, "[") && p.file.Closer(at) > at+1:
			inside := p.file.Inside(at)
			colon := p.separatingColon(inside)
			step.Lower, step.IsSection = token.Range{Start: inside.Start, End: colon}, colon < inside.End
			step.Length = token.Range{Start: colon + 1, End: inside.End}
			if stride := p.separatingColon(step.Length); stride < inside.End {
				return variable, p.fail(stride, "a section has no stride: write '[lower:length]'")
			}
			if comma := p.file.Find(inside, ","); comma < inside.End {
				return variable, p.fail(comma, "a section is written with ':', as in '[lower:length]'")
			}
			inSection, at = inSection || step.IsSection, inside.End+1
		default:
			return variable, p.fail(at, expected, clause.Name)
		}
		if variable.Steps = append(variable.Steps, step); len(variable.Steps) > MaxRank {
			return variable, p.fail(step.At, "more than %d subscripts and members in one variable", MaxRank)
		}
	}
	return variable, true
}

// separatingColon returns the first colon that is not part of a conditional expression, or r.End.
func (p *parser) separatingColon(r token.Range) token.Pos {
	for open := 0; ; {
		at := p.file.Find(r, "?", ":")
		switch {
		case at >= r.End || open == 0 && p.file.Is(at, ":"):
			return at
		case p.file.Is(at, "?"):
			open++
		default:
			open--
		}
		r.Start = at + 1
	}
}

func (p *parser) expressions(clause *Clause, rule clauseRule, r token.Range) bool {
	for _, part := range p.file.Split(r) {
		argument := Argument{Expression: part}
		if len(rule.words) > 0 {
			argument.Keyword = rule.words[0]
		}
		if part.End > part.Start+1 && p.file.Is(part.Start+1, ":") {
			if argument.Keyword = p.file.Text(part.Start); !slices.Contains(rule.words, argument.Keyword) {
				p.List.Add(p.Unknown(part.Start, "OpenACC '"+clause.Name+"' clause has no argument", rule.words))
				return false
			}
			argument.Expression.Start += 2
		}
		argument.Asterisk = p.file.Spell(argument.Expression) == "*"
		switch {
		case argument.Expression.Empty() || argument.Asterisk && (rule.asterisk == "" || argument.Keyword != rule.asterisk):
			return p.fail(argument.Expression.Start, "expected an expression in '%s'", clause.Name)
		case rule.most > 0 && len(clause.Arguments) == rule.most:
			return p.fail(part.Start, "too many arguments to '%s', which takes at most %d", clause.Name, rule.most)
		case clause.Name == "gang" && clause.Argument(argument.Keyword) != nil:
			return p.fail(part.Start, "OpenACC 'gang' clause may have only one '%s' argument", argument.Keyword)
		}
		clause.Arguments = append(clause.Arguments, argument)
	}
	return true
}

// waitList reads "[devnum: expression :] [queues:] expressions".
func (p *parser) waitList(clause *Clause, r token.Range) bool {
	if p.file.Is(r.Start, "devnum") && p.file.Is(r.Start+1, ":") {
		r.Start += 2
		colon := p.separatingColon(r)
		if colon == r.End || colon == r.Start {
			return p.fail(colon, "expected 'devnum: number : queues' in 'wait'")
		}
		clause.Arguments = append(clause.Arguments, Argument{Keyword: "devnum", Expression: token.Range{Start: r.Start, End: colon}})
		r.Start = colon + 1
	}
	if r.Empty() {
		return p.fail(r.Start, "expected a queue in 'wait'")
	}
	return p.expressions(clause, clauseRule{words: []string{"queues"}}, r)
}

func (p *parser) deviceList(clause *Clause, r token.Range) bool {
	if p.file.Spell(r) == "*" {
		clause.Devices = AnyDevice
		return true
	}
	for _, part := range p.file.Split(r) {
		if part.End != part.Start+1 || p.file.Kind(part.Start) != token.Identifier && !p.file.Is(part.Start, "default") {
			return p.fail(part.Start, "expected a list of device names, or '*' alone, in 'device_type'")
		}
		name := strings.TrimPrefix(strings.ToLower(p.file.Text(part.Start)), "acc_device_")
		kind, known := deviceTypes[name]
		switch {
		case name == "default":
			kind = device.Other
			if p.directive.Kind == Init || p.directive.Kind == Shutdown || p.directive.Kind == Set {
				kind = 0
			}
		case !known:
			kind = device.Other
			d := p.Unknown(part.Start, "unknown device type", slices.Collect(maps.Keys(deviceTypes)))
			p.Warnf(part.Start, "acc-unknown-device-type", "%s", d.Message)
		}
		clause.Devices |= kind
		clause.Arguments = append(clause.Arguments, Argument{Keyword: name, Expression: part})
	}
	return true
}
