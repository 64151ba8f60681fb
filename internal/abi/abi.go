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
	Descriptor = 0x40000000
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
	Uncertain     = 0x8000000
	Capture       = 0x10000000
	Shaped        = 0x20000000
	Object        = 0x8000
	HasEnd        = 0x4000
)

// FunctionAddress is the flag of a global that is a function.
const FunctionAddress = 0x40000000

// What a module may need of the whole program.
const (
	Unified     = 0x1
	Captures    = 0x2
	GangNumbers = 0x4
	SimIsNvidia = 0x8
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
	Reuses       = 0x8
	HasAxes      = 0x10

	UsesHeap = 0x1
	Recurses = 0x2

	UsesMailbox   = 0x100
	CallsPointers = 0x200
	HasTargets    = 0x400
)

// Names that the host code and the module's functions know each other by.
const (
	// ProbeFunction is compiled with the user's options, so that regions can take its attributes.
	ProbeFunction      = "__accgo_probe"
	RegisterFunction   = "__accgo_register"
	UnregisterFunction = "__accgo_unregister"
	DataEndFunction    = "__accgo_data_end"
	// ReferencePrefix starts the name of a constant that holds the address of a host symbol.
	ReferencePrefix = "__accgo_reference_"
)

// FlagIf returns a flag, or else 0.
func FlagIf(isSet bool, flag int64) int64 {
	if isSet {
		return flag
	}
	return 0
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

// MappedEntries returns the entries that the runtime gets an item for.
func MappedEntries(clauses *ir.Clauses) (entries []*ir.DataEntry) {
	for _, entry := range clauses.Entries() {
		if entry.Clause != ir.DevicePtr {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Flags of a static object.
const (
	NeverWritten = 0x1
	Literal      = 0x2
)
