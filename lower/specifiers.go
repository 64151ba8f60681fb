package lower

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/tree"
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

var qualifierKeywords = map[string]ir.Qualifiers{
	"const": ir.Const, "constexpr": ir.Const, "volatile": ir.Volatile, "restrict": ir.Restrict, "_Atomic": ir.Atomic,
}

func (f *function) declarationSpecifiers(list *cc.DeclarationSpecifiers) *specifiers {
	s, extent := &specifiers{}, syntax.Extent(list)
	for ; list != nil; list = list.DeclarationSpecifiers {
		f.addSpecifier(s, list.TypeSpecifier, list.TypeQualifier, list.AlignmentSpecifier)
		if storage := list.StorageClassSpecifier; storage != nil {
			s.addStorageClass(f.text(storage.Token))
		}
	}
	return f.finishSpecifiers(s, extent)
}

func (s *specifiers) addStorageClass(keyword string) {
	switch keyword {
	case "typedef":
		s.isTypedef = true
	case "static":
		s.isStatic = true
	case "extern":
		s.isExtern = true
	case "_Thread_local":
		s.isThreadLocal = true
	case "auto":
		s.isAuto = true
	}
}

func (f *function) specifierQualifiers(list *cc.SpecifierQualifierList) *specifiers {
	s, extent := &specifiers{}, syntax.Extent(list)
	for ; list != nil; list = list.SpecifierQualifierList {
		f.addSpecifier(s, list.TypeSpecifier, list.TypeQualifier, list.AlignmentSpecifier)
	}
	return f.finishSpecifiers(s, extent)
}

// addSpecifier takes one item of a list, so at most one of its nodes is not nil.
func (f *function) addSpecifier(
	s *specifiers, specifier *cc.TypeSpecifier, qualifier *cc.TypeQualifier, alignment *cc.AlignmentSpecifier,
) {
	switch {
	case qualifier != nil:
		s.qualifiers |= qualifierKeywords[f.text(qualifier.Token)]
	case alignment != nil && alignment.TypeName != nil:
		s.align = max(s.align, f.complete(f.typeName(alignment.TypeName)).Align())
	case alignment != nil:
		s.align = max(s.align, f.integerConstant(alignment.ConstantExpression))
	case specifier != nil:
		f.addTypeSpecifier(s, specifier)
	}
}

func (f *function) addTypeSpecifier(s *specifiers, specifier *cc.TypeSpecifier) {
	switch {
	case specifier.StructOrUnionSpecifier != nil:
		s.typ = f.recordSpecifier(specifier.StructOrUnionSpecifier).Qualified(f.tagQualifiers(tree.Start(specifier)))
	case specifier.EnumSpecifier != nil:
		s.typ = f.enumSpecifier(specifier.EnumSpecifier).Qualified(f.tagQualifiers(tree.Start(specifier)))
	case specifier.AtomicTypeSpecifier != nil:
		s.typ = f.typeName(specifier.AtomicTypeSpecifier.TypeName).Qualified(ir.Atomic)
	case specifier.Case == cc.TypeSpecifierTypeName:
		s.typ = f.lookup(syntax.At(specifier.Token)).typ
	case specifier.Case == cc.TypeSpecifierTypeofType || specifier.Case == cc.TypeSpecifierTypeofExpr:
		s.typ = f.typeofSpecifier(specifier)
	default:
		s.words = append(s.words, f.text(specifier.Token))
	}
}

func (f *function) typeofSpecifier(specifier *cc.TypeSpecifier) (t *ir.Type) {
	if specifier.TypeName != nil {
		t = f.typeName(specifier.TypeName)
	} else {
		t = f.typeOf(specifier.ExpressionList)
	}
	if f.text(specifier.Token) == "typeof_unqual" {
		return t.Unqualified().Qualified(t.Innermost().Qualifiers & ir.MayAlias)
	}
	return t
}

func (f *function) finishSpecifiers(s *specifiers, extent token.Range) *specifiers {
	if !extent.Empty() {
		s.attributes = f.file.AttributesIn(extent)
	}
	infers := slices.Contains(s.words, "__auto_type") || s.isAuto && len(s.words) == 0 && f.outline.Dialect.C23
	if s.typ == nil && !infers {
		s.typ = ctype.Basic(&f.c, s.words)
		if s.typ == nil {
			f.unsupported(extent.Start, "the type '%s'", strings.Join(s.words, " "))
		}
	}
	if s.typ != nil {
		s.typ = s.typ.Qualified(s.qualifiers)
	}
	return s
}
