package cparse

import (
	"maps"
	"slices"
	"strings"

	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/token"
)

// arguments reads what a clause has in its parentheses, and reports whether that is valid.
func (p *parser) arguments(clause *directive.Clause, r token.Range) bool {
	form := clause.Name.Rule().Form
	if form == directive.Bare {
		return p.fail(r.Start-1, "OpenACC '%s' clause takes no arguments", clause.Name)
	}
	if r.Empty() {
		return p.fail(r.Start, "expected an argument in the parentheses of '%s'", clause.Spelling)
	}
	switch form {
	case directive.VariableList:
		return p.variableList(clause, r)
	case directive.ReductionList:
		return p.reductionList(clause, r)
	case directive.WaitList:
		return p.waitList(clause, r)
	case directive.DefaultWord:
		return p.defaultWord(clause, r)
	case directive.DeviceList:
		return p.deviceList(clause, r)
	case directive.BindName:
		return p.bindName(clause, r)
	}
	return p.expressions(clause, r)
}

// variableList reads "[modifiers :] variables".
func (p *parser) variableList(clause *directive.Clause, r token.Range) bool {
	colon := p.file.Find(r, ":")
	if colon == r.End {
		return p.variables(clause, r)
	}
	known := clause.Name.Rule().Modifiers
	for _, word := range p.file.Split(token.Range{Start: r.Start, End: colon}) {
		modifier := p.file.Spell(word)
		if !slices.Contains(known, modifier) {
			return p.unknown(word.Start, "OpenACC '"+string(clause.Name)+"' clause has no modifier", known)
		}
		clause.Modifiers |= ir.ModifiersNamed(modifier)
	}
	return p.variables(clause, token.Range{Start: colon + 1, End: r.End})
}

var reductionOperators = []ir.Operator{
	ir.Add, ir.Mul, ir.Max, ir.Min, ir.And, ir.Or, ir.Xor, ir.LogicalAnd, ir.LogicalOr, ir.Sub,
}

func (p *parser) reductionList(clause *directive.Clause, r token.Range) bool {
	if !p.file.Is(r.Start+1, ":") {
		return p.fail(r.Start, "expected an operator and ':' in 'reduction', as in 'reduction(+:sum)'")
	}
	clause.Operator = ir.Operator(p.file.Text(r.Start))
	if !slices.Contains(reductionOperators, clause.Operator) {
		return p.unknown(r.Start, "invalid reduction operator", asStrings(reductionOperators))
	}
	if clause.Operator == ir.Sub {
		clause.Operator = ir.Add // Partial differences add up.
	}
	return p.variables(clause, token.Range{Start: r.Start + 2, End: r.End})
}

func (p *parser) defaultWord(clause *directive.Clause, r token.Range) bool {
	switch p.file.Spell(r) {
	case "none":
		clause.Default = ir.DefaultNone
	case "present":
		clause.Default = ir.DefaultPresent
	default:
		return p.unknown(r.Start, "'default' takes 'none' or 'present', not", []string{"none", "present"})
	}
	return true
}

func (p *parser) bindName(clause *directive.Clause, r token.Range) bool {
	isString := r.End == r.Start+1 && p.file.Kind(r.Start) == token.String
	if !isString && !p.isName(r) {
		return p.fail(r.Start, "expected a function name or a string in 'bind'")
	}
	clause.Arguments = []directive.Argument{{Expression: r}}
	return true
}

func (p *parser) expressions(clause *directive.Clause, r token.Range) bool {
	for _, part := range p.file.Split(r) {
		if !p.expression(clause, part) {
			return false
		}
	}
	return true
}

// expression reads "[keyword :] expression", or an asterisk in the expression's place.
func (p *parser) expression(clause *directive.Clause, r token.Range) bool {
	rule := clause.Name.Rule()
	argument := directive.Argument{Expression: r}
	if len(rule.Keywords) > 0 {
		argument.Keyword = rule.Keywords[0]
	}
	if r.End > r.Start+1 && p.file.Is(r.Start+1, ":") {
		argument.Keyword = directive.Keyword(p.file.Text(r.Start))
		argument.Expression.Start += 2
		if !slices.Contains(rule.Keywords, argument.Keyword) {
			what := "OpenACC '" + string(clause.Name) + "' clause has no argument"
			return p.unknown(r.Start, what, asStrings(rule.Keywords))
		}
	}
	argument.Asterisk = p.file.Spell(argument.Expression) == "*"
	mayBeAsterisk := rule.Asterisk != directive.NoKeyword && argument.Keyword == rule.Asterisk
	switch {
	case argument.Expression.Empty() || argument.Asterisk && !mayBeAsterisk:
		return p.fail(argument.Expression.Start, "expected an expression in '%s'", clause.Name)
	case rule.MaxArguments > 0 && len(clause.Arguments) == rule.MaxArguments:
		return p.fail(r.Start, "too many arguments to '%s', which takes at most %d", clause.Name, rule.MaxArguments)
	case clause.Name == directive.GangClause && clause.HasArgument(argument.Keyword):
		return p.fail(r.Start, "OpenACC 'gang' clause may have only one '%s' argument", argument.Keyword)
	}
	clause.Arguments = append(clause.Arguments, argument)
	return true
}

func (p *parser) waitList(clause *directive.Clause, r token.Range) bool {
	if p.file.Is(r.Start, string(directive.DevNum)) && p.file.Is(r.Start+1, ":") {
		r.Start += 2
		colon := p.separatingColon(r)
		if colon == r.End || colon == r.Start {
			return p.fail(colon, "expected 'devnum: number : queues' in 'wait'")
		}
		number := token.Range{Start: r.Start, End: colon}
		clause.Arguments = append(clause.Arguments, directive.Argument{Keyword: directive.DevNum, Expression: number})
		r.Start = colon + 1
	}
	if r.Empty() {
		return p.fail(r.Start, "expected a queue in 'wait'")
	}
	return p.expressions(clause, r)
}

func (p *parser) deviceList(clause *directive.Clause, r token.Range) bool {
	if p.file.Spell(r) == "*" {
		clause.Devices = directive.AnyDevice
		return true
	}
	for _, part := range p.file.Split(r) {
		isName := p.file.Kind(part.Start) == token.Identifier || p.file.Is(part.Start, "default")
		if part.End != part.Start+1 || !isName {
			return p.fail(part.Start, "expected a list of device names, or '*' alone, in 'device_type'")
		}
		name := strings.TrimPrefix(strings.ToLower(p.file.Text(part.Start)), "acc_device_")
		clause.Devices |= p.deviceKind(name, part.Start)
		clause.DeviceNames = append(clause.DeviceNames, name)
	}
	return true
}

// deviceKind returns 0 where "default" means the default device.
func (p *parser) deviceKind(name string, at token.Pos) device.Kind {
	kind, isKnown := directive.DeviceTypes[name]
	switch {
	case isKnown:
		return kind
	case name != "default":
		d := p.Unknown(at, "unknown device type", slices.Collect(maps.Keys(directive.DeviceTypes)))
		p.Warnf(at, "acc-unknown-device-type", "%s", d.Message)
	case directive.SelectsDevices(p.directive.Kind):
		return 0
	}
	return device.Other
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
