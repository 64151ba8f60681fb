package ir

import (
	"fmt"
	"slices"

	"accgo/internal/source"
)

// The ops of GPU kernels, and the facts that the GPU's passes leave for each other.

// Team is the threads that run a piece of code together. They all follow the same path through it, each with its
// own equal copy of every scalar, and the first of them carries out its effects on memory.
type Team uint8

const (
	OneThread Team = iota
	OneWarp
	OneBlock
)

// Teams lists the teams, smallest first.
var Teams = [...]Team{OneThread, OneWarp, OneBlock}

func (t Team) String() string { return [...]string{"thread", "warp", "block"}[t] }

// Inside returns the team that runs a loop's body. A vector loop is spread over the threads of its team, and a
// worker loop over the warps.
func (t Team) Inside(loop *Loop) Team {
	switch {
	case loop.Level&Vector != 0:
		return OneThread
	case loop.Level&Worker != 0:
		return OneWarp
	}
	return t
}

// Grid is the host's side of one launch, until its kernel is outlined. Body runs on the host once the runtime has
// chosen the size of the grid. It holds one Gangs, which is the kernel, and after that whatever combines the gangs'
// results. Its parameters are as GridParams lists them.
//
//	accgo.gpu.grid %trips {threads = 64} { ^bb0(%gangs, %blocks, %warp_start, %warp_stride, ...): accgo.gangs ... }
type Grid struct {
	op
	// Trips is the number of blocks that could have work, or nil before that is counted.
	Trips Value
	// Extents is the iterations along each of the Axes, or is empty for a flat grid.
	Extents []Value
	Body    *Region
	// Threads is the size of block that is asked for, or 0.
	Threads int64
	// SharedBytes is the shared memory that the variables of a block, and of each warp, take up so far.
	SharedBytes [len(Teams)]int64
	// UsesHeap tells the teams that allocate from the device's heap.
	UsesHeap [len(Teams)]bool
	// Reduces says that each block or gang leaves a partial result.
	Reduces bool
	// Reuses says that the threads of a block read the same data.
	Reuses bool
}

// GridParams is the parameters of a Grid's body, all of type Long.
type GridParams struct {
	// Gangs and Blocks are the numbers that the runtime has chosen.
	Gangs, Blocks Value
	// WarpStart is the offset of the first warp's shared memory, and WarpStride that from one warp's to the next.
	WarpStart, WarpStride Value
	// Spans is the iterations along each of the Axes that fall to one block, in a grid that has Extents.
	Spans []Value
}

// NewGridBody makes an empty body for a Grid.
func NewGridBody() *Region { return NewRegion(Long, Long, Long, Long, Long, Long, Long) }

// HasAxes reports whether the grid is laid out in three dimensions.
func (o *Grid) HasAxes() bool { return len(o.Extents) > 0 }

// Params names the parameters of the body.
func (o *Grid) Params() GridParams {
	params := o.Body.Params
	return GridParams{
		Gangs: params[0], Blocks: params[1], WarpStart: params[2], WarpStride: params[3], Spans: Values(params[4:]),
	}
}

// Workspace is device memory with Stride bytes for each team of the Grid that it stands in. It lasts to the end
// of that Grid's body.
//
//	%base = accgo.gpu.workspace %stride {owner = "warp"}
type Workspace struct {
	op
	Stride Value
	Owner  Team
}

// TeamScope holds the code of a kernel or routine while it is mapped, and is the last op there. The ops before it
// are a prologue that each thread runs for itself. Each thread runs Cleanup when it leaves Body by any way.
//
//	accgo.gpu.team %number, %x, %y, %z, %nx, %ny, %nz {team = "block", cyclic} { ... } { ... }
type TeamScope struct {
	op
	Team          Team
	Body, Cleanup *Region
	// GangNumber counts the gang among all. GangIndex and GangCount give its place in each dimension.
	GangNumber           Value
	GangIndex, GangCount [3]Value
	// IsCyclic lets gangs take the iterations of a loop in turn. Otherwise each takes one run of them.
	IsCyclic bool
	// Synchronizes says that it has barriers or shuffles, and UsesScratch that it passes values through the start
	// of shared memory. Both cover the routines that it calls.
	Synchronizes, UsesScratch bool
}

