package llvm

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
)

type functionPrinter struct {
	*modulePrinter
	function *ir.Function
	// allocas goes at the top of the entry block, where LLVM can promote them to registers.
	allocas, body strings.Builder
	// names gives the operand for each parameter, and for each op that has been written.
	names map[ir.Value]string
	// count is the number of names and labels so far.
	count int
	// block is the label of the block being written.
	block string
	// labels is keyed by *ir.Target and *ir.Case.
	labels              map[any]string
	onBreak, onContinue string
	// accessGroup is that of the innermost independent loop.
	accessGroup string
	// location is the attachment that gives instructions their source line.
	location string
	// scopes is nil without debug information.
	scopes *debugScopes
}

var linkages = map[ir.Linkage]string{ir.Internal: "internal", ir.Exported: "weak_odr"}

func (p *modulePrinter) define(function *ir.Function) {
	f := &functionPrinter{
		modulePrinter: p,
		function:      function,
		names:         map[ir.Value]string{},
		labels:        map[any]string{},
		block:         "entry",
	}
	for _, param := range function.Body.Params {
		f.names[param] = f.fresh("%v")
	}
	parameters := list(function.Body.Params, func(param *ir.Param) string { return f.argument(param) })
	attachments := ""
	if p.debug != nil && function.Role == ir.DeviceCode && function.At != 0 {
		f.scopes = p.debug.scopesOf(function)
		attachments = " !dbg " + f.scopes.subprogram
	}
	f.region(function.Body)
	f.ret(nil)
	linkage := linkages[function.Linkage]
	if p.isGPU && function.Kernel != nil {
		linkage = "ptx_kernel"
	}
	fmt.Fprintf(&p.out, "define %s %s %s(%s) #%d%s {\n", linkage, p.resultType(function.Signature.Elem),
		p.symbols[function], parameters, p.attributeGroup(function), attachments)
	fmt.Fprintf(&p.out, "entry:\n%s%s}\n", &f.allocas, &f.body)
}

// fresh returns a new name: one that starts with %v for a value, or with b for a block.
func (f *functionPrinter) fresh(prefix string) string {
	f.count++
	return fmt.Sprint(prefix, f.count)
}

func (f *functionPrinter) value(v ir.Value) string {
	if name, ok := f.names[v]; ok {
		return name
	}
	return f.constant(v)
}

func (f *functionPrinter) typed(v ir.Value) string { return typeOf(v) + " " + f.value(v) }

// argument returns a value as a call passes it.
func (f *functionPrinter) argument(v ir.Value) string {
	return typeOf(v) + " " + f.extension(v.Type()) + f.value(v)
}

// do writes an instruction that has no result.
func (f *functionPrinter) do(format string, args ...any) {
	f.body.WriteString("  ")
	fmt.Fprintf(&f.body, format, args...)
	f.body.WriteString(f.location + "\n")
}

// compute writes an instruction and returns its result.
func (f *functionPrinter) compute(format string, args ...any) string {
	name := f.fresh("%v")
	f.do("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (f *functionPrinter) region(r *ir.Region) {
	if r == nil {
		return
	}
	for _, o := range r.Ops {
		f.locate(o)
		f.op(o)
	}
}

// locate gives an op's line to the instructions that follow.
func (f *functionPrinter) locate(o ir.Op) {
	if f.scopes != nil {
		f.location = ", !dbg " + f.scopes.location(o.Pos())
	}
}
