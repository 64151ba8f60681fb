package region

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// scalar gives a clause to a number or a pointer. clause is the one in sight that names it, if any.
func (d *attributes) scalar(v *ir.HostVariable, clause ir.Clause) {
	variable := v.Variable
	isPointer := variable.Type.Kind == ir.PointerKind
	isWritten := d.uses.Through(v).Writes
	switch {
	case variable.At == 0 && clause == ir.NoClause || isPointer && clause == ir.DevicePtr:
		d.firstprivate(v)
	case isPointer && (clause == ir.NoClause || clause == ir.Present) && (d.Directive.Construct() != ir.Kernels || !isWritten && d.reach(v) != alias.SameRoot):
		d.pointer(v)
	case clause != ir.NoClause:
		d.byAddress(v, clause)
	case d.Directive.Construct() != ir.Kernels:
		d.inParallel(v)
	case d.isScratch(v) || !isWritten && d.isOnlyOnHost(variable):
		d.firstprivate(v)
	case !isWritten && d.Async != nil && d.reach(v) != alias.SameRoot && !variable.Type.Is(ir.Volatile|ir.Atomic):
		d.snapshot(v)
	default:
		d.byAddress(v, clause)
	}
}

// reach tells how the construct may write a scalar other than by its name.
func (d *attributes) reach(v *ir.HostVariable) alias.Relation {
	return d.aliases.Reaches(d.effects(), v, false)
}

// pointer stands for whatever is present at a pointer's target.
func (d *attributes) pointer(v *ir.HostVariable) {
	if d.Directive.Construct() == ir.Kernels && d.reach(v) != alias.Apart || d.awaitsQueue(v) {
		d.snapshot(v)
	} else {
		d.firstprivate(v)
	}
	d.pointee(v)
}

func (d *attributes) byAddress(v *ir.HostVariable, visibleClause ir.Clause) {
	operand := ir.Operand{Var: v, Name: v.Variable.Name}
	switch {
	case d.OwnEntry(v, false) != nil:
	case visibleClause == ir.NoCreate:
		d.add(visibleClause, operand)
	case d.uses.Through(v).Writes || d.reach(v) != alias.Apart:
		d.add(ir.CopyClause, operand)
	default:
		d.add(ir.CopyIn, operand)
	}
}

// snapshot gives the construct a scalar's copy on the device if it has one, and else its value at the launch.
// A queued copyin would read that value only once the host had gone on.
func (d *attributes) snapshot(v *ir.HostVariable) {
	entry := implicitEntry(d.Builder, ir.Snapshot, ir.Operand{Var: v, Name: v.Variable.Name})
	entry.Modifiers = ir.UnlessPresent
	if v.Variable.Type.IsDataPointer() && mayDereference(d.uses, v) {
		entry.Modifiers |= ir.Dereferenced
	}
	d.added = append(d.added, entry)
}

// inParallel is for a parallel or serial construct, where a scalar is firstprivate unless that would lose a result.
func (d *attributes) inParallel(v *ir.HostVariable) {
	switch {
	case d.isReducedByGangs(v) || slices.Contains(d.OrderedResults, v.Variable) || d.keepSeqReduction(v):
		d.byAddress(v, ir.NoClause)
	case d.awaitsQueue(v):
		d.snapshot(v)
	default:
		warnOfLostValue(d.Context, d.Construct, v, d.uses)
		d.firstprivate(v)
	}
}

// outermostLoops returns the loops whose iterations gangs may share.
func outermostLoops(region *ir.Region) (loops []*ir.Loop) {
	region.Walk(func(o ir.Op) bool {
		loop, ok := o.(*ir.Loop)
		if ok && (loop.Mode == ir.Auto || loop.Level&ir.Gang != 0) {
			loops = append(loops, loop)
			return loop.GangDimension > 1
		}
		return true
	})
	return loops
}

func reduces(loop *ir.Loop, v ir.Value) bool {
	return slices.ContainsFunc(flow.PrivatesOf(loop), func(p *ir.Private) bool { return p.Var == v })
}

// isReducedByGangs reports whether a gang loop has a reduction of a scalar, whose result would be lost in a private copy.
func (d *attributes) isReducedByGangs(v ir.Value) bool {
	return slices.ContainsFunc(outermostLoops(d.Body), func(loop *ir.Loop) bool { return reduces(loop, v) })
}

