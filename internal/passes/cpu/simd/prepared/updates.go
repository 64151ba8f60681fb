package prepared

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// Update combines a value into memory that other lanes may update too, so the lanes take turns. It stands
// for an atomic update, or for one of an array that is in a reduction.
type Update struct {
	ir.Store
	Operator ir.Operator
	// Tally is that of an atomic update. It comes from outside the loop.
	Tally ir.Value
}

// simplifyAtomics replaces the atomic updates whose results are not wanted.
func simplifyAtomics(r *ir.Region) {
	uses := flow.UsesIn(r)
	ir.Expand(r, func(b *ir.Builder, o *ir.AtomicUpdate) ir.Value {
		old := o.Body.Params[0]
		operator, operand := flow.OtherOperand(o.Body.Result, old)
		isValueUsed := len(uses[o]) > 0 || len(uses[old]) > 1 || len(uses[o.Body.Result]) > 1
		if operand == nil || isValueUsed || o.Ordering != ir.Relaxed || !canonical.FitsLane(o.Type()) {
			b.Append(o)
			return nil
		}
		b.Append(slices.DeleteFunc(o.Body.Ops, func(inner ir.Op) bool { return inner == o.Body.Result })...)
		store := ir.Store{Value: operand, Address: o.Address, Access: ir.Access{Ordering: o.Ordering}}
		ir.Do(b, &Update{store, operator, o.Tally})
		return nil
	})
}

// leadingTo returns the pointers, and the variables that hold pointers, which come from some addresses.
func (c *Code) leadingTo(addresses []ir.Value) map[ir.Value]bool {
	leads := map[ir.Value]bool{}
	for _, address := range addresses {
		leads[address] = true
	}
	all := &ir.Region{Ops: slices.Concat(c.Invariants.Ops, c.Body.Ops)}
	for found := 0; found < len(leads); {
		found = len(leads)
		all.EachUse(func(user ir.Op, place *ir.Value) {
			switch store, isStore := user.(*ir.Store); {
			case user == nil || !leads[*place]:
			case isStore && place == &store.Value && c.IsVariable(store.Address):
				leads[store.Address] = true
			case isStore && place == &store.Value || is[*ir.Cast](user) && user.Type().Kind == ir.IntKind:
				canonical.Refuse("it passes on the address of a reduction's array")
			case user.Type().Kind == ir.PointerKind:
				leads[user] = true
			}
		})
	}
	return leads
}

// findUpdates replaces each access to the arrays of reductions, which must all be like "a[k] += x".
func (c *Code) findUpdates(arrays []ir.Value) {
	leads := c.leadingTo(arrays)
	isElement := func(o ir.Op) bool {
		r, isMemory := c.ReferenceOf(o)
		return isMemory && leads[r.Address] && !is[*Update](o) && o.Type().Kind != ir.PointerKind
	}
	// An update has one operator, so a multiply-add into an element is taken apart.
	ir.Expand(c.Body, func(b *ir.Builder, o *ir.Intrinsic) ir.Value {
		if old, ok := o.Args[len(o.Args)-1].(*ir.Load); ok && o.Name == "fmuladd" && isElement(old) {
			return b.Binary(ir.Add, old, b.Binary(ir.Mul, o.Args[0], o.Args[1]))
		}
		b.Append(o)
		return nil
	})
	c.Body.RemoveUnused()
	updates := flow.ElementUpdates(c.Body, isElement)
	ir.Expand(c.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
		if u, ok := updates[store]; ok {
			combined := ir.Store{Value: u.Operand, Address: store.Address, Access: store.Access}
			ir.Do(b, &Update{Store: combined, Operator: u.Operator})
		} else {
			b.Append(store)
		}
		return nil
	})
	c.Body.RemoveUnused()
	if c.Body.Contains(isElement) {
		canonical.Refuse("it does more with a reduction's array than combine values into it")
	}
}
