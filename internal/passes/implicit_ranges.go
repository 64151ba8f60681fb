package passes

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/token"
)

// implicitRanges maps what a construct reaches through each pointer that is in no clause, in case
// that is not present. The standard leaves such a pointer invalid; nvc works out the range.
func (c *context) implicitRanges() {
	if c.module.Kinds()&^device.Shared == 0 {
		return
	}
	for _, k := range c.constructs() {
		var pointers []*ir.DevicePointer
		for _, pointer := range ir.All[*ir.DevicePointer](k.site) {
			if pointer.Dereferenced && pointer.Entry == nil && pointer.Variable != nil && k.mayInfer(pointer) {
				pointers = append(pointers, pointer)
			}
		}
		if len(pointers) > 0 {
			c.inferRanges(k, pointers)
		}
	}
}

// mayInfer reports whether no clause in sight accounts for what a pointer points to.
func (k construct) mayInfer(pointer *ir.DevicePointer) bool {
	load, _ := pointer.Host.(*ir.Load)
	return load != nil && len(k.visible(load.Address)) == 0 && pointer.Variable.Declared == "" && k.defaultClause() == ""
}

func (c *context) inferRanges(k construct, pointers []*ir.DevicePointer) {
	body := k.Body.Clone(map[ir.Value]ir.Value{})
	scalars := flow.ScalarsIn(body)
	scalars.CountLoops(body, func(*ir.For) bool { return true })
	uses := flow.UsesIn(body)
	onHost := map[ir.Value]ir.Value{}
	for _, object := range ir.All[*ir.DevicePointer](k.site) {
		if !object.IsObject {
			onHost[object] = object.Host
		}
		// An object that a clause names may have another value on the device.
		if entry, _ := object.Entry.(*ir.DataEntry); object.IsObject && entry != nil && !c.inClauses[object.Variable] && !uses.Through(object).Writes {
			onHost[object] = object.Host
			delete(scalars, object)
		}
	}
	nest := depend.Analyze(body, depend.Options{Scalars: scalars, Uses: uses})
	var added []*ir.DataEntry
	for _, pointer := range pointers {
		name := pointer.Variable.Name
		footprint, obstacle := nest.Footprint(pointer, func(load *ir.Load) bool {
			root := flow.Root(load.Address)
			return flow.IsObject(root) && onHost[root] != nil
		})
		if footprint == nil {
			var notes []token.Note
			if obstacle != nil {
				notes = append(notes, token.Note{At: obstacle.Pos(), Text: "this use of '" + name + "' hides it"})
			}
			c.Remark(k.At, "data", fmt.Sprintf("'%s' must be present, since its range cannot be worked out; if it is not, add a clause such as 'copy(%[1]s[0:length])'", name), notes...)
			continue
		}
		k.site.Ops = slices.DeleteFunc(k.site.Ops, func(o ir.Op) bool { return o == pointer })
		k.site.InsertBefore(k.Compute, func(b *ir.Builder) {
			entries := rangeEntries(b, pointer, footprint, onHost)
			b.Append(pointer)
			if added = append(added, entries...); len(entries) > 0 {
				pointer.Entry = entries[0]
			}
		})
	}
	k.exit(added)
	for _, entry := range added {
		if entry.Clause != "create" {
			c.Remark(k.At, "data", fmt.Sprintf("implicit %s(%s): the range that the loops reach, unless already present", entry.Clause, entry.Name))
		}
	}
}

// rangeEntries returns the entries for a footprint. The first spans the others.
func rangeEntries(b *ir.Builder, pointer *ir.DevicePointer, footprint *depend.Footprint, onHost map[ir.Value]ir.Value) (entries []*ir.DataEntry) {
	address := b.Convert(pointer.Host.(*ir.Load).Address, ir.PointerTo(ir.PointerTo(pointer.Type().Elem.Innermost())))
	add := func(clause string, section *depend.Section) {
		bounds := ir.Emit(b, ir.BoundsType, &ir.Bounds{Lower: section.Lower, Extent: section.Extent})
		entry := implicitEntry(b, clause, ir.Operand{Var: address, Bounds: []ir.Value{bounds}, Name: pointer.Variable.Name + section.Text})
		entry.Modifiers, entries = []string{"inferred"}, append(entries, entry)
	}
	switch whole, in, out := footprint.Build(b, onHost); {
	case whole == nil:
	case out == nil:
		add("copyin", in)
	case in == nil:
		add("copyout", out)
	case in == out:
		add("copy", in)
	default:
		add("create", whole)
		add("copyin", in)
		add("copyout", out)
	}
	return entries
}
