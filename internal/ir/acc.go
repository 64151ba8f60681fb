package ir

import (
	"accgo/internal/device"
	"accgo/internal/token"
)

// The ops of OpenACC. Each comment ends with the op's printed name.

// Source says which directive an op comes from.
type Source struct {
	// Name is the directive's, such as "parallel loop".
	Name, Function string
	At, End        token.Pos
}

// Site is all that one directive does on the host. It becomes a function: cir.scope.
type Site struct {
	op
	Index int
	Body  *Region
}

// Bounds is one subscript or section, in elements: acc.bounds.
type Bounds struct {
	op
	Lower, Extent Value
	// Length is that of the dimension of a variable-length array, which its type does not tell.
	Length Value
}

// Part names a property of bounds.
type Part string

const (
	LowerBound Part = "lowerbound"
	// UpperBound is inclusive.
	UpperBound  Part = "upperbound"
	Extent      Part = "extent"
	ArrayLength Part = "length"
)

// BoundsPart reads bounds: acc.get_lowerbound and its kin.
type BoundsPart struct {
	op
	Bounds Value
	Part   Part
}

// Operand is a variable in a clause.
type Operand struct {
	// Var is the address of the variable or member.
	Var Value
	// Bounds is innermost first.
	Bounds []Value
	// Name is as spelled, with any section.
	Name     string
	Implicit bool
}

// DataEntry is the first half of a data clause: acc.copyin, acc.create, acc.present and so on.
type DataEntry struct {
	op
	Operand
	// Clause is the original clause, which decides what the entry and the exit do.
	Clause     string
	Modifiers  []string
	Structured bool
}

// The modifiers of a DataEntry that only the passes give.
const (
	// Inferred says that the section was worked out from subscripts.
	Inferred = "inferred"
	// UnlessPresent makes a firstprivate scalar give way to its copy on the device, if it has one.
	UnlessPresent = "unless_present"
	// Dereferenced says that such a scalar is a pointer which the construct follows.
	Dereferenced = "dereferenced"
)

// DataExit is the second half of a data clause: acc.copyout, acc.delete, acc.detach or acc.update_host.
type DataExit struct {
	op
	Entry Value
}

// DevicePointer is what a host address becomes inside the compute construct that uses it: accgo.deviceptr_of.
type DevicePointer struct {
	op
	Host Value
	// Entry is the construct's DataEntry or Private that maps it. Without one it is looked up.
	Entry Value
	Name  string
	// Variable is what Host is the address of if IsObject, and else the pointer that it is the value of. It may be nil.
	Variable *Variable
	IsObject bool
	// Dereferenced says that the construct may access memory through it.
	Dereferenced bool
}

// Cache is a hint that the rest of its region reads a section often. Var is the pointer that the outermost
// bounds index. It counts as pure, but stays until a pass uses or drops it: acc.cache.
type Cache struct {
	op
	Operand
	// ReadOnlyUntil is the end of the block in which the user promises not to write the section, or 0.
	ReadOnlyUntil token.Pos
}

// RecipeKind is the clause that a recipe serves.
type RecipeKind string

const (
	PrivateRecipe      RecipeKind = "private"
	FirstprivateRecipe RecipeKind = "firstprivate"
	ReductionRecipe    RecipeKind = "reduction"
)

// Recipe says how to make, fill, combine and release private copies of one type: acc.private.recipe
// and its kin. Init takes the original's address and yields the copy's. The others take the
// original's and the copy's. All then take the bounds. Regions that have nothing to do are nil.
type Recipe struct {
	Name     string
	Kind     RecipeKind
	Elem     *Type
	Operator Operator
	Rank     int

	Init, Copy, Combiner, Destroy *Region
}

// Private is the address of a private copy within the construct that lists it: acc.private,
// acc.firstprivate or acc.reduction.
type Private struct {
	op
	Operand
	Recipe *Recipe
	// Variable is the whole variable, for debuggers, or nil.
	Variable *Variable
}

// Allocate is private storage, of the result's target type or of an array of it. A pass decides where
// it lives: accgo.allocate.
type Allocate struct {
	op
	Bytes Value
	// Shared says that another thread releases it.
	Shared bool
}

// Release ends storage that Allocate made: accgo.release.
type Release struct {
	op
	Memory Value
	Shared bool
}

