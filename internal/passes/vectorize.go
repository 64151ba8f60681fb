package passes

import (
	"errors"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/simd"
	"accgo/internal/target"
)

// leastGain is what the vectoriser must expect before it takes a loop from LLVM.
const leastGain = 1.2

// privateCopy is a private operand of a loop, with the storage that its recipe made.
type privateCopy struct {
	*ir.Private
	storage ir.Value
}

// vectorsOf returns the SIMD unit that a function's loops are vectorised for.
func (c *context) vectorsOf(function *ir.Function) target.Vectors {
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
	*context
	owners     map[*ir.Loop]*ir.Function
	scopes     map[*ir.Function]*simd.Scope
	considered map[*ir.Loop]*simd.Plan
	refusals   map[*ir.Loop]error
}

// chooseLanes plans loops from the outside in, and leaves building them to the partition.
func (c *context) chooseLanes() {
	ch := &chooser{c, map[*ir.Loop]*ir.Function{}, map[*ir.Function]*simd.Scope{}, map[*ir.Loop]*simd.Plan{}, map[*ir.Loop]error{}}
	for _, function := range c.module.Functions {
		for _, loop := range ir.All[*ir.Loop](function.Body) {
			ch.owners[loop] = function
		}
	}
	for _, function := range c.module.Functions {
		if c.vectorsOf(function).Bytes == 0 {
			continue
		}
		function.VectorBytes = c.vectorsOf(function).Bytes
		function.Body.Walk(func(o ir.Op) bool {
			loop, ok := o.(*ir.Loop)
			if !ok {
				return true
			}
			c.plans[loop] = ch.consider(loop)
			ch.remarkOnLanes(loop, function)
			return !isVectorized(c.plans[loop])
		})
	}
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
	if plan, done := ch.considered[loop]; done || loop.Mode != ir.Independent || len(loop.Dimensions) == 0 || usesGangs(loop.Body) || ch.vectorsOf(function).Bytes == 0 {
		return plan
	}
	// A recursive routine can lead back here.
	ch.considered[loop] = nil
	if slices.ContainsFunc(flow.WithRoutines(loop.Body), hasStrictArithmetic) {
		ch.refusals[loop] = errors.New("its floating-point operations must be exactly those that are written")
		return nil
	}
	if ch.scopes[function] == nil {
		ch.scopes[function] = simd.NewScope(function.Body, !ch.regions[function])
	}
	candidate := simd.Loop{Loop: loop, Scope: ch.scopes[function], KeepsOrder: !ch.mayRearrange(loop), Gain: ch.gain}
	for _, private := range ch.loopCopies[loop] {
		switch t := private.Recipe.Elem; {
		case private.Recipe.Kind == ir.PrivateRecipe && !goesThroughPointer(private.Operand) && t.IsComplete() && !t.HasVariableSize():
			candidate.Private = append(candidate.Private, private.storage)
		case private.Recipe.Kind == ir.ReductionRecipe && t.IsReal():
			candidate.Reductions = append(candidate.Reductions, simd.Reduction{Address: private.storage, Operator: private.Recipe.Operator})
		case private.Recipe.Kind == ir.ReductionRecipe && (t.Kind == ir.ArrayKind || t.Kind == ir.PointerKind):
			candidate.ReducedArrays = append(candidate.ReducedArrays, private.storage)
		default:
			ch.refusals[loop] = errors.New("each lane would need its own '" + private.Name + "'")
			return nil
		}
	}
	ch.considered[loop], ch.refusals[loop] = simd.Consider(candidate, ch.vectorsOf(function))
	return ch.considered[loop]
}

func hasStrictArithmetic(region *ir.Region) bool { return region.Contains(ir.IsStrict) }

// mayRearrange reports whether any gang may take any of a loop's iterations. Programs count on the
// gang loops of one construct sharing out equal spaces alike.
func (c *context) mayRearrange(loop *ir.Loop) bool {
	return loop.Level&ir.Gang == 0 || c.loneLoops[loop]
}

// loneGangLoop returns the loop that is all that a launch shares out, or nil.
func loneGangLoop(gangs *ir.Gangs) *ir.Loop {
	var sharing []ir.Op
	gangs.Body.Walk(func(o ir.Op) bool {
		if gangDimensionOf(o) > 0 {
			sharing = append(sharing, o)
		}
		return true
	})
	if len(sharing) != 1 || !slices.Contains(gangs.Body.Ops, sharing[0]) {
		return nil
	}
	if loop, ok := sharing[0].(*ir.Loop); ok && loop.Chunk == nil {
		return loop
	}
	return nil
}
