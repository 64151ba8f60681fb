package alias

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Effects returns what a region touches, with the routines that it calls.
func (a *Analysis) Effects(region *ir.Region) (references []Reference) {
	seen := map[Reference]bool{}
	add := func(r Reference) {
		if !seen[r] {
			seen[r] = true
			references = append(references, r)
		}
	}
	region.Walk(func(o ir.Op) bool {
		for _, r := range Of(o) {
			add(r)
		}
		for _, routine := range flow.RoutinesOfRecipe(o) {
			// What goes through its parameters is the copy's, or among the effects of the op itself.
			for _, r := range a.summary(routine) {
				if !ir.Is[*ir.Param](r.Address) {
					add(r)
				}
			}
		}
		if call, ok := o.(*ir.Call); ok && flow.RoutineOf(call) != nil {
			routine := flow.RoutineOf(call)
			for _, r := range a.summary(routine) {
				add(inCaller(r, routine, call))
			}
		}
		return true
	})
	return references
}

// summary returns what a routine touches other than its own variables.
func (a *Analysis) summary(routine *ir.Function) []Reference {
	if known, started := a.summaries[routine]; started {
		return known
	}
	// A call from within the routine's own cycle finds this.
	a.summaries[routine] = ofUnknownCode()
	uses := flow.UsesIn(routine.Body)
	var references []Reference
	seen := map[Reference]bool{}
	for _, r := range a.Effects(routine.Body) {
		if r.Address != nil {
			r.Address, r.isDisplaced = uses.RootThroughVariables(r.Address), true
		}
		if !flow.IsLocal(r.Address) && !seen[r] {
			seen[r] = true
			references = append(references, r)
		}
	}
	a.summaries[routine] = references
	return references
}

// inCaller puts a call's argument in place of the parameter that a reference goes through.
func inCaller(r Reference, routine *ir.Function, call *ir.Call) Reference {
	for i, param := range routine.Body.Params {
		if r.Address == ir.Value(param) {
			r.Address = call.Args[i]
		}
	}
	return r
}
