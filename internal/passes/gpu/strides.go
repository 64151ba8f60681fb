package gpu

import (
	"accgo/internal/analysis/stride"
	"accgo/internal/ir"
)

// laneStep is how an address differs from one lane to the next, as far as coalescing goes.
type laneStep int

const (
	// noStep is one address for all lanes.
	noStep laneStep = iota
	// unitStep is addresses near enough, in either direction, for a warp's accesses to be coalesced.
	unitStep
	anyStep
)

// widestCoalesced is the bytes of a sector. A warp whose addresses are further apart skips some of those that it spans.
const widestCoalesced = 32

func classify(s stride.Stride) laneStep {
	switch {
	case s.IsZero():
		return noStep
	case s.Kind == stride.Constant && max(s.Amount, -s.Amount) <= widestCoalesced:
		return unitStep
	}
	return anyStep
}

// laneSteps gives unitStep to the counters of which neighbouring lanes have neighbouring values.
type laneSteps map[ir.Value]laneStep

func (s laneSteps) given(v ir.Value) (stride.Stride, bool) {
	if s[v] == unitStep {
		return stride.By(v.Type(), 1), true
	}
	return stride.Stride{}, false
}

// of classifies an address.
func (s laneSteps) of(address ir.Value) laneStep { return classify(stride.New(s.given).Of(address)) }

// scatteredAccesses counts the loads and stores of a loop's body that would not be coalesced, if neighbouring lanes
// had neighbouring values of a counter of some loop.
func scatteredAccesses(loop, lanes *ir.Loop, counter *ir.Param) (count int) {
	// The lanes run an inner loop in step, so its counter differs between them as its first value does.
	firsts := map[ir.Value]ir.Value{}
	for _, inner := range ir.All[*ir.Loop](lanes.Body) {
		for i, own := range inner.Body.Params {
			firsts[own] = inner.Dimensions[i].First
		}
	}
	var strides *stride.Analysis
	strides = stride.New(func(v ir.Value) (stride.Stride, bool) {
		if first := firsts[v]; first != nil {
			return strides.Of(first), true
		}
		return laneSteps{counter: unitStep}.given(v)
	})
	loop.Body.Walk(func(o ir.Op) bool {
		var address ir.Value
		switch o := o.(type) {
		case *ir.Load:
			address = o.Address
		case *ir.Store:
			address = o.Address
		}
		if address != nil && classify(strides.Of(address)) == anyStep {
			count++
		}
		return true
	})
	return count
}

// slope returns how much a value grows when a counter grows by one, if that is constant. inside is the values that
// the counter's loop defines.
func slope(v, counter ir.Value, inside map[ir.Value]bool) (growth int64, isConstant bool) {
	s := stride.New(func(v ir.Value) (stride.Stride, bool) {
		if v == counter {
			return stride.By(v.Type(), 1), true
		}
		return stride.Stride{}, !inside[v]
	}).Of(v)
	return s.Amount, s.Kind == stride.Constant
}
