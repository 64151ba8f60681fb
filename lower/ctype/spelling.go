package ctype

import (
	"cmp"
	"fmt"
	"strings"

	"accgo/internal/ir"
)

// Spelling returns a type as a message to a C programmer gives it.
func Spelling(t *ir.Type) string { return strings.TrimSpace(spellAround(t, "")) }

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
			params = append(params, Spelling(param))
		}
		return spellAround(t.Elem, inner+"("+strings.Join(params, ", ")+")")
	case ir.ComplexKind:
		return t.Elem.Name + " _Complex " + inner
	case ir.RecordKind:
		tag := cmp.Or(t.Record.Tag, "(unnamed)")
		if t.Record.IsUnion {
			return "union " + tag + " " + inner
		}
		return "struct " + tag + " " + inner
	}
	return t.Name + " " + inner
}
