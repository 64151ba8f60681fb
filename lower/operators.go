package lower

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

var (
	comparisons  = []ir.Operator{ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual}
	integersOnly = []ir.Operator{ir.Rem, ir.And, ir.Or, ir.Xor, ir.ShiftLeft, ir.ShiftRight}
)

// binary applies an operator that evaluates both its operands.
func (f *function) binary(operator ir.Operator, x, y operand, at token.Pos) operand {
	if x.typ.Kind == ir.PointerKind || y.typ.Kind == ir.PointerKind {
		return f.pointerBinary(operator, x, y, at)
	}
	areIntegers := x.typ.IsInteger() && y.typ.IsInteger()
	if !x.typ.IsArithmetic() || !y.typ.IsArithmetic() || slices.Contains(integersOnly, operator) && !areIntegers {
		f.invalidOperands(operator, x, y, at)
	}
	if operator == ir.ShiftLeft || operator == ir.ShiftRight {
		left := f.promote(x)
		return scalar(f.Binary(operator, left, f.Convert(y.value, left.Type())))
	}
	t := commonType(x, y)
	if t.Kind == ir.ComplexKind {
		return f.complexBinary(operator, x, y, t)
	}
	x, y = f.convert(x, t, at), f.convert(y, t, at)
	switch {
	case slices.Contains(comparisons, operator):
		return f.asInt(f.Compare(operator, x.value, y.value))
	case t.Kind == ir.FloatKind:
		return f.floating(operator, x, y)
	}
	return scalar(f.integerArithmetic(operator, x.value, y.value))
}

// pointerBinary is binary where at least one operand is a pointer.
func (f *function) pointerBinary(operator ir.Operator, x, y operand, at token.Pos) operand {
	switch {
	case slices.Contains(comparisons, operator):
		return f.asInt(f.Compare(operator, f.convert(x, ir.Address, at).value, f.convert(y, ir.Address, at).value))
	case operator == ir.Add && y.typ.IsInteger():
		return scalar(f.step(x.value, y.value, at))
	case operator == ir.Add && x.typ.IsInteger():
		return scalar(f.step(y.value, x.value, at))
	case operator == ir.Sub && y.typ.IsInteger():
		return scalar(f.step(x.value, f.Binary(ir.Sub, ir.Index(0), f.Convert(y.value, ir.Long)), at))
	case operator == ir.Sub && x.typ.Kind == y.typ.Kind:
		bytes := f.Binary(ir.Sub, f.Convert(x.value, ir.Long), f.Convert(y.value, ir.Long))
		return scalar(f.Binary(ir.Div, bytes, f.sizeOf(x.typ.Elem, at)))
	}
	f.invalidOperands(operator, x, y, at)
	return nothing
}

func (f *function) invalidOperands(operator ir.Operator, x, y operand, at token.Pos) {
	f.failf(at, "invalid operands to '%s' ('%s' and '%s')", operator, ctype.Spelling(x.typ), ctype.Spelling(y.typ))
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

func (f *function) negate(o operand, at token.Pos) operand {
	switch ctype.RealPart(o.typ).Kind {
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

// step moves a pointer by a number of elements.
func (f *function) step(pointer, count ir.Value, at token.Pos) ir.Value {
	t := pointer.Type()
	f.requireSize(t.Elem, at)
	if !t.Elem.HasVariableSize() {
		return f.Stride(pointer, count)
	}
	unit := t.Elem.Innermost()
	units := f.Exact(ir.Mul, f.Convert(count, ir.Long), f.elementsIn(t.Elem, at))
	return f.Convert(f.Stride(f.Convert(pointer, ir.PointerTo(unit)), units), t)
}

// elementsIn counts the innermost elements of an array.
func (f *function) elementsIn(t *ir.Type, at token.Pos) ir.Value {
	if t.Kind != ir.ArrayKind {
		return ir.Index(1)
	}
	return f.Exact(ir.Mul, f.lengthOf(t, at), f.elementsIn(t.Elem, at))
}

// underFloatingPragmas lowers device code with the arithmetic that holds at a token.
func (f *function) underFloatingPragmas(at token.Pos, lower func()) {
	outer, wasStrict := f.liberties, f.Strict
	defer func() { f.liberties, f.Strict = outer, wasStrict }()
	state := f.floatingPragmas.At(at, f.c.Floating)
	if refused := state.Refused(); refused != "" {
		f.unsupported(at, "'#pragma %s'", refused)
	}
	f.liberties = state.Floating
	f.Strict = state.Strict && !f.unevaluated
	f.module.IsFastMath = f.module.IsFastMath && state.FastMath && !state.Strict
	lower()
}
