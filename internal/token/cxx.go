package token

import (
	"slices"
	"strings"
)

var rawPrefixes = []string{"R", "LR", "uR", "UR", "u8R"}

// measureCXX corrects what C makes of the token that starts some text, which runs to the end of the file.
func measureCXX(text string, kind Kind, length int) (Kind, int) {
	switch {
	case strings.HasPrefix(text, "::"):
		return Punctuator, 2
	case strings.HasPrefix(text, "<::") && !strings.HasPrefix(text, "<:::") && !strings.HasPrefix(text, "<::>"):
		// This is no digraph, as in vector<::name>.
		return Punctuator, 1
	case kind == Identifier && strings.HasPrefix(text[length:], `"`) && slices.Contains(rawPrefixes, text[:length]):
		delimiter, contents, _ := strings.Cut(text[length+1:], "(")
		if _, after, isClosed := strings.Cut(contents, ")"+delimiter+`"`); isClosed {
			return String, len(text) - len(after)
		}
	}
	return kind, length
}

// SkipTemplateArguments returns what follows the angle brackets at the start of r, or r.Start if there are none.
func (f *File) SkipTemplateArguments(r Range) Pos {
	depth := 0
	for p := r.Start; p < r.End && (depth > 0 || f.Is(p, "<")) && !f.Is(p, ";", "{"); p = f.Skip(p) {
		switch f.Text(p) {
		case "<":
			depth++
		case ">", ">>":
			depth -= len(f.Text(p))
		}
		if depth <= 0 {
			return p + 1
		}
	}
	return r.Start
}
