package simd

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
)

// The base of an integer with a stride is a Long, so that it cannot overflow where lane 0 is inactive.
// Any other base has its value's own type.

// scalar returns the base of a value that is not varying.
func (e *emitter) scalar(v ir.Value) ir.Value {
	if scalar := e.scalars[v]; scalar != nil {
		return scalar
	}
	return v
}

// base returns a value's base as a Long or a pointer.
func (e *emitter) base(v ir.Value) ir.Value {
	if v.Type().Kind == ir.PointerKind {
		return e.scalar(v)
	}
	return e.Convert(e.scalar(v), ir.Long)
}

func (e *emitter) setVector(v, vector ir.Value) ir.Value {
	e.vectors[v] = vector
	e.built = append(e.built, v)
	return vector
}

// vector returns all the lanes of a value. Those of one that is not varying are built only when asked for.
func (e *emitter) vector(v ir.Value) ir.Value {
	if vector := e.vectors[v]; vector != nil {
		return vector
	}
	s, t := e.shapes[v], v.Type()
	if s.guarded {
		return e.setVector(v, e.widen(v.(ir.Op)))
	}
	if s.stride == 0 {
		return e.setVector(v, e.Splat(e.scalar(v), e.Lanes))
	}
	if t.Kind == ir.PointerKind {
		bytes := e.asBytes(e.scalar(v))
		return e.setVector(v, e.Convert(e.advanceLanes(bytes, e.ramp(ir.Long, s.stride)), t))
	}
	return e.setVector(v, e.Binary(ir.Add, e.Splat(e.Convert(e.scalar(v), t), e.Lanes), e.ramp(t, s.stride)))
}

func (e *emitter) splatNumber(t *ir.Type, n int64) ir.Value { return e.Splat(ir.Number(t, n), e.Lanes) }

func (e *emitter) asBytes(pointer ir.Value) ir.Value {
	return e.Convert(pointer, ir.PointerTo(ir.Byte))
}

func (e *emitter) laneNumbers(t *ir.Type) ir.Value {
	return ir.Emit(e.Builder, ir.VectorOf(t, e.Lanes), &ir.LaneNumbers{})
}

// ramp returns each lane's number times a stride.
func (e *emitter) ramp(t *ir.Type, stride int64) ir.Value {
	return e.Binary(ir.Mul, e.laneNumbers(t), e.splatNumber(t, stride))
}

// advanceLanes adds a vector of Longs to an integer, or to one pointer or a vector of them.
func (e *emitter) advanceLanes(from, amounts ir.Value) ir.Value {
	t := from.Type().Lane()
	if t.Kind == ir.PointerKind {
		return ir.Emit(e.Builder, ir.VectorOf(t, e.Lanes), &ir.PtrStride{Base: from, Index: amounts, MayLeave: true})
	}
	return e.Binary(ir.Add, e.Splat(from, e.Lanes), e.Convert(amounts, t))
}

func (e *emitter) advance(pointer, amount ir.Value) ir.Value {
	return ir.Emit(e.Builder, pointer.Type(), &ir.PtrStride{Base: pointer, Index: amount, MayLeave: true})
}

// scalarOrVector keeps a uniform pointer scalar, so that a gather can use it as its base.
func (e *emitter) scalarOrVector(v ir.Value) ir.Value {
	if e.shapes[v].isUniform() {
		return e.scalar(v)
	}
	return e.vector(v)
}

// compute builds an op that has no effect: as a vector if it is varying, and else as a base with its guard.
func (e *emitter) compute(o ir.Op) {
	s := e.shapes[o]
	if s.varying {
		e.setVector(o, e.widen(o))
		return
	}
	guard := ir.Truth(true)
	for _, place := range o.Operands() {
		if e.shapes[*place].guarded {
			guard = e.both(guard, e.guards[*place])
		}
	}
	differs := func(v ir.Value) bool { return e.shapes[v].stride != 0 || e.shapes[v].varying }
	operandsDiffer := prepared.AnyOperand(o, differs)
	switch {
	case s.interleaved && (is[*ir.PtrStride](o) || is[*ir.GetMember](o)):
		base, bytes := e.interleavedStep(o, e.scalar)
		e.scalars[o] = e.Convert(e.advance(base, bytes), o.Type())
	case !operandsDiffer && (!s.guarded || e.IsSpeculable(o)):
		e.Append(ir.CloneOp(o, e.scalars))
	default:
		base, holds := e.linear(o)
		guard = e.both(guard, holds)
		if s.stride == 0 {
			base = e.Convert(base, o.Type())
		}
		e.scalars[o] = base
	}
	e.guards[o] = guard
}

