package fir

import (
	"slices"

	"accgo/internal/mlir"
)

// The forms that flang gives to loops, temporaries and variables.

// CounterStore returns the store that gives a fir.do_loop's variable its value, or nil if the loop is not the user's.
func CounterStore(loop *mlir.Op) *mlir.Op {
	if !loop.Is("fir.do_loop") || len(loop.Entry().Arguments) != 2 || loop.Has("unordered") {
		return nil
	}
	store, yielded := loop.Entry().Ops[0], loop.Entry().Terminator().Operands
	next := yielded[len(yielded)-1].Op
	if !store.Is("fir.store") || store.Operands[0] != loop.Entry().Arguments[1] || !next.Is("arith.addi") {
		return nil
	}
	if current := next.Operands[0].Op; current.Is("fir.load") && current.Operands[0] == store.Operands[1] {
		return store
	}
	return nil
}

// IsOnStack reports whether some memory is a temporary that is freed in the block that allocates it.
func IsOnStack(allocation *mlir.Op) bool {
	if !allocation.Is("fir.allocmem") || allocation.Has("fir.must_be_heap") {
		return false
	}
	return slices.ContainsFunc(allocation.Block.Ops, func(o *mlir.Op) bool {
		return o.Is("fir.freemem") && RootOf(o.Operands[0]).Op == allocation
	})
}

// IsAssociatedWithPointer reports whether a name is that of an associate construct, for a pointer's target or for what
// a select type construct has narrowed.
func IsAssociatedWithPointer(declare *mlir.Op) bool {
	isOwn := declare.Has("dummy_arg_no") || HasAttribute(declare, "host_assoc")
	return !isOwn && !RootOf(declare.Result()).Op.Is("fir.alloca", "fir.allocmem")
}

// IsOnlyTested reports whether an integer is only compared with 0.
func IsOnlyTested(v *mlir.Value, users map[*mlir.Value][]*mlir.Op) bool {
	return !slices.ContainsFunc(users[v], func(user *mlir.Op) bool {
		if !user.Is("arith.cmpi") {
			return true
		}
		n, isConstant := Constant(user.Operands[1])
		return !isConstant || n != 0
	})
}

// DeclarationFrom returns the fir.declare that an internal procedure makes of a host's variable, or nil.
func DeclarationFrom(v *mlir.Value, users map[*mlir.Value][]*mlir.Op) *mlir.Op {
	for _, user := range users[v] {
		if user.Is("fir.declare") {
			return user
		}
		isStep := user.Is("fir.box_addr", "fir.convert", "fir.unboxchar", "arith.select")
		if isStep && DeclarationFrom(user.Result(), users) != nil {
			return DeclarationFrom(user.Result(), users)
		}
	}
	return nil
}
