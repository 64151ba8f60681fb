package region

import (
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// ImpliedGang gives the gang level to the loops that have it without saying so (section 2.9.2).
//
//	acc.parallel { acc.loop vector { ... } }
//
// becomes
//
//	acc.parallel { acc.loop gang vector { ... } attributes {gang_is_implied} }
func ImpliedGang(c *pass.Context) {
	for k := range c.Constructs() {
		if k.Construct() != ir.Kernels {
			implyGang(k.Body)
		}
	}
	for routine := range c.Routines() {
		if routine.Level == ir.Gang {
			implyGang(routine.Body)
		}
	}
}

func implyGang(region *ir.Region) {
	region.Walk(func(o ir.Op) bool {
		loop, ok := o.(*ir.Loop)
		switch {
		case !ok || loop.Mode == ir.Seq || !loop.HasDirective():
			return true
		case loop.Level&ir.Gang != 0:
			// Only a loop of a higher dimension leaves gangs for the loops inside it.
			return loop.Level == ir.Gang && loop.GangDimension > 1
		case loop.Mode == ir.Auto:
			return false
		case loops.UsesGangs(loop.Body):
			return true
		}
		loop.Level |= ir.Gang
		loop.GangDimension, loop.GangIsImplied = 1, true
		return false
	})
}