// both is a short-circuit "and". It is a select, since y may be undefined where x is false.
func (e *emitter) both(x, y ir.Value) ir.Value {
	if ir.IsInt(y, 1) {
		return x
	}
	return e.Select(x, y, ir.Truth(false))
}

// interleavedStep returns a byte pointer into a local object, and how far an op moves it. A narrow vector keeps the
// layout of a wide one, since the two share the addresses that are computed before them.
func (e *emitter) interleavedStep(o ir.Op, form func(ir.Value) ir.Value) (base, bytes ir.Value) {
	base = e.asBytes(form(flow.Base(o)))
	if member, ok := o.(*ir.GetMember); ok {
		return base, ir.Index(member.Field().Offset * e.Plan.Lanes)
	}
	index, size := form(o.(*ir.PtrStride).Index), ir.Index(o.Type().Elem.Size()*e.Plan.Lanes)
	if index.Type().Kind == ir.VectorKind {
		size = e.Splat(size, e.Lanes)
	}
	return base, e.Binary(ir.Mul, index, size)
}

// linear returns the base of an op's result, and what must hold for it beyond the guards of its operands.
func (e *emitter) linear(o ir.Op) (base, guard ir.Value) {
	guard = ir.Truth(true)
	switch o := o.(type) {
	case *ir.GetMember:
		member := e.advance(e.asBytes(e.base(o.Base)), ir.Index(o.Field().Offset))
		return e.Convert(member, o.Type()), guard
	case *ir.PtrStride:
		return e.advance(e.base(o.Base), e.base(o.Index)), guard
	case *ir.Select:
		return e.linearSelect(o)
	case *ir.Cast:
		if o.Type().Kind == ir.PointerKind {
			return e.Convert(e.base(o.Value), o.Type()), guard
		}
		if o.Type().Size() > o.Value.Type().Size() {
			return e.unwrapped(o.Value)
		}
		return e.base(o.Value), guard
	}
	binary := o.(*ir.Binary)
	if isPeriodic(binary) {
		return e.periodic(binary)
	}
	return e.Binary(binary.Operator, e.base(binary.X), e.base(binary.Y)), guard
}

// span returns how far a value's last lane is from its first.
func (e *emitter) span(v ir.Value) ir.Value { return ir.Index(e.shapes[v].stride * (e.Lanes - 1)) }

// unwrapped returns a base in the range of the value's type, and the test that the other lanes are too.
func (e *emitter) unwrapped(v ir.Value) (base, guard ir.Value) {
	if !e.shapes[v].wraps {
		return e.base(v), ir.Truth(true)
	}
	inRange := func(long ir.Value) ir.Value { return e.Convert(e.Convert(long, v.Type()), ir.Long) }
	base = inRange(e.base(v))
	last := e.Binary(ir.Add, base, e.span(v))
	return base, e.Compare(ir.Equal, inRange(last), last)
}

// periodic is a quotient, a remainder or the low bits of a rising value. Its guard is that all lanes lie in one period.
func (e *emitter) periodic(o *ir.Binary) (base, guard ir.Value) {
	x, guard := e.unwrapped(o.X)
	period := e.base(o.Y)
	var quotient, remainder ir.Value
	if o.Operator == ir.And {
		mask := period
		remainder = e.Binary(ir.And, x, mask)
		period = e.Binary(ir.Add, mask, ir.Index(1))
		isPowerOfTwo := e.Compare(ir.Equal, e.Binary(ir.And, mask, period), ir.Index(0))
		guard = e.both(guard, isPowerOfTwo)
	} else {
		narrow := e.Convert(x, o.Type())
		isNatural := e.Compare(ir.GreaterEqual, x, ir.Index(0))
		fits := e.Compare(ir.Equal, e.Convert(narrow, ir.Long), x)
		guard = e.both(guard, e.both(isNatural, fits))
		divisor := e.Larger(e.scalar(o.Y), ir.Number(o.Type(), 1))
		if o.Operator == ir.Div {
			quotient, remainder = e.Binary(ir.Div, narrow, divisor), e.Binary(ir.Rem, narrow, divisor)
		} else {
			remainder = e.remainder(narrow, divisor)
		}
		remainder = e.Convert(remainder, ir.Long)
	}
	hasPeriod := e.Compare(ir.Greater, period, ir.Index(0))
	endsInPeriod := e.Compare(ir.Less, e.span(o.X), e.Binary(ir.Sub, period, remainder))
	guard = e.both(guard, e.both(hasPeriod, endsInPeriod))
	if o.Operator == ir.Div {
		return quotient, guard
	}
	return remainder, guard
}

