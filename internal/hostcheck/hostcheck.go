// Package hostcheck instruments host code for -fsanitize=acc. It edits the LLVM IR that clang emits before any pass has
// run. There each access of the source is still one instruction, whatever the optimiser later makes of it:
//
//	store i32 0, ptr %p
//
// becomes
//
//	call void @accgo1_check_host_write(ptr @accgo.host.site.0, ptr %p, i64 4)
//	store i32 0, ptr %p
//
// The runtime's hooks.def documents the calls.
package hostcheck

import (
	"maps"
	"slices"

	"accgo/internal/llvm/text"
)

const (
	// SymbolPrefix starts the symbols of the checker, which only a checked object has.
	SymbolPrefix = "accgo1_check_"
	// mark is such a symbol for an object that happens to call no hook.
	mark = SymbolPrefix + "instrumented"
)

// ClangFlags makes clang's IR keep the lines and names that reports need.
func ClangFlags(hasDebugInfo bool) []string {
	if hasDebugInfo {
		return []string{"-fno-discard-value-names"}
	}
	return []string{"-fno-discard-value-names", "-gline-tables-only"}
}

// instrumenter is the state of one module.
type instrumenter struct {
	*emitter
	*locator
	module *text.Module
	// definitions has the program's own functions, by name.
	definitions map[string]*text.Function
	// strings has the constant strings, by name.
	strings map[string]*text.Global
	// sized has the variables whose size the module settles, by name.
	sized map[string]*text.Global
	// resolvers has the names of the functions that ifuncs call. They run before the program is relocated, and so
	// cannot call the checker.
	resolvers map[string]bool
}

// Instrument returns the module with its accesses checked. files is the names of the sources as the user spelled them.
func Instrument(source []byte, files []string) ([]byte, error) {
	module, err := text.Parse(string(source))
	if err != nil {
		return nil, err
	}
	m := newInstrumenter(module, files)
	for _, definition := range module.Functions {
		if m.definitions[definition.Name] == nil || m.resolvers[definition.Name] {
			continue
		}
		if err := m.instrument(definition); err != nil {
			return nil, err
		}
	}
	module.Append(m.data.String())
	module.Append("@" + mark + " = weak hidden constant i8 0\n")
	for _, symbol := range slices.Sorted(maps.Keys(m.hooks)) {
		module.Append(declarationOf(m.hooks[symbol]))
	}
	return []byte(module.String()), nil
}

func newInstrumenter(module *text.Module, files []string) *instrumenter {
	m := &instrumenter{
		emitter:     newEmitter(),
		locator:     newLocator(module, files),
		module:      module,
		definitions: map[string]*text.Function{},
		strings:     map[string]*text.Global{},
		sized:       map[string]*text.Global{},
		resolvers:   map[string]bool{},
	}
	for _, function := range module.Functions {
		if function.IsDefinition && !isLibraryWrapper(function) {
			m.definitions[function.Name] = function
		}
	}
	for _, global := range module.Globals {
		if hasFinalSize(global) {
			m.sized[global.Name] = global
		}
		if global.Kind == text.Constant && global.IsString() {
			m.strings[global.Name] = global
		} else if global.Kind == text.IFunc {
			m.resolvers[text.GlobalName(global.Value)] = true
		}
	}
	return m
}

// hasFinalSize is false of a declaration, and of a definition that the linker may replace with a larger one.
func hasFinalSize(global *text.Global) bool {
	isData := global.Kind == text.Variable || global.Kind == text.Constant
	return isData && global.Value != "" && !global.Keywords.Has("weak") && !global.Keywords.Has("common")
}
