package llvm

import (
	"cmp"
	"fmt"
	"strings"

	"accgo/internal/ir"
)

func (f *functionPrinter) alloca(o *ir.Alloca) string {
	if o.Bytes != nil {
		panic("no pass has placed a variable-length array")
	}
	name, t := f.fresh("%v"), o.Type().Elem
	fmt.Fprintf(&f.allocas, "  %s = alloca %s, align %d\n", name, memoryType(t), t.Align())
	if o.Variable != nil {
		f.describe(name, o.Variable, "")
	}
	return name
}

func (f *functionPrinter) describe(address string, variable *ir.Variable, expression string) {
	// LLVM cannot emit variables into a unit that has only line tables.
	if f.scopes != nil && strings.Contains(f.scopes.host.nodes[f.scopes.host.unit], "FullDebug") {
		fmt.Fprintf(&f.body, "  #dbg_declare(ptr %s, %s)\n", address, f.scopes.declaration(variable, expression))
	}
}

// describeElsewhere keeps the address of a variable in the frame, since a register would not hold it for long.
func (f *functionPrinter) describeElsewhere(address string, variable *ir.Variable) {
	if f.scopes == nil || f.scopes.optimized {
		f.describe(address, variable, "")
		return
	}
	slot := f.fresh("%v")
	fmt.Fprintf(&f.allocas, "  %s = alloca ptr, align 8\n", slot)
	fmt.Fprintf(&f.body, "  store ptr %s, ptr %s\n", address, slot)
	f.describe(slot, variable, "DW_OP_deref")
}

var orderings = map[ir.Ordering]string{ir.Relaxed: " monotonic", ir.Sequential: " seq_cst"}

// accessSuffix returns what follows the address of a load or store.
func (f *functionPrinter) accessSuffix(access ir.Access, t *ir.Type) string {
	text := fmt.Sprintf("%s, align %d%s", orderings[access.Ordering], cmp.Or(access.Align, t.Align()), f.aliasTag(access, t))
	if access.ReadOnly && f.isGPU {
		text += ", !invariant.load " + f.node("!{}")
	}
	if access.Independent && f.accessGroup != "" {
		text += ", !llvm.access.group " + f.accessGroup
	}
	if access.Streams {
		text += ", !nontemporal " + f.node("!{i32 1}")
	}
	return text
}

func (f *functionPrinter) aliasTag(access ir.Access, t *ir.Type) string {
	if t.AliasClass() == "" || access.MayAlias {
		return ""
	}
	// The root is not clang's, so host code that is inlined here may alias anything.
	node := f.node(`!{!"%s", %s, i64 0}`, t.AliasClass(), f.node(`!{!"accgo"}`))
	return ", !tbaa " + f.node("!{%s, %[1]s, i64 0}", node)
}

func accessPrefix(access ir.Access) string {
	return flag(access.Ordering != ir.NotAtomic, "atomic") + flag(access.Volatile, "volatile")
}

func (f *functionPrinter) load(o *ir.Load) string {
	address := f.typed(o.Address)
	if o.InSharedMemory && f.isGPU {
		address = "ptr addrspace(3) " + f.compute("addrspacecast %s to ptr addrspace(3)", address)
	}
	loaded := f.compute("load %s%s, %s%s", accessPrefix(o.Access), memoryType(o.Type()), address, f.accessSuffix(o.Access, o.Type()))
	if o.Type().Kind == ir.BoolKind {
		return f.compute("trunc i8 %s to i1", loaded)
	}
	return loaded
}

func (f *functionPrinter) store(o *ir.Store) {
	t, value := o.Value.Type(), f.value(o.Value)
	if t.Kind == ir.BoolKind {
		value = f.compute("zext i1 %s to i8", value)
	}
	f.do("store %s%s %s, %s%s", accessPrefix(o.Access), memoryType(t), value, f.typed(o.Address), f.accessSuffix(o.Access, t))
}

// atomicOperation returns the instruction that does an update by itself, and its operand, or "".
func atomicOperation(o *ir.AtomicUpdate) (string, ir.Value) {
	old, uses := ir.Value(o.Body.Params[0]), 0
	o.Body.EachUse(func(_ ir.Op, place *ir.Value) {
		if *place == old {
			uses++
		}
	})
	binary, isBinary := o.Body.Result.(*ir.Binary)
	switch {
	case o.Type().Kind == ir.BoolKind:
	case uses == 0:
		return "xchg", o.Body.Result
	case uses > 1 || !isBinary:
	case binary.Operator == ir.Add || binary.Operator == ir.Sub || binary.Operator == ir.And || binary.Operator == ir.Or || binary.Operator == ir.Xor:
		if name := byType(arithmetic[binary.Operator], o.Type()); binary.X == old {
			return name, binary.Y
		} else if binary.Y == old && binary.Operator != ir.Sub {
			return name, binary.X
		}
	}
	return "", nil
}

func (f *functionPrinter) atomicUpdate(o *ir.AtomicUpdate) string {
	t, address, ordering := o.Type(), f.typed(o.Address), f.ordering(o.Ordering)
	if name, operand := atomicOperation(o); name != "" {
		f.names[o.Body.Params[0]] = "poison"
		f.region(o.Body)
		value := f.value(operand)
		if name == "fsub" && f.isGPU {
			// A GPU can only add.
			name, value = "fadd", f.compute("fneg %s", f.typed(operand))
		}
		return f.compute("atomicrmw %s %s, %s %s%s, align %d", name, address, typeName(t), value, ordering, t.Size())
	}
	// The exchange compares bits, so it works on integers.
	bits, toBits, fromBits := fmt.Sprintf("i%d", 8*t.Size()), "bitcast", "bitcast"
	switch t.Kind {
	case ir.BoolKind:
		toBits, fromBits = "zext", "trunc"
	case ir.PointerKind:
		toBits, fromBits = "ptrtoint", "inttoptr"
	}
	first := f.compute("load atomic %s, %s%s, align %d", bits, address, f.ordering(ir.Relaxed), t.Size())
	before, retry, done, found := f.block, f.fresh("b"), f.fresh("b"), f.fresh("%v")
	again := f.fresh("b")
	f.fallInto(retry)
	expected := f.compute("phi %s [ %s, %%%s ], [ %s, %%%s ]", bits, first, before, found, again)
	old := f.compute("%s %s %s to %s", fromBits, bits, expected, typeName(t))
	f.names[o.Body.Params[0]] = old
	f.region(o.Body)
	wanted := f.compute("%s %s to %s", toBits, f.typed(o.Body.Result), bits)
	f.fallInto(again)
	outcome := f.compute("cmpxchg weak %s, %s %s, %[2]s %[4]s%s monotonic, align %d", address, bits, expected, wanted, ordering, t.Size())
	f.do("%s = extractvalue { %s, i1 } %s, 0", found, bits, outcome)
	f.do("br i1 %s, label %%%s, label %%%s", f.compute("extractvalue { %s, i1 } %s, 1", bits, outcome), done, retry)
	f.start(done)
	return old
}
