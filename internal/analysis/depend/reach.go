package depend

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/ir"
)

// Which accesses may be of a local variable, when pointers lead to it.

// targets returns the places that an address may be derived from. It looks through choices between pointers, and
// through all that is ever stored in a local pointer variable.
func (n *Nest) targets(p place) (found []place) {
	seen := map[ir.Value]bool{}
	for pending := []place{p}; len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		sources, isComplete := n.Aliases.Sources(next.pointer())
		if !isComplete {
			found = append(found, next)
		}
		for _, source := range sources {
			if !seen[source] {
				seen[source] = true
				pending = append(pending, n.place(source))
			}
		}
	}
	return found
}

// isLost reports whether the address of a variable goes where targets does not follow it.
func (n *Nest) isLost(variable ir.Value) bool {
	return slices.ContainsFunc(n.escapes, func(escape *access) bool {
		return !n.Aliases.IsFollowed(escape.op) && n.mayReach(escape, variable, false)
	})
}

// mayReach reports whether an access may be of a variable. If that is lost, any pointer that device code makes may
// lead to it.
func (n *Nest) mayReach(a *access, variable ir.Value, isLost bool) bool {
	if isSection(variable) && a.Address == variable {
		// This is of the pointer, and not of the elements.
		return false
	}
	return slices.ContainsFunc(n.targets(a.place), func(p place) bool {
		if isWithin(p, variable) {
			return true
		}
		_, isOfHost := p.pointer().(*ir.DevicePointer)
		if !isLost || isOfHost || isObject(p) {
			return false
		}
		return isSection(variable) || n.Aliases.Relate(a.Reference, alias.Bytes(variable, nil, true)) != alias.Apart
	})
}

func isSection(variable ir.Value) bool {
	private, ok := variable.(*ir.Private)
	return ok && private.IsSectionOfPointer()
}

// isWithin reports whether a place is in a variable, or in a private section if its pointers are as they were made.
func isWithin(p place, variable ir.Value) bool {
	section := alias.SectionBehind(p.pointer())
	return p.pointer() == variable || section != nil && ir.Value(section) == variable
}

func (n *Nest) isSurelyWithin(p place, variable ir.Value) bool {
	return p.pointer() == variable || isWithin(p, variable) && n.Aliases.StaysInSection(p.pointer())
}
