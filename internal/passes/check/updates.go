package check

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// update is a statement such as x += y. The checker's advice on a race depends on it: a reduction or an atomic
// directive may be the cure.
type update struct {
	// reducer is the operator of the reduction that would do the same, or empty.
	reducer ir.Operator
	// isCaptured says that the value of x is used elsewhere, which neither a reduction nor a plain atomic update would
	// keep right.
	isCaptured bool
}

var (
	binaryReducers = map[ir.Operator]ir.Operator{
		ir.Add: ir.Add, ir.Sub: ir.Add, ir.Mul: ir.Mul, ir.And: ir.And, ir.Or: ir.Or, ir.Xor: ir.Xor,
	}
	intrinsicReducers = map[string]ir.Operator{"fmuladd": ir.Add, "fmax": ir.Max, "fmin": ir.Min}
)

// updateAt returns the update that a load or store is part of, or the zero value.
func (s *sanitizer) updateAt(o ir.Op) update {
	if s.updates == nil {
		s.updates = findUpdates(s.body, s.uses)
	}
	return s.updates[o]
}

func findUpdates(body *ir.Region, uses flow.Uses) map[ir.Value]update {
	stores := ir.All[*ir.Store](body)
	isOldValue := map[ir.Value]bool{}
	for _, store := range stores {
		_, old := updateOf(store)
		isOldValue[old] = true
	}
	otherLoads := slices.DeleteFunc(ir.All[*ir.Load](body), func(load *ir.Load) bool { return isOldValue[load] })

	updates := map[ir.Value]update{}
	for _, store := range stores {
		reducer, old := updateOf(store)
		if reducer == "" {
			continue
		}
		u := update{reducer: reducer, isCaptured: len(uses[old]) > 1 || len(uses[store.Value]) > 1}
		// The value may also be read by another statement, as in list[count] = i; count++.
		for _, load := range otherLoads {
			if sameValue(load.Address, store.Address) {
				u.isCaptured = true
				updates[load] = update{isCaptured: true}
			}
		}
		updates[store], updates[old] = u, u
	}
	return updates
}

// updateOf returns the load by which a store's value comes from its own address, or nil, and any reducer for it.
func updateOf(store *ir.Store) (reducer ir.Operator, old ir.Value) {
	var operands []ir.Value
	switch o := withoutCast(store.Value).(type) {
	case *ir.Binary:
		reducer, operands = binaryReducers[o.Operator], []ir.Value{o.X, o.Y}
	case *ir.Intrinsic:
		reducer, operands = intrinsicReducers[o.Name], o.Args
	}
	for _, operand := range operands {
		if load, ok := withoutCast(operand).(*ir.Load); ok && sameValue(load.Address, store.Address) {
			return reducer, load
		}
	}
	return "", nil
}

func withoutCast(v ir.Value) ir.Value {
	if cast, ok := v.(*ir.Cast); ok {
		return cast.Value
	}
	return v
}

// sameValue reports whether two values are computed alike. It ignores any store between two loads, so it serves
// only for advice.
func sameValue(a, b ir.Value) bool {
	if a == b {
		return true
	}
	if n, isNumber := ir.AsInt(a); isNumber {
		return ir.IsInt(b, n)
	}
	switch x := a.(type) {
	case *ir.GetMember:
		y, ok := b.(*ir.GetMember)
		return ok && x.Index == y.Index && sameOperands(x, y)
	case *ir.Binary:
		y, ok := b.(*ir.Binary)
		return ok && x.Operator == y.Operator && sameOperands(x, y)
	case *ir.Load, *ir.PtrStride, *ir.Cast:
		y, ok := b.(ir.Op)
		return ok && ir.Same(a.Type(), b.Type()) && sameOperands(a.(ir.Op), y)
	}
	return false
}

func sameOperands(x, y ir.Op) bool {
	return slices.EqualFunc(x.Operands(), y.Operands(), func(a, b *ir.Value) bool { return sameValue(*a, *b) })
}
