package alias

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Only pointers that the host declares count as restrict here. One that device code declares, as a routine's
// parameter is, makes its promise anew in each iteration or call, and so says nothing of two of them.

// restrictPointer is where a restrict pointer is kept. Exactly one field is set.
type restrictPointer struct {
	variable *ir.Variable
	// slot loads it from a member of a struct, or from an element of a table.
	slot *ir.Load
}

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

// isKeptParameter reports whether a root is the value that a parameter of the host's function had on entry.
func (a *Analysis) isKeptParameter(root ir.Value) bool {
	variable := a.pointerVariable(root)
	return variable != nil && variable.IsKeptParameter
}

// asRestrict returns the restrict pointer that a root is the value of, if it is one.
func (a *Analysis) asRestrict(root ir.Value) (pointer restrictPointer, ok bool) {
	if variable := a.pointerVariable(root); variable != nil {
		return restrictPointer{variable: variable}, a.safePointers || variable.Type.Is(ir.Restrict)
	}
	load, isLoad := root.(*ir.Load)
	if !isLoad || !a.safePointers && !load.Address.Type().Elem.Is(ir.Restrict) {
		return restrictPointer{}, false
	}
	origin := flow.Origin(load.Address)
	isOfHost := !flow.IsLocal(origin) && flow.VariableAt(origin) != nil
	return restrictPointer{slot: load}, isOfHost && !flow.IsObject(load.Address)
}

// IsRestrict reports whether a reference goes through a restrict pointer. The rows of a table of these do not overlap.
func (a *Analysis) IsRestrict(r Reference) bool {
	_, ok := a.asRestrict(r.root())
	return ok
}

// LacksRestrict reports whether a reference goes through a variable that would count as restrict if it were declared
// so, and is not. A global does not, since its promise says too little.
func (a *Analysis) LacksRestrict(r Reference) bool {
	variable := a.pointerVariable(r.root())
	return variable != nil && !variable.IsStatic && !variable.PointsToOne && variable.Length == nil && !a.IsRestrict(r)
}

// isRestrictedFrom reports whether one root is a restrict pointer, which the other cannot have been made from.
func (a *Analysis) isRestrictedFrom(root, other ir.Value) bool {
	own, ok := a.asRestrict(root)
	if !ok {
		return false
	}
	if others, ok := a.asRestrict(other); ok {
		return a.areDistinct(own, others)
	}
	if load, ok := root.(*ir.Load); ok && flow.Root(load.Address) == other {
		// The other leads to where the pointer is kept.
		return true
	}
	if own.variable == nil || own.variable.IsStatic {
		// The promise of a global or a member spans code that is not in sight.
		return a.safePointers && flow.IsObject(other) && !flow.IsLocal(other)
	}
	// A parameter had its value before the block of a local or of another parameter began.
	return hostObject(other) != nil || own.variable.IsOnlyIndexed || a.isKeptParameter(other)
}

// areDistinct reports whether two restrict pointers are surely not one pointer that is reached by two paths.
func (a *Analysis) areDistinct(x, y restrictPointer) bool {
	switch {
	case x.variable != nil && y.variable != nil:
		return x.variable != y.variable && !mayBeLinkedAsOne(x.variable, y.variable)
	case x.variable != nil:
		return a.safePointers || !a.mayLoadVariable(y.slot, x.variable)
	case y.variable != nil:
		return a.areDistinct(y, x)
	case a.safePointers:
		return !areNamedAlike(x.slot, y.slot)
	}
	return a.areDifferentSlots(Loaded(x.slot), Loaded(y.slot))
}

// mayLoadVariable reports whether a load that does not name one of the host's pointer variables may read it.
func (a *Analysis) mayLoadVariable(load *ir.Load, variable *ir.Variable) bool {
	slot := Loaded(load)
	root := slot.root()
	switch {
	case !variable.Escapes || slot.member.record != nil:
		return false
	case hostObject(root) != nil:
		return hostObject(root) == variable || mayBeLinkedAsOne(hostObject(root), variable)
	}
	return variable.IsStatic || !a.isKeptParameter(root)
}

// areNamedAlike reports whether two loads are of the same member of a struct, or from the same table.
func areNamedAlike(x, y *ir.Load) bool {
	first, second := memberAt(x.Address), memberAt(y.Address)
	if first.record != nil || second.record != nil {
		return first == second
	}
	return flow.VariableAt(flow.Origin(x.Address)) == flow.VariableAt(flow.Origin(y.Address))
}

// areDifferentSlots is like Relate for two reads, of which restrict says nothing.
func (a *Analysis) areDifferentSlots(x, y Reference) bool {
	first, second := x.root(), y.root()
	switch {
	case x.member.record != nil && y.member.record != nil && x.member != y.member:
		return true
	case first == second || areSameVariable(first, second):
		at, _ := Locate(x.Address)
		_, isInvariant := first.(*ir.DevicePointer)
		return isInvariant && at.IsFixed() && areAtDifferentOffsets(x, y)
	case flow.IsObject(first) && flow.IsObject(second):
		return relateObjects(first, second) == Apart
	}
	return flow.IsObject(first) && !a.mayPointInto(y, x) || flow.IsObject(second) && !a.mayPointInto(x, y)
}
