package prepared

import (
	"fmt"
	"maps"
	"slices"

	"accgo/internal/ir"
)

// Addresses as polynomials, which tell that a[(k + 1 - 1) * n] is a[k * n]. Like addresses, they wrap at 64 bits.

// polynomial gives the coefficient of each product of symbols. A product has a rune for each, in order. nil stands for
// a value that has no such form.
type polynomial map[string]int64

// mostTerms bounds the work.
const mostTerms = 16

func (p polynomial) String() string { return fmt.Sprintf("%#v", map[string]int64(p)) }

func (p polynomial) plus(q polynomial) polynomial {
	if p == nil || q == nil || len(p)+len(q) > mostTerms {
		return nil
	}
	sum := maps.Clone(p)
	for product, coefficient := range q {
		sum[product] += coefficient
	}
	maps.DeleteFunc(sum, func(_ string, coefficient int64) bool { return coefficient == 0 })
	return sum
}

func (p polynomial) times(q polynomial) polynomial {
	if p == nil || q == nil || len(p)*len(q) > mostTerms {
		return nil
	}
	result := polynomial{}
	for x, xCoefficient := range p {
		for y, yCoefficient := range q {
			symbols := []rune(x + y)
			if len(symbols) > mostTerms {
				return nil
			}
			slices.Sort(symbols)
			result[string(symbols)] += xCoefficient * yCoefficient
		}
	}
	return polynomial{}.plus(result)
}

func constant(n int64) polynomial { return polynomial{}.plus(polynomial{"": n}) }

// evaluator gives the polynomials of the values in one iteration of a loop.
type evaluator struct {
	symbols     map[ir.Value]rune
	isInvariant func(ir.Value) bool
	// known starts with the loads of the counters, and gains the values that are met.
	known map[ir.Value]polynomial
}

func newEvaluator(isInvariant func(ir.Value) bool) *evaluator {
	return &evaluator{map[ir.Value]rune{}, isInvariant, map[ir.Value]polynomial{}}
}

func (e *evaluator) symbol(v ir.Value) polynomial {
	// The runes from here on are all valid.
	const first = 0x10000
	if e.symbols[v] == 0 {
		e.symbols[v] = first + rune(len(e.symbols))
	}
	return polynomial{string(e.symbols[v]): 1}
}

func (e *evaluator) of(v ir.Value) polynomial {
	p, isKnown := e.known[v]
	if isKnown {
		return p
	}
	p = e.expand(v)
	if p == nil && e.isInvariant(v) {
		p = e.symbol(v)
	}
	e.known[v] = p
	return p
}

func (e *evaluator) expand(v ir.Value) polynomial {
	if n, isConstant := ir.AsInt(v); isConstant {
		return constant(n)
	}
	switch o := v.(type) {
	case *ir.GetMember:
		return e.of(o.Base).plus(constant(o.Field().Offset))
	case *ir.PtrStride:
		if !o.Type().Elem.HasVariableSize() && o.Index.Type().Size() == 8 {
			return e.of(o.Base).plus(e.of(o.Index).times(constant(o.Type().Elem.Size())))
		}
	case *ir.Cast:
		if ExtendsToLong(o) && o.Type().Kind == ir.IntKind || isPointer(o) && isPointer(o.Value) {
			return e.of(o.Value)
		}
	case *ir.Binary:
		if o.Type().Kind == ir.IntKind && IsExact(o) {
			return e.binary(o)
		}
	}
	return nil
}

func (e *evaluator) binary(o *ir.Binary) polynomial {
	switch o.Operator {
	case ir.Add:
		return e.of(o.X).plus(e.of(o.Y))
	case ir.Sub:
		return e.of(o.X).plus(e.of(o.Y).times(constant(-1)))
	case ir.Mul:
		return e.of(o.X).times(e.of(o.Y))
	}
	return nil
}

func isPointer(v ir.Value) bool { return v.Type().Kind == ir.PointerKind }
