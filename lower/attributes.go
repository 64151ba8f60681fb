package lower

import (
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// The attributes that change a type or its layout.

func (u *unit) attributesOf(declarator *syntax.Declarator) []token.Attribute {
	return append(u.file.AttributesIn(declarator.Declaration.Specifiers), u.file.AttributesIn(declarator.Range)...)
}

func (u *unit) hasAttribute(declarator *syntax.Declarator, name string) bool {
	return hasAttribute(u.attributesOf(declarator), name)
}

func hasAttribute(attributes []token.Attribute, name string) bool {
	return slices.ContainsFunc(attributes, func(a token.Attribute) bool { return a.Name == name })
}

// tagAttributes returns the attributes of the struct, union or enum that is specified at a keyword.
func tagAttributes(file *token.File, keyword token.Pos) []token.Attribute {
	brace := keyword + 1
	if file.Kind(brace) == token.Identifier {
		brace++
	}
	if file.Is(keyword, "enum") && file.Is(brace, ":") {
		brace = file.Find(token.Range{Start: brace, End: file.Code.End}, "{", ";")
	}
	if !file.Is(brace, "{") {
		return file.Attributes[keyword+1]
	}
	return slices.Concat(file.Attributes[keyword+1], file.Attributes[file.Skip(brace)])
}

var integerModes = map[string]int64{"QI": 1, "byte": 1, "HI": 2, "SI": 4, "DI": 8, "word": 8, "pointer": 8, "TI": 16}

func (f *function) applyTypeAttributes(t *ir.Type, attributes []token.Attribute) *ir.Type {
	for _, attribute := range attributes {
		switch attribute.Name {
		case "may_alias":
			t = t.Qualified(ir.MayAlias)
		case "vector_size":
			size := f.attributeConstant(attribute)
			t = ir.NewOpaque("vector of "+ctype.Spelling(t), size, size)
		case "ext_vector_type", "neon_vector_type", "matrix_type", "address_space":
			f.unsupported(attribute.At, "the attribute '%s'", attribute.Name)
		case "mode":
			size := integerModes[strings.Trim(f.file.Spell(attribute.Arguments), "_")]
			if size == 0 || t.Kind != ir.IntKind {
				f.unsupported(attribute.At, "this 'mode' attribute")
			}
			t = ctype.Integer(size, t.Signed).Qualified(t.Qualifiers)
		}
	}
	return t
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
	node, err := f.outline.Expression(attribute.Arguments, f.outer, f.visibleAt(attribute.At))
	f.checkParsed(err)
	return f.integerConstant(node)
}
