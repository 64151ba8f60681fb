// Package diag collects positioned messages and prints them as clang does.
package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says whether a diagnostic stops the compilation.
type Severity int

const (
	Note Severity = iota
	Warning
	Error
	// Remark tells what the compiler decided. -Minfo asks for these.
	Remark
)

// Position is a place in a user's file. Line and Column count from 1, and Column counts bytes.
type Position struct {
	File         string
	Line, Column int
	// Length is the number of bytes to underline.
	Length int
	// Text is the source line, without its end, or empty if it could not be read.
	Text string
}

// Diagnostic is one message with its notes.
type Diagnostic struct {
	Severity Severity
	Position Position
	Message  string
	// Name is a warning's name without "-W". Every name starts with "acc-".
	Name string
	// Topic is what a remark is about, such as "data" or "loop".
	Topic string
	// Fix is text to show under the caret.
	Fix   string
	Notes []Diagnostic
	// AboutC marks an error in C outside any directive. Where clang rejects the file, it says it better.
	AboutC bool
}

// List is the diagnostics of one file.
type List []Diagnostic

// Add appends d, unless the list already says the same at the same place.
func (l *List) Add(d Diagnostic) {
	if !slices.ContainsFunc(*l, func(e Diagnostic) bool { return e.Position == d.Position && e.Message == d.Message }) {
		*l = append(*l, d)
	}
}

// Sort puts the diagnostics of each file in the order of their lines.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), cmp.Compare(a.Position.Line, b.Position.Line))
	})
}

// HasErrors reports whether any diagnostic is an error.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Errorf makes an error at a position.
func Errorf(at Position, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Error, Position: at, Message: fmt.Sprintf(format, args...)}
}
