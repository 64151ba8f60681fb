package sim

import (
	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

var coordinates = map[ir.Coordinate]*rt.Function{
	ir.ThreadIndex: rt.GPUThread, ir.ThreadCount: rt.GPUThreads, ir.BlockIndex: rt.GPUBlock, ir.BlockCount: rt.GPUBlocks,
	ir.SharedMemory: rt.GPUShared,
}

// Simulate makes the GPU's code for sim run on the host: the runtime stands in for registers and
// barriers, and each kernel gets a function that unpacks its parameters.
func Simulate(c *pass.Context) {
	if c.SimAsCPU {
		return
	}
	place := int64(0)
	for _, function := range c.Module.Functions {
		if function.Devices != device.Sim || function.Body == nil {
			continue
		}
		c.LookUpGlobals(function)
		function.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
			switch place++; o := o.(type) {
			case *ir.GridValue:
				return c.CallRuntime(b, coordinates[o.Coordinate])
			case *ir.Barrier:
				c.CallRuntime(b, map[bool]*rt.Function{false: rt.GPUBarrier, true: rt.GPUWarpBarrier}[o.WarpOnly], ir.Index(place))
			case *ir.Exchange:
				return c.CallRuntime(b, rt.GPUShuffle, ir.Index(place), o.Value, o.Lane)
			default:
				b.Append(o)
			}
			return nil
		})
		if function.Kernel != nil {
			record := abi.KernelOf(c.Module, function)
			record.Simulated = starter(c, function)
			function.Kernel.Descriptor.Words = abi.Words(record)
		}
	}
}

func starter(c *pass.Context, kernel *ir.Function) *ir.Function {
	starter := c.Module.AddFunction(kernel.Name+".start", ir.FunctionOf(ir.Void, ir.PointerTo(ir.Address)), ir.DeviceCode)
	starter.SourceName, starter.At, starter.Devices = kernel.SourceName, kernel.At, kernel.Devices
	b := &ir.Builder{Region: starter.Body, At: kernel.At}
	var args []ir.Value
	for i, t := range kernel.Signature.Params {
		args = append(args, b.Load(b.Convert(b.Load(b.Stride(starter.Body.Params[0], ir.Index(int64(i)))), ir.PointerTo(t))))
	}
	b.Call(kernel, args...)
	return starter
}
