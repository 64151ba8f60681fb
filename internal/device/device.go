// Package device names the kinds of device that code can be built for.
package device

// Kind is a set of device kinds. The bits are part of the runtime's ABI.
type Kind int64

const (
	Host      Kind = 0x1
	Multicore Kind = 0x2
	Sim       Kind = 0x4
	Nvidia    Kind = 0x8
	OMPTarget Kind = 0x10
	// Other stands for any device type that accgo has no back end for.
	Other Kind = 0x40000000

	// Shared is the kinds that use the host's memory. Every object has code for them.
	Shared = Host | Multicore
	// Cores is the kinds whose regions run on the pool, in SIMD lanes.
	Cores = Multicore | OMPTarget
)

// Buildable maps the names that -acc= takes to their kinds.
var Buildable = map[string]Kind{"host": Host, "multicore": Multicore, "gpu": Nvidia, "sim": Sim, "omptarget": OMPTarget}
