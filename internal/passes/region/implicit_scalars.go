package region

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/recipe"
	"accgo/internal/source"
)

// The implicit clauses of numbers and pointers. Each goes to the device in one of three ways: by value, by address
// under a copy clause, or as a snapshot, which gives way to a copy that is present.

// scalar gives a clause to a number or a pointer. clause is the one in sight that names it, if any.
func (d *clauseChooser) scalar(v *ir.HostVariable, clause ir.Clause) {
	variable := v.Variable
	isPointer := variable.Type.Kind == ir.PointerKind
	switch {
	case isHidden(variable) && clause == ir.NoClause, isPointer && clause == ir.DevicePtr:
		d.byValue(v)
	case variable.IsShared && clause == ir.NoClause && d.uses.Through(v).Writes:
		d.byAddress(v, clause)
	case isPointer && (clause == ir.NoClause || clause == ir.Present) && !d.isChangedByKernels(v):
		d.pointer(v)
	case clause != ir.NoClause:
		d.byAddress(v, clause)
	case d.k.Construct() == ir.Kernels:
		d.inKernels(v)
	default:
		d.inParallel(v)
	}
}

// otherWrites tells how the construct may write a scalar other than by its name.
func (d *clauseChooser) otherWrites(v *ir.HostVariable) alias.Relation {
	return d.aliases.Reaches(d.effects(), v, false)
}

// isChangedByKernels reports whether the construct is kernels, and it or one of its routines assigns a scalar.
func (d *clauseChooser) isChangedByKernels(v *ir.HostVariable) bool {
	return d.k.Construct() == ir.Kernels && (d.uses.Through(v).Writes || d.otherWrites(v) == alias.SameRoot)
}

// pointer stands for whatever is present at a pointer's target.
func (d *clauseChooser) pointer(v *ir.HostVariable) {
	mayBeChanged := d.k.Construct() == ir.Kernels && d.otherWrites(v) != alias.Apart
	if mayBeChanged || d.awaitsQueue(v) {
		d.snapshot(v)
	} else {
		d.byValue(v)
	}
	d.pointee(v)
}

// inKernels is for a kernels construct, where a scalar is copied unless something cheaper means the same.
func (d *clauseChooser) inKernels(v *ir.HostVariable) {
	isWritten := d.uses.Through(v).Writes
	switch {
	case d.isScratch(v), !isWritten && d.isOnlyOnHost(v.Variable):
		d.byValue(v)
	case d.k.Async != nil && !d.isChangedByKernels(v) && !v.Variable.Type.Is(ir.Volatile|ir.Atomic):
		d.snapshot(v)
	default:
		d.byAddress(v, ir.NoClause)
	}
}

// inParallel is for a parallel or serial construct, where a scalar is firstprivate unless that would lose a result.
func (d *clauseChooser) inParallel(v *ir.HostVariable) {
	isAtomic := func(user ir.Op) bool { return ir.Is[*ir.AtomicUpdate](user) }
	// An atomic update of the caller's variable can only be meant for that variable.
	isCallers := v.Variable.IsReferent && slices.ContainsFunc(d.uses[v], isAtomic)
	if isCallers || d.isReducedByGangs(v) || slices.Contains(d.k.OrderedResults, v.Variable) {
		d.byAddress(v, ir.NoClause)
		return
	}
	reducers := d.seqLoopsThatReduce(v)
	for _, loop := range reducers {
		d.runOnlyOnce(loop, v)
	}
	switch {
	case len(reducers) > 0:
		d.byAddress(v, ir.NoClause)
	case d.awaitsQueue(v) || v.Variable.IsShared:
		d.snapshot(v)
	default:
		d.warnOfLostValue(v)
		d.byValue(v)
	}
}

func (d *clauseChooser) byValue(v *ir.HostVariable) {
	private := ir.Emit(d.b, v.Type(), &ir.Private{
		Operand: ir.Operand{Var: v, Name: v.Variable.Name, Implicit: true},
		Recipe:  recipe.For(d.Module, ir.FirstprivateRecipe, "", v.Variable.Type, 0),
	})
	if !isHidden(v.Variable) {
		private.Variable = v.Variable
	}
	d.k.Privates = append(d.k.Privates, private)
	d.copies[v] = private
}

func (d *clauseChooser) byAddress(v *ir.HostVariable, visible ir.Clause) {
	switch {
	case d.k.OwnEntry(v, false) != nil:
	case visible == ir.NoCreate:
		d.add(visible, wholeOperand(v))
	case d.uses.Through(v).Writes || d.otherWrites(v) != alias.Apart:
		d.add(ir.CopyClause, wholeOperand(v))
	default:
		d.add(ir.CopyIn, wholeOperand(v))
	}
}

