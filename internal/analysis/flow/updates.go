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

// reorderable is the operators whose updates of one place may come in any order.
var reorderable = []ir.Operator{ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor}

// OtherOperand returns what an op combines with an old value, and how, if such ops may come in any order.
func OtherOperand(combined, old ir.Value) (ir.Operator, ir.Value) {
	o, ok := combined.(*ir.Binary)
	switch {
	case !ok || o.X == o.Y || !slices.Contains(reorderable, o.Operator):
	case o.X == old:
		return o.Operator, o.Y
	case o.Y == old && o.Operator != ir.Sub:
		return o.Operator, o.X
	}
	return "", nil
}

// ElementUpdates finds the stores to an array that can each be done as one step, as "a[k] += x" can. isElement
// tells the loads and stores of the array. The old value must be the store's alone, and nothing may store to
// the array between the two.
func ElementUpdates(region *ir.Region, isElement func(ir.Op) bool) map[*ir.Store]Update {
	f := &updateFinder{uses: UsesIn(region), isElement: isElement, updates: map[*ir.Store]Update{}}
	f.search(region)
	return f.updates
}

type updateFinder struct {
	uses      Uses
	isElement func(ir.Op) bool
	updates   map[*ir.Store]Update
}

func (f *updateFinder) search(region *ir.Region) {
	if region == nil {
		return
	}
	// current is the loads of elements since the last op that may have changed one.
	var current []*ir.Load
	for _, o := range region.Ops {
		switch o := o.(type) {
		case *ir.Load:
			if f.isElement(o) {
				current = append(current, o)
			}
		case *ir.Store:
			for _, old := range current {
				f.match(o, old)
			}
		}
		for _, inner := range o.Regions() {
			f.search(inner)
		}
		if len(current) > 0 && (Alone(o).Contains(f.storesElement) || HasEntry(Alone(o))) {
			current = nil
		}
	}
}

func (f *updateFinder) storesElement(o ir.Op) bool { return ir.Is[*ir.Store](o) && f.isElement(o) }

func (f *updateFinder) match(store *ir.Store, old *ir.Load) {
	operator, operand := OtherOperand(store.Value, old)
	isUnshared := len(f.uses[old]) == 1 && len(f.uses[store.Value]) == 1
	if operand != nil && old.Address == store.Address && isUnshared {
		f.updates[store] = Update{old, operator, operand}
	}
}
