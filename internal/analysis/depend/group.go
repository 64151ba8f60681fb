package depend

import "slices"

// group is all the accesses of the nest to one root, or to one family of rows.
type group struct {
	// access is the first of them that was asked about.
	*access
	isWritten bool
	// extents is by level, and is nil if one of them is not known.
	extents [][]*extent
	// strides has the distance between the slots of each table.
	strides []int64
	// isTableInDoubt says that the nest may not read all of its first table, which may then be shorter.
	isTableInDoubt bool
}

// groupOf measures the group that an access belongs to.
func (n *Nest) groupOf(member *access) *group {
	key := member.group()
	if n.groups[key] != nil {
		return n.groups[key]
	}
	g := &group{access: member, extents: make([][]*extent, len(member.levels))}
	n.groups[key] = g
	for _, l := range member.levels[:len(member.levels)-1] {
		g.strides = append(g.strides, tableStride(l))
	}
	for _, a := range n.accesses {
		if a.root == member.root && a.group() == key && !n.addToGroup(g, a) {
			g.extents = nil
			break
		}
	}
	return g
}

// addToGroup widens a group's extents by those of an access, and reports whether they are known.
func (n *Nest) addToGroup(g *group, a *access) bool {
	g.isWritten = g.isWritten || a.Writes
	for i := range a.levels {
		extents := n.extentsOf(a, i)
		if size := objectSize(a.place); extents == nil && size > 0 {
			extents = []*extent{{low: poly{}, high: constant(size)}}
		}
		if extents == nil {
			return false
		}
		isTable := i < len(g.strides)
		if isTable && (isLoose(extents) || g.strides[i] == 0 || !n.mayReadTable(g, a, i)) {
			return false
		}
		for _, x := range extents {
			g.extents[i] = n.merged(g.extents[i], x)
		}
	}
	return true
}

// mayReadTable reports whether the test of rows may read every slot that an access spans in one of its tables.
// The first table can be probed. A slot that leads to another table must be one that the nest reads.
func (n *Nest) mayReadTable(g *group, a *access, levelIndex int) bool {
	unguarded := a.context
	unguarded.guards = nil
	_, isSure := n.whenReached(unguarded)
	isSure = isSure && !slices.ContainsFunc(a.guards, func(condition guard) bool { return n.hasData(condition.poly) })
	if len(g.strides) == 1 {
		g.isTableInDoubt = g.isTableInDoubt || !isSure
		return true
	}
	leadsToTable := levelIndex < len(g.strides)-1
	return isSure && (!leadsToTable || n.fills(a, a.levels[levelIndex].offset().poly, g.strides[levelIndex]))
}

// tableStride returns the bytes from one slot of a table to the next, or 0 if they are not evenly spaced.
func tableStride(l level) (stride int64) {
	for _, s := range l.steps {
		if s.record == nil {
			if l.isFlat || stride != 0 && stride%s.stride != 0 {
				return 0
			}
			stride = s.stride
		}
	}
	return stride
}
