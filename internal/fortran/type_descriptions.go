package fortran

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Flang describes each derived type in constants, which its library and SELECT TYPE read. Every object normally has
// weak copies of those that it uses, and need keep no others. Under fir.LoweringFlags a file only declares those of
// other files' types, so they are taken from the LLVM IR of a small source that names them.

var (
	// missingDescription has the names of a module, of any submodule, and of the type.
	missingDescription = regexp.MustCompile(`(?m)^@"?_QM([a-z\d_$]+)(?:S([a-z\d_$]+))*EXdtX([a-z\d_$]+)"? = external `)
	// entity matches the line of a type, a comdat, a global or a function.
	entity = regexp.MustCompile(`^(?:(?:declare|define) [^@]*)?([%$@](?:[\w.$]+|"[^"]*"))(?: = |\()`)
	// mention also matches strings, so that nothing in those is taken for a name.
	mention = regexp.MustCompile(`[%$@][\w.$]+|[%$@c]"[^"]*"`)
)

// SourceOfTypes returns a source in free form that has the descriptions which some LLVM IR lacks, or nil if it lacks
// none. folders is as in Options.
func SourceOfTypes(host []byte, folders []string) (source []byte) {
	var owners []string
	types := map[string][]string{}
	for _, match := range missingDescription.FindAllStringSubmatch(string(host), -1) {
		owner := strings.TrimSuffix(match[1]+":"+match[2], ":")
		if types[owner] == nil {
			owners = append(owners, owner)
		}
		types[owner] = append(types[owner], match[3])
	}
	for i, owner := range owners {
		// A submodule sees private types too. An intrinsic module can have none.
		text := readModule(strings.Replace(owner, ":", "-", 1), folders)
		if text != "" {
			source = fmt.Appendf(source, "submodule (%s) accgo_types_%d\n", owner, i)
		} else {
			source = fmt.Appendf(source, "subroutine accgo_types_%d\nuse %s\n", i, owner)
		}
		for j, name := range types[owner] {
			keyword := "type"
			if regexp.MustCompile(`(?m)^type,.*\babstract\b.*::` + regexp.QuoteMeta(name) + "$").MatchString(text) {
				keyword = "class"
			}
			source = fmt.Appendf(source, "%s(%s), pointer :: accgo_pointer_%d\n", keyword, name, j)
		}
		source = append(source, "end\n"...)
	}
	return source
}

// WithTypes gives the host's LLVM IR those descriptions, from that of their source.
func WithTypes(host, types []byte) []byte {
	lines, offered := strings.Split(string(host), "\n"), strings.Split(string(types), "\n")
	own, available := entitiesIn(lines), entitiesIn(offered)
	firstGlobal := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "@") })
	// LLVM wants a type to be defined before a constant has it.
	var records, others []string
	var take func(name string)
	take = func(name string) {
		source, isAvailable := available[name]
		index, isOwn := own[name]
		if !isAvailable || isOwn && !strings.HasPrefix(lines[index], name+" = external ") {
			return
		}
		delete(available, name)
		if isOwn {
			lines[index] = ""
		}
		line := offered[source]
		if strings.HasPrefix(line, "declare ") {
			// Only its address is wanted, and its attributes are numbered for the other module.
			line = "declare void " + name + "()"
		}
		take("$" + name[1:])
		for _, mentioned := range mention.FindAllString(line, -1) {
			take(mentioned)
		}
		if name[0] == '%' {
			records = append(records, line)
		} else {
			others = append(others, line)
		}
	}
	for _, match := range missingDescription.FindAll(host, -1) {
		take(strings.TrimSuffix(string(match), " = external "))
	}
	return []byte(strings.Join(slices.Insert(lines, firstGlobal, slices.Concat(records, others)...), "\n"))
}

// entitiesIn returns the index of each name's line.
func entitiesIn(lines []string) map[string]int {
	indexes := map[string]int{}
	for i, line := range lines {
		if match := entity.FindStringSubmatch(line); match != nil {
			indexes[match[1]] = i
		}
	}
	return indexes
}
