package lower

import (
	"regexp"
	"strconv"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/lower/ctype"
)

// Clang's builtins. Each family's function takes a name without "__builtin_", and reports whether it is one of its own.

// builtinCall lowers a call of one of clang's builtins, or of a library function that has an op.
func (f *function) builtinCall(c callSite) (operand, bool) {
	if match := atomicBuiltinName.FindStringSubmatch(c.name); match != nil {
		return f.atomicBuiltin(match[1], c), true
	}
	if name, isBuiltin := strings.CutPrefix(c.name, "__builtin_"); isBuiltin {
		return f.prefixedBuiltin(name, c), true
	}
	switch {
	case !f.isLibrary(c):
		return nothing, false
	case c.name == "alloca":
		f.unsupported(c.at, "'alloca'")
	case f.mayBeBuiltin(c.name) || f.find(c.at) == nil:
		return f.libraryCall(c.name, c)
	}
	return f.replaceableCall(c)
}

func (f *function) prefixedBuiltin(name string, c callSite) operand {
	families := []func(string, callSite) (operand, bool){
		f.libraryCall, f.compileTimeBuiltin, f.floatBuiltin, f.bitBuiltin, f.overflowBuiltin,
	}
	for _, lower := range families {
		result, isOwn := lower(name, c)
		if isOwn {
			return result
		}
	}
	// The rest are the library's functions of the same names, but for those that work on the caller's frame.
	usesFrame := strings.HasPrefix(name, "alloca") || name == "setjmp" || name == "longjmp"
	declarator := f.outline.Scope.Lookup(name, f.file.Code.End)
	if !usesFrame && declarator != nil && declarator.IsFunction && f.hostEntity(declarator).failed == nil {
		return f.callHost(f.hostEntity(declarator).symbol, f.arguments(c), c.at)
	}
	if libc.Signatures[name] == nil {
		f.unsupported(c.at, "'%s'", c.name)
	}
	return f.callHost(f.module.DeclareFunction(name, libc.Signatures[name]), f.arguments(c), c.at)
}

// operands lowers the arguments of a builtin that takes a number of them.
func (f *function) operands(c callSite, count int) []operand {
	if len(c.arguments) != count {
		f.failf(c.at, "'%s' takes %d arguments", c.name, count)
	}
	return f.arguments(c)
}

// compileTimeBuiltin lowers the builtins that are hints, or questions to the compiler.
func (f *function) compileTimeBuiltin(name string, c callSite) (operand, bool) {
	switch name {
	case "expect", "expect_with_probability", "unpredictable":
		return f.convert(f.arguments(c)[0], ir.Long, c.at), true
	case "assume_aligned":
		return f.convert(f.arguments(c)[0], ir.Address, c.at), true
	case "prefetch":
		f.arguments(c)
		return nothing, true
	case "assume":
		return nothing, true
	case "trap", "unreachable":
		ir.Do(&f.Builder, &ir.Trap{})
		return nothing, true
	case "offsetof":
		return f.convert(f.operands(c, 1)[0], ir.Size, c.at), true
	case "types_compatible_p":
		pointers := f.operands(c, 2)
		a, b := pointers[0].typ.Elem, pointers[1].typ.Elem
		return f.asInt(ir.Truth(ir.Compatible(a.Unqualified(), b.Unqualified()))), true
	case "choose_expr":
		if f.integerConstant(c.arguments[0]) != 0 {
			return f.expression(c.arguments[1]), true
		}
		return f.expression(c.arguments[2]), true
	case "constant_p":
		var known bool
		f.scratch(func() { known = ir.IsConstant(f.operands(c, 1)[0].value) })
		return f.asInt(ir.Truth(known)), true
	case "object_size", "dynamic_object_size":
		// An unknown size is -1 for the modes 0 and 1, and 0 for the modes 2 and 3.
		return scalar(ir.Number(ir.Size, f.integerConstant(c.arguments[1])/2-1)), true
	}
	return nothing, false
}

var (
	countingBuiltin = regexp.MustCompile(`^(popcount|parity|clz|ctz|ffs|clrsb)(|l|ll)$`)
	countedTypes    = map[string]*ir.Type{"": ir.Int, "l": ir.Long, "ll": ctype.LongLong}

	sizedBuiltin = regexp.MustCompile(`^(bswap|bitreverse|rotateleft|rotateright)(8|16|32|64)$`)
	// A rotation is a funnel shift of a value with itself.
	funnelShifts = map[string]string{"rotateleft": "fshl", "rotateright": "fshr"}
)

func (f *function) bitBuiltin(name string, c callSite) (operand, bool) {
	if match := countingBuiltin.FindStringSubmatch(name); match != nil {
		x := f.converted(c, countedTypes[match[2]])[0]
		return scalar(f.Convert(f.countBits(match[1], x), ir.Int)), true
	}
	match := sizedBuiltin.FindStringSubmatch(name)
	if match == nil {
		return nothing, false
	}
	bits, _ := strconv.ParseInt(match[2], 10, 64)
	t := ctype.Integer(bits/8, false)
	if funnel := funnelShifts[match[1]]; funnel != "" {
		values := f.converted(c, t, t)
		return scalar(f.Intrinsic(funnel, values[0], values[0], values[1])), true
	}
	return scalar(f.Intrinsic(match[1], f.converted(c, t)...)), true
}

func (f *function) countBits(builtin string, x ir.Value) ir.Value {
	t := x.Type()
	zero, one := ir.Number(t, 0), ir.Number(t, 1)
	switch builtin {
	case "popcount":
		return f.Intrinsic("ctpop", x)
	case "parity":
		return f.Binary(ir.And, f.Intrinsic("ctpop", x), one)
	case "clz":
		return f.Intrinsic("ctlz", x)
	case "ctz":
		return f.Intrinsic("cttz", x)
	case "ffs":
		return f.Select(f.Compare(ir.Equal, x, zero), zero, f.Binary(ir.Add, f.Intrinsic("cttz", x), one))
	}
	// clrsb counts the bits after the sign that equal it.
	signs := f.Binary(ir.ShiftRight, x, ir.Number(t, int64(t.Bits()-1)))
	return f.Binary(ir.Sub, f.Intrinsic("ctlz", f.Binary(ir.Xor, x, signs)), one)
}

var (
	overflowBuiltinName = regexp.MustCompile(`^([su]?)(add|sub|mul)l{0,2}_overflow$`)
	// namedOperators has the operators by their words in the names of builtins.
	namedOperators = map[string]ir.Operator{
		"add": ir.Add, "sub": ir.Sub, "mul": ir.Mul, "and": ir.And, "or": ir.Or, "xor": ir.Xor,
	}
)

func (f *function) overflowBuiltin(name string, c callSite) (operand, bool) {
	match := overflowBuiltinName.FindStringSubmatch(name)
	if match == nil {
		return nothing, false
	}
	hasFixedType := match[1] != ""
	arguments := f.operands(c, 3)
	result := f.dereference(arguments[2], c.at)
	widest := max(arguments[0].typ.Size(), arguments[1].typ.Size(), result.typ.Size())
	// Wide enough for any product, and its sign.
	wide := ir.NewInt("", 4*widest, true)
	widen := func(o operand) ir.Value {
		if hasFixedType {
			o = f.convert(o, result.typ, c.at)
		}
		return f.Convert(o.value, wide)
	}
	exact := f.Binary(namedOperators[match[2]], widen(arguments[0]), widen(arguments[1]))
	stored := f.assign(result, scalar(exact), c.at)
	return scalar(f.Compare(ir.NotEqual, exact, f.Convert(stored.value, wide))), true
}
