package token

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/diag"
)

// lineTable maps lines of the preprocessed text to the user's files.
type lineTable struct {
	starts  []int32
	markers []marker
	read    func(name string) ([]byte, error)
	sources map[string][]string
}

// marker says which line of which file the preprocessed line at index is.
type marker struct {
	index, line int
	file        string
	isSystem    bool
}

func (t *lineTable) mark(line int, quotedName string, isSystem bool) {
	next := marker{index: len(t.starts), line: line, isSystem: isSystem}
	if name, err := strconv.Unquote(quotedName); err == nil {
		next.file = name
	} else if len(t.markers) > 0 {
		next.file = t.markers[len(t.markers)-1].file
	}
	t.markers = append(t.markers, next)
}

// index returns the preprocessed line that holds a byte, counted from 0.
func (t *lineTable) index(offset int32) int {
	index, exact := slices.BinarySearch(t.starts, offset)
	if !exact {
		index--
	}
	return max(index, 0)
}

// source returns the lines of a user's file, or nil if it cannot be read.
func (t *lineTable) source(name string) []string {
	lines, ok := t.sources[name]
	if !ok && t.read != nil {
		if text, err := t.read(name); err == nil {
			withoutBOM := strings.TrimPrefix(string(text), "\uFEFF")
			lines = strings.Split(strings.ReplaceAll(withoutBOM, "\r\n", "\n"), "\n")
		}
		if t.sources == nil {
			t.sources = map[string][]string{}
		}
		t.sources[name] = lines
	}
	return lines
}

// MainFile returns the name of the file that was preprocessed.
func (f *File) MainFile() string {
	if len(f.lines.markers) == 0 {
		return "<input>"
	}
	return f.lines.markers[0].file
}

// Locate returns a token's file and line.
func (f *File) Locate(p Pos) (file string, line int) {
	index := f.lines.index(f.Tokens[p].Offset)
	m := f.markerOf(index)
	return m.file, m.line + index - m.index
}

// markerOf returns the marker that holds for a preprocessed line.
func (f *File) markerOf(index int) marker {
	compareIndex := func(m marker, index int) int { return cmp.Compare(m.index, index) }
	after, _ := slices.BinarySearchFunc(f.lines.markers, index+1, compareIndex)
	if after == 0 {
		return marker{file: f.MainFile(), line: 1}
	}
	return f.lines.markers[after-1]
}

// IsInSystemHeader reports whether a token comes from a system header.
func (f *File) IsInSystemHeader(p Pos) bool {
	return f.markerOf(f.lines.index(f.Tokens[p].Offset)).isSystem
}

// Position returns where a token stands in the user's file. Preprocessing loses columns and joins
// continued lines, so the token is looked for again in the original. One that a macro made is
// placed at the first difference between the two, which is the macro's name.
func (f *File) Position(p Pos) diag.Position {
	name, line := f.Locate(p)
	target := f.Tokens[p]
	start := f.lines.starts[f.lines.index(target.Offset)]
	column := int(target.Offset-start) + 1
	position := diag.Position{File: name, Line: line, Column: column}
	lines := f.lines.source(name)
	if line < 1 || line > len(lines) {
		return position
	}
	for line > 1 && strings.HasSuffix(lines[line-2], `\`) {
		line--
	}
	original := originalTokens(lines, line)
	if len(original) == 0 {
		return position
	}
	text, _, _ := strings.Cut(f.Source[start:], "\n")
	expanded := plainLexer(text).scan(nil, 0, len(text))
	index := len(expanded)
	if i := slices.IndexFunc(expanded, func(t Token) bool { return t.Offset >= target.Offset-start }); i >= 0 {
		index = i
	}
	found := original[matchToken(original, expanded, index)]
	found.File, found.Text = name, lines[found.Line-1]
	if target.Kind == End {
		found.Column, found.Length = found.Column+found.Length, 1
	}
	return found.Position
}

type originalToken struct {
	diag.Position
	spelling string
}

func plainLexer(text string) *lexer { return &lexer{file: &File{Source: text}} }

// originalTokens returns the tokens of a line and its continuations, without comments.
func originalTokens(lines []string, line int) []originalToken {
	var tokens []originalToken
	for more := true; more && line <= len(lines); line++ {
		var text string
		text, more = strings.CutSuffix(lines[line-1], `\`)
		commentEnd := int32(0)
		for _, t := range plainLexer(text).scan(nil, 0, len(text)) {
			rest := text[t.Offset:]
			if t.Offset < commentEnd {
				continue
			}
			if comment, _, closed := strings.Cut(rest, "*/"); strings.HasPrefix(rest, "/*") && closed {
				commentEnd = t.Offset + int32(len(comment)) + 2
				continue
			}
			if strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") {
				break
			}
			position := diag.Position{Line: line, Column: int(t.Offset) + 1, Length: int(t.End - t.Offset)}
			tokens = append(tokens, originalToken{position, t.Text})
		}
	}
	return tokens
}

// matchToken returns the original token that corresponds to expanded[index]. After the first difference between
// the two lines, the n-th token of a spelling is matched with the n-th of the same spelling.
func matchToken(original []originalToken, expanded []Token, index int) int {
	if index >= len(expanded) {
		return len(original) - 1
	}
	common := 0
	for common < min(len(original), len(expanded)) && original[common].spelling == expanded[common].Text {
		common++
	}
	if index < common {
		return index
	}
	occurrence := 0
	for _, t := range expanded[common:index] {
		if t.Text == expanded[index].Text {
			occurrence++
		}
	}
	for i := common; i < len(original); i++ {
		if original[i].spelling == expanded[index].Text {
			if occurrence == 0 {
				return i
			}
			occurrence--
		}
	}
	return min(common, len(original)-1)
}
