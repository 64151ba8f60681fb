package lower

import (
	"regexp"
	"slices"
	"strings"

	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/syntax"
)

// mathFunctions gives the number of arguments of each function of <math.h> whose arguments and
// result have one real type.
var mathFunctions = func() map[string]int {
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

// withFloatSuffix finds a name that is a known one plus the suffix for a floating type.
func (f *function) withFloatSuffix(name string, known func(string) bool) (string, *ir.Type) {
	for _, t := range []*ir.Type{ir.Double, ir.Float, f.c.LongDouble} {
		if base, ok := strings.CutSuffix(name, map[*ir.Type]string{ir.Float: "f", f.c.LongDouble: "l"}[t]); ok && known(base) {
			return base, t
		}
	}
	return "", nil
}

func variadic(t *ir.Type) *ir.Type {
	t.Variadic = true
	return t
}

// librarySignatures serves __builtin_NAME where no header has declared NAME.
var librarySignatures = map[string]*ir.Type{
	"abort": ir.FunctionOf(ir.Void), "exit": ir.FunctionOf(ir.Void, ir.Int),
	"malloc": ir.FunctionOf(ir.Address, ir.Size), "free": ir.FunctionOf(ir.Void, ir.Address),
	"memcmp": ir.FunctionOf(ir.Int, ir.Address, ir.Address, ir.Size),
	"strcmp": ir.FunctionOf(ir.Int, ir.Address, ir.Address), "strlen": ir.FunctionOf(ir.Size, ir.Address),
	"printf": variadic(ir.FunctionOf(ir.Int, ir.Address)), "puts": ir.FunctionOf(ir.Int, ir.Address),
}

// typedByClang matches the other library functions that clang, when no header declares them, still
// gives their real types.
const typedByClang = `^((str|stp|mem|wcs|wmem)[a-z]+|.*alloca?|bcopy|bzero|bcmp|r?index|f(open|read|write)|v?snprintf|` +
	`(ldexp|frexp|modf|scalbl?n|l?l(round|rint)|lgamma|ilogb|nan|nexttoward|remquo|sincos|finite|` +
	`c(abs|arg|exp|log|pow|proj|sqrt|a?(sin|cos|tan)h?))[fl]?)$`

// implicitSignature is the type of a function that is called without a declaration.
func (f *function) implicitSignature(c callSite) *ir.Type {
	if signature := librarySignatures[c.name]; signature != nil {
		return signature
	}
	if regexp.MustCompile(typedByClang).MatchString(c.name) {
		f.failf(c.at, "'%s' must be declared to be called in a region; include its header", c.name)
	}
	return &ir.Type{Kind: ir.FunctionKind, Elem: ir.Int, Unprototyped: true}
}

// isLibrary reports whether a called name means the C library's function. Headers may give that an
// inline definition, to check its arguments.
func (f *function) isLibrary(c callSite) bool {
	for s := f.locals; s != nil; s = s.parent {
		if s.names[c.name] != nil {
			return false
		}
	}
	declarator := f.outer.Lookup(c.name, f.visibleAt(c.at))
	if declarator == nil {
		return true
	}
	declarator = f.principal(declarator)
	if !f.declaresLibraryFunction(declarator) {
		return false
	}
	e := f.hostEntity(declarator)
	return e.failed != nil || f.hasLibraryType(c.name, e.typ)
}

func (u *unit) declaresLibraryFunction(declarator *syntax.Declarator) bool {
	declaration := declarator.Declaration
	return declarator.IsFunction && !declaration.IsStatic && (declaration.Body.Empty() || u.hasAttribute(declarator, "gnu_inline"))
}

func (u *unit) mayBeBuiltin(name string) bool {
	return !u.c.NoBuiltins && !slices.Contains(u.c.NotBuiltin, name)
}

// hasLibraryType reports whether a program's declaration suits the library's function, and is not for its own log or y1.
func (f *function) hasLibraryType(name string, declared *ir.Type) bool {
	isOther := func(t *ir.Type) func(*ir.Type) bool { return func(part *ir.Type) bool { return !ir.Same(part, t) } }
	if _, t := f.withFloatSuffix(name, isMathFunction); t != nil {
		return ir.Same(declared.Elem, t) && !slices.ContainsFunc(declared.Params, isOther(t))
	}
	if t := absoluteTypes[name]; t != nil {
		return ir.Same(declared.Elem, t) && !slices.ContainsFunc(declared.Params, isOther(t))
	}
	return true
}

func isMathFunction(name string) bool { return mathFunctions[name] > 0 }

var absoluteTypes = map[string]*ir.Type{"abs": ir.Int, "labs": ir.Long, "llabs": longLong}

// converted lowers the arguments of a call that takes the given types.
func (f *function) converted(c callSite, types ...*ir.Type) []ir.Value {
	arguments := f.arguments(c)
	f.convertArguments(ir.FunctionOf(ir.Void, types...), arguments, c.at)
	values := make([]ir.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = argument.value
	}
	return values
}

// libraryCall lowers the library functions that have ops of their own.
func (f *function) libraryCall(name string, c callSite) (operand, bool) {
	if base, t := f.withFloatSuffix(name, isMathFunction); t != nil && len(c.arguments) == mathFunctions[base] {
		result := f.Intrinsic(base, f.converted(c, []*ir.Type{t, t, t}[:mathFunctions[base]]...)...)
		return scalar(result), true
	}
	if base, t := f.withFloatSuffix(name, func(base string) bool { return base == "creal" || base == "cimag" || base == "conj" }); t != nil {
		z := scalar(f.converted(c, ir.ComplexOf(t))[0])
		if base == "conj" {
			return f.complement(z, c.at), true
		}
		return f.complexPart(z, base == "cimag"), true
	}
	switch name {
	case "abs", "labs", "llabs":
		x := f.converted(c, absoluteTypes[name])[0]
		f.checkOverflow(ir.Sub, ir.Number(x.Type(), 0), x)
		return scalar(f.Larger(x, f.Binary(ir.Sub, ir.Number(x.Type(), 0), x))), true
	case "memcpy", "memmove":
		values := f.converted(c, ir.Address, ir.Address, ir.Long)
		ir.Do(&f.Builder, &ir.Copy{To: values[0], From: values[1], Bytes: values[2]})
		return scalar(values[0]), true
	case "memset":
		values := f.converted(c, ir.Address, ir.Byte, ir.Long)
		ir.Do(&f.Builder, &ir.Fill{Address: values[0], Byte: values[1], Bytes: values[2]})
		return scalar(values[0]), true
	}
	return nothing, false
}

// replaceableCall is for -fno-builtin. It calls what the link gives the name, except on a GPU, which has only the library's.
func (f *function) replaceableCall(c callSite) (result operand, hasOp bool) {
	if f.module.Kinds()&device.Nvidia == 0 || f.unevaluated {
		return nothing, false
	}
	onGPU := f.Yielding(func() ir.Value {
		result, hasOp = f.libraryCall(c.name, c)
		return result.value
	})
	if !hasOp {
		return nothing, false
	}
	elsewhere := f.Yielding(func() ir.Value {
		return f.convert(f.callFunction(f.find(c.at), f.arguments(c), c.at), result.typ, c.at).value
	})
	return scalar(f.Ternary(f.onKinds(device.Nvidia), onGPU, elsewhere)), true
}

// builtinCall lowers a call of one of clang's builtins, or of a library function that has an op.
func (f *function) builtinCall(c callSite) (operand, bool) {
	name, isBuiltin := strings.CutPrefix(c.name, "__builtin_")
	if result, ok := f.atomicBuiltin(c); ok {
		return result, true
	}
	if strings.HasPrefix(name, "alloca") && isBuiltin || name == "alloca" && f.isLibrary(c) {
		f.unsupported(c.at, "'%s'", c.name)
	}
	if isBuiltin && (name == "setjmp" || name == "longjmp") {
		// These are not the library's functions of the same names.
		f.unsupported(c.at, "'%s'", c.name)
	}
	if !isBuiltin {
		switch {
		case !f.isLibrary(c):
			return nothing, false
		case f.mayBeBuiltin(name) || f.find(c.at) == nil:
			return f.libraryCall(name, c)
		}
		return f.replaceableCall(c)
	}
	for _, lower := range []func(string, callSite) (operand, bool){f.libraryCall, f.compileTimeBuiltin, f.floatBuiltin, f.bitBuiltin, f.overflowBuiltin} {
		if result, ok := lower(name, c); ok {
			return result, true
		}
	}
	if declarator := f.outline.Scope.Lookup(name, f.file.Code.End); declarator != nil && declarator.IsFunction && f.hostEntity(declarator).failed == nil {
		return f.callHost(f.hostEntity(declarator).symbol, f.arguments(c), c.at), true
	}
	if librarySignatures[name] == nil {
		f.unsupported(c.at, "'%s'", c.name)
	}
	return f.callHost(f.module.DeclareFunction(name, librarySignatures[name]), f.arguments(c), c.at), true
}
