package tidy

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// joinArms gives a conditional the value that its arms leave in a temporary, as for ?: and for a function with two
// returns.
//
//	if (c) t = x; else t = y;   =>   t = c ? x : y;
func joinArms(region *ir.Region, temporaries flow.Scalars) {
	ir.Expand(region, func(b *ir.Builder, choice *ir.If) ir.Value {
		if choice.Type().Kind != ir.VoidKind || flow.MayJump(choice) || flow.Alone(choice).Contains(isLarge) {
			b.Append(choice)
			return nil
		}
		j := &joiner{choice: choice, before: b, after: ir.NewBuilder(choice.Pos())}
		j.arms = [2]*ir.Region{choice.Then, choice.Else}
		if choice.Else == nil {
			j.arms[1] = &ir.Region{}
		}
		j.inside = flow.Alone(choice).Defined()
		_, written := temporaries.Touched(flow.Alone(choice))
		// Pointers first, since a choice between them keeps objects in memory.
		slices.SortStableFunc(written, func(x, y ir.Value) int { return detail(y.Type().Elem) - detail(x.Type().Elem) })
		for _, temporary := range written {
			j.join(temporary)
		}
		if j.joined == nil {
			b.Append(choice)
		} else {
			b.Store(b.Ternary(choice.Condition, j.arms[0], j.arms[1]), j.joined)
		}
		b.Append(j.after.Region.Ops...)
		return nil
	})
}

func isLarge(o ir.Op) bool {
	_, isDirective := o.(statement)
	return isDirective || ir.Is[*ir.For](o) || ir.Is[*ir.Label](o)
}

type joiner struct {
	choice        *ir.If
	arms          [2]*ir.Region
	inside        map[ir.Value]bool
	before, after *ir.Builder
	// joined is the temporary whose values the arms yield. Any other must have values from outside.
	joined ir.Value
}

func (j *joiner) join(temporary ir.Value) {
	var stores [2]*ir.Store
	var values [2]ir.Value
	for i, arm := range j.arms {
		last := lastAccess(arm, temporary)
		if store, isStore := last.(*ir.Store); isStore {
			stores[i], values[i] = store, store.Value
		} else if last != nil {
			return
		}
	}
	needsResult := j.inside[values[0]] || j.inside[values[1]]
	if j.inside[temporary] || needsResult && j.joined != nil {
		return
	}
	for i, store := range stores {
		if store == nil {
			values[i] = j.before.Load(temporary)
		} else {
			j.arms[i].Remove(store)
		}
	}
	if needsResult {
		j.joined, j.arms[0].Result, j.arms[1].Result = temporary, values[0], values[1]
	} else {
		j.after.Store(j.after.Select(j.choice.Condition, values[0], values[1]), temporary)
	}
}

// lastAccess returns the last of a region's own ops that uses a variable, or holds one that does.
func lastAccess(region *ir.Region, variable ir.Value) ir.Op {
	uses := func(o ir.Op) bool {
		return slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return *place == variable })
	}
	for _, o := range slices.Backward(region.Ops) {
		if flow.Alone(o).Contains(uses) {
			return o
		}
	}
	return nil
}

// loadThroughChoice turns a load from one of two addresses into one of two loads. std::max returns such an address.
// It returns nil for any other load.
func loadThroughChoice(b *ir.Builder, load *ir.Load) ir.Value {
	var condition ir.Value
	var addresses [2]ir.Value
	root, hoister := flow.Root(load.Address), flow.NewHoister(&ir.Region{})
	switch choice := root.(type) {
	case *ir.Select:
		condition, addresses = choice.Condition, [2]ir.Value{choice.Then, choice.Else}
	case *ir.If:
		condition, addresses = choice.Condition, [2]ir.Value{choice.Then.Result, choice.Else.Result}
		hoister = flow.NewHoister(flow.Alone(choice))
	}
	if condition == nil || !ir.IsPure(load) || !hoister.Can(addresses[:]...) {
		return nil
	}
	for address := load.Address; address != root; address = flow.Base(address) {
		hoister.Inside[address] = true
	}
	// Each address is computed again only where it was chosen.
	hoister.AllWouldRun = true
	arm := func(chosen ir.Value) *ir.Region {
		return b.Yielding(func() ir.Value {
			own := hoister.Scoped()
			own.Known[root] = own.Hoist(b, chosen)
			return ir.Emit(b, load.Type(), &ir.Load{Address: own.Hoist(b, load.Address), Access: load.Access})
		})
	}
	return b.Ternary(condition, arm(addresses[0]), arm(addresses[1]))
}
