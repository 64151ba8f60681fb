package construct

import (
	"accgo/internal/diag"
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// Shape lowers a shape directive, in the function that lists the members of its struct. The front end has made each
// member a variable.
//
//	shape(v[0:n])   =>   %in = acc.create varPtr(%v) bounds(%b)
//	                     accgo.shape
func (f *Function) Shape(site Site, isMember func(name string) bool) {
	l := f.at(site)
	shape := &ir.Executable{Clauses: ir.Clauses{Source: l.source()}}
	// nvc lets such faults pass unless it is asked for deep copies, so its programs have them.
	defer l.forgiveErrors(len(l.report.List))
	l.eachItem(l.Clauses, func(it item) {
		if name := l.language.Spell(it.Name); !isMember(name) {
			l.Rejectf(it.Start, "'%s' in '%s' is not a member of this struct", name, it.clause.Name)
		}
		// The whole struct is always copied in, which is all that init_needed could ask.
		if it.clause.Name == directive.InitNeededClause {
			return
		}
		o := l.operand(it, it.TrailingSubscripts())
		if len(o.Bounds) > 0 {
			shape.DataOperands = append(shape.DataOperands, ShapeMember(l.b, o.Operand))
		}
	})
	ir.Do(f.b, shape)
}

// ShapeMember builds the entry of one member, which takes its meaning from the clause that names the struct.
func ShapeMember(b *ir.Builder, member ir.Operand) ir.Value {
	return ir.Emit(b, member.Var.Type(), &ir.DataEntry{Operand: member, Clause: ir.Create})
}

// forgiveErrors makes warnings of the errors from some index on.
func (l lowering) forgiveErrors(first int) {
	for i := range l.report.List[first:] {
		if d := &l.report.List[first+i]; d.Severity == diag.Error {
			d.Severity, d.Name, d.AboutC = diag.Warning, "acc-invalid-shape", false
			d.Message += "; the member is copied without what it points to"
		}
	}
}
