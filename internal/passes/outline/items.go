package outline

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

var clauseFlags = map[ir.Clause]int64{
	ir.CopyClause: abi.To | abi.From, ir.ReductionCopy: abi.To | abi.From, ir.CopyIn: abi.To, ir.CopyOut: abi.From,
	ir.Present: abi.Present, ir.NoCreate: abi.NoCreate, ir.Attach: abi.Attach, ir.Detach: abi.Attach,
	ir.UpdateDevice: abi.To | abi.Present, ir.UpdateHost: abi.From | abi.Present,
	ir.DeviceResident: abi.Resident, ir.Link: abi.Link, ir.Snapshot: abi.Private | abi.To,
}

var modifierFlags = map[ir.Modifiers]int64{
	ir.Zero: abi.Zero, ir.Always: abi.Always, ir.AlwaysIn: abi.AlwaysTo, ir.AlwaysOut: abi.AlwaysFrom,
	ir.Inferred: abi.Inferred, ir.UnlessPresent: abi.UnlessPresent, ir.Dereferenced: abi.Present,
	ir.Uncertain: abi.Uncertain,
}

func itemFlags(entry *ir.DataEntry) int64 {
	flags := clauseFlags[entry.Clause] | abi.FlagIf(entry.Structured, abi.Hold) | abi.FlagIf(entry.Implicit, abi.Implicit)
	for modifier, flag := range modifierFlags {
		flags |= abi.FlagIf(entry.Modifiers.Has(modifier), flag)
	}
	element := entry.Element()
	if len(entry.Bounds) == 0 && element.IsDataPointer() && flags&abi.Attach == 0 {
		flags |= abi.Pointer
	}
	switch {
	case !element.Is(ir.Const) || !entry.Structured || flags&abi.From == 0:
	case !entry.GoesThroughPointer():
		flags &^= abi.From
	case entry.Implicit:
		// The target may be in read-only memory, or be written through a cast.
		flags |= abi.IfChanged
	}
	return flags
}

// item returns the words of an accgo_item.
func (r *caller) item(b *ir.Builder, entry *ir.DataEntry, flags int64) []ir.Value {
	var dimensions []ir.Value
	t := entry.Var.Type().Elem
	for i, bounds := range slices.Backward(entry.Bounds) {
		length := ir.Index(t.Len)
		switch {
		case t.Kind == ir.PointerKind:
			length = ir.Index(abi.ThroughPointer)
		case t.Len == ir.VariableLength:
			length = b.Part(bounds, ir.ArrayLength)
		case t.Len <= 1:
			// Such an array is often the start of a longer allocation.
			length = ir.Index(abi.UnknownLength)
		}
		t = t.Elem
		dimensions = append(dimensions, b.Part(bounds, ir.LowerBound), b.Part(bounds, ir.Extent), b.Binary(ir.Mul, b.SizeOf(t, entry.Bounds[:i]), b.Part(bounds, ir.Stride)), length)
	}
	parent, parentSize := ir.Null, int64(0)
	for address := entry.Var; flow.Base(address) != nil; address = flow.Base(address) {
		if member, ok := address.(*ir.GetMember); ok {
			parent, parentSize = member.Base, member.Base.Type().Elem.Size()
		}
	}
	return []ir.Value{
		r.Module.Text(entry.Name), ir.Index(flags), entry.Var, ir.Index(t.Size()),
		ir.Index(int64(len(entry.Bounds))), r.table(b, dimensions...), parent, ir.Index(parentSize),
	}
}
