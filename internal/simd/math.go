package simd

import (
	"fmt"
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

func hasVectorVersion(o *ir.Intrinsic, machine target.Vectors) bool {
	return libmvecSince[o.Name] != 0 && libmvecSince[o.Name] <= machine.Libmvec
}

// tame gives inactive lanes the value 1, which no function traps on or takes a slow path for.
func (e *emitter) tame(v ir.Value) ir.Value {
	if e.mask == nil || ir.IsConstant(v) && v.Type().Kind == ir.FloatKind || isPositive(v) {
		return e.vector(v)
	}
	return e.Select(e.mask, e.vector(v), e.Splat(ir.Number(v.Type(), 1), e.Lanes))
}

func (e *emitter) divide(o *ir.Binary) ir.Value {
	t, x, y := o.Type(), e.vector(o.X), e.tame(o.Y)
	if t.Kind == ir.FloatKind || t.Size() == 8 || isPositive(o.Y) {
		return ir.Emit(e.Builder, x.Type(), &ir.Binary{Operator: o.Operator, X: x, Y: y, Reorder: o.Reorder})
	}
	// There is no vector instruction for it, and a double holds the quotient of 32-bit integers well enough to truncate.
	quotient := e.Convert(e.Binary(ir.Div, e.Convert(x, ir.Double), e.Convert(y, ir.Double)), t)
	if o.Operator == ir.Div {
		return quotient
	}
	return e.Binary(ir.Sub, x, e.Binary(ir.Mul, quotient, y))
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
	return e.laneByLane(o.Name, args)
}

func isTwo(v ir.Value) bool {
	c, ok := v.(*ir.FloatConst)
	return ok && c.Value != nil && c.Value.Text('g', -1) == "2"
}

// callLibmvec makes one call for each register's worth of lanes.
func (e *emitter) callLibmvec(o *ir.Intrinsic, args []ir.Value, register int64) ir.Value {
	lanes := register / o.Type().Size()
	name := fmt.Sprintf("_ZGV%sN%d%s_%s", libmvecClasses[register], lanes, strings.Repeat("v", len(args)), o.Name)
	if o.Type().Format == "float" {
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

// laneByLane calls the scalar function for each active lane.
func (e *emitter) laneByLane(name string, args []ir.Value) ir.Value {
	var slots []ir.Value
	for _, arg := range args {
		slots = append(slots, e.Slot(arg))
	}
	active := e.bitsOf(e.allOr(e.mask))
	e.Count(ir.Index(0), ir.Index(e.Lanes), func(lane ir.Value) {
		at := func(slot ir.Value) ir.Value {
			return e.Stride(e.Convert(slot, ir.PointerTo(args[0].Type().Elem)), lane)
		}
		bit := e.Binary(ir.And, e.Binary(ir.ShiftRight, active, e.Convert(lane, ir.Size)), ir.Number(ir.Size, 1))
		e.If(e.Convert(bit, ir.Bool), func() {
			var scalars []ir.Value
			for _, slot := range slots {
				scalars = append(scalars, e.Load(at(slot)))
			}
			e.Store(e.Intrinsic(name, scalars...), at(slots[0]))
		}, nil)
	}).AsWritten = true
	return e.Load(slots[0])
}
