package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/token"
)

// What C and C++ share in writing preprocessed text back, for clang to compile.

// Edit replaces the bytes of a file from Start to End.
type Edit struct {
	Start, End int32
	Text       string
}

// Edited applies some edits, but for those within text that another replaces. At one place, insertions come before a
// replacement, and otherwise the edits keep their order.
func Edited(file *token.File, edits []Edit) (text []byte) {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)))
	})
	written := int32(0)
	for _, e := range edits {
		if e.Start >= written {
			text = append(append(text, file.Source[written:e.Start]...), e.Text...)
			written = e.End
		}
	}
	return append(text, file.Source[written:]...)
}

// WithoutLoopHints returns the edits that remove the pragmas just before a construct which demand a loop after them.
func WithoutLoopHints(file *token.File, construct token.Pos) (edits []Edit) {
	comparePlace := func(p token.Pragma, at token.Pos) int { return cmp.Compare(p.Before, at) }
	first, _ := slices.BinarySearchFunc(file.Pragmas, construct, comparePlace)
	for _, pragma := range file.Pragmas[first:] {
		if pragma.Before != construct {
			break
		}
		if isLoopHint(pragma) {
			edits = append(edits, Edit{Start: pragma.Offset, End: pragma.End})
		}
	}
	return edits
}

// isLoopHint recognises such pragmas as "unroll", "GCC unroll" and "clang loop".
func isLoopHint(pragma token.Pragma) bool {
	name := pragma.Words[:min(2, len(pragma.Words))]
	return slices.ContainsFunc(name, func(word string) bool {
		return word == "loop" || strings.Contains(word, "unroll")
	})
}

// FirstMarker returns the line marker that names the main file, without its line break, or nothing.
func FirstMarker(file *token.File) string {
	line, _, _ := strings.Cut(file.Source, "\n")
	if strings.HasPrefix(line, "# ") && !strings.Contains(line, "pragma") {
		return line
	}
	return ""
}

// Registration returns the code that calls one function before all other constructors, and one after all destructors.
func Registration(first, last string) string {
	const form = "__attribute__((constructor(101), nodebug)) static void __accgo_start(void) { %s(); }\n" +
		"__attribute__((destructor(101), nodebug)) static void __accgo_stop(void) { %s(); }\n"
	return fmt.Sprintf(form, first, last)
}
