package pptext

import (
	"bytes"
	"strings"
)

// MayMakeDirective reports whether source text could give rise to an OpenACC directive, alone or
// with the macros of other files. It errs towards yes: any _Pragma whose operand is not a string
// literal counts. It misses only a _Pragma keyword that is itself pasted together with ##.
func MayMakeDirective(source []byte) bool {
	if bytes.Contains(source, []byte("??/")) {
		return true
	}
	// Most headers fail the first two tests, which copy nothing.
	if !bytes.Contains(source, []byte(keywordTail)) && !maySplitKeyword(source) {
		return false
	}
	code := dropComments(joinLines(source))
	BlankSpaces(code)
	return hasSuspectPragma(code)
}

// maySplitKeyword reports whether a backslash follows a letter of keywordTail.
func maySplitKeyword(source []byte) bool {
	for {
		before, after, found := bytes.Cut(source, []byte{'\\'})
		if !found {
			return false
		}
		if len(before) > 0 && strings.IndexByte(keywordTail, before[len(before)-1]) >= 0 {
			return true
		}
		source = after
	}
}

// keywordTail ends "pragma", "_Pragma" and "__pragma".
const keywordTail = "ragma"

// glibcWarningMacro is in nearly every compilation, and makes only "GCC warning" pragmas.
const glibcWarningMacro = "define __glibc_macro_warning1(message) _P"

func hasSuspectPragma(code []byte) bool {
	for {
		before, after, found := bytes.Cut(code, []byte(keywordTail))
		if !found {
			return false
		}
		code = after
		if len(firstWord(after)) > 0 {
			continue
		}
		switch string(lastWord(before)) {
		case "p":
			if string(firstWord(bytes.TrimLeft(after, blanks))) == "acc" {
				return true
			}
		case "_P", "__p":
			if !isOtherLiteral(after) && !bytes.HasSuffix(before, []byte(glibcWarningMacro)) {
				return true
			}
		}
	}
}

// isOtherLiteral reports whether the text after _Pragma is a literal pragma that is not OpenACC's.
func isOtherLiteral(operand []byte) bool {
	for _, opening := range []string{"(", `"`} {
		var found bool
		operand, found = bytes.CutPrefix(bytes.TrimLeft(operand, blanks), []byte(opening))
		if !found {
			return false
		}
	}
	name := string(firstWord(bytes.TrimLeft(operand, blanks)))
	return name != "" && name != "acc"
}

// joinLines removes each backslash that ends a line, with the line's end.
func joinLines(source []byte) []byte {
	joined := make([]byte, 0, len(source))
	for {
		before, after, found := bytes.Cut(source, []byte{'\\'})
		joined = append(joined, before...)
		if !found {
			return joined
		}
		end := bytes.TrimLeft(after, blanks)
		source = bytes.TrimPrefix(bytes.TrimPrefix(end, []byte{'\r'}), []byte{'\n'})
		if len(source) == len(end) {
			// The backslash does not end a line, so it stays.
			joined = append(joined, '\\')
			source = after
		}
	}
}

// dropComments turns each block comment into a space. Line comments stay, since C89 has none.
func dropComments(source []byte) []byte {
	code := make([]byte, 0, len(source))
	for len(source) > 0 {
		length := 1
		switch {
		case bytes.HasPrefix(source, []byte("/*")):
			_, source, _ = bytes.Cut(source[2:], []byte("*/"))
			code = append(code, ' ')
			continue
		case bytes.HasPrefix(source, []byte("//")):
			length = lineLength(source)
		case source[0] == '"' || source[0] == '\'':
			length = literalLength(source)
		default:
			for length < len(source) && source[length] != '/' && source[length] != '"' && source[length] != '\'' {
				length++
			}
		}
		code = append(code, source[:length]...)
		source = source[length:]
	}
	return code
}

func lineLength(text []byte) int {
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		return end
	}
	return len(text)
}

// literalLength measures the literal that text starts with. One that is not closed ends with its line.
func literalLength(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0], '\n':
			return i + 1
		}
	}
	return len(text)
}
