package lower

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/construct"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// Declarations outside lowered code are parsed and resolved only when device code or a clause names them, so that
// the rest of the file may use any C that clang accepts.

// declarationContext makes a function in which to resolve one declaration. What it builds is thrown away.
func (u *unit) declarationContext(declaration *syntax.Declaration) *function {
	f := u.newFunction("", declaration.Scope, &ir.Region{})
	f.hostDeclaration = declaration
	f.unevaluated = true
	f.entry = &ir.Region{}
	return f
}

func (u *unit) hostSpecifiers(declaration *syntax.Declaration) *specifiers {
	if u.specified[declaration] == nil {
		list, err := u.outline.Specifiers(declaration)
		u.checkParsed(err)
		u.specified[declaration] = u.declarationContext(declaration).declarationSpecifiers(list)
	}
	return u.specified[declaration]
}

// hostEntity resolves a declaration outside lowered code.
func (u *unit) hostEntity(declarator *syntax.Declarator) *entity {
	if !declarator.InSpecifiers() && !declarator.IsTypedef() {
		declarator = u.principal(declarator)
	}
	at := declarator.At
	if known := u.entities[at]; known != nil {
		return known
	}
	e := &entity{name: u.file.Text(at)}
	if declarator.InSpecifiers() {
		// It is an enumerator, which resolving its enum declares.
		e.failed = construct.Try(func() { u.hostSpecifiers(declarator.Declaration) })
		if e.failed == nil && u.entities[at] != nil {
			return u.entities[at]
		}
	} else {
		// Until it is resolved, the name has no meaning that could be used.
		circular := construct.Try(func() { u.unsupported(at, "a declaration that depends on itself") })
		u.entities[at] = &entity{failed: circular}
		e.failed = construct.Try(func() { u.declarationContext(declarator.Declaration).resolve(e, declarator) })
	}
	u.entities[at] = e
	return e
}

// principal returns the most complete declaration of a function or variable that has several.
func (u *unit) principal(declarator *syntax.Declarator) *syntax.Declarator {
	declaration := declarator.Declaration
	hasLinkage := declaration.Scope == u.outline.Scope || declaration.IsExtern || declarator.IsFunction
	if !hasLinkage || u.hasAttribute(declarator, "overloadable") {
		return declarator
	}
	all := u.outline.Scope.Names[u.file.Text(declarator.At)]
	isOtherKind := func(d *syntax.Declarator) bool { return d.InSpecifiers() || d.IsTypedef() }
	if len(all) == 0 || slices.ContainsFunc(all, isOtherKind) {
		return declarator
	}
	return slices.MaxFunc(all, func(a, b *syntax.Declarator) int { return u.completeness(a) - u.completeness(b) })
}

// completeness puts a definition above a declaration, and that above one with empty brackets.
func (u *unit) completeness(d *syntax.Declarator) int {
	switch {
	case !d.Initializer.Empty() || d.Declaration.Body.Start == d.Range.End:
		return 2
	case !u.file.Is(d.At+2, "]", ")") && d.Declaration.Body.Empty():
		return 1
	}
	return 0
}

func (f *function) parseInitializer(declarator *syntax.Declarator) *cc.Initializer {
	initializer, err := f.outline.Initializer(declarator)
	f.checkParsed(err)
	return initializer
}

func (f *function) resolve(e *entity, declarator *syntax.Declarator) {
	declaration := declarator.Declaration
	specified := f.hostSpecifiers(declaration)
	node, err := f.outline.Declarator(declarator)
	f.checkParsed(err)
	initializer := func() *cc.Initializer { return f.parseInitializer(declarator) }
	hasInitializer := !declarator.Initializer.Empty()
	t := f.declaredType(specified, node, declarator.Range, initializer)
	if declaration.IsParameter {
		f.noteArrayParameter(e, t, declarator)
		t = ctype.Parameter(t)
	}
	if t.Kind == ir.ArrayKind && t.Len == ir.UnknownLength && hasInitializer {
		t = f.hostArrayLength(t, declarator)
	}
	e.isTypedef = declarator.IsTypedef()
	if e.isTypedef {
		e.typ = f.describeHostType(t, "(*("+e.name+" *)0)", declaration)
		return
	}
	e.typ = f.describeHostType(t, e.name, declaration)
	if t.Kind == ir.FunctionKind {
		f.resolveFunction(e, declarator)
		return
	}
	f.resolveVariable(e, declarator, specified)
	if isConstScalar(t) && hasInitializer && !f.isWeak(declarator) {
		construct.Try(func() { e.constant = f.constantInitializer(t, initializer()) })
	}
}

// noteArrayParameter keeps the array that a parameter is declared as, if its length can be had.
func (f *function) noteArrayParameter(e *entity, t *ir.Type, declarator *syntax.Declarator) {
	if t.Kind != ir.ArrayKind || t.Len == ir.UnknownLength {
		return
	}
	array := *t
	if t.Len == ir.VariableLength {
		length := f.repeatableLength(declarator)
		if length == "" {
			return
		}
		// The host C works it out a second time, as the function starts.
		name := fmt.Sprint("__accgo_length_", declarator.At)
		e.lengthDeclaration = fmt.Sprintf("const long %s __attribute__((nodebug)) = %s;", name, length)
		array.Length = hostSize(name, "length of "+e.name)
	}
	e.declaredAs = &array
}

