package region

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/depend"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// ImplicitRanges maps what a construct reaches through each pointer that is in no clause, in case that is not present.
// The standard leaves such a pointer invalid; nvc works out the range.
//
//	#pragma acc kernels
//	for (i = 1; i < n; i++) p[i] = q[i - 1];
//
// becomes
//
//	#pragma acc kernels copyout(p[1:n-1]) copyin(q[0:n-1])
func ImplicitRanges(c *pass.Context) {
	if c.SeparateKinds() == 0 {
		return
	}
	for k := range c.Constructs() {
		mayHaveRange := func(pointer *ir.DevicePointer) bool {
			entry, _ := pointer.Entry.(*ir.DataEntry)
			return lacksClause(k, pointer) || entry != nil && entry.Modifiers.Has(ir.Dereferenced)
		}
		if slices.ContainsFunc(ir.All[*ir.DevicePointer](k.Host), mayHaveRange) {
			viewFromHost(c, k).inferRanges()
		}
	}
}

// lacksClause reports whether no clause in sight accounts for what a pointer points to.
func lacksClause(k pass.Construct, pointer *ir.DevicePointer) bool {
	load, _ := pointer.Host.(*ir.Load)
	if load == nil || !pointer.Dereferenced || pointer.Entry != nil || pointer.Variable == nil {
		return false
	}
	// The clause of a member's section does not map the structs on the way to it.
	mapsTarget := func(entry *ir.DataEntry) bool {
		return entry.Var == load.Address || entry.Clause != ir.Attach && !entry.GoesThroughPointer()
	}
	isNamed := slices.ContainsFunc(k.Visible(load.Address), mapsTarget) || pointer.Variable.Declared != ir.NoClause
	return !isNamed && k.DefaultClause() == ir.NoDefault
}

// pointerRanges has the entries of each pointer whose range is known. The first spans the others, and the last
// all that is written.
type pointerRanges map[*ir.DevicePointer][]*ir.DataEntry

func (v *hostView) inferRanges() {
	// The entries come last, since whether they can be trusted depends on all the sections.
	last := ir.NewBuilder(v.k.At)
	ranges := pointerRanges{}
	var added, attached []*ir.DataEntry
	for _, pointer := range v.pointers {
		if !lacksClause(v.k, pointer) {
			continue
		}
		footprint, obstacle := v.nest.Footprint(pointer, v.mayLoad)
		if footprint == nil && pointer.Variable.Length != nil {
			ranges[pointer] = []*ir.DataEntry{v.wholeContainer(last, pointer)}
			added = append(added, ranges[pointer]...)
			continue
		}
		if footprint == nil {
			v.explainMissingRange(pointer.Variable.Name, obstacle)
			continue
		}
		sections := footprint.Build(v.early, v.onHost)
		ranges[pointer] = rangeEntries(last, pointer, footprint, sections)
		added = append(added, ranges[pointer]...)
		attached = append(attached, v.attachEntries(last, pointer, footprint, sections)...)
	}
	if len(added) == 0 {
		return
	}
	code := &ir.Region{Ops: slices.Concat(v.early.Region.Ops, last.Region.Ops)}
	code.RemoveUnused()
	(&rangeGuard{hostView: v, ranges: ranges}).guard(code, added)
	v.insertRanges(code, ranges)
	v.k.AddEntries(slices.Concat(added, attached))
	v.explainRanges(added)
}

