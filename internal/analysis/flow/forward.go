package flow

import (
	"maps"
	"slices"

	"accgo/internal/ir"
)

// Held gives the value that each scalar is known to hold at one point, by the scalar's address.
type Held map[ir.Value]ir.Value

// Forget drops the scalars that an op, or one inside it, may replace.
func (h Held) Forget(o ir.Op) {
	eachAssigned(Alone(o), func(address ir.Value) { delete(h, address) })
}

// Forward replaces each load of a scalar with the value that it is known to hold. A scalar that a loop only reads is
// loaded before the loop, so whatever a loop does not define is constant in it.
//
//	x = a + 1;                   x = a + 1; %n = n;
//	for (...) b[x] = n;    =>    for (...) b[a + 1] = %n;
//
// It takes any region, and leaves the stores and the control flow as they are.
func (s Scalars) Forward(region *ir.Region) {
	f := &forwarder{scalars: s, replacements: map[ir.Value]ir.Value{}}
	f.region(region, Held{})
	region.Replace(f.replacements)
	region.Rewrite((*ir.Builder).Refold)
	region.RemoveUnused()
}

type forwarder struct {
	scalars      Scalars
	replacements map[ir.Value]ir.Value
}

func (f *forwarder) region(region *ir.Region, held Held) {
	if region == nil {
		return
	}
	ops := region.Ops
	region.Ops = nil
	b := &ir.Builder{Region: region}
	for _, o := range ops {
		b.At = o.Pos()
		f.op(b, o, held)
		b.Append(o)
	}
}

// op updates what is held, and may build loads before the op.
func (f *forwarder) op(b *ir.Builder, o ir.Op, held Held) {
	switch o := o.(type) {
	case *ir.Load:
		if held[o.Address] != nil {
			f.replacements[o] = held[o.Address]
		} else if f.scalars[o.Address] {
			held[o.Address] = o
		}
	case *ir.Store:
		if f.scalars[o.Address] {
			held[o.Address] = o.Value
		}
	case *ir.Label, *ir.Case:
		clear(held)
	}
	if o.Regions() == nil {
		return
	}
	switch {
	case HasEntry(Alone(o)):
		clear(held)
	case !ir.Is[*ir.If](o):
		f.loadInvariants(b, o, held)
	}
	for _, inner := range o.Regions() {
		f.region(inner, maps.Clone(held))
	}
	held.Forget(o)
}

// loadInvariants leaves held with what is true at each entry to the regions of an op that may repeat.
func (f *forwarder) loadInvariants(b *ir.Builder, o ir.Op, held Held) {
	held.Forget(o)
	read, written := f.scalars.Touched(Alone(o))
	inside := Alone(o).Defined()
	for _, address := range read {
		if held[address] == nil && !inside[address] && !slices.Contains(written, address) {
			held[address] = b.Load(address)
		}
	}
}
