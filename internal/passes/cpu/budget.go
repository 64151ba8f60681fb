package cpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Vector code and versions for other processors are code that clang would not compile. A file may have a fixed amount
// of it, or an amount in proportion to its own device code if that is more. The unit is an op, so the same file gets
// the same code on any machine.

const (
	// leastBudget takes LLVM under a second.
	leastBudget = 4000
	// budgetPercent is of the file's device code.
	budgetPercent = 60
	// largestBody bounds a loop with its routines inlined, since the time to analyse it grows faster than its size.
	largestBody, largestBodyWithoutBudget = 4000, 32000
	// hostArithmeticOps is what the lanes take to hand a complex product or quotient to the host's library.
	hostArithmeticOps = 100
	// mostCounted is where a size stops, since inlining can double it for each routine.
	mostCounted = 1 << 28
)

// budget is what is left for a file.
type budget struct {
	// code is the ops that may yet be built, and inlining those of routines that may yet be copied for analysis.
	code, inlining account
	// body is the size of the largest loop that is worth analysing.
	body int
	// isTight says that the file is large, so that loops get the forms with least code.
	isTight     bool
	isOverdrawn bool
	// inlined has the size of each routine that has been met, with those that it calls.
	inlined map[*ir.Function]int
}

func newBudget(c *pass.Context) *budget {
	b := &budget{code: mostCounted, inlining: mostCounted, body: mostCounted, inlined: map[*ir.Function]int{}}
	if !c.Vectors.NoBudget {
		own := deviceOps(c.Module)
		b.code = account(max(leastBudget-own/4, own*budgetPercent/100))
		b.inlining = account(max(leastBudget, own))
		b.body = min(largestBody, int(b.code))
		b.isTight = own > leastBudget/2
	}
	return b
}

// deviceOps counts the ops of the regions, and of the routines that they or other files may call.
func deviceOps(module *ir.Module) (ops int) {
	isCounted := map[*ir.Region]bool{}
	for _, function := range module.Functions {
		if function.Devices&device.Cores == 0 || function.Extension != ir.NoExtension || !isEntryPoint(function) {
			continue
		}
		for _, body := range flow.WithRoutines(function.Body) {
			if !isCounted[body] {
				isCounted[body] = true
				ops += body.Size()
			}
		}
	}
	return ops
}

// account is a number of ops.
type account int

// spend takes some ops, and reports whether there were that many.
func (a *account) spend(ops int) bool {
	if account(ops) > *a {
		return false
	}
	*a -= account(ops)
	return true
}

// overdraw makes room for one more loop, once. A hot loop that stays scalar can cost all that the others gain.
func (b *budget) overdraw(ops int) bool {
	if b.isOverdrawn || ops > largestBody {
		return false
	}
	b.code, b.isOverdrawn = b.code+account(ops), true
	return true
}

// sizeOf counts a region's ops, as if its routines were inlined.
func (b *budget) sizeOf(region *ir.Region) (size int) {
	for _, o := range ir.All[ir.Op](region) {
		size = min(size+1+b.sizeOfCallee(o), mostCounted)
	}
	return size
}

func (b *budget) sizeOfCallee(o ir.Op) int {
	call, isCall := o.(*ir.Call)
	if !isCall {
		return 0
	}
	if thunk, isThunk := call.Callee.(*ir.Global); isThunk && thunk.Host != nil && thunk.Host.Arithmetic != "" {
		return hostArithmeticOps
	}
	callee := flow.RoutineOf(call)
	if callee == nil {
		return 0
	}
	if _, isMet := b.inlined[callee]; !isMet {
		// A recursive call counts as nothing.
		b.inlined[callee] = 0
		b.inlined[callee] = b.sizeOf(callee.Body)
	}
	return b.inlined[callee]
}
