package lower

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/ptx"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// withFloatSuffix finds a name that is a known one plus the suffix for a floating type.
func (f *function) withFloatSuffix(name string, isKnown func(string) bool) (base string, t *ir.Type) {
	types := []*ir.Type{ir.Double, ir.Float, f.c.LongDouble}
	for i, suffix := range []string{"", "f", "l"} {
		if base, ok := strings.CutSuffix(name, suffix); ok && isKnown(base) {
			return base, types[i]
		}
	}
	return "", nil
}

func oneOf(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

// implicitSignature is the type of a function that is called without a declaration.
func (f *function) implicitSignature(c callSite) *ir.Type {
	if signature := libc.Signatures[c.name]; signature != nil {
		return signature
	}
	if regexp.MustCompile(libc.TypedByClang).MatchString(c.name) {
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
	if !declarator.IsFunction || declaration.IsStatic {
		return false
	}
	return declaration.Body.Empty() || u.hasAttribute(declarator, "gnu_inline")
}

func (u *unit) mayBeBuiltin(name string) bool {
	return !u.c.NoBuiltins && !slices.Contains(u.c.NotBuiltin, name)
}

// classifyFunction says of a function's symbol whether it is the C library's or the program's. With -fno-builtin, one
// that a system header declares is neither: the link decides, except on a GPU, which has only the library's.
func (f *function) classifyFunction(e *entity, isOnlyDeclared bool) {
	onGPU := ptx.Lookup(e.name)
	hasOtherType := !f.hasLibraryType(e.name, e.typ) || onGPU != nil && !onGPU.Fits(e.typ)
	isInHeader := func(d *syntax.Declarator) bool { return f.file.IsInSystemHeader(d.At) }
	isStandard := slices.ContainsFunc(f.outline.Scope.Names[e.name], isInHeader) || reservedName.MatchString(e.name)
	host := e.symbol.Host
	host.IsOwn = !isOnlyDeclared || hasOtherType || !f.mayBeBuiltin(e.name) && !isStandard
	host.IsLibrary = !host.IsOwn && f.mayBeBuiltin(e.name)
}

var reservedName = regexp.MustCompile(`^(__|acc_)`)

// hasLibraryType reports whether a declaration suits the library's function, and is not for a program's own log or y1.
func (f *function) hasLibraryType(name string, declared *ir.Type) bool {
	_, t := f.withFloatSuffix(name, libc.IsMathFunction)
	t = cmp.Or(t, absoluteTypes[name])
	isOther := func(part *ir.Type) bool { return !ir.Same(part, t) }
	return t == nil || !isOther(declared.Elem) && !slices.ContainsFunc(declared.Params, isOther)
}

var absoluteTypes = map[string]*ir.Type{"abs": ir.Int, "labs": ir.Long, "llabs": ctype.LongLong}

// converted lowers the arguments of a call that takes the given types.
func (f *function) converted(c callSite, types ...*ir.Type) []ir.Value {
	arguments := f.arguments(c)
	f.convertArguments(ir.FunctionOf(ir.Void, types...), arguments, c.at)
	return valuesOf(arguments)
}

// libraryCall lowers the library functions that have ops of their own.
func (f *function) libraryCall(name string, c callSite) (operand, bool) {
	return f.libraryOp(name, len(c.arguments), c.at, func(types ...*ir.Type) []ir.Value {
		return f.converted(c, types...)
	})
}

// libraryOp builds the op, as libc.HasOp foretells. converted gives the count arguments the types that it is told.
func (f *function) libraryOp(
	name string, count int, at token.Pos, converted func(...*ir.Type) []ir.Value,
) (operand, bool) {
	base, t := f.withFloatSuffix(name, libc.IsMathFunction)
	if t != nil && count == libc.MathFunctions[base] {
		return scalar(f.Intrinsic(base, converted(slices.Repeat([]*ir.Type{t}, count)...)...)), true
	}
	if base, t := f.withFloatSuffix(name, libc.IsComplexPart); t != nil {
		z := scalar(converted(ir.ComplexOf(t))[0])
		if base == "conj" {
			return f.complement(z, at), true
		}
		return f.complexPart(z, base == "cimag"), true
	}
	switch name {
	case "abs", "labs", "llabs":
		x := converted(absoluteTypes[name])[0]
		f.checkOverflow(ir.Sub, ir.Number(x.Type(), 0), x)
		return scalar(f.Larger(x, f.Binary(ir.Sub, ir.Number(x.Type(), 0), x))), true
	case "memcpy", "memmove":
		values := converted(ir.Address, ir.Address, ir.Long)
		ir.Do(&f.Builder, &ir.Copy{To: values[0], From: values[1], Bytes: values[2]})
		return scalar(values[0]), true
	case "memset":
		values := converted(ir.Address, ir.Byte, ir.Long)
		ir.Do(&f.Builder, &ir.Fill{Address: values[0], Byte: values[1], Bytes: values[2]})
		return scalar(values[0]), true
	}
	return nothing, false
}

// replaceableCall is for -fno-builtin. It calls what the link gives the name, except on a GPU,
// which has only the library's function.
func (f *function) replaceableCall(c callSite) (result operand, hasOp bool) {
	if f.module.Kinds()&device.Nvidia == 0 || f.unevaluated || f.find(c.at).symbol.Host.IsOwn {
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
	return scalar(f.Ternary(f.acc.OnDevice(device.Nvidia), onGPU, elsewhere)), true
}
