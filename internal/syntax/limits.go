package syntax

import (
	"fmt"

	"accgo/internal/token"
)

// These bound the recursion of the parser and of lowering, and their memory.
const (
	maxNesting          = 2048
	maxExpressionTokens = 100_000
	maxFragmentTokens   = 2_000_000
)

// checkLimits refuses a fragment that is too large.
func (f *feed) checkLimits(r token.Range) {
	if r.End-r.Start > maxFragmentTokens {
		f.exceed(r.Start, "a region or routine has more than %d tokens", maxFragmentTokens)
	}
	var open []token.Pos
	expressionStart := r.Start
	for p := r.Start; p < r.End && f.invalid == 0; p++ {
		isInBraces := len(open) > 0 && f.file.Is(open[len(open)-1], "{")
		switch {
		case f.file.Is(p, "(", "[", "{"):
			open = append(open, p)
			if len(open) > maxNesting {
				f.exceed(p, "brackets are nested more than %d deep", maxNesting)
			}
		case f.file.Is(p, ")", "]", "}"):
			open = open[:max(len(open)-1, 0)]
		case f.file.Is(p, ";") || isInBraces && f.file.Is(p, ","):
			// A comma between braces parts initialisers, which are not one expression.
			expressionStart = p + 1
		}
		if p-expressionStart >= maxExpressionTokens {
			f.exceed(expressionStart, "an expression has more than %d tokens", maxExpressionTokens)
		}
	}
}

func (f *feed) exceed(at token.Pos, format string, limit int) {
	f.invalid = at
	f.limit = fmt.Sprintf(format, limit)
}