// keepSeqReduction reports whether the host wants a scalar that a seq loop outside the gangs' loops reduces. If every
// gang would add the whole of that loop's result, the construct gets one gang.
func (d *attributes) keepSeqReduction(v *ir.HostVariable) (found bool) {
	shared := outermostLoops(d.Body)
	d.Body.Walk(func(o ir.Op) bool {
		loop, ok := o.(*ir.Loop)
		if !ok || !d.LaterUses[v.Variable].IsPossible {
			return true
		}
		if loop.Mode == ir.Seq && reduces(loop, v) {
			found = true
			if len(d.NumGangs) == 0 && loops.UsesGangs(d.Body) && !loops.UsesGangs(loop.Body) {
				d.NumGangs = []ir.Value{ir.Index(1)}
				d.Remark(loop.Pos(), source.LoopTopic, "the region has one gang, since each would add all of this loop to '"+v.Variable.Name+"'")
			}
		}
		return !slices.Contains(shared, loop)
	})
	return found
}

// isScratch reports whether a scalar's values neither come from before the construct nor matter after it.
func (d *attributes) isScratch(v *ir.HostVariable) bool {
	reads, _ := flow.FirstUse(d.Body.Ops, v)
	return !reads && !d.LaterUses[v.Variable].IsPossible && d.uses.IsPlainScalar(v)
}

// isOnlyOnHost reports whether a scalar cannot be present, or on its way back, so that its value can go with the launch.
func (d *attributes) isOnlyOnHost(variable *ir.Variable) bool {
	if variable.Type.Is(ir.Volatile|ir.Atomic) || variable.IsInDataClause {
		return false
	}
	return variable.Type.Is(ir.Const) || !variable.IsStatic && !variable.Escapes && !d.queuedResults[variable]
}

// awaitsQueue reports whether a queued construct only reads a scalar that queued kernels may have yet to send back.
func (d *attributes) awaitsQueue(v *ir.HostVariable) bool {
	return d.Async != nil && d.queuedResults[v.Variable] && !v.Variable.IsInDataClause && !d.uses.Through(v).Writes
}

// waitForCounters ends a queued kernels construct with a wait, if it sends back a counter that the host may reuse.
// That would otherwise land in the middle of the host's next loop.
func (d *attributes) waitForCounters() {
	isReusedCounter := func(entry *ir.DataEntry) bool {
		variable := flow.HostVariableAt(entry.Var)
		if entry.Clause != ir.CopyClause || variable == nil || !d.LaterUses[variable].MayBeReused || variable.IsInDataClause {
			return false
		}
		return slices.ContainsFunc(ir.All[*ir.For](d.Body), func(loop *ir.For) bool {
			return loop.Step.Contains(func(o ir.Op) bool { return writesTo(o, entry.Var) })
		})
	}
	i := slices.IndexFunc(d.added, isReusedCounter)
	if d.Async == nil || d.Directive.Construct() != ir.Kernels || i < 0 {
		return
	}
	origin := d.Source
	origin.Directive = ir.Wait
	b := &ir.Builder{Region: d.Host, At: d.Compute.At}
	ir.Do(b, &ir.Executable{Clauses: ir.Clauses{Source: origin, Queue: ir.Queue{Waits: []ir.Value{d.Async}}}})
	d.Remark(b.At, source.DataTopic, "the host waits for this region, since it may use the counter '"+d.added[i].Name+
		"' again; declare that in its loop")
}

// noteClauses finds the variables that some data clause of the file may make present.
func noteClauses(c *pass.Context) {
	for _, function := range c.Module.Functions {
		for _, entry := range ir.All[*ir.DataEntry](function.Body) {
			if variable := flow.VariableAt(flow.Root(entry.Var)); variable != nil {
				variable.IsInDataClause = true
			}
		}
	}
}

// noteQueuedResults finds the scalars that some queued construct of the file may send back without a data clause.
func noteQueuedResults(c *pass.Context) map[*ir.Variable]bool {
	results := map[*ir.Variable]bool{}
	for k := range c.Constructs() {
		if k.Async == nil {
			continue
		}
		d := &attributes{Context: c, Construct: k, uses: flow.UsesIn(k.Body)}
		for _, v := range k.Body.Free() {
			if host, ok := v.(*ir.HostVariable); ok && host.Variable.Type.IsScalar() && d.maySendBack(host) {
				results[host.Variable] = true
			}
		}
	}
	return results
}

func (d *attributes) maySendBack(v *ir.HostVariable) bool {
	if d.Directive.Construct() == ir.Kernels {
		return d.uses.Through(v).Writes && !d.isScratch(v)
	}
	isReduction := func(user ir.Op) bool { return ir.IsReduction(user) }
	return slices.ContainsFunc(d.uses[v], isReduction) || slices.Contains(d.OrderedResults, v.Variable)
}
