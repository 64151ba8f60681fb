package check

import (
	"cmp"
	"strconv"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// These functions recover from the IR what the user wrote, for reports. Each gives "" where it cannot.

// siteNaming returns a site with the name and the type of the variable or pointer that addresses are computed from.
func (s *sanitizer) siteNaming(root ir.Value) checkSite {
	if name := objectName(root); name != "" {
		return checkSite{name: name, typ: s.typeOf(root.Type().Elem, 0)}
	}
	return checkSite{name: s.spellValue(root), typ: s.targetOf(root.Type(), 0)}
}

// storedNames returns the variable that each value is first stored in.
func storedNames(body *ir.Region) map[ir.Value]string {
	names := map[ir.Value]string{}
	for _, store := range ir.All[*ir.Store](body) {
		if variable, ok := store.Address.(*ir.Alloca); ok && variable.Variable != nil && names[store.Value] == "" {
			names[store.Value] = variable.Variable.Name
		}
	}
	return names
}

// objectName returns the variable that a value is the address of.
func objectName(address ir.Value) string {
	var variable *ir.Variable
	switch o := address.(type) {
	case *ir.Alloca:
		variable = o.Variable
	case *ir.HostVariable:
		variable = o.Variable
	case *ir.Global:
		if o.Host != nil {
			variable = o.Host.Variable
		}
	case *ir.Private:
		return o.Stem()
	case *ir.DevicePointer:
		if o.IsObject {
			return o.Name
		}
	}
	if variable == nil {
		return ""
	}
	return variable.Name
}

// spellValue writes a value that is a number, a variable or a part of one.
func (s *sanitizer) spellValue(v ir.Value) string {
	switch o := v.(type) {
	case *ir.IntConst:
		if n, ok := ir.AsInt(o); ok && o.Type().IsInteger() {
			return strconv.FormatInt(n, 10)
		}
	case *ir.DevicePointer:
		return o.Name
	case *ir.Load:
		return cmp.Or(s.spellPlace(o.Address), s.names[v])
	case *ir.Cast:
		return cmp.Or(s.names[v], objectName(o.Value), s.spellValue(o.Value))
	}
	return s.names[v]
}

// spellPlace writes the object at an address.
func (s *sanitizer) spellPlace(address ir.Value) string {
	switch o := address.(type) {
	case *ir.GetMember:
		return s.spellMember(o)
	case *ir.PtrStride:
		return s.spellElement(o.Base, s.spellValue(o.Index))
	}
	return cmp.Or(objectName(address), s.spellElement(address, "0"))
}

func (s *sanitizer) spellMember(member *ir.GetMember) string {
	throughPointer := objectName(member.Base) == "" && flow.Base(member.Base) == nil
	var record string
	if throughPointer {
		record = s.spellValue(member.Base)
	} else {
		record = s.spellPlace(member.Base)
	}
	if record == "" {
		return ""
	}
	return s.Module.Notation.Member(record, member.Field().Name, throughPointer)
}

// spellElement writes an element of the array that a pointer points into. The index is empty if it is not known.
func (s *sanitizer) spellElement(pointer ir.Value, index string) string {
	var array string
	if cast, ok := pointer.(*ir.Cast); ok && pointsToArray(cast.Value.Type()) {
		array = s.spellPlace(cast.Value)
	} else {
		array = s.spellValue(pointer)
	}
	if array == "" {
		return ""
	}
	return s.Module.Notation.Element(array, index)
}

func pointsToArray(t *ir.Type) bool { return t.Kind == ir.PointerKind && t.Elem.Kind == ir.ArrayKind }
