package lower

import (
	"slices"

	"accgo/internal/construct"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/lower/ctype"
)

// A struct with shape directives, or with a member that has them, gets a function that lists what is mapped with it.

// lowerShapes is for when all else has been lowered, so that it is known which structs matter.
func (u *unit) lowerShapes() {
	if len(u.outline.Shapes) == 0 {
		return
	}
	// A shape may bring in more structs, or complete one that was passed over.
	for isDone := false; !isDone; {
		isDone = true
		for _, t := range slices.Clone(u.hostRecords) {
			if t.Record.Complete && t.Record.Shape == nil && u.hasShape(t) {
				u.lowerShape(t)
				isDone = false
			}
		}
	}
}

func (u *unit) hasShape(t *ir.Type) bool {
	record := t.Innermost().Record
	if u.records[record] == nil || record.IsUnion || record.Size == 0 {
		return false
	}
	holdsShape := func(field ir.Field) bool { return field.Type.IsComplete() && u.hasShape(field.Type) }
	return len(u.outline.Shapes[u.records[record].brace]) > 0 || slices.ContainsFunc(record.Fields, holdsShape)
}

func (u *unit) lowerShape(t *ir.Type) {
	info := u.records[t.Record]
	shape := u.module.AddFunction("accgo.shape", ir.FunctionOf(ir.Void, ir.PointerTo(t), ir.Address), ir.HostCode)
	shape.At = info.brace
	t.Record.Shape = shape
	f := u.newFunction("", info.scope, shape.Body)
	f.At = info.brace
	record := placeAt(shape.Body.Params[0])
	for _, written := range u.outline.Shapes[info.brace] {
		site := &syntax.Site{Directive: written.Directive, Pragma: written.Pragma, Scope: info.scope}
		f.atSite(site, func() {
			f.declareMembers(record)
			f.acc.Shape(accSite(site), func(name string) bool { return f.locals.names[name] != nil })
		})
	}
	nested := &ir.Executable{Clauses: ir.Clauses{Source: ir.Source{Directive: ir.Shape, At: info.brace}}}
	for i, field := range t.Record.Fields {
		if field.Type.IsComplete() && u.hasShape(field.Type) {
			member := ir.Operand{Var: f.Member(record.value, i), Name: field.Name}
			nested.DataOperands = append(nested.DataOperands, construct.ShapeMember(&f.Builder, member))
		}
	}
	if len(nested.DataOperands) > 0 {
		ir.Do(&f.Builder, nested)
	}
}

// declareMembers makes each member of a struct a variable of the current scope.
func (f *function) declareMembers(record operand) {
	for _, member := range ctype.NamedMembers(record.typ.Record) {
		place := record
		for _, index := range ctype.FindMember(record.typ.Record, member.Name) {
			place = f.memberAt(place, index)
		}
		variable := &ir.Variable{Name: member.Name, Type: place.typ}
		f.addresses[variable] = place.value
		if member.Width > 0 {
			f.addresses[variable] = f.Slot(f.read(place))
		}
		f.locals.names[member.Name] = &entity{name: member.Name, typ: place.typ, variable: variable}
	}
}
