package flow

import (
	"slices"

	"accgo/internal/ir"
)

// MayJump reports whether control can leave an op other than by its end.
func MayJump(o ir.Op) bool { return exits{byBreak: true, byContinue: true}.leave(o) }

// MayEndEarly reports whether a loop's body can leave the loop.
func MayEndEarly(body *ir.Region) bool { return exits{byBreak: true}.leaveRegion(body) }

// exits says which jumps, besides goto and return, leave the code in question.
type exits struct{ byBreak, byContinue bool }

func (e exits) leaveRegion(region *ir.Region) bool {
	return region != nil && slices.ContainsFunc(region.Ops, e.leave)
}

func (e exits) leave(o ir.Op) bool {
	switch o.(type) {
	case *ir.Goto, *ir.Return:
		return true
	case *ir.Break:
		return e.byBreak
	case *ir.Continue:
		return e.byContinue
	case *ir.For, *ir.Loop:
		e = exits{}
	case *ir.Switch:
		e.byBreak = false
	}
	return slices.ContainsFunc(o.Regions(), e.leaveRegion)
}

// HasEntry reports whether a jump from outside a region can land in it.
func HasEntry(region *ir.Region) bool {
	found := ir.Has[*ir.Label](region)
	region.Walk(func(o ir.Op) bool {
		found = found || ir.Is[*ir.Case](o)
		return !ir.Is[*ir.Switch](o)
	})
	return found
}

// RunsOnce reports whether a loop is a "do { ... } while (0)": a block that Break and Continue leave.
func RunsOnce(loop *ir.For) bool {
	return loop.BodyFirst && ir.IsInt(loop.Condition.Result, 0) && len(loop.Condition.Ops) == 0
}
