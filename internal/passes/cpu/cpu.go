// Package cpu maps device code to a CPU: gangs to threads, and loops to SIMD lanes.
package cpu

import (
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// EachFunction makes a pass of one that works on each function that runs on a CPU.
func EachFunction(run func(*pass.Context, *ir.Function)) func(*pass.Context) {
	return func(c *pass.Context) {
		for function := range c.Functions(func(f *ir.Function) bool { return f.Devices&^c.GPUKinds() != 0 }) {
			run(c, function)
		}
	}
}
