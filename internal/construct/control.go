package construct

import (
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// Control lowers init, shutdown and set.
func (f *Function) Control(site Site) {
	l := f.at(site)
	condition := l.ifOrTrue()
	// The arguments are lowered apart, so that they are checked even if the condition is a false constant.
	body := f.b.Block(func() {
		control := &ir.Control{Source: l.source()}
		for _, clause := range l.Clauses {
			f.front.Guard(func() { l.controlClause(control, clause) })
		}
		ir.Do(f.b, control)
	})
	f.b.If(condition, func() { f.b.Append(body.Ops...) }, nil)
}

func (l lowering) controlClause(control *ir.Control, clause *directive.Clause) {
	switch clause.Name {
	case directive.DeviceTypeClause:
		control.Kinds |= clause.Devices
		control.SetsDevice = true
	case directive.DeviceNumClause:
		control.Number = l.integer(clause.Arguments[0].Expression, clause)
		control.SetsDevice = true
	case directive.DefaultAsyncClause:
		control.DefaultAsync = l.integer(clause.Arguments[0].Expression, clause)
	}
}
