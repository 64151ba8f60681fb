package lower

import "accgo/internal/token"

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
