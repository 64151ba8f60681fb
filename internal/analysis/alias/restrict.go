package alias

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Only pointers that the host declares count as restrict here. One that device code declares, as a routine's
// parameter is, makes its promise anew in each iteration or call, and so says nothing of two of them.

// pointerVariable returns the host's pointer variable that a root is the value of, or nil.
func (a *Analysis) pointerVariable(root ir.Value) *ir.Variable {
	switch o := root.(type) {
	case *ir.DevicePointer:
		if !o.IsObject {
			return o.Variable
		}
	case *ir.Load:
		// Two variables that a construct swaps hold the same value at different times.
		if hostObject(o.Address) != nil && !a.Uses.Through(o.Address).Writes {
			return hostObject(o.Address)
		}
	}
	return nil
}

// rowsOf identifies the pointers in a table, which the root of its address leads to.
type rowsOf struct{ table *ir.Variable }

// restriction identifies the restrict pointer that a root is the value of: a variable, a member or the rows
// of a table. It is nil for any other pointer.
func (a *Analysis) restriction(root ir.Value) any {
	if variable := a.pointerVariable(root); variable != nil {
		if a.safePointers || variable.Type.Is(ir.Restrict) {
			return variable
		}
		return nil
	}
	load, ok := root.(*ir.Load)
	if !ok || !a.safePointers && !load.Address.Type().Elem.Is(ir.Restrict) {
		return nil
	}
	origin := flow.Origin(load.Address)
	if flow.IsLocal(origin) || flow.VariableAt(origin) == nil || flow.IsObject(load.Address) {
		return nil
	}
	if field, ok := load.Address.(*ir.GetMember); ok {
		return member{field.Base.Type().Elem.Record, field.Index}
	}
	return rowsOf{flow.VariableAt(origin)}
}

// IsRestrict reports whether a reference goes through a restrict pointer. The rows of a table of these do not overlap.
func (a *Analysis) IsRestrict(r Reference) bool { return a.restriction(r.root()) != nil }

// isRestrictedFrom reports whether one root is a restrict pointer, which the other cannot have been made from.
func (a *Analysis) isRestrictedFrom(root, other ir.Value) bool {
	own := a.restriction(root)
	if own == nil {
		return false
	}
	if others := a.restriction(other); others != nil {
		return !mayBeSamePointer(own, others, a.safePointers)
	}
	if load, ok := root.(*ir.Load); ok && flow.Root(load.Address) == other {
		// The other leads to where the pointer is kept.
		return true
	}
	variable, _ := own.(*ir.Variable)
	if variable == nil || variable.IsStatic {
		// The promise of a global or a member spans code that is not in sight.
		return a.safePointers && flow.IsObject(other) && !flow.IsLocal(other)
	}
	if hostObject(other) != nil || variable.IsOnlyIndexed {
		return true
	}
	// A parameter had its value before the block of a local or of another parameter began.
	otherVariable := a.pointerVariable(other)
	return otherVariable != nil && otherVariable.IsKeptParameter
}

func mayBeSamePointer(x, y any, safePointers bool) bool {
	// Two tables may have slots in common.
	first, isFirstRow := x.(rowsOf)
	second, isSecondRow := y.(rowsOf)
	return x == y || isFirstRow && isSecondRow && !safePointers && first.mayShareSlots(second)
}

func (r rowsOf) mayShareSlots(other rowsOf) bool {
	isOwnStorage := func(table *ir.Variable) bool { return table.Type.Kind == ir.ArrayKind }
	return !isOwnStorage(r.table) || !isOwnStorage(other.table)
}
