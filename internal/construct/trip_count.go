package construct

import (
	"accgo/internal/ir"
	"accgo/internal/source"
)

// The trip count of a canonical loop is
//
//	first test bound ? distance / |step| + 1 : 0
//
// where distance is how far the counter can go and still pass the test. Nothing in that can overflow.

// Start is how a canonical loop begins.
type Start struct {
	At source.Pos
	// Counter is the counter's name, and First a value of its type.
	Counter string
	First   ir.Value
}

// Limits is the rest of a canonical loop's header. The loop runs while "counter Test Bound".
type Limits struct {
	// Step is a Long, which is added to the counter. For a pointer it counts elements.
	Step ir.Value
	// Test is an ordering or NotEqual.
	Test  ir.Operator
	Bound ir.Value
	// Compared is the type to which the test converts the counter and the bound.
	Compared *ir.Type
	// Wraps says that the counter is an integer whose overflow is defined.
	Wraps bool
}

// WrappingType returns the unsigned type in which a test sees a counter wrap round at zero, or nil.
func WrappingType(counter, compared *ir.Type) *ir.Type {
	switch {
	case counter.Kind != ir.IntKind:
		return nil
	case !counter.Signed:
		return counter
	case compared.Kind == ir.IntKind && !compared.Signed:
		return compared
	}
	return nil
}

// dimension lowers the rest of a loop's header to its step and its trip count.
func (l lowering) dimension(start Start, loop CanonicalLoop) (ir.Dimension, Limits) {
	t := start.First.Type()
	isInteger := t.Kind == ir.IntKind && t.Size() <= 8
	isPointer := t.IsDataPointer() && !t.Elem.HasVariableSize()
	if !isInteger && !isPointer {
		l.Failf(start.At, "the counter '%s' of an OpenACC loop must be an integer or a pointer, not '%s'",
			start.Counter, l.typeName(t))
	}
	l.b.At = start.At
	h := header{Builder: l.b, first: start.First, Limits: loop.Limits()}
	l.b.At = start.At
	h.downward = h.isDownward()
	stride := h.forward(h.Step)
	if n, isConstant := ir.AsInt(stride); isConstant && n <= 0 {
		l.Failf(start.At, "the step of this OpenACC loop does not move '%s' towards its bound", start.Counter)
	}
	return ir.Dimension{First: start.First, Step: h.Step, Count: h.tripCount(stride)}, h.Limits
}

// header builds the arithmetic of one loop.
type header struct {
	*ir.Builder
	Limits
	first ir.Value
	// downward is true if the bound is below the values that pass the test.
	downward ir.Value
}

func (h header) isDownward() ir.Value {
	if h.Test == ir.NotEqual {
		return h.Compare(ir.Less, h.Step, ir.Index(0))
	}
	return ir.Truth(h.Test == ir.Greater || h.Test == ir.GreaterEqual)
}

func (h header) negated(v ir.Value) ir.Value { return h.Binary(ir.Sub, ir.Index(0), v) }

// forward measures a difference in the direction of the bound.
func (h header) forward(difference ir.Value) ir.Value {
	return h.Select(h.downward, h.negated(difference), difference)
}

func (h header) tripCount(stride ir.Value) ir.Value {
	runs := h.Compare(h.Test, h.Convert(h.first, h.Compared), h.Convert(h.Bound, h.Compared))
	distance := h.distanceToBound()
	wrapping := WrappingType(h.first.Type(), h.Compared)
	if wrapping != nil && !ir.Is[*ir.IntConst](stride) && h.Test != ir.NotEqual {
		// A counter that moves away from its bound fails the test when it wraps, as in 'j < n; j += direction'.
		isAway := h.Compare(ir.Less, stride, ir.Index(0))
		distance = h.Select(isAway, h.distanceToWrap(wrapping), distance)
		stride = h.Select(isAway, h.negated(stride), stride)
	}
	steps := h.Binary(ir.Div, distance, h.Convert(h.Larger(stride, ir.Index(1)), ir.Size))
	count := h.Binary(ir.Add, steps, ir.Number(ir.Size, 1))
	return h.Select(runs, h.Convert(count, ir.Long), ir.Index(0))
}