// Coordinate names something that a thread knows about its launch.
type Coordinate string

const (
	ThreadIndex Coordinate = "thread"
	ThreadCount Coordinate = "threads"
	BlockIndex  Coordinate = "block"
	BlockCount  Coordinate = "blocks"
	// SharedMemory is an address. The others are of type Long.
	SharedMemory Coordinate = "shared"
)

// Axis is a direction in a block or a grid. Neighbouring lanes lie along the first.
type Axis string

const (
	// AllAxes counts through the whole. In a flat grid, that is the same as along AxisX.
	AllAxes Axis = ""
	AxisX   Axis = "x"
	AxisY   Axis = "y"
	AxisZ   Axis = "z"
)

// Axes lists the axes in order.
var Axes = [...]Axis{AxisX, AxisY, AxisZ}

// GridValue reads a coordinate.
//
//	%i = accgo.gpu.thread
//	%j = accgo.gpu.block {axis = "y"}
type GridValue struct {
	op
	Coordinate Coordinate
	Axis       Axis
}

// Barrier waits for the threads of the block, or of the warp, and makes their stores visible to each other.
//
//	accgo.gpu.barrier
//	accgo.gpu.warp_barrier
type Barrier struct {
	op
	WarpOnly bool
}

// Exchange is the Unsigned that one lane of the warp offers. Every lane takes part.
//
//	%theirs = accgo.gpu.shuffle %mine, %lane
type Exchange struct {
	op
	Value, Lane Value
}

func (o *Grid) Operands() []*Value {
	return append([]*Value{&o.Trips}, places([][]Value{o.Extents})...)
}
func (o *Workspace) Operands() []*Value { return []*Value{&o.Stride} }
func (o *Exchange) Operands() []*Value  { return []*Value{&o.Value, &o.Lane} }

func (o *TeamScope) Operands() []*Value {
	return places([][]Value{o.GangIndex[:], o.GangCount[:]}, &o.GangNumber)
}

func (o *Grid) Regions() []*Region      { return []*Region{o.Body} }
func (o *TeamScope) Regions() []*Region { return []*Region{o.Body, o.Cleanup} }

// GPURoutineFacts is the part of a Function that says which threads call it together.
type GPURoutineFacts struct {
	Team Team
	// TeamVersions is the copies of a routine for a block and for a warp. The routine itself serves one thread.
	TeamVersions []*Function
	// SingleThreadVersion is the routine that this is a team version of.
	SingleThreadVersion *Function
}

// TeamVersion returns the copy of a routine that a team calls, or nil.
func (f *GPURoutineFacts) TeamVersion(team Team) *Function {
	for _, version := range f.TeamVersions {
		if version.Team == team {
			return version
		}
	}
	return nil
}

// GPULoopFacts is the part of a Loop that is set once its private copies have become variables.
type GPULoopFacts struct {
	// Partials is the scalars in which each thread or warp accumulates. The team combines them after the loop.
	Partials []Partial
	// IsOncePerMember says that the loop has no dimensions, and that each thread or warp runs its body once.
	IsOncePerMember bool
}

// Partial is a variable with one thread's part of a reduction. It is no operand of its loop.
type Partial struct {
	Variable Value
	Operator Operator
}

// GPUVariableFacts is the part of an Alloca that says what it is to a reduction.
type GPUVariableFacts struct {
	// LeadsToPartial says that it holds the address of a partial result, and so of none of the program's data.
	LeadsToPartial bool
	// OutlastsKernel says that a later kernel reads it.
	OutlastsKernel bool
}

// CacheFate is what to tell the user about a cache hint. All copies of a hint share one.
type CacheFate struct {
	At   source.Pos
	Name string
	// IsUsed says that some copy has an effect, which Text describes. Otherwise Text is why none has.
	IsUsed bool
	Text   string
}

// Kernel is what the runtime must know to launch a function on a grid.
type Kernel struct {
	// Descriptor is the table that the launches name. The pass for the kernel's target fills it in.
	Descriptor *Global
	// GangIsThread is false where a gang is a block.
	GangIsThread bool
	// Synchronizes says that it has barriers or shuffles, and Reduces that each block leaves a partial result.
	Synchronizes, Reduces bool
	// Reuses is as for its Grid, and HasAxes says that this has Extents.
	Reuses, HasAxes                   bool
	BlockSharedBytes, WarpSharedBytes int64
}

