package region

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// rangeGuard makes the host's code for inferred ranges safe. That code reads variables, as the n of p[0:n], which
// may have another value on the device, or which the construct may change through a pointer. It gets the device's
// value. Where a change cannot be ruled out the ranges are empty, so that the pointers' data must be present.
type rangeGuard struct {
	*hostView
	ranges pointerRanges
	// isSafe is the variable that holds the verdict.
	isSafe ir.Value
}

// guard rewrites code, which ends with the bounds and entries of the ranges.
func (g *rangeGuard) guard(code *ir.Region, entries []*ir.DataEntry) {
	reads := slices.DeleteFunc(ir.All[*ir.Load](code), func(load *ir.Load) bool { return !g.mayLoad(load) })
	var holders []*ir.Load
	code.InsertBefore(code.Ops[0], func(b *ir.Builder) {
		for _, pointer := range g.pointers {
			if g.holders[pointer] != nil && len(g.ranges[pointer]) > 0 {
				holders = append(holders, b.Load(g.holders[pointer]).(*ir.Load))
			}
		}
	})
	reads = append(reads, holders...)
	if len(reads) == 0 {
		return
	}
	code.InsertBefore(code.Ops[0], func(b *ir.Builder) { g.isSafe = b.Slot(ir.Truth(true)) })
	ir.Expand(code, func(b *ir.Builder, load *ir.Load) ir.Value {
		if !slices.Contains(reads, load) {
			b.Append(load)
			return nil
		}
		return g.loadLatest(b, load, slices.Contains(holders, load))
	})
	code.InsertBefore(entries[0].Bounds[0].(ir.Op), func(b *ir.Builder) {
		for _, load := range reads {
			g.requireUnwritten(b, load)
		}
		for _, entry := range entries {
			bounds := entry.Bounds[0].(*ir.Bounds)
			bounds.Extent = b.Select(b.Load(g.isSafe), bounds.Extent, ir.Index(0))
		}
	})
}

func (g *rangeGuard) require(b *ir.Builder, condition ir.Value) {
	b.Store(b.Binary(ir.And, b.Load(g.isSafe), condition), g.isSafe)
}

// loadLatest reads a variable as the construct will. Only one that is present can be the target of a pointer that
// the construct loads.
func (g *rangeGuard) loadLatest(b *ir.Builder, load *ir.Load, mustBeAbsent bool) ir.Value {
	address, size := b.Convert(load.Address, ir.Address), ir.Index(load.Type().Size())
	latest := g.CallRuntime(b, rt.Latest, g.Site(g.k.Source), address, size, b.Temporary(load.Type()))
	if _, hasOthers := g.writersOf(load); mustBeAbsent || hasOthers {
		g.require(b, b.Compare(ir.Equal, latest, address))
	}
	return b.Load(b.Convert(latest, load.Address.Type()))
}

// writersOf returns the host's pointers through which the construct may change what a load gives, and whether any
// other pointer may.
func (g *rangeGuard) writersOf(load *ir.Load) (writers []*ir.DevicePointer, hasOthers bool) {
	for _, r := range g.effects {
		if g.aliases.Changes([]alias.Reference{r}, alias.Loaded(load)) == alias.Apart {
			continue
		}
		pointer, _ := flow.Root(r.Address).(*ir.DevicePointer)
		read := flow.VariableAt(load.Address)
		if pointer != nil && read != nil && read.MemberOf != nil && read.MemberOf == pointer.Variable {
			continue
		}
		if !slices.Contains(g.pointers, pointer) {
			hasOthers = true
		} else if !slices.Contains(writers, pointer) {
			writers = append(writers, pointer)
		}
	}
	return writers, hasOthers
}

func (g *rangeGuard) requireUnwritten(b *ir.Builder, load *ir.Load) {
	object := flow.Root(load.Address)
	start := b.Convert(object, ir.Long)
	end := b.Binary(ir.Add, start, ir.Index(object.Type().Elem.Size()))
	// Arithmetic on a pointer cannot leave its object, so one that starts outside stays outside.
	requireOutside := func(pointer ir.Value) {
		address := b.Convert(pointer, ir.Long)
		isBelow, isAbove := b.Compare(ir.Less, address, start), b.Compare(ir.GreaterEqual, address, end)
		g.require(b, b.Binary(ir.Or, isBelow, isAbove))
	}
	writers, hasOthers := g.writersOf(load)
	for _, pointer := range writers {
		value := pointer.Host
		if holder := g.holders[pointer]; holder != nil {
			value = b.Load(holder.Host)
		}
		if entries := g.ranges[pointer]; len(entries) > 0 {
			g.require(b, missesSection(b, load, value, entries[len(entries)-1]))
		} else {
			requireOutside(value)
		}
	}
	for _, entry := range abi.MappedEntries(&g.k.Clauses) {
		if hasOthers && entry.Clause == ir.Attach && len(entry.Bounds) == 0 && !entry.Modifiers.Has(ir.Receives) {
			requireOutside(g.CallRuntime(b, rt.Peek, entry.Var))
		}
	}
}

// missesSection builds whether a load lies outside an entry's section of a pointer's target.
func missesSection(b *ir.Builder, load *ir.Load, pointer ir.Value, entry *ir.DataEntry) ir.Value {
	object := flow.Root(load.Address)
	offset, size := int64(0), object.Type().Elem.Size()
	if at, bytes := alias.Locate(load.Address); at.IsFixed() {
		offset, size = bytes, load.Type().Size()
	}
	start := b.Binary(ir.Add, b.Convert(object, ir.Long), ir.Index(offset))
	bounds, element := entry.Bounds[0].(*ir.Bounds), ir.Index(entry.Element().Size())
	low := b.Binary(ir.Add, b.Convert(pointer, ir.Long), b.Binary(ir.Mul, bounds.Lower, element))
	high := b.Binary(ir.Add, low, b.Binary(ir.Mul, bounds.Extent, element))
	isBelow := b.Compare(ir.LessEqual, b.Binary(ir.Add, start, ir.Index(size)), low)
	return b.Binary(ir.Or, isBelow, b.Compare(ir.LessEqual, high, start))
}
