package nvptx

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/device"
	"accgo/internal/ir"
)

// addTargets adds the routines that pointers may stand for, and the table in which the device library looks for them.
// It must be the first to give out slots for addresses.
func (x *imageBuilder) addTargets() {
	targets := x.Targets(device.Nvidia)
	if len(targets) == 0 {
		return
	}
	for _, target := range targets {
		x.variables = append(x.variables, target.TargetOf)
	}
	words := slices.Concat([]ir.Value{ir.Null, ir.Index(int64(len(targets))), x.addresses}, ir.Values(targets))
	x.add(&ir.Global{
		Name: x.image.Name + "_targets", Elem: ir.ArrayOf(ir.Long, int64(len(words))), Words: words,
		IsDeviceVariable: true,
	})
	x.image.Flags |= abi.HasTargets
}
