package clang

import (
	"bufio"
	"os"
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

// IncludeWatcher hears of the files that clang has read, while clang is still winding down.
type IncludeWatcher interface {
	// Compiled is called for each source, before Included is for its files.
	Compiled()
	// Included is called for each file that has an #include or is named by one. Clang takes the
	// system root, which is "/" by default, off the front of the name.
	Included(name string)
}

// watchIncludes returns a file for clang's graphs. Calling finish closes it and waits for the watcher.
func watchIncludes(watcher IncludeWatcher) (file *os.File, finish func(), err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		defer reader.Close()
		for lines := bufio.NewScanner(reader); lines.Scan(); {
			if strings.HasPrefix(lines.Text(), "digraph ") {
				watcher.Compiled()
			} else if _, label, isFile := strings.Cut(lines.Text(), `label="`); isFile {
				watcher.Included(unescapeLabel(strings.TrimSuffix(label, `"];`)))
			}
		}
	}()
	return writer, func() { writer.Close(); <-drained }, nil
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
