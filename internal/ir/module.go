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
	// HostCalls gives, by the index of each outlined site, the function that the host C calls.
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

	names map[string]bool
	texts map[string]*Global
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

// Extension is a SIMD unit of x86-64 that a program can test for when it runs.
type Extension uint8

const (
	NoExtension Extension = iota
	AVX2
	AVX512
)

// String returns the suffix of the functions that need the extension.
func (e Extension) String() string {
	return []string{NoExtension: "", AVX2: "avx2", AVX512: "avx512"}[e]
}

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
	// IsRegion tells the outlined body of a compute construct from a routine.
	IsRegion bool
	// Extension is what a processor must have to run this version, and Wider is the versions for each extension.
	Extension Extension
	Wider     []*Function
	// VectorBytes is the size of the registers that its vectors are meant for.
	VectorBytes int64
	// Kernel is set for a function that a grid of GPU threads runs.
	Kernel *Kernel
	GPURoutineFacts
	// SourceName and At are for debuggers and messages.
	SourceName string
	At         source.Pos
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
	HostOnlyAt source.Pos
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

// HasDeviceCopy reports whether a device with its own memory may have its own copy of the global.
func (g *Global) HasDeviceCopy() bool {
	return g.Host != nil && g.Host.Variable != nil && g.Host.Variable.Declared != DevicePtr
}

// HostExpression is how host code refers to something. Only the front end that made it looks inside.
type HostExpression interface{ IsHostExpression() }

// HostSymbol is a function or a static variable of the host code, whose compiler alone knows its name in the object.
type HostSymbol struct {
	// Name is the user's, or the front end's for a thunk.
	Name    string
	Address HostExpression
	// IsLocal says that it is declared inside a function.
	IsLocal bool
	// IsThunk says that the front end wrote the function, to make a call or apply an operator as the host does.
	// It takes the addresses of its result and its operands, the first of which is the callee if there is one.
	IsThunk bool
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
	At   source.Pos
	// Scope is the block that a debugger should see the variable in.
	Scope source.Range
	// HostAddress is nil for a variable of device code.
	HostAddress HostExpression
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
	Declared Clause
	// IsInDataClause says that some data clause of the file names it, so that it may be present.
	IsInDataClause bool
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
