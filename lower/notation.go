package lower

import (
	"cmp"
	"fmt"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/token"
)

// notation is the ir.Notation of C.
type notation struct{}

func (notation) Type(t *ir.Type) string { return spelling(t) }

func (notation) Member(record, member string, throughPointer bool) string {
	if throughPointer {
		return record + "->" + member
	}
	return record + "." + member
}

func (notation) Element(array, index string) string { return array + "[" + cmp.Or(index, "...") + "]" }

func (notation) Section(array, lower, extent string) string {
	return array + "[" + lower + ":" + extent + "]"
}

func (notation) Directive(words string) string { return "#pragma acc " + words }

// spelling returns a type as a message to a C programmer gives it.
func spelling(t *ir.Type) string { return strings.TrimSpace(spellAround(t, "")) }

// spellAround returns a declaration, given the part of its declarator that is inside the type's own.
func spellAround(t *ir.Type, inner string) string {
	if (t.Kind == ir.ArrayKind || t.Kind == ir.FunctionKind) && strings.HasPrefix(inner, "*") {
		inner = "(" + inner + ")"
	}
	switch t.Kind {
	case ir.PointerKind:
		return spellAround(t.Elem, "*"+inner)
	case ir.ArrayKind:
		if t.Len < 0 {
			return spellAround(t.Elem, inner+"[]")
		}
		return spellAround(t.Elem, fmt.Sprintf("%s[%d]", inner, t.Len))
	case ir.FunctionKind:
		var params []string
		for _, param := range t.Params {
			params = append(params, spelling(param))
		}
		return spellAround(t.Elem, inner+"("+strings.Join(params, ", ")+")")
	case ir.ComplexKind:
		return t.Elem.Name + " _Complex " + inner
	case ir.RecordKind:
		if t.Record.IsUnion {
			return "union " + t.Record.Tag + " " + inner
		}
		return "struct " + t.Record.Tag + " " + inner
	}
	return t.Name + " " + inner
}

// hostExpression is the ir.HostExpression of C.
type hostExpression struct {
	text string
	// after is the token just after which text is valid, or 0 for the end of the file. A variable's address is
	// valid at the directives that use it.
	after token.Pos
	// definition is C that the host text needs for a symbol that the user did not write.
	definition string
}

func (hostExpression) IsHostExpression() {}

func addressOf(lvalue string) hostExpression { return hostExpression{text: "&" + lvalue} }
