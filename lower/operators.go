package lower

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/token"
)

// convert applies an assignment's or a cast's conversion to a loaded value.
func (f *function) convert(o operand, to *ir.Type, at token.Pos) operand {
	from := o.typ
	switch {
	case to.Kind == ir.VoidKind:
		return nothing
	case to.Kind == ir.RecordKind && from.Record == to.Record:
		return o
	case to.Kind == ir.RecordKind && to.Record.IsUnion:
		if i := slices.IndexFunc(to.Record.Fields, func(field ir.Field) bool { return ir.Compatible(field.Type.Unqualified(), from) }); i >= 0 {
			union := placeAt(f.Temporary(to))
			f.assign(f.memberAt(union, i), o, at)
			return f.load(union)
		}
	case to.Kind == ir.OpaqueKind || from.Kind == ir.OpaqueKind:
		f.unsupported(at, "the conversion from '%s' to '%s'", spelling(from), spelling(to))
	case from.IsArithmetic() && to.IsArithmetic(),
		from.Kind == ir.PointerKind && (to.Kind == ir.PointerKind || to.IsInteger()),
		from.IsInteger() && to.Kind == ir.PointerKind:
		converted := scalar(f.convertScalar(o.value, to))
		if converted.value == o.value {
			converted.product = o.product
		}
		return converted
	}
	f.failf(at, "cannot convert '%s' to '%s'", spelling(from), spelling(to))
	return nothing
}

// promoted returns an operand's type after the integer promotions.
func promoted(o operand) *ir.Type {
	width := o.field.Width
	if o.typ.IsInteger() && (o.typ.Size() < 4 || width > 0 && (width < 32 || width == 32 && o.typ.Signed)) {
		return ir.Int
	}
	if width == 32 {
		return ir.Unsigned
	}
	return o.typ
}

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

func realPart(t *ir.Type) *ir.Type {
	if t.Kind == ir.ComplexKind {
		return t.Elem
	}
	return t
}

func rank(t *ir.Type) int64 {
	switch {
	case t.Kind == ir.FloatKind:
		return 1000 + int64(t.Format.Precision())
	case t.Name == longLong.Name || t.Name == unsignedLongLong.Name:
		return 9
	}
	return t.Size()
}

// commonType returns the type of the usual arithmetic conversions.
func commonType(x, y operand) *ir.Type {
	a, b := realPart(promoted(x)), realPart(promoted(y))
	if rank(a) < rank(b) || rank(a) == rank(b) && a.Signed {
		a, b = b, a
	}
	if a.Signed && b.Kind == ir.IntKind && !b.Signed && a.Size() == b.Size() {
		a = unsignedLongLong
	}
	if x.typ.Kind == ir.ComplexKind || y.typ.Kind == ir.ComplexKind {
		return ir.ComplexOf(a)
	}
	return a
}

// truth compares a loaded scalar with zero.
func (f *function) truth(o operand, at token.Pos) ir.Value {
	if !o.typ.IsScalar() {
		f.failf(at, "expected a scalar, but the type is '%s'", spelling(o.typ))
	}
	return f.Convert(o.value, ir.Bool)
}

func (f *function) asInt(truth ir.Value) operand { return scalar(f.Convert(truth, ir.Int)) }

var (
	comparisons  = []ir.Operator{ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual}
	integersOnly = []ir.Operator{ir.Rem, ir.And, ir.Or, ir.Xor, ir.ShiftLeft, ir.ShiftRight}
)

// binary applies an operator that evaluates both its operands.
func (f *function) binary(operator ir.Operator, x, y operand, at token.Pos) operand {
	compares := slices.Contains(comparisons, operator)
	xPointer, yPointer := x.typ.Kind == ir.PointerKind, y.typ.Kind == ir.PointerKind
	switch {
	case compares && (xPointer || yPointer):
		return f.asInt(f.Compare(operator, f.convert(x, ir.Address, at).value, f.convert(y, ir.Address, at).value))
	case operator == ir.Add && xPointer && y.typ.IsInteger():
		return scalar(f.step(x.value, y.value, at))
	case operator == ir.Add && yPointer && x.typ.IsInteger():
		return scalar(f.step(y.value, x.value, at))
	case operator == ir.Sub && xPointer && y.typ.IsInteger():
		return scalar(f.step(x.value, f.Binary(ir.Sub, ir.Index(0), f.Convert(y.value, ir.Long)), at))
	case operator == ir.Sub && xPointer && yPointer:
		return scalar(f.Binary(ir.Div, f.Binary(ir.Sub, f.Convert(x.value, ir.Long), f.Convert(y.value, ir.Long)), f.sizeOf(x.typ.Elem, at)))
	case !x.typ.IsArithmetic() || !y.typ.IsArithmetic() || slices.Contains(integersOnly, operator) && (!x.typ.IsInteger() || !y.typ.IsInteger()):
		f.failf(at, "invalid operands to '%s' ('%s' and '%s')", operator, spelling(x.typ), spelling(y.typ))
	case operator == ir.ShiftLeft || operator == ir.ShiftRight:
		left := f.promote(x)
		return scalar(f.Binary(operator, left, f.Convert(y.value, left.Type())))
	}
	t := commonType(x, y)
	if t.Kind == ir.ComplexKind {
		return f.complexBinary(operator, x, y, t, at)
	}
	x, y = f.convert(x, t, at), f.convert(y, t, at)
	switch {
	case compares:
		return f.asInt(f.Compare(operator, x.value, y.value))
	case t.Kind == ir.FloatKind:
		return f.floating(operator, x, y)
	}
	return scalar(f.integerArithmetic(operator, x.value, y.value))
}

