package cpu

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// ConstantTables has code that shares the host's memory read a constant global by its name, and not through the pointer
// that its launch is given. LLVM then knows the values, such as the offsets and weights of a stencil.
//
//	%weights = cir.load %arguments              =>    %w = cir.load @weights[2]
//	%w = cir.load %weights[2] {origin = "weights"}
func ConstantTables(c *pass.Context, function *ir.Function) {
	if function.Devices&^device.Shared != 0 {
		return
	}
	globals := map[ir.Value]ir.Value{}
	for _, load := range ir.All[*ir.Load](function.Body) {
		pointer, table := flow.Root(load.Address), constantGlobalOf(c.Module, load.Origin)
		if table != nil && ir.Is[*ir.Load](pointer) && ir.Same(pointer.Type(), table.Type()) {
			globals[pointer] = table
		}
	}
	function.Body.Replace(globals)
}

// constantGlobalOf returns the constant that a construct's operand is the address of, or nil.
func constantGlobalOf(module *ir.Module, origin *ir.DevicePointer) *ir.Global {
	if origin == nil || !origin.IsObject || !origin.Variable.Type.Is(ir.Const) || origin.Variable.IsThreadLocal {
		return nil
	}
	for _, global := range module.Globals {
		if global.Host != nil && global.Host.Variable == origin.Variable {
			return global
		}
	}
	return nil
}
