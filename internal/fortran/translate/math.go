package translate

import (
	"slices"

	"accgo/internal/fortran/numeric"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/mlir"
)

// The numeric intrinsics, by their names in MLIR's dialects, in LLVM and in the C library.

var mathNames = map[string]string{
	"absf": "fabs", "powf": "pow", "roundeven": "nearbyint", "remf": "fmod", "negf": "fneg",
	"maxnumf": "fmax", "minnumf": "fmin", "maxnum": "fmax", "minnum": "fmin",
}

var bitFunctions = []string{"ctpop", "ctlz", "cttz"}

// mathFunction returns nil for a name that it does not know.
func (t *translator) mathFunction(name string, args []ir.Value, result *ir.Type) ir.Value {
	if mathNames[name] != "" {
		name = mathNames[name]
	}
	isOfResult := func(v ir.Value) bool { return ir.Same(v.Type(), result) }
	isUniform := !slices.ContainsFunc(args, func(v ir.Value) bool { return !isOfResult(v) })
	switch {
	case len(args) == 0:
		return nil
	case name == "fneg":
		return t.Negate(args[0])
	case libc.MathFunctions[name] == len(args) && result.Kind == ir.FloatKind && isUniform:
		return t.realFunction(name, args...)
	case slices.Contains(bitFunctions, name):
		return t.Intrinsic(name, args[0])
	}
	switch name {
	case "lround", "llround":
		return t.Convert(t.realFunction("round", args[0]), result)
	case "rsqrt":
		return t.Binary(ir.Div, ir.Number(result, 1), t.realFunction("sqrt", args[0]))
	case "absi":
		return t.Select(t.isNegative(args[0]), t.Binary(ir.Sub, t.zero(result), args[0]), args[0])
	case "maxsi":
		return t.Larger(args[0], args[1])
	case "minsi":
		return t.Smaller(args[0], args[1])
	case "maxui":
		return t.Convert(t.Larger(t.asUnsigned(args[0]), t.asUnsigned(args[1])), result)
	case "minui":
		return t.Convert(t.Smaller(t.asUnsigned(args[0]), t.asUnsigned(args[1])), result)
	case "maximumf", "minimumf":
		number := t.realFunction("f"+name[:3], args...)
		return t.Select(t.compareReals(ordered, args[0], args[1]), number, t.Binary(ir.Add, args[0], args[1]))
	case "fpowi", "powi":
		return t.power(args[0], args[1])
	case "ipowi":
		return t.integerPower(args[0], args[1])
	}
	return nil
}

func (t *translator) realFunction(name string, args ...ir.Value) ir.Value {
	switch real := args[0].Type(); real.Format {
	case ir.Binary16:
		var widened []ir.Value
		for _, arg := range args {
			widened = append(widened, t.Convert(arg, ir.Float))
		}
		return t.Convert(t.Intrinsic(name, widened...), real)
	case ir.Binary128:
		if name != "fabs" && name != "copysign" {
			t.unsupported("'%s' of a real(16)", name)
		}
	}
	if name == "pow" && ir.IsNumber(args[1], 2) {
		return t.Binary(ir.Mul, args[0], args[0])
	}
	return t.Intrinsic(name, args...)
}

func (t *translator) isNegative(v ir.Value) ir.Value { return t.Compare(ir.Less, v, t.zero(v.Type())) }

func (t *translator) magnitude(n ir.Value) ir.Value {
	return t.mathFunction("absi", []ir.Value{t.Convert(n, ir.Long)}, ir.Long)
}

// power raises a real or a complex number to an integer.
func (t *translator) power(base, exponent ir.Value) ir.Value {
	natural := numeric.NaturalPower(&t.Builder, base, t.magnitude(exponent))
	reciprocal := t.Yielding(func() ir.Value {
		one := t.Convert(ir.Index(1), base.Type())
		if base.Type().Kind == ir.ComplexKind {
			return t.complexQuotient(one, natural)
		}
		return t.Binary(ir.Div, one, natural)
	})
	return t.Ternary(t.isNegative(exponent), reciprocal, &ir.Region{Result: natural})
}

// integerPower gives 0 for a negative exponent, unless the base is 1 or -1.
func (t *translator) integerPower(base, exponent ir.Value) ir.Value {
	natural := numeric.NaturalPower(&t.Builder, base, t.magnitude(exponent))
	isUnit := t.Compare(ir.Equal, t.magnitude(base), ir.Index(1))
	return t.Select(t.Binary(ir.Or, t.Not(t.isNegative(exponent)), isUnit), natural, t.zero(base.Type()))
}

// modulo is MODULO of reals, whose result has the sign of the divisor.
func (t *translator) modulo(x, divisor ir.Value) ir.Value {
	remainder := t.realFunction("fmod", x, divisor)
	signsDiffer := t.Binary(ir.Xor, t.isNegative(remainder), t.isNegative(divisor))
	isAdjusted := t.Binary(ir.And, t.Convert(remainder, ir.Bool), signsDiffer)
	return t.Select(isAdjusted, t.Binary(ir.Add, remainder, divisor), remainder)
}

// isInClass translates llvm.is.fpclass.
func (t *translator) isInClass(x ir.Value, mask int64) ir.Value {
	if x.Type().Format == ir.Extended80 {
		t.unsupported("the class of a real(10)")
	}
	return numeric.IsInClass(&t.Builder, x, integers[8*x.Type().Size()], mask)
}

// complexArithmetic translates FIR's ops on complex numbers, and those of MLIR's dialect.
func (t *translator) complexArithmetic(o *mlir.Op, name string, args []ir.Value) ir.Value {
	if len(args) == 0 {
		t.unsupportedOp(o)
	}
	re, im := t.Parts(args[0])
	byParts := func(operate func(x, y ir.Value) ir.Value) (ir.Value, ir.Value) {
		otherRe, otherIm := t.Parts(args[1])
		return operate(re, otherRe), operate(im, otherIm)
	}
	switch name {
	case "addc", "add":
		return t.Complex(byParts(func(x, y ir.Value) ir.Value { return t.Binary(ir.Add, x, y) }))
	case "subc", "sub":
		return t.Complex(byParts(func(x, y ir.Value) ir.Value { return t.Binary(ir.Sub, x, y) }))
	case "negc", "neg":
		return t.Complex(t.Negate(re), t.Negate(im))
	case "mulc", "mul":
		return t.ComplexProduct(args[0], args[1])
	case "divc", "div":
		return t.complexQuotient(args[0], args[1])
	case "powi":
		return t.power(args[0], args[1])
	case "cmpc":
		x, y := byParts(func(x, y ir.Value) ir.Value { return t.Compare(ir.Equal, x, y) })
		return t.Binary(ir.Xor, t.Binary(ir.And, x, y), ir.Truth(o.Get("predicate").Int() != orderedEqual))
	case "create":
		return t.Complex(args[0], args[1])
	case "re":
		return re
	case "im":
		return im
	}
	return t.callThroughThunk("c"+name+re.Type().Format.LibrarySuffix(), t.typeOf(t.types.Of(o.Result())), args)
}
