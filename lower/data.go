package lower

import (
	"fmt"
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
)

func isDataClause(name string) bool {
	clause := ir.ClauseNamed(name)
	return clause != ir.NoClause && clause != ir.ReductionCopy && clause != ir.Snapshot
}

// dataOperands lowers the entry halves of a directive's data clauses.
func (f *function) dataOperands(site *syntax.Site, structured bool) (entries []ir.Value) {
	clauses := map[string]*directive.Clause{}
	f.eachVariable(site.Directive, isDataClause, func(clause *directive.Clause, v directive.Variable) {
		firstBound := trailingBrackets(v)
		aboutPointer := !transfers(clause)
		if aboutPointer && !slices.ContainsFunc(v.Steps, func(step directive.Step) bool { return step.IsSection }) {
			firstBound = len(v.Steps)
		}
		r := f.reference(v, firstBound, clause)
		switch {
		case aboutPointer && (len(r.Bounds) > 0 || r.element.Kind != ir.PointerKind):
			f.reject(v.Start, "'%s' in '%s' must be a pointer", r.Name, clause.Name)
		case len(r.Bounds) > 0 || f.complete(r.element).IsComplete():
		case clause.Name != "present" && site.Kind != directive.Declare:
			f.reject(v.Start, "'%s' has the incomplete type '%s', so its size is not known", r.Name, spelling(r.element))
		default:
			return // Where it is defined, it is mapped whole.
		}
		if earlier := clauses[r.Name]; earlier != nil && earlier.Name != clause.Name && !aboutPointer && transfers(earlier) && site.Kind != directive.Update {
			f.Warnf(v.Start, "acc-repeated-variable", "'%s' is already in '%s' on this directive; it gets the effect of both clauses", r.Name, earlier.Name)
		}
		clauses[r.Name] = clause
		entry := &ir.DataEntry{Operand: r.Operand, Clause: ir.ClauseNamed(clause.Name), Modifiers: ir.ModifiersNamed(clause.Modifiers...), Structured: structured}
		entries = append(entries, ir.Emit(&f.Builder, r.Var.Type(), entry))
	})
	return entries
}

func (f *function) dataExits(entries []ir.Value) {
	for _, entry := range entries {
		if entry.(*ir.DataEntry).Clause.HasExit() {
			ir.Do(&f.Builder, &ir.DataExit{Entry: entry})
		}
	}
}

func (f *function) dataConstruct(site *syntax.Site) {
	data := &ir.Data{Clauses: f.commonClauses(site)}
	data.DataOperands = f.dataOperands(site, true)
	data.Body = f.Block(func() { f.hostCode(site.Statement, site.Children) })
	ir.Do(&f.Builder, data)
	f.dataExits(data.DataOperands)
}

func (f *function) executable(site *syntax.Site) {
	executable := &ir.Executable{Clauses: f.commonClauses(site), Finalize: site.Find("finalize") != nil, IfPresent: site.Find("if_present") != nil}
	if ir.IsInt(executable.If, 0) {
		f.scratch(func() { f.dataOperands(site, false) })
		return
	}
	executable.DataOperands = f.dataOperands(site, false)
	ir.Do(&f.Builder, executable)
	if site.Kind != directive.EnterData {
		f.dataExits(executable.DataOperands)
	}
}

// lastingClauses are those of declare that may give a variable a device copy for the whole run.
var lastingClauses = []string{"create", "copyin", "deviceptr", "device_resident", "link"}

func (f *function) declare(site *syntax.Site) {
	lasting := true
	var variables []*ir.Variable
	var clauses []string
	f.eachVariable(site.Directive, isDataClause, func(clause *directive.Clause, v directive.Variable) {
		variable := f.variableOf(v, clause).variable
		f.checkDeclared(site, clause, v, variable)
		lasting = lasting && variable.IsStatic && slices.Contains(lastingClauses, clause.Name) && (len(v.Steps) == 0 || variable.Type.Kind != ir.PointerKind)
		if len(v.Steps) == 0 || variable.Type.Kind != ir.PointerKind {
			variables, clauses = append(variables, variable), append(clauses, clause.Name)
		}
	})
	if site.Function != nil && !lasting {
		f.dataConstruct(site)
		return
	}
	for i, variable := range variables {
		variable.Declared = ir.ClauseNamed(clauses[i])
	}
	f.plan.Calls[site].Once = site.Function != nil
	ir.Do(&f.Builder, &ir.Executable{Clauses: ir.Clauses{Source: f.source(site), DataOperands: f.dataOperands(site, false)}})
}

