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
	ir.Uncertain: abi.Uncertain, ir.Capture: abi.Capture, ir.MayChange: abi.From, ir.Receives: abi.To,
	ir.Descriptor: abi.Descriptor, ir.Object: abi.Object,
}

// itemFlags returns the flags that an entry has in any directive.
func itemFlags(entry *ir.DataEntry) int64 {
	flags := clauseFlags[entry.Clause]
	flags |= abi.FlagIf(entry.Structured, abi.Hold) | abi.FlagIf(entry.Implicit, abi.Implicit)
	for modifier, flag := range modifierFlags {
		flags |= abi.FlagIf(entry.Modifiers.Has(modifier), flag)
	}
	flags |= abi.FlagIf(hasEnd(entry.Var), abi.HasEnd)
	element := entry.Element()
	if len(entry.Bounds) == 0 && element.IsDataPointer() && flags&abi.Attach == 0 {
		flags |= abi.Pointer
	}
	if element.Is(ir.Const) && entry.Structured && flags&abi.From != 0 && flags&abi.Attach == 0 {
		// Constant data may be in read-only memory. What a pointer leads to may also be written through a cast.
		if !entry.GoesThroughPointer() {
			flags &^= abi.From
		} else if entry.Implicit {
			flags |= abi.IfChanged
		}
	}
	return flags
}

// hasEnd reports whether an address is that of the first pointer in a record that has an end.
func hasEnd(address ir.Value) bool {
	if cast, isCast := address.(*ir.Cast); isCast {
		return hasEnd(cast.Value)
	}
	member, _ := address.(*ir.GetMember)
	return member != nil && member.Index == 0 && member.Base.Type().Elem.Record.HasEnd
}

// item describes an entry to the runtime.
func (r *caller) item(b *ir.Builder, entry *ir.DataEntry, flags int64) abi.Item {
	words := abi.Words(dimensionsOf(b, entry.Operand)...)
	if shape := entry.Shape(); shape != nil {
		flags |= abi.Shaped
		words = append(words, abi.Words(abi.Shape{Members: shape, Size: entry.Element().Innermost().Size()})...)
	}
	item := abi.Item{
		Name:       r.Module.Text(entry.Name),
		Flags:      flags,
		Address:    entry.Var,
		Size:       entry.Element().Size(),
		Rank:       int64(len(entry.Bounds)),
		Dimensions: r.table(b, words),
	}
	if parent := outermostRecord(entry.Var); parent != nil {
		item.Parent, item.ParentSize = parent, parent.Type().Elem.Size()
	}
	return item
}

// dimensionsOf describes the bounds of an operand, outermost first.
func dimensionsOf(b *ir.Builder, operand ir.Operand) (dimensions []abi.Dimension) {
	indexed := operand.Var.Type().Elem
	for i, bounds := range slices.Backward(operand.Bounds) {
		dimensions = append(dimensions, abi.Dimension{
			Lower:  b.Part(bounds, ir.LowerBound),
			Extent: b.Part(bounds, ir.Extent),
			Stride: b.Binary(ir.Mul, b.SizeOf(indexed.Elem, operand.Bounds[:i]), b.Part(bounds, ir.Stride)),
			Length: declaredLength(b, indexed, bounds),
		})
		indexed = indexed.Elem
	}
	return dimensions
}

// declaredLength returns the Length of the dimension that indexes an array or a pointer.
func declaredLength(b *ir.Builder, indexed *ir.Type, bounds ir.Value) ir.Value {
	switch {
	case indexed.Kind == ir.PointerKind:
		return ir.Index(abi.ThroughPointer)
	case indexed.Len == ir.VariableLength:
		return b.Part(bounds, ir.ArrayLength)
	case indexed.Len <= 1:
		// Such an array is often the start of a longer allocation.
		return ir.Index(abi.UnknownLength)
	}
	return ir.Index(indexed.Len)
}

// outermostRecord returns the address of the outermost record that holds an object by value, or nil.
func outermostRecord(address ir.Value) (record ir.Value) {
	for ; flow.Base(address) != nil; address = flow.Base(address) {
		if member, ok := address.(*ir.GetMember); ok {
			record = member.Base
		}
	}
	return record
}
