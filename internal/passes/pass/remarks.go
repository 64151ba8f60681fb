package pass

// What several passes have to agree on, so that -Minfo says each thing once.

// CollapsedOnGPU is withdrawn if the CPU collapses the loop too.
const CollapsedOnGPU = "on a GPU, collapsed into the loop around it"

// LoopTest is a test at run time that a loop must pass to be shared out.
type LoopTest struct {
	// Finding is what it must find, in words.
	Finding string
	// IsForDevices says that it is made only on a device with its own memory.
	IsForDevices bool
}
