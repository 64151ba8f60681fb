package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

const (
	// fewLanes is the trip count below which a loop is not given lanes unless it asks for them.
	fewLanes = 16
)

// settleLevels leaves each loop of a region the worker and vector levels that its team can give it, and
// has the team call routines together. outer is the nearest partitioned loop around the region, if
// its iterations could have a thread each. It reports whether the team's other threads have work.
func (m *gpuMapper) settleLevels(region *ir.Region, t team, outer *ir.Loop) (isBusy bool) {
	region.Walk(func(o ir.Op) bool {
		if loop, ok := o.(*ir.Loop); ok {
			isBusy = m.settleLoop(loop, t, outer) || isBusy
			return false
		}
		for _, place := range o.Operands() {
			if routine, ok := (*place).(*ir.Function); ok && m.versions[routine][t] != nil {
				*place, isBusy = m.versions[routine][t], true
			}
		}
		return true
	})
	return isBusy
}

func (m *gpuMapper) settleLoop(loop *ir.Loop, t team, outer *ir.Loop) bool {
	asked := loop.Level & laneLevels
	loop.Level &^= laneLevels
	if loop.Level&ir.Gang != 0 {
		outer = loop
	}
	canSpread := t != oneThread && loop.Mode == ir.Independent && len(loop.Dimensions) > 0 && !lacksLaneCopies(loop)
	switch {
	case !canSpread:
		return m.settleLevels(loop.Body, t, outer)
	case asked&ir.Vector != 0:
		m.settleLevels(loop.Body, oneThread, nil)
	case asked != 0 && t == oneBlock && !reducesThroughAddress(loop):
		if m.settleLevels(loop.Body, oneWarp, loop) {
			loop.Level |= ir.Worker
			return true
		}
	case asked != 0:
		m.settleLevels(loop.Body, oneThread, nil)
	case loop.Level&ir.Gang != 0 || isShort(loop) || !keepsToItself(loop):
		return m.settleLevels(loop.Body, t, outer)
	case m.settleLevels(loop.Body, t, loop):
		return true
	case outer != nil && !isBetterForLanes(loop, outer):
		return false
	}
	loop.Level |= ir.Vector
	return true
}

func constantTrips(loop *ir.Loop) (trips float64, isKnown bool) {
	trips = 1
	for _, dimension := range loop.Dimensions {
		count, ok := ir.AsInt(dimension.Count)
		if !ok {
			return 0, false
		}
		trips *= float64(count)
	}
	return trips, true
}

func isShort(loop *ir.Loop) bool {
	trips, isKnown := constantTrips(loop)
	return isKnown && trips < fewLanes
}

// lacksLaneCopies reports whether a loop uses an array or struct in a reduction, of which its lanes could
// not each have a copy: a large one, or that of a construct around it.
func lacksLaneCopies(loop *ir.Loop) bool {
	return slices.ContainsFunc(slices.Concat(loop.Privates, loop.Body.Free()), func(v ir.Value) bool {
		return isAggregateReduction(v) && (smallAggregate(v.(*ir.Private)) == nil || !slices.Contains(loop.Privates, v))
	})
}

func isAggregateReduction(v ir.Value) bool { return ir.IsReduction(v) && !v.(*ir.Private).IsScalar() }

// reducesThroughAddress reports whether a scalar in a reduction cannot stay in the registers of a warp's lanes.
func reducesThroughAddress(loop *ir.Loop) bool {
	uses := flow.UsesIn(loop.Body)
	return slices.ContainsFunc(loop.Body.Free(), func(v ir.Value) bool {
		return ir.IsReduction(v) && v.(*ir.Private).IsScalar() && !uses.IsPlainScalar(v)
	})
}

// keepsToItself reports whether an iteration leaves nothing in its gang's own variables that another
// could read. Only then is a loop spread further than it asks to be.
func keepsToItself(loop *ir.Loop) bool {
	uses := flow.UsesIn(loop.Body)
	return !slices.ContainsFunc(loop.Body.Free(), func(v ir.Value) bool {
		variable := flow.Origin(v)
		_, isLocal := variable.(*ir.Alloca)
		private, isPrivate := variable.(*ir.Private)
		switch {
		case !isLocal && !isPrivate, ir.IsReduction(variable), slices.Contains(loop.Privates, variable), v.Type().Kind != ir.PointerKind:
			return false
		case isPrivate && len(private.Bounds) > 0:
			return mayChange(uses, v, len(private.Bounds))
		case v != variable && flow.Root(v) != variable:
			// This is the value of a pointer, whose target is not the gang's.
			return false
		}
		return uses.Through(v).Writes && (!uses.IsPlainScalar(v) || v != variable || readsEarlierValue(loop.Body, v, false, func(*ir.Loop) bool { return true }))
	})
}

// mayChange reports whether memory is written through an address, or through pointers loaded from there to some depth.
func mayChange(uses flow.Uses, address ir.Value, depth int) bool {
	return uses.Through(address).Writes || depth > 0 && slices.ContainsFunc(uses[address], func(user ir.Op) bool {
		if _, isLoad := user.(*ir.Load); isLoad {
			return user.Type().Kind == ir.PointerKind && mayChange(uses, user, depth-1)
		}
		if private, ok := user.(*ir.Private); ok {
			return ir.IsReduction(private)
		}
		return flow.Base(user) == address && mayChange(uses, user, depth)
	})
}

// readsEarlierValue reports whether a region may read a scalar before it stores it. Stores in the region
// itself count unless it isOutside, and so do those within the loops for which counts holds.
func readsEarlierValue(region *ir.Region, scalar ir.Value, isOutside bool, counts func(*ir.Loop) bool) bool {
	if region == nil {
		return false
	}
	hasEntry := flow.HasEntry(region)
	for _, o := range region.Ops {
		if store, ok := o.(*ir.Store); ok && store.Address == scalar {
			if !isOutside && !hasEntry {
				return false
			}
			continue
		}
		if slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return *place == scalar }) {
			return true
		}
		loop, isLoop := o.(*ir.Loop)
		for _, inner := range o.Regions() {
			if readsEarlierValue(inner, scalar, isOutside && !(isLoop && counts(loop)), counts) {
				return true
			}
		}
	}
	return false
}
