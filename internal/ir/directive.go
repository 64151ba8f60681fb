package ir

import (
	"slices"

	"accgo/internal/device"
	"accgo/internal/source"
)

// Directive is the kind of directive that an op comes from.
type Directive uint8

const (
	// NoDirective is that of an op that a pass made, such as a plain loop that it has counted.
	NoDirective Directive = iota
	Parallel
	Serial
	Kernels
	ParallelLoop
	SerialLoop
	KernelsLoop
	LoopDirective
	DataDirective
	EnterData
	ExitData
	HostData
	Update
	Wait
	AtomicDirective
	CacheDirective
	Declare
	Routine
	Init
	Shutdown
	Set
	// Shape stands in a struct, and gives the sections of its members.
	Shape
)

var directiveNames = []string{
	NoDirective: "", Parallel: "parallel", Serial: "serial", Kernels: "kernels",
	ParallelLoop: "parallel loop", SerialLoop: "serial loop", KernelsLoop: "kernels loop", LoopDirective: "loop",
	DataDirective: "data", EnterData: "enter data", ExitData: "exit data", HostData: "host_data",
	Update: "update", Wait: "wait", AtomicDirective: "atomic", CacheDirective: "cache",
	Declare: "declare", Routine: "routine", Init: "init", Shutdown: "shutdown", Set: "set", Shape: "shape",
}

// String returns the directive's name in the specification.
func (d Directive) String() string { return directiveNames[d] }

// DirectiveNamed is the inverse of String. It returns NoDirective for an unknown name.
func DirectiveNamed(name string) Directive {
	return Directive(max(slices.Index(directiveNames, name), 0))
}

// Construct returns Parallel, Serial or Kernels for such a directive or its combined form, and else NoDirective.
func (d Directive) Construct() Directive {
	switch d {
	case Parallel, ParallelLoop:
		return Parallel
	case Serial, SerialLoop:
		return Serial
	case Kernels, KernelsLoop:
		return Kernels
	}
	return NoDirective
}

// IsCompute reports whether the directive is a compute construct, or starts with one.
func (d Directive) IsCompute() bool { return d.Construct() != NoDirective }

// IsConstruct reports whether the directive applies to the statement after it.
func (d Directive) IsConstruct() bool {
	return d.IsCompute() || d == LoopDirective || d == DataDirective || d == HostData || d == AtomicDirective
}

// IsCombined reports whether the directive is a compute construct and a loop in one.
func (d Directive) IsCombined() bool { return d == ParallelLoop || d == SerialLoop || d == KernelsLoop }

// IsLoop reports whether the directive is loop, or a combined construct.
func (d Directive) IsLoop() bool { return d == LoopDirective || d.IsCombined() }

// Source says where an op of OpenACC comes from.
type Source struct {
	Directive Directive
	// Function is the user's function that holds the directive.
	Function string
	// End is the last place of the construct.
	At, End source.Pos
}

// Site is all that one directive does on the host. It becomes a function that the host code calls.
//
//	cir.scope {site = 0} { ... }
type Site struct {
	op
	Index int
	Body  *Region
}

// UsualOps returns the ops of a site. If it ends by choosing between two versions, they go on with those of the first.
func (s *Site) UsualOps() []Op {
	ops := s.Body.Ops
	if len(ops) > 0 {
		if choice, isChoice := ops[len(ops)-1].(*If); isChoice && Has[*Compute](choice.Then) {
			return append(ops[:len(ops):len(ops)], choice.Then.Ops...)
		}
	}
	return ops
}

// Queue is the async and wait clauses.
type Queue struct {
	// Async is nil without an async clause.
	Async Value
	// WaitAll is a wait with no list.
	WaitAll    bool
	Waits      []Value
	WaitDevice Value
}

// Default is the argument of a default clause.
type Default uint8

const (
	NoDefault Default = iota
	DefaultNone
	DefaultPresent
)

// Clauses is what data and compute directives share.
type Clauses struct {
	Source
	Queue
	// DataOperands holds a DataEntry for each variable of the data clauses.
	DataOperands []Value
	// If is computed before all that it guards in the site.
	If      Value
	Default Default
}

// Entries returns the DataOperands by their own type.
func (c *Clauses) Entries() []*DataEntry {
	entries := make([]*DataEntry, len(c.DataOperands))
	for i, operand := range c.DataOperands {
		entries[i] = operand.(*DataEntry)
	}
	return entries
}

func (c *Clauses) operands(more [][]Value, singles ...*Value) []*Value {
	return places(append(more, c.Waits, c.DataOperands), append(singles, &c.If, &c.Async, &c.WaitDevice)...)
}

// Executable is a directive with no body, or a declare of static variables.
//
//	acc.enter_data dataOperands(%a)
//	acc.exit_data, acc.update, acc.wait, acc.declare_enter
type Executable struct {
	op
	Clauses
	Finalize, IfPresent bool
}

// Control is an init, shutdown or set directive. Number and DefaultAsync may be nil.
//
//	acc.set device_num(%n) attributes {kinds = 8}
type Control struct {
	op
	Source
	Kinds                device.Kind
	SetsDevice           bool
	Number, DefaultAsync Value
}

func (o *Executable) Operands() []*Value { return o.operands(nil) }
func (o *Control) Operands() []*Value    { return []*Value{&o.Number, &o.DefaultAsync} }

func (o *Site) Regions() []*Region { return []*Region{o.Body} }
