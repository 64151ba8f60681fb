package simd

import (
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

func (c *code) hostPartOf(o ir.Op) (h canonical.HostPart, ok bool) {
	if intrinsic, isIntrinsic := o.(*ir.Intrinsic); isIntrinsic {
		h, ok = c.hostParts[intrinsic.Name]
	}
	return h, ok
}

// isRare reports whether an op is a call of the host that few iterations will reach.
func (c *code) isRare(o ir.Op) bool {
	h, ok := c.hostPartOf(o)
	return ok && h.IsRare()
}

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
