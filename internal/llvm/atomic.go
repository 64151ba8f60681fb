package llvm

import (
	"fmt"
	"slices"

	"accgo/internal/ir"
)

var orderings = map[ir.Ordering]string{ir.Relaxed: " monotonic", ir.Sequential: " seq_cst"}

// ordering spells how atomic an access is. A GPU's atomics need not reach the host.
func (f *functionPrinter) ordering(ordering ir.Ordering) string {
	if f.isGPU && ordering != ir.NotAtomic {
		return ` syncscope("device")` + orderings[ordering]
	}
	return orderings[ordering]
}

// atomicUpdate writes an atomicrmw where one does the update, and else a loop. It returns the old value.
func (f *functionPrinter) atomicUpdate(o *ir.AtomicUpdate) string {
	operation, operand := atomicOperation(o)
	if operation == "" {
		return f.compareExchangeLoop(o)
	}
	// The body is written for the sake of the operand. What it computes from the old value is dead.
	f.names[o.Body.Params[0]] = "poison"
	f.region(o.Body)
	value := f.value(operand)
	if operation == "fsub" && f.isGPU {
		// A GPU can only add.
		operation = "fadd"
		value = f.compute("fneg %s", f.typed(operand))
	}
	return f.compute("atomicrmw %s %s, %s %s%s, align %d",
		operation, f.typed(o.Address), typeOf(o), value, f.ordering(o.Ordering), o.Type().Size())
}

// atomicOperators is those that atomicrmw has.
var atomicOperators = []ir.Operator{ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor}

// atomicOperation returns the operation and the operand of an atomicrmw that does an update, or "".
func atomicOperation(o *ir.AtomicUpdate) (operation string, operand ir.Value) {
	if o.Type().Kind == ir.BoolKind {
		return "", nil
	}
	old := ir.Value(o.Body.Params[0])
	uses := 0
	o.Body.EachUse(func(_ ir.Op, place *ir.Value) {
		if *place == old {
			uses++
		}
	})
	if uses == 0 {
		return "xchg", o.Body.Result
	}
	binary, isBinary := o.Body.Result.(*ir.Binary)
	if uses > 1 || !isBinary || !slices.Contains(atomicOperators, binary.Operator) {
		return "", nil
	}
	switch operation := arithmetic[binary.Operator].of(o.Type()); {
	case binary.X == old:
		return operation, binary.Y
	case binary.Y == old && binary.Operator != ir.Sub:
		return operation, binary.X
	}
	return "", nil
}

// compareExchangeLoop repeats an update until no other thread has come between its read and its write.
// cmpxchg compares bits, so the loop works on integers.
func (f *functionPrinter) compareExchangeLoop(o *ir.AtomicUpdate) string {
	address, size := f.typed(o.Address), o.Type().Size()
	bits := fmt.Sprintf("i%d", 8*size)
	toBits, fromBits := bitConversions(o.Type())
	first := f.compute("load atomic %s, %s%s, align %d", bits, address, f.ordering(ir.Relaxed), size)
	before := f.block
	retry, done := f.fresh("b"), f.fresh("b")
	found := f.fresh("%v")
	exchange := f.fresh("b")

	f.fallInto(retry)
	expected := f.compute("phi %s [ %s, %%%s ], [ %s, %%%s ]", bits, first, before, found, exchange)
	old := f.compute("%s %s %s to %s", fromBits, bits, expected, typeOf(o))
	f.names[o.Body.Params[0]] = old
	f.region(o.Body)
	wanted := f.compute("%s %s to %s", toBits, f.typed(o.Body.Result), bits)

	f.fallInto(exchange)
	outcome := f.compute("cmpxchg weak %s, %s %s, %s %s%s monotonic, align %d",
		address, bits, expected, bits, wanted, f.ordering(o.Ordering), size)
	f.do("%s = extractvalue { %s, i1 } %s, 0", found, bits, outcome)
	succeeded := f.compute("extractvalue { %s, i1 } %s, 1", bits, outcome)
	f.do("br i1 %s, label %%%s, label %%%s", succeeded, done, retry)
	f.start(done)
	return old
}

// bitConversions returns the opcodes that take a scalar to an integer of its size, and back.
func bitConversions(t *ir.Type) (toBits, fromBits string) {
	switch t.Kind {
	case ir.BoolKind:
		return "zext", "trunc"
	case ir.PointerKind:
		return "ptrtoint", "inttoptr"
	}
	return "bitcast", "bitcast"
}
