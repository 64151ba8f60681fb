// Package flow answers questions about how values and variables are used in structured IR.
package flow

import (
	"slices"

	"accgo/internal/ir"
)

// Uses gives the ops that use each value, in order. An op uses what its regions yield.
type Uses map[ir.Value][]ir.Op

// UsesIn indexes a region.
func UsesIn(region *ir.Region) Uses {
	uses := Uses{}
	region.Walk(func(o ir.Op) bool {
		for _, place := range o.Operands() {
			if *place != nil {
				uses[*place] = append(uses[*place], o)
			}
		}
		for _, inner := range o.Regions() {
			if inner != nil && inner.Result != nil {
				uses[inner.Result] = append(uses[inner.Result], o)
			}
		}
		return true
	})
	return uses
}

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

// Origin is like Root, but also follows a loaded pointer to where it was loaded from.
func Origin(address ir.Value) ir.Value {
	if load, ok := Root(address).(*ir.Load); ok {
		return Origin(load.Address)
	}
	return Root(address)
}

// RootThroughVariables is like Root, but also looks through the pointer variables that are set in one place.
func (u Uses) RootThroughVariables(address ir.Value) ir.Value {
	visited := map[*ir.Alloca]bool{}
	for {
		load, ok := Root(address).(*ir.Load)
		if !ok {
			return Root(address)
		}
		variable, ok := load.Address.(*ir.Alloca)
		if !ok || visited[variable] || !u.IsPlainScalar(variable) {
			return load
		}
		stores := slices.DeleteFunc(slices.Clone(u[variable]), func(o ir.Op) bool { _, isStore := o.(*ir.Store); return !isStore })
		if len(stores) != 1 {
			return load
		}
		visited[variable], address = true, stores[0].(*ir.Store).Value
	}
}

// Effects is what may happen to the memory behind a pointer.
type Effects struct {
	Reads, Writes bool
	// Escapes says that the pointer goes where it cannot be followed. The other two are then true.
	Escapes bool
}

// Through returns the effects of all that uses a pointer, or an address computed from it.
func (u Uses) Through(pointer ir.Value) (e Effects) {
	for _, user := range u[pointer] {
		var own Effects
		switch o := user.(type) {
		case *ir.Load:
			own.Reads = true
		case *ir.Store:
			own = Effects{Writes: true, Escapes: o.Value == pointer}
		case *ir.Copy:
			own = Effects{Reads: o.From == pointer, Writes: o.To == pointer}
		case *ir.Fill:
			own.Writes = true
		case *ir.AtomicUpdate:
			own = Effects{Reads: true, Writes: true, Escapes: o.Address != pointer}
		case *ir.Private:
			own = Effects{Reads: true, Writes: o.Recipe.Kind == ir.ReductionRecipe && !o.IsSectionOfPointer()}
		case *ir.Compare, *ir.Describe, *ir.Critical, *ir.Cache:
		case *ir.Loop, *ir.Gangs:
			private, _ := pointer.(*ir.Private)
			own.Escapes = !slices.Contains(PrivatesOf(o), private)
		default:
			if own.Escapes = Base(o) != pointer && o.Type().Kind != ir.BoolKind; Base(o) == pointer {
				own = u.Through(o)
			}
		}
		e = Effects{e.Reads || own.Reads || own.Escapes, e.Writes || own.Writes || own.Escapes, e.Escapes || own.Escapes}
	}
	return e
}

// IsPlainScalar reports whether an address is that of a scalar which is only loaded, stored and privatised.
func (u Uses) IsPlainScalar(address ir.Value) bool {
	isPlain := func(a ir.Access) bool { return !a.Volatile && a.Ordering == ir.NotAtomic }
	return address.Type().Elem.IsScalar() && !slices.ContainsFunc(u[address], func(user ir.Op) bool {
		switch o := user.(type) {
		case *ir.Load:
			return !isPlain(o.Access)
		case *ir.Store:
			return !isPlain(o.Access) || o.Value == address
		case *ir.Loop, *ir.Gangs, *ir.Compute:
			_, isPrivate := address.(*ir.Private)
			return !isPrivate
		case *ir.Private, *ir.Describe:
			return false
		}
		return true
	})
}

// PrivatesOf returns the private copies that a construct makes.
func PrivatesOf(o ir.Op) (privates []*ir.Private) {
	var values []ir.Value
	switch o := o.(type) {
	case *ir.Loop:
		values = o.Privates
	case *ir.Gangs:
		values = o.Privates
	case *ir.Compute:
		values = o.Privates
	}
	for _, v := range values {
		privates = append(privates, v.(*ir.Private))
	}
	return privates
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

// Alone returns a region of one op, which stays where it is.
func Alone(o ir.Op) *ir.Region { return &ir.Region{Ops: []ir.Op{o}} }

// HasEntry reports whether a jump from outside a region can land in it.
func HasEntry(region *ir.Region) bool {
	found := ir.Has[*ir.Label](region)
	region.Walk(func(o ir.Op) bool {
		_, isCase := o.(*ir.Case)
		_, isSwitch := o.(*ir.Switch)
		found = found || isCase
		return !isSwitch
	})
	return found
}

// IsLocal reports whether an address is that of storage which device code makes for itself.
func IsLocal(address ir.Value) bool {
	switch address.(type) {
	case *ir.Alloca, *ir.Private:
		return true
	}
	return false
}

// WithPrivates returns a region of an op that is in another, after the private copies that it makes.
func WithPrivates(o ir.Op) *ir.Region {
	region := &ir.Region{}
	for _, private := range PrivatesOf(o) {
		region.Ops = append(region.Ops, private)
	}
	region.Ops = append(region.Ops, o)
	return region
}

// HostVariableAt returns the host's variable that a value is the address of, before capture, or nil.
func HostVariableAt(address ir.Value) *ir.Variable {
	if host, ok := address.(*ir.HostVariable); ok {
		return host.Variable
	}
	return nil
}
