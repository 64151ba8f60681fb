package depend

import (
	"slices"

	"accgo/internal/ir"
)

// guard is what a condition says of integers: that its expression is at least 0, or else is not 0.
type guard struct {
	expression
	isNonzero bool
	// isVague says that the condition only involves the expression's symbols.
	isVague bool
}

var negated = map[ir.Operator]ir.Operator{
	ir.Less: ir.GreaterEqual, ir.GreaterEqual: ir.Less, ir.Greater: ir.LessEqual, ir.LessEqual: ir.Greater, ir.Equal: ir.NotEqual, ir.NotEqual: ir.Equal,
}

// guarded returns the context in which a condition has a value.
func (n *Nest) guarded(at context, condition ir.Value, holds bool) context {
	switch o := condition.(type) {
	case *ir.Cast:
		if o.Value.Type().Kind == ir.BoolKind || isTruth(o.Value) {
			return n.guarded(at, o.Value, holds)
		}
		if o.Value.Type().Kind == ir.IntKind && o.Type().Kind == ir.BoolKind {
			return n.compared(at, ir.NotEqual, o.Value, ir.Number(o.Value.Type(), 0), holds)
		}
	case *ir.Binary:
		if o.Operator == ir.Xor && ir.IsInt(o.Y, 1) && o.Type().Kind == ir.BoolKind {
			return n.guarded(at, o.X, !holds)
		}
	case *ir.If:
		// A true && and a false || tell of both their operands.
		if holds && ir.IsInt(o.Else.Result, 0) {
			return n.guarded(n.guarded(at, o.Condition, true), o.Then.Result, true)
		}
		if !holds && ir.IsInt(o.Then.Result, 1) {
			return n.guarded(n.guarded(at, o.Condition, false), o.Else.Result, false)
		}
		return n.vaguely(at, o.Condition, o.Then.Result, o.Else.Result)
	case *ir.Compare:
		if o.X.Type().Kind == ir.IntKind && o.X.Type().Size() <= 8 {
			return n.compared(at, o.Operator, o.X, o.Y, holds)
		}
	}
	if flag := n.opaque(condition); flag.isEarly && len(flag.loads) == 0 {
		truth := map[bool]poly{true: flag.poly().shifted(-1), false: flag.poly().scaled(-1)}[holds]
		at.guards = append(slices.Clip(at.guards), guard{expression: expression{poly: truth}})
		return at
	}
	at.isCertain = false
	return at
}

func isTruth(v ir.Value) bool {
	cast, ok := v.(*ir.Cast)
	return ok && cast.Value.Type().Kind == ir.BoolKind
}

func (n *Nest) vaguely(at context, conditions ...ir.Value) context {
	known := len(at.guards)
	for _, condition := range conditions {
		at = n.guarded(at, condition, true)
	}
	for i := range at.guards[known:] {
		at.guards[known+i].isVague = true
	}
	at.isCertain = false
	return at
}

func (n *Nest) compared(at context, operator ir.Operator, left, right ir.Value, holds bool) context {
	if !holds {
		operator = negated[operator]
	}
	x, y := n.exact(left), n.exact(right)
	needs := slices.Concat(x.needs, y.needs)
	if t := left.Type(); !t.Signed && t.Size() == 8 {
		needs = append(needs, x.poly, y.poly)
	}
	above := x.minus(y.poly)
	below := above.scaled(-1)
	for _, p := range map[ir.Operator][]poly{
		ir.Greater: {above.shifted(-1)}, ir.GreaterEqual: {above}, ir.Less: {below.shifted(-1)}, ir.LessEqual: {below},
		ir.Equal: {above, below}, ir.NotEqual: {above},
	}[operator] {
		at.guards = append(slices.Clip(at.guards), guard{expression: expression{poly: p, needs: needs}, isNonzero: operator == ir.NotEqual})
	}
	return at
}
