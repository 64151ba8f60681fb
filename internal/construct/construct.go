// Package construct turns directives into acc ops. It holds the clause and loop rules that front ends share: which
// clauses give which ops, and what the specification forbids.
//
// It knows no source language. A front end makes a Unit for each file and a Function for each function, and calls the
// method for each directive that it meets, such as Compute, Loop or Data. Those call back for expressions and variables
// through a FrontEnd, for loops through a Loop, and for bodies through a func.
package construct

import (
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/recipe"
	"accgo/internal/source"
)

// Language is what messages need from a front end, beyond the module's Notation.
type Language interface {
	// Spell returns some of the user's text.
	Spell(source.Range) string
	// Conflictf reports an error, with a note at the earlier place that it clashes with.
	Conflictf(at, earlier source.Pos, format string, args ...any)
	// LoopKeyword returns the word that starts a counted loop.
	LoopKeyword() string
}

// FrontEnd lowers the parts of a directive that are in the source language, in that directive's scope.
// It builds with its Function's Builder. Any of its methods may panic with a *Failure.
type FrontEnd interface {
	// Guard runs work, and reports the Failure that abandons it, if one does.
	Guard(work func())
	// Scratch runs work in a region and a scope that are thrown away, for its types, constants and errors.
	Scratch(work func())

	// Evaluate lowers an expression. The value matters only if the type is a scalar.
	Evaluate(expression source.Range) (ir.Value, *ir.Type)
	// Lookup returns what a name means.
	Lookup(name source.Range) Symbol
	// Place lowers the address of a variable, or of the part that some steps select. index lowers a subscript.
	Place(v directive.Variable, steps []directive.Step, index func(source.Range) ir.Value) Place
	// UsesOtherElements reports whether the directive's statement names both the element that a variable is, and
	// what may be another element of its array. The array ends where the subscripts start.
	UsesOtherElements(v directive.Variable) bool
	// IsComplete reports whether a type has a size.
	IsComplete(*ir.Type) bool
	// Length lowers the number of elements of an array type, as a Long.
	Length(array *ir.Type, at source.Pos) ir.Value
}

// Symbol is what a name in a clause means.
type Symbol struct {
	// Variable is nil if it names something else.
	Variable *ir.Variable
	// IsExtern says that the visible declaration leaves the definition to another.
	IsExtern bool
	// DeclaredAs is the array type of a parameter that is passed as a pointer, or nil.
	DeclaredAs *ir.Type
}

// Place is a variable, or a part of one.
type Place struct {
	Address ir.Value
	// Align is 0 unless the place is less aligned than its type, as in a packed struct.
	Align      int64
	IsBitField bool
	// Bounds is for a language whose sections are not steps. They are innermost first, and Array is the place's name.
	Bounds []ir.Value
	Array  string
	// MayBeOnDevice lets an array be in deviceptr, as in Fortran.
	MayBeOnDevice bool
	// Class is for the private copies of a place that holds objects of a class.
	Class recipe.Class
	// Redirect makes the code that names the place use another address, until restore is called.
	Redirect func(address ir.Value) (restore func())
}

// Site is a directive where it stands.
type Site struct {
	*directive.Directive
	// Extent runs from the start of the directive's line to the end of any statement that it applies to.
	Extent source.Range
}

// Unit is the state that the directives of a file share.
type Unit struct {
	module   *ir.Module
	report   *source.Reporter
	language Language

	declaredAt map[declared]source.Pos
	autoLoops  []autoLoop
	// pointersInClauses has each pointer that a clause maps as a variable of its own.
	pointersInClauses map[string]bool
	barePointers      []barePointer
	// Uncounted is the auto loops to lower as they are written. See UncountedLoops.
	Uncounted map[source.Pos]bool
}

// NewUnit starts on a file. The module needs its Notation and its Devices.
func NewUnit(module *ir.Module, report *source.Reporter, language Language) *Unit {
	return &Unit{
		module: module, report: report, language: language,
		declaredAt: map[declared]source.Pos{}, pointersInClauses: map[string]bool{},
	}
}

// Function lowers the directives of one function.
type Function struct {
	*Unit
	b     *ir.Builder
	front FrontEnd
	name  string
	body  *ir.Region
	// Routine is set by the front end if the function is device code.
	Routine *ir.Function

	// compute is the enclosing compute construct, or nil.
	compute *directive.Directive
	// loops is the enclosing loops that name a level, outermost first.
	loops []*ir.Loop
	// isNested says that compute is inside another compute construct, or in a routine.
	isNested bool
	// visible is the data and compute constructs around, outermost first.
	visible []*directive.Directive
	// onHost has the subscripts of the enclosing compute construct's private copies, by where each starts.
	onHost map[source.Pos]ir.Value
}

// NewFunction starts on a function, whose body is the builder's region. The name is empty for file scope.
func (u *Unit) NewFunction(name string, b *ir.Builder, front FrontEnd) *Function {
	return &Function{Unit: u, b: b, front: front, name: name, body: b.Region}
}

// lowering is the work on one directive.
type lowering struct {
	*Function
	Site
}

func (f *Function) at(site Site) lowering { return lowering{f, site} }

// resetPosition gives the ops that follow the directive's position, after the front end has lowered an expression.
func (l lowering) resetPosition() { l.b.At = l.Extent.Start }

func (l lowering) source() ir.Source {
	at := l.Extent.Start
	return ir.Source{Directive: l.Kind, Function: l.name, At: at, End: max(at, l.Extent.End-1)}
}

func (u *Unit) typeName(t *ir.Type) string { return u.module.Notation.Type(t) }
