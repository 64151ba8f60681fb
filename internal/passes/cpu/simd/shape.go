package simd

import (
	"math"
	"slices"

	"accgo/internal/ir"
)

// shape says how a value differs between the active lanes. Unless it is varying, lane k holds a base
// plus k times the stride, so one scalar stands for all lanes. The zero shape is the same in each.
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

const (
	// mostStride keeps the arithmetic on strides from overflowing.
	mostStride = math.MaxInt32
	// shortestPeriod is the least modulus for which most vectors do not wrap around.
	shortestPeriod = 64
)

func (s shape) isUniform() bool { return !s.varying && s.stride == 0 && !s.guarded }

func (s shape) spread() shape { return shape{varying: true, interleaved: s.interleaved} }

func join(a, b shape) shape {
	if a.interleaved != b.interleaved {
		refuse("a pointer in it leads to a private array only sometimes")
	}
	if a.varying || b.varying || a.stride != b.stride {
		return a.spread()
	}
	return shape{stride: a.stride, wraps: a.wraps || b.wraps, guarded: a.guarded || b.guarded, interleaved: a.interleaved}
}

// state gives each variable's shape at one point. It is nil where no lane gets to.
type state []shape

// analysis finds the shapes in a body for one choice of the counter that differs between lanes.
type analysis struct {
	*code
	live   *liveness
	shapes map[ir.Value]shape
	// divergent holds the loops that lanes may leave, or skip the rest of, at different times.
	divergent map[*ir.For]bool
	// heads remembers each loop's last state, so that nested loops converge quickly.
	heads map[*ir.For]state
	loop  *loopFlow
}

type loopFlow struct {
	loop                *ir.For
	atBreak, atContinue state
	// varyingBranches counts those between the loop and the current op.
	varyingBranches int
}

func analyse(c *code, live *liveness, counter ir.Value, of shape) *analysis {
	a := &analysis{code: c, live: live, shapes: map[ir.Value]shape{counter: of}, divergent: map[*ir.For]bool{}, heads: map[*ir.For]state{}, loop: &loopFlow{}}
	for object := range c.objects {
		a.shapes[object] = shape{interleaved: true}
	}
	start := make(state, len(c.variables))
	for _, r := range c.reductions {
		start[c.numbers[r.lanes]].varying = true
	}
	a.flow(c.region, start)
	return a
}

// merge joins two states where only the live variables matter.
func merge(a, b state, live *set) state {
	if a == nil {
		return slices.Clone(b)
	} else if b == nil {
		return slices.Clone(a)
	}
	merged := make(state, len(a))
	for i := range a {
		if live.has(i) {
			merged[i] = join(a[i], b[i])
		}
	}
	return merged
}

// spreadAssigned accounts for stores that only some lanes made.
func (a *analysis) spreadAssigned(s state, regions ...*ir.Region) state {
	if s != nil {
		for _, variable := range a.assignedIn(regions...) {
			s[a.numbers[variable]] = s[a.numbers[variable]].spread()
		}
	}
	return s
}

func (a *analysis) flow(r *ir.Region, s state) state {
	s = slices.Clone(s)
	for i, o := range r.Ops {
		if s == nil {
			r.Ops = r.Ops[:i]
			break
		}
		switch o := o.(type) {
		case *ir.Load:
			if a.isVariable(o.Address) {
				a.shapes[o] = s[a.numbers[o.Address]]
			} else {
				address := a.shapes[o.Address]
				a.shapes[o] = shape{varying: !address.isUniform() || address.interleaved}
			}
		case *ir.Store:
			if a.isVariable(o.Address) {
				s[a.numbers[o.Address]] = a.shapes[o.Value].stored()
			}
		case *ir.If:
			s = a.branch(o, s)
		case *ir.For:
			s = a.iterate(o, s)
		case *ir.Break:
			a.loop.atBreak, s = merge(a.loop.atBreak, a.jump(s), a.live.after[a.loop.loop]), nil
		case *ir.Continue:
			a.loop.atContinue, s = merge(a.loop.atContinue, a.jump(s), a.live.entry[a.loop.loop.Step]), nil
		default:
			a.shapes[o] = a.shapeOf(o)
		}
	}
	return s
}

// stored is the shape that a variable keeps of a value.
func (s shape) stored() shape {
	if s.guarded {
		return s.spread()
	}
	return s
}

func (a *analysis) jump(s state) state {
	if a.loop.varyingBranches > 0 {
		a.divergent[a.loop.loop] = true
	}
	return s
}

func (a *analysis) branch(o *ir.If, s state) state {
	if a.shapes[o.Condition].isUniform() {
		return merge(a.flow(o.Then, s), a.flow(o.Else, s), a.live.after[o])
	}
	a.loop.varyingBranches++
	// The arms run one after the other, so the second finds the scalars as the first left them.
	then := a.flow(o.Then, s)
	otherwise := a.flow(o.Else, a.spreadAssigned(s, o.Then))
	a.loop.varyingBranches--
	return a.spreadAssigned(merge(then, otherwise, a.live.after[o]), o.Then, o.Else)
}

