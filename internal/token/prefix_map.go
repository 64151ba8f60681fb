package token

import (
	"slices"
	"strings"
)

// PrefixMap is the OLD=NEW values of an option such as -ffile-prefix-map, in the order of the command line.
type PrefixMap []string

// Apply renames a file by the last value that fits it.
func (m PrefixMap) Apply(name string) string {
	for _, value := range slices.Backward(m) {
		from, to, _ := strings.Cut(value, "=")
		if rest, found := strings.CutPrefix(name, from); found {
			return to + rest
		}
	}
	return name
}

// LocateForProgram returns a token's line, and its file by the name that __FILE__ has there.
func (f *File) LocateForProgram(p Pos) (file string, line int) {
	file, line, _ = f.Locate(p)
	return f.ProgramNames.Apply(file), line
}
