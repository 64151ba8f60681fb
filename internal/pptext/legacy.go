package pptext

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// RestrictSpellings lists the ways to write the keyword.
var RestrictSpellings = []string{"restrict", "__restrict", "__restrict__"}

// BlankMisplacedRestrict overwrites each restrict that qualifies a pointer's target, as in
// `double restrict *a`, and returns their places. The text is the output of clang -E.
func BlankMisplacedRestrict(text []byte) []Place {
	var places []Place
	for place, line := range codeLines(text) {
		if !bytes.Contains(line, []byte("restrict")) {
			continue
		}
		followsPointer := false
		for rest := line; len(rest) > 0; {
			word := firstWord(rest)
			length := max(len(word), 1)
			switch {
			case rest[0] == '"' || rest[0] == '\'':
				length = literalLength(rest)
			case slices.Contains(RestrictSpellings, string(word)) && !followsPointer && precedesStar(rest):
				copy(word, strings.Repeat(" ", len(word)))
				places = append(places, place)
			case len(word) == 0 && rest[0] != ' ' && rest[0] != '\t':
				followsPointer = rest[0] == '*' || rest[0] == '['
			}
			rest = rest[length:]
		}
	}
	return places
}

// precedesStar reports whether only words and blanks lie between the start of text and a star.
func precedesStar(text []byte) bool {
	end := slices.IndexFunc(text, func(c byte) bool { return !isWordByte(c) && c != ' ' && c != '\t' })
	return end >= 0 && text[end] == '*'
}

var inlineDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\w\s]*\b(?:inline|__inline|__inline__)\b[\w\s]*`)
})

// HasBareInline reports whether a source file declares a function inline, but neither static nor
// extern. Outside a header that is the gnu89 way, in which the function has an external definition.
func HasBareInline(source []byte) bool {
	if !bytes.Contains(source, []byte("inline")) {
		return false
	}
	var code []byte
	for line := range bytes.Lines(dropComments(source)) {
		// A comment, a literal or a preprocessing directive ends what counts of a line.
		if end := bytes.IndexAny(line, `/"#`); end >= 0 {
			line = append(line[:end], ';')
		}
		code = append(code, line...)
	}
	return slices.ContainsFunc(inlineDeclaration().FindAll(code, -1), func(specifiers []byte) bool {
		words := strings.Fields(string(specifiers))
		return !slices.Contains(words, "static") && !slices.Contains(words, "extern")
	})
}
