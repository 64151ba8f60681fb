// Package source is how the middle of the compiler refers to the user's files, in any language.
package source

import "accgo/internal/diag"

// Pos is a place in a translation unit. Its front end numbers the places in the order of the text.
// The zero Pos is no position.
type Pos int32

// Range is the places from Start up to, but not including, End.
type Range struct{ Start, End Pos }

// Empty reports whether the range has no places.
func (r Range) Empty() bool { return r.End <= r.Start }

// Contains reports whether a place is in the range.
func (r Range) Contains(p Pos) bool { return r.Start <= p && p < r.End }

// File is a translation unit, as its front end shows it.
type File interface {
	// MainFile returns the name that the command line gave.
	MainFile() string
	// Locate returns the file and the line of a place. It is cheap, since it reads no file.
	Locate(Pos) (file string, line int)
	// Position returns a place as a message shows it.
	Position(Pos) diag.Position
	IsInSystemHeader(Pos) bool
	// LoopsAround returns the lines of the innermost and the outermost loop of host code that repeat a
	// directive, for the profiler's advice. They are 0 if there is none.
	LoopsAround(directive Pos) (inner, outer int)
}
