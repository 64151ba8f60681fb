package pptext

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// latin1NoBreakSpace is the no-break space of a file that is not in UTF-8.
const latin1NoBreakSpace = 0xa0

// BlankSpaces overwrites with plain spaces the other kinds that text pasted from a page has, outside literals.
// Clang compiles these as white space, but -E passes them on.
func BlankSpaces(text []byte) {
	for line := range bytes.Lines(text) {
		if !bytes.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf }) {
			continue
		}
		for len(line) > 0 {
			r, length := utf8.DecodeRune(line)
			switch {
			case r == '"' || r == '\'':
				length = min(literalLength(line), len(line))
			case r >= utf8.RuneSelf && unicode.IsSpace(r) || line[0] == latin1NoBreakSpace:
				copy(line, bytes.Repeat([]byte{' '}, length))
			}
			line = line[length:]
		}
	}
}
