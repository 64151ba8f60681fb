package simd

import (
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

func (e *emitter) callHost(h canonical.HostPart, parts []ir.Value) ir.Value {
	x, y := e.Complex(parts[0], parts[1]), e.Complex(parts[2], parts[3])
	result := e.Temporary(x.Type())
	e.Call(h.Thunk, result, e.Slot(x), e.Slot(y))
	re, im := e.Parts(e.Load(result))
	if h.Imaginary {
		return im
	}
	return re
}
