package region

import (
	"slices"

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
	d.attachMembers(v, func() ir.Value { return v }, variable.Name, false)
	if d.k.OwnEntry(v, false) != nil || !variable.Type.IsComplete() {
		return
	}
	operand := wholeOperand(v)
	if variable.Bytes != nil {
		operand = d.asBytes(v)
	}
	if visible == ir.NoCreate {
		d.add(visible, operand)
	} else {
		d.add(d.aggregateClause(), operand)
	}
}

// asBytes names a whole variable-length array as a section of bytes.
func (d *clauseChooser) asBytes(v *ir.HostVariable) ir.Operand {
	b, variable := d.b, v.Variable
	size := b.Load(ir.Emit(b, ir.PointerTo(ir.Long), &ir.HostVariable{Variable: variable.Bytes}))
	bytes := ir.ArrayOf(ir.Byte.Qualified(variable.Type.Innermost().Qualifiers), ir.UnknownLength)
	address := b.Convert(v, ir.PointerTo(bytes))
	return ir.Operand{Var: address, Bounds: []ir.Value{b.Section(ir.Index(0), size)}, Name: variable.Name}
}

// pointee maps the one struct that a pointer is only used to reach the members of.
func (d *clauseChooser) pointee(v *ir.HostVariable) {
	name, t := v.Variable.Name, v.Variable.Type.Elem
	if t.Kind != ir.RecordKind || !t.IsComplete() || d.uses.Through(v).Writes {
		return
	}
	staysInStruct, isWritten := true, false
	for _, pointer := range d.uses[v] {
		d.attachMembers(pointer, func() ir.Value { return d.b.Load(v) }, name, true)
		isWritten = isWritten || d.uses.Through(pointer).Writes
		staysInStruct = staysInStruct && !slices.ContainsFunc(d.uses[pointer], mayLeaveStruct)
	}
	if !staysInStruct || d.k.OwnEntry(v, true) != nil {
		return
	}
	clause := d.aggregateClause()
	if clause == ir.CopyClause && !isWritten {
		clause = ir.CopyIn
	}
	one := d.b.Section(ir.Index(0), ir.Index(1))
	section := d.Module.Notation.Section(name, "0", "1")
	d.add(clause, ir.Operand{Var: v, Bounds: []ir.Value{one}, Name: section, Array: name})
}

// mayLeaveStruct reports whether a use of a pointer to a struct is more than a test of it, or a step to a member.
func mayLeaveStruct(user ir.Op) bool {
	member, isMember := user.(*ir.GetMember)
	if !isMember {
		return user.Type().Kind != ir.BoolKind
	}
	// A last member that is an array of no real length may reach past its struct.
	t, fields := member.Field().Type, member.Base.Type().Elem.Record.Fields
	return t.Kind == ir.ArrayKind && t.Len <= 1 && member.Index == len(fields)-1
}

// attachMembers attaches the pointer members that the construct loads from a struct, in case their targets were
// mapped before it. onHost builds the struct's address, and name is the struct's or that of a pointer to it.
func (d *clauseChooser) attachMembers(record ir.Value, onHost func() ir.Value, name string, isPointer bool) {
	for _, user := range d.uses[record] {
		member, ok := user.(*ir.GetMember)
		if !ok {
			continue
		}
		memberName := d.Module.Notation.Member(name, member.Field().Name, isPointer)
		address := func() ir.Value { return d.b.Member(onHost(), member.Index) }
		isAttached := slices.ContainsFunc(d.added, func(entry *ir.DataEntry) bool { return entry.Name == memberName })
		switch {
		case !member.Field().Type.IsDataPointer():
			d.attachMembers(member, address, memberName, false)
		case d.uses.Through(member).Reads && !isAttached:
			d.add(ir.Attach, ir.Operand{Var: address(), Name: memberName})
		}
	}
}
