package passes

import (
	"accgo/internal/device"
	"accgo/internal/ir"
)

// simulate makes the GPU's code for sim run on the host: the runtime stands in for registers and
// barriers, and each kernel gets a function that unpacks its parameters.
func (c *context) simulate() {
	if c.SimAsCPU {
		return
	}
	place := int64(0)
	starters := map[ir.Value]ir.Value{}
	for _, function := range c.module.Functions {
		if function.Devices != device.Sim || function.Body == nil {
			continue
		}
		c.lookUpGlobals(function)
		function.Body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
			switch place++; o := o.(type) {
			case *ir.GridValue:
				return c.callRuntime(b, "gpu_"+string(o.Coordinate))
			case *ir.Barrier:
				c.callRuntime(b, map[bool]string{false: "gpu_barrier", true: "gpu_warp_barrier"}[o.WarpOnly], ir.Index(place))
			case *ir.Exchange:
				return c.callRuntime(b, "gpu_shuffle", ir.Index(place), o.Value, o.Lane)
			default:
				b.Append(o)
			}
			return nil
		})
		if function.IsKernel {
			starters[function] = c.starter(function)
		}
	}
	for _, global := range c.module.Globals {
		for i, word := range global.Words {
			if starters[word] != nil {
				global.Words[i] = starters[word]
			}
		}
	}
}

func (c *context) starter(kernel *ir.Function) *ir.Function {
	starter := c.module.AddFunction(kernel.Name+".start", ir.FunctionOf(ir.Void, ir.PointerTo(ir.Address)), ir.DeviceCode)
	starter.SourceName, starter.At, starter.Devices = kernel.SourceName, kernel.At, kernel.Devices
	b := &ir.Builder{Region: starter.Body, At: kernel.At}
	var args []ir.Value
	for i, t := range kernel.Signature.Params {
		args = append(args, b.Load(b.Convert(b.Load(b.Stride(starter.Body.Params[0], ir.Index(int64(i)))), ir.PointerTo(t))))
	}
	b.Call(kernel, args...)
	return starter
}
