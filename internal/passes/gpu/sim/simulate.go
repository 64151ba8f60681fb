// Package sim makes the GPU's code run on the host, for the simulated device.
package sim

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

var coordinates = map[ir.Coordinate]*rt.Function{
	ir.ThreadIndex:  rt.GPUThread,
	ir.ThreadCount:  rt.GPUThreads,
	ir.BlockIndex:   rt.GPUBlock,
	ir.BlockCount:   rt.GPUBlocks,
	ir.SharedMemory: rt.GPUShared,
}

var coordinatesAlong = map[ir.Coordinate]*rt.Function{
	ir.ThreadIndex: rt.GPUThreadAlong,
	ir.ThreadCount: rt.GPUThreadsAlong,
	ir.BlockIndex:  rt.GPUBlockAlong,
	ir.BlockCount:  rt.GPUBlocksAlong,
}

// Simulate has the runtime stand in for a GPU's registers, barriers and shuffles, and gives each kernel a function
// that unpacks its parameters.
//
//	%t = accgo.gpu.thread            %t = cir.call @accgo1_gpu_thread()
//	accgo.gpu.barrier         =>     cir.call @accgo1_gpu_barrier(17)
func Simulate(c *pass.Context) {
	if c.SimAsCPU {
		return
	}
	s := &simulator{Context: c}
	functions := slices.Collect(c.Functions(func(f *ir.Function) bool { return f.Devices == device.Sim }))
	isGuarded := !slices.ContainsFunc(functions, getsHostMemory)
	for _, function := range functions {
		if isGuarded && !function.IsRegion {
			guardAccesses(c, function)
		}
		c.LookUpGlobals(function)
		function.Body.Rewrite(s.replace)
		if function.Kernel != nil {
			record := abi.KernelOf(c.Module, function)
			record.Simulated = addStarter(c.Module, function)
			function.Kernel.Descriptor.Words = abi.Words(record)
		}
	}
}

type simulator struct {
	*pass.Context
	// place numbers the barriers and shuffles. With it the runtime checks that threads meet at the same one.
	place int64
}

func (s *simulator) replace(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.GridValue:
		if axis := slices.Index(ir.Axes[:], o.Axis); axis >= 0 {
			return s.CallRuntime(b, coordinatesAlong[o.Coordinate], ir.Index(int64(axis)))
		}
		return s.CallRuntime(b, coordinates[o.Coordinate])
	case *ir.Barrier:
		barrier := rt.GPUBarrier
		if o.WarpOnly {
			barrier = rt.GPUWarpBarrier
		}
		s.CallRuntime(b, barrier, s.nextPlace())
	case *ir.Exchange:
		return s.CallRuntime(b, rt.GPUShuffle, s.nextPlace(), o.Value, o.Lane)
	default:
		b.Append(o)
	}
	return nil
}

func (s *simulator) nextPlace() ir.Value {
	s.place++
	return ir.Index(s.place)
}

// addStarter adds the function that calls a kernel, given the addresses of its arguments.
func addStarter(module *ir.Module, kernel *ir.Function) *ir.Function {
	starter := module.AddFunction(kernel.Name+".start", ir.FunctionOf(ir.Void, ir.PointerTo(ir.Address)), ir.DeviceCode)
	starter.SourceName = kernel.SourceName
	starter.At = kernel.At
	starter.Devices = kernel.Devices
	b := &ir.Builder{Region: starter.Body, At: kernel.At}
	var args []ir.Value
	for i, t := range kernel.Signature.Params {
		address := b.Load(b.Stride(starter.Body.Params[0], ir.Index(int64(i))))
		args = append(args, b.Load(b.Convert(address, ir.PointerTo(t))))
	}
	b.Call(kernel, args...)
	return starter
}