func rangeEntries(
	b *ir.Builder, pointer *ir.DevicePointer, footprint *depend.Footprint, sections depend.Sections,
) (entries []*ir.DataEntry) {
	modifiers := ir.Inferred
	if footprint.IsUncertain {
		modifiers |= ir.Uncertain
	}
	add := func(clause ir.Clause, section *depend.Section) {
		var bounds []ir.Value
		for _, level := range slices.Backward(append([]*depend.Section{section}, sections.Rows...)) {
			bounds = append(bounds, b.Section(level.Lower, level.Extent))
		}
		address := b.Convert(pointer.Host.(*ir.Load).Address, ir.PointerTo(footprint.Type))
		entry := implicitEntry(b, clause, ir.Operand{
			Var: address, Bounds: bounds, Name: section.Text, Array: pointer.Variable.Name,
		})
		entry.Modifiers = modifiers
		entries = append(entries, entry)
	}
	switch whole, in, out := sections.Whole, sections.In, sections.Out; {
	case whole == nil:
	case footprint.WritesRows:
		add(ir.CopyClause, whole)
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

// wholeContainer stands in for a range that cannot be worked out.
func (v *hostView) wholeContainer(b *ir.Builder, pointer *ir.DevicePointer) *ir.DataEntry {
	name, length := pointer.Variable.Name, pointer.Variable.Length
	count := v.early.Load(ir.Emit(v.early, ir.PointerTo(length.Type), &ir.HostVariable{Variable: length}))
	clause := ir.CopyIn
	if v.aliases.Uses.Through(pointer).Writes {
		clause = ir.CopyClause
	}
	entry := implicitEntry(b, clause, ir.Operand{
		Var: pointer.Host.(*ir.Load).Address, Bounds: []ir.Value{b.Section(ir.Index(0), count)},
		Name: v.Module.Notation.Section(name, "0", length.Name), Array: name,
	})
	entry.Modifiers = ir.Inferred | ir.Uncertain
	return entry
}

// attachEntries attaches the pointers in a range that the construct follows, in case their targets are present.
func (v *hostView) attachEntries(
	b *ir.Builder, pointer *ir.DevicePointer, footprint *depend.Footprint, sections depend.Sections,
) (entries []*ir.DataEntry) {
	for _, offset := range footprint.Pointers {
		start := b.Convert(b.Load(pointer.Host.(*ir.Load).Address), ir.Address)
		first := ir.Operand{Var: b.Offset(start, ir.Index(offset), ir.Address)}
		if own := startWithEnd(b, b.Convert(start, footprint.Type), offset); own != nil {
			first.Var = own
		}
		first.Name = v.Module.Notation.Element(pointer.Variable.Name, "")
		row := rowOfPointers(b, first, sections.Whole.Lower, sections.Whole.Extent, footprint.Type.Elem.Size())
		entries = append(entries, implicitEntry(b, ir.Attach, row))
	}
	return entries
}

// startWithEnd returns the first member of a record that has an end, if either of the two is some bytes into an
// object. Otherwise it returns nil.
func startWithEnd(b *ir.Builder, object ir.Value, offset int64) ir.Value {
	switch t := object.Type().Elem; {
	case t.Kind == ir.ArrayKind && t.Elem.Size() > 0:
		return startWithEnd(b, b.Stride(b.Decay(object), ir.Index(offset/t.Elem.Size())), offset%t.Elem.Size())
	case t.Kind != ir.RecordKind:
	case t.Record.HasEnd && offset <= t.Record.Fields[1].Offset:
		return b.Member(object, 0)
	default:
		for i, field := range slices.Backward(t.Record.Fields) {
			if field.Offset <= offset {
				return startWithEnd(b, b.Member(object, i), offset-field.Offset)
			}
		}
	}
	return nil
}

// insertRanges puts the code of the ranges before the construct, and the pointers that they translate after that code.
func (v *hostView) insertRanges(code *ir.Region, ranges pointerRanges) {
	onHost := map[ir.Value]ir.Value{}
	for _, object := range ir.All[*ir.DevicePointer](v.k.Host) {
		onHost[object] = object.Host
	}
	code.Replace(onHost)
	for _, pointer := range v.pointers {
		if entries := ranges[pointer]; len(entries) > 0 && v.holders[pointer] == nil {
			v.k.Host.Remove(pointer)
			pointer.Entry = entries[0]
			code.Ops = append(code.Ops, pointer)
		}
	}
	v.k.Host.InsertBefore(v.k.Compute, func(b *ir.Builder) { b.Append(code.Ops...) })
}

func (v *hostView) explainRanges(entries []*ir.DataEntry) {
	const text = "implicit %s(%s): the range that the loops reach, unless already present"
	for _, entry := range entries {
		if entry.Clause != ir.Create {
			v.Remark(v.k.At, source.DataTopic, fmt.Sprintf(text, entry.Clause, entry.Name))
		}
	}
}

func (v *hostView) explainMissingRange(name string, obstacle ir.Op) {
	var notes []source.Note
	if obstacle != nil {
		notes = append(notes, source.Note{At: obstacle.Pos(), Text: "this use of '" + name + "' hides it"})
	}
	text := "'" + name + "' must be present, since its range cannot be worked out; " +
		"if it is not, add a clause such as 'copy(" + v.Module.Notation.Section(name, "0", "length") + ")'"
	v.Remark(v.k.At, source.DataTopic, text, notes...)
}