// distanceToWrap returns how far the counter can go away from its bound within an unsigned type, as a Size.
func (h header) distanceToWrap(t *ir.Type) ir.Value {
	first := h.Convert(h.first, t)
	return h.Convert(h.Select(h.downward, h.Binary(ir.Sub, ir.Number(t, -1), first), first), ir.Size)
}

// distanceToBound returns how far the counter can go and still pass the test, if it starts by passing, as a Size.
func (h header) distanceToBound() ir.Value {
	distance := h.forward(h.boundMinusFirst())
	if t := h.first.Type(); h.Test == ir.NotEqual && t.Kind == ir.IntKind {
		// The counter may wrap on its way to the bound.
		distance = h.Convert(h.Convert(distance, unsigned(t)), ir.Long)
	}
	if h.Test != ir.LessEqual && h.Test != ir.GreaterEqual {
		distance = h.Binary(ir.Sub, distance, ir.Index(1))
	}
	distance = h.Convert(distance, ir.Size)
	t := h.first.Type()
	if losesOrder(t, h.Limits) && h.Compared.Size() > t.Size() && (h.Test == ir.Less || h.Test == ir.LessEqual) {
		// Past its largest value the counter is negative, and so compares as larger than any but a huge bound.
		largest := ir.Index(1<<(t.Bits()-1) - 1)
		room := h.Convert(h.Binary(ir.Sub, largest, h.Convert(h.first, ir.Long)), ir.Size)
		return h.Smaller(distance, room)
	}
	if t.Kind == ir.PointerKind {
		// The bound need not be a whole number of elements away.
		return h.Binary(ir.Div, distance, ir.Number(ir.Size, t.Elem.Size()))
	}
	return distance
}

// boundMinusFirst is a Long. For a pointer it counts bytes.
func (h header) boundMinusFirst() ir.Value {
	asLong := func(v ir.Value, through *ir.Type) ir.Value { return h.Convert(h.Convert(v, through), ir.Long) }
	switch t := h.first.Type(); {
	case t.Kind == ir.PointerKind:
		return h.Binary(ir.Sub, asLong(h.Bound, t), asLong(h.first, t))
	case h.Compared.Kind == ir.FloatKind:
		return h.Binary(ir.Sub, h.integerBound(), h.Convert(h.first, ir.Long))
	}
	return h.Binary(ir.Sub, asLong(h.Bound, h.Compared), asLong(h.first, h.Compared))
}

// integerBound returns the integer that the counter can be tested against in place of a floating bound.
func (h header) integerBound() ir.Value {
	// For "<" and ">=", the edge is the least integer that is not below the bound. For the others it is the mirror.
	rounding, isWithin, outward := "ceil", ir.GreaterEqual, int64(-1)
	if h.Test == ir.LessEqual || h.Test == ir.Greater {
		rounding, isWithin, outward = "floor", ir.LessEqual, 1
	}
	bound := h.Convert(h.Bound, h.Compared)
	edge := h.Convert(h.Intrinsic(rounding, bound), ir.Long)
	if h.Test == ir.NotEqual {
		return edge
	}
	// The test rounds the counter, so some integers beyond a large bound count as equal to it. This is a binary
	// search for the last of those.
	lostBits := h.first.Type().Bits() - h.Compared.Format.Precision()
	for bit := lostBits - 1; bit >= 0; bit-- {
		further := h.Binary(ir.Add, edge, ir.Index(outward<<bit))
		edge = h.Select(h.Compare(isWithin, h.Convert(further, h.Compared), bound), further, edge)
	}
	return edge
}

var unsignedTypes = map[int64]*ir.Type{1: ir.Byte, 2: ir.NewInt("", 2, false), 4: ir.Unsigned, 8: ir.Size}

func unsigned(t *ir.Type) *ir.Type { return unsignedTypes[t.Size()] }
