package lower

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// specifiers is what comes before the declarators of a declaration.
type specifiers struct {
	// typ is nil when the type follows from the initialiser.
	typ        *ir.Type
	qualifiers ir.Qualifiers
	align      int64
	attributes []token.Attribute
	words      []string

	isTypedef, isStatic, isExtern, isThreadLocal, isAuto bool
}

var (
	longLong         = ir.NewInt("long long", 8, true)
	unsignedLongLong = ir.NewInt("unsigned long long", 8, false)
	unsignedShort    = ir.NewInt("unsigned short", 2, false)
	unsignedInt128   = ir.NewInt("unsigned __int128", 16, false)
	float16          = ir.NewFloat("_Float16", ir.Binary16, 2)
	float128         = ir.NewFloat("__float128", ir.Binary128, 16)
)

// basicTypes is keyed by the sorted keywords, without "int" unless it is alone.
var basicTypes = map[string]*ir.Type{
	"void": ir.Void, "_Bool": ir.Bool,
	"char signed": ir.NewInt("signed char", 1, true), "char unsigned": ir.Byte,
	"short": ir.NewInt("short", 2, true), "short unsigned": unsignedShort,
	"": ir.Int, "unsigned": ir.Unsigned,
	"long": ir.Long, "long unsigned": ir.Size,
	"long long": longLong, "long long unsigned": unsignedLongLong,
	"__int128": ir.Int128, "__int128_t": ir.Int128, "__int128 unsigned": unsignedInt128, "__uint128_t": unsignedInt128,
	"float": ir.Float, "double": ir.Double, "_Float16": float16, "__float128": float128,
	"__fp16": ir.NewOpaque("__fp16", 2, 2), "__bf16": ir.NewOpaque("__bf16", 2, 2),
}

var qualifierKeywords = map[string]ir.Qualifiers{
	"const": ir.Const, "constexpr": ir.Const, "volatile": ir.Volatile, "restrict": ir.Restrict, "_Atomic": ir.Atomic,
}

func (f *function) declarationSpecifiers(list *cc.DeclarationSpecifiers) *specifiers {
	s, extent := &specifiers{}, syntax.Extent(list)
	for ; list != nil; list = list.DeclarationSpecifiers {
		f.addSpecifier(s, list.TypeSpecifier, list.TypeQualifier, list.AlignmentSpecifier)
		if storage := list.StorageClassSpecifier; storage != nil {
			*map[string]*bool{
				"typedef": &s.isTypedef, "static": &s.isStatic, "extern": &s.isExtern,
				"_Thread_local": &s.isThreadLocal, "auto": &s.isAuto, "register": new(bool),
			}[f.text(storage.Token)] = true
		}
	}
	return f.finishSpecifiers(s, extent)
}

func (f *function) specifierQualifiers(list *cc.SpecifierQualifierList) *specifiers {
	s, extent := &specifiers{}, syntax.Extent(list)
	for ; list != nil; list = list.SpecifierQualifierList {
		f.addSpecifier(s, list.TypeSpecifier, list.TypeQualifier, list.AlignmentSpecifier)
	}
	return f.finishSpecifiers(s, extent)
}

