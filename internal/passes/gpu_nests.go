package passes

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// fewThreads is the trip count below which a loop cannot keep a GPU busy with a thread for each iteration.
const fewThreads = 1024

// flattenNests collapses each tight nest of independent loops, and puts last the dimension that runs along
// memory. Of gang loops it changes only lone, since the others must share out their iterations alike.
func (m *gpuMapper) flattenNests(region *ir.Region, lone *ir.Loop) {
	ir.Expand(region, func(b *ir.Builder, loop *ir.Loop) ir.Value {
		if isPlainNest(loop) && (loop.Level&ir.Gang == 0 || loop == lone) {
			if inner := tightlyNested(loop); inner != nil {
				m.Remark(inner.At, "loop", "on a GPU, collapsed into the loop around it")
				collapse(b, loop, inner)
			}
			putCoalescedLast(loop)
		}
		b.Append(loop)
		return nil
	})
}

func isPlainNest(loop *ir.Loop) bool {
	return loop.Mode == ir.Independent && len(loop.Dimensions) > 0 && loop.Chunk == nil && loop.Dimensions[0].Tile == nil
}

// tightlyNested returns the loop that ends a body, if each of its iterations can repeat what comes before it.
func tightlyNested(outer *ir.Loop) *ir.Loop {
	ops := outer.Body.Ops
	if len(ops) == 0 {
		return nil
	}
	inner, ok := ops[len(ops)-1].(*ir.Loop)
	if !ok || !isPlainNest(inner) || inner.Level&ir.Gang != 0 || !keepsToItself(outer) {
		return nil
	}
	isVariable := func(address ir.Value) bool {
		_, isLocal := address.(*ir.Alloca)
		_, isPrivate := address.(*ir.Private)
		return isLocal || isPrivate && !isReduction(address)
	}
	if (&ir.Region{Ops: ops[:len(ops)-1]}).Contains(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Load:
			return !isVariable(o.Address)
		case *ir.Store:
			return !isVariable(o.Address)
		case *ir.Cache:
			return true
		case *ir.Private:
			return !slices.Contains(inner.Privates, ir.Value(o))
		}
		return !ir.IsPure(o)
	}) {
		return nil
	}
	hoister := flow.NewHoister(outer.Body)
	for _, d := range inner.Dimensions {
		if !hoister.Can(d.First, d.Step, d.Count) {
			return nil
		}
	}
	for _, private := range flow.PrivatesOf(inner) {
		isOuters := slices.Contains(outer.Privates, private.Var)
		if !hoister.Can(private.Var) || !hoister.Can(private.Bounds...) || isOuters && !(isScalarCopy(private) && isReduction(private.Var)) {
			return nil
		}
	}
	return inner
}

func collapse(before *ir.Builder, outer, inner *ir.Loop) {
	body := outer.Body
	hoister := flow.NewHoister(body)
	for _, d := range inner.Dimensions {
		outer.Dimensions = append(outer.Dimensions, ir.Dimension{
			First: hoister.Hoist(before, d.First), Step: hoister.Hoist(before, d.Step), Count: hoister.Hoist(before, d.Count),
		})
	}
	copies := map[ir.Value]ir.Value{}
	for _, private := range flow.PrivatesOf(inner) {
		if copies[private] = private.Var; !slices.Contains(outer.Privates, private.Var) {
			copies[private] = hoister.Hoist(before, private)
			outer.Privates = append(outer.Privates, copies[private])
		}
	}
	kept := slices.DeleteFunc(body.Ops[:len(body.Ops)-1], func(o ir.Op) bool { return copies[o] != nil })
	body.Params, body.Ops = append(body.Params, inner.Body.Params...), append(kept, inner.Body.Ops...)
	body.Replace(copies)
	outer.Level |= inner.Level
}

func putCoalescedLast(loop *ir.Loop) {
	counters := loop.Body.Params
	last := len(counters) - 1
	for i := last - 1; i >= 0; i-- {
		if scatteredAccesses(loop, loop, counters[i]) < scatteredAccesses(loop, loop, counters[last]) {
			counters[i], counters[last] = counters[last], counters[i]
			loop.Dimensions[i], loop.Dimensions[last] = loop.Dimensions[last], loop.Dimensions[i]
		}
	}
}

// isBetterForLanes reports whether a warp should run along an inner loop, and not along the one around it.
func isBetterForLanes(inner, outer *ir.Loop) bool {
	scattered := func(lanes *ir.Loop) int {
		return scatteredAccesses(inner, lanes, lanes.Body.Params[len(lanes.Body.Params)-1])
	}
	along, across := scattered(inner), scattered(outer)
	trips, isKnown := constantTrips(outer)
	return along < across || along == across && isKnown && trips < fewThreads
}

// scatteredAccesses counts the loads and stores of a loop's body that would not be coalesced, if
// neighbouring lanes had neighbouring values of a counter of some loop.
func scatteredAccesses(loop, lanes *ir.Loop, counter *ir.Param) (count int) {
	s := laneSteps{counter: unitStep}
	for _, inner := range ir.All[*ir.Loop](lanes.Body) {
		for i, own := range inner.Body.Params {
			s[own] = s.of(inner.Dimensions[i].First)
		}
	}
	loop.Body.Walk(func(o ir.Op) bool {
		var address ir.Value
		switch o := o.(type) {
		case *ir.Load:
			address = o.Address
		case *ir.Store:
			address = o.Address
		}
		if address != nil && s.of(address) == anyStep {
			count++
		}
		return true
	})
	return count
}

// laneStep is how a value differs from one lane to the next.
type laneStep int

const (
	noStep laneStep = iota
	unitStep
	anyStep
)

type laneSteps map[ir.Value]laneStep

func (s laneSteps) of(v ir.Value) laneStep {
	o, isOp := v.(ir.Op)
	if step, known := s[v]; known || !isOp {
		return step
	}
	step := noStep
	for _, place := range o.Operands() {
		step = max(step, s.of(*place))
	}
	isSmall := func(factor ir.Value) bool { n, ok := ir.AsInt(factor); return ok && n <= 4 }
	keeps := false
	switch o := o.(type) {
	case *ir.Cast, *ir.GetMember:
		keeps = true
	case *ir.PtrStride:
		keeps = s.of(o.Index) == noStep || o.Type().Elem.Size() <= 32
	case *ir.Binary:
		keeps = o.Operator == ir.Add || o.Operator == ir.Sub || o.Operator == ir.Mul && (isSmall(o.X) || isSmall(o.Y))
	}
	if step == unitStep && !keeps {
		step = anyStep
	}
	s[v] = step
	return step
}