// Image is a file's kernels and routines for nvidia.
type Image struct {
	// Name is unique in the program.
	Name   string
	Module *Module
	// PTX is the host's string for the compiled code. It is nil if there is none to compile.
	PTX *Global
	// Imports and Exports are the routines that it calls in other files, and that those may call.
	Imports, Exports []string
	// Needs has an entry for each export, and one named AllKernels.
	Needs map[string]Needs
	// Flags are those of an accgo_image.
	Flags                   int64
	NeedsLibrary, NeedsMath bool
}

// AllKernels stands for all the kernels of an image, among the names of its routines.
const AllKernels = ""

// Needs is what it takes to run some code of an image, with the routines that it calls there.
type Needs struct {
	Imports []string
	// Problem is where and why a GPU cannot run it, or empty.
	Problem string
}

// gpuOp checks that the ops which stand for an unfinished kernel are nested as they must be.
func (v *verifier) gpuOp(o Op, following []Op) {
	var parent Op
	if len(v.enclosing) > 0 {
		parent = v.enclosing[len(v.enclosing)-1]
	}
	switch o := o.(type) {
	case *Grid:
		kernels := slices.DeleteFunc(slices.Clone(o.Body.Ops), func(o Op) bool { return !Is[*Gangs](o) })
		v.expect(o, len(kernels) == 1, "it does not hold exactly one kernel")
	case *Workspace:
		v.expect(o, Is[*Grid](parent), "it is not in a grid")
	case *TeamScope:
		v.expect(o, len(following) == 0 && (parent == nil || Is[*Gangs](parent)), "it does not end a kernel or routine")
	case *Loop:
		for _, partial := range o.Partials {
			v.expect(o, v.visible[partial.Variable], "a partial result is not defined before it")
		}
	}
}

func describeGPU(o Op) (name, attributes string) {
	switch o := o.(type) {
	case *Grid:
		return "gpu.grid", gridFacts(o)
	case *Workspace:
		return "gpu.workspace", "owner = " + Quote(o.Owner.String())
	case *TeamScope:
		return "gpu.team", "team = " + Quote(o.Team.String()) + flag(o.IsCyclic, "cyclic") +
			flag(o.Synchronizes, "synchronizes") + flag(o.UsesScratch, "uses_scratch")
	case *GridValue:
		return "gpu." + string(o.Coordinate), choose(o.Axis == AllAxes, "", "axis = "+Quote(string(o.Axis)))
	case *Barrier:
		return choose(o.WarpOnly, "gpu.warp_barrier", "gpu.barrier"), ""
	}
	return "gpu.shuffle", ""
}

func gridFacts(o *Grid) string {
	text := number("threads", o.Threads) + flag(o.Reduces, "reduces") + flag(o.Reuses, "reuses")
	for _, team := range Teams {
		text += number(team.String()+"_bytes", o.SharedBytes[team]) + flag(o.UsesHeap[team], team.String()+"_heap")
	}
	return text
}

func gpuRoutineFacts(f *Function) string {
	text := flag(f.Team != OneThread, "team = "+Quote(f.Team.String()))
	if f.SingleThreadVersion != nil {
		text += ", version_of = " + functionSymbol(f.SingleThreadVersion)
	}
	return text + list("team_versions", f.TeamVersions, functionSymbol)
}

func (p *printer) gpuLoopFacts(o *Loop) string {
	partial := func(each Partial) string { return Quote(OperatorNames[each.Operator] + " " + p.names[each.Variable]) }
	return list("partials", o.Partials, partial) + flag(o.IsOncePerMember, "once_per_member")
}

func gpuVariableFacts(o *Alloca) string {
	return flag(o.LeadsToPartial, "leads_to_partial") + flag(o.OutlastsKernel, "outlasts_kernel")
}

func cacheFacts(m *Module) string {
	return list("accgo.caches", m.CacheFates, func(fate CacheFate) string {
		return Quote(fmt.Sprintf("%s %s: %s", fate.Name, choose(fate.IsUsed, "used", "ignored"), fate.Text))
	})
}
