// Package abi is the compiler's side of runtime/core/abi.h, which documents every name here.
package abi

import (
	"strings"

	"accgo/internal/ir"
)

// Level is ACCGO_ABI_LEVEL.
const Level = 2

// Flags of a data item.
const (
	To         = 0x1
	From       = 0x2
	Always     = 0x4
	Delete     = 0x8
	Private    = 0x80
	Implicit   = 0x200
	Present    = 0x1000
	Hold       = 0x2000
	Zero       = 0x10000
	NoCreate   = 0x20000
	Attach     = 0x40000
	Pointer    = 0x80000
	AlwaysTo   = 0x100000
	AlwaysFrom = 0x200000
	Resident   = 0x400000
	Link       = 0x800000
	Inferred   = 0x1000000

	UnlessPresent = 0x2000000
	IfChanged     = 0x4000000
)

// Special values of fields.
const (
	ThroughPointer = -1
	UnknownLength  = -2
	AsyncNoValue   = -1
	AsyncSync      = -2
	WaitAll        = -1
	CurrentDevice  = -1 << 31
	CodeCPU        = 1
)

// Flags of a kernel, and of an image.
const (
	GangIsThread = 0x1
	Synchronizes = 0x2
	Reduces      = 0x4

	UsesHeap = 0x1
	Recurses = 0x2
)

var address, long = ir.Address, ir.Long

var entryPoints = map[string]*ir.Type{
	"register":          ir.FunctionOf(ir.Void, address),
	"unregister":        ir.FunctionOf(ir.Void, address),
	"declare":           ir.FunctionOf(ir.Void, address, address),
	"data_begin":        ir.FunctionOf(address, address),
	"data_end":          ir.FunctionOf(ir.Void, address),
	"enter_data":        ir.FunctionOf(ir.Void, address),
	"exit_data":         ir.FunctionOf(ir.Void, address),
	"update":            ir.FunctionOf(ir.Void, address),
	"wait":              ir.FunctionOf(ir.Void, address),
	"compute":           ir.FunctionOf(ir.Void, address, address),
	"use_device":        ir.FunctionOf(address, address, address, long, address),
	"init":              ir.FunctionOf(ir.Void, address, long, long),
	"shutdown":          ir.FunctionOf(ir.Void, address, long, long),
	"set_device":        ir.FunctionOf(ir.Void, address, long, long),
	"set_default_async": ir.FunctionOf(ir.Void, address, long),
	"cache_bytes":       ir.FunctionOf(long),
	"vector_bytes":      ir.FunctionOf(long),
	"device_kind":       ir.FunctionOf(long),
	"bad_value":         ir.FunctionOf(ir.Void, address, address, long, address),
	"run_gangs":         ir.FunctionOf(ir.Void, address, address, long),
	"scratch_allocate":  ir.FunctionOf(address, long),
	"scratch_release":   ir.FunctionOf(ir.Void, address),
	"shared_allocate":   ir.FunctionOf(address, long),
	"shared_release":    ir.FunctionOf(ir.Void, address),
	"global_address":    ir.FunctionOf(address, address, long, address, long),
	"atomic_lock":       ir.FunctionOf(ir.Void, address),
	"atomic_unlock":     ir.FunctionOf(ir.Void, address),
	"latest":            ir.FunctionOf(address, address, address, long, address),
	"is_readable":       ir.FunctionOf(long, address, long),
	"has_default_modes": ir.FunctionOf(long),

	"plan_grid":          ir.FunctionOf(ir.Void, address, address),
	"launch":             ir.FunctionOf(ir.Void, address, address, address),
	"workspace_allocate": ir.FunctionOf(address, long, long),
	"workspace_release":  ir.FunctionOf(ir.Void, address),
	"fetch":              ir.FunctionOf(ir.Void, address, address, long),
	"present_range":      ir.FunctionOf(ir.Void, address, address),
	"gpu_thread":         ir.FunctionOf(long),
	"gpu_threads":        ir.FunctionOf(long),
	"gpu_block":          ir.FunctionOf(long),
	"gpu_blocks":         ir.FunctionOf(long),
	"gpu_shared":         ir.FunctionOf(address),
	"gpu_barrier":        ir.FunctionOf(ir.Void, long),
	"gpu_warp_barrier":   ir.FunctionOf(ir.Void, long),
	"gpu_shuffle":        ir.FunctionOf(ir.Unsigned, long, ir.Unsigned, ir.Unsigned),
}

// EntryPoint returns the module's declaration of an entry point, named without its prefix.
func EntryPoint(module *ir.Module, name string) *ir.Function {
	function := module.DeclareFunction("accgo1_"+name, entryPoints[name])
	function.IsPure = name == "global_address"
	return function
}

const cpuSuffix = ".cpu"

// RoutineName returns the symbol of a routine's version for the devices that share the host's memory.
// A gang routine takes one more argument, so it has another name.
func RoutineName(function string, level ir.Level) string {
	if level == ir.Gang {
		return function + ".accgo1.gang" + cpuSuffix
	}
	return function + ".accgo1" + cpuSuffix
}

// VariantName returns the symbol of a function's version for another device.
func VariantName(symbol, device string) string {
	return strings.TrimSuffix(symbol, cpuSuffix) + "." + device
}
