package ir

import (
	"accgo/internal/device"
	"accgo/internal/source"
)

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
	// HostOutline stands for a function of the host code with directives. Its sites are outlined, and it is dropped.
	HostOutline Role = iota
	// HostCode is called by the host code.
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
	// TargetOf is the host's function, if a GPU calls this routine for a pointer to that.
	TargetOf *Global
	// HostOnly is why a GPU cannot run a routine, and HostOnlyAt where. A front end sets them for one that only calls
	// the host's function.
	HostOnly   string
	HostOnlyAt source.Pos
	// IsPure says that a declared function depends on its arguments alone, within one region.
	IsPure bool
	// IsCold says that a declared function is seldom called.
	IsCold bool
}

func (f *Function) Type() *Type        { return PointerTo(f.Signature) }
func (f *Function) SymbolName() string { return f.Name }

// Global is constant data of the IR's, or a function or variable of the host code.
type Global struct {
	Name string
	Elem *Type
	// Text is the bytes of a string, and Words a table of 8-byte constants and symbols.
	Text  []byte
	Words []Value
	Host  *HostSymbol
	// IsDeviceVariable marks memory of a GPU that starts as its Words, or else as zeros.
	IsDeviceVariable bool
	// ListsStatics says that Words are constants of the host's. The table is to describe those and all that they point
	// to, which only the host's compiler knows.
	ListsStatics bool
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
	// IsOwn says that a function is the program's, whatever a GPU's library has under its name.
	IsOwn bool
	// NoCode is the message for a call that a GPU has no code for, if a routine directive could not cure that.
	NoCode string
	// Variable is set when the symbol is one.
	Variable *Variable
}

// Variable is a variable, or a hidden one such as the length of an array.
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
	// Length holds the number of elements behind a pointer that is a container's, if that keeps count.
	Length *Variable
	// MemberOf is the pointer to the object that it is a member of, if no construct that uses it writes it that way.
	MemberOf *Variable
	// IsStatic is true of static storage, at file scope or not.
	IsStatic bool
	// IsThreadLocal says that each of the host's threads has its own.
	IsThreadLocal bool
	// IsWeak says that the link may leave it with no storage.
	IsWeak bool
	// Escapes says that the address of a scalar is taken, or that another file could take it.
	Escapes bool
	// HasNoAlias says that no pointer leads into an array or a struct, as none does in Fortran unless it is a target.
	HasNoAlias bool
	// PointsToOne says that a pointer's target is one whole object, as that of C++'s this is.
	PointsToOne bool
	// IsReferent says that it is whatever a reference is bound to, which may be any other object or a part of one.
	IsReferent bool
	// IsShared says that the directives cannot name it, so it is never firstprivate unless that changes nothing.
	IsShared bool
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
