package ir

// The ops of ordinary code, named after ClangIR's.

// Alloca is storage for a local variable, wherever in its function it stands.
//
//	%p = cir.alloca -> !cir.ptr<!s32i> {name = "i"}
type Alloca struct {
	op
	// Variable is nil for a temporary.
	Variable *Variable
	// Bytes is the size of a variable-length array. Executing the op again ends the last instance.
	Bytes Value
	GPUVariableFacts
}

// HostVariable is the address of a variable that the host code owns.
//
//	%p = cir.alloca {name = "n", host}
//	%p = cir.get_global @table {host}
type HostVariable struct {
	op
	Variable *Variable
}

// Binding gives a HostVariable the address that it has in one site, where the host code does not pass that. It stands
// in the site's own region.
//
//	accgo.bind %variable, %address, %start, %bytes
type Binding struct {
	op
	Variable, Address Value
	// Bytes is the size of an array of variable length. Start is nil, unless other data may lie between its elements.
	// It then says how many bytes from Address the lowest lies.
	Start, Bytes Value
}

// Host is statements that stay in the host code, with the variables they name.
//
//	cir.host {names = ["a", "n"]}
type Host struct {
	op
	Names []string
}

// Describe tells a debugger that a variable is at an address.
//
//	cir.describe %address {name = "a"}
type Describe struct {
	op
	Address  Value
	Variable *Variable
}

// Ordering is how atomic a memory access is.
type Ordering uint8

const (
	NotAtomic Ordering = iota
	Relaxed
	Sequential
)

// Access is what a load or store knows beyond its address.
type Access struct {
	// Align is 0 for the type's own alignment.
	Align    int64
	Ordering Ordering
	Volatile bool
	MayAlias bool
	// Independent says that iterations of the innermost loop do not conflict over this access.
	Independent bool
	// Origin is the host's variable that the address was computed from, if that is known. It is no operand.
	Origin *DevicePointer
	// Through is what the source calls the pointer or the array, if sim may have to say so.
	Through string
	// Streams asks that a store of an aligned vector pass the caches by. A Fence must follow such stores.
	Streams bool
	// AnyWins says that other threads may store here at the same time, and that any one's value will do.
	AnyWins bool
	// ReadOnly says that nothing writes this memory while the kernel runs.
	ReadOnly bool
	// InSharedMemory keeps LLVM from merging a load with one from another of a GPU's address spaces.
	InSharedMemory bool
}

// Load reads a scalar.
//
//	%v = cir.load %address
type Load struct {
	op
	Address Value
	Access
}

// Store writes a scalar.
//
//	cir.store %value, %address
type Store struct {
	op
	Value, Address Value
	Access
}

// Copy copies bytes between places that may overlap.
//
//	cir.copy %to, %from, %bytes
type Copy struct {
	op
	To, From, Bytes Value
	// ToName and FromName are as Through in Access.
	ToName, FromName string
}

// Fill sets bytes to one value.
//
//	cir.fill %address, %byte, %bytes
type Fill struct {
	op
	Address, Byte, Bytes Value
	// Through is as in Access.
	Through string
}

// GetMember is the address of a member, or of the first byte of a bit-field.
//
//	%p = cir.get_member %base[1] {name = "y"}
type GetMember struct {
	op
	Base  Value
	Index int
}

// Field returns the member.
func (o *GetMember) Field() Field { return o.Base.Type().Elem.Record.Fields[o.Index] }

// PtrStride is a pointer plus a number of elements.
//
//	%p = cir.ptr_stride %base, %index
type PtrStride struct {
	op
	Base, Index Value
	// MayLeave says that the result can lie outside the object.
	MayLeave bool
}

// Cast converts between real and pointer types as C does.
//
//	%v = cir.cast %value -> !s64i
type Cast struct {
	op
	Value Value
	// KeepsBits reinterprets a value as another type of its size.
	KeepsBits bool
}

// Operator is an arithmetic or comparison operator, spelled as in C.
type Operator string

const (
	Add        Operator = "+"
	Sub        Operator = "-"
	Mul        Operator = "*"
	Div        Operator = "/"
	Rem        Operator = "%"
	And        Operator = "&"
	Or         Operator = "|"
	Xor        Operator = "^"
	ShiftLeft  Operator = "<<"
	ShiftRight Operator = ">>"

	Equal        Operator = "=="
	NotEqual     Operator = "!="
	Less         Operator = "<"
	LessEqual    Operator = "<="
	Greater      Operator = ">"
	GreaterEqual Operator = ">="

	// These are reduction operators only.
	Max        Operator = "max"
	Min        Operator = "min"
	LogicalAnd Operator = "&&"
	LogicalOr  Operator = "||"
	// No clause names these, which serve only scalars. They pass over NaN on either side. Their identity would be
	// NaN, which can trap, so each partial result starts at the original's value.
	MaxNumber Operator = "fmax"
	MinNumber Operator = "fmin"
)

// Binary is arithmetic on two operands of the result's real type.
//
//	%v = cir.binop add %x, %y {nsw}
type Binary struct {
	op
	Operator Operator
	X, Y     Value
	// NoWrap says that signed overflow is undefined.
	NoWrap bool
	// Reorder allows a floating-point reduction to be reassociated.
	Reorder bool
}

// Compare compares two operands of one real or pointer type.
//
//	%yes = cir.cmp lt %x, %y
type Compare struct {
	op
	Operator Operator
	X, Y     Value
}

// Select chooses between two values that are already computed.
//
//	%v = cir.select %condition, %then, %else
type Select struct {
	op
	Condition, Then, Else Value
}

