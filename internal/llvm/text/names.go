package text

import (
	"strconv"
	"strings"
)

// Unquote returns the bytes that a string such as "a\0A" stands for. It leaves text without quotes as it is.
func Unquote(text string) string {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	text = text[1 : len(text)-1]
	var plain strings.Builder
	for {
		before, after, hasEscape := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !hasEscape {
			return plain.String()
		}
		code, err := strconv.ParseUint(after[:min(2, len(after))], 16, 8)
		if err == nil && len(after) >= 2 {
			plain.WriteByte(byte(code))
			text = after[2:]
		} else {
			plain.WriteByte('\\')
			text = strings.TrimPrefix(after, `\`)
		}
	}
}

// GlobalName returns the name in a value such as @f or @"a b", or "" for any other value.
func GlobalName(value string) string { return nameAfter("@", value) }

// LocalName returns the name in a value such as %x or %"a b", or "" for any other value.
func LocalName(value string) string { return nameAfter("%", value) }

func nameAfter(sigil, value string) string {
	name, found := strings.CutPrefix(value, sigil)
	if !found {
		return ""
	}
	return Unquote(name)
}

var plainNameBytes = setOf(letters + digits + "._")

// NeedsQuotes reports whether a name must be written as a string after its sigil.
func NeedsQuotes(name string) bool {
	l := lexer{source: name}
	l.skip(&plainNameBytes)
	return name == "" || digitBytes[name[0]] || !l.isDone()
}

// numberAfter returns the number in a name such as !7 or #7.
func numberAfter(sigil, name string) (number int, ok bool) {
	numeral, found := strings.CutPrefix(name, sigil)
	parsed, err := strconv.ParseUint(numeral, 10, 31)
	return int(parsed), found && err == nil
}
