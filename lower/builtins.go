package lower

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/ir"
)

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
		return f.asInt(ir.Truth(ir.Compatible(pointers[0].typ.Elem.Unqualified(), pointers[1].typ.Elem.Unqualified()))), true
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
		return scalar(ir.Number(ir.Size, f.integerConstant(c.arguments[1])/2-1)), true
	}
	return nothing, false
}

var orderedComparisons = map[string]ir.Operator{
	"isgreater": ir.Greater, "isgreaterequal": ir.GreaterEqual, "isless": ir.Less, "islessequal": ir.LessEqual,
}

// floatBuiltin lowers what the macros of <math.h> and <complex.h> expand to.
func (f *function) floatBuiltin(name string, c callSite) (operand, bool) {
	switch base, t := f.withFloatSuffix(name, func(base string) bool { return slices.Contains([]string{"inf", "huge_val", "nan", "signbit"}, base) }); base {
	case "inf", "huge_val":
		return scalar(ir.Infinity(t, false)), true
	case "nan":
		return scalar(ir.NewFloatConst(t, nil)), true
	case "signbit":
		return f.asInt(f.isNegative(f.operands(c, 1)[0].value)), true
	}
	switch name {
	case "complex":
		parts := f.operands(c, 2)
		return scalar(f.Complex(parts[0].value, parts[1].value)), true
	case "isnan", "isinf", "isinf_sign", "isfinite", "isnormal":
		x := f.operands(c, 1)[0].value
		if name == "isinf_sign" {
			sign := f.Select(f.isNegative(x), ir.Number(ir.Int, -1), ir.Number(ir.Int, 1))
			return scalar(f.Select(f.classify("isinf", x), sign, ir.Number(ir.Int, 0))), true
		}
		return f.asInt(f.classify(name, x)), true
	case "fpclassify":
		arguments := f.operands(c, 6)
		x := arguments[5].value
		class := f.Select(f.Compare(ir.Equal, x, ir.Number(x.Type(), 0)), arguments[4].value, arguments[3].value)
		for i, test := range []string{"isnan", "isinf", "isnormal"} {
			class = f.Select(f.classify(test, x), arguments[i].value, class)
		}
		return scalar(class), true
	case "isunordered":
		pair := f.operands(c, 2)
		return f.binary(ir.Or, f.binary(ir.NotEqual, pair[0], pair[0], c.at), f.binary(ir.NotEqual, pair[1], pair[1], c.at), c.at), true
	case "islessgreater":
		pair := f.operands(c, 2)
		return f.binary(ir.Or, f.binary(ir.Less, pair[0], pair[1], c.at), f.binary(ir.Greater, pair[0], pair[1], c.at), c.at), true
	}
	if operator, ok := orderedComparisons[name]; ok {
		pair := f.operands(c, 2)
		return f.binary(operator, pair[0], pair[1], c.at), true
	}
	return nothing, false
}

func (f *function) isNegative(x ir.Value) ir.Value {
	return f.Compare(ir.Less, f.Intrinsic("copysign", ir.Number(x.Type(), 1), x), ir.Number(x.Type(), 0))
}

func (f *function) classify(test string, x ir.Value) ir.Value {
	t := x.Type()
	switch magnitude := f.Intrinsic("fabs", x); test {
	case "isnan":
		return f.Compare(ir.NotEqual, x, x)
	case "isinf":
		return f.Compare(ir.Equal, magnitude, ir.Infinity(t, false))
	case "isfinite":
		return f.Compare(ir.Less, magnitude, ir.Infinity(t, false))
	default:
		smallest := ir.NewFloatConst(t, new(big.Float).SetMantExp(big.NewFloat(1), 1-t.Format.MaxExponent()))
		return f.Binary(ir.And, f.Compare(ir.GreaterEqual, magnitude, smallest), f.classify("isfinite", x))
	}
}

var (
	countingBuiltin = regexp.MustCompile(`^(popcount|parity|clz|ctz|ffs|clrsb)(|l|ll)$`)
	sizedBuiltin    = regexp.MustCompile(`^(bswap|bitreverse|rotateleft|rotateright)(8|16|32|64)$`)
)

func (f *function) bitBuiltin(name string, c callSite) (operand, bool) {
	if match := sizedBuiltin.FindStringSubmatch(name); match != nil {
		t := integerOfSize(map[string]int64{"8": 1, "16": 2, "32": 4, "64": 8}[match[2]], false)
		if funnel := map[string]string{"rotateleft": "fshl", "rotateright": "fshr"}[match[1]]; funnel != "" {
			values := f.converted(c, t, t)
			return scalar(f.Intrinsic(funnel, values[0], values[0], values[1])), true
		}
		return scalar(f.Intrinsic(match[1], f.converted(c, t)...)), true
	}
	match := countingBuiltin.FindStringSubmatch(name)
	if match == nil {
		return nothing, false
	}
	t := map[string]*ir.Type{"": ir.Int, "l": ir.Long, "ll": longLong}[match[2]]
	x, zero, one := f.converted(c, t)[0], ir.Number(t, 0), ir.Number(t, 1)
	var count ir.Value
	switch match[1] {
	case "popcount":
		count = f.Intrinsic("ctpop", x)
	case "parity":
		count = f.Binary(ir.And, f.Intrinsic("ctpop", x), one)
	case "clz":
		count = f.Intrinsic("ctlz", x)
	case "ctz":
		count = f.Intrinsic("cttz", x)
	case "ffs":
		count = f.Select(f.Compare(ir.Equal, x, zero), zero, f.Binary(ir.Add, f.Intrinsic("cttz", x), one))
	case "clrsb":
		count = f.Binary(ir.Sub, f.Intrinsic("ctlz", f.Binary(ir.Xor, x, f.Binary(ir.ShiftRight, x, ir.Number(t, int64(t.Bits()-1))))), one)
	}
	return scalar(f.Convert(count, ir.Int)), true
}

