package construct

import (
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// declared is a variable in the declare directives of a function, or of the file if that is nil.
type declared struct {
	function *Function
	variable *ir.Variable
}

// Declare lowers a declare directive, and reports whether its copies last for the whole run. If they do not, it is
// a data construct around the rest of its block, which rest lowers.
func (f *Function) Declare(site Site, rest func()) (isStatic bool) {
	l := f.at(site)
	isStatic = true
	mapped := map[*ir.Variable]ir.Clause{}
	l.eachItem(l.dataClauses(), func(it item) {
		symbol := l.symbol(it)
		l.checkDeclared(it, symbol)
		isTarget := len(it.Steps) > 0 && symbol.Variable.Type.Kind == ir.PointerKind
		if !isTarget {
			mapped[symbol.Variable] = it.clause.Name.Rule().Data
		}
		isStatic = isStatic && symbol.Variable.IsStatic && mayBeStatic(it.clause) && !isTarget
	})
	if !isStatic && !f.isFileScope() {
		f.Data(site, rest)
		return false
	}
	for variable, clause := range mapped {
		variable.Declared = clause
	}
	ir.Do(f.b, &ir.Executable{Clauses: ir.Clauses{Source: l.source(), DataOperands: l.dataEntries(dynamic)}})
	return true
}

func (f *Function) isFileScope() bool { return f.name == "" }

// mayBeStatic reports whether a clause of declare can give a variable a device copy for the whole run.
func mayBeStatic(clause *directive.Clause) bool {
	switch clause.Name {
	case directive.CreateClause, directive.CopyInClause, directive.DevicePtrClause, directive.DeviceResidentClause,
		directive.LinkClause:
		return true
	}
	return false
}

// checkDeclared applies the restrictions of section 2.13.
func (l lowering) checkDeclared(it item, symbol Symbol) {
	clause, name := it.clause, symbol.Variable.Name
	switch {
	case l.isFileScope() && !mayBeStatic(clause):
		l.Rejectf(clause.At, "OpenACC '%s' clause is not valid on 'declare' at file scope", clause.Name)
	case symbol.IsExtern && !mayBeStatic(clause):
		l.Rejectf(it.Start, "the extern variable '%s' cannot appear in '%s' on 'declare'", name, clause.Name)
	case clause.Name == directive.LinkClause && !l.isFileScope() && !symbol.IsExtern:
		l.Rejectf(it.Start, "'%s' in 'link' must be at file scope or extern", name)
	case it.HasMember():
		l.Rejectf(it.Start, "'declare' takes variables and their sections, not the member '%s'", it.Text)
	case !symbol.IsExtern:
		l.checkDeclaredOnce(it, symbol.Variable)
	}
}

func (l lowering) checkDeclaredOnce(it item, variable *ir.Variable) {
	key := declared{variable: variable}
	if !l.isFileScope() {
		key.function = l.Function
	}
	if earlier, ok := l.declaredAt[key]; ok {
		l.language.Conflictf(it.Start, earlier, "'%s' appears more than once in 'declare' directives", variable.Name)
	} else {
		l.declaredAt[key] = it.Start
	}
}
