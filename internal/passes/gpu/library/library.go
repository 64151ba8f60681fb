// Package library says which function a GPU calls for an op that it has no instruction for. The support check and
// the code for nvidia both ask here, so that they agree.
package library

import (
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/ptx"
)

// nativeIntrinsics are those that LLVM has instructions for on a GPU.
var nativeIntrinsics = strings.Fields(`fneg sqrt fabs floor ceil trunc rint nearbyint round copysign fma fmuladd
	fmax fmin ctpop ctlz cttz bswap bitreverse fshl fshr`)

var formatIndexes = map[string]int{"printf": 0, "__printf_chk": 1}

// FormatIndex reports whether the driver's printf stands in for a function, and which argument is the format.
func FormatIndex(function string) (index int, prints bool) {
	index, prints = formatIndexes[function]
	return index, prints
}

// Use is an op that a GPU has to leave to a function.
type Use struct {
	// Name is the user's for the function. It is empty for a call through a pointer.
	Name string
	// Symbol is the name that the function would have in the device library.
	Symbol string
	Args   []ir.Value
}

// UseOf returns nil for an op that calls nothing but routines.
func UseOf(o ir.Op) *Use {
	switch o := o.(type) {
	case *ir.Intrinsic:
		if !slices.Contains(nativeIntrinsics, o.Name) {
			name := o.LibraryName()
			return &Use{name, ptx.Prefix + name, o.Args}
		}
	case *ir.Call:
		return useOfCall(o)
	}
	return nil
}

func useOfCall(call *ir.Call) *Use {
	name := flow.HostFunctionOf(call.Callee)
	global, _ := call.Callee.(*ir.Global)
	switch {
	case name == "" && ir.Is[*ir.Function](call.Callee):
		return nil
	case global == nil || !global.Host.IsThunk:
		return &Use{name, ptx.Prefix + name, call.Args}
	case global.Host.Arithmetic != "":
		return &Use{"complex arithmetic", ptx.AddressPrefix + global.Host.Arithmetic, call.Args}
	}
	// Any other thunk takes the address of its result, the function to call, and the addresses of the arguments.
	name = flow.HostFunctionOf(call.Args[1])
	return &Use{name, ptx.AddressPrefix + name, slices.Delete(slices.Clone(call.Args), 1, 2)}
}

// TakenArm returns the arm that a GPU takes, of a conditional that calls another file's routine if that exists and
// else the host's function. A GPU has none of the host's functions but those of its library.
func TakenArm(o ir.Op) (arm *ir.Region, isSuchConditional bool) {
	choice, ok := o.(*ir.If)
	if !ok {
		return nil, false
	}
	test, ok := choice.Condition.(*ir.Cast)
	if !ok {
		return nil, false
	}
	routine, ok := test.Value.(*ir.Function)
	if !ok || !routine.PerDevice {
		return nil, false
	}
	if has(routine.SourceName) {
		return choice.Else, true
	}
	return choice.Then, true
}

func has(function string) bool {
	_, prints := FormatIndex(function)
	takesValues, _ := ptx.Provides(ptx.Prefix + function)
	takesAddresses, _ := ptx.Provides(ptx.AddressPrefix + function)
	return prints || takesValues || takesAddresses
}
