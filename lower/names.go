package lower

import (
	"fmt"
	"slices"

	"modernc.org/cc/v4"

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

	// symbol is the host's symbol for a function or a static variable.
	symbol *ir.Global
	// definition is a function's, if the file has it.
	definition *syntax.Declarator

	isTypedef, isThreadLocal bool
	// failed is why the declaration could not be lowered.
	failed *failure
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
	if found.failed != nil && found.failed.at != 0 {
		f.failf(at, "cannot use '%s': %s", name, found.failed.diagnostic.Message)
	} else if found.failed != nil {
		panic(found.failed)
	}
	return found
}

func (f *function) lookup(at token.Pos) *entity {
	found := f.find(at)
	if found == nil {
		known := f.outer.Visible(f.visibleAt(at))
		for s := f.locals; s != nil; s = s.parent {
			for name := range s.names {
				known = append(known, name)
			}
		}
		panic(&failure{f.Unknown(at, "use of undeclared identifier", known), at})
	}
	return found
}

func (u *unit) declarationContext(declaration *syntax.Declaration) *function {
	f := u.newFunction("", declaration.Scope, &ir.Region{})
	f.hostDeclaration, f.unevaluated, f.entry = declaration, true, &ir.Region{}
	return f
}

func (u *unit) hostSpecifiers(declaration *syntax.Declaration) *specifiers {
	if u.specified[declaration] == nil {
		list := parsed(u, func() (*cc.DeclarationSpecifiers, error) { return u.outline.Specifiers(declaration) })
		u.specified[declaration] = u.declarationContext(declaration).declarationSpecifiers(list)
	}
	return u.specified[declaration]
}

// hostEntity resolves a declaration outside lowered code.
func (u *unit) hostEntity(declarator *syntax.Declarator) *entity {
	if !declarator.InSpecifiers() && !declarator.IsTypedef() {
		declarator = u.principal(declarator)
	}
	if known := u.entities[declarator.At]; known != nil {
		return known
	}
	e := &entity{name: u.file.Text(declarator.At)}
	if declarator.InSpecifiers() {
		if e.failed = try(func() { u.hostSpecifiers(declarator.Declaration) }); e.failed == nil && u.entities[declarator.At] != nil {
			return u.entities[declarator.At]
		}
	} else {
		// Until it is resolved, the name has no meaning that could be used.
		u.entities[declarator.At] = &entity{failed: try(func() { u.unsupported(declarator.At, "a declaration that depends on itself") })}
		e.failed = try(func() { u.declarationContext(declarator.Declaration).resolve(e, declarator) })
	}
	u.entities[declarator.At] = e
	return e
}

// principal returns the most complete declaration of a function or variable that has several.
func (u *unit) principal(declarator *syntax.Declarator) *syntax.Declarator {
	declaration := declarator.Declaration
	if declaration.Scope != u.outline.Scope && !declaration.IsExtern && !declarator.IsFunction || u.hasAttribute(declarator, "overloadable") {
		return declarator
	}
	best, bestRank := declarator, -1
	for _, other := range u.outline.Scope.Names[u.file.Text(declarator.At)] {
		rank := 0
		switch {
		case other.InSpecifiers() || other.IsTypedef():
			return declarator
		case !other.Initializer.Empty() || other.Declaration.Body.Start == other.Range.End:
			rank = 2
		case !u.file.Is(other.At+2, "]", ")") && other.Declaration.Body.Empty():
			rank = 1
		}
		if rank > bestRank {
			best, bestRank = other, rank
		}
	}
	return best
}

func (u *unit) attributesOf(declarator *syntax.Declarator) []token.Attribute {
	return append(u.file.AttributesIn(declarator.Declaration.Specifiers), u.file.AttributesIn(declarator.Range)...)
}

func (u *unit) hasAttribute(declarator *syntax.Declarator, name string) bool {
	return hasAttribute(u.attributesOf(declarator), name)
}

func hasAttribute(attributes []token.Attribute, name string) bool {
	return slices.ContainsFunc(attributes, func(a token.Attribute) bool { return a.Name == name })
}

func (f *function) resolve(e *entity, declarator *syntax.Declarator) {
	declaration := declarator.Declaration
	specified := f.hostSpecifiers(declaration)
	node := parsed(f.unit, func() (*cc.Declarator, error) { return f.outline.Declarator(declarator) })
	initializer := func() *cc.Initializer {
		return parsed(f.unit, func() (*cc.Initializer, error) { return f.outline.Initializer(declarator) })
	}
	t := f.declaredType(specified, node, declarator.Range, initializer)
	if declaration.IsParameter {
		if t.Kind == ir.ArrayKind && t.Len >= 0 {
			e.declaredAs = t
		}
		t = adjustParameter(t)
	}
	if t.Kind == ir.ArrayKind && t.Len == ir.UnknownLength && !declarator.Initializer.Empty() {
		t = f.hostArrayLength(t, declarator.Initializer, initializer)
	}
	spelling := e.name
	if e.isTypedef = declarator.IsTypedef(); e.isTypedef {
		spelling = "(*(" + e.name + " *)0)"
	}
	e.typ = f.describeHostType(t, spelling, declaration)
	switch {
	case e.isTypedef:
	case t.Kind == ir.FunctionKind:
		f.resolveFunction(e, declarator)
	default:
		f.resolveVariable(e, declarator, specified)
		if t.IsScalar() && t.Is(ir.Const) && !t.Is(ir.Volatile) && !declarator.Initializer.Empty() && !f.isWeak(declarator) {
			try(func() { e.constant = f.constantInitializer(t, initializer()) })
		}
	}
}

