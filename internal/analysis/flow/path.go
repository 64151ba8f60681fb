package flow

import "accgo/internal/ir"

// Step is an op, by its place.
type Step struct {
	Region *ir.Region
	Index  int
}

// PathTo returns the ops that enclose an op within a region, outermost first, and then the op.
func PathTo(region *ir.Region, target ir.Op) []Step {
	if region == nil {
		return nil
	}
	for i, o := range region.Ops {
		if o == target {
			return []Step{{region, i}}
		}
		for _, inner := range o.Regions() {
			if rest := PathTo(inner, target); rest != nil {
				return append([]Step{{region, i}}, rest...)
			}
		}
	}
	return nil
}

// RegionOf returns the region that an op stands in, which is somewhere in the given one.
func RegionOf(region *ir.Region, target ir.Op) *ir.Region {
	path := PathTo(region, target)
	return path[len(path)-1].Region
}

// OpsBefore returns the ops before one in its own region, which is somewhere in the given one.
func OpsBefore(region *ir.Region, target ir.Op) []ir.Op {
	path := PathTo(region, target)
	last := path[len(path)-1]
	return last.Region.Ops[:last.Index]
}
