package cpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Work is counted in simple ops. The estimate is an integer, so that computing it raises no floating-point flag.
const (
	// grain is about how much work makes a gang worth handing to another thread.
	grain = 16 << 10
	// guessedTrips stands for a trip count that cannot be had early. Too high a guess costs only a launch.
	guessedTrips = 256
	libraryWork  = 40
	slowOpWork   = 8
	// mostWork is where a product stops, so that no sum overflows.
	mostWork = 1 << 48
)

// estimator builds, before a launch, the amount of work that the launch will do.
type estimator struct {
	*ir.Builder
	// hoister is nil inside a routine, where only constants are known.
	hoister *flow.Hoister
	// routines has the work of each routine that has been met, or nil while that is being estimated.
	routines map[*ir.Function]ir.Value
}

// times is a product that stops at mostWork.
func (e *estimator) times(x, y ir.Value) ir.Value {
	wide := func(v ir.Value) ir.Value { return e.Convert(v, ir.Int128) }
	return e.Convert(e.Smaller(e.Binary(ir.Mul, wide(x), wide(y)), ir.Number(ir.Int128, mostWork)), ir.Long)
}

// early returns a count as it is before the launch, or a guess.
func (e *estimator) early(count ir.Value) ir.Value {
	if !ir.IsConstant(count) {
		if e.hoister == nil || !e.hoister.Can(count) {
			return ir.Index(guessedTrips)
		}
		count = e.hoister.Hoist(e.Builder, count)
	}
	return e.Convert(count, ir.Long)
}

func (e *estimator) region(region *ir.Region) ir.Value {
	if region == nil {
		return ir.Index(0)
	}
	total, simple := ir.Index(0), int64(0)
	for _, o := range region.Ops {
		if nested := e.nested(o); nested != nil {
			total = e.Binary(ir.Add, total, nested)
		} else {
			simple += simpleWork(o)
		}
	}
	return e.Binary(ir.Add, total, ir.Index(simple))
}

func simpleWork(o ir.Op) int64 {
	switch o := o.(type) {
	case *ir.Label:
		// A goto may make a loop of any length.
		return grain
	case *ir.AtomicUpdate, *ir.Critical:
		return libraryWork
	case *ir.Intrinsic:
		switch o.Name {
		case "fmuladd", "fneg", "fabs", "fmax", "fmin":
			return 1
		case "sqrt":
			return slowOpWork
		}
		return libraryWork
	case *ir.Binary:
		if o.Operator == ir.Div || o.Operator == ir.Rem {
			return slowOpWork
		}
		return 1
	case *ir.Load, *ir.Store:
		return 1
	}
	return 0
}

// nested returns the work of an op that holds or calls others, or nil.
func (e *estimator) nested(o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.If:
		return e.Binary(ir.Add, e.region(o.Then), e.region(o.Else))
	case *ir.Switch:
		return e.region(o.Body)
	case *ir.Loop:
		work := e.Binary(ir.Add, e.region(o.Body), ir.Index(1))
		for _, dimension := range o.Dimensions {
			work = e.times(work, e.early(dimension.Count))
		}
		return work
	case *ir.For:
		each := e.Binary(ir.Add, e.Binary(ir.Add, e.region(o.Condition), e.region(o.Body)), e.region(o.Step))
		return e.times(each, e.trips(o))
	case *ir.Copy:
		return e.Binary(ir.Div, e.early(o.Bytes), ir.Index(8))
	case *ir.Fill:
		return e.Binary(ir.Div, e.early(o.Bytes), ir.Index(8))
	case *ir.Call:
		return e.call(o)
	}
	return nil
}

// trips takes the upper bound of a loop that counts up by one for its trip count.
func (e *estimator) trips(loop *ir.For) ir.Value {
	test, ok := loop.Condition.Result.(*ir.Compare)
	hasUpperBound := ok && (test.Operator == ir.Less || test.Operator == ir.LessEqual) && test.X.Type().IsInteger()
	if !hasUpperBound || !loop.Step.Contains(addsOne) {
		return ir.Index(guessedTrips)
	}
	// A bound that is not positive tells nothing, since the loop starts below it.
	bound := e.early(test.Y)
	isPositive := e.Compare(ir.Greater, bound, ir.Index(0))
	return e.Select(isPositive, e.Binary(ir.Add, bound, ir.Index(1)), ir.Index(guessedTrips))
}

func addsOne(o ir.Op) bool {
	sum, ok := o.(*ir.Binary)
	return ok && sum.Operator == ir.Add && ir.IsInt(sum.Y, 1)
}

// call takes a grain for a function that is not in sight, or is recursive.
func (e *estimator) call(call *ir.Call) ir.Value {
	callee := flow.RoutineOf(call)
	if callee == nil {
		return ir.Index(grain)
	}
	if _, started := e.routines[callee]; !started {
		e.routines[callee] = nil
		e.routines[callee] = (&estimator{Builder: e.Builder, routines: e.routines}).region(callee.Body)
	}
	if e.routines[callee] == nil {
		return ir.Index(grain)
	}
	return e.routines[callee]
}
