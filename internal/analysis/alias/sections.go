package alias

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A clause such as private(p[0:n]) makes a copy of the pointer p, and aims it at a copy of the elements. With
// private(p[0:n][0:m]) the rows are copies too. What the innermost elements point to is not.

// SectionBehind returns the private section whose storage a loaded pointer starts out aimed at, or nil.
func SectionBehind(pointer ir.Value) *ir.Private {
	private, ok := flow.Origin(pointer).(*ir.Private)
	if !ok || !private.IsSectionOfPointer() {
		return nil
	}
	if loads := loadsTo(pointer); loads == 0 || loads > pointerLevels(private) {
		return nil
	}
	return private
}

// StaysInSection reports whether a pointer surely leads into a private section, since nothing aims it elsewhere.
func (a *Analysis) StaysInSection(pointer ir.Value) bool {
	private := SectionBehind(pointer)
	return private != nil && !a.mayRedirect(private, loadsTo(pointer))
}

// loadsTo counts the loads between a pointer and its origin.
func loadsTo(pointer ir.Value) int {
	if load, ok := flow.Root(pointer).(*ir.Load); ok {
		return 1 + loadsTo(load.Address)
	}
	return 0
}

// pointerLevels counts the bounds of a section that index a pointer's target.
func pointerLevels(private *ir.Private) (levels int) {
	t := private.Var.Type().Elem
	for range private.Bounds {
		if t.Kind == ir.PointerKind {
			levels++
		}
		t = t.Elem
	}
	return levels
}

// mayRedirect reports whether anything may write the pointers at an address, or those behind them, to some depth.
func (a *Analysis) mayRedirect(address ir.Value, levels int) bool {
	if levels == 0 {
		return false
	}
	return a.Uses.Through(address).Writes || slices.ContainsFunc(a.Uses[address], func(user ir.Op) bool {
		if ir.Is[*ir.Load](user) {
			return a.mayRedirect(user, levels-1)
		}
		return flow.Base(user) == address && a.mayRedirect(user, levels)
	})
}
