package simd

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// update combines a value into memory that other lanes may update too, so the lanes take turns. It stands
// for an atomic update, or for one of an array that is in a reduction.
type update struct {
	ir.Store
	Operator ir.Operator
	// tally is that of an atomic update. It comes from outside the loop.
	tally ir.Value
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
		ir.Do(b, &update{store, operator, o.Tally})
		return nil
	})
}

// leadingTo returns the pointers, and the variables that hold pointers, which come from some addresses.
func (c *code) leadingTo(addresses []ir.Value) map[ir.Value]bool {
	leads := map[ir.Value]bool{}
	for _, address := range addresses {
		leads[address] = true
	}
	all := &ir.Region{Ops: slices.Concat(c.invariants.Ops, c.region.Ops)}
	for found := 0; found < len(leads); {
		found = len(leads)
		all.EachUse(func(user ir.Op, place *ir.Value) {
			switch store, isStore := user.(*ir.Store); {
			case user == nil || !leads[*place]:
			case isStore && place == &store.Value && c.isVariable(store.Address):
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
func (c *code) findUpdates(arrays []ir.Value) {
	leads := c.leadingTo(arrays)
	isElement := func(o ir.Op) bool {
		r, isMemory := c.referenceOf(o)
		return isMemory && leads[r.address] && !is[*update](o) && o.Type().Kind != ir.PointerKind
	}
	// An update has one operator, so a multiply-add into an element is taken apart.
	ir.Expand(c.region, func(b *ir.Builder, o *ir.Intrinsic) ir.Value {
		if old, ok := o.Args[len(o.Args)-1].(*ir.Load); ok && o.Name == "fmuladd" && isElement(old) {
			return b.Binary(ir.Add, old, b.Binary(ir.Mul, o.Args[0], o.Args[1]))
		}
		b.Append(o)
		return nil
	})
	c.region.RemoveUnused()
	updates := flow.ElementUpdates(c.region, isElement)
	ir.Expand(c.region, func(b *ir.Builder, store *ir.Store) ir.Value {
		if u, ok := updates[store]; ok {
			combined := ir.Store{Value: u.Operand, Address: store.Address, Access: store.Access}
			ir.Do(b, &update{Store: combined, Operator: u.Operator})
		} else {
			b.Append(store)
		}
		return nil
	})
	c.region.RemoveUnused()
	if c.region.Contains(isElement) {
		canonical.Refuse("it does more with a reduction's array than combine values into it")
	}
}

func (e *emitter) update(o *update) {
	t := o.Value.Type()
	addressOf := e.laneAddresses(o.Address)
	values := e.spill(e.vector(o.Value))
	e.eachActiveLane(func(lane ir.Value) {
		address, value := addressOf(lane), e.Load(values.at(lane))
		if o.Ordering == ir.NotAtomic {
			old := ir.Emit(e.Builder, t, &ir.Load{Address: address, Access: laneAccess(o.Access, t)})
			ir.Do(e.Builder, &ir.Store{Value: e.Binary(o.Operator, old, value), Address: address, Access: old.Access})
			return
		}
		body := ir.NewRegion(t)
		e.Into(body, func() { body.Result = e.Binary(o.Operator, body.Params[0], value) })
		ir.Emit(e.Builder, t, &ir.AtomicUpdate{Address: address, Ordering: o.Ordering, Tally: o.tally, Body: body})
	})
}
