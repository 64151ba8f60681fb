package construct

import "accgo/internal/directive"

// AtomicForm returns which of directive.AtomicForms the statement of an atomic construct must have.
// A false if clause only allows a plain access, so that clause is checked and then dropped.
func (f *Function) AtomicForm(site Site) directive.ClauseName {
	f.front.Scratch(func() { f.at(site).condition(directive.IfClause) })
	if clause := site.Find(directive.AtomicForms...); clause != nil {
		return clause.Name
	}
	return directive.UpdateClause
}
