package ir

// The ops of GPU kernels. A target replaces each with its own instruction or call.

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

// GridValue reads a coordinate: accgo.gpu.thread, accgo.gpu.threads and so on.
type GridValue struct {
	op
	Coordinate Coordinate
}

// Barrier waits for the threads of the block, or of the warp, and makes their stores visible to each
// other: accgo.gpu.barrier or accgo.gpu.warp_barrier.
type Barrier struct {
	op
	WarpOnly bool
}

// Exchange is the Unsigned that one lane of the warp offers. Every lane takes part: accgo.gpu.shuffle.
type Exchange struct {
	op
	Value, Lane Value
}

func (o *Exchange) Operands() []*Value { return []*Value{&o.Value, &o.Lane} }

func describeGPU(o Op) string {
	switch o := o.(type) {
	case *GridValue:
		return "gpu." + string(o.Coordinate)
	case *Barrier:
		return map[bool]string{false: "gpu.barrier", true: "gpu.warp_barrier"}[o.WarpOnly]
	}
	return "gpu.shuffle"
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
	// Flags are those of an accgo_image.
	Flags                   int64
	NeedsLibrary, NeedsMath bool
}

// Kernel is what the runtime must know to launch a function on a grid.
type Kernel struct {
	// Descriptor is the table that the launches name. The pass for the kernel's target fills it in.
	Descriptor *Global
	// GangIsThread is false where a gang is a block.
	GangIsThread bool
	// Synchronizes says that it has barriers or shuffles, and Reduces that each block leaves a partial result.
	Synchronizes, Reduces             bool
	BlockSharedBytes, WarpSharedBytes int64
}
