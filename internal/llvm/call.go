package llvm

import (
	"fmt"
	"strings"

	"accgo/internal/ir"
)

// pureAttributes lets LLVM move and drop a call.
const pureAttributes = " nounwind willreturn memory(none)"

func (f *functionPrinter) call(o *ir.Call) string {
	parameters := parameterTypes(o.Callee.Type().Elem)
	call := fmt.Sprintf("call %s (%s) %s(%s)",
		f.resultType(o.Type()), parameters, f.value(o.Callee), list(o.Args, f.argument))
	if callee, ok := o.Callee.(*ir.Function); ok && callee.IsPure {
		call += pureAttributes
	} else if ok && callee.IsCold {
		call += " cold"
	}
	if f.isStrict(o) {
		call += " strictfp"
	}
	if o.Type().Kind == ir.VoidKind {
		f.do("%s", call)
		return ""
	}
	return f.compute("%s", call)
}

// mathIntrinsics gives LLVM's name for the functions that it has its own form of.
var mathIntrinsics = func() map[string]string {
	names := map[string]string{"fmax": "maxnum", "fmin": "minnum"}
	for name := range strings.FieldsSeq(`sqrt fabs floor ceil trunc rint nearbyint round copysign fma fmuladd sin cos
		exp exp2 log log2 log10 pow ctpop ctlz cttz bswap bitreverse fshl fshr`) {
		names[name] = name
	}
	return names
}()

func (f *functionPrinter) intrinsic(o *ir.Intrinsic) string {
	switch {
	case f.isStrict(o):
		return f.strictIntrinsic(o)
	case o.Name == "fneg":
		return f.compute("fneg %s", f.typed(o.Args[0]))
	case mathIntrinsics[o.Name] == "":
		return f.callLibrary(o, pureAttributes)
	}
	arguments, types := list(o.Args, f.typed), list(o.Args, typeOf)
	if o.Name == "ctlz" || o.Name == "cttz" {
		// The result is defined for 0 too.
		arguments += ", i1 false"
		types += ", i1"
	}
	symbol := "@llvm." + mathIntrinsics[o.Name] + "." + mangled(o.Type())
	f.declare(typeOf(o), symbol, types)
	flags := flag(o.Reorder, "reassoc nsz") + flag(o.Reorder && o.Name != "fmuladd", "nnan")
	return f.compute("call %s%s %s(%s)", flags, typeOf(o), symbol, arguments)
}

// callLibrary calls the math library's function for an intrinsic.
func (f *functionPrinter) callLibrary(o *ir.Intrinsic, attributes string) string {
	symbol := "@" + o.LibraryName()
	f.declare(typeOf(o), symbol, list(o.Args, typeOf))
	return f.compute("call %s %s(%s)%s", typeOf(o), symbol, list(o.Args, f.typed), attributes)
}

// callIntrinsic calls an intrinsic that has no result.
func (f *functionPrinter) callIntrinsic(name string, arguments ...string) {
	f.declare("void", "@llvm."+name, list(arguments, scalarTypeOf))
	f.do("call void @llvm.%s(%s)", name, strings.Join(arguments, ", "))
}

// scalarTypeOf returns the type of an argument such as "i32 %v1".
func scalarTypeOf(argument string) string {
	typ, _, _ := strings.Cut(argument, " ")
	return typ
}
