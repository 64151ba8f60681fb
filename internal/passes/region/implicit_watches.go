package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A pointer that is implicitly attached holds a device address where the program expects the host's. A construct that
// copies it, by out[i].p = s.p or by t = s, would hand that address to the host. So the runtime is told of the data
// that may receive one, and translates what it finds there when that is copied back.

// watchPointers covers the data at a host address, which the construct reaches by the roots given.
func (d *clauseChooser) watchPointers(name string, roots []ir.Value, onHost func() ir.Value) {
	isInData := func(address ir.Value) bool { return slices.Contains(roots, flow.Root(address)) }
	receives := func(op ir.Op) bool {
		switch o := op.(type) {
		case *ir.Store:
			return isInData(o.Address) && mayComeFromData(o.Value)
		case *ir.Copy:
			isUntyped := o.To.Type().Elem.Kind == ir.VoidKind
			return isInData(o.To) && (isUntyped || o.To.Type().Elem.HoldsPointers())
		case *ir.Call:
			return slices.ContainsFunc(o.Args, func(argument ir.Value) bool {
				return argument.Type().IsDataPointer() && isInData(argument) && argument.Type().Elem.HoldsPointers()
			})
		}
		return false
	}
	if d.SeparateKinds() != 0 && roots[0].Type().Elem.HoldsPointers() && d.k.Body.Contains(receives) {
		operand := ir.Operand{Var: d.b.Convert(onHost(), ir.PointerTo(ir.Address)), Name: name}
		entry := d.add(ir.Attach, operand)
		entry.Modifiers = ir.Receives
		if hasPackedPointer(roots[0].Type().Elem) {
			entry.Modifiers |= ir.Uncertain
		}
	}
}

// mayComeFromData reports whether a value is a pointer that may have been read from a member or an element. What comes
// from a variable of the host is a device address by the standard.
func mayComeFromData(v ir.Value) bool {
	if !v.Type().IsDataPointer() {
		return false
	}
	root := flow.Root(v)
	load, isLoaded := root.(*ir.Load)
	if isLoaded {
		root = load.Address
	}
	return !ir.Is[*ir.HostVariable](root) && !ir.Is[*ir.IntConst](root)
}

// needsHostValue reports whether a pointer is only stored as an integer, or compared with the elements of an array,
// which are not attached.
func (d *clauseChooser) needsHostValue(pointer ir.Value) bool {
	isElement := func(v ir.Value) bool {
		if cast, isCast := v.(*ir.Cast); isCast {
			v = cast.Value
		}
		load, isLoaded := v.(*ir.Load)
		return isLoaded && ir.Is[*ir.PtrStride](load.Address) && !leadsToAccess(d.uses, load)
	}
	mayNeedDeviceValue := func(user ir.Op) bool {
		switch o := user.(type) {
		case *ir.Compare:
			return !isElement(o.X) && !isElement(o.Y)
		case *ir.Cast:
			if o.Type().IsDataPointer() {
				return !d.needsHostValue(o)
			}
			return !o.Type().IsInteger() || slices.ContainsFunc(d.uses[o], func(use ir.Op) bool {
				store, isStore := use.(*ir.Store)
				return !isStore || ir.Is[*ir.Alloca](flow.Root(store.Address))
			})
		}
		return true
	}
	return !slices.ContainsFunc(d.uses[pointer], mayNeedDeviceValue)
}

// hasPackedPointer reports whether an object of a type may hold a pointer at an address that is not aligned for one.
func hasPackedPointer(t *ir.Type) bool {
	t = t.Innermost()
	if t.Kind != ir.RecordKind || !t.HoldsPointers() {
		return false
	}
	alignment := ir.Address.Align()
	return t.Align() < alignment || slices.ContainsFunc(t.Record.Fields, func(field ir.Field) bool {
		return field.Type.HoldsPointers() && field.Offset%alignment != 0 || hasPackedPointer(field.Type)
	})
}
