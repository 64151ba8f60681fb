package lower

import (
	"fmt"
	"slices"

	"accgo/internal/construct"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// entity is what an ordinary identifier means.
type entity struct {
	name string
	typ  *ir.Type
	// variable is nil for typedefs, enumerators and functions.
	variable *ir.Variable
	// constant is the value of an enumerator, or of a const scalar with a constant initialiser.
	constant ir.Value
	// declaredAs is the array type of a parameter that was adjusted to a pointer.
	declaredAs *ir.Type
	// lengthDeclaration is the C that keeps its length, if that is variable and no clause has needed it yet.
	lengthDeclaration string

	// symbol is the host's symbol for a function or a static variable.
	symbol *ir.Global
	// definition is a function's, if the file has it.
	definition *syntax.Declarator

	isTypedef, isThreadLocal bool
	// failed is why the declaration could not be lowered.
	failed *construct.Failure
}

// scope is a block of lowered code.
type scope struct {
	parent *scope
	extent token.Range
	names  map[string]*entity
	tags   map[string]*ir.Type
	labels map[string]*label
}

// inScope lowers code in a new block scope.
func (f *function) inScope(extent token.Range, lower func()) {
	f.locals = &scope{parent: f.locals, extent: extent, names: map[string]*entity{}, tags: map[string]*ir.Type{}}
	defer func() { f.locals = f.locals.parent }()
	lower()
}

// visibleAt returns the C token whose scope a token has. Those of a directive have the directive's.
func (f *function) visibleAt(at token.Pos) token.Pos {
	switch {
	case f.file.Code.Contains(at):
		return at
	case f.hostDeclaration != nil:
		return f.hostDeclaration.Specifiers.End
	case f.site != nil:
		return f.site.Pragma
	}
	return f.At
}

// find returns what the identifier at a token means, or nil.
func (f *function) find(at token.Pos) *entity {
	name := f.file.Text(at)
	var found *entity
	for s := f.locals; s != nil && found == nil; s = s.parent {
		found = s.names[name]
	}
	if found == nil {
		declarator := f.outer.Lookup(name, f.visibleAt(at))
		if declarator == nil {
			return nil
		}
		found = f.hostEntity(declarator)
	}
	if found.failed != nil && found.failed.IsReported() {
		panic(found.failed)
	}
	if found.failed != nil {
		f.failf(at, "cannot use '%s': %s", name, found.failed.Diagnostic.Message)
	}
	return found
}

// lookup is find for a name that must be declared.
func (f *function) lookup(at token.Pos) *entity {
	found := f.find(at)
	if found == nil {
		known := f.outer.Visible(f.visibleAt(at))
		for s := f.locals; s != nil; s = s.parent {
			for name := range s.names {
				known = append(known, name)
			}
		}
		f.failUnknown(at, "use of undeclared identifier", known)
	}
	return found
}

// address returns where a variable is. The first use of one of the host's makes it an operand of the outline.
func (f *function) address(variable *ir.Variable, at token.Pos) ir.Value {
	if address := f.addresses[variable]; address != nil {
		return address
	}
	if f.entry == nil || variable.HostAddress == nil {
		f.unsupported(at, "this use of '%s'", variable.Name)
	}
	entry := &ir.Builder{Region: f.entry, At: at}
	f.addresses[variable] = ir.Emit(entry, ir.PointerTo(variable.Type), &ir.HostVariable{Variable: variable})
	declaration := f.declarations[variable]
	if declaration != nil && f.hostDeclaration == nil && !slices.Contains(f.plan.Addressed, declaration) {
		f.plan.Addressed = append(f.plan.Addressed, declaration)
	}
	return f.addresses[variable]
}

// variablePlace returns a variable as an lvalue.
func (f *function) variablePlace(e *entity, at token.Pos) operand {
	place := operand{typ: e.typ, isPlace: true, constant: e.constant}
	if e.symbol != nil && f.addresses[e.variable] == nil && (f.entry == nil || e.variable.HostAddress == nil) {
		if e.isThreadLocal {
			f.unsupported(at, "the thread-local variable '%s'", e.name)
		}
		place.value = e.symbol
	} else {
		place.value = f.address(e.variable, at)
	}
	place.path = fmt.Sprint(e.variable.At)
	return place
}
