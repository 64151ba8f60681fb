package hostcheck

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/llvm/text"
)

// place is a line of the source. It has no file in a function that has no debug information.
type place struct {
	file string
	line int
}

// locator reads places from a module's debug information.
type locator struct {
	metadata *text.Module
	// spellings has the names of the sources as the user spelled them.
	spellings map[string]bool
	// files caches the file of each scope, by the name of its node.
	files map[string]string
}

func newLocator(module *text.Module, files []string) *locator {
	l := &locator{metadata: module, spellings: map[string]bool{}, files: map[string]string{}}
	for _, file := range files {
		l.spellings[file] = true
	}
	return l
}

// locate returns the place that a node stands for, or none if it is not a DILocation.
func (l *locator) locate(name string) place {
	node := l.metadata.Node(name)
	if node.Kind != "DILocation" {
		return place{}
	}
	scope := node.Get("scope")
	if l.files[scope] == "" {
		l.files[scope] = l.fileOf(scope)
	}
	if l.files[scope] == "" {
		return place{}
	}
	line, _ := strconv.Atoi(node.Get("line"))
	return place{l.files[scope], line}
}

func (l *locator) fileOf(scope string) string {
	file := l.metadata.Node(l.metadata.Node(scope).Get("file"))
	name, directory := text.Unquote(file.Get("filename")), text.Unquote(file.Get("directory"))
	// Clang takes the working folder off an absolute name, and "./" off a relative one.
	for _, spelling := range []string{name, path.Join(directory, name), "./" + name} {
		if l.spellings[spelling] {
			return spelling
		}
	}
	// Flang splits an absolute name at its last slash.
	for _, spelling := range slices.Sorted(maps.Keys(l.spellings)) {
		if absolute, _ := filepath.Abs(spelling); absolute == path.Join(directory, name) {
			return spelling
		}
	}
	return name
}

// hasLines reports whether a function has debug information.
func hasLines(function *text.Function) bool { return function.Attachments.Get("dbg") != "" }

// functionName returns the name that directives give the function which they are in. Flang's symbols for a main program
// and for an external procedure do not tell it.
func (l *locator) functionName(function *text.Function) string {
	name := text.Unquote(l.metadata.Node(function.Attachments.Get("dbg")).Get("name"))
	// A main program with no name has the symbol, or nothing, in its place.
	isNamedMain := function.Name == flangMain && name != "" && name != flangMain
	if isNamedMain || function.Name == name+"_" {
		return strings.ToLower(name)
	}
	return text.SourceName(function.Name)
}

// flangMain is the symbol of a main program. Flang adds a C main that calls it.
const flangMain = "_QQmain"