// snapshot gives the construct a scalar's copy on the device if it has one, and else its value at the launch.
// A queued copyin would read that value only once the host had gone on.
func (d *clauseChooser) snapshot(v *ir.HostVariable) {
	entry := d.add(ir.Snapshot, wholeOperand(v))
	entry.Modifiers = ir.UnlessPresent
	if v.Variable.Type.IsDataPointer() && mayDereference(d.uses, v) {
		entry.Modifiers |= ir.Dereferenced
	}
}

// isReducedByGangs reports whether a gang loop has a reduction of a scalar, whose result a private copy would lose.
func (d *clauseChooser) isReducedByGangs(v ir.Value) bool {
	return slices.ContainsFunc(outermostLoops(d.k.Body), func(loop *ir.Loop) bool { return hasCopyOf(loop, v) })
}

// seqLoopsThatReduce returns the seq loops outside the gangs' loops that reduce a scalar which the host wants.
func (d *clauseChooser) seqLoopsThatReduce(v *ir.HostVariable) (found []*ir.Loop) {
	if !d.k.LaterUses[v.Variable].IsPossible {
		return nil
	}
	shared := outermostLoops(d.k.Body)
	d.k.Body.Walk(func(o ir.Op) bool {
		loop, isLoop := o.(*ir.Loop)
		if isLoop && loop.Mode == ir.Seq && hasCopyOf(loop, v) {
			found = append(found, loop)
		}
		return !isLoop || !slices.Contains(shared, loop)
	})
	return found
}

// runOnlyOnce gives the construct one gang, if each would add the whole of a loop's result to a scalar.
func (d *clauseChooser) runOnlyOnce(loop *ir.Loop, v *ir.HostVariable) {
	if len(d.k.NumGangs) > 0 || !loops.UsesGangs(d.k.Body) || loops.UsesGangs(loop.Body) {
		return
	}
	d.k.NumGangs = []ir.Value{ir.Index(1)}
	d.Remark(loop.Pos(), source.LoopTopic,
		"the region has one gang, since each would add all of this loop to '"+v.Variable.Name+"'")
}

// isScratch reports whether a scalar's values neither come from before the construct nor matter after it.
func (d *clauseChooser) isScratch(v *ir.HostVariable) bool {
	// What the host does next says nothing of a copy that stays on the device.
	isLiveOut := d.k.LaterUses[v.Variable].IsPossible || v.Variable.IsInDataClause
	return !isLiveOut && !d.isLiveIn(v) && d.uses.IsPlainScalar(v)
}

func (d *clauseChooser) isLiveIn(v *ir.HostVariable) bool {
	reads, _ := flow.FirstUse(d.k.Body.Ops, v)
	return reads
}

// isOnlyOnHost reports whether a scalar cannot be present, or on its way back, so that it can go by value.
func (d *clauseChooser) isOnlyOnHost(variable *ir.Variable) bool {
	if variable.Type.Is(ir.Volatile|ir.Atomic) || variable.IsInDataClause || variable.IsReferent {
		return false
	}
	return variable.Type.Is(ir.Const) || !variable.IsStatic && !variable.Escapes && !d.queuedResults[variable]
}

// warnOfLostValue tells of a firstprivate scalar that the region sets, and that is read next or is a reference's.
func (d *clauseChooser) warnOfLostValue(v *ir.HostVariable) {
	read := d.k.LaterUses[v.Variable].NextRead
	write := slices.IndexFunc(d.uses[v], func(user ir.Op) bool { return assigns(user, v) })
	if read == 0 && !v.Variable.IsReferent || write < 0 {
		return
	}
	name := v.Variable.Name
	d.Warnf(d.uses[v][write].Pos(), "acc-lost-value",
		"the value given to '%s' here is lost when the region ends, since it is firstprivate; "+
			"add 'copy(%[1]s)' or a reduction, or else 'firstprivate(%[1]s)'", name)
	if read != 0 {
		d.Notef(read, "'%s' is read here, and has the value from before the region", name)
	}
}

// assigns reports whether one of a scalar's users gives it a value.
func assigns(user ir.Op, scalar ir.Value) bool {
	switch o := user.(type) {
	case *ir.Store:
		return o.Address == scalar
	case *ir.AtomicUpdate:
		return true
	case *ir.Private:
		return ir.IsReduction(o) && !o.IsSectionOfPointer()
	}
	return false
}
