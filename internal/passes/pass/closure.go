package pass

import (
	"accgo/internal/abi"
	"accgo/internal/ir"
)

// CloseOver makes a function's body take its free values from the block that is its first parameter, and returns them.
func CloseOver(function *ir.Function) []ir.Value {
	body := function.Body
	// Bounds are not data, so the function makes its own.
	var bounds []ir.Op
	copies := map[ir.Value]ir.Value{}
	for _, v := range body.Free() {
		if o, ok := v.(*ir.Bounds); ok {
			bounds = append(bounds, ir.CloneOp(o, copies))
		}
	}
	body.Replace(copies)
	body.Ops = append(bounds, body.Ops...)

	values := body.Free()
	b := ir.NewBuilder(function.At)
	loads := map[ir.Value]ir.Value{}
	for i, offset := range abi.LayOut(values).Offsets {
		loads[values[i]] = b.Load(b.Offset(body.Params[0], ir.Index(offset), values[i].Type()))
	}
	body.Replace(loads)
	body.Ops = append(b.Region.Ops, body.Ops...)
	return values
}
