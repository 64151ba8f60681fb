package translate

import (
	"maps"
	"slices"
	"strings"

	"accgo/internal/construct"
	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/directive"
	"accgo/internal/fortran/fir"
	"accgo/internal/fortran/places"
	"accgo/internal/ir"
	"accgo/internal/mlir"
	"accgo/internal/source"
)

// An acc op is turned back into the directive that it came from, for package construct. Its expressions and variables
// have been evaluated already, so each is a made-up range that a clauseScope knows the meaning of.

// clauseScope is the construct.FrontEnd of Fortran.
type clauseScope struct {
	t           *translator
	expressions map[source.Pos]ir.Value
	operands    map[source.Pos]operand
}

func newClauseScope(t *translator) clauseScope {
	return clauseScope{t, map[source.Pos]ir.Value{}, map[source.Pos]operand{}}
}

func (s clauseScope) Guard(work func())                          { s.t.guard(work) }
func (s clauseScope) Scratch(work func())                        { s.t.Block(work) }
func (clauseScope) UsesOtherElements(directive.Variable) bool    { return false }
func (clauseScope) IsComplete(t *ir.Type) bool                   { return t.IsComplete() }
func (clauseScope) Length(array *ir.Type, _ source.Pos) ir.Value { return ir.Index(array.Len) }

func (s clauseScope) Evaluate(expression source.Range) (ir.Value, *ir.Type) {
	v := s.expressions[expression.Start]
	return v, v.Type()
}

func (s clauseScope) Lookup(name source.Range) construct.Symbol {
	return construct.Symbol{Variable: s.operands[name.Start].variable}
}

func (s clauseScope) Place(v directive.Variable, _ []directive.Step, _ func(source.Range) ir.Value) construct.Place {
	return s.operands[v.Start].build()
}

// redirect makes a place's key stand for a private copy, until restore is called.
func (t *translator) redirect(key string, address ir.Value) (restore func()) {
	outer := t.copies
	t.copies = maps.Clone(outer)
	t.copies[key] = address
	return func() { t.copies = outer }
}

// directiveBuilder makes the directive of an op.
type directiveBuilder struct {
	construct.Site
	t  *translator
	op *mlir.Op
}

func (t *translator) newDirective(o *mlir.Op, kind directive.Kind) directiveBuilder {
	site := construct.Site{Directive: &directive.Directive{Kind: kind, At: t.file.At(o)}, Extent: t.file.ExtentOf(o)}
	return directiveBuilder{site, t, o}
}

func kindsOf(deviceType mlir.Attribute) device.Kind {
	name := deviceType.Case()
	if name == "star" {
		return directive.AnyDevice
	}
	if kind, isKnown := directive.DeviceTypes[name]; isKnown {
		return kind
	}
	return device.Other
}

// add appends a clause for a type of device, or for all if that is empty or "none".
func (d directiveBuilder) add(name directive.ClauseName, deviceType mlir.Attribute, arguments ...directive.Argument,
) *directive.Clause {
	clause := &directive.Clause{Name: name, Spelling: string(name), At: d.At, Arguments: arguments}
	if deviceType != "" && deviceType.Case() != "none" {
		groups := d.All(directive.DeviceTypeClause)
		index := slices.IndexFunc(groups, func(group *directive.Clause) bool { return group.Devices == kindsOf(deviceType) })
		if index >= 0 {
			clause.Group = groups[index]
		} else {
			clause.Group = d.add(directive.DeviceTypeClause, "")
			clause.Group.Devices = kindsOf(deviceType)
		}
	}
	d.Clauses = append(d.Clauses, clause)
	return clause
}

func (d directiveBuilder) expression(v ir.Value) directive.Argument {
	argument := directive.Argument{Expression: d.t.file.NewRange(d.At, "")}
	d.t.clauses.expressions[argument.Expression.Start] = v
	return argument
}

func (d directiveBuilder) number(n int64) directive.Argument { return d.expression(ir.Index(n)) }

// arguments translates some operands. Flang writes an asterisk as -1.
func (d directiveBuilder) arguments(name directive.ClauseName, operands []*mlir.Value) (list []directive.Argument) {
	for _, operand := range operands {
		argument := d.expression(d.t.scalar(operand))
		if keywords := name.Rule().Keywords; len(keywords) > 0 {
			argument.Keyword = keywords[0]
		}
		argument.Asterisk = name.Rule().Asterisk != directive.NoKeyword && ir.IsInt(d.t.scalar(operand), -1)
		list = append(list, argument)
	}
	return list
}

// flags adds a clause with no arguments for each type of device in an attribute, or one if that is a unit attribute.
func (d directiveBuilder) flags(name directive.ClauseName, attribute string) {
	if d.op.Has(attribute) && d.op.Get(attribute) == "" {
		d.add(name, "")
	}
	for _, deviceType := range d.op.Get(attribute).Elements() {
		d.add(name, deviceType)
	}
}

