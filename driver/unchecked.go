package driver

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/hostcheck"
	"accgo/internal/rtbuild"
)

// A link with -fsanitize=acc would pass in silence over directives that were compiled without it. Their objects are
// known by the names of their symbols, which ELF and bitcode both keep as plain text, and every release has used.

// directivesSymbol is the constructor of a file that has directives.
const directivesSymbol = "__accgo_start"

// rejectUnchecked follows a link that has succeeded.
func (b *build) rejectUnchecked(ctx context.Context, link []string, output string) error {
	if !b.line.Sanitize {
		return nil
	}
	var unchecked []string
	for _, path := range linkedFiles(link) {
		if path != output {
			unchecked = append(unchecked, b.uncheckedPartsOf(ctx, link, path)...)
		}
	}
	if len(unchecked) == 0 {
		return nil
	}
	b.removeOutput(output)
	return fmt.Errorf("the directives in '%s' were compiled without -fsanitize=acc, and cannot be checked: "+
		"rebuild with the option, on the command line if there is a cache such as ccache, "+
		"which does not see ACCGO_FLAGS", strings.Join(unchecked, "', '"))
}

// uncheckedPartsOf returns the file itself, or those of its members that the link takes, if they are unchecked.
func (b *build) uncheckedPartsOf(ctx context.Context, link []string, path string) []string {
	if library, err := elf.Open(path); err == nil {
		defer library.Close()
		if library.Type == elf.ET_DYN && !isUncheckedLibrary(library) {
			return nil
		} else if library.Type == elf.ET_DYN {
			return []string{path}
		}
	}
	// The linker has reported any file that it needed and could not read.
	content, _ := os.ReadFile(path)
	if isUncheckedObject(content) {
		return []string{path}
	}
	var parts []string
	var trace []string
	for name, member := range archiveMembers(path, content) {
		if !isUncheckedObject(member) {
			continue
		}
		if trace == nil {
			trace = b.traceLink(ctx, link)
		}
		if len(trace) == 0 || slices.ContainsFunc(trace, func(line string) bool { return namesMember(line, path, name) }) {
			parts = append(parts, path+"("+name+")")
		}
	}
	return parts
}

func isUncheckedObject(content []byte) bool {
	isObject := slices.ContainsFunc([]string{elf.ELFMAG, "BC\xc0\xde"}, func(magic string) bool {
		return bytes.HasPrefix(content, []byte(magic))
	})
	hasDirectives := isObject && bytes.Contains(content, []byte(directivesSymbol))
	return hasDirectives && !bytes.Contains(content, []byte(hostcheck.SymbolPrefix))
}

// isUncheckedLibrary takes a stripped library that has the runtime to have directives too.
func isUncheckedLibrary(library *elf.File) bool {
	if !rtbuild.LacksChecker(library) {
		return false
	}
	symbols, err := library.Symbols()
	isConstructor := func(s elf.Symbol) bool { return strings.HasPrefix(s.Name, directivesSymbol) }
	return err != nil || slices.ContainsFunc(symbols, isConstructor)
}

// traceLink repeats a link to learn which members of archives it takes. The result is empty if that fails.
func (b *build) traceLink(ctx context.Context, link []string) []string {
	var trace strings.Builder
	// GNU ld lists members only if it is asked twice.
	arguments := slices.Concat(link, []string{"-Wl,-t,-t"})
	if b.runClang(ctx, clang.Command{Arguments: arguments, Stdout: &trace, Stderr: io.Discard}) != nil {
		return []string{}
	}
	return strings.Split(trace.String(), "\n")
}

// namesMember reads a line of a linker's trace. That is (ARCHIVE)MEMBER, ARCHIVE(MEMBER), or for a thin archive
// perhaps the member's own path.
func namesMember(line, archive, member string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return r == '(' || r == ')' })
	if len(words) == 0 || filepath.Base(words[len(words)-1]) != filepath.Base(member) {
		return false
	}
	return len(words) == 1 || filepath.Base(words[len(words)-2]) == filepath.Base(archive)
}
