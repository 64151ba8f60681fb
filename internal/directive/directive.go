// Package directive is the model of a parsed OpenACC directive, the table of which clause may stand where, and the
// restrictions that need no types. It knows no source language: a front end's parser fills the model in, and
// expressions stay ranges of its text, which only that front end can evaluate.
package directive

import (
	"slices"

	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// Kind is a directive's name.
type Kind = ir.Directive

const (
	Parallel     = ir.Parallel
	Serial       = ir.Serial
	Kernels      = ir.Kernels
	ParallelLoop = ir.ParallelLoop
	SerialLoop   = ir.SerialLoop
	KernelsLoop  = ir.KernelsLoop
	Loop         = ir.LoopDirective
	Data         = ir.DataDirective
	EnterData    = ir.EnterData
	ExitData     = ir.ExitData
	HostData     = ir.HostData
	Update       = ir.Update
	Wait         = ir.Wait
	Atomic       = ir.AtomicDirective
	Cache        = ir.CacheDirective
	Declare      = ir.Declare
	Routine      = ir.Routine
	Init         = ir.Init
	Shutdown     = ir.Shutdown
	Set          = ir.Set
	Shape        = ir.Shape
)

// Directive is one parsed directive. Clauses with errors are left out.
type Directive struct {
	Kind Kind
	// At is the directive's name.
	At source.Pos
	// Clauses has the arguments of wait, cache and shape as a clause of that name.
	Clauses []*Clause
	// Name is the function in routine(name), without any qualifiers, or 0.
	Name source.Pos
}

// Clause is one clause. Which fields are set follows from the Form of its Rule.
type Clause struct {
	// Name is the current name, also where Spelling is an old one.
	Name     ClauseName
	Spelling string
	At       source.Pos
	// Group is the device_type clause that this one follows, if any.
	Group *Clause

	Modifiers ir.Modifiers
	Operator  ir.Operator
	Default   ir.Default
	Variables []Variable
	Arguments []Argument
	// Devices is the kinds that a device_type clause names, or AnyDevice. DeviceNames is their names, in lower case.
	Devices     device.Kind
	DeviceNames []string
}

// AnyDevice is device_type(*).
const AnyDevice device.Kind = -1

// Argument is an expression or an asterisk.
type Argument struct {
	// Keyword is the word before its colon, or else the first that the clause's Rule lists.
	Keyword    Keyword
	Expression source.Range
	Asterisk   bool
}

// Variable is a name followed by members, subscripts and sections, outermost first.
type Variable struct {
	source.Range
	// Text is all of it, for messages.
	Text  string
	Name  source.Range
	Steps []Step
}

// Step selects a member, an element or a section. A dereference is a subscript with no index.
type Step struct {
	At source.Pos
	// Member is the member's name, or 0. Arrow says that it is selected through a pointer.
	Member    source.Pos
	Arrow     bool
	IsSection bool
	// Lower is also a subscript's index, and counts from 0. Either may be empty in a section.
	Lower, Length source.Range
}

// HasSection reports whether any step is a section.
func (v Variable) HasSection() bool {
	return slices.ContainsFunc(v.Steps, func(step Step) bool { return step.IsSection })
}

// HasMember reports whether any step selects a member.
func (v Variable) HasMember() bool {
	return slices.ContainsFunc(v.Steps, func(step Step) bool { return step.Member != 0 })
}

// TrailingSubscripts returns the index of the first step after the last member.
func (v Variable) TrailingSubscripts() int {
	first := len(v.Steps)
	for first > 0 && v.Steps[first-1].Member == 0 {
		first--
	}
	return first
}

// EndsInSubscript reports whether the last step is a subscript or a section.
func (v Variable) EndsInSubscript() bool { return v.TrailingSubscripts() < len(v.Steps) }

// Find returns the first clause with one of the names, or nil.
func (d *Directive) Find(names ...ClauseName) *Clause {
	for _, clause := range d.Clauses {
		if slices.Contains(names, clause.Name) {
			return clause
		}
	}
	return nil
}

// Has reports whether the directive has a clause.
func (d *Directive) Has(name ClauseName) bool { return d.Find(name) != nil }

// All returns the clauses with one of the names.
func (d *Directive) All(names ...ClauseName) (clauses []*Clause) {
	for _, clause := range d.Clauses {
		if slices.Contains(names, clause.Name) {
			clauses = append(clauses, clause)
		}
	}
	return clauses
}

// HasArgument reports whether the clause has an argument with a keyword.
func (c *Clause) HasArgument(keyword Keyword) bool {
	return slices.ContainsFunc(c.Arguments, func(a Argument) bool { return a.Keyword == keyword })
}

// For returns the directive as it applies to one kind of device (section 2.4): the clauses of that
// kind's device_type group, and those of the defaults that they do not replace.
func (d *Directive) For(kind device.Kind) *Directive {
	group := d.groupFor(kind)
	resolved := &Directive{Kind: d.Kind, At: d.At, Name: d.Name}
	for _, clause := range d.Clauses {
		applies := clause.Group == group || clause.Group == nil && !d.replaces(group, clause)
		if applies && clause.Name != DeviceTypeClause {
			resolved.Clauses = append(resolved.Clauses, clause)
		}
	}
	return resolved
}

// groupFor returns the device_type clause that names a kind, or else the one with an asterisk, or else nil.
func (d *Directive) groupFor(kind device.Kind) (group *Clause) {
	for _, clause := range d.All(DeviceTypeClause) {
		if clause.Devices&kind != 0 && (group == nil || group.Devices == AnyDevice) {
			group = clause
		}
	}
	return group
}

// replaces reports whether a group has a clause that takes the place of a default one.
func (d *Directive) replaces(group, clause *Clause) bool {
	return slices.ContainsFunc(d.Clauses, func(other *Clause) bool {
		return other.Group == group && (other.Name == clause.Name || excludes(d.Kind, other.Name, clause.Name))
	})
}
