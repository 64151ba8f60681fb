package gpu

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/ir"
)

// mostParameterBytes is what every driver allows a kernel, less room for the address of the spilled values.
const mostParameterBytes = 4096 - 16

// spillParameters sends the host's values that do not fit among a kernel's parameters through device memory.
//
//	launch { ... %x ... }     =>     %w = workspace_copy({%x, ...})
//	                                 launch { %x = cir.load %w ... }
//	                                 workspace_release(%w)
func (l *launch) spillParameters(kernel *ir.Function) {
	spilled := excessValues(kernel.Body.Free())
	if len(spilled) == 0 {
		return
	}
	layout := abi.LayOut(spilled)
	memory := l.CallRuntime(l.planned, rt.WorkspaceCopy, abi.Pack(l.planned, spilled...), ir.Index(layout.Size))
	l.CallRuntime(l.after, rt.WorkspaceRelease, memory)

	start := ir.NewBuilder(kernel.At)
	loaded := map[ir.Value]ir.Value{}
	for i, v := range spilled {
		address := start.Offset(memory, ir.Index(layout.Offsets[i]), v.Type())
		loaded[v] = ir.Emit(start, v.Type(), &ir.Load{Address: address, Access: ir.Access{ReadOnly: true}})
	}
	kernel.Body.Replace(loaded)
	kernel.Body.Prepend(start.Region.Ops...)
}

// excessValues chooses what is not to be a parameter. Pointers are the last to go, since LLVM knows that only those
// among the parameters lead to global memory.
func excessValues(values []ir.Value) (excess []ir.Value) {
	isPointer := func(v ir.Value) bool { return v.Type().Kind == ir.PointerKind }
	isNumber := func(v ir.Value) bool { return !isPointer(v) }
	pointers := slices.DeleteFunc(slices.Clone(values), isNumber)
	numbers := slices.DeleteFunc(slices.Clone(values), isPointer)
	var bytes int64
	for _, v := range slices.Concat(pointers, numbers) {
		// This allows for the most padding that the value can need.
		bytes += v.Type().Size() + v.Type().Align() - 1
		if bytes > mostParameterBytes {
			excess = append(excess, v)
		}
	}
	return excess
}
