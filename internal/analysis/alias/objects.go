package alias

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// hostObject returns the host's variable that a root is the address of, or nil if its declaration is not in sight.
func hostObject(root ir.Value) *ir.Variable {
	if flow.IsLocal(root) || !flow.IsObject(root) {
		return nil
	}
	if variable := flow.VariableAt(root); variable != nil && !variable.IsReferent {
		return variable
	}
	return nil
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

// relateObjects compares two different roots that are both objects.
func relateObjects(x, y ir.Value) Relation {
	first, second := hostObject(x), hostObject(y)
	if first != nil && second != nil && mayBeLinkedAsOne(first, second) {
		return MayOverlap
	}
	if isPartOfHostObject(x) && !flow.IsLocal(y) || isPartOfHostObject(y) && !flow.IsLocal(x) {
		return MayOverlap
	}
	return Apart
}

// isPartOfHostObject reports whether an object is a referent, or a member or an element in a clause.
func isPartOfHostObject(object ir.Value) bool {
	isOfHost := ir.Is[*ir.DevicePointer](object) || ir.Is[*ir.HostVariable](object)
	return isOfHost && hostObject(object) == nil
}

// escapes reports whether some pointer may lead to an object.
func (a *Analysis) escapes(object ir.Value) bool {
	if flow.IsLocal(object) {
		return a.Uses == nil || a.Uses.Through(object).Escapes
	}
	variable := hostObject(object)
	return variable == nil || variable.Escapes || !variable.Type.IsScalar() && !variable.HasNoAlias
}

// mayPointInto reports whether an access through a pointer may touch the object that another access is within.
func (a *Analysis) mayPointInto(through, named Reference) bool {
	object := named.root()
	t := object.Type().Elem
	switch {
	case !a.escapes(object) || a.isOlder(through.root(), object):
		return false
	case !flow.IsLocal(object) && hostObject(object) == nil:
		// Its declaration is not in sight.
		return true
	case t.IsScalar():
		// However the name is used, the pointer must suit the declared type.
		return through.Size <= t.Size() && !haveOtherTypes(through, Scalar(object, ir.Access{}, named.Writes))
	}
	return !keepsDeclaredType(named) || !haveOtherTypes(through, named)
}

// isOlder reports whether a pointer had its value before an object came to be.
func (a *Analysis) isOlder(pointer, object ir.Value) bool {
	if flow.IsLocal(object) {
		_, isOfHost := pointer.(*ir.DevicePointer)
		return isOfHost || a.predates != nil && a.predates(pointer, object)
	}
	return hostObject(object) != nil && !isStatic(object) && a.isKeptParameter(pointer)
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

func isReferent(object ir.Value) bool {
	variable := flow.VariableAt(object)
	return variable != nil && variable.IsReferent
}
