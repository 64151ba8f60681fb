package lower

import (
	"cmp"

	"accgo/internal/ir"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// notation is the ir.Notation of C.
type notation struct{}

func (notation) Type(t *ir.Type) string { return ctype.Spelling(t) }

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
