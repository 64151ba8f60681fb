package lower

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// C's implicit and explicit conversions, of values that have been loaded.

// convert applies an assignment's or a cast's conversion.
func (f *function) convert(o operand, to *ir.Type, at token.Pos) operand {
	from := o.typ
	switch {
	case to.Kind == ir.VoidKind:
		return nothing
	case to.Kind == ir.RecordKind && from.Record == to.Record:
		return o
	case to.Kind == ir.RecordKind && to.Record.IsUnion:
		// GNU C casts a value to a union that has a member of its type.
		hasType := func(field ir.Field) bool { return ir.Compatible(field.Type.Unqualified(), from) }
		if i := slices.IndexFunc(to.Record.Fields, hasType); i >= 0 {
			union := placeAt(f.Temporary(to))
			f.assign(f.memberAt(union, i), o, at)
			return f.load(union)
		}
	case to.Kind == ir.OpaqueKind || from.Kind == ir.OpaqueKind:
		f.unsupported(at, "the conversion from '%s' to '%s'", ctype.Spelling(from), ctype.Spelling(to))
	case from.IsArithmetic() && to.IsArithmetic(), convertsToAddress(from) && convertsToAddress(to):
		converted := scalar(f.convertScalar(o.value, to))
		if converted.value == o.value {
			converted.product = o.product
		}
		return converted
	}
	f.failf(at, "cannot convert '%s' to '%s'", ctype.Spelling(from), ctype.Spelling(to))
	return nothing
}

func convertsToAddress(t *ir.Type) bool { return t.Kind == ir.PointerKind || t.IsInteger() }

// promoted returns an operand's type after the integer promotions.
func promoted(o operand) *ir.Type { return ctype.Promoted(o.typ, o.field.Width) }

// commonType returns the type of the usual arithmetic conversions.
func commonType(x, y operand) *ir.Type { return ctype.Common(promoted(x), promoted(y)) }

func (f *function) promote(o operand) ir.Value { return f.Convert(o.value, promoted(o)) }

// passed applies the default argument promotions.
func (f *function) passed(o operand) operand {
	switch {
	case o.typ.Format == ir.Binary32:
		return scalar(f.Convert(o.value, ir.Double))
	case o.typ.IsInteger():
		return scalar(f.promote(o))
	}
	return o
}

// truth compares a loaded scalar with zero.
func (f *function) truth(o operand, at token.Pos) ir.Value {
	if !o.typ.IsScalar() {
		f.failf(at, "expected a scalar, but the type is '%s'", ctype.Spelling(o.typ))
	}
	return f.Convert(o.value, ir.Bool)
}

func (f *function) asInt(truth ir.Value) operand { return scalar(f.Convert(truth, ir.Int)) }

// conditionalType returns the type of "?:" with two loaded arms.
func conditionalType(x, y operand) *ir.Type {
	a, b := x.typ, y.typ
	isNull := func(o operand) bool {
		return ir.IsInt(o.value, 0) && (o.typ.IsInteger() || o.typ.Elem.Kind == ir.VoidKind)
	}
	switch {
	case a.IsArithmetic() && b.IsArithmetic():
		return commonType(x, y)
	case a.Kind == ir.VoidKind || b.Kind == ir.VoidKind:
		return ir.Void
	case a.Kind == ir.PointerKind && (b.Kind != ir.PointerKind || isNull(y)):
		return a
	case b.Kind != ir.PointerKind:
		return a
	case a.Kind != ir.PointerKind || isNull(x):
		return b
	case b.Elem.Kind == ir.VoidKind:
		return ir.PointerTo(b.Elem.Qualified(a.Elem.Innermost().Qualifiers))
	}
	return ir.PointerTo(a.Elem.Qualified(b.Elem.Innermost().Qualifiers))
}
