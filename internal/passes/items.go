package passes

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// clauseFlags has the flags of each clause and modifier that the runtime acts on.
var clauseFlags = map[string]int64{
	"copy": abi.To | abi.From, "reduction": abi.To | abi.From, "copyin": abi.To, "copyout": abi.From,
	"present": abi.Present, "no_create": abi.NoCreate, "attach": abi.Attach, "detach": abi.Attach,
	"device": abi.To | abi.Present, "host": abi.From | abi.Present,
	"device_resident": abi.Resident, "link": abi.Link, "firstprivate": abi.Private | abi.To,
	ir.Inferred: abi.Inferred, ir.UnlessPresent: abi.UnlessPresent, ir.Dereferenced: abi.Present,
	"zero": abi.Zero, "always": abi.Always, "alwaysin": abi.AlwaysTo, "alwaysout": abi.AlwaysFrom,
}

// mappedEntries returns the entries that the runtime gets an item for.
func mappedEntries(clauses *ir.Clauses) (entries []*ir.DataEntry) {
	for _, operand := range clauses.DataOperands {
		if entry := operand.(*ir.DataEntry); entry.Clause != "deviceptr" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func elementOf(operand ir.Operand) *ir.Type {
	t := operand.Var.Type().Elem
	for range operand.Bounds {
		t = t.Elem
	}
	return t
}

func itemFlags(entry *ir.DataEntry) int64 {
	flags := clauseFlags[entry.Clause] | flagIf(entry.Structured, abi.Hold) | flagIf(entry.Implicit, abi.Implicit)
	for _, modifier := range entry.Modifiers {
		flags |= clauseFlags[modifier]
	}
	element := elementOf(entry.Operand)
	if len(entry.Bounds) == 0 && element.IsDataPointer() && flags&abi.Attach == 0 {
		flags |= abi.Pointer
	}
	switch {
	case !element.Is(ir.Const) || !entry.Structured || flags&abi.From == 0:
	case !goesThroughPointer(entry.Operand):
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
		dimensions = append(dimensions, b.Part(bounds, ir.LowerBound), b.Part(bounds, ir.Extent), b.SizeOf(t, entry.Bounds[:i]), length)
	}
	parent, parentSize := null, int64(0)
	for address := entry.Var; flow.Base(address) != nil; address = flow.Base(address) {
		if member, ok := address.(*ir.GetMember); ok {
			parent, parentSize = member.Base, member.Base.Type().Elem.Size()
		}
	}
	return []ir.Value{
		r.text(entry.Name), ir.Index(flags), entry.Var, ir.Index(t.Size()),
		ir.Index(int64(len(entry.Bounds))), r.table(b, dimensions...), parent, ir.Index(parentSize),
	}
}
