package cpu

import (
	"cmp"
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd"
)

// Which plans and processor versions get the file's budget.

// overBudget is the reason for a loop that does not.
const overBudget = "the file would compile slowly; -fno-openacc-code-budget allows that"

// A loop is hot if it is worth at least one in hotFraction of what the best is.
const hotFraction = 4

// bid is a plan that is worth building.
type bid struct {
	loop *ir.Loop
	// runs is a guess at how often the loop's body runs in a launch.
	runs float64
	size int
	// worth is what the plan saves for each op that it takes.
	worth float64
}

// allot gives lanes to the loops of some functions, those of most worth first, for as long as the budget lasts.
func (ch *chooser) allot(functions []*ir.Function) {
	var bids []bid
	for _, function := range functions {
		bids = append(bids, ch.bidsIn(function.Body, 1)...)
	}
	// best is the greatest worth that has been paid for.
	var best float64
	for len(bids) > 0 {
		slices.SortStableFunc(bids, func(x, y bid) int { return cmp.Compare(y.worth, x.worth) })
		var inner []bid
		for _, each := range bids {
			isPaid := ch.payFor(ch.owners[each.loop], each.size)
			if isHot := hotFraction*each.worth >= best; !isPaid && isHot && ch.budget.overdraw(each.size) {
				isPaid = ch.payFor(ch.owners[each.loop], each.size)
			}
			if isPaid {
				best = max(best, each.worth)
			}
			if !isPaid {
				ch.verdicts[each.loop] = verdict{refusal: &simd.Refusal{Reason: overBudget}}
				inner = append(inner, ch.bidsIn(each.loop.Body, each.runs)...)
			}
		}
		bids = inner
	}
	// LLVM may still find a use for the wider registers.
	if !ch.budget.isTight {
		for _, function := range functions {
			ch.payFor(function, 0)
		}
	}
}

// bidsIn finds the outermost loops that gain from lanes, in a region that runs some number of times.
func (ch *chooser) bidsIn(region *ir.Region, runs float64) (bids []bid) {
	region.Walk(func(o ir.Op) bool {
		loop, isLoop := o.(*ir.Loop)
		if !isLoop {
			return true
		}
		inside := runs * guessIterations(loop)
		if plan := ch.consider(loop).plan; isVectorized(plan) {
			size := plan.Size(ch.Module)
			bids = append(bids, bid{loop: loop, runs: inside, size: size, worth: inside * plan.Saving / float64(size)})
		} else {
			bids = append(bids, ch.bidsIn(loop.Body, inside)...)
		}
		return false
	})
	return bids
}

func guessIterations(loop *ir.Loop) float64 {
	iterations := 1.0
	for _, dimension := range loop.Dimensions {
		count, isKnown := ir.AsInt(dimension.Count)
		if !isKnown {
			count = guessedTrips
		}
		iterations *= float64(count)
	}
	return iterations
}

// payToAnalyse takes from the budget what inlining adds to a loop. If it cannot, it returns why.
func (ch *chooser) payToAnalyse(loop *ir.Loop) (reason string) {
	size := ch.budget.sizeOf(loop.Body)
	switch {
	case size > largestBodyWithoutBudget:
		return "its body is too large"
	case size > ch.budget.body:
		return overBudget
	}
	// The loops inside are likelier to gain, so they come first.
	for _, inner := range ir.All[*ir.Loop](loop.Body) {
		ch.consider(inner)
	}
	isPaid := ch.budget.inlining.spend(size - loop.Body.Size())
	if !isPaid {
		return overBudget
	}
	return ""
}

// payFor takes some ops from the budget for a function. If that is a version, the first payment covers the copy too.
func (ch *chooser) payFor(function *ir.Function, ops int) bool {
	if function.Extension != ir.NoExtension && !ch.isPaid[function] {
		ops += ch.budget.sizeOf(function.Body)
	}
	isPaid := ch.budget.code.spend(ops)
	ch.isPaid[function] = ch.isPaid[function] || isPaid
	return isPaid
}

func (ch *chooser) dropUnpaidVersions() {
	for _, function := range ch.Module.Functions {
		function.Wider = slices.DeleteFunc(function.Wider, func(f *ir.Function) bool { return !ch.isPaid[f] })
	}
}

// asWritten is the plan for a loop that LLVM is not to unroll or vectorise.
type asWritten struct{}

// Attributes is that of ir.LanePlan.
func (asWritten) Attributes() []string { return []string{"as_written"} }

// llvmCopies is about how many copies of a body LLVM makes when it vectorises and unrolls a loop.
const llvmCopies = 16

// restrainFallbacks gives what is left of the budget to the loops that run in order when a test has failed.
func (ch *chooser) restrainFallbacks(function *ir.Function) {
	for _, loop := range ir.All[*ir.Loop](function.Body) {
		if !loop.IsQuiet || loop.Mode != ir.Seq || ir.Has[*ir.Loop](loop.Body) {
			continue
		}
		isPaid := ch.budget.code.spend(llvmCopies * min(ch.budget.sizeOf(loop.Body), largestBody))
		if !isPaid {
			loop.Lanes = asWritten{}
		}
	}
}
