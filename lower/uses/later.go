package uses

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Which of the host's scalars are live after a construct, as far as their mentions tell.

// LaterUse says whether what a construct leaves in a variable may be read.
func (m *Mentions) LaterUse(variable *ir.Variable, site *syntax.Site) ir.LaterUse {
	later := m.from(variable, m.firstAfter(variable, site))
	readsConstructsValue := func(x mention) bool {
		return x.isRead && (x.assigned.Empty() || x.assigned.Contains(site.Pragma))
	}
	isOutOfSight := variable.IsStatic || variable.Escapes || m.hasJumps
	isMentionedEarlier := len(later) > 0 && later[0].at < site.Pragma
	nextRead := m.NextRead(variable, site)
	isRead := m.isInOuterClause(variable, site) || slices.ContainsFunc(later, readsConstructsValue)
	return ir.LaterUse{
		IsPossible:  isOutOfSight || isRead,
		NextRead:    nextRead,
		MayBeReused: isOutOfSight || isMentionedEarlier || nextRead == 0,
	}
}

// firstAfter returns the first token that may run after a construct, within the life of a variable.
func (m *Mentions) firstAfter(variable *ir.Variable, site *syntax.Site) token.Pos {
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
func (m *Mentions) isInOuterClause(variable *ir.Variable, site *syntax.Site) bool {
	for outer := site.Parent; outer != nil; outer = outer.Parent {
		if next := m.from(variable, outer.Pragma); len(next) > 0 && next[0].at == outer.Pragma {
			return true
		}
	}
	return false
}

// from returns the mentions of a variable's name from a token on.
func (m *Mentions) from(variable *ir.Variable, start token.Pos) []mention {
	all := m.byName[variable.Name]
	i, _ := slices.BinarySearchFunc(all, start, func(x mention, at token.Pos) int { return int(x.at - at) })
	return all[i:]
}

// NextRead returns the first mention of a variable after a construct if that reads it, or else 0.
func (m *Mentions) NextRead(variable *ir.Variable, site *syntax.Site) token.Pos {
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
func (m *Mentions) usesValue(at token.Pos) bool {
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

// IsOnlyIndexed reports whether a pointer to numbers is only ever used to reach one of them.
func (m *Mentions) IsOnlyIndexed(variable *ir.Variable, taken AddressesTaken) bool {
	isOtherUse := func(x mention) bool {
		isSubscript := m.file.Is(x.at+1, "[") && !slices.Contains(taken[variable.Name], x.at)
		return !isSubscript && m.file.Kind(x.at) != token.Directive
	}
	pointsToNumbers := variable.Type.IsDataPointer() && variable.Type.Elem.IsArithmetic()
	return pointsToNumbers && !slices.ContainsFunc(m.byName[variable.Name], isOtherUse)
}

// IsReassigned reports whether a variable may be given a value that does not derive from its old one.
func (m *Mentions) IsReassigned(variable *ir.Variable) bool { return m.reassigned[variable.Name] }