// repeatableLength returns the C in an array declarator's first brackets, or "" if that assigns something.
func (f *function) repeatableLength(declarator *syntax.Declarator) string {
	open := declarator.At + 1
	for f.file.Is(open, ")") {
		open++
	}
	if !f.file.Is(open, "[") {
		return ""
	}
	length := f.file.Inside(open)
	for f.file.Is(length.Start, "static", "const", "volatile", "restrict") {
		length.Start++
	}
	var words []string
	for p := length.Start; p < length.End; p++ {
		if f.file.Is(p, "++", "--", "=", "+=", "-=", "*=", "/=") {
			return ""
		}
		words = append(words, f.file.Text(p))
	}
	return strings.Join(words, " ")
}

// hostArrayLength counts an initialiser. Where that fails, the host C supplies the length.
func (f *function) hostArrayLength(t *ir.Type, declarator *syntax.Declarator) *ir.Type {
	brace := declarator.Initializer.Start
	items := f.file.Inside(brace)
	isPlainList := f.file.Is(brace, "{") && f.file.Find(items, "=") == items.End
	if t.Elem.IsScalar() && isPlainList && f.file.Kind(items.Start) != token.String {
		// A table of numbers can be very long, and its commas tell its length.
		return ir.ArrayOf(t.Elem, int64(len(slices.DeleteFunc(f.file.Split(items), token.Range.Empty))))
	}
	sized := ir.ArrayOf(t.Elem, ir.VariableLength)
	construct.Try(func() { sized = f.lengthFromInitializer(t, f.parseInitializer(declarator)) })
	return sized
}

// describeHostType tells a type how the host C can ask about it, given an expression of that type.
func (u *unit) describeHostType(t *ir.Type, expression string, declaration *syntax.Declaration) *ir.Type {
	switch t.Kind {
	case ir.RecordKind:
		u.spellRecord(t, "__typeof__("+expression+")", declaration)
	case ir.ArrayKind, ir.PointerKind:
		described := *t
		described.Elem = u.describeHostType(t.Elem, expression+"[0]", declaration)
		if t.Len == ir.VariableLength {
			length := fmt.Sprintf("sizeof(%s[0]) ? sizeof(%[1]s) / sizeof(%[1]s[0]) : 0", expression)
			described.Length = hostSize(length, "length of "+expression)
		}
		return &described
	}
	return t
}

// hostSize makes a variable whose value the host C works out at each directive.
func hostSize(expression, name string) *ir.Variable {
	return &ir.Variable{Name: name, Type: ir.Long, HostAddress: addressOf("(long){" + expression + "}")}
}

func (f *function) resolveVariable(e *entity, declarator *syntax.Declarator, specified *specifiers) {
	declaration := declarator.Declaration
	variable := &ir.Variable{Name: e.name, Type: e.typ, At: declarator.At, HostAddress: addressOf(e.name)}
	variable.IsStatic = declaration.Scope == f.outline.Scope || declaration.IsStatic || declaration.IsExtern
	variable.Escapes = f.escapes(declarator)
	variable.HasOtherName = variable.IsStatic && f.hasOtherName(declarator)
	variable.IsWeak = variable.IsStatic && (f.isWeak(declarator) || f.hasAttribute(declarator, "weak"))
	if e.typ.HasVariableSize() {
		variable.Bytes = hostSize("sizeof("+e.name+")", "size of "+e.name)
	}
	e.variable = variable
	e.isThreadLocal = specified.isThreadLocal || variable.IsStatic && f.isThreadPrivate(declarator)
	variable.IsThreadLocal = e.isThreadLocal
	if declaration.Scope == f.outline.Scope {
		e.symbol = f.hostSymbol(e, 0)
	} else if declaration.IsStatic && e.typ.Is(ir.Const) {
		// Regions are given its address, but it may be a table of pointers that the runtime has to know of.
		f.hostSymbol(e, declaration.End)
	}
	f.declarations[variable] = declaration
}

func (f *function) resolveFunction(e *entity, declarator *syntax.Declarator) {
	after := declarator.Declaration.End
	if declarator.Declaration.Scope == f.outline.Scope {
		after = 0
	}
	e.symbol = f.hostSymbol(e, after)
	f.classifyFunction(e, f.declaresLibraryFunction(declarator))
	if !declarator.Declaration.Body.Empty() {
		e.definition = declarator
	}
}

// hostSymbol makes the symbol of a function or static variable that is visible after a token, or at file scope for 0.
func (u *unit) hostSymbol(e *entity, after token.Pos) *ir.Global {
	address := hostExpression{text: "&" + e.name, after: after}
	host := &ir.HostSymbol{Name: e.name, Address: address, IsLocal: after != 0, Variable: e.variable}
	return u.module.AddGlobal(&ir.Global{Name: e.name, Elem: e.typ, Host: host})
}
