package libc

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/ptx"
)

var standardStreams = map[string]ir.Stream{"stdout": ir.StandardOutput, "stderr": ir.StandardError}

// IsStandardStream reports whether a variable of the C library is a stream that device code may print to.
func IsStandardStream(name string) bool { return standardStreams[name] != ir.UnknownStream }

// StreamOf returns the standard stream that a call of a function such as fprintf names. Once variables have been
// captured, that can no longer be seen.
func StreamOf(call *ir.Call) ir.Stream {
	name := flow.HostFunctionOf(call.Callee)
	index, hasStream := ptx.StreamIndex(name)
	if !hasStream || index >= len(call.Args) {
		return ir.UnknownStream
	}
	value := call.Args[index]
	for ir.Is[*ir.Cast](value) {
		value = value.(*ir.Cast).Value
	}
	if name == "fflush" && ir.IsInt(value, 0) {
		return ir.StandardOutput
	}
	load, isLoad := value.(*ir.Load)
	if !isLoad {
		return ir.UnknownStream
	}
	var variable *ir.Variable
	switch address := load.Address.(type) {
	case *ir.HostVariable:
		variable = address.Variable
	case *ir.Global:
		variable = address.Host.Variable
	}
	if variable == nil || !variable.IsStatic {
		return ir.UnknownStream
	}
	return standardStreams[variable.Name]
}
