package simd

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/prepared"
	"accgo/internal/target"
)

// wordsTo adds each of some words to a table, with one value.
func wordsTo[T any](table map[string]T, value T, words string) map[string]T {
	for word := range strings.FieldsSeq(words) {
		table[word] = value
	}
	return table
}

// libmvecSince gives the minor version of glibc 2 that first had each vector function on x86-64.
var libmvecSince = wordsTo(wordsTo(map[string]int{}, 22, "cos exp log pow sin"), 35,
	`acos acosh asin asinh atan atan2 atanh cbrt cosh erf erfc exp10 exp2 expm1 hypot log10 log1p log2 sinh tan tanh`)

// libmvecClasses gives the letter for each size of register in the names of the vector ABI.
var libmvecClasses = map[int64]string{16: "b", 32: "d", 64: "e"}

// Where the true result is exact, as that of cbrt(27) is, a vector function must give it. Those of glibc 2.36 do,
// in every width, except these.
var missesExactResults = wordsTo(map[string]bool{}, true, "cbrt exp10 hypot log10")

// isLibraryCall reports whether an op is an intrinsic that takes a call.
func isLibraryCall(o ir.Op) bool {
	intrinsic, ok := o.(*ir.Intrinsic)
	return ok && !prepared.IsInstruction(intrinsic)
}

func isInLibmvec(o *ir.Intrinsic, machine target.Vectors) bool {
	return libmvecSince[o.Name] != 0 && libmvecSince[o.Name] <= machine.Libmvec
}

func hasVectorVersion(o *ir.Intrinsic, machine target.Vectors) bool {
	return isInLibmvec(o, machine) && (machine.InexactMath || !missesExactResults[o.Name])
}

// safeOperand gives inactive lanes the value 1, which no function traps on or takes a slow path for.
func (e *emitter) safeOperand(v ir.Value) ir.Value {
	if e.mask == nil || ir.IsConstant(v) && v.Type().Kind == ir.FloatKind || prepared.IsPositive(v) {
		return e.vector(v)
	}
	return e.Select(e.mask, e.vector(v), e.splatNumber(v.Type(), 1))
}

func (e *emitter) intrinsic(o *ir.Intrinsic) ir.Value {
	if o.Name == "pow" && isTwo(o.Args[1]) {
		return e.Binary(ir.Mul, e.vector(o.Args[0]), e.vector(o.Args[0]))
	}
	var args []ir.Value
	for _, arg := range o.Args {
		if prepared.IsInstruction(o) {
			args = append(args, e.vector(arg))
		} else {
			args = append(args, e.safeOperand(arg))
		}
	}
	if h, ok := e.HostPartOf(o); ok {
		return e.laneByLane(args, func(parts []ir.Value) ir.Value { return e.callHost(h, parts) })
	}
	register := e.machine.Bytes
	for register > e.Lanes*o.Type().Size() {
		register /= 2
	}
	switch {
	case prepared.IsInstruction(o):
		return e.elementwise(args, func(args []ir.Value) ir.Value {
			return ir.Emit(e.Builder, args[0].Type(), &ir.Intrinsic{Name: o.Name, Args: args, Reorder: o.Reorder})
		})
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
	var results []ir.Value
	for first := int64(0); first < e.Lanes; first += lanes {
		var parts []ir.Value
		for _, arg := range args {
			parts = append(parts, e.Slice(arg, first, lanes))
		}
		results = append(results, e.Call(function, parts...))
	}
	return e.concatenate(results)
}
