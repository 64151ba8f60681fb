package ir

import (
	"accgo/internal/device"
	"accgo/internal/source"
)

// The ops of compute constructs, other than loops.

// Compute is a parallel, serial or kernels construct. Once its body has been outlined it prints as accgo.launch.
//
//	acc.parallel dataOperands(%in) num_gangs({%n}) private(%p) { ... }
type Compute struct {
	op
	Clauses
	Self Value
	// NumGangs has up to three dimensions. A size of 0 leaves the choice to the compiler.
	NumGangs                 []Value
	NumWorkers, VectorLength Value
	Privates                 []Value
	Body                     *Region
	// LaterUses has the host's scalars that Body names.
	LaterUses map[*Variable]LaterUse
	// OrderedResults is the scalars that the loops of a parallel construct update in an order that matters.
	OrderedResults []*Variable
	// Results is the scalars that the checker is not to take for temporaries. Either the construct never reads
	// them, and so means them for the host, or a data clause says that its iterations share them.
	Results []*Variable
	// AsksForPlaces says that Body asks which gang or lane runs it, so each must be what the directives say.
	AsksForPlaces bool
	// Once Body is outlined, Code has its function for each device, and Arguments what their block holds.
	Code      []*Function
	Arguments []Value
}

// Construct returns Parallel, Serial or Kernels.
func (o *Compute) Construct() Directive { return o.Directive.Construct() }

// LaterUse is what becomes of the value that a variable has at the end of a construct.
type LaterUse struct {
	IsPossible bool
	// NextRead is the next mention of the variable, if that reads it.
	NextRead source.Pos
	// MayBeReused says that the host may assign the variable, or end its life, before it reads it.
	MayBeReused bool
}

// Gangs runs its body once for each gang. A count of 0 is the compiler's to choose. The rest of a
// compute construct runs once, on one thread.
//
//	accgo.gangs %x, %y, %z, %private { ... }
type Gangs struct {
	op
	Source
	Counts   [3]Value
	Privates []Value
	Body     *Region
	// Joined says that the body runs once for several consecutive gangs, up to GangInfoEnd.
	Joined bool
}

// GangCounts returns the counts for gangs in one dimension.
func GangCounts(count Value) [3]Value { return [3]Value{count, Index(1), Index(1)} }

// IsFlat reports whether the gangs lie in the first dimension alone.
func (o *Gangs) IsFlat() bool { return IsInt(o.Counts[1], 1) && IsInt(o.Counts[2], 1) }

// IsSingle reports whether there is surely just one gang.
func (o *Gangs) IsSingle() bool { return IsInt(o.Counts[0], 1) && o.IsFlat() }

// HasFreeCount reports whether no clause gives the number of gangs.
func (o *Gangs) HasFreeCount() bool { return IsInt(o.Counts[0], 0) }

// Total builds the number of gangs in all dimensions.
func (o *Gangs) Total(b *Builder) Value {
	return b.Binary(Mul, b.Binary(Mul, o.Counts[0], o.Counts[1]), o.Counts[2])
}

// GangInfo points to the Longs that tell the running gang its place.
//
//	%info = accgo.gang_info
type GangInfo struct{ op }

// GangInfoType is the type of GangInfo.
var GangInfoType = PointerTo(Long)

// The places in a GangInfo. The indexes and the counts are three each, one for each dimension.
const (
	GangInfoIndexes = 0
	GangInfoCounts  = 3
	GangInfoEnd     = 6
)

// OnDevice tests which kind of device is current. In device code it becomes a constant.
//
//	%yes = accgo.on_device {kinds = 8}
type OnDevice struct {
	op
	Kinds device.Kind
}

// Readable tests whether some bytes can be loaded without a fault. It may say no where it cannot tell.
//
//	%yes = accgo.readable %address, %bytes
type Readable struct {
	op
	Address, Bytes Value
}

// AtomicUpdate replaces a scalar with what Body yields for it. Its result is the old value.
//
//	%old = acc.atomic.update %address { ^bb0(%value): ... }
type AtomicUpdate struct {
	op
	Address  Value
	Ordering Ordering
	MayAlias bool
	// Through is as in Access.
	Through string
	// Tally is the running thread's accgo_tally, if the update is an addition that may go there, and else nil.
	Tally Value
	Body  *Region
}

// Critical runs its body while no other Critical of the same address does.
//
//	accgo.critical %address { ... }
type Critical struct {
	op
	Address Value
	Body    *Region
}

func (o *Compute) Operands() []*Value {
	return o.operands([][]Value{o.NumGangs, o.Privates, o.Arguments}, &o.Self, &o.NumWorkers, &o.VectorLength)
}

func (o *Gangs) Operands() []*Value    { return places([][]Value{o.Counts[:], o.Privates}) }
func (o *Readable) Operands() []*Value { return []*Value{&o.Address, &o.Bytes} }
func (o *Critical) Operands() []*Value { return []*Value{&o.Address} }

func (o *Compute) Regions() []*Region      { return []*Region{o.Body} }
func (o *Gangs) Regions() []*Region        { return []*Region{o.Body} }
func (o *AtomicUpdate) Regions() []*Region { return []*Region{o.Body} }
func (o *Critical) Regions() []*Region     { return []*Region{o.Body} }

func (o *AtomicUpdate) Operands() []*Value {
	if o.Tally == nil {
		return []*Value{&o.Address}
	}
	return []*Value{&o.Address, &o.Tally}
}
