package cparse

import (
	"accgo/internal/directive"
	"accgo/internal/token"
)

const (
	// maxSteps limits the members, subscripts and sections of one variable in a clause.
	maxSteps = 32
	// maxSpelling bounds the recursion through parentheses.
	maxSpelling = 4096

	expectedVariable = "expected a variable, a member, an element or a section in '%s'"
)

// variables reads a list. A variable with an error is left out, and the clause is kept.
func (p *parser) variables(clause *directive.Clause, r token.Range) bool {
	if r.Empty() {
		return p.fail(r.Start, "expected a variable in '%s'", clause.Name)
	}
	for _, part := range p.file.Split(r) {
		v, ok := p.variable(clause, part)
		if !ok {
			continue
		}
		if p.lengthSubscript != 0 {
			p.readAsLengths(clause, &v)
		}
		clause.Variables = append(clause.Variables, v)
	}
	return true
}

func (p *parser) variable(clause *directive.Clause, r token.Range) (directive.Variable, bool) {
	text := p.file.Spell(r)
	v, at, ok := p.primary(clause, r, len(text) < maxSpelling)
	v.Range = r
	v.Text = text
	for ok && at < r.End {
		at, ok = p.step(clause, &v, at)
	}
	return v, ok
}

// primary reads a name, or a variable after "*" or in parentheses, and returns what follows it.
func (p *parser) primary(clause *directive.Clause, r token.Range, mayNest bool) (directive.Variable, token.Pos, bool) {
	switch {
	case r.Empty():
	case p.file.Is(r.Start, "*") && mayNest:
		v, ok := p.variable(clause, token.Range{Start: r.Start + 1, End: r.End})
		v.Steps = append(v.Steps, directive.Step{At: r.Start})
		return v, r.End, ok
	case p.file.Is(r.Start, "(") && p.file.Closer(r.Start) != 0 && mayNest:
		v, ok := p.variable(clause, p.file.Inside(r.Start))
		return v, p.file.Skip(r.Start), ok
	case p.nameEnd(r) > r.Start:
		name := token.Range{Start: r.Start, End: p.nameEnd(r)}
		return directive.Variable{Name: name}, name.End, true
	}
	return directive.Variable{}, r.End, p.fail(r.Start, expectedVariable, clause.Name)
}

// nameEnd returns the end of the name at the start of r, or r.Start if there is none. In C++ it may be qualified, as
// ::space::table<int>::rows is.
func (p *parser) nameEnd(r token.Range) token.Pos {
	end, next := r.Start, r.Start
	if p.file.Is(next, "::") {
		next++
	}
	for next < r.End && p.file.Kind(next) == token.Identifier {
		end = max(next+1, p.file.SkipTemplateArguments(token.Range{Start: next + 1, End: r.End}))
		if !p.file.Is(end, "::") {
			break
		}
		next = end + 1
	}
	return end
}

// step adds the ".m", "->m", "[i]" or "[lower:length]" at a token to a variable, and returns what follows it.
func (p *parser) step(clause *directive.Clause, v *directive.Variable, at token.Pos) (next token.Pos, ok bool) {
	step := directive.Step{At: at, Arrow: p.file.Is(at, "->")}
	isMember := p.file.Is(at, ".", "->") && p.file.Kind(at+1) == token.Identifier
	switch {
	case isMember && !step.Arrow && p.file.Is(at+1, "data") && p.file.Is(at+2, "(") && p.file.Is(at+4, "["):
		// A section of a container is one of its elements anyway.
		return at + 4, true
	case isMember && v.HasSection():
		return at, p.fail(at, "a section cannot be followed by a member in '%s'", v.Text)
	case isMember:
		step.Member = at + 1
		next = at + 2
	case !p.file.Is(at, "[") || p.file.Closer(at) <= at+1:
		return at, p.fail(at, expectedVariable, clause.Name)
	case !p.subscript(&step, p.file.Inside(at)):
		return at, false
	default:
		next = p.file.Skip(at)
	}
	v.Steps = append(v.Steps, step)
	if len(v.Steps) > maxSteps {
		return next, p.fail(at, "more than %d subscripts and members in one variable", maxSteps)
	}
	return next, true
}

func (p *parser) subscript(step *directive.Step, inside token.Range) bool {
	colon := p.separatingColon(inside)
	step.IsSection = colon < inside.End
	step.Lower = token.Range{Start: inside.Start, End: colon}
	step.Length = token.Range{Start: colon + 1, End: inside.End}
	if stride := p.separatingColon(step.Length); stride < inside.End {
		return p.fail(stride, "a section has no stride: write '[lower:length]'")
	}
	if comma := p.file.Find(inside, ","); comma < inside.End {
		return p.fail(comma, "a section is written with ':', as in '[lower:length]'")
	}
	return true
}
