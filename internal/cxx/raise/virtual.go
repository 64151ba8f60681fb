package raise

import (
	"strings"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// On a GPU, an object's table of virtual functions and bases, and all that is in it, are the host's.

// isVirtual reports whether a call is of a function that has been loaded from an object's table.
func (f *frame) isVirtual(in *text.Instruction) bool {
	load := f.body.Definitions[in.Callee]
	return load != nil && load.Opcode == text.Load && strings.HasPrefix(load.Operands[0].Value, "%vfn")
}

// callVirtual leaves the call to a CPU.
func (f *frame) callVirtual(pointer ir.Value, c callSite) ir.Value {
	return f.byDevice(c, func() ir.Value {
		f.refuse(&f.Builder, "it is a virtual function")
		if c.resultType == "void" {
			return nil
		}
		return f.zero(f.LLVMType(c.resultType))
	}, func() ir.Value { return f.callHost(pointer, c, true) })
}

// RefuseOnGPU makes what is at a builder's place an error for a GPU, and a stop on sim.
func (u *Unit) RefuseOnGPU(b *ir.Builder, reason string) {
	if kinds := u.Module.Kinds() & gpuKinds; kinds != 0 {
		b.If(ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: kinds}), func() { u.refuse(b, reason) }, nil)
	}
}

func (u *Unit) refuse(b *ir.Builder, reason string) {
	stub := u.Module.AddFunction("accgo.virtual", ir.FunctionOf(ir.Void), ir.DeviceCode)
	stub.SourceName, stub.At = u.File.Text(b.At), b.At
	stub.HostOnly, stub.HostOnlyAt = reason, b.At
	message := u.Module.Text("'" + stub.SourceName + "' cannot run on a GPU: " + reason)
	rt.Stop.Call(b, u.Module, abi.SiteOf(u.Module, b.At), message)
	b.Call(stub)
}

// VirtualBase is what a load from a table gives the offset of.
type VirtualBase struct {
	// Slot is how many bytes before the table's address the offset is kept.
	Slot int64
	// Type is nil if debug information does not tell it.
	Type *ir.Type
}

// virtualBase raises an instruction that adds the offset of a virtual base to an address. It returns nil for any other.
func (f *frame) virtualBase(in *text.Instruction) ir.Value {
	operand, more := in.Operands[len(in.Operands)-1], int64(0)
	if sum := f.body.Definitions[operand.Value]; sum != nil && sum.Opcode == "add" && isVirtualOffset(sum.Operands[0]) {
		// This goes on to a base of that base.
		operand = sum.Operands[0]
		more, _ = ir.AsInt(f.scalar(sum.Operands[1]))
	}
	if !isVirtualOffset(operand) {
		return nil
	}
	step := f.body.Definitions[f.body.Definitions[operand.Value].Operands[0].Value]
	slot, _ := ir.AsInt(f.scalar(step.Operands[1]))
	base, object, offset := VirtualBase{Slot: -slot}, f.scalar(in.Operands[0]), f.scalar(operand)
	hasIt := func(t *ir.Type) bool { return f.VirtualBaseAt(t, base.Slot) != nil }
	if derived := f.find(object, wanted{0, 1, hasIt}); derived != nil {
		base.Type = f.VirtualBaseAt(derived.Type().Elem, base.Slot)
	}
	f.VirtualOffsets[offset] = base
	address := f.Stride(f.Convert(object, ir.PointerTo(ir.Byte)), offset)
	if base.Type != nil {
		address = f.Convert(address, ir.PointerTo(base.Type))
	}
	if more != 0 {
		address = f.moved(address, more)
	}
	return address
}

func isVirtualOffset(operand text.Operand) bool {
	return strings.TrimRight(operand.Value, "0123456789") == "%vbase.offset"
}
