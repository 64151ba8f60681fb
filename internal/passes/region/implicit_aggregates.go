package region

import (
	"cmp"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// The implicit clauses of arrays and structs.

func (d *clauseChooser) aggregateClause() ir.Clause {
	if d.k.DefaultClause() == ir.DefaultPresent {
		return ir.Present
	}
	return ir.CopyClause
}

// aggregate gives a clause to an array or a struct. visible is the clause in sight that names it, if any.
func (d *clauseChooser) aggregate(v *ir.HostVariable, visible ir.Clause) {
	variable := v.Variable
	d.followPaths([]ir.Value{v}, path{name: variable.Name, onHost: func() ir.Value { return v }})
	d.watchPointers(variable.Name, []ir.Value{v}, func() ir.Value { return v })
	if d.k.OwnEntry(v, false) != nil || !variable.Type.IsComplete() {
		return
	}
	binding := d.k.BindingOf(v)
	if binding != nil && visible == ir.DevicePtr {
		return
	}
	operand := d.wholeAggregate(v, binding)
	if visible == ir.NoCreate {
		d.add(visible, operand)
		return
	}
	clause := d.aggregateClause()
	if clause == ir.CopyClause && d.onlyReads(v) {
		clause = ir.CopyIn
	}
	entry := d.add(clause, operand)
	if binding != nil && binding.Start != nil && clause != ir.Present {
		// Another array may lie between its elements, and the two must then share one copy.
		entry.Modifiers = ir.Inferred
	}
}

// onlyReads reports whether the construct leaves an array or a struct as it is. The runtime copies it back all the
// same if it finds that one of the construct's pointers leads there.
func (d *clauseChooser) onlyReads(v *ir.HostVariable) bool {
	writesIt := func(r alias.Reference) bool {
		if !r.Writes {
			return false
		}
		if r.Address == nil {
			return true
		}
		root := flow.Root(r.Address)
		load, isLoaded := root.(*ir.Load)
		isChecked := isLoaded && ir.Is[*ir.HostVariable](load.Address) && !d.uses.Through(load.Address).Writes
		return !isChecked && d.aliases.Reaches([]alias.Reference{r}, v, false) != alias.Apart
	}
	return !d.uses.Through(v).Writes && !slices.ContainsFunc(d.effects(), writesIt)
}

// wholeAggregate names an array of variable length as a section of bytes. binding may be nil.
func (d *clauseChooser) wholeAggregate(v *ir.HostVariable, binding *ir.Binding) ir.Operand {
	b, variable := d.b, v.Variable
	var section *ir.Bounds
	switch {
	case variable.Bytes != nil:
		size := b.Load(ir.Emit(b, ir.PointerTo(ir.Long), &ir.HostVariable{Variable: variable.Bytes}))
		section = b.Section(ir.Index(0), size)
	case binding != nil && binding.Bytes != nil:
		section = b.Section(cmp.Or(binding.Start, ir.Index(0)), binding.Bytes)
	default:
		return wholeOperand(v)
	}
	bytes := ir.ArrayOf(ir.Byte.Qualified(variable.Type.Innermost().Qualifiers), ir.UnknownLength)
	return ir.Operand{Var: b.Convert(v, ir.PointerTo(bytes)), Bounds: []ir.Value{section}, Name: variable.Name}
}

// pointee maps the one struct that a pointer is only used to reach the members of.
func (d *clauseChooser) pointee(v *ir.HostVariable) {
	name, t := v.Variable.Name, v.Variable.Type.Elem
	if d.uses.Through(v).Writes {
		return
	}
	loads := ir.Values(d.uses[v])
	d.followPaths(loads, path{name: name, isPointer: true, onHost: func() ir.Value { return d.b.Load(v) }})
	if len(loads) > 0 {
		d.watchPointers(name, loads, func() ir.Value { return d.b.Load(v) })
	}
	if t.Kind != ir.RecordKind || !t.IsComplete() {
		return
	}
	// A clause that names a member takes care of any flexible array.
	hasTail := slices.ContainsFunc(d.k.Visible(v), func(entry *ir.DataEntry) bool {
		member := entry.Var.Type().Elem
		return member.Kind == ir.ArrayKind && member.Len <= 1 && !entry.GoesThroughPointer()
	})
	mayLeave := func(user ir.Op) bool { return d.mayLeaveStruct(user) && !(hasTail && ir.Is[*ir.GetMember](user)) }
	staysInStruct, isWritten := true, false
	for _, pointer := range d.uses[v] {
		isWritten = isWritten || d.uses.Through(pointer).Writes
		staysInStruct = staysInStruct && !slices.ContainsFunc(d.uses[pointer], mayLeave)
	}
	if !staysInStruct && !v.Variable.PointsToOne || d.k.OwnEntry(v, true) != nil {
		return
	}
	clause := d.aggregateClause()
	if clause == ir.CopyClause && !isWritten {
		clause = ir.CopyIn
	}
	one := d.b.Section(ir.Index(0), ir.Index(1))
	section := d.Module.Notation.Section(name, "0", "1")
	entry := d.add(clause, ir.Operand{Var: v, Bounds: []ir.Value{one}, Name: section, Array: name})
	// The uses may be under a condition that says whether there is a struct.
	entry.Modifiers = ir.Uncertain
	if v.Variable.PointsToOne {
		entry.Modifiers |= ir.Object
	}
}

// mayLeaveStruct reports whether a use of a pointer to a struct is more than a test of it, or a step to a member.
func (d *clauseChooser) mayLeaveStruct(user ir.Op) bool {
	if member, ok := user.(*ir.GetMember); ok {
		return d.mayLeaveMember(member, true)
	}
	return user.Type().Kind != ir.BoolKind
}

// mayLeaveMember reports whether a member's address leads past the outermost struct. isAtEnd says that nothing
// in that struct follows the one that the member belongs to.
func (d *clauseChooser) mayLeaveMember(member *ir.GetMember, isAtEnd bool) bool {
	t, record := member.Field().Type, member.Base.Type().Elem.Record
	isAtEnd = isAtEnd && (record.IsUnion || member.Index == len(record.Fields)-1)
	if isAtEnd && t.Kind == ir.ArrayKind && t.Len <= 1 {
		return true
	}
	return slices.ContainsFunc(d.uses[member], func(user ir.Op) bool {
		switch o := user.(type) {
		case *ir.GetMember:
			return d.mayLeaveMember(o, isAtEnd)
		case *ir.Cast:
			// A pointer to a header may be turned into one to all that starts with it.
			return o.Type().Kind == ir.PointerKind && t.Kind == ir.RecordKind && !ir.Same(o.Type().Elem, t)
		case *ir.PtrStride:
			return true
		}
		return false
	})
}