// MakeComplex joins two parts.
//
//	%z = cir.complex.create %re, %im
type MakeComplex struct {
	op
	Real, Imaginary Value
}

// ComplexPart takes one part.
//
//	%v = cir.complex.real %z
//	%v = cir.complex.imag %z
type ComplexPart struct {
	op
	Value     Value
	Imaginary bool
}

// Intrinsic is a function of its arguments alone, such as "sqrt", "fmuladd", "fneg" or "ctpop". A
// function of <math.h> has its name without the suffix for its type.
//
//	%v = cir.intrinsic "sqrt" %x
type Intrinsic struct {
	op
	Name string
	Args []Value
	// Reorder is as in Binary. On fmax and fmin it also promises that no argument is NaN.
	Reorder bool
}

// Call calls a function by its signature's convention.
//
//	%v = cir.call @f(%x, %y)
type Call struct {
	op
	Callee Value
	Args   []Value
	// ThroughPointer says that the source calls through a pointer, and that the callee is a routine which the pointer
	// may stand for.
	ThroughPointer bool
	// Stream is the one that a call of fprintf or its kin is given.
	Stream Stream
}

// Stream is a standard stream of C, by the number of its file descriptor.
type Stream uint8

const (
	UnknownStream Stream = iota
	StandardOutput
	StandardError
)

// If runs one of two regions, and has their result if they have one.
//
//	cir.if %condition { ... } else { ... }
//	%v = cir.ternary %condition { ... } else { ... }
type If struct {
	op
	Condition  Value
	Then, Else *Region
}

// For runs Body and then Step while Condition yields true.
//
//	cir.for cond { ... } body { ... } step { ... }
//	cir.do, if BodyFirst
type For struct {
	op
	Condition, Body, Step *Region
	// BodyFirst skips the first test.
	BodyFirst bool
	// Independent says that the accesses so marked in the loop carry no dependence.
	Independent bool
	// AsWritten keeps the passes from counting the loop, and LLVM from unrolling or vectorising it.
	AsWritten bool
	// Scalar asks LLVM not to vectorise it.
	Scalar bool
	// Copies is how many times LLVM is to unroll a Scalar loop, or 0 for its own choice.
	Copies int
}

// Switch jumps to the matching Case in its body, at any depth.
//
//	cir.switch %value { ... }
type Switch struct {
	op
	Value Value
	Body  *Region
}

// Case marks where the innermost Switch goes for values from Low to High, or for any other if they
// are nil.
//
//	cir.case [1, 3]
//	cir.case default
type Case struct {
	op
	Low, High *IntConst
}

// Target is what a Goto and its Label share.
type Target struct{ Name string }

// Label marks a target.
//
//	cir.label "done"
type Label struct {
	op
	Target *Target
}

// Goto jumps to a label of the same function.
//
//	cir.goto "done"
type Goto struct {
	op
	Target *Target
}

// Break leaves the innermost For or Switch.
//
//	cir.break
type Break struct{ op }

// Continue ends this iteration of the innermost For or Loop.
//
//	cir.continue
type Continue struct{ op }

// Return leaves the function.
//
//	cir.return %value
type Return struct {
	op
	Value Value
}

// Trap stops the program.
//
//	cir.trap
type Trap struct{ op }

func (o *Alloca) Operands() []*Value      { return []*Value{&o.Bytes} }
func (o *Binding) Operands() []*Value     { return []*Value{&o.Variable, &o.Address, &o.Start, &o.Bytes} }
func (o *Describe) Operands() []*Value    { return []*Value{&o.Address} }
func (o *Load) Operands() []*Value        { return []*Value{&o.Address} }
func (o *Store) Operands() []*Value       { return []*Value{&o.Value, &o.Address} }
func (o *Copy) Operands() []*Value        { return []*Value{&o.To, &o.From, &o.Bytes} }
func (o *Fill) Operands() []*Value        { return []*Value{&o.Address, &o.Byte, &o.Bytes} }
func (o *GetMember) Operands() []*Value   { return []*Value{&o.Base} }
func (o *PtrStride) Operands() []*Value   { return []*Value{&o.Base, &o.Index} }
func (o *Cast) Operands() []*Value        { return []*Value{&o.Value} }
func (o *Binary) Operands() []*Value      { return []*Value{&o.X, &o.Y} }
func (o *Compare) Operands() []*Value     { return []*Value{&o.X, &o.Y} }
func (o *Select) Operands() []*Value      { return []*Value{&o.Condition, &o.Then, &o.Else} }
func (o *MakeComplex) Operands() []*Value { return []*Value{&o.Real, &o.Imaginary} }
func (o *ComplexPart) Operands() []*Value { return []*Value{&o.Value} }
func (o *Intrinsic) Operands() []*Value   { return places([][]Value{o.Args}) }
func (o *Call) Operands() []*Value        { return places([][]Value{o.Args}, &o.Callee) }
func (o *If) Operands() []*Value          { return []*Value{&o.Condition} }
func (o *Switch) Operands() []*Value      { return []*Value{&o.Value} }
func (o *Return) Operands() []*Value      { return []*Value{&o.Value} }

func (o *If) Regions() []*Region     { return []*Region{o.Then, o.Else} }
func (o *For) Regions() []*Region    { return []*Region{o.Condition, o.Body, o.Step} }
func (o *Switch) Regions() []*Region { return []*Region{o.Body} }

// LibraryName returns the name of the C library's function that does the same.
func (o *Intrinsic) LibraryName() string { return o.Name + o.Type().Format.LibrarySuffix() }
