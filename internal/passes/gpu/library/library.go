// Package library says which function a GPU calls for an op that it has no instruction for. The support check and
// the code for nvidia both ask here, so that they agree.
package library

import (
	"slices"
	"strings"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/ptx"
)

// nativeIntrinsics are those that LLVM has instructions for on a GPU.
var nativeIntrinsics = strings.Fields(`fneg sqrt fabs floor ceil trunc rint nearbyint round copysign fma fmuladd
	fmax fmin ctpop ctlz cttz bswap bitreverse fshl fshr`)

// Use is an op that a GPU has to leave to a function.
type Use struct {
	// Name is the user's for the function. It is empty for a call through a pointer that cannot be translated.
	Name string
	// Function is nil unless the device library has the function that is meant.
	Function *ptx.Function
	Args     []ir.Value
	// Stream is that of a function which takes one.
	Stream ir.Stream
}

// IsOfRuntime reports whether the function is an entry point of the runtime. The device library has those that kernels
// call, under their own names.
func (u *Use) IsOfRuntime() bool { return strings.HasPrefix(u.Name, rt.Prefix) }

// UseOf returns nil for an op that calls nothing but routines.
func UseOf(o ir.Op) *Use {
	switch o := o.(type) {
	case *ir.Intrinsic:
		if !slices.Contains(nativeIntrinsics, o.Name) {
			name := o.LibraryName()
			return &Use{Name: name, Function: ptx.Lookup(name), Args: o.Args}
		}
	case *ir.Call:
		return useOfCall(o)
	}
	return nil
}

func useOfCall(call *ir.Call) *Use {
	name := flow.HostFunctionOf(call.Callee)
	global := flow.HostSymbolOf(call.Callee)
	switch {
	case call.ThroughPointer, name == "" && ir.Is[*ir.Function](call.Callee):
		return nil
	case global == nil || !global.Host.IsThunk:
		use := &Use{Name: name, Args: call.Args, Stream: call.Stream}
		if function := libraryFunctionOf(call.Callee); function != nil && function.Accepts(call) {
			use.Function = function
		}
		return use
	case global.Host.Arithmetic != "":
		return &Use{Name: "complex arithmetic", Function: ptx.LookupArithmetic(global.Host.Arithmetic), Args: call.Args}
	}
	// Any other thunk takes the address of its result, the function to call, and the addresses of the arguments.
	use := &Use{Name: flow.HostFunctionOf(call.Args[1]), Args: slices.Delete(slices.Clone(call.Args), 1, 2)}
	if function := libraryFunctionOf(call.Args[1]); function != nil && function.TakesAddresses() {
		use.Function = function
	}
	return use
}

// libraryFunctionOf returns what the device library has for the address of a host function, or nil.
func libraryFunctionOf(address ir.Value) *ptx.Function {
	if global := flow.HostSymbolOf(address); global != nil && global.Host.IsOwn {
		return nil
	}
	return ptx.Lookup(flow.HostFunctionOf(address))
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
	if choice.Else.Contains(callsLibrary) {
		return choice.Else, true
	}
	return choice.Then, true
}

func callsLibrary(o ir.Op) bool {
	use := UseOf(o)
	return use != nil && use.Function != nil
}