// floating is real floating arithmetic. Like clang, it lets a product fuse with the sum that it is
// an operand of, so that a region rounds as the serial build does.
func (f *function) floating(operator ir.Operator, x, y operand) operand {
	signed := func(v ir.Value) ir.Value {
		if operator == ir.Sub {
			return f.Negate(v)
		}
		return v
	}
	if operator == ir.Add || operator == ir.Sub {
		if product := x.product; product != nil {
			return scalar(f.Intrinsic("fmuladd", product.X, product.Y, signed(y.value)))
		}
		if product := y.product; product != nil {
			return scalar(f.Intrinsic("fmuladd", signed(product.X), product.Y, x.value))
		}
	}
	result := scalar(f.Binary(operator, x.value, y.value))
	if made, ok := result.value.(*ir.Binary); ok {
		made.Reorder = f.liberties.FastMath
		if operator == ir.Mul && !f.liberties.NoContraction {
			result.product = made
		}
	}
	return result
}

// complexBinary keeps a real operand real, as Annex G asks.
func (f *function) complexBinary(operator ir.Operator, x, y operand, t *ir.Type, at token.Pos) operand {
	widen := func(o operand) ir.Value {
		if o.typ.Kind == ir.ComplexKind || t.Elem.Kind != ir.FloatKind {
			return f.Convert(o.value, t)
		}
		return f.Convert(o.value, t.Elem)
	}
	left, right := widen(x), widen(y)
	xr, xi := f.Parts(left)
	yr, yi := f.Parts(right)
	switch {
	case operator == ir.Equal || operator == ir.NotEqual:
		xr, xi = f.Parts(f.Convert(left, t))
		yr, yi = f.Parts(f.Convert(right, t))
		return f.asInt(f.Binary(map[ir.Operator]ir.Operator{ir.Equal: ir.And, ir.NotEqual: ir.Or}[operator], f.Compare(operator, xr, yr), f.Compare(operator, xi, yi)))
	case operator == ir.Add && xi == nil:
		xi = yi
	case operator == ir.Sub && xi == nil:
		xi = f.Negate(yi)
	case operator == ir.Add || operator == ir.Sub:
		if yi != nil {
			xi = f.Binary(operator, xi, yi)
		}
	case yi == nil:
		xi = f.Binary(operator, xi, yr)
	case operator == ir.Mul && xi == nil:
		xi = f.Binary(ir.Mul, xr, yi)
	case operator == ir.Mul:
		return scalar(f.complexProduct(left, right))
	default:
		return scalar(f.hostArithmetic(operator, f.Convert(left, t), right))
	}
	return scalar(f.Complex(f.Binary(operator, xr, yr), xi))
}

// complexProduct leaves to the host's library only the products that the plain formula makes NaN.
func (f *function) complexProduct(x, y ir.Value) ir.Value {
	product := f.ComplexProduct(x, y)
	re, im := f.Parts(product)
	if re.Type().Kind != ir.FloatKind || f.liberties.FastMath {
		return product
	}
	lost := f.Binary(ir.And, f.Compare(ir.NotEqual, re, re), f.Compare(ir.NotEqual, im, im))
	return f.Ternary(lost, f.Yielding(func() ir.Value { return f.hostArithmetic(ir.Mul, x, y) }), &ir.Region{Result: product})
}

func (f *function) negate(o operand, at token.Pos) operand {
	switch realPart(o.typ).Kind {
	case ir.FloatKind:
		re, im := f.Parts(o.value)
		if im == nil {
			return scalar(f.Negate(re))
		}
		return scalar(f.Complex(f.Negate(re), f.Negate(im)))
	default:
		return f.binary(ir.Sub, scalar(ir.Number(ir.Int, 0)), o, at)
	}
}

// complement is "~", which conjugates a complex value.
func (f *function) complement(o operand, at token.Pos) operand {
	if o.typ.Kind == ir.ComplexKind {
		re, im := f.Parts(o.value)
		return scalar(f.Complex(re, f.Convert(f.negate(scalar(im), at).value, re.Type())))
	}
	return f.binary(ir.Xor, o, scalar(ir.Number(ir.Int, -1)), at)
}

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
