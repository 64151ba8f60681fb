package pass

import (
	"cmp"
	"strconv"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Speller recovers from the IR what the user wrote, for messages at run time. It gives "" where it cannot.
type Speller struct {
	notation ir.Notation
	// names has the variable that each computed value is first stored in.
	names map[ir.Value]string
}

// SpellerOf makes the speller of a construct's or a routine's body.
func (c *Context) SpellerOf(body *ir.Region) *Speller {
	return &Speller{notation: c.Module.Notation, names: storedNames(body)}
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

// ObjectName returns the variable that a value is the address of.
func ObjectName(address ir.Value) string {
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

// Value writes a value that is a number, a variable or a part of one.
func (s *Speller) Value(v ir.Value) string {
	switch o := v.(type) {
	case *ir.IntConst:
		if n, ok := ir.AsInt(o); ok && o.Type().IsInteger() {
			return strconv.FormatInt(n, 10)
		}
	case *ir.DevicePointer:
		return o.Name
	case *ir.Load:
		return cmp.Or(s.place(o.Address), s.names[v])
	case *ir.Cast:
		return cmp.Or(s.names[v], ObjectName(o.Value), s.Value(o.Value))
	}
	return s.names[v]
}

// MemberOfObject writes the member that an address is in, if its pointer only stands for an object, as C++'s this does.
func (s *Speller) MemberOfObject(address ir.Value) string {
	pointer, _ := flow.Root(address).(*ir.DevicePointer)
	if pointer == nil || pointer.Variable == nil || !pointer.Variable.PointsToOne {
		return ""
	}
	for ; address != nil; address = flow.Base(address) {
		if member, isMember := address.(*ir.GetMember); isMember {
			return s.member(member)
		}
	}
	return ""
}

// place writes the object at an address.
func (s *Speller) place(address ir.Value) string {
	switch o := address.(type) {
	case *ir.GetMember:
		return s.member(o)
	case *ir.PtrStride:
		return s.element(o.Base, s.Value(o.Index))
	}
	return cmp.Or(ObjectName(address), s.element(address, "0"))
}

func (s *Speller) member(member *ir.GetMember) string {
	throughPointer := ObjectName(member.Base) == "" && flow.Base(member.Base) == nil
	var record string
	if throughPointer {
		record = s.Value(member.Base)
	} else {
		record = s.place(member.Base)
	}
	if record == "" {
		return ""
	}
	return s.notation.Member(record, member.Field().Name, throughPointer)
}

// element writes an element of the array that a pointer points into. The index is empty if it is not known.
func (s *Speller) element(pointer ir.Value, index string) string {
	var array string
	if cast, ok := pointer.(*ir.Cast); ok && pointsToArray(cast.Value.Type()) {
		array = s.place(cast.Value)
	} else {
		array = s.Value(pointer)
	}
	if array == "" {
		return ""
	}
	return s.notation.Element(array, index)
}

func pointsToArray(t *ir.Type) bool { return t.Kind == ir.PointerKind && t.Elem.Kind == ir.ArrayKind }
