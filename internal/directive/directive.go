// Package directive parses OpenACC directives and checks what needs no knowledge of C types.
// Expressions stay token ranges, which lowering reads in the directive's scope.
package directive

import (
	"slices"

	"accgo/internal/device"
	"accgo/internal/token"
)

// Kind is a directive's name.
type Kind string

const (
	Parallel     Kind = "parallel"
	Serial       Kind = "serial"
	Kernels      Kind = "kernels"
	ParallelLoop Kind = "parallel loop"
	SerialLoop   Kind = "serial loop"
	KernelsLoop  Kind = "kernels loop"
	Loop         Kind = "loop"
	Data         Kind = "data"
	EnterData    Kind = "enter data"
	ExitData     Kind = "exit data"
	HostData     Kind = "host_data"
	Update       Kind = "update"
	Wait         Kind = "wait"
	Atomic       Kind = "atomic"
	Cache        Kind = "cache"
	Declare      Kind = "declare"
	Routine      Kind = "routine"
	Init         Kind = "init"
	Shutdown     Kind = "shutdown"
	Set          Kind = "set"
)

// Compute returns the compute construct that the directive is or starts with, or "".
func (k Kind) Compute() Kind {
	switch k {
	case Parallel, ParallelLoop:
		return Parallel
	case Serial, SerialLoop:
		return Serial
	case Kernels, KernelsLoop:
		return Kernels
	}
	return ""
}

// IsLoop reports whether the directive is loop or a combined construct.
func (k Kind) IsLoop() bool {
	return k == Loop || k == ParallelLoop || k == SerialLoop || k == KernelsLoop
}

// IsConstruct reports whether the directive applies to the statement after it.
func (k Kind) IsConstruct() bool {
	return k.Compute() != "" || k == Loop || k == Data || k == HostData || k == Atomic
}

// Directive is one parsed directive. Clauses with errors are left out.
type Directive struct {
	Kind Kind
	At   token.Pos
	// Clauses has the arguments of wait and cache as a clause of that name.
	Clauses []*Clause
	// Name is the function in routine(name), or 0.
	Name token.Pos
}

// Clause is one clause. Which fields are set follows from its form in the clause table.
type Clause struct {
	// Name is the current name, also where the source has an old one.
	Name string
	At   token.Pos
	// Group is the device_type clause that this one follows, if any.
	Group *Clause

	Modifiers []string
	// Word is a reduction's operator, or the argument of default.
	Word      string
	Variables []Variable
	Arguments []Argument
	// Devices is the kinds that a device_type clause names, or AnyDevice.
	Devices device.Kind
}

// AnyDevice is device_type(*).
const AnyDevice device.Kind = -1

// Argument is an expression, or an asterisk, with the keyword before its colon if it has one.
type Argument struct {
	Keyword    string
	Expression token.Range
	Asterisk   bool
}

// Variable is a name followed by members, subscripts and sections.
type Variable struct {
	token.Range
	Name  token.Pos
	Steps []Step
}

// Step is one ".m", "->m", "[i]" or "[lower:length]". A "*" is a subscript with no index.
type Step struct {
	At token.Pos
	// Member is the member's name, or 0 for brackets.
	Member    token.Pos
	Arrow     bool
	IsSection bool
	// Lower is also a subscript's index. Either may be empty in a section.
	Lower, Length token.Range
}

// Find returns the first clause with one of the names, or nil.
func (d *Directive) Find(names ...string) *Clause {
	for _, clause := range d.Clauses {
		if slices.Contains(names, clause.Name) {
			return clause
		}
	}
	return nil
}

// Has reports whether the clause has a modifier.
func (c *Clause) Has(modifier string) bool { return slices.Contains(c.Modifiers, modifier) }

// Argument returns the argument with a keyword, or nil.
func (c *Clause) Argument(keyword string) *Argument {
	for i := range c.Arguments {
		if c.Arguments[i].Keyword == keyword {
			return &c.Arguments[i]
		}
	}
	return nil
}

// For returns the directive as it applies to one kind of device (section 2.4): the clauses of that
// kind's device_type group, and those of the defaults that they do not replace.
func (d *Directive) For(kind device.Kind) *Directive {
	var chosen *Clause
	for _, clause := range d.Clauses {
		if clause.Name == "device_type" && clause.Devices&kind != 0 && (chosen == nil || chosen.Devices == AnyDevice) {
			chosen = clause
		}
	}
	resolved := &Directive{Kind: d.Kind, At: d.At, Name: d.Name}
	for _, clause := range d.Clauses {
		replaced := clause.Group == nil && chosen != nil && slices.ContainsFunc(d.Clauses, func(other *Clause) bool {
			return other.Group == chosen && (other.Name == clause.Name || excludes(d.Kind, other.Name, clause.Name))
		})
		if clause.Name != "device_type" && !replaced && (clause.Group == nil || clause.Group == chosen) {
			resolved.Clauses = append(resolved.Clauses, clause)
		}
	}
	return resolved
}
