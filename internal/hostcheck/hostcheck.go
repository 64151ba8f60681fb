// Package hostcheck instruments host code for -fsanitize=acc. It rewrites the LLVM IR text that clang
// emits before any pass has run, where each access of the source is still one instruction, whatever
// the optimiser later makes of it. runtime/check/hooks.def documents the calls that it adds.
package hostcheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"accgo/internal/abi"
)

// ClangFlags makes clang's IR keep the lines and names that reports need.
func ClangFlags(hasDebugInfo bool) []string {
	if hasDebugInfo {
		return []string{"-fno-discard-value-names"}
	}
	return []string{"-fno-discard-value-names", "-gline-tables-only"}
}

// site is a struct check_site. Its texts are quoted as LLVM does.
type site struct {
	place
	name, function string
	flags          int64
	loopLine       int
}

type instrumenter struct {
	*module
	// out has the module's lines, and data the globals that the new calls need.
	out, data    strings.Builder
	sites        map[site]string
	texts        map[string]string
	declarations map[string]string
	temporaries  int
}

// Instrument returns the module with its accesses checked. files is the names of the sources as the
// user spelled them.
func Instrument(text []byte, files []string) []byte {
	lines := slices.Collect(strings.Lines(string(text)))
	in := &instrumenter{module: readModule(lines, files), sites: map[site]string{}, texts: map[string]string{}, declarations: map[string]string{}}
	for len(lines) > 0 {
		count := 1
		if strings.HasPrefix(lines[0], "define ") {
			count = slices.Index(lines, "}\n") + 1
		}
		if count > 1 && in.isChecked(lines[0]) {
			in.function(lines[:count])
		} else {
			in.out.WriteString(strings.Join(lines[:count], ""))
		}
		lines = lines[count:]
	}
	in.out.WriteString(in.data.String())
	for _, name := range slices.Sorted(maps.Keys(in.declarations)) {
		in.out.WriteString(in.declarations[name])
	}
	return []byte(in.out.String())
}

// isChecked leaves out the C library's inline wrappers, whose calls are checked instead, and what
// runs before the program is relocated.
func (in *instrumenter) isChecked(definition string) bool {
	return !isLibraryWrapper(definition) && !in.resolvers[definedName(definition)]
}

func (in *instrumenter) text(quoted string) string {
	if quoted == "" {
		return "null"
	}
	if in.texts[quoted] == "" {
		in.texts[quoted] = fmt.Sprintf("@accgo.host.text.%d", len(in.texts))
		length := len(quoted) - 2*strings.Count(strings.ReplaceAll(quoted, `\\`, ""), `\`) - strings.Count(quoted, `\\`)
		fmt.Fprintf(&in.data, "%s = private unnamed_addr constant [%d x i8] c\"%s\\00\"\n", in.texts[quoted], length+1, quoted)
	}
	return in.texts[quoted]
}

// site returns the argument for a site.
func (in *instrumenter) site(s site) string {
	if in.sites[s] == "" {
		file, name, function := in.text(s.file), in.text(s.name), in.text(s.function)
		in.sites[s] = fmt.Sprintf("@accgo.host.site.%d", len(in.sites))
		fmt.Fprintf(&in.data, "%s = private global { ptr, i64, ptr, ptr, ptr, i64, ptr, i64, i64, ptr } "+
			"{ ptr %s, i64 %d, ptr %s, ptr null, ptr null, i64 %d, ptr %s, i64 %d, i64 0, ptr null }\n", in.sites[s], file, s.line, name, s.flags, function, s.loopLine)
	}
	return "ptr " + in.sites[s]
}

// hook emits a call. Each argument starts with its type.
func (in *instrumenter) hook(name string, arguments ...string) {
	fmt.Fprintf(&in.out, "  %s\n", in.hookCall("void", name, arguments...))
}

// hookCall declares a hook, and returns the text of a call of it.
func (in *instrumenter) hookCall(result, name string, arguments ...string) string {
	symbol := "@" + abi.CheckPrefix + name
	if in.declarations[symbol] == "" {
		var types []string
		for _, argument := range arguments {
			types = append(types, argument[:strings.IndexByte(argument, ' ')])
		}
		in.declarations[symbol] = fmt.Sprintf("declare hidden %s %s(%s) nounwind\n", result, symbol, strings.Join(types, ", "))
	}
	return fmt.Sprintf("call %s %s(%s)", result, symbol, strings.Join(arguments, ", "))
}

// compute emits an instruction, and returns its value.
func (in *instrumenter) compute(format string, args ...any) string {
	in.temporaries++
	name := fmt.Sprintf("%%accgo.%d", in.temporaries)
	fmt.Fprintf(&in.out, "  %s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

// long converts an integer or a pointer to i64.
func (in *instrumenter) long(v operand) string {
	switch v.typ {
	case "i64":
		return v.value
	case "ptr":
		return in.compute("ptrtoint ptr %s to i64", v.value)
	}
	return in.compute("sext %s %s to i64", v.typ, v.value)
}
