package flow

import (
	"maps"
	"slices"

	"accgo/internal/ir"
)

// Scalars is the addresses of the variables that no pointer reaches, so that every access is in sight.
type Scalars map[ir.Value]bool

// AddCopies adds the copy of each scalar, given what a region's clone has for each value.
func (s Scalars) AddCopies(copies map[ir.Value]ir.Value) {
	for original, clone := range copies {
		if s[original] {
			s[clone] = true
		}
	}
}

// Touched returns the scalars that a region reads, in order, and those that it writes.
func (s Scalars) Touched(region *ir.Region) (read, written []ir.Value) {
	seen := [2]map[ir.Value]bool{{}, {}}
	note := func(list *[]ir.Value, seen map[ir.Value]bool, address ir.Value) {
		if s[address] && !seen[address] {
			seen[address], *list = true, append(*list, address)
		}
	}
	region.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Load:
			note(&read, seen[0], o.Address)
		case *ir.Store:
			note(&written, seen[1], o.Address)
		}
		for _, private := range PrivatesOf(o) {
			if note(&written, seen[1], private); private.Recipe.Kind == ir.ReductionRecipe && len(private.Bounds) == 0 {
				note(&written, seen[1], private.Var)
			}
		}
		return true
	})
	return read, written
}

// Forward replaces each load of a scalar with the value that it is known to hold. A scalar that a
// loop only reads is loaded before the loop, so whatever a loop does not define is constant in it.
func (s Scalars) Forward(region *ir.Region) {
	replacements := map[ir.Value]ir.Value{}
	s.forward(region, map[ir.Value]ir.Value{}, replacements)
	region.Replace(replacements)
	region.Rewrite((*ir.Builder).Refold)
	region.RemoveUnused()
}

func (s Scalars) forward(region *ir.Region, held, replacements map[ir.Value]ir.Value) {
	if region == nil {
		return
	}
	ops := region.Ops
	region.Ops = nil
	b := &ir.Builder{Region: region}
	for _, o := range ops {
		switch o := o.(type) {
		case *ir.Load:
			if held[o.Address] != nil {
				replacements[o] = held[o.Address]
			} else if s[o.Address] {
				held[o.Address] = o
			}
		case *ir.Store:
			if s[o.Address] {
				held[o.Address] = o.Value
			}
		case *ir.Label, *ir.Case:
			clear(held)
		default:
			if b.At = o.Pos(); o.Regions() != nil {
				s.forwardInto(b, o, held, replacements)
			}
		}
		b.Append(o)
	}
}

func (s Scalars) forwardInto(b *ir.Builder, o ir.Op, held, replacements map[ir.Value]ir.Value) {
	read, written := s.Touched(Alone(o))
	forget := func() {
		for _, address := range written {
			delete(held, address)
		}
	}
	defer forget()
	_, isChoice := o.(*ir.If)
	switch {
	case HasEntry(Alone(o)):
		clear(held)
	case !isChoice:
		forget()
		inside := Alone(o).Defined()
		for _, address := range read {
			if held[address] == nil && !inside[address] && !slices.Contains(written, address) {
				held[address] = b.Load(address)
			}
		}
	}
	for _, inner := range o.Regions() {
		s.forward(inner, maps.Clone(held), replacements)
	}
}
