package translate

import (
	"math"
	"math/big"
	"strings"

	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

var (
	operators = map[string]ir.Operator{
		"addi": ir.Add, "subi": ir.Sub, "muli": ir.Mul, "divsi": ir.Div, "remsi": ir.Rem, "andi": ir.And, "ori": ir.Or,
		"xori": ir.Xor, "shli": ir.ShiftLeft, "shrsi": ir.ShiftRight,
		"addf": ir.Add, "subf": ir.Sub, "mulf": ir.Mul, "divf": ir.Div,
	}
	unsignedOperators = map[string]ir.Operator{"divui": ir.Div, "remui": ir.Rem, "shrui": ir.ShiftRight}
	// orderings is in the order of the predicates of arith.cmpi. The last four are repeated for unsigned numbers.
	orderings = []ir.Operator{ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual}
)

// The predicates of arith.cmpf.
const (
	alwaysFalse = iota
	orderedEqual
	orderedGreater
	orderedGreaterEqual
	orderedLess
	orderedLessEqual
	orderedNotEqual
	ordered
	unorderedEqual
	unorderedGreater
	unorderedGreaterEqual
	unorderedLess
	unorderedLessEqual
	unorderedNotEqual
	unordered
	alwaysTrue
)

// arithmetic translates an op that makes a scalar of scalars.
func (t *translator) arithmetic(o *mlir.Op) ir.Value {
	if !isScalar(t.types.Of(o.Result())) {
		t.unsupportedOp(o)
	}
	var args []ir.Value
	for _, operand := range o.Operands {
		args = append(args, t.scalar(operand))
	}
	result := t.typeOf(t.types.Of(o.Result()))
	name := o.Name[strings.LastIndexByte(o.Name, '.')+1:]
	switch {
	case o.Is("fir.cmpc") || strings.HasPrefix(o.Name, "complex.") || result.Kind == ir.ComplexKind && name != "no_reassoc":
		return t.complexArithmetic(o, name, args)
	case t.contraction(o) >= 0:
		return t.contracted(o, t.contraction(o))
	case operators[name] != "" && o.Get("overflowFlags").HasFlag("nsw"):
		return t.Exact(operators[name], args[0], args[1])
	case operators[name] != "":
		return t.Binary(operators[name], args[0], args[1])
	case unsignedOperators[name] != "":
		return t.Convert(t.Binary(unsignedOperators[name], t.asUnsigned(args[0]), t.asUnsigned(args[1])), result)
	}
	switch name {
	case "constant":
		return t.constant(o.Get("value"), result)
	case "assumed_size_extent":
		return ir.Index(fir.Unknown)
	case "is_assumed_size_extent":
		return t.Compare(ir.Equal, args[0], ir.Number(args[0].Type(), fir.Unknown))
	case "no_reassoc":
		return args[0]
	case "cmpi":
		return t.compareIntegers(int(o.Get("predicate").Int()), args[0], args[1])
	case "cmpf":
		return t.compareReals(o.Get("predicate").Int(), args[0], args[1])
	case "index_cast", "extsi", "trunci", "extf", "truncf", "sitofp", "fptosi":
		return t.Convert(args[0], result)
	case "index_castui", "extui", "uitofp":
		return t.Convert(t.asUnsigned(args[0]), result)
	case "bitcast":
		return t.Reinterpret(args[0], result)
	case "fpclass":
		return t.isInClass(args[0], o.Get("bit").Int())
	}
	known := t.mathFunction(name, args, result)
	if known == nil {
		t.unsupportedOp(o)
	}
	return known
}

func (t *translator) asUnsigned(v ir.Value) ir.Value { return t.Convert(v, unsigned(v.Type())) }

func (t *translator) convertScalar(v ir.Value, from, to *fir.Type) ir.Value {
	if from.Kind != to.Kind && (from.Kind == fir.Logical || to.Kind == fir.Logical) {
		v = t.Convert(v, ir.Bool)
	} else if strings.HasPrefix(from.Text, "ui") {
		v = t.asUnsigned(v)
	}
	return t.Convert(v, t.typeOf(to))
}

func (t *translator) constant(attribute mlir.Attribute, result *ir.Type) ir.Value {
	text, _, _ := strings.Cut(string(attribute), " ")
	if result.Kind == ir.BoolKind {
		return ir.Truth(text == "true")
	}
	if result.Kind == ir.FloatKind && !strings.HasPrefix(text, "0x") {
		const precision = 256
		real, _, _ := big.ParseFloat(text, 10, precision, big.ToNearestEven)
		return ir.NewFloatConst(result, real)
	}
	bits, _ := new(big.Int).SetString(text, 0)
	if result.Kind != ir.FloatKind {
		return ir.NewIntConst(result, bits)
	}
	real := math.NaN()
	if result == ir.Float {
		real = float64(math.Float32frombits(uint32(bits.Uint64())))
	} else if result == ir.Double {
		real = math.Float64frombits(bits.Uint64())
	} else if result.Format == ir.Extended80 {
		t.unsupported("a constant of the type real(10) that is not finite")
	}
	if math.IsNaN(real) {
		return t.Reinterpret(ir.NewIntConst(integers[8*result.Size()], bits), result)
	}
	return ir.NewFloatConst(result, big.NewFloat(real))
}

// contraction returns which operand of a sum or a difference is a product that may be fused with it, or -1.
func (t *translator) contraction(o *mlir.Op) int {
	mayContract := func(o *mlir.Op) bool {
		return o.Get("fastmath").HasFlag("contract") || o.Get("fastmath").HasFlag("fast")
	}
	if !o.Is("arith.addf", "arith.subf") || !mayContract(o) {
		return -1
	}
	for i, operand := range o.Operands {
		if operand.Op.Is("arith.mulf") && mayContract(operand.Op) && operand.Op.Block == o.Block {
			return i
		}
	}
	return -1
}

func (t *translator) contracted(o *mlir.Op, product int) ir.Value {
	factors := o.Operands[product].Op.Operands
	x, y, addend := t.scalar(factors[0]), t.scalar(factors[1]), t.scalar(o.Operands[1-product])
	if o.Is("arith.subf") && product == 0 {
		addend = t.Negate(addend)
	} else if o.Is("arith.subf") {
		x = t.Negate(x)
	}
	return t.Intrinsic("fmuladd", x, y, addend)
}

func (t *translator) compareIntegers(predicate int, x, y ir.Value) ir.Value {
	const signedOrderings = 4
	if predicate >= len(orderings) {
		return t.Compare(orderings[predicate-signedOrderings], t.asUnsigned(x), t.asUnsigned(y))
	}
	return t.Compare(orderings[predicate], x, y)
}

var realOrderings = map[int64]ir.Operator{
	orderedEqual: ir.Equal, orderedGreater: ir.Greater, orderedGreaterEqual: ir.GreaterEqual, orderedLess: ir.Less,
	orderedLessEqual: ir.LessEqual, unorderedNotEqual: ir.NotEqual,
}

func (t *translator) compareReals(predicate int64, x, y ir.Value) ir.Value {
	switch {
	case realOrderings[predicate] != "":
		return t.Compare(realOrderings[predicate], x, y)
	case predicate == alwaysFalse || predicate == alwaysTrue:
		return ir.Truth(predicate == alwaysTrue)
	case predicate == orderedNotEqual:
		return t.Binary(ir.Or, t.Compare(ir.Less, x, y), t.Compare(ir.Greater, x, y))
	case predicate == ordered:
		return t.Binary(ir.And, t.Compare(ir.Equal, x, x), t.Compare(ir.Equal, y, y))
	}
	return t.Not(t.compareReals(opposites[predicate], x, y))
}

// opposites has the predicate that is true just where an unordered one is false.
var opposites = map[int64]int64{
	unorderedEqual: orderedNotEqual, unorderedGreater: orderedLessEqual, unorderedGreaterEqual: orderedLess,
	unorderedLess: orderedGreaterEqual, unorderedLessEqual: orderedGreater,
	unordered: ordered,
}

// choose translates arith.select.
func (t *translator) choose(o *mlir.Op) value {
	condition, then, otherwise := t.scalar(o.Operands[0]), t.value(o.Operands[1]), t.value(o.Operands[2])
	x, isScalar := then.(ir.Value)
	switch {
	case isScalar && extremum(o) != "":
		return t.Intrinsic(extremum(o), otherwise.(ir.Value), x)
	case isScalar:
		return t.Select(condition, x, otherwise.(ir.Value))
	case ir.IsInt(condition, 1):
		return then
	case ir.IsInt(condition, 0):
		return otherwise
	case o.Operands[2].Op.Is("fir.absent"):
		p := t.place(o.Operands[1])
		p.isPresent = condition
		return p
	}
	c := t.newCarrier(o.Result())
	t.If(condition, func() { c.put(then) }, func() { c.put(otherwise) })
	return c.get()
}

// extremum recognises one step of MAXVAL or MINVAL, which pass over NaN:
//
//	x > best || (best != best && x == x) ? x : best
func extremum(o *mlir.Op) (intrinsic string) {
	either, x, best := o.Operands[0].Op, o.Operands[1], o.Operands[2]
	if !either.Is("arith.ori") || !either.Operands[1].Op.Is("arith.andi") {
		return ""
	}
	compares := func(v *mlir.Value, predicate int64, left, right *mlir.Value) bool {
		return v.Op.Is("arith.cmpf") && v.Op.Get("predicate").Int() == predicate &&
			v.Op.Operands[0] == left && v.Op.Operands[1] == right
	}
	switch both := either.Operands[1].Op; {
	case !compares(both.Operands[0], unorderedNotEqual, best, best) || !compares(both.Operands[1], orderedEqual, x, x):
	case compares(either.Operands[0], orderedGreater, x, best):
		return "fmax"
	case compares(either.Operands[0], orderedLess, x, best):
		return "fmin"
	}
	return ""
}
