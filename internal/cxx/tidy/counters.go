package tidy

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
)

// Counters gives the loops over iterators and views one counter, which their tests compare with a bound. It comes after
// all other tidying.
//
//	for (; n + i > 2; i--, j++) f(j);   =>   for (; i > 2 - n; i--) f(j0 - (i - i0));
func Counters(region *ir.Region) {
	temporaries := temporariesIn(region)
	for _, loop := range ir.All[*ir.For](region) {
		steps := stepsOf(loop, temporaries)
		isTested := func(s step) bool { return loop.Condition.Contains(s.isLoad) }
		if i := slices.IndexFunc(steps, isTested); i >= 0 && !loop.BodyFirst && !flow.HasEntry(loop.Body) {
			steps[i].isolate(loop.Condition)
			steps[i].drive(region, loop, slices.Delete(slices.Clone(steps), i, i+1))
		}
	}
	region.RemoveUnused()
}

// step adds to a temporary, which nothing else in its loop changes.
type step struct {
	*ir.Store
	sum *ir.Binary
}

// stepsOf returns nil if a loop's step stores anything else.
func stepsOf(loop *ir.For, temporaries flow.Scalars) (steps []step) {
	stores := ir.All[*ir.Store](flow.Alone(loop))
	for _, store := range ir.All[*ir.Store](loop.Step) {
		sum, _ := store.Value.(*ir.Binary)
		s := step{store, sum}
		isOther := func(other *ir.Store) bool { return other != store && other.Address == store.Address }
		alwaysRuns := slices.Contains(loop.Step.Ops, ir.Op(store))
		if !temporaries[store.Address] || !alwaysRuns || slices.ContainsFunc(stores, isOther) {
			return nil
		}
		isSum := sum != nil && (sum.Operator == ir.Add || sum.Operator == ir.Sub)
		if !isSum || sum.Type().Kind != ir.IntKind || sum.Type().Size() > ir.Long.Size() || !s.isIn(loop.Step, sum.X) {
			return nil
		}
		steps = append(steps, s)
	}
	return steps
}

func (s step) isLoad(o ir.Op) bool {
	load, isLoad := o.(*ir.Load)
	return isLoad && load.Address == s.Address
}

// isIn reports whether a value is the counter, as one of a region's own ops loads it.
func (s step) isIn(region *ir.Region, v ir.Value) bool {
	o, isOp := v.(ir.Op)
	return isOp && s.isLoad(o) && slices.Contains(region.Ops, o)
}

// amount returns 0 for one that is no constant.
func (s step) amount() int64 {
	n, _ := ir.AsInt(s.sum.Y)
	if s.sum.Operator == ir.Sub {
		return -n
	}
	return n
}

// feeds reports whether a value is the counter, or is made of it by sums and subscripts.
func (s step) feeds(v ir.Value) bool {
	switch o := v.(type) {
	case *ir.Binary:
		return o.NoWrap && (o.Operator == ir.Add || o.Operator == ir.Sub) && (s.feeds(o.X) || s.feeds(o.Y))
	case *ir.PtrStride:
		return o.Type().Elem.Size() > 0 && (s.feeds(o.Base) || s.feeds(o.Index))
	case ir.Op:
		return s.isLoad(o)
	}
	return false
}

// isolate moves all but an index to the other side of a loop's test.
func (s step) isolate(condition *ir.Region) {
	test, _ := condition.Result.(*ir.Compare)
	if test == nil || loops.Mirrored(test.Operator) == "" || !ir.Same(s.sum.Type(), ir.Long) {
		return
	}
	operator, side, bound := test.Operator, test.X, test.Y
	if s.feeds(bound) {
		operator, side, bound = loops.Mirrored(operator), bound, side
	}
	if !s.feeds(side) || s.feeds(bound) || ir.Is[*ir.Load](side) {
		return
	}
	b := &ir.Builder{Region: condition, At: test.Pos()}
	for !ir.Is[*ir.Load](side) {
		sum, _ := side.(*ir.Binary)
		switch {
		case sum == nil:
			side, bound = s.withoutSubscript(b, side.(*ir.PtrStride), operator, bound)
		case sum.Operator == ir.Add && s.feeds(sum.X):
			side, bound = sum.X, b.Exact(ir.Sub, bound, sum.Y)
		case sum.Operator == ir.Add:
			side, bound = sum.Y, b.Exact(ir.Sub, bound, sum.X)
		case s.feeds(sum.X):
			side, bound = sum.X, b.Exact(ir.Add, bound, sum.Y)
		default:
			operator, side, bound = loops.Mirrored(operator), sum.Y, b.Exact(ir.Sub, sum.X, bound)
		}
	}
	condition.Result = b.Compare(operator, side, bound)
}

// withoutSubscript takes one off both sides of a comparison of pointers.
func (s step) withoutSubscript(b *ir.Builder, element *ir.PtrStride, test ir.Operator, end ir.Value) (x, y ir.Value) {
	if s.feeds(element.Base) {
		return element.Base, b.Stride(b.Convert(end, element.Type()), b.Exact(ir.Sub, ir.Index(0), element.Index))
	}
	bytes := b.Binary(ir.Sub, b.Convert(end, ir.Long), b.Convert(element.Base, ir.Long))
	size := element.Type().Elem.Size()
	// The end may lie within an element, and a division rounds towards zero.
	isNegative := b.Compare(ir.Less, bytes, ir.Index(0))
	switch test {
	case ir.Less, ir.GreaterEqual:
		bytes = b.Binary(ir.Add, bytes, b.Select(isNegative, ir.Index(0), ir.Index(size-1)))
	case ir.LessEqual, ir.Greater:
		bytes = b.Binary(ir.Sub, bytes, b.Select(isNegative, ir.Index(size-1), ir.Index(0)))
	}
	return element.Index, b.Binary(ir.Div, bytes, ir.Index(size))
}

// drive computes a loop's other counters from this one, if all have constant steps and nothing else needs their values.
func (s step) drive(region *ir.Region, loop *ir.For, others []step) {
	uses, inBody := flow.UsesIn(region), loop.Body.Defined()
	mustStay := func(other step) bool {
		isElsewhere := func(user ir.Op) bool { return other.isLoad(user) && !inBody[user] && user != other.sum.X }
		isSetAnew := slices.ContainsFunc(flow.OpsBefore(region, loop), func(o ir.Op) bool {
			return flow.Written(o) == other.Address
		})
		return other.amount() == 0 || !isSetAnew || slices.ContainsFunc(uses[other.Address], isElsewhere)
	}
	mayWrap := !s.sum.NoWrap && s.sum.Type().Size() < ir.Long.Size()
	if len(others) == 0 || s.amount() != 1 && s.amount() != -1 || mayWrap || slices.ContainsFunc(others, mustStay) {
		return
	}
	var start ir.Value
	flow.RegionOf(region, loop).InsertBefore(loop, func(b *ir.Builder) { start = b.Convert(b.Load(s.Address), ir.Long) })
	for _, other := range others {
		loop.Step.Remove(other.Store)
		ir.Expand(loop.Body, func(b *ir.Builder, load *ir.Load) ir.Value {
			if !other.isLoad(load) {
				b.Append(load)
				return nil
			}
			moved := b.Exact(ir.Sub, b.Convert(b.Load(s.Address), ir.Long), start)
			moved = b.Exact(ir.Mul, moved, ir.Index(s.amount()*other.amount()))
			return b.Convert(b.Binary(ir.Add, b.Convert(b.Load(other.Address), ir.Long), moved), load.Type())
		})
	}
	temporariesIn(region).Forward(region)
	removeDeadStores(region)
}
