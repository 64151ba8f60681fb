package lower

import (
	"fmt"

	"accgo/internal/ir"
)

// Complex arithmetic, which gives the results of the serial build, infinities and NaNs included.

// complexBinary keeps a real operand real, as Annex G asks.
func (f *function) complexBinary(operator ir.Operator, x, y operand, t *ir.Type) operand {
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
		return f.asInt(f.compareComplex(operator, left, right, t))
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
	byHost := f.Yielding(func() ir.Value { return f.hostArithmetic(ir.Mul, x, y) })
	return f.Ternary(lost, byHost, &ir.Region{Result: product})
}

func (f *function) compareComplex(operator ir.Operator, x, y ir.Value, t *ir.Type) ir.Value {
	xr, xi := f.Parts(f.Convert(x, t))
	yr, yi := f.Parts(f.Convert(y, t))
	re, im := f.Compare(operator, xr, yr), f.Compare(operator, xi, yi)
	if operator == ir.Equal {
		return f.Binary(ir.And, re, im)
	}
	return f.Binary(ir.Or, re, im)
}

// A GPU has its own function for each product and quotient that the host's library makes. These are its name's parts.
var (
	arithmeticNames    = map[ir.Operator]string{ir.Mul: "multiply", ir.Div: "divide"}
	arithmeticSuffixes = map[ir.Format]string{ir.NoFormat: "_integers", ir.Binary16: "_halves", ir.Binary32: "f"}
)

// hostArithmetic has clang multiply or divide.
func (f *function) hostArithmetic(operator ir.Operator, x, y ir.Value) ir.Value {
	t := x.Type()
	expression := fmt.Sprintf("*(%s *)a0 %s *(%[1]s *)a1", f.spell(t, f.At), operator)
	result := f.thunk(expression, t, []ir.Value{f.Slot(x), f.Slot(y)}, f.At).value
	f.thunks[expression].Host.Arithmetic = arithmeticNames[operator] + arithmeticSuffixes[t.Elem.Format]
	return result
}

// complexPart is __real__ or __imag__, which of an lvalue is an lvalue.
func (f *function) complexPart(o operand, imaginary bool) operand {
	if o.isPlace && o.typ.Kind == ir.ComplexKind {
		part := f.Convert(o.value, ir.PointerTo(o.typ.Elem.Qualified(o.typ.Qualifiers)))
		if imaginary {
			part = f.Stride(part, ir.Index(1))
		}
		return operand{typ: part.Type().Elem, value: part, isPlace: true, access: o.access}
	}
	re, im := f.Parts(f.load(o).value)
	switch {
	case !imaginary:
		return scalar(re)
	case im == nil:
		return scalar(ir.Number(re.Type(), 0))
	}
	return scalar(im)
}