// lists adds the clauses whose arguments are a group of operands. The attributes that start with a prefix divide those
// among types of device.
func (d directiveBuilder) lists(name directive.ClauseName, group, prefix string) (clauses []*directive.Clause) {
	operands, deviceTypes := fir.Operands(d.op, group), d.op.Get(prefix+"DeviceType").Elements()
	var lists [][]*mlir.Value
	switch {
	case len(operands) == 0:
	case d.op.Has(prefix + "Segments"):
		lists = fir.Segments(operands, d.op.Get(prefix+"Segments"))
	case len(deviceTypes) > 0:
		lists = slices.Collect(slices.Chunk(operands, 1))
	default:
		lists, deviceTypes = [][]*mlir.Value{operands}, []mlir.Attribute{""}
	}
	for i, list := range lists {
		clauses = append(clauses, d.add(name, deviceTypes[i], d.arguments(name, list)...))
	}
	return clauses
}

func (d directiveBuilder) single(name directive.ClauseName, group string) {
	d.lists(name, group, group)
}

func (d directiveBuilder) gangArguments() {
	keywords := d.op.Get("gangOperandsArgType").Elements()
	for _, clause := range d.lists(directive.GangClause, "gang", "gangOperands") {
		for i := range clause.Arguments {
			clause.Arguments[i].Keyword = directive.Keyword(strings.ToLower(keywords[0].Case()))
			keywords = keywords[1:]
		}
	}
}

// commonClauses adds if, default, async and wait.
func (d directiveBuilder) commonClauses() {
	d.single(directive.IfClause, "if")
	// Flang has checked default(none), and knows which variables the user can name.
	if d.op.Get("defaultAttr").Case() == "present" {
		d.add(directive.DefaultClause, "").Default = ir.DefaultPresent
	}
	for _, attribute := range []string{"asyncOnly", "async"} {
		d.flags(directive.AsyncClause, attribute)
	}
	d.lists(directive.AsyncClause, "async", "asyncOperands")
	for _, attribute := range []string{"waitOnly", "wait"} {
		d.flags(directive.WaitClause, attribute)
	}
	hasNumber := d.op.Get("hasWaitDevnum").Elements()
	for i, clause := range d.lists(directive.WaitClause, "wait", "waitOperands") {
		if i < len(hasNumber) && hasNumber[i] == "true" {
			clause.Arguments[0].Keyword = directive.DevNum
		}
		for _, number := range d.arguments(directive.WaitClause, fir.Operands(d.op, "waitDevnum")) {
			number.Keyword = directive.DevNum
			clause.Arguments = append(clause.Arguments, number)
		}
	}
	if d.Kind == directive.Wait && !d.Has(directive.WaitClause) {
		d.add(directive.WaitClause, "")
	}
	d.flags(directive.FinalizeClause, "finalize")
	d.flags(directive.IfPresentClause, "ifPresent")
}

var (
	computeKinds = map[string]directive.Kind{
		"acc.parallel": directive.Parallel, "acc.serial": directive.Serial, "acc.kernels": directive.Kernels,
	}
	combinedKinds = map[string]directive.Kind{
		"acc.parallel": directive.ParallelLoop, "acc.serial": directive.SerialLoop, "acc.kernels": directive.KernelsLoop,
	}
)

// computeDirective leaves out the data clauses of a construct that device code meets.
func (t *translator) computeDirective(o *mlir.Op, isNested bool) construct.Site {
	d := t.newDirective(o, computeKinds[o.Name])
	if o.Has("combined") {
		d.Kind = combinedKinds[o.Name]
	}
	d.commonClauses()
	d.flags(directive.SelfClause, "selfAttr")
	d.single(directive.SelfClause, "self")
	d.single(directive.NumGangsClause, "numGangs")
	d.single(directive.NumWorkersClause, "numWorkers")
	d.single(directive.VectorLengthClause, "vectorLength")
	if !isNested {
		d.dataClauses(fir.Operands(o, "data"))
	}
	for _, group := range []string{"firstprivate", "private", "reduction"} {
		for _, entry := range fir.Operands(o, group) {
			d.private(entry.Op)
		}
	}
	return d.Site
}

// controlDirective makes init, shutdown or set.
func (t *translator) controlDirective(o *mlir.Op, kind directive.Kind) construct.Site {
	d := t.newDirective(o, kind)
	d.single(directive.IfClause, "if")
	d.single(directive.DeviceNumClause, "deviceNum")
	d.single(directive.DefaultAsyncClause, "defaultAsync")
	deviceTypes := o.Get("device_types").Elements()
	if o.Has("device_type") {
		deviceTypes = append(deviceTypes, o.Get("device_type"))
	}
	for _, deviceType := range deviceTypes {
		if clause := d.add(directive.DeviceTypeClause, ""); deviceType.Case() != "default" {
			clause.Devices = kindsOf(deviceType)
		}
	}
	return d.Site
}

// language is the construct.Language of Fortran.
type language struct {
	file   *places.File
	report *source.Reporter
}

func (l language) Spell(r source.Range) string { return l.file.Spell(r) }
func (l language) LoopKeyword() string         { return "do" }

func (l language) Conflictf(at, earlier source.Pos, format string, args ...any) {
	d := diag.Errorf(l.file.Position(at), format, args...)
	d.Notes = []diag.Diagnostic{{Position: l.file.Position(earlier), Message: "the earlier one is here"}}
	l.report.List.Add(d)
}
