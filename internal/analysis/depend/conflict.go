package depend

import "accgo/internal/ir"

// Conflict is why a loop's iterations cannot be shown independent.
type Conflict struct {
	Kind ConflictKind
	// Write and Other are the two accesses. An obstacle has only the first.
	Write, Other Mention
	// AreNeighbours says that each iteration surely reads the element that the one before or after it writes.
	AreNeighbours bool
}

// ConflictKind says what is in doubt.
type ConflictKind uint8

const (
	// SameElement is two subscripts that may be equal.
	SameElement ConflictKind = iota
	// Overlap is two pointers whose ranges cannot be worked out.
	Overlap
	// Obstacle is an op whose effects are not known.
	Obstacle
	// TooLarge is a nest beyond the limits of the analysis.
	TooLarge
)

// Mention is an access as a message shows it.
type Mention struct {
	Op     ir.Op
	Name   string
	Writes bool
	// IsObject says that the name is an array's or a struct's, and not a pointer's.
	IsObject bool
	// IsScalar says that it is that of one number or pointer.
	IsScalar bool
	// LacksRestrict is as in alias.Analysis.
	LacksRestrict bool
}

func (n *Nest) mention(a *access) Mention {
	m := Mention{Op: a.op, Name: n.nameOf(a.place), Writes: a.Writes, IsObject: isObject(a.place)}
	if member := n.memberOfObject(a); member != nil {
		m.Name, m.IsObject, m.IsScalar = n.spell(member), true, member.Type().Elem.IsScalar()
	}
	m.LacksRestrict = n.Aliases.LacksRestrict(a.Reference)
	if a.call != nil {
		m.Op = a.call
	}
	return m
}

func (n *Nest) conflict(kind ConflictKind, write, other *access) *Conflict {
	return &Conflict{Kind: kind, Write: n.mention(write), Other: n.mention(other)}
}
