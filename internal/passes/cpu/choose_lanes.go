package cpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
	"accgo/internal/passes/cpu/simd/prepared"
	"accgo/internal/passes/pass"
	"accgo/internal/target"
)

// ChooseLanes decides which loop of each nest gets the SIMD lanes, from the outside in and within the file's budget. It
// leaves its plan on the loop, for Partition to build, and drops the processor versions that do not fit.
//
//	acc.loop independent { ... }    =>    acc.loop independent { ... } {lanes = {count = 8, gain = 5.10, ...}}
func ChooseLanes(c *pass.Context) {
	ch := &chooser{
		Context:  c,
		owners:   map[*ir.Loop]*ir.Function{},
		scopes:   map[*ir.Function]*prepared.Scope{},
		verdicts: map[*ir.Loop]verdict{},
		budget:   newBudget(c),
		isPaid:   map[*ir.Function]bool{},
	}
	for _, function := range c.Module.Functions {
		for _, loop := range ir.All[*ir.Loop](function.Body) {
			ch.owners[loop] = function
		}
	}
	var first, widest []*ir.Function
	for _, function := range c.Module.Functions {
		function.VectorBytes = vectorsOf(c, function).Bytes
		switch {
		case function.Extension == ir.AVX512:
			widest = append(widest, function)
		case function.VectorBytes > 0:
			first = append(first, function)
		}
	}
	whole, inlining := ch.budget.code, ch.budget.inlining
	ch.allot(first)
	// The widest versions are built only if all that the others have would fit again.
	if ch.budget.code >= whole/2 {
		ch.budget.inlining = inlining
		ch.allot(widest)
		first = append(first, widest...)
	}
	for _, function := range first {
		function.Body.Walk(ch.choose)
		ch.jamAround(function)
	}
	ch.dropUnpaidVersions()
	for _, function := range c.Module.Functions {
		if function.Devices&device.Cores != 0 && len(function.Wider) == 0 {
			ch.restrainFallbacks(function)
		}
	}
}

const (
	// leastGain is what the vectoriser must expect before it takes a loop from LLVM.
	leastGain = 1.2
	// ampleGain is that of an inner loop whose outer loops are not worth analysing in a large file.
	ampleGain = 2
)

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

// planOf returns the vectoriser's plan for a loop, or nil.
func planOf(loop *ir.Loop) *simd.Plan {
	if loop == nil {
		return nil
	}
	plan, _ := loop.Lanes.(*simd.Plan)
	return plan
}

// isVectorized reports whether a plan is good enough to be built.
func isVectorized(plan *simd.Plan) bool { return plan != nil && plan.Gain >= leastGain }

// mayRearrange reports whether any gang may take any of a loop's iterations. Programs count on the gang loops of one
// construct sharing out equal spaces alike.
func mayRearrange(loop *ir.Loop) bool { return loop.Level&ir.Gang == 0 || loop.IsLone }

type chooser struct {
	*pass.Context
	owners   map[*ir.Loop]*ir.Function
	scopes   map[*ir.Function]*prepared.Scope
	verdicts map[*ir.Loop]verdict
	budget   *budget
	// isPaid holds the functions that the budget has room for.
	isPaid map[*ir.Function]bool
}

// verdict is a loop's plan, or why it has none. Both are nil for a loop that is no candidate.
type verdict struct {
	plan    *simd.Plan
	refusal *simd.Refusal
}

// choose gives a loop its plan. It reports whether the loops inside an op may still have the lanes.
func (ch *chooser) choose(o ir.Op) bool {
	loop, ok := o.(*ir.Loop)
	if !ok {
		return true
	}
	plan := ch.consider(loop).plan
	if plan != nil {
		loop.Lanes = plan
	}
	ch.remarkOnLanes(loop)
	return !isVectorized(plan)
}

// gain is that of prepared.Loop.
func (ch *chooser) gain(loop *ir.Loop) float64 {
	if plan := ch.consider(loop).plan; isVectorized(plan) {
		return plan.Gain
	}
	return 1
}

// consider judges each loop once, though the loops around it ask too.
func (ch *chooser) consider(loop *ir.Loop) verdict {
	if v, isJudged := ch.verdicts[loop]; isJudged {
		return v
	}
	// A recursive routine can lead back here.
	ch.verdicts[loop] = verdict{}
	vectors := vectorsOf(ch.Context, ch.owners[loop])
	if loop.Mode == ir.Independent && len(loop.Dimensions) > 0 && !loops.UsesGangs(loop.Body) && vectors.Bytes > 0 {
		ch.verdicts[loop] = ch.judge(loop, vectors)
	}
	return ch.verdicts[loop]
}

func (ch *chooser) judge(loop *ir.Loop, vectors target.Vectors) verdict {
	refused := func(reason string) verdict { return verdict{refusal: &simd.Refusal{Reason: reason}} }
	if slices.ContainsFunc(flow.WithRoutines(loop.Body), hasStrictArithmetic) {
		return refused("its floating-point operations must be exactly those that are written")
	}
	if !loop.MayUseLanes() {
		return refused("its iterations may share memory that belongs to their gang")
	}
	if ch.budget.isTight && ch.hasAmpleLanesInside(loop) {
		return verdict{}
	}
	if reason := ch.payToAnalyse(loop); reason != "" {
		return refused(reason)
	}
	candidate := prepared.Loop{Loop: loop, Scope: ch.scopeOf(loop), KeepsOrder: !mayRearrange(loop), Gain: ch.gain}
	candidate.IsLean = ch.budget.isTight
	for _, private := range loop.Copies {
		if !addCopy(&candidate, private) {
			return refused("each lane would need its own '" + private.Name + "'")
		}
	}
	plan, refusal := simd.Consider(candidate, vectors)
	return verdict{plan, refusal}
}

func (ch *chooser) hasAmpleLanesInside(loop *ir.Loop) bool {
	isAmple := func(inner *ir.Loop) bool { return ch.gain(inner) >= ampleGain }
	return slices.ContainsFunc(ir.All[*ir.Loop](loop.Body), isAmple)
}

func hasStrictArithmetic(region *ir.Region) bool { return region.Contains(ir.IsStrict) }

func (ch *chooser) scopeOf(loop *ir.Loop) *prepared.Scope {
	function := ch.owners[loop]
	if ch.scopes[function] == nil {
		ch.scopes[function] = prepared.NewScope(function.Body, !function.IsRegion)
	}
	return ch.scopes[function]
}

// addCopy tells the vectoriser of a private copy, and reports whether lanes can do without running its recipe.
func addCopy(candidate *prepared.Loop, private ir.PrivateCopy) bool {
	recipe, t := private.Recipe, private.Recipe.Elem
	hasFixedSize := !private.GoesThroughPointer() && t.IsComplete() && !t.HasVariableSize()
	switch {
	case !recipe.IsPlain:
		return false
	case recipe.Kind == ir.PrivateRecipe && hasFixedSize:
		candidate.Private = append(candidate.Private, private.Storage)
	case recipe.Kind == ir.ReductionRecipe && t.IsReal():
		reduction := prepared.Reduction{Address: private.Storage, Operator: recipe.Operator}
		candidate.Reductions = append(candidate.Reductions, reduction)
	case recipe.Kind == ir.ReductionRecipe && (t.Kind == ir.ArrayKind || t.Kind == ir.PointerKind):
		candidate.ReducedArrays = append(candidate.ReducedArrays, private.Storage)
	default:
		return false
	}
	return true
}
