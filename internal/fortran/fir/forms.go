package fir

import (
	"fmt"
	"slices"
	"strings"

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

// PurposeOf says what a loop that flang has made is for, and returns an op that has the location of its statement.
// Flang gives the loops of WHERE the location of the statement before.
func PurposeOf(loop *mlir.Op) (purpose string, statement *mlir.Op) {
	purpose, statement = workOf(loop)
	alike := slices.DeleteFunc(slices.Clone(loop.Block.Ops), func(other *mlir.Op) bool {
		if !other.Is(countedLoops...) || other.Location != loop.Location {
			return true
		}
		work, own := workOf(other)
		return work != purpose || own.Location != statement.Location
	})
	if len(alike) > 1 {
		purpose += fmt.Sprintf(" (%d of %d)", slices.Index(alike, loop)+1, len(alike))
	}
	if outer := loop.Parent(); outer.Is(countedLoops...) && CounterStore(outer) == nil {
		purpose += ", inner loop"
	}
	return purpose, statement
}

var countedLoops = []string{"fir.do_loop", "fir.iterate_while"}

func workOf(loop *mlir.Op) (purpose string, statement *mlir.Op) {
	stores := loop.All("fir.store")
	purpose, statement = "assigning an array", loop
	if len(stores) > 0 {
		statement = stores[len(stores)-1]
	}
	switch {
	case len(loop.Results) > 0:
		purpose = "reducing an array"
	case len(stores) > 0 && isUnnamed(RootOf(statement.Operands[1]).Op):
		purpose = "filling a temporary array"
	}
	return purpose, statement
}

func isUnnamed(o *mlir.Op) bool { return IsTemporary(o) || o.Is("fir.allocmem") }

// ContinuesOuter reports whether a loop only carries on the values of the one around it, as those of a sum over
// several dimensions do.
func ContinuesOuter(loop *mlir.Op, users map[*mlir.Value][]*mlir.Op) bool {
	outer := loop.Parent()
	if !loop.Is("fir.do_loop") || !outer.Is("fir.do_loop") || len(loop.Results) == 0 || CounterStore(loop) != nil {
		return false
	}
	carried := outer.Entry().Arguments[1:]
	hasOtherUses := func(v *mlir.Value) bool { return len(users[v]) != 1 }
	return slices.Equal(Operands(loop, "initial"), carried) && !slices.ContainsFunc(carried, hasOtherUses) &&
		slices.Equal(outer.Entry().Terminator().Operands, loop.Results)
}

// ConstantName returns the user's name for a global. Flang makes a copy with no name of each constant array that an
// expression uses, so that goes by a parameter with the same value, if there is only one.
func ConstantName(global *mlir.Op) string {
	if !strings.HasPrefix(SymbolOf(global), "_QQro") {
		return SourceName(SymbolOf(global))
	}
	var names []string
	for _, other := range global.Block.Ops {
		isSame := other.Has("constant") && other.Has("initVal") && other.Get("initVal") == global.Get("initVal")
		if isSame && !strings.HasPrefix(SymbolOf(other), "_QQ") {
			names = append(names, SourceName(SymbolOf(other)))
		}
	}
	if len(slices.Compact(names)) != 1 {
		return "a constant array"
	}
	return names[0]
}
