package simd

import (
	"accgo/internal/analysis/stride"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
)

// shape says how a value differs between the active lanes. Unless it is varying, lane k holds a base plus k times the
// stride, so one scalar stands for all lanes. The zero shape is uniform: the same in each.
type shape struct {
	varying bool
	// stride is in bytes for a pointer.
	stride int64
	// wraps says that the sum holds only modulo the range of a narrow integer type.
	wraps bool
	// guarded says that the sum holds only if a test at run time passes, as (i+1)%n does for most i.
	guarded bool
	// interleaved marks a pointer into a local object, in which each scalar is followed by its other lanes.
	interleaved bool
}

// shortestPeriod is the least modulus for which most vectors do not wrap around.
const shortestPeriod = 64

func (s shape) isUniform() bool { return !s.varying && s.stride == 0 && !s.guarded }

func (s shape) asVarying() shape { return shape{varying: true, interleaved: s.interleaved} }

// stored is the shape that a variable keeps of a value. It does not keep a guard.
func (s shape) stored() shape {
	if s.guarded {
		return s.asVarying()
	}
	return s
}

// join is the shape of a value that has either of two.
func join(a, b shape) shape {
	if a.interleaved != b.interleaved {
		canonical.Refuse("a pointer in it leads to a private array only sometimes")
	}
	if a.varying || b.varying || a.stride != b.stride {
		return a.asVarying()
	}
	a.wraps = a.wraps || b.wraps
	a.guarded = a.guarded || b.guarded
	return a
}

// shapeOfStride turns the assumption that nothing wraps into a guard.
func shapeOfStride(s stride.Stride) shape {
	if s.Kind != stride.Constant {
		return shape{varying: true}
	}
	return shape{stride: s.Amount, wraps: s.Wraps, guarded: s.AssumesNoWrap}
}

// strideOf is for a value that is not varying.
func (a *analysis) strideOf(v ir.Value) stride.Stride {
	return stride.Stride{Amount: a.shapes[v].stride, Wraps: a.shapes[v].wraps}
}

// counterShape is the shape of the counter whose iterations become the lanes. A signed counter of 32 bits or more
// does not wrap in an acc.loop: a loop in which it could stays uncounted, or counts in the unsigned type.
func counterShape(t *ir.Type, step ir.Value) shape {
	amount, isKnown := ir.AsInt(step)
	s := stride.By(t, amount)
	if !isKnown || s.IsZero() {
		return shape{varying: true}
	}
	s.Wraps = t.Size() < 4 || t.Size() == 4 && !t.Signed
	return shapeOfStride(s)
}

// shapeOf returns the shape of an op that computes its result from its operands.
func (a *analysis) shapeOf(o ir.Op) shape {
	// some has each property that some operand has.
	var some shape
	hasStride := false
	for _, place := range o.Operands() {
		s := a.shapes[*place]
		some.varying = some.varying || s.varying
		some.guarded = some.guarded || s.guarded
		some.interleaved = some.interleaved || s.interleaved
		hasStride = hasStride || s.stride != 0
	}
	if _, callsHost := a.HostPartOf(o); callsHost {
		return some.asVarying()
	}
	kind := o.Type().Kind
	some.interleaved = some.interleaved && kind == ir.PointerKind
	switch choice, isChoice := o.(*ir.Select); {
	case !hasStride && some.isUniform():
		return some
	case isChoice:
		return a.selectShape(choice)
	case some.varying || some.interleaved || kind != ir.IntKind && kind != ir.PointerKind:
		return some.asVarying()
	case !hasStride && a.IsSpeculable(o):
		return some
	}
	s := shape{varying: true}
	if binary, ok := o.(*ir.Binary); ok && isPeriodic(binary) {
		s = a.periodicShape(binary)
	} else if hasStride {
		s = shapeOfStride(stride.Through(o, a.strideOf))
	}
	s.guarded = !s.varying && (s.guarded || some.guarded)
	return s
}

// isPeriodic reports whether an op may cut a rising value into periods, as i/n, i%n and i&255 do.
func isPeriodic(o *ir.Binary) bool { return prepared.Divides(o) || o.Operator == ir.And }

// periodicShape expects the lanes of most vectors to lie within one period, unless that is known to be short.
func (a *analysis) periodicShape(o *ir.Binary) shape {
	rise := a.shapes[o.X].stride
	period, isKnown := ir.AsInt(o.Y)
	isShort := isKnown && -stride.Largest <= period && period <= stride.Largest && period < (shortestPeriod-1)*rise
	switch {
	case rise < 0 || !a.shapes[o.Y].isUniform() || isShort:
		return shape{varying: true}
	case o.Operator == ir.Div:
		return shape{guarded: true}
	}
	return shape{stride: rise, guarded: true}
}

// selectShape expects a choice of an index, such as "i == 0 ? n-1 : i-1", to go one way in most vectors.
func (a *analysis) selectShape(o *ir.Select) shape {
	then, otherwise := a.shapes[o.Then], a.shapes[o.Else]
	s := join(then, otherwise)
	switch {
	case then.varying || otherwise.varying:
	case then.stride == otherwise.stride && a.shapes[o.Condition].isUniform():
	case then.stride == otherwise.stride && then.stride != 0:
		s.guarded = true
	case (then.stride == 0) != (otherwise.stride == 0):
		s = shape{stride: then.stride + otherwise.stride, wraps: then.wraps || otherwise.wraps, guarded: true}
	default:
		s = s.asVarying()
	}
	return s
}
