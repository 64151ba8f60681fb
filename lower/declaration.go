package lower

import (
	"modernc.org/cc/v4"

	"accgo/internal/construct"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/tree"
)

// declaration lowers a declaration inside a region or routine.
func (f *function) declaration(declaration *cc.Declaration) {
	if declaration.Case != cc.DeclarationDecl {
		return
	}
	var s *specifiers
	f.guard(func() { s = f.declarationSpecifiers(declaration.DeclarationSpecifiers) })
	for list := declaration.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
		name, _ := tree.NameOf(list.InitDeclarator.Declarator)
		f.At = name
		declare := func() { f.initDeclarator(s, list.InitDeclarator, name, syntax.At(declaration.Token)) }
		isDeclared := s != nil && f.guard(declare)
		if !isDeclared {
			// Its uses would only repeat the error.
			f.locals.names[f.file.Text(name)] = &entity{failed: &construct.Failure{}}
		}
	}
}

func (f *function) initDeclarator(s *specifiers, n *cc.InitDeclarator, name, semicolon token.Pos) {
	extent := syntax.Extent(n.Declarator)
	if hasAttribute(append(f.file.AttributesIn(extent), s.attributes...), "cleanup") {
		f.unsupported(name, "the attribute 'cleanup'")
	}
	t := f.initDeclaratorType(s, n)
	if n.Initializer != nil {
		t = f.lengthFromInitializer(t, n.Initializer)
	}
	e := &entity{name: f.file.Text(name), typ: t, isTypedef: s.isTypedef, isThreadLocal: s.isThreadLocal}
	fileScope := f.outline.Scope.Lookup(e.name, name)
	seesFileScope := fileScope != nil && !fileScope.IsTypedef() && f.outer.Lookup(e.name, name) == fileScope
	switch {
	case s.isTypedef:
	case (s.isExtern || t.Kind == ir.FunctionKind) && seesFileScope:
		e = f.hostEntity(fileScope)
	case t.Kind == ir.FunctionKind:
		e.symbol = f.hostSymbol(e, semicolon)
		f.classifyFunction(e, true)
	case s.isStatic || s.isExtern:
		// The host C keeps the declaration, so clang lays out the initial value and there is one instance.
		e.variable = &ir.Variable{Name: e.name, Type: t, At: name, IsStatic: true, Escapes: true}
		e.variable.IsThreadLocal = e.isThreadLocal
		e.symbol = f.hostSymbol(e, semicolon)
	default:
		e = f.declareLocal(name, t, nil)
		if n.Initializer != nil {
			f.initialize(f.variablePlace(e, name), n.Initializer)
		}
	}
	f.locals.names[f.file.Text(name)] = e
	// A strict floating value depends on the rounding mode at run time.
	isStrict := f.Strict && t.Kind == ir.FloatKind
	if n.Initializer != nil && isConstScalar(t) && !isStrict && !tree.HasStatements(n.Initializer) {
		e.constant = f.constantInitializer(t, n.Initializer)
	}
}

// declareLocal makes an automatic variable, with an initial value if one is given.
func (f *function) declareLocal(name token.Pos, t *ir.Type, initial ir.Value) *entity {
	if t.Kind == ir.VoidKind {
		f.failf(name, "a variable cannot have the type 'void'")
	}
	variable := &ir.Variable{Name: f.file.Text(name), Type: t, At: name, Scope: f.locals.extent}
	storage := &ir.Alloca{Variable: variable}
	if !f.unevaluated {
		if size := f.sizeOf(t, name); t.HasVariableSize() {
			storage.Bytes = size
		}
		if t.Innermost().Kind == ir.OpaqueKind {
			f.unsupported(name, "the type '%s'", ctype.Spelling(t))
		}
	}
	f.addresses[variable] = ir.Emit(&f.Builder, ir.PointerTo(t), storage)
	e := &entity{name: variable.Name, typ: t, variable: variable}
	f.locals.names[e.name] = e
	switch {
	case initial == nil:
	case t.Kind == ir.RecordKind:
		f.Copy(storage, initial)
	default:
		f.Store(f.Convert(initial, t), storage)
	}
	return e
}

// hideBehindCopy puts new storage in a variable's place, and returns what undoes that.
func (f *function) hideBehindCopy(e *entity, at token.Pos, scope token.Range, startsAsOriginal bool) (restore func()) {
	storage := &ir.Alloca{Variable: &ir.Variable{Name: e.name, Type: e.typ, At: at, Scope: scope}}
	if e.typ.HasVariableSize() {
		storage.Bytes = f.sizeOf(e.typ, at)
	}
	ir.Emit(&f.Builder, ir.PointerTo(e.typ), storage)
	switch {
	case !startsAsOriginal:
	case storage.Bytes == nil:
		f.Copy(storage, f.variablePlace(e, at).value)
	default:
		ir.Do(&f.Builder, &ir.Copy{To: storage, From: f.variablePlace(e, at).value, Bytes: storage.Bytes})
	}
	return override(f.addresses, e.variable, ir.Value(storage))
}

func (f *function) initDeclaratorType(s *specifiers, n *cc.InitDeclarator) *ir.Type {
	return f.declaredType(s, n.Declarator, syntax.Extent(n.Declarator), func() *cc.Initializer { return n.Initializer })
}

// isConstScalar reports whether a variable of a type always has the value that it starts with.
func isConstScalar(t *ir.Type) bool { return t.IsScalar() && t.Is(ir.Const) && !t.Is(ir.Volatile) }
