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
	uses := make(Uses, region.Size())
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
		stores := slices.DeleteFunc(slices.Clone(u[variable]), func(o ir.Op) bool { return !ir.Is[*ir.Store](o) })
		if len(stores) != 1 {
			return load
		}
		visited[variable] = true
		address = stores[0].(*ir.Store).Value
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
		own := u.effectsOf(user, pointer)
		e.Escapes = e.Escapes || own.Escapes
		e.Reads = e.Reads || own.Reads || own.Escapes
		e.Writes = e.Writes || own.Writes || own.Escapes
	}
	return e
}

func (u Uses) effectsOf(user ir.Op, pointer ir.Value) Effects {
	switch o := user.(type) {
	case *ir.Load:
		return Effects{Reads: true}
	case *ir.Store:
		return Effects{Writes: true, Escapes: o.Value == pointer}
	case *ir.Copy:
		return Effects{Reads: o.From == pointer, Writes: o.To == pointer}
	case *ir.Fill:
		return Effects{Writes: true}
	case *ir.AtomicUpdate:
		return Effects{Reads: true, Writes: true, Escapes: o.Address != pointer}
	case *ir.Private:
		return Effects{Reads: true, Writes: ir.IsReduction(o) && !o.IsSectionOfPointer()}
	case *ir.Compare, *ir.Describe, *ir.Critical, *ir.Cache:
		return Effects{}
	case *ir.Loop, *ir.Gangs:
		private, _ := pointer.(*ir.Private)
		return Effects{Escapes: !slices.Contains(PrivatesOf(o), private)}
	}
	if Base(user) == pointer {
		return u.Through(user)
	}
	isNullTest := user.Type().Kind == ir.BoolKind
	return Effects{Escapes: !isNullTest}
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
			return !ir.Is[*ir.Private](address)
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

// Alone returns a region of one op, which stays where it is.
func Alone(o ir.Op) *ir.Region { return &ir.Region{Ops: []ir.Op{o}} }

// WithPrivates returns a region of an op that is in another, after the private copies that it makes.
func WithPrivates(o ir.Op) *ir.Region {
	region := &ir.Region{}
	for _, private := range PrivatesOf(o) {
		region.Ops = append(region.Ops, private)
	}
	region.Ops = append(region.Ops, o)
	return region
}
