// Package fir knows flang's intermediate representation: its types, names and ops, and the edits that prepare those for
// translation. Operands are positional, and their order is that of one release of flang.
package fir

import (
	"slices"
	"strings"

	"accgo/internal/mlir"
)

// All that depends on flang's version is in this file.

// Version is the major version of flang whose output can be read.
const Version = 22

var (
	// TextFlags make flang print the form that package mlir reads.
	TextFlags = strings.Fields(`-mmlir --mlir-print-op-generic -mmlir --mlir-print-debuginfo
		-mmlir --mlir-print-local-scope`)
	// LoweringFlags are for each run up to LLVM IR. Without the first, the descriptions of all the types in sight
	// make a file some forty times as long; fortran.WithTypes adds those that it uses. Without the second, a plain
	// loop's counter loses its last value.
	LoweringFlags = strings.Fields(`-mllvm -skip-external-rtti-definition -mmlir --openacc-do-loop-to-acc-loop=false`)
	// NoPassesFlags keep LLVM's passes from running, and leave flang's own.
	NoPassesFlags = strings.Fields(`-mllvm -opt-bisect-limit=0 -mllvm -opt-bisect-verbose=false`)
)

// DescriptorVersion is CFI_VERSION.
const DescriptorVersion = 20240719

// bindingBytes is the size of an entry in a type's table of bindings: an address, and the descriptor of a name. The
// address of the table is the first word of the type's description.
const bindingBytes = 32

const (
	entryGroups   = "var varPtrPtr bounds async"
	computeGroups = "async wait numGangs numWorkers vectorLength if self reduction private firstprivate data"
	controlGroups = "deviceNum if"
)

// operandGroups names the groups that each op's operandSegmentSizes counts.
var operandGroups = map[string]string{
	"acc.parallel": computeGroups, "acc.kernels": computeGroups,
	"acc.serial":       "async wait if self reduction private firstprivate data",
	"acc.loop":         "lower upper step gang workerNum vector tile cache private firstprivate reduction",
	"acc.data":         "if async wait data",
	"acc.update":       "if async wait data",
	"acc.enter_data":   "if async waitDevnum wait data",
	"acc.exit_data":    "if async waitDevnum wait data",
	"acc.host_data":    "if data",
	"acc.wait":         "wait async waitDevnum if",
	"acc.init":         controlGroups,
	"acc.shutdown":     controlGroups,
	"acc.set":          "defaultAsync " + controlGroups,
	"acc.declare_exit": "token data",
	"acc.bounds":       "lower upper extent stride start",
	"fir.alloca":       "lengths shape",
	"fir.allocmem":     "lengths shape",
	"fir.declare":      "memory shape lengths scope storage",
	"fir.embox":        "memory shape slice lengths source",
	"fir.rebox":        "memory shape slice",
	"fir.array_coor":   "memory shape slice indexes lengths",
	"fir.slice":        "triples fields substring",
	"fir.do_loop":      "lower upper step reduction initial",
	"hlfir.elemental":  "shape mold lengths",
	"cf.cond_br":       "condition true false",
	"fir.select_case":  "selector compare targets",
	"fir.select":       "selector compare targets",
	DoConcurrentLoop:   "lower upper step local reduction",
}

// DoConcurrentLoop is the op inside a fir.do_concurrent.
const DoConcurrentLoop = "fir.do_concurrent.loop"

// The acc ops, by their parts.
var (
	Computes = strings.Fields("acc.parallel acc.serial acc.kernels")
	// Entries have a variable, and stand for it in their directive.
	Entries = strings.Fields(`acc.copyin acc.create acc.present acc.nocreate acc.attach acc.deviceptr acc.getdeviceptr
		acc.update_device acc.use_device acc.declare_device_resident acc.declare_link acc.cache
		acc.private acc.firstprivate acc.reduction`)
	// Auxiliaries say nothing that an entry does not.
	Auxiliaries = strings.Fields("acc.copyout acc.delete acc.detach acc.update_host acc.bounds")
	Atomics     = strings.Fields("acc.atomic.read acc.atomic.write acc.atomic.update acc.atomic.capture")
)

func groupsOf(o *mlir.Op) []string {
	if o.Is(Entries...) {
		return strings.Fields(entryGroups)
	}
	return strings.Fields(operandGroups[o.Name])
}

// Operands returns one group of an op's operands. It is empty if the op has no such group.
func Operands(o *mlir.Op, group string) []*mlir.Value {
	index := slices.Index(groupsOf(o), group)
	if index < 0 {
		return nil
	}
	return Segments(o.Operands, o.Get("operandSegmentSizes"))[index]
}

// Operand returns the only operand of a group, or nil.
func Operand(o *mlir.Op, group string) *mlir.Value {
	if operands := Operands(o, group); len(operands) > 0 {
		return operands[0]
	}
	return nil
}

// Segments cuts a list by an array of sizes.
func Segments(values []*mlir.Value, sizes mlir.Attribute) (segments [][]*mlir.Value) {
	for _, size := range sizes.Elements() {
		segments = append(segments, values[:size.Int()])
		values = values[size.Int():]
	}
	return segments
}

// The codes in a descriptor, from ISO_Fortran_binding.h. Those of types go by the size in bits.
var (
	integerCodes = map[int64]int64{8: 7, 16: 8, 32: 9, 64: 10, 128: 11}
	logicalCodes = map[int64]int64{8: 39, 16: 13, 32: 14, 64: 15}
	realCodes    = map[int64]int64{16: 25, 32: 27, 64: 28, 80: 29, 128: 31}
	complexCodes = map[int64]int64{16: 32, 32: 34, 64: 35, 80: 36, 128: 38}
	charCodes    = map[int64]int64{8: 40, 16: 43, 32: 44}
)

const (
	structCode           = 42
	PointerAttribute     = 1
	AllocatableAttribute = 2
)

// Code returns the number by which a descriptor gives the type of its elements.
func (t *Type) Code() int64 {
	switch t.Kind {
	case Integer:
		return integerCodes[t.Bits]
	case Logical:
		return logicalCodes[t.Bits]
	case Real:
		return realCodes[t.Bits]
	case Complex:
		return complexCodes[t.Elem.Bits]
	case Character:
		return charCodes[t.Bits]
	}
	return structCode
}