// hostArrayLength counts an initialiser. Where that fails, the host C supplies the length.
func (f *function) hostArrayLength(t *ir.Type, r token.Range, initializer func() *cc.Initializer) *ir.Type {
	if inside := f.file.Inside(r.Start); t.Elem.IsScalar() && f.file.Is(r.Start, "{") && f.file.Find(inside, "=") == inside.End && f.file.Kind(inside.Start) != token.String {
		// A table of numbers can be very long, and its commas tell its length.
		return ir.ArrayOf(t.Elem, int64(len(slices.DeleteFunc(f.file.Split(inside), token.Range.Empty))))
	}
	if try(func() { t = f.lengthFromInitializer(t, initializer()) }) != nil {
		return ir.ArrayOf(t.Elem, ir.VariableLength)
	}
	return t
}

// describeHostType tells a type how the host C can ask about it, given an expression of that type.
func (f *function) describeHostType(t *ir.Type, expression string, declaration *syntax.Declaration) *ir.Type {
	switch t.Kind {
	case ir.RecordKind:
		f.spellRecord(t, "__typeof__("+expression+")", declaration)
	case ir.ArrayKind, ir.PointerKind:
		described := *t
		described.Elem = f.describeHostType(t.Elem, expression+"[0]", declaration)
		if t.Len == ir.VariableLength {
			described.Length = hostSize(fmt.Sprintf("sizeof(%s[0]) ? sizeof(%[1]s) / sizeof(%[1]s[0]) : 0", expression), "length of "+expression)
		}
		return &described
	}
	return t
}

func hostSize(expression, name string) *ir.Variable {
	return &ir.Variable{Name: name, Type: ir.Long, HostAddress: addressOf("(long){" + expression + "}")}
}

func (f *function) resolveVariable(e *entity, declarator *syntax.Declarator, specified *specifiers) {
	declaration := declarator.Declaration
	variable := &ir.Variable{Name: e.name, Type: e.typ, At: declarator.At, HostAddress: addressOf(e.name)}
	variable.IsStatic = declaration.Scope == f.outline.Scope || declaration.IsStatic || declaration.IsExtern
	variable.Escapes, variable.HasOtherName = f.escapes(declarator), variable.IsStatic && f.hasOtherName(declarator)
	if e.typ.HasVariableSize() {
		variable.Bytes = hostSize("sizeof("+e.name+")", "size of "+e.name)
	}
	e.variable, e.isThreadLocal = variable, specified.isThreadLocal || variable.IsStatic && f.isThreadPrivate(declarator)
	if declaration.Scope == f.outline.Scope {
		e.symbol = f.hostSymbol(e, 0)
	}
	f.declarations[variable] = declaration
}

func (f *function) resolveFunction(e *entity, declarator *syntax.Declarator) {
	after := declarator.Declaration.End
	if declarator.Declaration.Scope == f.outline.Scope {
		after = 0
	}
	e.symbol = f.hostSymbol(e, after)
	e.symbol.Host.IsLibrary = f.declaresLibraryFunction(declarator) && f.mayBeBuiltin(e.name)
	if !declarator.Declaration.Body.Empty() {
		e.definition = declarator
	}
}

// hostSymbol makes the symbol of a function or static variable that is visible after a token.
func (u *unit) hostSymbol(e *entity, after token.Pos) *ir.Global {
	return u.module.AddGlobal(&ir.Global{Name: e.name, Elem: e.typ, Host: &ir.HostSymbol{Name: e.name, Address: hostExpression{text: "&" + e.name, after: after}, IsLocal: after != 0, Variable: e.variable}})
}

// address returns where a variable is.
func (f *function) address(variable *ir.Variable, at token.Pos) ir.Value {
	if f.addresses[variable] == nil {
		if f.entry == nil || variable.HostAddress == nil {
			f.unsupported(at, "this use of '%s'", variable.Name)
		}
		f.addresses[variable] = ir.Emit(&ir.Builder{Region: f.entry, At: at}, ir.PointerTo(variable.Type), &ir.HostVariable{Variable: variable})
		if declaration := f.declarations[variable]; declaration != nil && f.hostDeclaration == nil && !slices.Contains(f.plan.Addressed, declaration) {
			f.plan.Addressed = append(f.plan.Addressed, declaration)
		}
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