func (f *function) addSpecifier(s *specifiers, specifier *cc.TypeSpecifier, qualifier *cc.TypeQualifier, alignment *cc.AlignmentSpecifier) {
	switch {
	case qualifier != nil:
		s.qualifiers |= qualifierKeywords[f.text(qualifier.Token)]
	case alignment != nil && alignment.TypeName != nil:
		s.align = max(s.align, f.complete(f.typeName(alignment.TypeName)).Align())
	case alignment != nil:
		s.align = max(s.align, f.integerConstant(alignment.ConstantExpression))
	case specifier == nil:
	case specifier.StructOrUnionSpecifier != nil:
		s.typ = f.recordSpecifier(specifier.StructOrUnionSpecifier).Qualified(f.tagQualifiers(start(specifier)))
	case specifier.EnumSpecifier != nil:
		s.typ = f.enumSpecifier(specifier.EnumSpecifier).Qualified(f.tagQualifiers(start(specifier)))
	case specifier.AtomicTypeSpecifier != nil:
		s.typ = f.typeName(specifier.AtomicTypeSpecifier.TypeName).Qualified(ir.Atomic)
	case specifier.Case == cc.TypeSpecifierTypeName:
		s.typ = f.lookup(syntax.At(specifier.Token)).typ
	case specifier.Case == cc.TypeSpecifierTypeofType || specifier.Case == cc.TypeSpecifierTypeofExpr:
		if specifier.TypeName != nil {
			s.typ = f.typeName(specifier.TypeName)
		} else {
			s.typ = f.typeOf(specifier.ExpressionList)
		}
		if f.text(specifier.Token) == "typeof_unqual" {
			s.typ = s.typ.Unqualified().Qualified(s.typ.Innermost().Qualifiers & ir.MayAlias)
		}
	default:
		s.words = append(s.words, f.text(specifier.Token))
	}
}

func (f *function) finishSpecifiers(s *specifiers, extent token.Range) *specifiers {
	if !extent.Empty() {
		s.attributes = f.file.AttributesIn(extent)
	}
	infers := slices.Contains(s.words, "__auto_type") || s.isAuto && len(s.words) == 0 && f.outline.Dialect.C23
	if s.typ == nil && !infers {
		s.typ = f.basicType(s.words, extent.Start)
	}
	if s.typ != nil {
		s.typ = s.typ.Qualified(s.qualifiers)
	}
	return s
}

func (f *function) basicType(words []string, at token.Pos) *ir.Type {
	isChar := slices.Contains(words, "char")
	key := slices.DeleteFunc(slices.Sorted(slices.Values(words)), func(word string) bool {
		return word == "int" || word == "_Complex" || word == "signed" && !isChar
	})
	t := basicTypes[strings.Join(key, " ")]
	switch strings.Join(key, " ") {
	case "char":
		t = f.c.Char
	case "double long":
		t = f.c.LongDouble
	case "__builtin_va_list":
		t = f.c.VaList
	}
	switch {
	case t == nil:
		f.unsupported(at, "the type '%s'", strings.Join(words, " "))
	case slices.Equal(words, []string{"_Complex"}):
		return ir.ComplexOf(ir.Double)
	case slices.Contains(words, "_Complex"):
		return ir.ComplexOf(t)
	}
	return t
}

func (f *function) typeName(name *cc.TypeName) *ir.Type {
	s := f.specifierQualifiers(name.SpecifierQualifierList)
	return f.abstractDeclarator(f.applyTypeAttributes(s.typ, s.attributes), name.AbstractDeclarator)
}

