package ir

import "math/big"

// Convert converts a scalar to another scalar type as C does.
func (b *Builder) Convert(v Value, to *Type) Value {
	from, to := v.Type(), v.Type().WithLane(to.Unqualified())
	switch {
	case Same(from, to) && Compatible(from, to) && !variablyModified(to) && !losesAlignment(from, to):
		return v
	case to.Kind == ComplexKind:
		re, im := b.Parts(v)
		if im == nil {
			im = Number(to.Elem, 0)
		}
		return b.Complex(b.Convert(re, to.Elem), b.Convert(im, to.Elem))
	case from.Kind == ComplexKind:
		re, im := b.Parts(v)
		if to.Kind == BoolKind {
			return b.Binary(Or, b.Convert(re, Bool), b.Convert(im, Bool))
		}
		return b.Convert(re, to)
	}
	if inner, ok := v.(*Cast); ok && !inner.KeepsBits {
		// Going through a wider type changes nothing about a truth value, nor a pointer's type about a pointer.
		first := inner.Value.Type()
		if first.Kind == BoolKind || first.Kind == PointerKind && from.Kind == PointerKind {
			return b.Convert(inner.Value, to)
		}
	}
	if folded := convertConstant(v, to); folded != nil && (!b.Strict || isExactConversion(v, folded)) {
		return folded
	}
	return Emit(b, to, &Cast{Value: v})
}

// variablyModified reports whether two types that are otherwise one may differ in a length.
func variablyModified(t *Type) bool {
	return t.Len == VariableLength || (t.Kind == PointerKind || t.Kind == ArrayKind) && variablyModified(t.Elem)
}

// Reinterpret gives a value's bits another type of the same size.
func (b *Builder) Reinterpret(v Value, to *Type) Value {
	return Emit(b, v.Type().WithLane(to), &Cast{Value: v, KeepsBits: true})
}

// Parts returns the parts of an arithmetic value. A real one has no imaginary part.
func (b *Builder) Parts(v Value) (re, im Value) {
	if made, ok := v.(*MakeComplex); ok {
		return made.Real, made.Imaginary
	}
	if t := v.Type(); t.Kind == ComplexKind {
		return Emit(b, t.Elem, &ComplexPart{Value: v}), Emit(b, t.Elem, &ComplexPart{Value: v, Imaginary: true})
	}
	return v, nil
}

// Complex joins two parts.
func (b *Builder) Complex(re, im Value) Value {
	return Emit(b, ComplexOf(re.Type()), &MakeComplex{Real: re, Imaginary: im})
}

// ComplexProduct multiplies by the textbook formula, which does not recover infinities.
func (b *Builder) ComplexProduct(x, y Value) Value {
	xr, xi := b.Parts(x)
	yr, yi := b.Parts(y)
	return b.Complex(
		b.Binary(Sub, b.Binary(Mul, xr, yr), b.Binary(Mul, xi, yi)),
		b.Binary(Add, b.Binary(Mul, xr, yi), b.Binary(Mul, xi, yr)))
}

// Binary is real arithmetic in which integers wrap.
func (b *Builder) Binary(operator Operator, x, y Value) Value {
	if folded := foldBinary(operator, x, y); folded != nil && !(b.Strict && x.Type().Kind == FloatKind) {
		return folded
	}
	return Emit(b, x.Type(), &Binary{Operator: operator, X: x, Y: y})
}

// Exact is real arithmetic in which signed integers do not overflow.
func (b *Builder) Exact(operator Operator, x, y Value) Value {
	if folded := foldBinary(operator, x, y); folded != nil {
		return folded
	}
	noWrap := x.Type().Signed && (operator == Add || operator == Sub || operator == Mul)
	return Emit(b, x.Type(), &Binary{Operator: operator, X: x, Y: y, NoWrap: noWrap})
}

// Negate changes the sign of a real floating value.
func (b *Builder) Negate(v Value) Value {
	if c, ok := v.(*FloatConst); ok && c.Value != nil {
		return NewFloatConst(c.typ, new(big.Float).Neg(c.Value))
	}
	return b.Intrinsic("fneg", v)
}

// Not inverts a truth value.
func (b *Builder) Not(v Value) Value { return b.Binary(Xor, v, Truth(true)) }

// Compare compares two real or pointer values of one type.
func (b *Builder) Compare(operator Operator, x, y Value) Value {
	if order, ok := compareConstants(x, y); ok {
		return Truth(holdsFor(operator, order))
	}
	return Emit(b, x.Type().WithLane(Bool), &Compare{Operator: operator, X: x, Y: y})
}

// Select chooses between two values.
func (b *Builder) Select(condition, then, otherwise Value) Value {
	switch {
	case IsInt(condition, 1) || then == otherwise:
		return then
	case IsInt(condition, 0):
		return otherwise
	}
	return Emit(b, then.Type(), &Select{Condition: condition, Then: then, Else: otherwise})
}

// Smaller returns the smaller of two values, or y if they are unordered.
func (b *Builder) Smaller(x, y Value) Value { return b.Select(b.Compare(Less, x, y), x, y) }

// Larger returns the larger of two values, or y if they are unordered.
func (b *Builder) Larger(x, y Value) Value { return b.Select(b.Compare(Greater, x, y), x, y) }

// DivideUp divides a count by a positive number, rounding up.
func (b *Builder) DivideUp(x, y Value) Value {
	return b.Binary(Div, b.Binary(Add, x, b.Binary(Sub, y, Number(y.Type(), 1))), y)
}

// losesAlignment reports whether a conversion makes a pointer say that its target may be misaligned.
func losesAlignment(from, to *Type) bool {
	return to.Kind == PointerKind && to.Elem.Innermost().IsPacked() && to.Elem.Align() < from.Elem.Align()
}
