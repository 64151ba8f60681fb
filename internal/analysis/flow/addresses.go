package flow

import "accgo/internal/ir"

// Base returns the pointer that an address is one step away from, or nil.
func Base(address ir.Value) ir.Value {
	switch o := address.(type) {
	case *ir.GetMember:
		return o.Base
	case *ir.PtrStride:
		return o.Base
	case *ir.Cast:
		if o.Value.Type().Kind == ir.PointerKind && o.Type().Kind == ir.PointerKind {
			return o.Value
		}
	}
	return nil
}

// Root returns the object or pointer that an address is computed from.
func Root(address ir.Value) ir.Value {
	for Base(address) != nil {
		address = Base(address)
	}
	return address
}

// Origin is like Root, but also follows a loaded pointer to where it was loaded from.
func Origin(address ir.Value) ir.Value {
	if load, ok := Root(address).(*ir.Load); ok {
		return Origin(load.Address)
	}
	return Root(address)
}

// IsFromOutside reports whether an address surely comes from outside its function.
func IsFromOutside(address ir.Value) bool {
	switch Origin(address).(type) {
	case *ir.Param, *ir.Global:
		return true
	}
	return false
}

// Unreshaped returns the host's variable that an address shows as an array of some other shape, or else the address.
func Unreshaped(address ir.Value) ir.Value {
	cast, isCast := address.(*ir.Cast)
	if isCast && ir.Is[*ir.HostVariable](cast.Value) && cast.Type().Elem.HasVariableSize() {
		return cast.Value
	}
	return address
}

// IsObject reports whether a root is the address of a whole object, and not a pointer that could lead anywhere.
func IsObject(root ir.Value) bool {
	switch o := root.(type) {
	case *ir.Alloca, *ir.Private, *ir.Global, *ir.HostVariable:
		return true
	case *ir.DevicePointer:
		return o.IsObject
	}
	return false
}

// IsLocal reports whether an address is that of storage which device code makes for itself.
func IsLocal(address ir.Value) bool {
	switch address.(type) {
	case *ir.Alloca, *ir.Private:
		return true
	}
	return false
}

// VariableAt returns the variable that an address is the whole of, or nil.
func VariableAt(address ir.Value) *ir.Variable {
	switch o := address.(type) {
	case *ir.Alloca:
		return o.Variable
	case *ir.Private:
		return o.Variable
	case *ir.HostVariable:
		return o.Variable
	case *ir.DevicePointer:
		return o.Variable
	case *ir.Global:
		if o.Host != nil {
			return o.Host.Variable
		}
	}
	return nil
}

// HostVariableAt returns the host's variable that a value is the address of, before capture, or nil.
func HostVariableAt(address ir.Value) *ir.Variable {
	if host, ok := address.(*ir.HostVariable); ok {
		return host.Variable
	}
	return nil
}

// Written returns the address that an op other than a call writes to, or nil.
func Written(o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Store:
		return o.Address
	case *ir.AtomicUpdate:
		return o.Address
	case *ir.Copy:
		return o.To
	case *ir.Fill:
		return o.Address
	}
	return nil
}
