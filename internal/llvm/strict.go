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
	f.declare(typeName(o.Type()), symbol, list(arguments, func(argument string) string { return strings.Fields(argument)[0] }))
	return f.compute("call %s %s(%s) strictfp", typeName(o.Type()), symbol, strings.Join(arguments, ", "))
}

// strictCompare is quiet for == and !=, as C asks.
func (f *functionPrinter) strictCompare(o ir.Op, operator ir.Operator, x, y ir.Value) string {
	name := "fcmps"
	if operator == ir.Equal || operator == ir.NotEqual {
		name = "fcmp"
	}
	predicate := fmt.Sprintf("metadata !%q", strings.TrimPrefix(byType(comparisons[operator], x.Type()), "fcmp "))
	return f.constrained(o, name, []*ir.Type{x.Type()}, f.typed(x), f.typed(y), predicate)
}

func (f *functionPrinter) strictIntrinsic(o *ir.Intrinsic) string {
	arguments := list(o.Args, f.typed)
	if o.Name == "fmuladd" || o.Name == "sqrt" {
		return f.constrained(o, o.Name, []*ir.Type{o.Type()}, strings.Split(arguments, ", ")...)
	}
	t, symbol := typeName(o.Type()), "@"+o.LibraryName()
	f.declare(t, symbol, list(o.Args, func(v ir.Value) string { return typeName(v.Type()) }))
	return f.compute("call %s %s(%s) strictfp", t, symbol, arguments)
}
