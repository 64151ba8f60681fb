package cpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
	"accgo/internal/passes/pass"
	"accgo/internal/target"
)

// leastGain is what the vectoriser must expect before it takes a loop from LLVM.
const leastGain = 1.2

// vectorsOf returns the SIMD unit that a function's loops are vectorised for.
func vectorsOf(c *pass.Context, function *ir.Function) target.Vectors {
	switch extension := extensionOf(function); {
	case extension != nil:
		vectors := extension.Vectors
		vectors.Libmvec, vectors.InexactMath = c.Vectors.Libmvec, c.Vectors.InexactMath
		return vectors
	case function.Devices&device.Cores == 0 || c.Vectors.MayFind > 0:
		// What runs without AVX2 runs too seldom to be worth the compile time.
		return target.Vectors{}
	}
	return c.Vectors
}

// chooser decides which loop of each nest gets the SIMD lanes.
type chooser struct {
	*pass.Context
	owners     map[*ir.Loop]*ir.Function
	scopes     map[*ir.Function]*simd.Scope
	considered map[*ir.Loop]*simd.Plan
	refusals   map[*ir.Loop]*simd.Refusal
}

// ChooseLanes plans loops from the outside in, and leaves building them to the partition.
func ChooseLanes(c *pass.Context) {
	ch := &chooser{c, map[*ir.Loop]*ir.Function{}, map[*ir.Function]*simd.Scope{}, map[*ir.Loop]*simd.Plan{}, map[*ir.Loop]*simd.Refusal{}}
	for _, function := range c.Module.Functions {
		for _, loop := range ir.All[*ir.Loop](function.Body) {
			ch.owners[loop] = function
		}
	}
	for _, function := range c.Module.Functions {
		if vectorsOf(c, function).Bytes == 0 {
			continue
		}
		function.VectorBytes = vectorsOf(c, function).Bytes
		function.Body.Walk(func(o ir.Op) bool {
			loop, ok := o.(*ir.Loop)
			if !ok {
				return true
			}
			if plan := ch.consider(loop); plan != nil {
				loop.Lanes = plan
			}
			ch.remarkOnLanes(loop, function)
			return !isVectorized(planOf(loop))
		})
	}
}

// planOf returns the vectoriser's plan for a loop, or nil.
func planOf(loop *ir.Loop) *simd.Plan {
	if loop == nil || loop.Lanes == nil {
		return nil
	}
	return loop.Lanes.(*simd.Plan)
}

func isVectorized(plan *simd.Plan) bool { return plan != nil && plan.Gain >= leastGain }

func (ch *chooser) gain(loop *ir.Loop) float64 {
	if plan := ch.consider(loop); isVectorized(plan) {
		return plan.Gain
	}
	return 1
}

func (ch *chooser) consider(loop *ir.Loop) *simd.Plan {
	function := ch.owners[loop]
	if plan, done := ch.considered[loop]; done || loop.Mode != ir.Independent || len(loop.Dimensions) == 0 || loops.UsesGangs(loop.Body) || vectorsOf(ch.Context, function).Bytes == 0 {
		return plan
	}
	// A recursive routine can lead back here.
	ch.considered[loop] = nil
	ch.considered[loop], ch.refusals[loop] = ch.plan(loop, vectorsOf(ch.Context, function))
	return ch.considered[loop]
}

func (ch *chooser) plan(loop *ir.Loop, vectors target.Vectors) (*simd.Plan, *simd.Refusal) {
	function := ch.owners[loop]
	if slices.ContainsFunc(flow.WithRoutines(loop.Body), hasStrictArithmetic) {
		return nil, &simd.Refusal{Reason: "its floating-point operations must be exactly those that are written"}
	}
	if ch.scopes[function] == nil {
		ch.scopes[function] = simd.NewScope(function.Body, !function.IsRegion)
	}
	candidate := simd.Loop{Loop: loop, Scope: ch.scopes[function], KeepsOrder: !mayRearrange(ch.Context, loop), Gain: ch.gain}
	for _, private := range loop.Copies {
		switch t := private.Recipe.Elem; {
		case !private.Recipe.IsPlain:
			return nil, &simd.Refusal{Reason: "each lane would need its own '" + private.Name + "'"}
		case private.Recipe.Kind == ir.PrivateRecipe && !private.GoesThroughPointer() && t.IsComplete() && !t.HasVariableSize():
			candidate.Private = append(candidate.Private, private.Storage)
		case private.Recipe.Kind == ir.ReductionRecipe && t.IsReal():
			candidate.Reductions = append(candidate.Reductions, simd.Reduction{Address: private.Storage, Operator: private.Recipe.Operator})
		case private.Recipe.Kind == ir.ReductionRecipe && (t.Kind == ir.ArrayKind || t.Kind == ir.PointerKind):
			candidate.ReducedArrays = append(candidate.ReducedArrays, private.Storage)
		default:
			return nil, &simd.Refusal{Reason: "each lane would need its own '" + private.Name + "'"}
		}
	}
	return simd.Consider(candidate, vectors)
}

func hasStrictArithmetic(region *ir.Region) bool { return region.Contains(ir.IsStrict) }

// mayRearrange reports whether any gang may take any of a loop's iterations. Programs count on the
// gang loops of one construct sharing out equal spaces alike.
func mayRearrange(c *pass.Context, loop *ir.Loop) bool {
	return loop.Level&ir.Gang == 0 || loop.IsLone
}
