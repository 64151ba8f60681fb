package flow

import (
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// Order says how the result of a reduction that no clause names depends on the order of its updates.
type Order uint8

const (
	// AnyOrder gives the result of the serial loop.
	AnyOrder Order = iota
	// RoundsByOrder is a floating-point sum.
	RoundsByOrder
	// NeedsOrder is a floating-point product, whose parts can overflow where the whole does not.
	NeedsOrder
	// RarelyNeedsOrder is a minimum or maximum by comparison. Its order matters only if it meets NaN, or if
	// zeros of both signs tie. Doubtful tells afterwards whether that may have happened.
	RarelyNeedsOrder
)

// extremeForms is how the updates of a minimum or maximum treat the values that do not simply compare.
type extremeForms struct {
	callsLibrary, compares bool
	// takesNaN is true of "m = m > x ? m : x", where NaN replaces the value so far and is replaced by the next.
	takesNaN bool
	// takesEqual says that a tie goes to the later value.
	takesEqual          bool
	mayMeetNegativeZero bool
}

func (f *extremeForms) note(candidate ir.Value, takesNaN, takesEqual bool) {
	f.compares = true
	f.takesNaN, f.takesEqual = f.takesNaN || takesNaN, f.takesEqual || takesEqual
	f.mayMeetNegativeZero = f.mayMeetNegativeZero || mayBeNegativeZero(candidate)
}

func (f *extremeForms) dependsOnOrder() bool {
	return f.compares && (f.callsLibrary || f.takesNaN || f.takesEqual || f.mayMeetNegativeZero)
}

func mayBeNegativeZero(v ir.Value) bool {
	switch o := v.(type) {
	case *ir.Cast:
		return o.Value.Type().Kind == ir.FloatKind && mayBeNegativeZero(o.Value)
	case *ir.Intrinsic:
		return o.Name != "fabs" && (o.Name != "sqrt" || mayBeNegativeZero(o.Args[0]))
	case *ir.Binary:
		return o.Operator != ir.Mul || o.X != o.Y
	}
	return true
}

// Order classifies the reduction.
func (r *Reduction) Order() Order {
	forms := r.extremes
	switch {
	case r.address.Type().Elem.Kind != ir.FloatKind:
		return AnyOrder
	case r.isExtreme() && forms.dependsOnOrder():
		return RarelyNeedsOrder
	case r.isExtreme() || !r.keepsOrder:
		return AnyOrder
	case r.Operator == ir.Mul:
		return NeedsOrder
	}
	return RoundsByOrder
}

var numberOperators = map[ir.Operator]ir.Operator{ir.Max: ir.MaxNumber, ir.Min: ir.MinNumber}

// SerialOperator is the operator that combines partial results as the serial loop would, even from a NaN.
func (r *Reduction) SerialOperator() ir.Operator {
	if r.isExtreme() && r.extremes.callsLibrary && !r.extremes.compares {
		return numberOperators[r.Operator]
	}
	return r.Operator
}

// AsInClause returns the operator that a clause would have for a reduction.
func AsInClause(operator ir.Operator) ir.Operator {
	for plain, number := range numberOperators {
		if operator == number {
			return plain
		}
	}
	return operator
}

func (r *Reduction) opposite() ir.Operator { return extremeOperator(r.Operator == ir.Min) }

// ReassociateWithDoubt is Reassociate for RarelyNeedsOrder. A NaN that would matter counts as the infinity
// that beats all else, which costs nothing and shows in the result.
func (r *Reduction) ReassociateWithDoubt() {
	if r.extremes.takesNaN {
		r.reassociate(r.opposite())
	} else {
		r.reassociate(r.Operator)
	}
}

// Doubtful builds the test that the serial loop may have given another result, from the same first value.
func (r *Reduction) Doubtful(b *ir.Builder, first, result ir.Value) ir.Value {
	t, forms := result.Type(), r.extremes
	doubtful := b.Compare(ir.NotEqual, first, first)
	if forms.takesNaN {
		doubtful = b.Binary(ir.Or, doubtful, b.Compare(ir.Equal, result, recipe.Identity(b, r.opposite(), t)))
	}
	isTie := b.Compare(ir.Equal, result, ir.Number(t, 0))
	switch {
	case !forms.mayMeetNegativeZero:
		isNegative := b.Compare(ir.Less, b.Intrinsic("copysign", ir.Number(t, 1), result), ir.Number(t, 0))
		isTie = b.Binary(ir.And, isTie, isNegative)
	case !forms.takesEqual:
		isTie = b.Binary(ir.And, isTie, b.Compare(ir.NotEqual, first, ir.Number(t, 0)))
	}
	return b.Binary(ir.Or, doubtful, isTie)
}
