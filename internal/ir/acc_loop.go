package ir

import "accgo/internal/source"

// Level is a set of levels of parallelism.
type Level uint8

const (
	Vector Level = 1 << iota
	Worker
	Gang
)

// String names the outermost level of the set, or is "seq".
func (l Level) String() string {
	switch {
	case l&Gang != 0:
		return "gang"
	case l&Worker != 0:
		return "worker"
	case l&Vector != 0:
		return "vector"
	}
	return "seq"
}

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

// Loop is a loop construct, or a plain loop that a pass has counted. Its body takes a counter for each dimension,
// outermost first. One with no dimensions runs its body once, which then holds an ordinary loop.
//
//	acc.loop gang private(%p) from(%first) step(%step) count(%n) { ^bb0(%i): ... } attributes {independent = ...}
type Loop struct {
	op
	Source
	Mode          Mode
	Level         Level
	GangDimension int
	// Chunk is the size in gang(static:), and NumGangs the number in gang(num:).
	Chunk, NumGangs Value
	Dimensions      []Dimension
	Privates        []Value
	Body            *Region
	LoopFacts
	GPULoopFacts
}

// LoopFacts is what passes leave on a loop for later ones. Each prints as an attribute.
type LoopFacts struct {
	// IsAsserted says that the user calls the loop independent, with the levels in AssertedLevel. Only the
	// checker's passes need these.
	IsAsserted    bool
	AssertedLevel Level
	// GangIsImplied says that no clause gave the loop its gang level.
	GangIsImplied bool
	// NeedsProof says that its directive is not enough, since it updates a scalar that a pointer may reach too.
	NeedsProof bool
	// IsProved says that analysis found it independent.
	IsProved bool
	// SharesGangMemory says that the iterations which one gang runs may conflict in memory that only it uses.
	SharesGangMemory bool
	// IsQuiet says that no remark speaks of it, as of the copy that runs when a test fails.
	IsQuiet bool
	// IsLone says that it is all that its launch shares out, so that any gang may take any iteration.
	IsLone bool
	// Absorbed is the places of the loops that were collapsed into it.
	Absorbed []source.Pos
	// Copies takes the place of Privates once their recipes have been inlined.
	Copies []PrivateCopy
	// Lanes is the vectoriser's plan for it, or nil.
	Lanes LanePlan
}

// PrivateCopy is a private operand, with the storage that its recipe made. Storage is no operand of the loop.
type PrivateCopy struct {
	*Private
	Storage Value
}

// LanePlan is how the iterations of a loop are to become SIMD lanes.
type LanePlan interface {
	// Attributes returns the plan's decisions as "name = value" or as bare names.
	Attributes() []string
}

// HasDirective reports whether the loop comes from any directive. One that only holds the private copies of a
// compute construct does, and is no loop construct.
func (o *Loop) HasDirective() bool { return o.Directive != NoDirective }

// MayUseLanes reports whether the iterations that one gang runs may run at the same time.
func (o *Loop) MayUseLanes() bool { return o.Mode == Independent && !o.SharesGangMemory }

// AddDimension adds an innermost dimension that counts from 0, and returns its counter.
func (o *Loop) AddDimension(count Value) Value {
	o.Dimensions = append(o.Dimensions, Dimension{First: Index(0), Step: Index(1), Count: count})
	return o.Body.AddParam(Long)
}

func (o *Loop) Operands() []*Value {
	operands := places([][]Value{o.Privates}, &o.Chunk, &o.NumGangs)
	for i := range o.Dimensions {
		d := &o.Dimensions[i]
		operands = append(operands, &d.First, &d.Step, &d.Count, &d.Tile)
	}
	return operands
}

func (o *Loop) Regions() []*Region { return []*Region{o.Body} }
