package lower

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// mentions is where a host function names each identifier. Host code is never parsed, so what is
// known of its data flow comes from its tokens, and errs towards a value being needed.
type mentions struct {
	file *token.File
	// byName is in source order.
	byName map[string][]mention
	// loops is the outermost loop statements.
	loops   []token.Range
	hasGoto bool
	// hasOpenMP says that the function's statements need not run in their order.
	hasOpenMP bool
}

type mention struct {
	// at is the token, or the directive that has it.
	at     token.Pos
	isRead bool
	// assigned is where the last assignment that surely comes before a read holds, or is empty.
	assigned token.Range
}

// returnsTwice is the functions that come back to code which has already run.
var returnsTwice = []string{"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "__builtin_setjmp", "getcontext", "swapcontext"}

func findMentions(file *token.File, body token.Range, openMP []openMPPragma) *mentions {
	m := &mentions{file: file, byName: map[string][]mention{}, hasOpenMP: len(openMP) > 0}
	assignments := map[string][]token.Range{}
	note := func(name string, at token.Pos, isRead bool) {
		assignments[name] = slices.DeleteFunc(assignments[name], func(r token.Range) bool { return r.End <= at })
		found := mention{at: at, isRead: isRead}
		for _, r := range assignments[name] {
			if r.Contains(at) {
				found.assigned = r
			}
		}
		m.byName[name] = append(m.byName[name], found)
	}
	var brackets []token.Pos
	for p := body.Start; p < body.End; p++ {
		for len(brackets) > 0 && file.Closer(brackets[len(brackets)-1]) < p {
			brackets = brackets[:len(brackets)-1]
		}
		for ; len(openMP) > 0 && openMP[0].before == p; openMP = openMP[1:] {
			for clause, words := range openMP[0].clauses {
				for _, word := range words {
					if clause != "private" {
						note(word, p, true)
					}
				}
			}
		}
		switch name := file.Text(p); {
		case file.Closer(p) > p:
			brackets = append(brackets, p)
		case file.Kind(p) == token.Directive:
			for word := range m.directiveNames(file.Directives[p]) {
				note(word, p, true)
			}
		case file.Is(p, "case", "default"):
			clear(assignments)
		case file.Is(p, "goto") || file.Is(p, returnsTwice...):
			m.hasGoto = true
		case file.Is(p, "for", "while", "do") && (len(m.loops) == 0 || !m.loops[len(m.loops)-1].Contains(p)):
			m.loops = append(m.loops, token.Range{Start: p, End: m.statementEnd(p)})
		case file.NamesEntity(p):
			isAssigned := file.Is(p+1, "=") && !file.Is(p-1, "*")
			if note(name, p, !isAssigned); isAssigned && len(brackets) > 0 {
				assignments[name] = append(assignments[name], m.reach(p, brackets[len(brackets)-1]))
			}
		}
	}
	return m
}

// directiveNames returns the identifiers of a directive, but for those that it only makes private.
func (m *mentions) directiveNames(r token.Range) map[string]bool {
	names := map[string]bool{}
	for p := r.Start; p < r.End; p++ {
		if m.file.Is(p, "private") && m.file.Is(p+1, "(") && !slices.ContainsFunc(m.file.Split(m.file.Inside(p+1)), func(v token.Range) bool { return v.End > v.Start+1 }) {
			p = m.file.Skip(p+1) - 1
		} else if m.file.NamesEntity(p) {
			names[m.file.Text(p)] = true
		}
	}
	return names
}

// reach returns the code that can only be entered through the assignment to the name at p.
func (m *mentions) reach(p, bracket token.Pos) token.Range {
	end := m.file.Find(token.Range{Start: p, End: m.file.Closer(bracket)}, ";", ",")
	switch {
	case m.file.Is(bracket, "{") && m.file.Is(p-1, "{", "}", ";"):
		return token.Range{Start: end, End: m.file.Closer(bracket)}
	case p == bracket+1 && m.file.Is(bracket-1, "for"):
		return token.Range{Start: end, End: m.statementEnd(bracket - 1)}
	}
	return token.Range{}
}

func (m *mentions) statementEnd(p token.Pos) token.Pos {
	return syntax.StatementEnd(m.file, token.Range{Start: p, End: m.file.Code.End})
}

// laterUse says whether what a construct leaves in a variable may be read.
func (m *mentions) laterUse(variable *ir.Variable, site *syntax.Site) (use ir.LaterUse) {
	again := site.Statement.End
	for _, loop := range m.loops {
		if loop.Contains(site.Pragma) && variable.At < loop.Start {
			again = loop.Start
		} else if loop.Contains(site.Pragma) {
			again = variable.At + 1
		}
	}
	if m.hasOpenMP {
		again = variable.At + 1
	}
	from := func(start token.Pos) []mention { return m.from(variable, start) }
	// The end of an enclosing data construct copies what its directive names.
	isInOuterClause := false
	for outer := site.Parent; outer != nil; outer = outer.Parent {
		isInOuterClause = isInOuterClause || len(from(outer.Pragma)) > 0 && from(outer.Pragma)[0].at == outer.Pragma
	}
	isOutOfSight := variable.IsStatic || variable.Escapes || m.hasGoto
	use.IsPossible = isOutOfSight || isInOuterClause || slices.ContainsFunc(from(again), func(x mention) bool {
		return x.isRead && (x.assigned.Empty() || x.assigned.Contains(site.Pragma))
	})
	use.NextRead = m.nextRead(variable, site)
	isMentionedEarlier := len(from(again)) > 0 && from(again)[0].at < site.Pragma
	use.MayBeReused = isOutOfSight || isMentionedEarlier || use.NextRead == 0
	return use
}

func (m *mentions) from(variable *ir.Variable, start token.Pos) []mention {
	all := m.byName[variable.Name]
	i, _ := slices.BinarySearchFunc(all, start, func(x mention, at token.Pos) int { return int(x.at - at) })
	return all[i:]
}

// nextRead returns the first mention of a variable after a construct if that reads it, or else 0.
func (m *mentions) nextRead(variable *ir.Variable, site *syntax.Site) token.Pos {
	next := m.from(variable, site.Statement.End)
	if len(next) > 0 && next[0].isRead && m.file.Kind(next[0].at) != token.Directive && m.isStill(variable, site, next[0].at) {
		return next[0].at
	}
	return 0
}

// isStill reports whether a later token names the variable that it names at a site, and uses its value.
func (m *mentions) isStill(variable *ir.Variable, site *syntax.Site, at token.Pos) bool {
	for scope := site.Scope; scope != nil; scope = scope.Parent {
		if scope.Range.Contains(at) {
			declarator := scope.Lookup(variable.Name, at+1)
			return declarator != nil && declarator.At == variable.At && !scope.IsHidden(variable.Name, at) &&
				!m.file.Is(at-1, "&", "sizeof") && !(m.file.Is(at-1, "(") && m.file.Is(at-2, "sizeof", "typeof"))
		}
	}
	return false
}

// isAssigned reports whether a variable may be given a new value anywhere.
func (m *mentions) isAssigned(variable *ir.Variable) bool {
	return variable.Escapes || slices.ContainsFunc(m.byName[variable.Name], func(x mention) bool {
		next := x.at + 1
		for m.file.Is(next, ")") {
			next++
		}
		return m.file.Is(next, "=")
	})
}

// isOnlyIndexed reports whether a pointer to numbers is only ever used to reach one of them.
func (m *mentions) isOnlyIndexed(variable *ir.Variable) bool {
	return variable.Type.IsDataPointer() && variable.Type.Elem.IsArithmetic() && !slices.ContainsFunc(m.byName[variable.Name], func(x mention) bool {
		return m.file.Kind(x.at) != token.Directive && (!m.file.Is(x.at+1, "[") || followsAmpersand(m.file, x.at))
	})
}

func (f *function) mentionsAround(site *syntax.Site) *mentions {
	if f.mentions == nil {
		body := site.Function.Declarator.Declaration.Body
		f.mentions = findMentions(f.file, body, f.openMPIn(body))
	}
	return f.mentions
}

// noteLaterUses tells a construct which of the host's scalars matter after it.
func (f *function) noteLaterUses(compute *ir.Compute, site *syntax.Site) {
	mentions := f.mentionsAround(site)
	compute.LaterUses = map[*ir.Variable]ir.LaterUse{}
	for _, v := range compute.Body.Free() {
		host, ok := v.(*ir.HostVariable)
		if !ok || !host.Variable.Type.IsScalar() || host.Variable.At == 0 {
			continue
		}
		compute.LaterUses[host.Variable] = mentions.laterUse(host.Variable, site)
		declaration := f.declarations[host.Variable]
		host.Variable.IsKeptParameter = declaration != nil && declaration.IsParameter && !mentions.isAssigned(host.Variable)
		host.Variable.IsOnlyIndexed = host.Variable.IsKeptParameter && mentions.isOnlyIndexed(host.Variable)
	}
}
