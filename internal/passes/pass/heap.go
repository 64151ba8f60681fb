package pass

import (
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// HeapChange is what a call does to the device's heap. Either block may be ir.Null.
type HeapChange struct{ Freed, Allocated, Size ir.Value }

// HeapChangeOf returns false for an op that neither allocates nor frees. b builds the size.
func HeapChangeOf(b *ir.Builder, o ir.Op) (change HeapChange, ok bool) {
	call, isCall := o.(*ir.Call)
	if !isCall {
		return change, false
	}
	change = HeapChange{Freed: ir.Null, Allocated: call, Size: ir.Index(0)}
	switch name, args := flow.HostFunctionOf(call.Callee), call.Args; {
	case name == "malloc" && len(args) == 1, name == "aligned_alloc" && len(args) == 2,
		rt.SharedAllocate.IsCalledBy(call):
		change.Size = args[len(args)-1]
	case name == "calloc" && len(args) == 2:
		change.Size = b.Binary(ir.Mul, b.Convert(args[0], ir.Long), b.Convert(args[1], ir.Long))
	case name == "realloc" && len(args) == 2:
		change.Freed, change.Size = args[0], args[1]
	case name == "free" && len(args) == 1, rt.SharedRelease.IsCalledBy(call):
		change.Freed, change.Allocated = args[0], ir.Null
	default:
		return change, false
	}
	return change, true
}
