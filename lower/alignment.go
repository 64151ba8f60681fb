package lower

import "accgo/internal/ir"

// A member of a packed struct, or a type with a small 'aligned' attribute, is less aligned than its kind of data
// usually is. A GPU faults on an access that assumes otherwise.

// knownAlignment returns what an address is aligned to, given the members and elements that lead to it.
func knownAlignment(address ir.Value) int64 {
	own := address.Type().Elem.Align()
	switch o := address.(type) {
	case *ir.GetMember:
		// The member is aligned to the largest power of two that divides both.
		both := knownAlignment(o.Base) | o.Field().Offset
		return min(own, both&-both)
	case *ir.PtrStride:
		return min(own, knownAlignment(o.Base))
	case *ir.Cast:
		from := o.Value.Type()
		if from.Kind == ir.PointerKind && ir.Same(from.Elem.Innermost(), o.Type().Elem.Innermost()) {
			return min(own, knownAlignment(o.Value))
		}
	}
	return own
}

// lesserAlignment returns the alignment of an address if that is less than a type's, and else 0.
func lesserAlignment(address ir.Value, t *ir.Type) int64 {
	if known := knownAlignment(address); known < t.Align() {
		return known
	}
	return 0
}

// isUnderAligned reports whether a scalar or a struct may lie where its plain type could not.
func (o operand) isUnderAligned() bool { return o.access.Align != 0 || o.typ.IsPacked() }

// alignedCopy returns a struct in a temporary, which is aligned as a callee expects.
func (f *function) alignedCopy(record operand) operand {
	t := record.typ
	if t.IsPacked() {
		t = t.Aligned(t.Record.Align)
	}
	copied := f.Temporary(t)
	f.Copy(copied, record.value)
	return operand{typ: record.typ, value: copied}
}