func (a *analysis) iterate(loop *ir.For, entry state) state {
	defer func(outer *loopFlow) { a.loop = outer }(a.loop)
	first := loop.Condition
	if loop.BodyFirst {
		first = loop.Body
	}
	head := merge(entry, a.heads[loop], a.live.entry[first])
	for {
		a.loop = &loopFlow{loop: loop}
		wasDivergent := a.divergent[loop]
		back, exit := a.iteration(loop, head)
		next := merge(head, back, a.live.entry[first])
		if slices.Equal(next, head) && wasDivergent == a.divergent[loop] {
			if a.heads[loop] = head; wasDivergent {
				return a.spreadAssigned(exit, loop.Regions()...)
			}
			return exit
		}
		head = next
	}
}

// iteration returns the states at the end of one iteration, and on leaving the loop.
func (a *analysis) iteration(loop *ir.For, s state) (back, exit state) {
	test := func() {
		if s == nil {
			*loop.Condition = ir.Region{Result: ir.Truth(false)}
		}
		s = a.flow(loop.Condition, s)
		if exit = s; !a.shapes[loop.Condition.Result].isUniform() {
			a.divergent[loop] = true
		}
	}
	if !loop.BodyFirst {
		test()
	}
	s = a.flow(loop.Body, s)
	if s = merge(s, a.loop.atContinue, a.live.entry[loop.Step]); a.divergent[loop] && a.loop.atContinue != nil {
		s = a.spreadAssigned(s, loop.Body)
	}
	if s = a.flow(loop.Step, s); loop.BodyFirst {
		test()
	}
	if isOnce(loop) {
		s = nil
	}
	return s, merge(exit, a.loop.atBreak, a.live.after[loop])
}

func (a *analysis) shapeOf(o ir.Op) shape {
	var all shape
	flat := true
	for _, place := range o.Operands() {
		s := a.shapes[*place]
		all.varying, all.guarded, all.interleaved = all.varying || s.varying, all.guarded || s.guarded, all.interleaved || s.interleaved
		flat = flat && s.stride == 0
	}
	if _, ok := a.hostPartOf(o); ok {
		return all.spread()
	}
	t := o.Type()
	all.interleaved = all.interleaved && t.Kind == ir.PointerKind
	if choice, ok := o.(*ir.Select); ok && !(flat && all.isUniform()) {
		return a.selectShape(choice)
	}
	switch {
	case flat && all.isUniform():
		return all
	case all.varying || all.interleaved || t.Kind != ir.IntKind && t.Kind != ir.PointerKind:
		return all.spread()
	case flat && a.isHarmless(o):
		return all
	}
	s := a.linearShape(o)
	if s.varying || s.stride < -mostStride || s.stride > mostStride {
		return s.spread()
	}
	s.guarded, s.wraps = s.guarded || all.guarded, s.wraps && s.stride != 0 && t.Size() < 8
	return s
}

// linearShape is the shape of an integer or pointer that is computed from values that are not varying.
func (a *analysis) linearShape(o ir.Op) shape {
	switch o := o.(type) {
	case *ir.GetMember:
		return a.shapes[o.Base]
	case *ir.PtrStride:
		if size := o.Type().Elem.Size(); size <= mostStride {
			return shape{stride: a.shapes[o.Base].stride + a.shapes[o.Index].stride*size}
		}
	case *ir.Cast:
		s, from, to := a.shapes[o.Value], o.Value.Type(), o.Type()
		switch {
		case from.Kind != to.Kind:
		case to.Size() > from.Size():
			return shape{stride: s.stride, guarded: s.wraps, wraps: from.Signed && !to.Signed}
		default:
			return shape{stride: s.stride, wraps: s.wraps || !ir.Same(from, to)}
		}
	case *ir.Binary:
		return a.binaryShape(o)
	}
	return shape{varying: true}
}

func (a *analysis) binaryShape(o *ir.Binary) shape {
	x, y := a.shapes[o.X], a.shapes[o.Y]
	left, leftKnown := smallConstant(o.X)
	right, rightKnown := smallConstant(o.Y)
	wraps := x.wraps || y.wraps || !o.NoWrap
	isPeriodic := x.stride >= 0 && y.isUniform() && (!rightKnown || right >= (shortestPeriod-1)*x.stride)
	switch {
	case o.Operator == ir.Add:
		return shape{stride: x.stride + y.stride, wraps: wraps}
	case o.Operator == ir.Sub:
		return shape{stride: x.stride - y.stride, wraps: wraps}
	case o.Operator == ir.Mul && (leftKnown || rightKnown):
		return shape{stride: x.stride*right + left*y.stride, wraps: wraps}
	case o.Operator == ir.ShiftLeft && rightKnown && right >= 0 && right < 31:
		return shape{stride: x.stride << right, wraps: true}
	case o.Operator == ir.Div && isPeriodic:
		return shape{guarded: true}
	case (o.Operator == ir.Rem || o.Operator == ir.And) && isPeriodic:
		return shape{stride: x.stride, guarded: true}
	}
	return shape{varying: true}
}

func smallConstant(v ir.Value) (int64, bool) {
	if n, ok := ir.AsInt(v); ok && -mostStride <= n && n <= mostStride {
		return n, true
	}
	return 0, false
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
		s = s.spread()
	}
	return s
}
