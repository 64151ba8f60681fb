package depend

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// mayOverlap reports whether C lets two accesses of different groups touch the same memory.
func (n *Nest) mayOverlap(a, b *access) bool {
	if a.class != "" && b.class != "" && a.class != b.class {
		return false
	}
	if isObject(a.place) && isObject(b.place) {
		// A routine names a global directly, and its caller through the construct's operand.
		return variableOf(a.root.value) != nil && variableOf(a.root.value) == variableOf(b.root.value) && isGlobal(a.place) != isGlobal(b.place)
	}
	return !n.excludes(a.place, b.place) && !n.excludes(b.place, a.place)
}

func isObject(p place) bool { return len(p.levels) == 1 && flow.IsObject(p.root.value) }

func isGlobal(p place) bool {
	_, ok := p.root.value.(*ir.Global)
	return ok
}

// excludes reports whether what is known of x keeps y out of it.
func (n *Nest) excludes(x, y place) bool {
	if isObject(x) {
		return n.isUnreachable(x) || n.restriction(y) != nil
	}
	if n.restriction(x) == nil || n.restriction(x) == n.restriction(y) {
		return false
	}
	if n.restriction(y) != nil {
		return true
	}
	// A pointer that is not restrict itself may have been made from one that is.
	own, other := pointerVariable(x), pointerVariable(y)
	return own != nil && (own.IsOnlyIndexed || !own.IsStatic && other != nil && other.IsKeptParameter)
}

// pointerVariable returns the host's pointer that a place is in the target of, or nil.
func pointerVariable(p place) *ir.Variable {
	if pointer, ok := p.root.value.(*ir.DevicePointer); ok && len(p.levels) == 1 && !pointer.IsObject {
		return pointer.Variable
	}
	return nil
}

// isUnreachable reports whether no pointer can lead to an object.
func (n *Nest) isUnreachable(p place) bool {
	switch o := p.root.value.(type) {
	case *ir.DevicePointer:
		if o.Variable == nil || o.Variable.IsAliased || !o.Variable.Type.IsScalar() {
			return false
		}
	case *ir.Global:
		return o.Host == nil
	}
	return !n.Uses.Through(p.root.value).Escapes
}

// member identifies a member of all structs of one type.
type member struct {
	record *ir.Record
	index  int
}

// restriction returns the variable or member that a place is reached through, if that is restrict.
func (n *Nest) restriction(p place) any {
	pointer := p.root.value
	if slot := p.last().slot; slot != nil {
		pointer = slot.op
	}
	variable := variableOf(pointer)
	switch o := pointer.(type) {
	case *ir.DevicePointer:
		if !o.IsObject && variable != nil && (n.SafePointers || variable.Type.Qualifiers&ir.Restrict != 0) {
			return variable
		}
	case *ir.Load:
		if !n.SafePointers && !o.Address.Type().Elem.Is(ir.Restrict) {
			break
		}
		if field, ok := o.Address.(*ir.GetMember); ok {
			return member{field.Base.Type().Elem.Record, field.Index}
		}
		if variable != nil {
			return variable
		}
	}
	return nil
}

// areDifferentMembers reports whether two places of one group part ways at a struct.
func areDifferentMembers(a, b *access) bool {
	x, y := a.last(), b.last()
	if x.isFlat || y.isFlat || !a.fitsItsType() || !b.fitsItsType() {
		return false
	}
	for i, s := range x.steps[:min(len(x.steps), len(y.steps))] {
		if s.stride != y.steps[i].stride || s.record != y.steps[i].record {
			return false
		}
		if s.member != y.steps[i].member {
			return true
		}
	}
	return false
}
