// Package libc is what lowering knows about the functions of the C library, without their headers.
package libc

import (
	"slices"
	"strings"

	"accgo/internal/ir"
)

// MathFunctions gives the number of arguments of each function of <math.h> whose arguments and
// result have one real type.
var MathFunctions = func() map[string]int {
	arities := map[string]int{}
	for i, names := range []string{
		`acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor log log10
		log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc`,
		`atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder`,
		`fma`,
	} {
		for name := range strings.FieldsSeq(names) {
			arities[name] = i + 1
		}
	}
	return arities
}()

// IsMathFunction reports whether MathFunctions has a name.
func IsMathFunction(name string) bool { return MathFunctions[name] > 0 }

// IsComplexPart reports whether a function only picks or negates a part of a complex double.
func IsComplexPart(name string) bool { return name == "creal" || name == "cimag" || name == "conj" }

// HasOp reports whether lowering has ops for a function, other than one for long double.
func HasOp(name string) bool {
	isFloating := func(base string) bool { return IsMathFunction(base) || IsComplexPart(base) }
	others := []string{"abs", "labs", "llabs", "memcpy", "memmove", "memset"}
	return isFloating(name) || isFloating(strings.TrimSuffix(name, "f")) || slices.Contains(others, name)
}

func variadic(t *ir.Type) *ir.Type {
	t.Variadic = true
	return t
}

// Signatures serves __builtin_NAME where no header has declared NAME.
var Signatures = map[string]*ir.Type{
	"abort": ir.FunctionOf(ir.Void), "exit": ir.FunctionOf(ir.Void, ir.Int),
	"malloc": ir.FunctionOf(ir.Address, ir.Size), "free": ir.FunctionOf(ir.Void, ir.Address),
	"memcmp": ir.FunctionOf(ir.Int, ir.Address, ir.Address, ir.Size),
	"strcmp": ir.FunctionOf(ir.Int, ir.Address, ir.Address), "strlen": ir.FunctionOf(ir.Size, ir.Address),
	"printf": variadic(ir.FunctionOf(ir.Int, ir.Address)), "puts": ir.FunctionOf(ir.Int, ir.Address),
}

// TypedByClang matches the other library functions that clang, when no header declares them, still
// gives their real types.
const TypedByClang = `^((str|stp|mem|wcs|wmem)[a-z]+|.*alloca?|bcopy|bzero|bcmp|r?index|f(open|read|write)|` +
	`v?snprintf|(ldexp|frexp|modf|scalbl?n|l?l(round|rint)|lgamma|ilogb|nan|nexttoward|remquo|sincos|finite|` +
	`c(abs|arg|exp|log|pow|proj|sqrt|a?(sin|cos|tan)h?))[fl]?)$`
