package depend

import (
	"maps"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
)

// Usage is what a loop may do with a local array or struct, or with the elements of a private section.
type Usage struct {
	Reads, Writes bool
	// ReadsFirst says that an iteration may read what it has not written, and so wants what was there before.
	ReadsFirst bool
	// Fills says that different iterations may write different elements, as w[k] = k does.
	Fills bool
}

// anyUsage is what code that is not in sight may do.
var anyUsage = Usage{Reads: true, Writes: true, ReadsFirst: true}

// Usages tells how the loops of a region use its local variables.
type Usages struct {
	// nest is that of a copy of the region, in which every loop that can be is counted.
	nest   *Nest
	copies map[ir.Value]ir.Value
}

// AnalyzeUsages looks at a region that holds every use of the variables that will be asked about.
func AnalyzeUsages(region *ir.Region, options Options) *Usages {
	copies := map[ir.Value]ir.Value{}
	clone := region.Clone(copies)
	options.Scalars = maps.Clone(options.Scalars)
	options.Scalars.AddCopies(copies)
	options.Aliases.Include(clone)
	loops.Counter{Scalars: options.Scalars, Aliases: options.Aliases}.Count(clone, loops.Any)
	options.Aliases.Include(clone)
	return &Usages{Analyze(clone, options), copies}
}

// copyOf returns what stands for a value in the copy.
func copyOf[V ir.Value](s *Usages, v V) V {
	if clone, ok := s.copies[v]; ok {
		return clone.(V)
	}
	return v
}

func copiesOf[V ir.Value](s *Usages, values []V) (clones []V) {
	for _, v := range values {
		clones = append(clones, copyOf(s, v))
	}
	return clones
}

// Of tells how a loop uses a variable, also through pointers and in the routines that it calls.
func (s *Usages) Of(loop *ir.Loop, variable ir.Value) Usage {
	u := anyUsage
	s.nest.answer(func() { u = s.nest.usage(copyOf(s, loop), copyOf(s, variable)) })
	return u
}

func (n *Nest) usage(loop *ir.Loop, variable ir.Value) (u Usage) {
	isLost := n.isLost(variable)
	if isLost && n.obstacles[loop] != nil {
		return anyUsage
	}
	for _, a := range n.accesses {
		switch {
		case !a.isIn(loop) || !n.mayReach(a, variable, isLost):
		case a.Writes:
			u.Writes = true
			u.Fills = u.Fills || n.movesWith(a, loop)
		default:
			u.Reads = true
			u.ReadsFirst = u.ReadsFirst || !n.isCovered(a, loop)
		}
	}
	return u
}

// IsReadOutside reports whether the region may read a variable other than in some loops.
func (s *Usages) IsReadOutside(some []*ir.Loop, variable ir.Value) bool {
	isRead := true
	s.nest.answer(func() { isRead = s.nest.isReadOutside(copiesOf(s, some), copyOf(s, variable)) })
	return isRead
}

func (n *Nest) isReadOutside(some []*ir.Loop, variable ir.Value) bool {
	isLost := n.isLost(variable)
	isOutside := func(at context) bool { return !at.isInAny(some) }
	if isLost && slices.ContainsFunc(n.obstructions, isOutside) {
		return true
	}
	return slices.ContainsFunc(n.accesses, func(a *access) bool {
		return !a.Writes && isOutside(a.context) && n.mayReach(a, variable, isLost)
	})
}

// WritesBeyond reports whether a loop may have an effect on other memory than its own and some variables'.
func (s *Usages) WritesBeyond(loop *ir.Loop, variables []ir.Value) bool {
	writes := true
	s.nest.answer(func() { writes = s.nest.writesBeyond(copyOf(s, loop), copiesOf(s, variables)) })
	return writes
}

func (n *Nest) writesBeyond(loop *ir.Loop, variables []ir.Value) bool {
	return n.obstacles[loop] != nil || slices.ContainsFunc(n.accesses, func(a *access) bool {
		return a.Writes && a.isIn(loop) && n.isBeyond(a, loop, variables)
	})
}

// isBeyond reports whether an access in a loop may touch other memory than the loop's own and some variables'.
func (n *Nest) isBeyond(a *access, loop *ir.Loop, variables []ir.Value) bool {
	return slices.ContainsFunc(n.targets(a.place), func(p place) bool {
		isWithin := func(variable ir.Value) bool { return n.isSurelyWithin(p, variable) }
		return !n.isLocal(p, n.counters[loop][0].depth) && !slices.ContainsFunc(variables, isWithin)
	})
}

// RelateToGangLoops compares what a loop reads with what the region's other gang loops write. It leaves out some
// variables, of which each gang has its own. As for alias.Analysis.Changes, a write of another type is Apart.
func (s *Usages) RelateToGangLoops(loop *ir.Loop, own []ir.Value) alias.Relation {
	worst := alias.MayOverlap
	s.nest.answer(func() { worst = s.nest.relateToGangLoops(copyOf(s, loop), copiesOf(s, own)) })
	return worst
}

func (n *Nest) relateToGangLoops(loop *ir.Loop, own []ir.Value) (worst alias.Relation) {
	var writes []*access
	for _, a := range n.accesses {
		if other := a.gangLoop(); a.Writes && other != nil && !a.isIn(loop) && n.isBeyond(a, other, own) {
			writes = append(writes, a)
		}
	}
	isInOther := func(at context) bool { return at.gangLoop() != nil && !at.isIn(loop) }
	runsUnknownCode := slices.ContainsFunc(n.obstructions, isInOther) || n.callsUnknownGangRoutine()
	for _, read := range n.accesses {
		if read.Writes || !read.isIn(loop) || !n.isBeyond(read, loop, own) {
			continue
		}
		if runsUnknownCode && n.Aliases.Relate(alias.Reference{Writes: true}, read.Reference) != alias.Apart {
			worst = max(worst, alias.MayOverlap)
		}
		for _, write := range writes {
			relation := n.Aliases.Relate(write.Reference, read.Reference)
			if write.group() == read.group() {
				relation = alias.SameRoot
			}
			haveOtherTypes := write.Class != read.Class && write.Class != "" && read.Class != ""
			if relation > alias.OtherType && !haveOtherTypes {
				worst = max(worst, relation)
			}
		}
	}
	return worst
}

func (n *Nest) callsUnknownGangRoutine() bool {
	for v := range n.depths {
		if call, ok := v.(*ir.Call); ok && loops.GangDimensionOf(call) > 0 && flow.RoutineOf(call) == nil {
			return true
		}
	}
	return false
}

// gangLoop returns the outermost loop around an op that gangs share, or nil.
func (at context) gangLoop() *ir.Loop {
	for _, c := range at.counters {
		if loops.GangDimensionOf(c.loop) > 0 {
			return c.loop
		}
	}
	return nil
}

// movesWith reports whether the address of an access may change from one iteration of a loop to the next.
func (n *Nest) movesWith(a *access, loop *ir.Loop) bool {
	symbols := append(n.symbolsOf(a.last().offset().poly), a.root)
	return slices.ContainsFunc(n.counters[loop], func(c *counter) bool {
		return slices.ContainsFunc(symbols, func(s *symbol) bool { return s.depth == c.depth })
	})
}