// declaredType returns the type of a declarator that covers a range of tokens.
func (f *function) declaredType(s *specifiers, declarator *cc.Declarator, r token.Range, initializer func() *cc.Initializer) *ir.Type {
	if s.typ == nil {
		var t *ir.Type
		f.scratch(func() { t = f.rvalue(f.onlyExpression(initializer())).typ })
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

var integerModes = map[string]int64{"QI": 1, "byte": 1, "HI": 2, "SI": 4, "DI": 8, "word": 8, "pointer": 8, "TI": 16}

func (f *function) applyTypeAttributes(t *ir.Type, attributes []token.Attribute) *ir.Type {
	for _, attribute := range attributes {
		switch attribute.Name {
		case "may_alias":
			t = t.Qualified(ir.MayAlias)
		case "vector_size":
			size := f.attributeConstant(attribute)
			t = ir.NewOpaque("vector of "+spelling(t), size, size)
		case "ext_vector_type", "neon_vector_type", "matrix_type", "address_space":
			f.unsupported(attribute.At, "the attribute '%s'", attribute.Name)
		case "mode":
			size := integerModes[strings.Trim(f.file.Spell(attribute.Arguments), "_")]
			if size == 0 || t.Kind != ir.IntKind {
				f.unsupported(attribute.At, "this 'mode' attribute")
			}
			t = integerOfSize(size, t.Signed).Qualified(t.Qualifiers)
		}
	}
	return t
}

func integerOfSize(size int64, signed bool) *ir.Type {
	key := map[int64][2]string{
		1: {"char unsigned", "char signed"}, 2: {"short unsigned", "short"}, 4: {"unsigned", ""},
		8: {"long unsigned", "long"}, 16: {"__uint128_t", "__int128"},
	}[size]
	if signed {
		return basicTypes[key[1]]
	}
	return basicTypes[key[0]]
}

// largestAlignment is what the aligned attribute means with no argument.
const largestAlignment = 16

func (f *function) alignmentOf(attributes []token.Attribute) (align int64) {
	for _, attribute := range attributes {
		if attribute.Name == "aligned" && attribute.Arguments.Empty() {
			align = max(align, largestAlignment)
		} else if attribute.Name == "aligned" {
			align = max(align, f.attributeConstant(attribute))
		}
	}
	return align
}

func (f *function) attributeConstant(attribute token.Attribute) int64 {
	return f.integerConstant(parsed(f.unit, func() (cc.ExpressionNode, error) {
		return f.outline.Expression(attribute.Arguments, f.outer, f.visibleAt(attribute.At))
	}))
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

// nameOf returns the identifier of a declarator, and the innermost part that is built on it.
func nameOf(declarator *cc.Declarator) (name token.Pos, suffix *cc.DirectDeclarator) {
	for direct := declarator.DirectDeclarator; ; {
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
			return syntax.At(direct.Token), suffix
		case cc.DirectDeclaratorDecl:
			direct = direct.Declarator.DirectDeclarator
		default:
			suffix, direct = direct, direct.DirectDeclarator
		}
	}
}

func (f *function) arrayType(elem *ir.Type, size cc.ExpressionNode, at token.Pos) *ir.Type {
	if elem.Kind == ir.FunctionKind || elem.Kind == ir.VoidKind {
		f.failf(at, "an array cannot have elements of the type '%s'", spelling(elem))
	}
	if size == nil {
		return ir.ArrayOf(elem, ir.UnknownLength)
	}
	var length ir.Value
	evaluate := func() { length = f.Convert(f.integer(size), ir.Long) }
	if f.hostDeclaration != nil {
		// The host C can tell a length that is not constant, or that cannot be worked out here.
		try(evaluate)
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

func adjustParameter(t *ir.Type) *ir.Type {
	switch t.Kind {
	case ir.ArrayKind:
		return ir.PointerTo(t.Elem)
	case ir.FunctionKind:
		return ir.PointerTo(t)
	}
	return t
}

func (f *function) functionType(result *ir.Type, list *cc.ParameterTypeList, at token.Pos) *ir.Type {
	if result.Kind == ir.FunctionKind || result.Kind == ir.ArrayKind {
		f.failf(at, "a function cannot return the type '%s'", spelling(result))
	}
	t := ir.FunctionOf(result.Unqualified())
	t.Unprototyped = list == nil && !f.outline.Dialect.C23
	t.Variadic = list != nil && list.Case == cc.ParameterTypeListVar
	f.scratch(func() {
		f.inScope(token.Range{}, func() {
			f.eachParameter(list, func(name token.Pos, parameter *ir.Type) {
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
			name, _ := nameOf(parameter.Declarator)
			visit(name, adjustParameter(f.declaredType(s, parameter.Declarator, syntax.Extent(parameter.Declarator), nil)))
		} else if t := f.abstractDeclarator(s.typ, parameter.AbstractDeclarator); t.Kind != ir.VoidKind {
			visit(0, adjustParameter(t))
		}
	}
}

// sizeOf returns the size of a type in bytes, as a Long.
func (f *function) sizeOf(t *ir.Type, at token.Pos) ir.Value {
	if !f.complete(t).IsComplete() && t.Kind != ir.VoidKind && t.Kind != ir.FunctionKind {
		f.failf(at, "the type '%s' is incomplete", spelling(t))
	}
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
