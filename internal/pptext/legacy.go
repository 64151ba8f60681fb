package pptext

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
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

var inlineSpellings = []string{"inline", "__inline", "__inline__"}

// OutsideHeaders returns the lines of the output of clang -E that come from the main file or another .c file.
func OutsideHeaders(text []byte) []byte {
	main, _ := readLineMarker(FirstLineMarker(text))
	var code []byte
	for place, line := range codeLines(text) {
		if place.File == main.File || strings.HasSuffix(place.File, ".c") {
			code = append(append(code, line...), '\n')
		}
	}
	return code
}

// HasBareInline reports whether source text has, in its code or in a macro, an inline with neither static nor extern.
func HasBareInline(source []byte) bool {
	if !bytes.Contains(source, []byte("inline")) {
		return false
	}
	var code []byte
	for line := range bytes.Lines(dropComments(source)) {
		// A comment or a literal ends what counts of a line, and no specifiers go on past a preprocessing directive.
		if end := bytes.IndexAny(line, `/"`); end >= 0 {
			line = slices.Concat(line[:end], []byte{';'})
		} else if bytes.Contains(line, []byte{'#'}) {
			line = slices.Concat(line, []byte{';'})
		}
		code = append(code, line...)
	}
	endsSpecifiers := func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) && !unicode.IsSpace(r) }
	for specifiers := range bytes.FieldsFuncSeq(code, endsSpecifiers) {
		if bytes.Contains(specifiers, []byte("inline")) && isBareInline(strings.Fields(string(specifiers))) {
			return true
		}
	}
	return false
}

func isBareInline(specifiers []string) bool {
	has := func(word string) bool { return slices.Contains(specifiers, word) }
	return slices.ContainsFunc(inlineSpellings, has) && !has("static") && !has("extern")
}

// HasAlias reports whether text has the attribute that gives a symbol a second name, as in alias("first").
func HasAlias(text []byte) bool {
	for {
		before, after, found := bytes.Cut(text, []byte("alias"))
		if !found {
			return false
		}
		text = after
		arguments, isCall := bytes.CutPrefix(bytes.TrimLeft(after, "_"+blanks), []byte("("))
		startsWord := len(bytes.Trim(lastWord(before), "_")) == 0
		if startsWord && isCall && bytes.HasPrefix(bytes.TrimLeft(arguments, blanks), []byte(`"`)) {
			return true
		}
	}
}
