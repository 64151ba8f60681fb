package prepared

import "accgo/internal/ir"

// Loop is an independent loop, with what its recipes and its surroundings say about it.
type Loop struct {
	*ir.Loop
	Scope *Scope
	// Private holds the addresses of objects that each iteration may have its own copy of.
	Private []ir.Value
	// Reductions gives the operator for the address of each scalar that the iterations combine into.
	Reductions []Reduction
	// ReducedArrays holds the addresses that lead to the other variables of reductions, which the lanes share.
	ReducedArrays []ir.Value
	// KeepsOrder says that only the last dimension may get the lanes.
	KeepsOrder bool
	// IsLean says that the file has so much code that a short body is built only once too.
	IsLean bool
	// Gain tells how many times faster a loop inside would run with the lanes for itself.
	Gain func(*ir.Loop) float64
}

// Reduction is a scalar that a loop combines values into.
type Reduction struct {
	Address  ir.Value
	Operator ir.Operator
}
