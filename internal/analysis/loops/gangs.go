package loops

import (
	"slices"

	"accgo/internal/ir"
)

// GangDimensionOf returns the dimension whose gangs share the work of a loop or call, or 0.
func GangDimensionOf(o ir.Op) int {
	switch o := o.(type) {
	case *ir.Loop:
		if o.Level&ir.Gang != 0 && o.Mode == ir.Independent {
			return o.GangDimension
		}
	case *ir.Call:
		if callee, ok := o.Callee.(*ir.Function); ok && callee.Level == ir.Gang {
			return max(callee.GangDimension, 1)
		}
	}
	return 0
}

// UsesGangs reports whether gangs share any of the work of a region.
func UsesGangs(region *ir.Region) bool {
	return region.Contains(func(o ir.Op) bool { return GangDimensionOf(o) > 0 })
}

// LoneGangLoop returns the loop that is all that a launch shares out, or nil.
func LoneGangLoop(gangs *ir.Gangs) *ir.Loop {
	var sharing []ir.Op
	gangs.Body.Walk(func(o ir.Op) bool {
		if GangDimensionOf(o) > 0 {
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

// IsLoop reports whether an op is a loop, counted or not.
func IsLoop(o ir.Op) bool { return ir.Is[*ir.For](o) || ir.Is[*ir.Loop](o) }
