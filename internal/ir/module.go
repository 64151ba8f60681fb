// Package ir is the compiler's intermediate representation: structured regions of typed ops, named
// after ClangIR and MLIR's acc dialect. Variables live in memory, and only temporaries are SSA values.
// A value is visible in the rest of its region and in the regions nested there.
package ir

import (
	"fmt"

	"accgo/internal/device"
	"accgo/internal/token"
)

// Module is one translation unit.
type Module struct {
	File *token.File
	// Devices is the kinds that the module is built for, in order of preference.
	Devices   []device.Kind
	Functions []*Function
	Globals   []*Global
	Recipes   []*Recipe
	// HostCalls gives, by the index of each outlined site, the function that the host C calls.
	HostCalls map[int]*HostCall
	// Image is the code for nvidia, once that has left this module.
	Image *Image
	// Assembly is directives for the assembler, or empty.
	Assembly string
	// IsFastMath says that, throughout, no value is NaN and the sign of zero does not matter.
	IsFastMath bool

	names map[string]bool
}

// HostCall is an outlined site. Its function takes the addresses of the variables.
type HostCall struct {
	Function  *Function
	Variables []*Variable
}

// Linkage says who defines a symbol and who sees it.
type Linkage uint8

const (
	// Internal symbols are defined here, for this object alone.
	Internal Linkage = iota
	// Exported symbols are defined here, and other objects may define them alike.
	Exported
	// External symbols are defined elsewhere.
	External
	// Optional symbols are defined elsewhere or are null.
	Optional
)

// Symbol is a Function or a Global. As a value it is the symbol's address.
type Symbol interface {
	Value
	SymbolName() string
}

// Role is what a function is for.
type Role uint8

const (
	// HostOutline stands for a C function with directives. Its sites are outlined, and it is dropped.
	HostOutline Role = iota
	// HostCode is called by the host C.
	HostCode
	// DeviceCode is a routine, or code outlined from a compute construct.
	DeviceCode
)

// Function is a function that the IR defines, or declares if it has no body.
//
// A routine takes and returns structs through pointers: the result's comes first. Before that, a gang
// routine takes the pointer of accgo.gang_info.
type Function struct {
	Name      string
	Signature *Type
	Linkage   Linkage
	Role      Role
	Body      *Region
	// Devices is the kinds that device code is for, once each has its own version.
	Devices device.Kind
	// Extension is "avx2" or "avx512" for a version that runs only on processors that have it.
	Extension string
	// VectorBytes is the size of the registers that its vectors are meant for.
	VectorBytes int64
	// IsKernel marks a function that a grid of GPU threads runs.
	IsKernel bool
	// SourceName and At are for debuggers and messages.
	SourceName string
	At         token.Pos
	// Level is the outermost parallelism that a routine may use.
	Level Level
	// GangDimension is the dimension of a gang routine.
	GangDimension int
	// HasDirective says that a routine directive names the function.
	HasDirective bool
	// PerDevice says that a declared routine has a version for each device, in another object.
	PerDevice bool
	// HostOnly is why a routine only calls the host's function, and HostOnlyAt where.
	HostOnly   string
	HostOnlyAt token.Pos
	// IsPure says that a declared function depends on its arguments alone, within one region.
	IsPure bool
}

func (f *Function) Type() *Type        { return PointerTo(f.Signature) }
func (f *Function) SymbolName() string { return f.Name }

// Global is constant data of the IR's, or a function or variable of the host C.
type Global struct {
	Name string
	Elem *Type
	// Text is the bytes of a string, and Words a table of 8-byte constants and symbols.
	Text  []byte
	Words []Value
	Host  *HostSymbol
	// IsDeviceVariable marks memory of a GPU that starts as zeros.
	IsDeviceVariable bool
	// Writable lets the runtime change a table.
	Writable bool
}

func (g *Global) Type() *Type        { return PointerTo(g.Elem) }
func (g *Global) SymbolName() string { return g.Name }

// HostSymbol says how the host C names a symbol. Clang alone knows its name in the object.
type HostSymbol struct {
	// Expression is valid just after the token After, or at the end of the file if that is 0.
	Expression string
	After      token.Pos
	// Definition is C that the host text needs for a symbol that the user did not write.
	Definition string
	// Arithmetic is the device library's name for a thunk that applies an operator.
	Arithmetic string
	// IsLibrary says that a function has the meaning that the C library gives its name, if it gives one.
	IsLibrary bool
	// Variable is set when the symbol is one.
	Variable *Variable
}

// Variable is a C variable, or a hidden one such as the length of an array.
type Variable struct {
	Name string
	Type *Type
	At   token.Pos
	// Scope is the block that a debugger should see the variable in.
	Scope token.Range
	// HostAddress is the C expression for the address of a host variable.
	HostAddress string
	// Bytes holds the size of a host variable-length array.
	Bytes *Variable
	// IsStatic is true of static storage, at file scope or not.
	IsStatic bool
	// Escapes says that the address of a scalar is taken, or that another file could take it.
	Escapes bool
	// HasOtherName says that the linker may make it one object with another variable of the file.
	HasOtherName bool
	// IsKeptParameter says that it is a parameter which keeps the caller's value.
	IsKeptParameter bool
	// IsOnlyIndexed says that it is such a parameter, and that its function makes no other pointer from it.
	IsOnlyIndexed bool
	// Declared is the clause of the declare directive that gives a static variable a device copy.
	Declared string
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
	function := &Function{Name: m.UniqueName(name), Signature: signature, Role: role, Body: NewRegion(signature.Params...)}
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
	return m.AddGlobal(&Global{Name: "accgo.text", Elem: ArrayOf(Byte, int64(len(text)+1)), Text: append([]byte(text), 0)})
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
