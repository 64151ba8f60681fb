// Package pptext holds what the driver knows of C as text: whether a source could make a directive,
// and how to expand the macros in the pragmas of preprocessed text.
package pptext

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Place is a line of a user's file.
type Place struct {
	File string
	Line int
}

// Pragma is a #pragma line of preprocessed text.
type Pragma struct {
	Place
	// Body is what follows "#pragma".
	Body string
	// start and end bound the line in the text, without its line end.
	start, end int
}

// IsDirective reports whether the pragma is OpenACC's.
func (p Pragma) IsDirective() bool { return string(firstWord([]byte(p.Body))) == "acc" }

// Identifiers lists the words of the pragma.
func (p Pragma) Identifiers() []string {
	return strings.FieldsFunc(p.Body, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
}

// codeLines yields each line of the output of clang -E that is not a line marker, without its end.
func codeLines(text []byte) iter.Seq2[Place, []byte] {
	return func(yield func(Place, []byte) bool) {
		var place Place
		for rest := text; len(rest) > 0; {
			var line []byte
			line, rest, _ = bytes.Cut(rest, []byte{'\n'})
			if marked, isMarker := readLineMarker(line); isMarker {
				place = marked
				continue
			}
			if !yield(place, bytes.TrimRight(line, "\r")) {
				return
			}
			place.Line++
		}
	}
}

// Pragmas lists the pragmas in the output of clang -E.
func Pragmas(text []byte) []Pragma {
	var pragmas []Pragma
	for place, line := range codeLines(text) {
		if body, isPragma := bytes.CutPrefix(bytes.TrimLeft(line, blanks), []byte("#pragma ")); isPragma {
			start := cap(text) - cap(line) // the line is a slice of text
			pragmas = append(pragmas, Pragma{place, string(bytes.TrimLeft(body, blanks)), start, start + len(line)})
		}
	}
	return pragmas
}

// Files lists the files that have code in the output of -E.
func Files(text []byte) []string {
	var files []string
	for place := range codeLines(text) {
		if len(files) == 0 || files[len(files)-1] != place.File {
			files = append(files, place.File)
		}
	}
	return files
}

// Inclusions lists the lines that include a header, from the output of clang -E.
func Inclusions(text []byte, header string) []Place {
	var places []Place
	var file string
	for line := range bytes.Lines(text) {
		if place, isMarker := readLineMarker(line); isMarker {
			// The flag 2 marks the return to the line after an #include.
			if file == header && bytes.HasPrefix(line[bytes.LastIndexByte(line, '"')+1:], []byte(" 2")) {
				places = append(places, Place{place.File, place.Line - 1})
			}
			file = place.File
		}
	}
	return places
}

// ReservedMacros gives the values of the macros that start with two underscores, from the output of clang -E -dD.
func ReservedMacros(text []byte) map[string]string {
	macros := map[string]string{}
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("#define __")) {
			name, value, _ := strings.Cut(string(bytes.TrimSpace(line[len("#define "):])), " ")
			macros[name] = value
		}
	}
	return macros
}

// FirstLineMarker returns the line marker that text starts with, which names the main file, or nothing.
func FirstLineMarker(text []byte) []byte {
	line := text[:lineLength(text)]
	if _, isMarker := readLineMarker(line); !isMarker {
		return nil
	}
	return slices.Concat(line, []byte{'\n'})
}

func readLineMarker(line []byte) (Place, bool) {
	rest, found := bytes.CutPrefix(line, []byte("# "))
	if !found {
		return Place{}, false
	}
	digits, name, _ := strings.Cut(string(rest), " ")
	number, err := strconv.Atoi(digits)
	if err != nil {
		return Place{}, false
	}
	name, _ = strconv.Unquote(name[:strings.LastIndexByte(name, '"')+1])
	return Place{name, number}, true
}

// blanks is the white space within a line.
const blanks = " \t\f\v\x00"

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func firstWord(text []byte) []byte {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:end]
}

func lastWord(text []byte) []byte {
	start := len(text)
	for start > 0 && isWordByte(text[start-1]) {
		start--
	}
	return text[start:]
}
