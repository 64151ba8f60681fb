package depend

import (
	"slices"

	"accgo/internal/ir"
)

// largestLiteral is the size from which a constant is a symbol, and not a coefficient.
const largestLiteral = 1 << 40

// expression is an integer's value, provided that each of needs is at least 0.
type expression struct {
	poly
	needs []poly
	// wraps says that it is right only modulo the range of the integer's type.
	wraps bool
}

// sum adds two expressions that do not wrap.
func (e expression) sum(other expression) expression {
	return expression{poly: e.plus(other.poly), needs: slices.Concat(e.needs, other.needs)}
}

// integer returns a value as a polynomial. Those of 64 bits never wrap, since addresses do so alike.
func (n *Nest) integer(v ir.Value) expression {
	e, done := n.expressions[v]
	if !done {
		e = n.derive(v)
		if e.poly == nil {
			e = expression{poly: n.opaque(v).poly()}
		}
		e.wraps = e.wraps && v.Type().Size() < 8
		n.expressions[v] = e
	}
	return e
}

// derive returns an expression without a polynomial for a value that it cannot look into.
func (n *Nest) derive(v ir.Value) expression {
	if !isMachineInteger(v.Type()) {
		return expression{}
	}
	switch o := v.(type) {
	case *ir.IntConst:
		value := int64(ir.NewIntConst(ir.Size, o.Value).Value.Uint64())
		if -largestLiteral < value && value < largestLiteral {
			return expression{poly: constant(value)}
		}
	case *ir.Call:
		if n.results[o] != nil {
			return n.integer(n.results[o])
		}
	case *ir.Cast:
		if isMachineInteger(o.Value.Type()) {
			return n.converted(o.Value, o.Type())
		}
	case *ir.Binary:
		return n.arithmetic(o)
	}
	return expression{}
}

func isMachineInteger(t *ir.Type) bool { return t.Kind == ir.IntKind && t.Size() <= 8 }

func (n *Nest) converted(v ir.Value, to *ir.Type) expression {
	from := v.Type()
	if to.Size() > from.Size() {
		e := n.exact(v)
		e.wraps = from.Signed && !to.Signed
		return e
	}
	e := n.integer(v)
	e.wraps = e.wraps || !ir.Same(from, to)
	return e
}

func (n *Nest) arithmetic(o *ir.Binary) expression {
	operand := n.integer
	if o.NoWrap {
		operand = n.exact
	}
	x, y := operand(o.X), operand(o.Y)
	e := expression{needs: unique(slices.Concat(x.needs, y.needs)), wraps: !o.NoWrap}
	bits, isConstant := y.asConstant()
	switch {
	case len(x.poly)*len(y.poly) > mostTerms/4:
		// The result stays a symbol, which keeps the proofs small.
	case o.Operator == ir.Add:
		e.poly = x.plus(y.poly)
	case o.Operator == ir.Sub:
		e.poly = x.minus(y.poly)
	case o.Operator == ir.Mul:
		e.poly = x.times(y.poly)
	case o.Operator == ir.ShiftLeft && isConstant && 0 <= bits && bits < 31:
		e.poly = x.scaled(1 << bits)
	}
	return e
}

// exact is integer for a value that is about to be widened, so that it must not have wrapped.
func (n *Nest) exact(v ir.Value) expression {
	e := n.integer(v)
	if !e.wraps {
		return e
	}
	if !slices.ContainsFunc(n.symbolsOf(e.poly), (*symbol).isCounter) {
		return expression{poly: n.opaque(v).poly()}
	}
	least, most := limits(v.Type())
	isInRange := []poly{e.shifted(-least), constant(most).minus(e.poly)}
	return expression{poly: e.poly, needs: slices.Concat(e.needs, isInRange)}
}

// tripCount returns the count of a dimension as it is when the loop runs at all.
func (n *Nest) tripCount(d ir.Dimension) expression {
	if choice, ok := d.Count.(*ir.Select); ok && ir.IsInt(choice.Else, 0) {
		return n.integer(choice.Then)
	}
	return n.integer(d.Count)
}

// limits returns the range of an integer type of less than 64 bits.
func limits(t *ir.Type) (least, most int64) {
	if t.Signed {
		return -1 << (t.Bits() - 1), 1<<(t.Bits()-1) - 1
	}
	return 0, 1<<t.Bits() - 1
}

// valueRange is like limits, but also knows what a mask or an unsigned remainder leaves.
func valueRange(v ir.Value) (least, most int64) {
	if o, ok := v.(*ir.Binary); ok {
		y, _ := ir.AsInt(o.Y)
		switch {
		case y > 0 && o.Operator == ir.And:
			return 0, y
		case y > 0 && o.Operator == ir.Rem && !v.Type().Signed:
			return 0, y - 1
		}
	}
	return limits(v.Type())
}
