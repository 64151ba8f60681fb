package simd

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/target"
)

func wordsTo[T any](table map[string]T, value T, words string) map[string]T {
	for word := range strings.FieldsSeq(words) {
		table[word] = value
	}
	return table
}

// instructions holds the intrinsics that LLVM has exact vector code for.
var instructions = wordsTo(map[string]bool{}, true, `fneg fabs sqrt fmax fmin fmuladd fma copysign floor ceil trunc
	rint nearbyint round ctpop ctlz cttz bswap bitreverse fshl fshr`)

// libmvecSince gives the minor version of glibc 2 that first had each vector function on x86-64.
var libmvecSince = wordsTo(wordsTo(map[string]int{}, 22, "cos exp log pow sin"), 35,
	"acos acosh asin asinh atan atan2 atanh cbrt cosh erf erfc exp10 exp2 expm1 hypot log10 log1p log2 sinh tan tanh")

// libmvecClasses gives the letter for each size of register in the names of the vector ABI.
var libmvecClasses = map[int64]string{16: "b", 32: "d", 64: "e"}

// Where the true result is exact, as that of cbrt(27) is, a vector function must give it. Those of glibc 2.36 do,
// in every width, except these.
var missesExactResults = wordsTo(map[string]bool{}, true, "cbrt exp10 hypot log10")

func isInLibmvec(o *ir.Intrinsic, machine target.Vectors) bool {
	return libmvecSince[o.Name] != 0 && libmvecSince[o.Name] <= machine.Libmvec
}

func hasVectorVersion(o *ir.Intrinsic, machine target.Vectors) bool {
	return isInLibmvec(o, machine) && (machine.InexactMath || !missesExactResults[o.Name])
}

// InexactFunction names a function that the plan calls lane by lane only because its vector version misses exact
// results. It is empty if there is none.
func (p *Plan) InexactFunction() string {
	for _, o := range ir.All[*ir.Intrinsic](p.region) {
		if p.widened[o] && isInLibmvec(o, p.machine) && !hasVectorVersion(o, p.machine) {
			return o.LibraryName()
		}
	}
	return ""
}

// tame gives inactive lanes the value 1, which no function traps on or takes a slow path for.
func (e *emitter) tame(v ir.Value) ir.Value {
	if e.mask == nil || ir.IsConstant(v) && v.Type().Kind == ir.FloatKind || isPositive(v) {
		return e.vector(v)
	}
	return e.Select(e.mask, e.vector(v), e.Splat(ir.Number(v.Type(), 1), e.Lanes))
}

// No processor divides vectors of integers, so those of 32 bits are divided as doubles and truncated.
// overOne lifts a quotient by more than rounding can lower it, and too little to reach the next integer.
var overOne ir.Value = ir.NewFloatConst(ir.Double, big.NewFloat(1+0x1p-40))

func (e *emitter) divide(o *ir.Binary) ir.Value {
	t, x, y := o.Type(), e.vector(o.X), e.vector(o.Y)
	switch {
	case t.Kind == ir.FloatKind || isPositive(o.Y):
		return ir.Emit(e.Builder, x.Type(), &ir.Binary{Operator: o.Operator, X: x, Y: e.tame(o.Y), Reorder: o.Reorder})
	case t.Size() < 8:
		return e.divideAs(t, o)
	}
	// Most longs hold small numbers.
	isLarge := e.Compare(ir.Greater, e.Convert(e.Binary(ir.Or, x, y), ir.Size), e.Splat(ir.Number(ir.Size, math.MaxInt32), e.Lanes))
	return e.choose(e.anyOf(e.activeAnd(isLarge)), func() ir.Value {
		return e.laneByLane([]ir.Value{x, y}, func(args []ir.Value) ir.Value { return e.Binary(o.Operator, args[0], args[1]) })
	}, func() ir.Value { return e.Convert(e.divideAs(ir.Int, o), t) })
}

