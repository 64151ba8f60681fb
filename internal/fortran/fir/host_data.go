package fir

import "accgo/internal/mlir"

// PrepareHostData gives each variable of a host_data construct a temporary, whose first word is to get the device's
// address. That is a copy of its descriptor, if it has one. The construct's body then takes the variable from there.
//
//	%d = acc.use_device %a
//	acc.host_data %d { use %d }
//
// becomes
//
//	%d = acc.use_device %a, %temporary
//	acc.host_data %d { %e = fir.load %temporary; use %e }
func PrepareHostData(function *mlir.Op) {
	types := NewTypes()
	for _, construct := range function.All("acc.host_data") {
		inside, replacements := &Builder{Location: construct.Location}, map[*mlir.Value]*mlir.Value{}
		for _, operand := range Operands(construct, "data") {
			entry, before := operand.Op, &Builder{Location: construct.Location}
			var temporary *mlir.Value
			temporary, replacements[operand] = makeRoom(before, inside, entry.Operands[0], types)
			entry.Operands = append(entry.Operands, temporary)
			entry.Block.Insert(entry.Index(), before.Ops...)
		}
		construct.ReplaceUses(replacements)
		construct.Entry().Insert(0, inside.Ops...)
	}
}

// DeviceAddressSlot returns the temporary of an acc.use_device.
func DeviceAddressSlot(entry *mlir.Op) *mlir.Value { return entry.Operands[len(entry.Operands)-1] }

func makeRoom(before, inside *Builder, variable *mlir.Value, types *Types) (temporary, onDevice *mlir.Value) {
	t := types.Of(variable)
	if t.Kind != Box && t.Elem.Kind != Box {
		temporary = before.Alloca("i64")
		return temporary, inside.Convert(inside.Load(temporary), variable.Type)
	}
	copying, descriptor := &Builder{Location: before.Location}, variable
	if t.Kind != Box {
		descriptor = copying.Load(variable)
	}
	temporary = before.Alloca(descriptor.Type)
	copying.Store(descriptor, temporary)
	copying.Op("fir.result", nil)
	isPresent := before.Value("fir.is_present", "i1", variable)
	conditional := before.Op("fir.if", []*mlir.Value{isPresent})
	conditional.AddRegion(copying.Block())
	conditional.AddRegion()

	onDevice = temporary
	if t.Kind == Box {
		onDevice = inside.Load(temporary)
	}
	return temporary, inside.Value("arith.select", variable.Type, isPresent, inside.Convert(onDevice, variable.Type), variable)
}
