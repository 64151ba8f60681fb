package llvm

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/ir"
)

// A strict op becomes one of LLVM's constrained intrinsics, or a call of the C library that may do anything.
// A GPU has no floating-point environment, so there it is a plain op.

const (
	dynamicRounding  = `metadata !"round.dynamic"`
	strictExceptions = `metadata !"fpexcept.strict"`
)

// neverRound is the constrained intrinsics that take no rounding mode.
var neverRound = []string{"fcmp", "fcmps", "fpext", "fptosi", "fptoui"}

func (p *modulePrinter) isStrict(o ir.Op) bool { return ir.IsStrict(o) && !p.isGPU }

// constrained calls an intrinsic that is overloaded on some types.
func (f *functionPrinter) constrained(o ir.Op, name string, overloads []*ir.Type, arguments ...string) string {
	if !slices.Contains(neverRound, name) {
		arguments = append(arguments, dynamicRounding)
	}
	arguments = append(arguments, strictExceptions)
	symbol := "@llvm.experimental.constrained." + name
	for _, t := range overloads {
		symbol += "." + mangled(t)
	}
	f.declare(typeOf(o), symbol, list(arguments, scalarTypeOf))
	return f.compute("call %s %s(%s) strictfp", typeOf(o), symbol, strings.Join(arguments, ", "))
}

// strictCompare is quiet for == and !=, as IEEE 754 asks.
func (f *functionPrinter) strictCompare(o ir.Op, operator ir.Operator, x, y ir.Value) string {
	name := "fcmps"
	if operator == ir.Equal || operator == ir.NotEqual {
		name = "fcmp"
	}
	predicate := fmt.Sprintf("metadata !%q", predicates[operator].float)
	return f.constrained(o, name, []*ir.Type{x.Type()}, f.typed(x), f.typed(y), predicate)
}

func (f *functionPrinter) strictIntrinsic(o *ir.Intrinsic) string {
	if o.Name != "fmuladd" && o.Name != "sqrt" {
		return f.callLibrary(o, " strictfp")
	}
	var arguments []string
	for _, argument := range o.Args {
		arguments = append(arguments, f.typed(argument))
	}
	return f.constrained(o, o.Name, []*ir.Type{o.Type()}, arguments...)
}
