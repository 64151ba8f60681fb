package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// What the iterations of a loop share, which limits how far the loop may be spread.

// lacksLaneCopies reports whether a loop needs a copy of something for each lane, and cannot have one. That is so
// of an array or struct in a reduction that is large or belongs to an outer construct, and of recipes that are not
// plain.
func lacksLaneCopies(loop *ir.Loop) bool {
	if usesCustomCopy(loop) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(loop.Privates, loop.Body.Free()), func(v ir.Value) bool {
		return isAggregateReduction(v) && (smallAggregate(v.(*ir.Private)) == nil || !slices.Contains(loop.Privates, v))
	})
}

func isAggregateReduction(v ir.Value) bool { return ir.IsReduction(v) && !v.(*ir.Private).IsScalar() }

// isCustomCopy reports whether a value is a private copy whose recipe must run as written.
func isCustomCopy(v ir.Value) bool {
	private, ok := v.(*ir.Private)
	return ok && !private.Recipe.IsPlain
}

// usesCustomCopy reports whether a loop makes such a copy, reduces with one at any depth, or assigns an outer one
// that is a scalar. Lanes would share that, whereas each has its own copy of a plain scalar.
func usesCustomCopy(loop *ir.Loop) bool {
	isReduction := func(o ir.Op) bool { return isCustomCopy(o) && ir.IsReduction(o) }
	if slices.ContainsFunc(loop.Privates, isCustomCopy) || loop.Body.Contains(isReduction) {
		return true
	}
	return slices.ContainsFunc(loop.Body.Free(), func(v ir.Value) bool {
		return isCustomCopy(v) && v.Type().Elem.IsScalar() && flow.UsesIn(loop.Body).Through(v).Writes
	})
}

// reducesThroughAddress reports whether a scalar in a reduction cannot stay in the registers of a warp's lanes.
func reducesThroughAddress(loop *ir.Loop) bool {
	uses := flow.UsesIn(loop.Body)
	return slices.ContainsFunc(loop.Body.Free(), func(v ir.Value) bool {
		return ir.IsReduction(v) && v.(*ir.Private).IsScalar() && !uses.IsPlainScalar(v)
	})
}

// sharesNoGangVariable reports whether an iteration leaves nothing in its gang's own variables that another could
// read. Only then is a loop spread further than it asks to be.
func sharesNoGangVariable(loop *ir.Loop) bool {
	uses := flow.UsesIn(loop.Body)
	return !slices.ContainsFunc(loop.Body.Free(), func(v ir.Value) bool { return carriesValue(loop, uses, v) })
}

// writesGangMemory reports whether a loop in a gang's body may write the gang's own variables without naming them,
// through a pointer that was made from one.
func writesGangMemory(loop *ir.Loop, body *ir.Region) bool {
	uses, inside := flow.UsesIn(body), definedWithin(loop.Body, loop.Privates)
	var escaping []ir.Value
	for v := range uses {
		if !inside[v] && flow.IsLocal(v) && !ir.IsReduction(v) && storageEscapes(uses, v) {
			escaping = append(escaping, v)
		}
	}
	return len(escaping) > 0 && flow.Spread(body, escaping).IsWrittenIn(loop.Body)
}

// storageEscapes reports whether the address of a variable, or of a private section, goes out of sight.
func storageEscapes(uses flow.Uses, variable ir.Value) bool {
	if private, ok := variable.(*ir.Private); ok && private.IsSectionOfPointer() {
		return slices.ContainsFunc(uses[variable], func(user ir.Op) bool { return uses.Through(user).Escapes })
	}
	return uses.Through(variable).Escapes
}

// carriesValue reports whether v leads to a gang's variable through which one iteration may affect another.
func carriesValue(loop *ir.Loop, uses flow.Uses, v ir.Value) bool {
	variable := flow.Origin(v)
	isGangVariable := flow.IsLocal(variable) && !ir.IsReduction(variable) && !slices.Contains(loop.Privates, variable)
	private, isPrivate := variable.(*ir.Private)
	switch {
	case !isGangVariable || v.Type().Kind != ir.PointerKind:
		return false
	case isPrivate && len(private.Bounds) > 0:
		return mayChange(uses, v, len(private.Bounds))
	case flow.Root(v) != variable:
		// This is the value of a pointer, whose target is not the gang's.
		return false
	case !uses.Through(v).Writes:
		return false
	case v != variable || !uses.IsPlainScalar(v):
		return true
	}
	readsFirst, _ := flow.FirstUse(loop.Body.Ops, v)
	return readsFirst
}

// mayChange reports whether memory is written through an address, or through pointers loaded from it to some depth.
func mayChange(uses flow.Uses, address ir.Value, depth int) bool {
	if uses.Through(address).Writes {
		return true
	}
	return depth > 0 && slices.ContainsFunc(uses[address], func(user ir.Op) bool {
		switch user.(type) {
		case *ir.Load:
			return user.Type().Kind == ir.PointerKind && mayChange(uses, user, depth-1)
		case *ir.Private:
			return ir.IsReduction(user)
		}
		return flow.Base(user) == address && mayChange(uses, user, depth)
	})
}
