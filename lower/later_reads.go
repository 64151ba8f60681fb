package lower

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Which of the host's scalars are live after a construct, as far as their mentions tell.

// noteLaterUses tells a construct which of the host's scalars matter after it.
func (f *function) noteLaterUses(compute *ir.Compute, site *syntax.Site) {
	mentions := f.mentionsAround(site)
	compute.LaterUses = map[*ir.Variable]ir.LaterUse{}
	for _, v := range compute.Body.Free() {
		host, ok := v.(*ir.HostVariable)
		if !ok || !host.Variable.Type.IsScalar() || host.Variable.At == 0 {
			continue
		}
		variable := host.Variable
		compute.LaterUses[variable] = mentions.laterUse(variable, site)
		declaration := f.declarations[variable]
		isParameter := declaration != nil && declaration.IsParameter
		variable.IsKeptParameter = isParameter && !variable.Escapes && !mentions.reassigned[variable.Name]
		variable.IsOnlyIndexed = variable.IsKeptParameter && mentions.isOnlyIndexed(variable, f.taken())
	}
}

func (f *function) mentionsAround(site *syntax.Site) *mentions {
	if f.mentions == nil {
		body := site.Function.Declarator.Declaration.Body
		f.mentions = findMentions(f.file, body, f.openMPIn(body))
	}
	return f.mentions
}

func (m *mentions) statementEnd(p token.Pos) token.Pos {
	return syntax.StatementEnd(m.file, token.Range{Start: p, End: m.file.Code.End})
}

// laterUse says whether what a construct leaves in a variable may be read.
func (m *mentions) laterUse(variable *ir.Variable, site *syntax.Site) ir.LaterUse {
	later := m.from(variable, m.firstAfter(variable, site))
	readsConstructsValue := func(x mention) bool {
		return x.isRead && (x.assigned.Empty() || x.assigned.Contains(site.Pragma))
	}
	isOutOfSight := variable.IsStatic || variable.Escapes || m.hasJumps
	isMentionedEarlier := len(later) > 0 && later[0].at < site.Pragma
	nextRead := m.nextRead(variable, site)
	return ir.LaterUse{
		IsPossible:  isOutOfSight || m.isInOuterClause(variable, site) || slices.ContainsFunc(later, readsConstructsValue),
		NextRead:    nextRead,
		MayBeReused: isOutOfSight || isMentionedEarlier || nextRead == 0,
	}
}

// firstAfter returns the first token that may run after a construct, within the life of a variable.
func (m *mentions) firstAfter(variable *ir.Variable, site *syntax.Site) token.Pos {
	if m.hasOpenMP {
		return variable.At + 1
	}
	for _, loop := range m.loops {
		if loop.Contains(site.Pragma) {
			return max(loop.Start, variable.At+1)
		}
	}
	return site.Statement.End
}

// isInOuterClause reports whether an enclosing construct names a variable, and so may copy it at its end.
func (m *mentions) isInOuterClause(variable *ir.Variable, site *syntax.Site) bool {
	for outer := site.Parent; outer != nil; outer = outer.Parent {
		if next := m.from(variable, outer.Pragma); len(next) > 0 && next[0].at == outer.Pragma {
			return true
		}
	}
	return false
}

// from returns the mentions of a variable's name from a token on.
func (m *mentions) from(variable *ir.Variable, start token.Pos) []mention {
	all := m.byName[variable.Name]
	i, _ := slices.BinarySearchFunc(all, start, func(x mention, at token.Pos) int { return int(x.at - at) })
	return all[i:]
}

// nextRead returns the first mention of a variable after a construct if that reads it, or else 0.
func (m *mentions) nextRead(variable *ir.Variable, site *syntax.Site) token.Pos {
	later := m.from(variable, site.Statement.End)
	if len(later) == 0 || !later[0].isRead {
		return 0
	}
	at := later[0].at
	if m.file.Kind(at) == token.Directive || !m.usesValue(at) || !namesVariable(variable, site, at) {
		return 0
	}
	return at
}

// usesValue reports whether a mention needs more than an address or a type.
func (m *mentions) usesValue(at token.Pos) bool {
	isInTypeOperator := m.file.Is(at-1, "(") && m.file.Is(at-2, "sizeof", "typeof")
	return !m.file.Is(at-1, "&", "sizeof") && !isInTypeOperator
}

// namesVariable reports whether a token after a site still names a variable that is visible at the site.
func namesVariable(variable *ir.Variable, site *syntax.Site, at token.Pos) bool {
	for scope := site.Scope; scope != nil; scope = scope.Parent {
		if scope.Range.Contains(at) {
			declarator := scope.Lookup(variable.Name, at+1)
			return declarator != nil && declarator.At == variable.At && !scope.IsHidden(variable.Name, at)
		}
	}
	return false
}

// isOnlyIndexed reports whether a pointer to numbers is only ever used to reach one of them.
func (m *mentions) isOnlyIndexed(variable *ir.Variable, taken addressesTaken) bool {
	isOtherUse := func(x mention) bool {
		isSubscript := m.file.Is(x.at+1, "[") && !slices.Contains(taken[variable.Name], x.at)
		return !isSubscript && m.file.Kind(x.at) != token.Directive
	}
	pointsToNumbers := variable.Type.IsDataPointer() && variable.Type.Elem.IsArithmetic()
	return pointsToNumbers && !slices.ContainsFunc(m.byName[variable.Name], isOtherUse)
}
