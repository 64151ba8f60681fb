package depend

import (
	"slices"

	"accgo/internal/ir"
)

// What a region reaches through the pointers that lie in a footprint.

// accessesThrough returns the accesses whose last level starts at the pointer that a load gives.
func (n *Nest) accessesThrough(load *access) (found []*access) {
	for _, a := range n.accesses {
		if n.startsAt(a, load) {
			found = append(found, a)
		}
	}
	return found
}

// startsAt is as accessesThrough. A pointer that is the same throughout is the root of its accesses, and no slot.
func (n *Nest) startsAt(a, load *access) bool {
	if load.Writes || load.op.Type().Kind != ir.PointerKind {
		return false
	}
	return a.last().slot == load || len(a.levels) == 1 && a.root == n.opaque(load.op)
}

// directAccesses returns those of the memory that a pointer itself points to.
func (n *Nest) directAccesses(root *symbol) []*access {
	isOther := func(a *access) bool { return a.root != root || len(a.levels) > 1 }
	return slices.DeleteFunc(slices.Clone(n.accesses), isOther)
}

// collectRows reports whether the elements are pointers to rows whose extents the host can work out. Every row gets
// the extent of all, which the shorter ones may not have.
func (f *Footprint) collectRows(root *symbol, mayLoad func(*ir.Load) bool) bool {
	var rows [][]*extent
	table, accesses := f.Type.Elem, f.nest.directAccesses(root)
	depth, element := 1, table
	for ; table.IsDataPointer(); table = element {
		element = flatElement(table)
		inRows, extents := f.measureRows(accesses, mayLoad)
		if extents == nil || !element.IsComplete() {
			return false
		}
		rows, accesses = append(rows, extents), inRows
		depth++
	}
	if len(rows) == 0 {
		return false
	}
	f.rows, f.IsUncertain = rows, true
	f.WritesRows = slices.ContainsFunc(accesses, func(a *access) bool { return a.Writes })
	f.Type = element
	for range depth {
		f.Type = ir.PointerTo(f.Type)
	}
	return true
}

// measureRows returns the accesses of the rows behind a table, and their extents. Those are nil if they are not known.
func (f *Footprint) measureRows(ofTable []*access, mayLoad func(*ir.Load) bool) (inRows []*access, all []*extent) {
	n := f.nest
	for _, load := range ofTable {
		escapes := func(escape *access) bool { return n.startsAt(escape, load) }
		if load.Writes || slices.ContainsFunc(n.escapes, escapes) {
			return nil, nil
		}
		for _, a := range n.accessesThrough(load) {
			if !slices.Contains(inRows, a) {
				inRows = append(inRows, a)
			}
		}
	}
	for _, a := range inRows {
		extents := n.extentsOf(a, len(a.levels)-1)
		if extents == nil {
			return nil, nil
		}
		for _, x := range extents {
			if !n.areKnownOnHost(x.polys(), mayLoad) {
				return nil, nil
			}
			all = n.merged(all, x)
		}
	}
	return inRows, all
}

// collectPointers finds the pointers in an element that the region follows.
func (f *Footprint) collectPointers(root *symbol) {
	n := f.nest
	if f.element%ir.Address.Size() != 0 {
		return
	}
	for _, load := range n.directAccesses(root) {
		if len(n.accessesThrough(load)) == 0 {
			continue
		}
		offset, isFixed := offsetInElement(load.last(), f.element)
		if isFixed && !slices.Contains(f.Pointers, offset) {
			f.Pointers = append(f.Pointers, offset)
		}
	}
}

// offsetInElement returns where a path ends within an element of some size, if that is always the same.
func offsetInElement(l level, element int64) (offset int64, isFixed bool) {
	for _, s := range l.steps {
		index, isConstant := s.index.poly.asConstant()
		switch {
		case s.stride%element == 0:
		case isConstant:
			offset += index * s.stride
		default:
			return 0, false
		}
	}
	return offset % element, true
}
