package clang

import (
	"bytes"
	"strings"
)

// includeGraphFlags asks for the graph of included files on descriptor 3. Clang's other lists of
// headers leave out the system's, or else add them to the user's -MMD file.
func includeGraphFlags() []string {
	return Quietly("-Xclang", "-dependency-dot", "-Xclang", "/dev/fd/3")
}

// Quietly wraps options so that clang does not warn where it has no use for them.
func Quietly(options ...string) []string {
	return append(append([]string{"--start-no-unused-arguments"}, options...), "--end-no-unused-arguments")
}

// IncludedFiles reads the include graphs of one run. It returns how many there are, one for each
// file that was compiled, and the files in them. Clang takes the system root, which is "/" by
// default, off the front of a name, and lists a file only if it has an #include or is named by one.
func IncludedFiles(graphs []byte) (count int, names []string) {
	for line := range bytes.Lines(graphs) {
		if bytes.HasPrefix(line, []byte("digraph ")) {
			count++
		}
		if _, label, isFile := bytes.Cut(line, []byte(`label="`)); isFile {
			names = append(names, unescapeLabel(strings.TrimSuffix(string(label), "\"];\n")))
		}
	}
	return count, names
}

func unescapeLabel(label string) string {
	var name []byte
	for i := 0; i < len(label); i++ {
		if label[i] == '\\' && i+1 < len(label) {
			i++
		}
		name = append(name, label[i])
	}
	return string(name)
}
