// Package ir is the compiler's intermediate representation: structured regions of typed ops, named
// after ClangIR and MLIR's acc dialect. Variables live in memory, and only temporaries are SSA values.
// A value is visible in the rest of its region and in the regions nested there.
package ir

import (
	"fmt"

	"accgo/internal/device"
	"accgo/internal/source"
)

// Module is one translation unit.
type Module struct {
	File     source.File
	Notation Notation
	// ProgramNames and DebugNames rename files in the program's messages, and in debug information.
	ProgramNames, DebugNames source.PrefixMap

	Stage Stage
	// Devices is the kinds that the module is built for, in order of preference.
	Devices   []device.Kind
	Functions []*Function
	Globals   []*Global
	Recipes   []*Recipe
	// HostCalls gives, by the index of each outlined site, the function that the host code calls.
	HostCalls map[int]*HostCall
	// Descriptor is the table by which the runtime knows the module, once there is one.
	Descriptor *Global
	// Image is the code for nvidia, once that has left this module.
	Image *Image
	// CacheFates is what the GPU's passes have done with each cache hint, until they report that.
	CacheFates []CacheFate
	// Assembly is directives for the assembler, or empty.
	Assembly string
	// IsFastMath says that, throughout, no value is NaN and the sign of zero does not matter.
	IsFastMath bool

	// AsksForPlaces says that device code asks which gang or lane runs it.
	AsksForPlaces bool
	// KnowsOnlyNvidia says that the source names that type of device, and not sim.
	KnowsOnlyNvidia bool

	names map[string]bool
	texts map[string]*Global
}

// HostCall is an outlined site. Its function takes the addresses of the variables.
type HostCall struct {
	Function  *Function
	Variables []*Variable
}

// UniqueName returns a symbol name that starts with base and is not yet taken.
func (m *Module) UniqueName(base string) string {
	if m.names == nil {
		m.names = map[string]bool{}
	}
	name := base
	for n := len(m.names); m.names[name]; n++ {
		name = fmt.Sprintf("%s.%d", base, n)
	}
	m.names[name] = true
	return name
}

// AddFunction defines a function with an empty body.
func (m *Module) AddFunction(name string, signature *Type, role Role) *Function {
	body := NewRegion(signature.Params...)
	function := &Function{Name: m.UniqueName(name), Signature: signature, Role: role, Body: body}
	m.Functions = append(m.Functions, function)
	return function
}

// DeclareFunction returns the declaration of a function that is defined elsewhere.
func (m *Module) DeclareFunction(name string, signature *Type) *Function {
	if m.names[name] {
		for _, function := range m.Functions {
			if function.Name == name {
				return function
			}
		}
		// The linker needs this very name, and never sees that of a global which stands for a host symbol.
		for _, global := range m.Globals {
			if global.Name == name {
				global.Name = m.UniqueName(name)
			}
		}
		delete(m.names, name)
	}
	function := &Function{Name: m.UniqueName(name), Signature: signature, Linkage: External}
	m.Functions = append(m.Functions, function)
	return function
}

// AddGlobal adds a global under a name made from its own.
func (m *Module) AddGlobal(global *Global) *Global {
	global.Name = m.UniqueName(global.Name)
	m.Globals = append(m.Globals, global)
	return global
}

// AddString adds a C string.
func (m *Module) AddString(text string) *Global {
	bytes := append([]byte(text), 0)
	return m.AddGlobal(&Global{Name: "accgo.text", Elem: ArrayOf(Byte, int64(len(bytes))), Text: bytes})
}

// Text returns a C string that is shared by all who ask for the same text.
func (m *Module) Text(text string) *Global {
	if m.texts == nil {
		m.texts = map[string]*Global{}
	}
	if m.texts[text] == nil {
		m.texts[text] = m.AddString(text)
	}
	return m.texts[text]
}

// LocateForProgram returns the line of a place, and its file by the name that the running program is to give it.
func (m *Module) LocateForProgram(at source.Pos) (file string, line int) {
	file, line = m.File.Locate(at)
	return m.ProgramNames.Apply(file), line
}

// AddTable adds a table of 8-byte words.
func (m *Module) AddTable(name string, words ...Value) *Global {
	return m.AddGlobal(&Global{Name: name, Elem: ArrayOf(Long, int64(len(words))), Words: words})
}

// Kinds returns every kind of device that the module has code for.
func (m *Module) Kinds() device.Kind {
	kinds := device.Shared
	for _, kind := range m.Devices {
		kinds |= kind
	}
	return kinds
}
