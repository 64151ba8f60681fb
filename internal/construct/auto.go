package construct

import (
	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// An auto loop promises nothing, so it may be counted on entry only if testing it on each iteration would agree.
// That depends on its body and its callees, and so is known only once the whole file has been lowered.

// autoLoop is an auto loop that was counted.
type autoLoop struct {
	loop *ir.Loop
	// limits is the ops that compute its bounds and steps, and function the body that holds it.
	limits, function *ir.Region
	mayOverrun       bool
}

// losesOrder reports whether a signed counter may wrap, and is compared as unsigned, so that wrapping may end its loop.
func losesOrder(counter *ir.Type, limits Limits) bool {
	return limits.Wraps && counter.Signed && WrappingType(counter, limits.Compared) != nil
}

// mayOverrun reports whether a counter may step over its bound, or wrap round before it, and go on.
func mayOverrun(d ir.Dimension, limits Limits) bool {
	step, _ := ir.AsInt(d.Step)
	stride := max(step, -step)
	if limits.Test == ir.NotEqual && stride != 1 || losesOrder(d.First.Type(), limits) {
		return true
	}
	return limits.Wraps && !loops.CannotStepOver(d.First.Type(), ir.Index(stride))
}

// UncountedLoops returns the auto loops that must not have been counted. If there are any, the front end lowers the
// file again with them as Uncounted. safePointers treats every pointer as restrict.
func (u *Unit) UncountedLoops(safePointers bool) map[source.Pos]bool {
	if u.report.List.HasErrors() {
		return nil
	}
	uncounted := map[source.Pos]bool{}
	analyses := map[*ir.Region]*alias.Analysis{}
	for _, a := range u.autoLoops {
		if analyses[a.function] == nil {
			analyses[a.function] = alias.New(a.function, safePointers)
		}
		if a.mayOverrun || !loops.KeepsCount(a.loop, a.limits, analyses[a.function]) {
			uncounted[a.loop.At] = true
		}
	}
	return uncounted
}
