package outline

import (
	"cmp"

	"accgo/internal/analysis/flow"
	"accgo/internal/device"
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
	if c.Module.Kinds()&c.GPUKinds()&device.Sim != 0 {
		for body := range c.DeviceBodies() {
			nameAccesses(body, c.SpellerOf(body))
		}
	}
}

// nameAccesses keeps the names that sim gives when an access leaves the device's memory.
func nameAccesses(body *ir.Region, speller *pass.Speller) {
	name := func(address ir.Value) string {
		root := flow.Root(address)
		if flow.IsLocal(root) {
			return ""
		}
		return cmp.Or(speller.MemberOfObject(address), pass.ObjectName(root), speller.Value(root))
	}
	for _, o := range ir.All[ir.Op](body) {
		switch o := o.(type) {
		case *ir.Load:
			o.Through = name(o.Address)
		case *ir.Store:
			o.Through = name(o.Address)
		case *ir.AtomicUpdate:
			o.Through = name(o.Address)
		case *ir.Fill:
			o.Through = name(o.Address)
		case *ir.Copy:
			o.ToName, o.FromName = name(o.To), name(o.From)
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
