package prepared

import (
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// instructions lists the intrinsics that LLVM has exact vector code for.
var instructions = strings.Fields(`fneg fabs sqrt fmax fmin fmuladd fma copysign floor ceil trunc
	rint nearbyint round ctpop ctlz cttz bswap bitreverse fshl fshr`)

// IsInstruction reports whether an intrinsic is one of those.
func IsInstruction(o *ir.Intrinsic) bool { return slices.Contains(instructions, o.Name) }

// HostPartOf returns what an op stands for, if it is a part of a call of the host.
func (c *Code) HostPartOf(o ir.Op) (h canonical.HostPart, ok bool) {
	if intrinsic, isIntrinsic := o.(*ir.Intrinsic); isIntrinsic {
		h, ok = c.hostParts[intrinsic.Name]
	}
	return h, ok
}

// IsRare reports whether an op is a call of the host that few iterations will reach.
func (c *Code) IsRare(o ir.Op) bool {
	h, ok := c.HostPartOf(o)
	return ok && h.IsRare()
}
