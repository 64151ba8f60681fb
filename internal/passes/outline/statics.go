package outline

import (
	"slices"

	"accgo/internal/abi/rt"
	"accgo/internal/device"
	"accgo/internal/ir"
)

// registerStatics tells the runtime of the host's constant tables of pointers. A GPU needs copies of these that hold
// device addresses, and copies of the strings and other constants that they lead to.
func (r *caller) registerStatics(register *ir.Builder) {
	module := r.Module
	if module.Kinds()&(device.Sim|device.Nvidia) == 0 {
		return
	}
	var tables []ir.Value
	for _, global := range module.Globals {
		if global.HasDeviceCopy() && isConstantTable(global.Host.Variable) {
			tables = append(tables, global)
		}
	}
	if len(tables) == 0 {
		return
	}
	list := module.AddTable("accgo.statics", tables...)
	list.ListsStatics = true
	r.CallRuntime(register, rt.RegisterStatics, r.descriptor, list)
}

func isConstantTable(variable *ir.Variable) bool {
	t := variable.Type
	return t.Is(ir.Const) && !t.Is(ir.Volatile) && !variable.IsThreadLocal && holdsPointers(t)
}

func holdsPointers(t *ir.Type) bool {
	t = t.Innermost()
	holds := func(field ir.Field) bool { return holdsPointers(field.Type) }
	return t.IsDataPointer() || t.Kind == ir.RecordKind && slices.ContainsFunc(t.Record.Fields, holds)
}