// Queue is the async and wait clauses.
type Queue struct {
	// Async is nil without an async clause.
	Async Value
	// WaitAll is a wait with no list.
	WaitAll    bool
	Waits      []Value
	WaitDevice Value
}

// Clauses is what data and compute directives share.
type Clauses struct {
	Source
	Queue
	DataOperands []Value
	// If is computed before all that it guards in the site.
	If Value
	// Default is "none", "present" or empty.
	Default string
}

func (c *Clauses) operands(more [][]Value, singles ...*Value) []*Value {
	return places(append(more, c.Waits, c.DataOperands), append(singles, &c.If, &c.Async, &c.WaitDevice)...)
}

// Executable is a directive with no body: acc.enter_data, acc.exit_data, acc.update, acc.wait, or
// acc.declare_enter for static variables.
type Executable struct {
	op
	Clauses
	Finalize, IfPresent bool
}

// Data is a data construct, or the rest of the block after a declare: acc.data or acc.declare.
type Data struct {
	op
	Clauses
	Body *Region
}

// UseDevice is the device address for a variable of host_data: acc.use_device.
type UseDevice struct {
	op
	Source
	Host      Value
	Name      string
	IfPresent bool
}

// Control is acc.init, acc.shutdown or acc.set. Number and DefaultAsync may be nil.
type Control struct {
	op
	Source
	Kinds                device.Kind
	SetsDevice           bool
	Number, DefaultAsync Value
}

// Compute is acc.parallel, acc.serial or acc.kernels.
type Compute struct {
	op
	Clauses
	// Construct is "parallel", "serial" or "kernels".
	Construct string
	Combined  bool
	Self      Value
	// NumGangs has up to three dimensions. A size of 0 leaves the choice to the compiler.
	NumGangs                 []Value
	NumWorkers, VectorLength Value
	Privates                 []Value
	Body                     *Region
	// LaterUses has the host's scalars that Body names.
	LaterUses map[*Variable]LaterUse
	// Once Body is outlined, Code has its function for each device, and Arguments what their block holds.
	Code      []*Function
	Arguments []Value
}

// LaterUse is what becomes of the value that a variable has at the end of a construct.
type LaterUse struct {
	IsPossible bool
	// NextRead is the next mention of the variable, if that reads it.
	NextRead token.Pos
	// MayBeReused says that the host may assign the variable, or end its life, before it reads it.
	MayBeReused bool
}

// Level is a set of levels of parallelism.
type Level uint8

const (
	Vector Level = 1 << iota
	Worker
	Gang
)

// Mode says what is known about a loop's iterations.
type Mode string

const (
	Independent Mode = "independent"
	Auto        Mode = "auto"
	Seq         Mode = "seq"
)

// Dimension is one loop of a nest. Its counter starts at First and moves by Step, Count times.
type Dimension struct {
	First, Step, Count Value
	// Tile is the tile size, 0 for the compiler's choice, or nil.
	Tile Value
}

// Loop is a loop construct. Its body takes a counter for each dimension, outermost first. One with
// no dimensions runs its body once, which then holds an ordinary loop: acc.loop.
type Loop struct {
	op
	Source
	Combined      string
	Mode          Mode
	Level         Level
	GangDimension int
	// GangIsImplied says that no clause gave the loop its gang level.
	GangIsImplied bool
	// Chunk is the size in gang(static:), and NumGangs the number in gang(num:).
	Chunk, NumGangs Value
	Dimensions      []Dimension
	Privates        []Value
	Body            *Region
}

// Gangs runs its body once for each gang. A count of 0 is the compiler's to choose. The rest of a
// compute construct runs once, on one thread: accgo.gangs.
type Gangs struct {
	op
	Source
	Counts   [3]Value
	Privates []Value
	Body     *Region
	// Joined says that the body runs once for several consecutive gangs. Their end follows the counts in GangInfo.
	Joined bool
}

// GangInfo points to the running gang's index in three dimensions, then the three counts: accgo.gang_info.
type GangInfo struct{ op }

// GangInfoType is the type of GangInfo.
var GangInfoType = PointerTo(Long)

// OnDevice tests which kind of device is current. In device code it is a constant: accgo.on_device.
type OnDevice struct {
	op
	Kinds device.Kind
}

