package fir

import (
	"maps"
	"slices"

	"accgo/internal/mlir"
)

// PassedProcedures returns those that a module defines and makes arguments, targets of pointers or bindings.
func PassedProcedures(module *mlir.Op, symbols map[string]*mlir.Op) []string {
	passed := map[string]bool{}
	for _, box := range module.All("fir.emboxproc") {
		source := Unconverted(box.Operands[0]).Op
		if !source.Is("fir.address_of") {
			continue
		}
		if symbol := source.Get("symbol").Text(); symbols[symbol].Entry() != nil {
			passed[symbol] = true
		}
	}
	return slices.Sorted(maps.Keys(passed))
}

// BindingOffset returns where a type's table of bindings has the address that a fir.dispatch calls. An extended type's
// table starts as its parent's does.
func BindingOffset(typeInfo, dispatch *mlir.Op) (offset int64) {
	for i, entry := range typeInfo.All("fir.dt_entry") {
		if entry.Get("method") == dispatch.Get("method") {
			offset = int64(i) * bindingBytes
		}
	}
	return offset
}

// IsBoxed reports whether a procedure's address is made an argument or the target of a pointer, and not only called.
func IsBoxed(address *mlir.Value, users map[*mlir.Value][]*mlir.Op) bool {
	return slices.ContainsFunc(users[address], func(user *mlir.Op) bool {
		return user.Is("fir.emboxproc") || user.Is("fir.convert") && IsBoxed(user.Result(), users)
	})
}