// remainder spares the division where one subtraction will do, as it does for the neighbours on a periodic grid.
func (e *emitter) remainder(x, divisor ir.Value) ir.Value {
	if ir.IsConstant(divisor) {
		return e.Binary(ir.Rem, x, divisor)
	}
	less := e.Select(e.Compare(ir.Less, x, divisor), x, e.Binary(ir.Sub, x, divisor))
	divided := e.Yielding(func() ir.Value { return e.Binary(ir.Rem, x, divisor) })
	return e.Ternary(e.Compare(ir.Less, less, divisor), &ir.Region{Result: less}, divided)
}

// linearSelect has for its guard that all active lanes choose alike, and take a side that has the stride.
func (e *emitter) linearSelect(o *ir.Select) (base, guard ir.Value) {
	var someThen, someElse ir.Value
	if e.shapes[o.Condition].isUniform() {
		someThen, someElse = e.scalar(o.Condition), e.Not(e.scalar(o.Condition))
	} else {
		condition := e.vector(o.Condition)
		someThen, someElse = e.anyOf(e.activeAnd(condition)), e.anyOf(e.activeAnd(e.inverted(condition)))
	}
	switch then, otherwise := e.shapes[o.Then].stride, e.shapes[o.Else].stride; {
	case then == otherwise:
		return e.Select(someThen, e.base(o.Then), e.base(o.Else)), e.Binary(ir.Xor, someThen, someElse)
	case then != 0:
		return e.base(o.Then), e.Not(someElse)
	}
	return e.base(o.Else), e.Not(someThen)
}

// widen builds an op for all lanes. Nothing in it may trap or be assumed of the inactive ones.
func (e *emitter) widen(o ir.Op) ir.Value {
	t := ir.VectorOf(o.Type(), e.Lanes)
	switch o := o.(type) {
	case *ir.PtrStride, *ir.GetMember:
		return e.widenAddress(o)
	case *ir.Cast:
		if e.convertsByHalves(o) {
			return e.longsAsDoubles(e.vector(o.Value))
		}
		if o.Value.Type().Kind == ir.PointerKind && o.Type().Kind == ir.IntKind {
			return e.Convert(e.addressesAsLongs(o.Value), o.Type())
		}
		return ir.Emit(e.Builder, t, &ir.Cast{Value: e.vector(o.Value), KeepsBits: o.KeepsBits})
	case *ir.Compare:
		return e.Compare(o.Operator, e.vector(o.X), e.vector(o.Y))
	case *ir.Select:
		return e.Select(e.scalarOrVector(o.Condition), e.vector(o.Then), e.vector(o.Else))
	case *ir.Intrinsic:
		return e.intrinsic(o)
	}
	binary := o.(*ir.Binary)
	if prepared.Divides(binary) {
		return e.divide(binary)
	}
	return e.elementwise([]ir.Value{e.vector(binary.X), e.vector(binary.Y)}, func(v []ir.Value) ir.Value {
		return ir.Emit(e.Builder, t, &ir.Binary{Operator: binary.Operator, X: v[0], Y: v[1], Reorder: binary.Reorder})
	})
}

func (e *emitter) widenAddress(o ir.Op) ir.Value {
	var base, amount ir.Value
	switch stride, isStride := o.(*ir.PtrStride); {
	case e.shapes[o].interleaved:
		base, amount = e.interleavedStep(o, e.scalarOrVector)
	case isStride:
		base, amount = e.scalarOrVector(stride.Base), e.scalarOrVector(stride.Index)
	default:
		member := o.(*ir.GetMember)
		base, amount = e.asBytes(e.vector(member.Base)), ir.Index(member.Field().Offset)
	}
	return e.Convert(e.advanceLanes(base, amount), o.Type())
}
