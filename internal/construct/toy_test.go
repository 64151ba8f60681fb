package construct_test

import (
	"fmt"
	"strconv"
	"strings"

	"accgo/internal/construct"
	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// toy is a front end for a language with no syntax to speak of. Its text is a list of words, an expression is a number
// or a variable's name, and its one loop is "do counter = first, last, step".
type toy struct {
	ir.Builder
	acc    *construct.Function
	module *ir.Module
	report *source.Reporter

	words     []string
	variables map[string]*ir.Variable
	addresses map[string]ir.Value
}

func newToy(variables map[string]*ir.Type) *toy {
	t := &toy{words: []string{""}, variables: map[string]*ir.Variable{}, addresses: map[string]ir.Value{}}
	t.module = &ir.Module{Notation: toyNotation{}, Devices: []device.Kind{device.Multicore, device.Sim}}
	t.report = &source.Reporter{Positioner: t}
	t.Region = t.module.AddFunction("main", ir.FunctionOf(ir.Void), ir.HostOutline).Body
	t.acc = construct.NewUnit(t.module, t.report, t).NewFunction("main", &t.Builder, t)
	for name, typ := range variables {
		t.variables[name] = &ir.Variable{Name: name, Type: typ}
		t.addresses[name] = ir.Emit(&t.Builder, ir.PointerTo(typ), &ir.HostVariable{Variable: t.variables[name]})
	}
	return t
}

type toyNotation struct{ ir.Notation }

func (toyNotation) Type(t *ir.Type) string { return fmt.Sprintf("%d bytes", t.Size()) }

func (t *toy) Position(at source.Pos) diag.Position { return diag.Position{File: "toy", Line: int(at)} }
func (t *toy) Spell(r source.Range) string          { return strings.Join(t.words[r.Start:r.End], "") }
func (t *toy) LoopKeyword() string                  { return "do" }

func (t *toy) Conflictf(at, _ source.Pos, format string, args ...any) {
	t.report.Errorf(at, format, args...)
}

func (t *toy) Guard(work func()) {
	failed := construct.Try(work)
	if failed != nil && !failed.IsReported() {
		t.report.List.Add(failed.Diagnostic)
	}
}

func (t *toy) Scratch(work func()) { t.Block(work) }

func (t *toy) Evaluate(expression source.Range) (ir.Value, *ir.Type) {
	value := t.value(t.Spell(expression))
	return value, value.Type()
}

func (t *toy) value(word string) ir.Value {
	n, err := strconv.ParseInt(word, 10, 64)
	if err != nil {
		return t.Load(t.addresses[word])
	}
	return ir.Number(ir.Int, n)
}

func (t *toy) Lookup(name source.Range) construct.Symbol {
	return construct.Symbol{Variable: t.variables[t.Spell(name)]}
}

// Place needs no steps, since the language has no records.
func (t *toy) Place(v directive.Variable, _ []directive.Step, _ func(source.Range) ir.Value) construct.Place {
	name := t.Spell(v.Name)
	original := t.addresses[name]
	return construct.Place{Address: original, Redirect: func(address ir.Value) func() {
		t.addresses[name] = address
		return func() { t.addresses[name] = original }
	}}
}

func (t *toy) UsesOtherElements(directive.Variable) bool    { return false }
func (t *toy) IsComplete(typ *ir.Type) bool                 { return typ.IsComplete() }
func (t *toy) Length(array *ir.Type, _ source.Pos) ir.Value { return ir.Index(array.Len) }

// doLoop counts up to last, or down to it with a negative step.
type doLoop struct {
	t                    *toy
	counter, first, last string
	step                 int64
	// inner is the loop that it holds, and body the code before that.
	inner *doLoop
	body  func()
}

func (l *doLoop) statement() construct.Statement {
	return construct.Statement{At: l.t.word("do").Start, Loop: l}
}

func (l *doLoop) Statements() (statements []construct.Statement) {
	if l.body != nil {
		statements = append(statements, construct.Statement{At: l.t.word("code").Start})
	}
	if l.inner != nil {
		statements = append(statements, l.inner.statement())
	}
	return statements
}

func (l *doLoop) Canonical([]construct.Loop) construct.CanonicalLoop { return l }
func (l *doLoop) MayLeave() bool                                     { return false }
func (l *doLoop) Bind(counter ir.Value)                              { l.t.addresses[l.counter] = l.t.Slot(counter) }

func (l *doLoop) Start() construct.Start {
	return construct.Start{At: l.t.word("do").Start, Counter: l.counter, First: l.t.value(l.first)}
}

func (l *doLoop) Limits() construct.Limits {
	limits := construct.Limits{Step: ir.Index(l.step), Test: ir.LessEqual, Bound: l.t.value(l.last), Compared: ir.Int}
	if l.step < 0 {
		limits.Test = ir.GreaterEqual
	}
	return limits
}

func (l *doLoop) Body() {
	if l.body != nil {
		l.body()
	}
	if l.inner != nil {
		l.inner.AsWritten(nil, true)
	}
}

func (l *doLoop) AsWritten([]construct.Loop, bool) {
	t, limits := l.t, l.Limits()
	l.Bind(t.value(l.first))
	passes := func() ir.Value { return t.Compare(limits.Test, t.value(l.counter), limits.Bound) }
	step := func() {
		t.Store(t.Exact(ir.Add, t.value(l.counter), ir.Number(ir.Int, l.step)), t.addresses[l.counter])
	}
	t.While(passes, l.Body, step)
}

// In place of a parser, these build the model of a directive.

func (t *toy) word(text string) source.Range {
	t.words = append(t.words, text)
	return source.Range{Start: source.Pos(len(t.words) - 1), End: source.Pos(len(t.words))}
}

// clause takes expressions, or for a list of variables "name" and "name lower length".
func (t *toy) clause(name directive.ClauseName, items ...string) *directive.Clause {
	clause := &directive.Clause{Name: name, Spelling: string(name), At: t.word(string(name)).Start}
	rule := name.Rule()
	for _, item := range items {
		if rule.Form == directive.VariableList || rule.Form == directive.ReductionList {
			clause.Variables = append(clause.Variables, t.variable(strings.Fields(item)))
			continue
		}
		argument := directive.Argument{Expression: t.word(item)}
		if len(rule.Keywords) > 0 {
			argument.Keyword = rule.Keywords[0]
		}
		clause.Arguments = append(clause.Arguments, argument)
	}
	return clause
}

func (t *toy) variable(parts []string) directive.Variable {
	name := t.word(parts[0])
	v := directive.Variable{Range: name, Name: name}
	if len(parts) > 1 {
		section := directive.Step{At: t.word("(").Start, IsSection: true, Lower: t.word(parts[1])}
		t.word(" for ")
		section.Length = t.word(parts[2])
		v.End = t.word(")").End
		v.Steps = append(v.Steps, section)
	}
	v.Text = t.Spell(v.Range)
	return v
}

func (t *toy) site(kind directive.Kind, clauses ...*directive.Clause) construct.Site {
	line := t.word(kind.String())
	d := &directive.Directive{Kind: kind, At: line.Start, Clauses: clauses}
	d.Check(toyReporter{t.report, t}, false)
	return construct.Site{Directive: d, Extent: line}
}

type toyReporter struct {
	*source.Reporter
	construct.Language
}

func (t *toy) loop(site construct.Site, loop *doLoop) {
	t.acc.EachVariant(site, func(variant construct.Site, _ bool) {
		t.Guard(func() { t.acc.Loop(variant, loop.statement()) })
	})
}

// combined lowers a combined construct.
func (t *toy) combined(site construct.Site, loop *doLoop) *ir.Compute {
	return t.acc.Compute(site, func() { t.loop(site, loop) })
}
