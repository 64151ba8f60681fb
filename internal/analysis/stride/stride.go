// Package stride finds how integers and addresses change from one iteration of a loop to the next, or from one lane
// to its neighbour. Where the stride of i is 1, and a points to doubles:
//
//	n          has the stride 0
//	3*i + n    has the stride 3
//	&a[n - i]  has the stride -8, in bytes
//	i*n        has a stride that is not known
//	i*i        is irregular
package stride

import (
	"math"

	"accgo/internal/ir"
)

// Kind is how much is known of a stride. A later kind says less.
type Kind uint8

const (
	// Constant is a change by Amount each time.
	Constant Kind = iota
	// Symbolic is a change by the same amount each time, which is not known or is over Largest.
	Symbolic
	// Irregular is any other change.
	Irregular
)

// Largest bounds the size of a constant stride, so that a product of two does not overflow.
const Largest = math.MaxInt32

// Stride is how a value changes, modulo 2⁶⁴. The zero Stride is that of a value which does not.
type Stride struct {
	Kind Kind
	// Amount is in bytes for a pointer, and is 0 unless the kind is Constant.
	Amount int64
	// Wraps says that the stride holds only modulo the range of the value's narrow type.
	Wraps bool
	// AssumesNoWrap says that the value was computed by widening one that Wraps. The stride holds only between
	// iterations in which that one did not wrap around.
	AssumesNoWrap bool
}

// IsZero reports whether the value stays the same.
func (s Stride) IsZero() bool { return s.Kind == Constant && s.Amount == 0 }

// IsExact reports whether the value surely changes by the same amount each time.
func (s Stride) IsExact() bool { return s.Kind != Irregular && !s.Wraps && !s.AssumesNoWrap }

// By returns the stride of a value of some type that grows by an amount, in elements for a pointer.
func By(t *ir.Type, amount int64) Stride {
	s := Stride{Amount: 1}.times(amount)
	if t.Kind == ir.PointerKind {
		return s.times(t.Elem.Size())
	}
	return s
}

func isSmall(n int64) bool { return -Largest <= n && n <= Largest }

// normal drops what does not apply to a stride's kind.
func (s Stride) normal() Stride {
	if s.Kind == Irregular {
		return Stride{Kind: Irregular}
	}
	if s.Kind == Symbolic || !isSmall(s.Amount) {
		s.Kind, s.Amount = Symbolic, 0
	}
	return s
}

func (s Stride) plus(other Stride) Stride {
	return Stride{
		Kind:          max(s.Kind, other.Kind),
		Amount:        s.Amount + other.Amount,
		Wraps:         s.Wraps || other.Wraps,
		AssumesNoWrap: s.AssumesNoWrap || other.AssumesNoWrap,
	}.normal()
}

func (s Stride) times(factor int64) Stride {
	if !isSmall(factor) {
		return s.timesUnknown()
	}
	s.Amount *= factor
	return s.normal()
}

func (s Stride) timesUnknown() Stride {
	if !s.IsZero() {
		s.Kind = max(s.Kind, Symbolic)
	}
	return s.normal()
}

// Through returns the stride of an op's result, given those of the values that it uses. A load from an address that
// stays the same has the stride 0, which is right among lanes, and between iterations only if none stores there.
func Through(o ir.Op, of func(ir.Value) Stride) Stride {
	var all Stride
	isFixed := true
	for _, input := range inputs(o) {
		s := of(input)
		isFixed = isFixed && s.IsZero()
		all = all.plus(s)
	}
	t := o.Type()
	switch {
	case isFixed:
		return all
	case t.Kind != ir.IntKind && t.Kind != ir.PointerKind:
		return Stride{Kind: Irregular}
	}
	s := linear(o, of)
	s.Wraps = s.Wraps && !s.IsZero() && t.Size() < 8
	s.AssumesNoWrap = s.AssumesNoWrap || all.AssumesNoWrap
	return s.normal()
}

// inputs returns an op's operands, and what its regions yield.
func inputs(o ir.Op) (values []ir.Value) {
	for _, place := range o.Operands() {
		if *place != nil {
			values = append(values, *place)
		}
	}
	for _, region := range o.Regions() {
		if region != nil && region.Result != nil {
			values = append(values, region.Result)
		}
	}
	return values
}

// linear is Through for an integer or a pointer of which some input changes.
func linear(o ir.Op, of func(ir.Value) Stride) Stride {
	switch o := o.(type) {
	case *ir.GetMember:
		return of(o.Base)
	case *ir.PtrStride:
		return of(o.Base).plus(of(o.Index).widened().times(o.Type().Elem.Size()))
	case *ir.Cast:
		return converted(of(o.Value), o.Value.Type(), o.Type())
	case *ir.Binary:
		s := arithmetic(o, of(o.X), of(o.Y))
		s.Wraps = s.Wraps || !o.NoWrap
		return s
	}
	return Stride{Kind: Irregular}
}

func (s Stride) widened() Stride {
	s.AssumesNoWrap = s.AssumesNoWrap || s.Wraps
	s.Wraps = false
	return s
}

func converted(s Stride, from, to *ir.Type) Stride {
	switch {
	case from.Kind != to.Kind:
		return Stride{Kind: Irregular}
	case to.Size() > from.Size():
		s = s.widened()
		s.Wraps = from.Signed && !to.Signed
	default:
		s.Wraps = s.Wraps || !ir.Same(from, to)
	}
	return s
}

func arithmetic(o *ir.Binary, x, y Stride) Stride {
	switch o.Operator {
	case ir.Add:
		return x.plus(y)
	case ir.Sub:
		return x.plus(y.times(-1))
	case ir.Mul:
		if x.IsZero() {
			return y.scaled(o.X)
		}
		if y.IsZero() {
			return x.scaled(o.Y)
		}
	case ir.ShiftLeft:
		if bits, isKnown := ir.AsInt(o.Y); isKnown && 0 <= bits && bits < 63 {
			x.Wraps = true
			return x.times(1 << bits)
		}
	}
	return Stride{Kind: Irregular}
}

// scaled multiplies by a value that stays the same.
func (s Stride) scaled(factor ir.Value) Stride {
	if n, isKnown := ir.AsInt(factor); isKnown {
		return s.times(n)
	}
	return s.timesUnknown()
}

// Analysis finds the strides of values from those of some counters, and remembers them.
type Analysis struct {
	given func(ir.Value) (Stride, bool)
	known map[ir.Value]Stride
}

// New makes an analysis that asks given about each value first. Where that has no answer, an op's stride follows from
// its operands', and any other value stays the same.
func New(given func(ir.Value) (s Stride, isGiven bool)) *Analysis {
	return &Analysis{given: given, known: map[ir.Value]Stride{}}
}

// Of returns a value's stride.
func (a *Analysis) Of(v ir.Value) Stride {
	if s, isKnown := a.known[v]; isKnown {
		return s
	}
	s, isGiven := a.given(v)
	if o, isOp := v.(ir.Op); isOp && !isGiven {
		s = Through(o, a.Of)
	}
	a.known[v] = s
	return s
}
