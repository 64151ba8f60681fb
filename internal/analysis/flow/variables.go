package flow

import (
	"cmp"
	"math/big"
	"slices"

	"accgo/internal/ir"
)

// Variables numbers the addresses of some scalars that no pointer reaches. The zero value has none.
type Variables struct {
	// List is in the order of the numbers.
	List    []ir.Value
	numbers map[ir.Value]int
}

// Add gives a variable the next number.
func (v *Variables) Add(address ir.Value) {
	if v.numbers == nil {
		v.numbers = map[ir.Value]int{}
	}
	v.numbers[address] = len(v.List)
	v.List = append(v.List, address)
}

// Has reports whether an address is that of one of the variables.
func (v *Variables) Has(address ir.Value) bool {
	_, has := v.numbers[address]
	return has
}

// Number returns a variable's place in List.
func (v *Variables) Number(address ir.Value) int { return v.numbers[address] }

// AssignedIn returns the variables that some regions write, in the order of the first write.
func (v *Variables) AssignedIn(regions ...*ir.Region) (assigned []ir.Value) {
	for _, region := range regions {
		eachAssigned(region, func(address ir.Value) {
			if v.Has(address) && !slices.Contains(assigned, address) {
				assigned = append(assigned, address)
			}
		})
	}
	return assigned
}

// eachAssigned visits each address at which a region may replace a scalar, by a store or by a recipe.
func eachAssigned(region *ir.Region, visit func(address ir.Value)) {
	region.Walk(func(o ir.Op) bool {
		if store, ok := o.(*ir.Store); ok {
			visit(store.Address)
		}
		for _, private := range PrivatesOf(o) {
			visit(private)
			if ir.IsReduction(private) && len(private.Bounds) == 0 {
				visit(private.Var)
			}
		}
		return true
	})
}

// Set is an immutable set of variables, by their numbers. The zero Set is empty.
type Set struct{ bits *big.Int }

var noBits = new(big.Int)

func (s Set) value() *big.Int { return cmp.Or(s.bits, noBits) }

// Has reports whether a variable is in the set.
func (s Set) Has(number int) bool { return s.value().Bit(number) == 1 }

// With returns the set with a variable added.
func (s Set) With(number int) Set { return s.withBit(number, 1) }

// Without returns the set with a variable removed.
func (s Set) Without(number int) Set { return s.withBit(number, 0) }

func (s Set) withBit(number int, bit uint) Set {
	if s.value().Bit(number) == bit {
		return s
	}
	return Set{new(big.Int).SetBit(s.value(), number, bit)}
}

// Union returns the variables that are in either set.
func (s Set) Union(other Set) Set {
	if s == other {
		return s
	}
	return Set{new(big.Int).Or(s.value(), other.value())}
}

// Equal reports whether two sets have the same variables.
func (s Set) Equal(other Set) bool { return s.value().Cmp(other.value()) == 0 }
