// Package rt lists the entry points of the runtime that compiled code calls. abi.h says what each does.
package rt

import "accgo/internal/ir"

// Function is an entry point.
type Function struct {
	Symbol    string
	Signature *ir.Type
}

// Prefix starts the symbol of each entry point.
const Prefix = "accgo1_"

var all []*Function

// New describes an entry point, named without its prefix. It is only for the initialisers of package variables.
func New(name string, result *ir.Type, params ...*ir.Type) *Function {
	f := &Function{Prefix + name, ir.FunctionOf(result, params...)}
	all = append(all, f)
	return f
}

// All returns every entry point that New has described.
func All() []*Function { return all }

// Call builds a call of the entry point from a module.
func (f *Function) Call(b *ir.Builder, module *ir.Module, args ...ir.Value) ir.Value {
	declaration := module.DeclareFunction(f.Symbol, f.Signature)
	declaration.IsPure = f == GlobalAddress
	declaration.IsCold = f == TallyExtend || f == TallySettle || f == Stop
	return b.Call(declaration, args...)
}

// IsCalledBy reports whether a value is the result of a call of the entry point.
func (f *Function) IsCalledBy(v ir.Value) bool {
	call, ok := v.(*ir.Call)
	if !ok {
		return false
	}
	callee, ok := call.Callee.(*ir.Function)
	return ok && callee.Name == f.Symbol
}

var address, long = ir.Address, ir.Long

// These are called by directives, on the host.
var (
	Register        = New("register", ir.Void, address)
	RegisterStatics = New("register_statics", ir.Void, address, address)
	Unregister      = New("unregister", ir.Void, address)
	Require         = New("require", ir.Void, long)
	ShapeMember     = New("shape_member", ir.Void, address, address)
	Peek            = New("peek", address, address)
	Declare         = New("declare", ir.Void, address, address)
	DataBegin       = New("data_begin", address, address)
	DataEnd         = New("data_end", ir.Void, address)
	EnterData       = New("enter_data", ir.Void, address)
	ExitData        = New("exit_data", ir.Void, address)
	Update          = New("update", ir.Void, address)
	Wait            = New("wait", ir.Void, address)
	Compute         = New("compute", ir.Void, address, address)
	UseDevice       = New("use_device", address, address, address, long, address)
	Init            = New("init", ir.Void, address, long, long)
	Shutdown        = New("shutdown", ir.Void, address, long, long)
	SetDevice       = New("set_device", ir.Void, address, long, long)
	SetDefaultAsync = New("set_default_async", ir.Void, address, long)
	DeviceKind      = New("device_kind", long)
	BadValue        = New("bad_value", ir.Void, address, address, long, address)
	Latest          = New("latest", address, address, address, long, address)
)

// These are called by regions.
var (
	CacheBytes      = New("cache_bytes", long)
	VectorBytes     = New("vector_bytes", long)
	RunGangs        = New("run_gangs", ir.Void, address, address, long)
	ScratchAllocate = New("scratch_allocate", address, long)
	ScratchRelease  = New("scratch_release", ir.Void, address)
	SharedAllocate  = New("shared_allocate", address, long)
	SharedRelease   = New("shared_release", ir.Void, address)
	GlobalAddress   = New("global_address", address, address, long, address, long)
	AtomicLock      = New("atomic_lock", ir.Void, address)
	AtomicUnlock    = New("atomic_unlock", ir.Void, address)
	IsReadable      = New("is_readable", long, address, long)
	VerdictOn       = New("verdict_on", address, address, long)
	HasDefaultModes = New("has_default_modes", long)
)

// These keep each thread's sums for an array that is updated atomically.
var (
	TallyBegin    = New("tally_begin", address, long, long)
	TallyEnd      = New("tally_end", ir.Void, address)
	TallyOfThread = New("tally_of_thread", address, address)
	TallyExtend   = New("tally_extend", ir.Void, address, address)
	TallySettle   = New("tally_settle", ir.Void, address, address, long)
)

// These launch kernels.
var (
	PlanGrid          = New("plan_grid", ir.Void, address, address)
	Launch            = New("launch", ir.Void, address, address, address)
	BlockCounter      = New("block_counter", address)
	WorkspaceAllocate = New("workspace_allocate", address, long, long)
	WorkspaceCopy     = New("workspace_copy", address, address, long)
	WorkspaceRelease  = New("workspace_release", ir.Void, address)
	Fetch             = New("fetch", ir.Void, address, address, long)
	PresentRange      = New("present_range", ir.Void, address, address)
)

// These stand in for a GPU's instructions on sim.
var (
	GPUThread       = New("gpu_thread", long)
	GPUThreads      = New("gpu_threads", long)
	GPUBlock        = New("gpu_block", long)
	GPUBlocks       = New("gpu_blocks", long)
	GPUThreadAlong  = New("gpu_thread_along", long, long)
	GPUThreadsAlong = New("gpu_threads_along", long, long)
	GPUBlockAlong   = New("gpu_block_along", long, long)
	GPUBlocksAlong  = New("gpu_blocks_along", long, long)
	GPUShared       = New("gpu_shared", address)
	GPUBarrier      = New("gpu_barrier", ir.Void, long)
	GPUWarpBarrier  = New("gpu_warp_barrier", ir.Void, long)
	GPUAccess       = New("gpu_access", ir.Void, address, address, address, long, long, long)
	GPUConstant     = New("gpu_constant", ir.Void, address, long)
	GPUHeap         = New("gpu_heap", ir.Void, address, address, long)
	GPUShuffle      = New("gpu_shuffle", ir.Unsigned, long, ir.Unsigned, ir.Unsigned)
)

// These serve calls through pointers, and calls of routines that no GPU can run.
var (
	AddTargets    = New("add_targets", ir.Void, address)
	RemoveTargets = New("remove_targets", ir.Void, address)
	FindRoutine   = New("find_routine", address, address, address)
	HostOnly      = New("host_only", ir.Void, address, address)
)

// Stop ends the program from device code, with a line and a message.
var Stop = New("stop", ir.Void, address, address)
