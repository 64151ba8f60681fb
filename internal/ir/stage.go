package ir

import "accgo/internal/device"

// Stage is how far the passes have brought a module. It decides which ops the module may hold.
type Stage uint8

const (
	// Lowered is what a front end makes. Constructs stand in their host functions, and use the host's variables.
	Lowered Stage = iota
	// Captured constructs use only values that the host computes before them.
	Captured
	// Scheduled loops are independent or run in order, and each launch is a Gangs.
	Scheduled
	// Outlined modules have a function for each directive and each construct's body, and no others of the host's.
	Outlined
	// Mapped modules have kernels, and no construct is left in the code for a GPU.
	Mapped
	// Partitioned modules have no construct left in the code for a CPU either.
	Partitioned
	// Final modules have only the ops that the LLVM printer knows.
	Final
)

var stageNames = []string{"lowered", "captured", "scheduled", "outlined", "mapped", "partitioned", "final"}

func (s Stage) String() string { return stageNames[s] }

// lifetime returns the first and the last stage at which an op may be in a function.
func lifetime(o Op, function *Function) (first, last Stage) {
	lastOfConstructs := Mapped
	if function.Devices == device.Nvidia {
		lastOfConstructs = Outlined
	}
	switch o := o.(type) {
	case *Site, *Host, *HostVariable, *Binding:
		return Lowered, Scheduled
	case *Grid, *Workspace, *TeamScope:
		return Outlined, Outlined
	case *Cache:
		return Lowered, Outlined
	case *Loop:
		if o.Mode == Auto {
			return Lowered, Captured
		}
		return Lowered, lastOfConstructs
	case *Private, *Allocate, *Release, *GangInfo:
		return Lowered, lastOfConstructs
	case *Gangs:
		return Captured, lastOfConstructs
	case *DevicePointer, *Readable:
		return Captured, Partitioned
	case *Compute, *Data, *Executable, *Control, *DataEntry, *DataExit, *UseDevice, *Bounds, *OnDevice, *Critical:
		return Lowered, Partitioned
	case *GridValue, *Barrier, *Exchange:
		return Outlined, Partitioned
	case *Splat, *LaneNumbers, *Shuffle, *Extract, *MaskBits, *FirstLanes, *Fence, *Prefetch,
		*VectorLoad, *VectorStore:
		return Mapped, Final
	}
	return Lowered, Final
}
