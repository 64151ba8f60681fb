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

// The types that declarators derive from their specifiers, and the sizes of types.

func (f *function) typeName(name *cc.TypeName) *ir.Type {
	s := f.specifierQualifiers(name.SpecifierQualifierList)
	return f.abstractDeclarator(f.applyTypeAttributes(s.typ, s.attributes), name.AbstractDeclarator)
}

// declaredType returns the type of a declarator that covers a range of tokens. The initialiser is parsed only if
// the type is inferred from it.
func (f *function) declaredType(
	s *specifiers, declarator *cc.Declarator, r token.Range, initializer func() *cc.Initializer,
) *ir.Type {
	if s.typ == nil {
		var t *ir.Type
		f.scratch(func() { t = f.rvalue(tree.OnlyExpression(initializer())).typ })
		return t.Qualified(s.qualifiers)
	}
	attributes := append(f.file.AttributesIn(r), s.attributes...)
	t := f.declarator(f.applyTypeAttributes(s.typ, attributes), declarator)
	if t.Innermost().Kind == ir.PointerKind && hasAttribute(attributes, "may_alias") {
		t = t.Qualified(ir.MayAlias)
	}
	if align := max(s.align, f.alignmentOf(attributes)); align != 0 && t.Kind != ir.FunctionKind {
		if !s.isTypedef {
			align = max(align, f.complete(t).Align())
		}
		t = t.Aligned(align)
	}
	return t
}

func (f *function) qualifiers(list *cc.TypeQualifiers) (qualifiers ir.Qualifiers) {
	for ; list != nil; list = list.TypeQualifiers {
		qualifiers |= qualifierKeywords[f.text(list.TypeQualifier.Token)]
	}
	return qualifiers
}

func (f *function) pointers(t *ir.Type, pointer *cc.Pointer) *ir.Type {
	for ; pointer != nil; pointer = pointer.Pointer {
		t = ir.PointerTo(t).Qualified(f.qualifiers(pointer.TypeQualifiers))
	}
	return t
}

func (f *function) declarator(t *ir.Type, declarator *cc.Declarator) *ir.Type {
	t = f.pointers(t, declarator.Pointer)
	for direct := declarator.DirectDeclarator; ; direct = direct.DirectDeclarator {
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
			return t
		case cc.DirectDeclaratorDecl:
			return f.declarator(t, direct.Declarator)
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			t = f.functionType(t, direct.ParameterTypeList, syntax.At(direct.Token))
		default:
			t = f.arrayType(t, direct.AssignmentExpression, syntax.At(direct.Token))
		}
	}
}

func (f *function) abstractDeclarator(t *ir.Type, declarator *cc.AbstractDeclarator) *ir.Type {
	if declarator == nil {
		return t
	}
	t = f.pointers(t, declarator.Pointer)
	for direct := declarator.DirectAbstractDeclarator; direct != nil; direct = direct.DirectAbstractDeclarator {
		switch direct.Case {
		case cc.DirectAbstractDeclaratorDecl:
			return f.abstractDeclarator(t, direct.AbstractDeclarator)
		case cc.DirectAbstractDeclaratorFunc:
			t = f.functionType(t, direct.ParameterTypeList, syntax.At(direct.Token))
		default:
			t = f.arrayType(t, direct.AssignmentExpression, syntax.At(direct.Token))
		}
	}
	return t
}

func (f *function) arrayType(elem *ir.Type, size cc.ExpressionNode, at token.Pos) *ir.Type {
	if elem.Kind == ir.FunctionKind || elem.Kind == ir.VoidKind {
		f.failf(at, "an array cannot have elements of the type '%s'", ctype.Spelling(elem))
	}
	if size == nil {
		return ir.ArrayOf(elem, ir.UnknownLength)
	}
	var length ir.Value
	evaluate := func() { length = f.Convert(f.integer(size), ir.Long) }
	if f.hostDeclaration != nil {
		// The host C can tell a length that is not constant, or that cannot be worked out here.
		construct.Try(evaluate)
	} else {
		evaluate()
	}
	if n, ok := ir.AsInt(length); ok && n >= 0 {
		return ir.ArrayOf(elem, n)
	}
	t := ir.ArrayOf(elem, ir.VariableLength)
	t.Length = &ir.Variable{Name: "the length of an array", Type: ir.Long}
	if f.hostDeclaration == nil {
		f.addresses[t.Length] = f.Slot(length)
	}
	return t
}

func (f *function) functionType(result *ir.Type, list *cc.ParameterTypeList, at token.Pos) *ir.Type {
	if result.Kind == ir.FunctionKind || result.Kind == ir.ArrayKind {
		f.failf(at, "a function cannot return the type '%s'", ctype.Spelling(result))
	}
	t := ir.FunctionOf(result.Unqualified())
	t.Unprototyped = list == nil && !f.outline.Dialect.C23
	t.Variadic = list != nil && list.Case == cc.ParameterTypeListVar
	f.scratch(func() {
		f.inScope(token.Range{}, func() {
			f.eachParameter(list, func(name token.Pos, declared *ir.Type) {
				parameter := ctype.Parameter(declared)
				t.Params = append(t.Params, parameter.Unqualified())
				f.declareLocal(name, parameter, nil)
			})
		})
	})
	return t
}

// eachParameter visits the parameters in order, with their adjusted types. An unnamed one has name 0.
func (f *function) eachParameter(list *cc.ParameterTypeList, visit func(name token.Pos, t *ir.Type)) {
	if list == nil {
		return
	}
	for item := list.ParameterList; item != nil; item = item.ParameterList {
		parameter := item.ParameterDeclaration
		s := f.declarationSpecifiers(parameter.DeclarationSpecifiers)
		if parameter.Declarator != nil {
			name, _ := tree.NameOf(parameter.Declarator)
			t := f.declaredType(s, parameter.Declarator, syntax.Extent(parameter.Declarator), nil)
			visit(name, t)
		} else if t := f.abstractDeclarator(s.typ, parameter.AbstractDeclarator); t.Kind != ir.VoidKind {
			visit(0, t)
		}
	}
}

// requireSize fails for an incomplete type. As in GNU C, void and functions have a size.
func (f *function) requireSize(t *ir.Type, at token.Pos) {
	if !f.complete(t).IsComplete() && t.Kind != ir.VoidKind && t.Kind != ir.FunctionKind {
		f.failf(at, "the type '%s' is incomplete", ctype.Spelling(t))
	}
}

// sizeOf returns the size of a type in bytes, as a Long.
func (f *function) sizeOf(t *ir.Type, at token.Pos) ir.Value {
	f.requireSize(t, at)
	if !t.HasVariableSize() {
		return ir.Index(t.Size())
	}
	return f.Exact(ir.Mul, f.lengthOf(t, at), f.sizeOf(t.Elem, at))
}

func (f *function) lengthOf(array *ir.Type, at token.Pos) ir.Value {
	if array.Len != ir.VariableLength {
		return ir.Index(array.Len)
	}
	if array.Length == nil {
		f.unsupported(at, "an array whose length is not known here")
	}
	return f.Load(f.address(array.Length, at))
}
