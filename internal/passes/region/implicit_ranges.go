package region

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/depend"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// ImplicitRanges maps what a construct reaches through each pointer that is in no clause, in case
// that is not present. The standard leaves such a pointer invalid; nvc works out the range.
func ImplicitRanges(c *pass.Context) {
	if c.Module.Kinds()&^device.Shared == 0 {
		return
	}
	for k := range c.Constructs() {
		mayHaveRange := func(pointer *ir.DevicePointer) bool {
			entry, _ := pointer.Entry.(*ir.DataEntry)
			return mayInfer(k, pointer) || entry != nil && entry.Modifiers.Has(ir.Dereferenced)
		}
		if slices.ContainsFunc(ir.All[*ir.DevicePointer](k.Host), mayHaveRange) {
			viewFromHost(c, k).inferRanges()
		}
	}
}

// mayInfer reports whether no clause in sight accounts for what a pointer points to.
func mayInfer(k pass.Construct, pointer *ir.DevicePointer) bool {
	load, _ := pointer.Host.(*ir.Load)
	if load == nil || !pointer.Dereferenced || pointer.Entry != nil || pointer.Variable == nil {
		return false
	}
	return len(k.Visible(load.Address)) == 0 && pointer.Variable.Declared == ir.NoClause && k.DefaultClause() == ir.NoDefault
}

func (v *hostView) inferRanges() {
	// The entries come last, since whether they can be trusted depends on all the sections.
	sections, last := &ir.Builder{Region: v.early, At: v.Compute.At}, ir.NewBuilder(v.Compute.At)
	ranges := map[*ir.DevicePointer][]*ir.DataEntry{}
	var added []*ir.DataEntry
	for _, pointer := range v.pointers {
		if !mayInfer(v.Construct, pointer) {
			continue
		}
		footprint, obstacle := v.nest.Footprint(pointer, v.mayLoad)
		if footprint == nil {
			v.explainMissingRange(pointer.Variable.Name, obstacle)
			continue
		}
		whole, in, out := footprint.Build(sections, v.onHost)
		ranges[pointer] = rangeEntries(last, pointer, whole, in, out)
		for _, entry := range ranges[pointer] {
			if footprint.IsUncertain {
				entry.Modifiers |= ir.Uncertain
			}
		}
		added = append(added, ranges[pointer]...)
	}
	if len(added) == 0 {
		return
	}
	code := &ir.Region{Ops: slices.Concat(sections.Region.Ops, last.Region.Ops)}
	code.RemoveUnused()
	(&rangeGuard{hostView: v, ranges: ranges}).guard(code, added)
	v.insertRanges(code, ranges)
	v.AddEntries(added)
	for _, entry := range added {
		if entry.Clause != ir.Create {
			v.Remark(v.Compute.At, source.DataTopic, fmt.Sprintf("implicit %s(%s): the range that the loops reach, unless already present",
				entry.Clause, entry.Name))
		}
	}
}

func (v *hostView) explainMissingRange(name string, obstacle ir.Op) {
	var notes []source.Note
	if obstacle != nil {
		notes = append(notes, source.Note{At: obstacle.Pos(), Text: "this use of '" + name + "' hides it"})
	}
	text := "'%s' must be present, since its range cannot be worked out; if it is not, add a clause such as 'copy(%[1]s[0:length])'"
	v.Remark(v.Compute.At, source.DataTopic, fmt.Sprintf(text, name), notes...)
}

// insertRanges puts the code of the ranges before the construct, and the pointers that they translate after it.
func (v *hostView) insertRanges(code *ir.Region, ranges map[*ir.DevicePointer][]*ir.DataEntry) {
	onHost := map[ir.Value]ir.Value{}
	for _, object := range ir.All[*ir.DevicePointer](v.Host) {
		onHost[object] = object.Host
	}
	code.Replace(onHost)
	for _, pointer := range v.pointers {
		if entries := ranges[pointer]; len(entries) > 0 && v.holders[pointer] == nil {
			v.Host.Ops = slices.DeleteFunc(v.Host.Ops, func(o ir.Op) bool { return o == pointer })
			pointer.Entry, code.Ops = entries[0], append(code.Ops, pointer)
		}
	}
	v.Host.InsertBefore(v.Compute, func(b *ir.Builder) { b.Append(code.Ops...) })
}

// rangeEntries returns the entries for a footprint's sections. The first spans the others, and the last all that is written.
func rangeEntries(b *ir.Builder, pointer *ir.DevicePointer, whole, in, out *depend.Section) (entries []*ir.DataEntry) {
	add := func(clause ir.Clause, section *depend.Section) {
		bounds := b.Section(section.Lower, section.Extent)
		address := b.Convert(pointer.Host.(*ir.Load).Address, ir.PointerTo(ir.PointerTo(pointer.Type().Elem.Innermost())))
		entry := implicitEntry(b, clause, ir.Operand{Var: address, Bounds: []ir.Value{bounds}, Name: section.Text, Array: pointer.Variable.Name})
		entry.Modifiers, entries = ir.Inferred, append(entries, entry)
	}
	switch {
	case whole == nil:
	case out == nil:
		add(ir.CopyIn, in)
	case in == nil:
		add(ir.CopyOut, out)
	case in == out:
		add(ir.CopyClause, in)
	default:
		add(ir.Create, whole)
		add(ir.CopyIn, in)
		add(ir.CopyOut, out)
	}
	return entries
}
