package gpu

import (
	"slices"

	"accgo/internal/ir"
)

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

// slope returns how much a value grows when a counter grows by one, if that is constant.
func slope(v, counter ir.Value, inside map[ir.Value]bool) (growth int64, isConstant bool) {
	o, isOp := v.(ir.Op)
	if v == counter {
		return 1, true
	} else if !isOp || !inside[v] {
		return 0, true
	}
	var slopes []int64
	for _, place := range o.Operands() {
		own, ok := slope(*place, counter, inside)
		if slopes = append(slopes, own); !ok || o.Regions() != nil {
			return 0, false
		}
	}
	switch o := o.(type) {
	case *ir.Cast:
		return slopes[0], true
	case *ir.Binary:
		x, isXKnown := ir.AsInt(o.X)
		y, isYKnown := ir.AsInt(o.Y)
		switch {
		case o.Operator == ir.Add:
			return slopes[0] + slopes[1], true
		case o.Operator == ir.Sub:
			return slopes[0] - slopes[1], true
		case o.Operator == ir.Mul && (isXKnown || isYKnown):
			return slopes[0]*y + slopes[1]*x, true
		}
	}
	return 0, !slices.ContainsFunc(slopes, func(own int64) bool { return own != 0 })
}