// Readable tests whether some bytes can be loaded without a fault. It may say no where it cannot tell: accgo.readable.
type Readable struct {
	op
	Address, Bytes Value
}

// AtomicUpdate replaces a scalar with what Body yields for it, and is the old value: acc.atomic.update.
type AtomicUpdate struct {
	op
	Address  Value
	Ordering Ordering
	MayAlias bool
	Body     *Region
}

// Critical runs its body while no other Critical of the same address does: accgo.critical.
type Critical struct {
	op
	Address Value
	Body    *Region
}

func (o *Bounds) Operands() []*Value        { return []*Value{&o.Lower, &o.Extent, &o.Length} }
func (o *BoundsPart) Operands() []*Value    { return []*Value{&o.Bounds} }
func (o *DataEntry) Operands() []*Value     { return places([][]Value{o.Bounds}, &o.Var) }
func (o *DataExit) Operands() []*Value      { return []*Value{&o.Entry} }
func (o *DevicePointer) Operands() []*Value { return []*Value{&o.Host, &o.Entry} }
func (o *Private) Operands() []*Value       { return places([][]Value{o.Bounds}, &o.Var) }
func (o *Cache) Operands() []*Value         { return places([][]Value{o.Bounds}, &o.Var) }
func (o *Allocate) Operands() []*Value      { return []*Value{&o.Bytes} }
func (o *Release) Operands() []*Value       { return []*Value{&o.Memory} }
func (o *Executable) Operands() []*Value    { return o.operands(nil) }
func (o *Data) Operands() []*Value          { return o.operands(nil) }
func (o *UseDevice) Operands() []*Value     { return []*Value{&o.Host} }
func (o *Control) Operands() []*Value       { return []*Value{&o.Number, &o.DefaultAsync} }
func (o *Readable) Operands() []*Value      { return []*Value{&o.Address, &o.Bytes} }
func (o *AtomicUpdate) Operands() []*Value  { return []*Value{&o.Address} }
func (o *Critical) Operands() []*Value      { return []*Value{&o.Address} }
func (o *Gangs) Operands() []*Value         { return places([][]Value{o.Counts[:], o.Privates}) }

func (o *Compute) Operands() []*Value {
	return o.operands([][]Value{o.NumGangs, o.Privates, o.Arguments}, &o.Self, &o.NumWorkers, &o.VectorLength)
}

func (o *Loop) Operands() []*Value {
	operands := places([][]Value{o.Privates}, &o.Chunk, &o.NumGangs)
	for i := range o.Dimensions {
		d := &o.Dimensions[i]
		operands = append(operands, &d.First, &d.Step, &d.Count, &d.Tile)
	}
	return operands
}

func (o *Site) Regions() []*Region         { return []*Region{o.Body} }
func (o *Data) Regions() []*Region         { return []*Region{o.Body} }
func (o *Compute) Regions() []*Region      { return []*Region{o.Body} }
func (o *Loop) Regions() []*Region         { return []*Region{o.Body} }
func (o *Gangs) Regions() []*Region        { return []*Region{o.Body} }
func (o *AtomicUpdate) Regions() []*Region { return []*Region{o.Body} }
func (o *Critical) Regions() []*Region     { return []*Region{o.Body} }

// DataClause says which ops a clause becomes. Either may be empty.
type DataClause struct{ Entry, Exit string }

// DataClauses is keyed by clause. "reduction" is the copy that a reduction implies, and
// "firstprivate" the snapshot from which the gangs' copies are filled.
var DataClauses = map[string]DataClause{
	"copy":            {"copyin", "copyout"},
	"reduction":       {"copyin", "copyout"},
	"firstprivate":    {"firstprivate_map", ""},
	"copyin":          {"copyin", "delete"},
	"copyout":         {"create", "copyout"},
	"create":          {"create", "delete"},
	"no_create":       {"nocreate", "delete"},
	"present":         {"present", "delete"},
	"deviceptr":       {"deviceptr", ""},
	"attach":          {"attach", "detach"},
	"delete":          {"getdeviceptr", "delete"},
	"detach":          {"getdeviceptr", "detach"},
	"device":          {"update_device", ""},
	"host":            {"getdeviceptr", "update_host"},
	"device_resident": {"declare_device_resident", "delete"},
	"link":            {"declare_link", ""},
}
