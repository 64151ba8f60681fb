package llvm

import (
	"cmp"
	"fmt"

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

// accessSuffix returns what follows the address of a load or store.
func (f *functionPrinter) accessSuffix(access ir.Access, t *ir.Type) string {
	align := cmp.Or(access.Align, t.Align())
	suffix := fmt.Sprintf("%s, align %d%s", orderings[access.Ordering], align, f.aliasTag(access, t))
	if access.ReadOnly && f.isGPU {
		suffix += ", !invariant.load " + f.node("!{}")
	}
	if access.Independent && f.accessGroup != "" {
		suffix += ", !llvm.access.group " + f.accessGroup
	}
	if access.Streams {
		suffix += ", !nontemporal " + f.node("!{i32 1}")
	}
	return suffix
}

// aliasTag returns the attachment for type-based alias analysis, or "".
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
	suffix := f.accessSuffix(o.Access, o.Type())
	loaded := f.compute("load %s%s, %s%s", accessPrefix(o.Access), memoryType(o.Type()), address, suffix)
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
	suffix := f.accessSuffix(o.Access, t)
	f.do("store %s%s %s, %s%s", accessPrefix(o.Access), memoryType(t), value, f.typed(o.Address), suffix)
}