var overflowBuiltin = regexp.MustCompile(`^([su]?)(add|sub|mul)l{0,2}_overflow$`)

func (f *function) overflowBuiltin(name string, c callSite) (operand, bool) {
	match := overflowBuiltin.FindStringSubmatch(name)
	if match == nil {
		return nothing, false
	}
	arguments := f.operands(c, 3)
	result := f.dereference(arguments[2], c.at)
	widest := max(arguments[0].typ.Size(), arguments[1].typ.Size(), result.typ.Size())
	// Wide enough for any product, and its sign.
	wide := ir.NewInt("", 4*widest, true)
	widen := func(o operand) ir.Value {
		if match[1] != "" {
			o = f.convert(o, result.typ, c.at)
		}
		return f.Convert(o.value, wide)
	}
	exact := f.Binary(map[string]ir.Operator{"add": ir.Add, "sub": ir.Sub, "mul": ir.Mul}[match[2]], widen(arguments[0]), widen(arguments[1]))
	stored := f.assign(result, scalar(exact), c.at)
	return scalar(f.Compare(ir.NotEqual, exact, f.Convert(stored.value, wide))), true
}

var (
	atomicBuiltin   = regexp.MustCompile(`^__(?:c11_atomic|atomic|sync)_(\w+)$`)
	atomicFetch     = regexp.MustCompile(`^(?:fetch_(?:and_)?(add|sub|and|or|xor)|(add|sub|and|or|xor)_(?:and_)?fetch)$`)
	atomicOperators = map[string]ir.Operator{"add": ir.Add, "sub": ir.Sub, "and": ir.And, "or": ir.Or, "xor": ir.Xor}
)

// atomicBuiltin lowers <stdatomic.h> and GNU's atomic builtins. Every memory order becomes the strongest.
func (f *function) atomicBuiltin(c callSite) (operand, bool) {
	match := atomicBuiltin.FindStringSubmatch(c.name)
	if match == nil {
		return nothing, false
	}
	name, arguments := match[1], f.arguments(c)
	if strings.HasSuffix(name, "fence") || name == "synchronize" {
		f.atomicModify(placeAt(f.Slot(ir.Index(0))), ir.Sequential, c.at, func(old operand) operand { return old })
		return nothing, true
	}
	isC11 := strings.HasPrefix(c.name, "__c11")
	if len(arguments) < 2 || arguments[0].typ.Kind != ir.PointerKind || !arguments[0].typ.Elem.IsScalar() {
		f.unsupported(c.at, "'%s'", c.name)
	}
	place := placeAt(arguments[0].value)
	switch fetch := atomicFetch.FindStringSubmatch(name); {
	case fetch != nil && (isC11 || place.typ.Kind != ir.PointerKind):
		amount := arguments[1]
		if place.typ.Kind != ir.PointerKind {
			amount = f.convert(amount, place.typ, c.at)
		}
		before, after := f.atomicModify(place, ir.Sequential, c.at, func(old operand) operand {
			if old.typ.IsInteger() {
				return scalar(f.Binary(atomicOperators[fetch[1]+fetch[2]], old.value, amount.value))
			}
			return f.binary(atomicOperators[fetch[1]+fetch[2]], old, amount, c.at)
		})
		if fetch[1] != "" {
			return before, true
		}
		return after, true
	case name == "load_n" || isC11 && name == "load":
		return scalar(f.atomicLoad(place, ir.Sequential)), true
	case name == "store_n" || isC11 && (name == "store" || name == "init"):
		f.atomicStore(f.convert(arguments[1], place.typ, c.at).value, place, ir.Sequential)
		return nothing, true
	case name == "exchange_n" || name == "lock_test_and_set" || isC11 && name == "exchange":
		before, _ := f.atomicModify(place, ir.Sequential, c.at, func(operand) operand { return arguments[1] })
		return before, true
	case name == "compare_exchange_n" || isC11 && strings.HasPrefix(name, "compare_exchange"):
		expected := f.dereference(arguments[1], c.at)
		before, swapped := f.compareAndSwap(place, f.load(expected), arguments[2], c)
		f.If(f.Not(swapped), func() { f.assign(expected, before, c.at) }, nil)
		return scalar(swapped), true
	case strings.HasSuffix(name, "compare_and_swap"):
		before, swapped := f.compareAndSwap(place, arguments[1], arguments[2], c)
		if strings.HasPrefix(name, "bool") {
			return scalar(swapped), true
		}
		return before, true
	}
	f.unsupported(c.at, "'%s'", c.name)
	return nothing, false
}

func (f *function) compareAndSwap(place, expected, desired operand, c callSite) (before operand, swapped ir.Value) {
	if !fitsProcessor(place) {
		f.unsupported(c.at, "'%s' on the type '%s'", c.name, spelling(place.typ))
	}
	expected, desired = f.convert(expected, place.typ, c.at), f.convert(desired, place.typ, c.at)
	matches := func(old operand) ir.Value {
		if old.typ.Kind != ir.FloatKind {
			return f.Compare(ir.Equal, old.value, expected.value)
		}
		bits := integerOfSize(old.typ.Size(), false)
		return f.Compare(ir.Equal, f.Reinterpret(old.value, bits), f.Reinterpret(expected.value, bits))
	}
	before, _ = f.atomicModify(place, ir.Sequential, c.at, func(old operand) operand { return scalar(f.Select(matches(old), desired.value, old.value)) })
	return before, matches(before)
}
