package construct

import (
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// In exit data and update, the runtime takes a pointer with no section for the mapping that it points into, unless
// the pointer is mapped itself. The standard means only the pointer.

type barePointer struct {
	item
	isDeclared func() bool
}

// noteBarePointer is told of each item of a data clause.
func (l lowering) noteBarePointer(it item, o operand) {
	if len(o.Bounds) > 0 || !o.element.IsDataPointer() || !namesData(it.clause) {
		return
	}
	switch {
	case l.Kind == directive.ExitData || l.Kind == directive.Update:
		// A declare directive may come later in the file.
		isDeclared := func() bool { return o.isWhole && o.root.Declared != ir.NoClause }
		l.barePointers = append(l.barePointers, barePointer{it, isDeclared})
	case it.clause.Name != directive.PresentClause:
		l.pointersInClauses[it.Text] = true
	}
}

// WarnOfBarePointers is for when the whole file has been lowered.
func (u *Unit) WarnOfBarePointers() {
	for _, p := range u.barePointers {
		if !p.isDeclared() && !u.pointersInClauses[p.Text] {
			u.report.Warnf(p.Start, "acc-bare-pointer",
				"'%s' in '%s' means the data that it points to, but in the standard only the pointer; write '%s'",
				p.Text, p.clause.Spelling, u.module.Notation.Section(p.Text, "0", "length"))
		}
	}
}
