package source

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
