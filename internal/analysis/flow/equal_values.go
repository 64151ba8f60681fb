package flow

import (
	"reflect"
	"slices"
	"strconv"

	"accgo/internal/ir"
)

// recomputes reports whether again is the same value as first. Memory has not changed since the quiet ops began.
func recomputes(again, first ir.Value, quiet []ir.Op) bool {
	if again == first {
		return true
	}
	if reflect.TypeOf(again) != reflect.TypeOf(first) || !ir.Same(again.Type(), first.Type()) {
		return false
	}
	same := false
	switch a := again.(type) {
	case *ir.IntConst:
		return a.Value.Cmp(first.(*ir.IntConst).Value) == 0
	case *ir.FloatConst:
		other := first.(*ir.FloatConst).Value
		return a.Value != nil && other != nil && a.Value.Cmp(other) == 0
	case *ir.Load:
		same = ir.IsPure(a) && (&ir.Region{Ops: quiet}).Contains(func(o ir.Op) bool { return ir.Value(o) == first })
	case *ir.If:
		other := first.(*ir.If)
		same = recomputes(a.Then.Result, other.Then.Result, quiet) &&
			recomputes(a.Else.Result, other.Else.Result, quiet)
	case ir.Op:
		same = Operation(a) != "" && Operation(a) == Operation(first.(ir.Op))
	}
	isSameOperand := func(x, y *ir.Value) bool { return recomputes(*x, *y, quiet) }
	return same && slices.EqualFunc(again.(ir.Op).Operands(), first.(ir.Op).Operands(), isSameOperand)
}

// Operation names what an op computes from its operands alone, or is empty if it depends on more.
func Operation(o ir.Op) string {
	if ir.IsStrict(o) {
		return ""
	}
	switch o := o.(type) {
	case *ir.Binary:
		return string(o.Operator)
	case *ir.Compare:
		return string(o.Operator)
	case *ir.Intrinsic:
		return o.Name
	case *ir.GetMember:
		return "." + strconv.Itoa(o.Index)
	case *ir.Cast:
		return "cast " + strconv.FormatBool(o.KeepsBits)
	case *ir.PtrStride:
		return "stride"
	case *ir.Select:
		return "select"
	}
	return ""
}
