package fir

import (
	"slices"

	"accgo/internal/mlir"
)

// What a procedure does with a scalar or a descriptor that it is given by address. Programs often leave INTENT out, or
// count on an INTENT(OUT) argument keeping its value, so these go by the code.

// dummyOf returns the value by which a procedure names an argument. It is nil if the procedure is, or has to be, given
// the argument itself and not a copy.
func dummyOf(function *mlir.Op, index int, users map[*mlir.Value][]*mlir.Op) *mlir.Value {
	if function == nil || index >= len(function.Entry().Arguments) {
		return nil
	}
	own := users[function.Entry().Arguments[index]]
	if len(own) != 1 || !own[0].Is("fir.declare") {
		return nil
	}
	for _, attribute := range []string{"target", "volatile", "asynchronous"} {
		if HasAttribute(own[0], attribute) {
			return nil
		}
	}
	return own[0].Result()
}

// OnlyReads reports whether a procedure, which may be nil, leaves an argument as it is.
func OnlyReads(function *mlir.Op, index int, users map[*mlir.Value][]*mlir.Op) bool {
	dummy := dummyOf(function, index, users)
	if dummy == nil {
		return false
	}
	mayWrite := func(user *mlir.Op) bool {
		return user.Is(Atomics...) || !user.Is("fir.load", "fir.is_present") && !HasAttribute(dummy.Op, "intent_in")
	}
	return !slices.ContainsFunc(users[dummy], mayWrite)
}

// AssignsFirst reports whether a procedure, which may be nil, always sets an argument before it reads it.
func AssignsFirst(function *mlir.Op, index int, users map[*mlir.Value][]*mlir.Op) bool {
	dummy := dummyOf(function, index, users)
	return dummy != nil && fateFrom(function.Entry(), 0, dummy).IsAssigned
}

// IsAssignedBeside reports whether the iteration that makes a call also assigns a variable by its name. No other
// iteration can then have a use for that variable.
func IsAssignedBeside(call *mlir.Op, variable *mlir.Value, users map[*mlir.Value][]*mlir.Op) bool {
	loop := call.Enclosing("acc.loop", "acc.kernels")
	return loop != nil && slices.ContainsFunc(users[variable], func(user *mlir.Op) bool {
		return (user.Is("fir.store") && user.Operands[1] == variable || user.Is(Do)) && loop.Holds(user)
	})
}