// divideAs divides integers whose active lanes fit a type of at most 32 bits.
func (e *emitter) divideAs(t *ir.Type, o *ir.Binary) ir.Value {
	asDouble := func(v ir.Value) ir.Value { return e.Convert(e.Convert(v, t), ir.Double) }
	var inverse ir.Value
	if e.shapes[o.Y].isUniform() {
		inverse = e.Splat(e.Binary(ir.Div, overOne, asDouble(e.scalar(o.Y))), e.Lanes)
	} else {
		inverse = e.Binary(ir.Div, e.Splat(overOne, e.Lanes), asDouble(e.tame(o.Y)))
	}
	x := e.Convert(e.vector(o.X), t)
	quotient := e.Convert(e.Binary(ir.Mul, asDouble(x), inverse), t)
	if o.Operator == ir.Div {
		return quotient
	}
	return e.Binary(ir.Sub, x, e.Binary(ir.Mul, quotient, e.Convert(e.vector(o.Y), t)))
}

func (e *emitter) intrinsic(o *ir.Intrinsic) ir.Value {
	if o.Name == "pow" && isTwo(o.Args[1]) {
		return e.Binary(ir.Mul, e.vector(o.Args[0]), e.vector(o.Args[0]))
	}
	var args []ir.Value
	for _, arg := range o.Args {
		if instructions[o.Name] {
			args = append(args, e.vector(arg))
		} else {
			args = append(args, e.tame(arg))
		}
	}
	if h, ok := e.hostPartOf(o); ok {
		return e.laneByLane(args, func(parts []ir.Value) ir.Value { return e.callHost(h, parts) })
	}
	register := e.machine.Bytes
	for register > e.Lanes*o.Type().Size() {
		register /= 2
	}
	switch {
	case instructions[o.Name]:
		return ir.Emit(e.Builder, args[0].Type(), &ir.Intrinsic{Name: o.Name, Args: args, Reorder: o.Reorder})
	case hasVectorVersion(o, e.machine) && libmvecClasses[register] != "":
		return e.callLibmvec(o, args, register)
	}
	return e.laneByLane(args, func(scalars []ir.Value) ir.Value { return e.Intrinsic(o.Name, scalars...) })
}

func isTwo(v ir.Value) bool {
	c, ok := v.(*ir.FloatConst)
	return ok && c.Value != nil && c.Value.Text('g', -1) == "2"
}

// callLibmvec makes one call for each register's worth of lanes.
func (e *emitter) callLibmvec(o *ir.Intrinsic, args []ir.Value, register int64) ir.Value {
	lanes := register / o.Type().Size()
	name := fmt.Sprintf("_ZGV%sN%d%s_%s", libmvecClasses[register], lanes, strings.Repeat("v", len(args)), o.Name)
	if o.Type().Format == ir.Binary32 {
		name += "f"
	}
	t := ir.VectorOf(o.Type(), lanes)
	function := e.module.DeclareFunction(name, ir.FunctionOf(t, slices.Repeat([]*ir.Type{t}, len(args))...))
	function.IsPure = true
	var piece func(first, count int64) ir.Value
	piece = func(first, count int64) ir.Value {
		if count > lanes {
			return e.Shuffle(piece(first, count/2), piece(first+count/2, count/2), count, func(i int64) int64 { return i })
		}
		var parts []ir.Value
		for _, arg := range args {
			parts = append(parts, e.Slice(arg, first, lanes))
		}
		return e.Call(function, parts...)
	}
	return piece(0, e.Lanes)
}

// laneByLane builds a scalar op for each active lane.
func (e *emitter) laneByLane(args []ir.Value, op func(scalars []ir.Value) ir.Value) ir.Value {
	var places []lanePlace
	for _, arg := range args {
		places = append(places, e.spill(arg))
	}
	e.eachActiveLane(func(lane ir.Value) {
		var scalars []ir.Value
		for _, place := range places {
			scalars = append(scalars, e.Load(place.at(lane)))
		}
		e.Store(op(scalars), places[0].at(lane))
	})
	return e.Load(places[0].whole)
}
