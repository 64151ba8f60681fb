package alias

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// hostObject returns the host's variable that a root is the address of, or nil.
func hostObject(root ir.Value) *ir.Variable {
	if flow.IsLocal(root) || !flow.IsObject(root) {
		return nil
	}
	return flow.VariableAt(root)
}

func isStatic(root ir.Value) bool { return hostObject(root) != nil && hostObject(root).IsStatic }

// isConstant reports whether a root is an object that nothing may write.
func isConstant(root ir.Value) bool {
	if global, ok := root.(*ir.Global); ok && global.Host == nil {
		return !global.Writable && !global.IsDeviceVariable
	}
	variable := hostObject(root)
	return variable != nil && variable.Type.Is(ir.Const) && !variable.Type.Is(ir.Volatile)
}

// areSameVariable is needed since a routine names a global by its symbol, and a construct by its own operand.
func areSameVariable(x, y ir.Value) bool {
	return hostObject(x) != nil && hostObject(x) == hostObject(y)
}

// mayBeLinkedAsOne reports whether the linker may give two variables one address.
func mayBeLinkedAsOne(x, y *ir.Variable) bool {
	return x.IsStatic && y.IsStatic && (x.HasOtherName || y.HasOtherName)
}

func relateObjects(x, y ir.Value) Relation {
	first, second := hostObject(x), hostObject(y)
	if first != nil && second != nil && mayBeLinkedAsOne(first, second) {
		return MayOverlap
	}
	// A member or an element in a clause is an object without a variable of its own.
	_, isFirstOfHost := x.(*ir.DevicePointer)
	_, isSecondOfHost := y.(*ir.DevicePointer)
	if isFirstOfHost && first == nil && !flow.IsLocal(y) || isSecondOfHost && second == nil && !flow.IsLocal(x) {
		return MayOverlap
	}
	return Apart
}

// escapes reports whether some pointer may lead to an object.
func (a *Analysis) escapes(object ir.Value) bool {
	if flow.IsLocal(object) {
		return a.Uses == nil || a.Uses.Through(object).Escapes
	}
	variable := hostObject(object)
	return variable == nil || variable.Escapes || !variable.Type.IsScalar()
}

// mayPointInto reports whether an access through a pointer may touch the object that another access is within.
func (a *Analysis) mayPointInto(through, named Reference) bool {
	object, pointer := named.root(), through.root()
	if !a.escapes(object) {
		return false
	}
	if flow.IsLocal(object) {
		_, isOfHost := pointer.(*ir.DevicePointer)
		if isOfHost || a.predates != nil && a.predates(pointer, object) {
			return false
		}
	} else if hostObject(object) == nil {
		return true
	} else if a.isKeptParameter(pointer) && !isStatic(object) {
		return false
	}
	t := object.Type().Elem
	if t.IsScalar() && through.Size > t.Size() {
		return false
	}
	if t.IsScalar() {
		// However the name is used, the pointer must suit the declared type.
		named = Scalar(object, ir.Access{}, named.Writes)
	} else if !keepsDeclaredType(named) {
		return true
	}
	return !haveOtherTypes(through, named)
}

// keepsDeclaredType reports whether an access has the type that its part of an object was declared with.
func keepsDeclaredType(r Reference) bool {
	if r.isDisplaced {
		return false
	}
	for address := r.Address; flow.Base(address) != nil; address = flow.Base(address) {
		cast, isCast := address.(*ir.Cast)
		if isCast && !ir.Same(cast.Type().Elem.Innermost(), cast.Value.Type().Elem.Innermost()) {
			return false
		}
	}
	return true
}

// Reaches relates one of the host's scalars to the references that do not go by its name. Reads count only
// if orReads is set.
func (a *Analysis) Reaches(references []Reference, scalar ir.Value, orReads bool) (worst Relation) {
	named := Scalar(scalar, ir.Access{}, orReads)
	for _, r := range references {
		if !r.Writes && !orReads || r.Address != nil && flow.Root(r.Address) == scalar {
			continue
		}
		worst = max(worst, a.Relate(r, named))
	}
	return worst
}

// Scalars finds the variables of a region to which every access that matters is in sight.
func (a *Analysis) Scalars(region *ir.Region) flow.Scalars {
	scalars, references := flow.Scalars{}, a.Effects(region)
	for address := range a.Uses {
		if flow.IsLocal(address) {
			scalars[address] = a.Uses.IsPlainScalar(address)
		} else if a.IsHostScalar(address) {
			scalars[address] = a.Reaches(references, address, a.Uses.Through(address).Writes) == Apart
		}
	}
	return scalars
}

// IsHostScalar reports whether an address is that of a scalar of the host's, which is on the device, and which
// the construct only loads and stores by its name.
func (a *Analysis) IsHostScalar(address ir.Value) bool {
	object, ok := address.(*ir.DevicePointer)
	if !ok || !object.IsObject || object.Variable == nil {
		return false
	}
	entry, _ := object.Entry.(*ir.DataEntry)
	return (entry == nil || entry.Clause != ir.NoCreate) && a.Uses.IsPlainScalar(object)
}
