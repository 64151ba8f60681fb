package text

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Span is a range of bytes in the text that a module was read from. That of a global, a function or an instruction is
// made of whole lines, with their indentation and line breaks.
type Span struct{ Start, End int }

type edit struct {
	Span
	text string
}

// Source returns the original text of a span.
func (m *Module) Source(span Span) string { return m.source[span.Start:span.End] }

// Replace puts text in the place of a span, and so drops any edits within it. Like the other edits it shows only in
// String: spans, and all else that has been read, go on describing the original.
func (m *Module) Replace(span Span, text string) { m.edits = append(m.edits, edit{span, text}) }

// Insert adds text at an offset, after whatever has been inserted there.
func (m *Module) Insert(offset int, text string) { m.Replace(Span{offset, offset}, text) }

// Append adds text to the end of the module.
func (m *Module) Append(text string) { m.Insert(len(m.source), text) }

// String returns the text of the module with its edits.
func (m *Module) String() string {
	slices.SortStableFunc(m.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.rank(), b.rank()))
	})
	size := len(m.source)
	for _, e := range m.edits {
		size += len(e.text)
	}
	var out strings.Builder
	out.Grow(size)
	copied := 0
	for _, e := range m.edits {
		if e.Start >= copied {
			out.WriteString(m.source[copied:e.Start])
			out.WriteString(e.text)
			copied = e.End
		}
	}
	out.WriteString(m.source[copied:])
	return out.String()
}

// rank orders the edits that start at one offset: insertions, and then replacements from the longest.
func (e edit) rank() int {
	if e.Start == e.End {
		return math.MinInt
	}
	return -e.End
}
