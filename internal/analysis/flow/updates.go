package flow

import (
	"slices"

	"accgo/internal/ir"
)

// Update is a store of "old op operand", where old is what its address holds.
type Update struct {
	Old      *ir.Load
	Operator ir.Operator
	Operand  ir.Value
}

// OtherOperand returns what an op combines with an old value, and how, if such ops may come in any order.
func OtherOperand(combined, old ir.Value) (ir.Operator, ir.Value) {
	if o, ok := combined.(*ir.Binary); ok && o.X != o.Y {
		switch {
		case !slices.Contains([]ir.Operator{ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor}, o.Operator):
		case o.X == old:
			return o.Operator, o.Y
		case o.Y == old && o.Operator != ir.Sub:
			return o.Operator, o.X
		}
	}
	return "", nil
}

// ElementUpdates finds the stores to an array that can each be done as one step, as "a[k] += x" can. isElement
// tells the loads and stores of the array. The old value must be the store's alone, and nothing may store to
// the array between the two.
func ElementUpdates(region *ir.Region, isElement func(ir.Op) bool) map[*ir.Store]Update {
	uses, updates := UsesIn(region), map[*ir.Store]Update{}
	storesElement := func(o ir.Op) bool {
		_, isStore := o.(*ir.Store)
		return isStore && isElement(o)
	}
	var search func(region *ir.Region)
	search = func(region *ir.Region) {
		if region == nil {
			return
		}
		var current []*ir.Load
		for _, o := range region.Ops {
			if load, ok := o.(*ir.Load); ok && isElement(o) {
				current = append(current, load)
			}
			if store, ok := o.(*ir.Store); ok {
				for _, old := range current {
					operator, operand := OtherOperand(store.Value, old)
					if operand != nil && old.Address == store.Address && len(uses[old]) == 1 && len(uses[store.Value]) == 1 {
						updates[store] = Update{old, operator, operand}
					}
				}
			}
			for _, inner := range o.Regions() {
				search(inner)
			}
			if len(current) > 0 && (Alone(o).Contains(storesElement) || HasEntry(Alone(o))) {
				current = nil
			}
		}
	}
	search(region)
	return updates
}