// checkDeclared applies the restrictions of section 2.13.
func (f *function) checkDeclared(site *syntax.Site, clause *directive.Clause, v directive.Variable, variable *ir.Variable) {
	declaration := f.outer.Lookup(variable.Name, site.Pragma).Declaration
	switch isLasting := slices.Contains(lastingClauses, clause.Name); {
	case site.Function == nil && !isLasting:
		f.reject(clause.At, "OpenACC '%s' clause is not valid on 'declare' at file scope", clause.Name)
	case declaration.IsExtern && !isLasting:
		f.reject(v.Start, "the extern variable '%s' cannot appear in '%s' on 'declare'", variable.Name, clause.Name)
	case clause.Name == "link" && site.Function != nil && !declaration.IsExtern:
		f.reject(v.Start, "'%s' in 'link' must be at file scope or extern", variable.Name)
	case slices.ContainsFunc(v.Steps, func(step directive.Step) bool { return step.Member != 0 }):
		f.reject(v.Start, "'declare' takes variables and their sections, not the member '%s'", f.file.Spell(v.Range))
	}
	key := declared{site.Function, variable}
	if earlier, ok := f.declaredAt[key]; ok && !declaration.IsExtern {
		f.Conflictf(v.Start, earlier, "'%s' appears more than once in 'declare' directives", variable.Name)
	} else if !declaration.IsExtern {
		f.declaredAt[key] = v.Start
	}
}

// declared is a variable in the declare directives of a function, or of the file.
type declared struct {
	function *syntax.Function
	variable *ir.Variable
}

// hostData fills a slot in the host C for each variable, with its device address or else its host address.
func (f *function) hostData(site *syntax.Site) {
	condition := f.conditionOf(site.Directive, "if")
	if condition == nil {
		condition = ir.Truth(true)
	}
	call := f.plan.Calls[site]
	f.eachVariable(site.Directive, oneOf("use_device"), func(clause *directive.Clause, v directive.Variable) {
		e := f.variableOf(v, clause)
		if slices.ContainsFunc(call.Substitutes, func(s syntax.Substitute) bool { return s.Name == e.name }) {
			return
		}
		substitute := syntax.Substitute{Name: e.name, IsPointer: e.typ.Kind == ir.PointerKind, Slot: fmt.Sprintf("__accgo_device_%d_%d", site.Index, len(call.Substitutes))}
		call.Substitutes = append(call.Substitutes, substitute)
		slot := f.address(&ir.Variable{Name: substitute.Slot, Type: ir.Address, HostAddress: addressOf(substitute.Slot)}, v.Start)
		host := f.address(e.variable, v.Start)
		if substitute.IsPointer {
			host = f.Load(host)
		}
		host = f.Convert(host, ir.Address)
		f.Store(host, slot)
		f.If(condition, func() {
			use := &ir.UseDevice{Source: f.source(site), Host: host, Name: e.name, IfPresent: site.Find("if_present") != nil}
			f.Store(ir.Emit(&f.Builder, ir.Address, use), slot)
		}, nil)
	})
}

// controlDirective lowers init, shutdown and set.
func (f *function) controlDirective(site *syntax.Site) {
	condition := f.conditionOf(site.Directive, "if")
	body := f.Block(func() {
		control := &ir.Control{Source: f.source(site)}
		for _, clause := range site.Clauses {
			f.guard(func() {
				switch clause.Name {
				case "device_type":
					control.Kinds, control.SetsDevice = control.Kinds|clause.Devices, true
				case "device_num":
					control.Number, control.SetsDevice = f.integerArgument(clause.Arguments[0].Expression, clause), true
				case "default_async":
					control.DefaultAsync = f.integerArgument(clause.Arguments[0].Expression, clause)
				}
			})
		}
		ir.Do(&f.Builder, control)
	})
	if condition == nil {
		condition = ir.Truth(true)
	}
	f.If(condition, func() { f.Append(body.Ops...) }, nil)
}
