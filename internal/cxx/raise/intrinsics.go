package raise

import (
	"math/big"
	"slices"
	"strings"

	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/llvm/text"
)

// ignoredIntrinsics start the names of hints, and of the counters of profiles.
var ignoredIntrinsics = []string{
	"lifetime.", "invariant.", "assume", "prefetch", "experimental.noalias.", "instrprof.", "var.annotation",
	"stackrestore", "fake.use", "donothing", "dbg.",
}

// sameIntrinsics has the IR's name for those that it has too, beyond the functions of <math.h>.
var sameIntrinsics = map[string]string{
	"fmuladd": "fmuladd", "maxnum": "fmax", "minnum": "fmin", "maximumnum": "fmax", "minimumnum": "fmin",
	"ctpop": "ctpop", "bswap": "bswap", "bitreverse": "bitreverse", "fshl": "fshl", "fshr": "fshr",
}

// intrinsic raises a call of one of LLVM's own functions, which is named without "llvm.".
func (f *frame) intrinsic(fullName string, in *text.Instruction) ir.Value {
	if slices.ContainsFunc(ignoredIntrinsics, func(prefix string) bool { return strings.HasPrefix(fullName, prefix) }) {
		return ir.Null
	}
	fullName, isConstrained := strings.CutPrefix(fullName, "experimental.constrained.")
	name, rest, _ := strings.Cut(fullName, ".")
	isMetadata := func(operand text.Operand) bool { return operand.Type == "metadata" }
	args := f.scalars(slices.DeleteFunc(slices.Clone(in.Operands), isMetadata))
	if result := f.arithmeticIntrinsic(name, rest, args, in); result != nil {
		return result
	}
	switch name {
	case "memcpy", "memmove":
		f.copy(args[0], args[1], args[2], in)
	case "memset":
		f.fill(args[0], args[1], args[2])
	case "trap", "ubsantrap", "debugtrap":
		f.hasStopped = true
	case "stacksave":
		return ir.Null
	case "expect", "launder", "strip", "threadlocal", "ptr", "annotation", "arithmetic":
		return args[0]
	case "objectsize":
		// An unknown size is 0 where the least is asked for.
		return f.Select(args[1], ir.Index(0), ir.Index(-1))
	case "fcmp", "fcmps":
		return f.compareFloats(text.Unquote(in.Operands[2].Value[1:]), args[0], args[1])
	case "va_start":
		f.unsupported("a variable list of arguments")
	default:
		if !isConstrained {
			f.unsupported("the builtin '%s'", name)
		}
		return f.compute(name, nil, args, in.Type)
	}
	return nil
}

// arithmeticIntrinsic returns nil for a name that it does not know. rest is what follows that in LLVM's.
func (f *frame) arithmeticIntrinsic(name, rest string, args []ir.Value, in *text.Instruction) ir.Value {
	switch {
	case libc.IsMathFunction(name):
		return f.Intrinsic(name, args...)
	case sameIntrinsics[name] != "":
		for i := range args {
			args[i] = f.convert(args[i], args[0].Type())
		}
		return f.Intrinsic(sameIntrinsics[name], args...)
	case strings.HasPrefix(rest, "with.overflow"):
		return f.withOverflow(name, args, in)
	case name == "is" && strings.HasPrefix(rest, "constant"):
		return ir.Truth(false)
	case name == "is" && strings.HasPrefix(rest, "fpclass"):
		classes, _ := ir.AsInt(args[1])
		return f.isOfClass(args[0], classes)
	}
	switch name {
	case "ctlz", "cttz":
		return f.Intrinsic(name, args[0])
	case "abs":
		return f.absolute(args[0])
	case "smax", "smin", "umax", "umin":
		return f.extreme(name, args[0], args[1])
	case "powi":
		return f.Intrinsic("pow", args[0], f.Convert(args[1], args[0].Type()))
	case "lround", "llround", "lrint", "llrint", "ldexp":
		return f.Call(f.mathFunction(name, f.LLVMType(in.Type), args), args...)
	case "frexp", "modf":
		// The library stores the second result.
		pair := f.LLVMType(in.Type)
		second := pair.Record.Fields[1]
		args = append(args, f.locals.Temporary(second.Type))
		first := f.Call(f.mathFunction(name, args[0].Type(), args), args...)
		return &packed{pair, []piece{{0, first}, {second.Offset, f.Load(args[1])}}}
	}
	return nil
}

