package prepared

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// A routine on small structs reads its inputs again after each store, which might have changed them. So an iteration
// first tests that it will not, and the loads are then made once.
//
//	c->x = a->x * a->y;         assume(c[0:1] and a[0:1] do not overlap);
//	c->y = a->x + a->y;   =>    %x = a->x; %y = a->y; c->x = %x * %y; c->y = %x + %y;

// Assumption comes before every effect of an iteration. If its Mask is false, the body must not go on.
type Assumption struct{ ir.MaskBits }

// mostAssumed bounds the pairs that are tested.
const mostAssumed = 8

// extent is the bytes that a body touches around one element.
type extent struct {
	element alias.Element
	// address is that of the first access outside any branch, which is at the offset first. It may be nil.
	address          ir.Value
	first, low, high int64
	isWritten        bool
}

// holds reports whether an address is within an extent. Numbering may give an element accesses that it did not have.
func (x *extent) holds(address ir.Value) bool {
	element, offset := alias.Locate(address)
	return element == x.element && x.low <= offset && offset+address.Type().Elem.Size() <= x.high
}

// Reloads returns the loads that read what an earlier one has.
func (c *Code) Reloads() (found []*ir.Load) {
	isRead := map[Reference]bool{}
	for _, o := range c.Body.Ops {
		if r, isMemory := c.ReferenceOf(o); isMemory && is[*ir.Load](o) {
			if isRead[r] {
				found = append(found, o.(*ir.Load))
			}
			isRead[r] = true
		}
	}
	return found
}

// AssumeApart tests that what is reloaded is apart from what is written, and drops the loads which that spares. It
// reports whether it could. The body must have no inner loops.
func (c *Code) AssumeApart() bool {
	isEarly, reloads := c.earlyValues(), c.Reloads()
	extents := slices.DeleteFunc(c.extents(), func(x *extent) bool { return x.address == nil || !isEarly(x.address) })
	var pairs [][2]*extent
	for _, read := range extents {
		if !slices.ContainsFunc(reloads, func(load *ir.Load) bool { return read.holds(load.Address) }) {
			continue
		}
		for _, written := range extents {
			if written.isWritten && read != written {
				pairs = append(pairs, [2]*extent{read, written})
			}
		}
	}
	if len(pairs) == 0 || len(pairs) > mostAssumed {
		return false
	}
	b, holds := ir.NewBuilder(c.Body.Ops[0].Pos()), ir.Truth(true)
	for _, pair := range pairs {
		holds = b.Binary(ir.And, holds, areApart(b, pair[0], pair[1]))
	}
	ir.Do(b, &Assumption{ir.MaskBits{Mask: holds}})
	c.putFirst(b.Region)
	c.apart = pairs
	c.numberValues()
	return true
}

// extents returns how far the body reaches from each element that it touches.
func (c *Code) extents() (all []*extent) {
	around := map[alias.Element]*extent{}
	for _, outer := range c.Body.Ops {
		for _, o := range ir.All[ir.Op](flow.Alone(outer)) {
			r, isMemory := c.ReferenceOf(o)
			if !isMemory {
				continue
			}
			element, offset := alias.Locate(r.Address)
			x := around[element]
			if x == nil {
				x = &extent{element: element, first: offset, low: offset, high: offset}
				around[element], all = x, append(all, x)
			}
			if x.address == nil && o == outer {
				x.address, x.first = r.Address, offset
			}
			x.low, x.high = min(x.low, offset), max(x.high, offset+r.Address.Type().Elem.Size())
			x.isWritten = x.isWritten || !is[*ir.Load](o)
		}
	}
	return all
}

// earlyValues returns a test for the values that every iteration could compute before its first effect.
func (c *Code) earlyValues() func(ir.Value) bool {
	isLate := c.Body.Defined()
	for _, param := range c.Body.Params {
		isLate[param] = false
	}
	for _, local := range c.Locals {
		isLate[local] = true
	}
	hasWritten := false
	for _, o := range c.Body.Ops {
		hasWritten = hasWritten || len(c.WrittenBy(o)) > 0
		mayMove := ir.IsPure(o) && o.Regions() == nil && !(hasWritten && is[*ir.Load](o))
		isLate[o] = !mayMove || AnyOperand(o, func(v ir.Value) bool { return isLate[v] })
	}
	return func(v ir.Value) bool { return !isLate[v] }
}

func areApart(b *ir.Builder, x, y *extent) ir.Value {
	start := func(e *extent) ir.Value {
		return b.Binary(ir.Add, b.Convert(e.address, ir.Long), ir.Index(e.low-e.first))
	}
	distance := b.Binary(ir.Sub, start(x), start(y))
	isAbove := b.Compare(ir.GreaterEqual, distance, ir.Index(y.high-y.low))
	return b.Binary(ir.Or, isAbove, b.Compare(ir.LessEqual, distance, ir.Index(x.low-x.high)))
}

// putFirst starts the body with some ops, and with those of its own that they need.
func (c *Code) putFirst(first *ir.Region) {
	isNeeded := map[ir.Value]bool{}
	var needed []ir.Op
	for _, v := range first.Free() {
		isNeeded[v] = true
	}
	for _, o := range slices.Backward(c.Body.Ops) {
		if isNeeded[o] {
			needed = append(needed, o)
			flow.Alone(o).EachUse(func(_ ir.Op, place *ir.Value) { isNeeded[*place] = true })
		}
	}
	slices.Reverse(needed)
	c.Body.Remove(needed...)
	c.Body.Prepend(append(needed, first.Ops...)...)
}

// areAssumedApart reports whether the body has tested that two addresses are.
func (c *Code) areAssumedApart(x, y ir.Value) bool {
	return slices.ContainsFunc(c.apart, func(pair [2]*extent) bool {
		return pair[0].holds(x) && pair[1].holds(y) || pair[0].holds(y) && pair[1].holds(x)
	})
}
