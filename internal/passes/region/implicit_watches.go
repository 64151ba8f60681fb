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
			return isInData(o.Address) && isPointerFromData(o.Value)
		case *ir.Copy:
			return isInData(o.To) && holdsPointers(o.To.Type().Elem)
		}
		return false
	}
	if d.SeparateKinds() != 0 && holdsPointers(roots[0].Type().Elem) && d.k.Body.Contains(receives) {
		operand := ir.Operand{Var: d.b.Convert(onHost(), ir.PointerTo(ir.Address)), Name: name}
		d.add(ir.Attach, operand).Modifiers = ir.Receives
	}
}

// isPointerFromData reports whether a value is a pointer that comes from a member or an element, and not a variable.
func isPointerFromData(v ir.Value) bool {
	if !v.Type().IsDataPointer() {
		return false
	}
	load, isLoaded := flow.Root(v).(*ir.Load)
	return isLoaded && flow.VariableAt(load.Address) == nil
}

func holdsPointers(t *ir.Type) bool {
	t = t.Innermost()
	if t.Kind != ir.RecordKind || !t.IsComplete() {
		return t.IsDataPointer()
	}
	for _, field := range t.Record.Fields {
		if holdsPointers(field.Type) {
			return true
		}
	}
	return false
}
