package loops

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// KeepsCount reports whether a loop surely runs as often as its limits say on entry. limits is the ops that
// compute its bounds and steps, which a plain loop would run again for each iteration.
func KeepsCount(loop *ir.Loop, limits *ir.Region, aliases *alias.Analysis) bool {
	if writesCounter(loop) || slices.ContainsFunc(flow.WithRoutines(limits), hasVolatileRead) {
		return false
	}
	effects, own := aliases.Effects(loop.Body), limits.Defined()
	for _, private := range flow.PrivatesOf(loop) {
		effects = append(effects, alias.Of(private)...)
	}
	return !slices.ContainsFunc(aliases.Effects(limits), func(r alias.Reference) bool {
		if _, isTemporary := flow.Root(r.Address).(*ir.Alloca); isTemporary && own[flow.Root(r.Address)] {
			return false
		}
		return r.Writes || aliases.Changes(effects, r) != alias.Apart
	})
}

func hasVolatileRead(region *ir.Region) bool {
	return slices.ContainsFunc(ir.All[*ir.Load](region), func(load *ir.Load) bool { return !ir.IsPure(load) })
}

// writesCounter reports whether a body changes the variable that it starts by storing a counter in.
func writesCounter(loop *ir.Loop) bool {
	uses := flow.UsesIn(loop.Body)
	for _, counter := range loop.Body.Params {
		for _, user := range uses[counter] {
			first, ok := user.(*ir.Store)
			if !ok {
				continue
			}
			uses[first.Address] = slices.DeleteFunc(uses[first.Address], func(o ir.Op) bool { return o == user })
			if uses.Through(first.Address).Writes {
				return true
			}
		}
	}
	return false
}
