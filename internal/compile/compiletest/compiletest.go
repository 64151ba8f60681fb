// Package compiletest gives the tests of an analysis their IR, from C that needs no preprocessor.
package compiletest

import (
	"testing"

	"accgo/internal/compile"
	"accgo/internal/device"
	"accgo/internal/ir"
)

// Module compiles a source as far as the end of a pass.
func Module(t *testing.T, source string, options compile.Options, afterPass string) *ir.Module {
	t.Helper()
	options.Triple, options.Devices, options.Verify = "x86_64-pc-linux-gnu", []device.Kind{device.Multicore}, true
	module, messages := compile.IR([]byte("# 1 \"test.c\"\n"+source), options, afterPass)
	if module == nil {
		t.Fatalf("%v\n%s", messages, source)
	}
	return module
}

// Construct returns the body of a module's last compute construct.
func Construct(module *ir.Module) (body *ir.Region) {
	for _, function := range module.Functions {
		for _, compute := range ir.All[*ir.Compute](function.Body) {
			body = compute.Body
		}
	}
	return body
}