func (f *frame) absolute(v ir.Value) ir.Value {
	v = f.withSign(v, true)
	return f.Larger(v, f.Binary(ir.Sub, ir.Number(v.Type(), 0), v))
}

// mathFunction returns the C library's function for the type of a first argument.
func (f *frame) mathFunction(name string, result *ir.Type, args []ir.Value) ir.Value {
	signature := ir.FunctionOf(result)
	for _, arg := range args {
		signature.Params = append(signature.Params, arg.Type())
	}
	return f.libraryFunction(name+args[0].Type().Format.LibrarySuffix(), signature)
}

// withOverflow takes a name such as sadd. The flag comes from the same arithmetic in a type that is twice as wide.
func (f *frame) withOverflow(name string, args []ir.Value, in *text.Instruction) ir.Value {
	operator, isSigned := binaryOperators[name[1:]].operator, name[0] == 's'
	x, y := f.withSign(args[0], isSigned), f.withSign(args[1], isSigned)
	wide := program.Integer(2*x.Type().Size(), isSigned)
	exact := f.Binary(operator, f.Convert(x, wide), f.Convert(y, wide))
	overflows := f.Compare(ir.NotEqual, exact, f.Convert(f.Convert(exact, x.Type()), wide))
	return f.withFlag(in.Operands[0].Type, f.binary(operator, either, isSigned && f.isCheck(in), x, y), overflows)
}

// isCheck reports whether arithmetic with a flag is that of -ftrapv or a sanitizer, and so never goes on to wrap round.
func (f *frame) isCheck(in *text.Instruction) bool {
	return in.Attachments.Get("nosanitize") != ""
}

// isOfClass is llvm.is.fpclass. After two bits for NaN, the classes go from minus infinity to plus infinity.
func (f *frame) isOfClass(x ir.Value, classes int64) ir.Value {
	t := x.Type()
	size, infinity := f.Intrinsic("fabs", x), ir.Infinity(t, false)
	leastNormal := ir.NewFloatConst(t, new(big.Float).SetMantExp(big.NewFloat(1), 1-t.Format.MaxExponent()))
	and := func(a, b ir.Value) ir.Value { return f.Binary(ir.And, a, b) }
	// Only == and != raise no exception for NaN, so an ordering is asked of a number that takes its place.
	number := f.Select(f.Compare(ir.Equal, x, x), size, infinity)
	isFinite, isZero := f.Compare(ir.NotEqual, number, infinity), f.Compare(ir.Equal, x, ir.Number(t, 0))
	const allFinite = 0b01_1111_1000
	if classes == allFinite {
		return isFinite
	}
	isNegative := f.Compare(ir.Less, f.Intrinsic("copysign", ir.Number(t, 1), x), ir.Number(t, 0))
	isSmall := f.Compare(ir.Less, number, leastNormal)
	bySize := []ir.Value{
		f.Compare(ir.Equal, size, infinity), and(isFinite, f.Not(isSmall)), and(isSmall, f.Not(isZero)), isZero,
	}
	result := ir.Truth(false)
	if classes&0b11 != 0 {
		result = f.Compare(ir.NotEqual, x, x)
	}
	for i, test := range bySize {
		switch negative, positive := classes>>(2+i)&1 != 0, classes>>(9-i)&1 != 0; {
		case negative && !positive:
			test = and(test, isNegative)
		case positive && !negative:
			test = and(test, f.Not(isNegative))
		case !negative:
			continue
		}
		result = f.Binary(ir.Or, result, test)
	}
	return result
}
