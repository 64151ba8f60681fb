package llvm

import (
	"cmp"
	"fmt"

	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// sharedMemory is the array, in address space 3, whose size a launch gives.
const sharedMemory = "@accgo1_shared"

// PrintForGPU returns a module of kernels and routines for LLVM's NVPTX target.
func PrintForGPU(module *ir.Module) string {
	// Until LLVM has seen otherwise, any function may hold a barrier.
	p := newModulePrinter(module, &hostModule{Module: &text.Module{}}, text.Attributes{"convergent", "nounwind"})
	p.isGPU = true
	fmt.Fprintln(&p.out, `target triple = "nvptx64-nvidia-cuda"`)
	fmt.Fprintln(&p.out, sharedMemory, "= external addrspace(3) global [0 x i8], align 64")
	return p.print()
}

var gridRegisters = map[ir.Coordinate]string{
	ir.ThreadIndex: "tid", ir.ThreadCount: "ntid", ir.BlockIndex: "ctaid", ir.BlockCount: "nctaid",
}

// gpuInstruction writes an op of a kernel, and returns its result.
func (f *functionPrinter) gpuInstruction(o ir.Op) string {
	const wholeWarp = "i32 -1"
	switch o := o.(type) {
	case *ir.GridValue:
		if o.Coordinate == ir.SharedMemory {
			return "addrspacecast (ptr addrspace(3) " + sharedMemory + " to ptr)"
		}
		symbol := "@llvm.nvvm.read.ptx.sreg." + gridRegisters[o.Coordinate] + "." + string(cmp.Or(o.Axis, ir.AxisX))
		f.declare("i32", symbol, "")
		return f.compute("zext i32 %s to i64", f.compute("call i32 %s()", symbol))
	case *ir.Barrier:
		if o.WarpOnly {
			f.callIntrinsic("nvvm.bar.warp.sync", wholeWarp)
		} else {
			f.callIntrinsic("nvvm.barrier0")
		}
	case *ir.Exchange:
		const symbol = "@llvm.nvvm.shfl.sync.idx.i32"
		f.declare("i32", symbol, "i32, i32, i32, i32")
		return f.compute("call i32 %s(%s, %s, %s, i32 31)", symbol, wholeWarp, f.typed(o.Value), f.typed(o.Lane))
	}
	return ""
}

// deviceVariable defines memory that the runtime may fill, and that modules of one name share.
func (p *modulePrinter) deviceVariable(g *ir.Global) {
	if g.Words != nil {
		p.table(g, "weak externally_initialized global")
		return
	}
	fmt.Fprintf(&p.out, "%s = weak externally_initialized global [%d x i8] zeroinitializer, align 8\n",
		p.symbols[g], g.Elem.Size())
}
