package outline

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// MarkOrigins notes which of the host's variables each access goes through, before outlining hides it:
//
//	%a = accgo.deviceptr_of %host {name = "a"}
//	%x = cir.load %a
//
// becomes
//
//	%a = accgo.deviceptr_of %host {name = "a"}
//	%x = cir.load %a {origin = "a"}
func MarkOrigins(c *pass.Context) {
	for k := range c.Constructs() {
		for _, load := range ir.All[*ir.Load](k.Body) {
			load.Origin = originOf(load.Address)
		}
		for _, store := range ir.All[*ir.Store](k.Body) {
			store.Origin = originOf(store.Address)
		}
	}
}

// originOf returns the pointer that an address is computed from, if that stands for a variable of the host.
func originOf(address ir.Value) *ir.DevicePointer {
	if origin, ok := flow.Root(address).(*ir.DevicePointer); ok && origin.Variable != nil {
		return origin
	}
	return nil
}
