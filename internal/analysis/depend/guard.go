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
	ir.Less:         ir.GreaterEqual,
	ir.GreaterEqual: ir.Less,
	ir.Greater:      ir.LessEqual,
	ir.LessEqual:    ir.Greater,
	ir.Equal:        ir.NotEqual,
	ir.NotEqual:     ir.Equal,
}

func (at context) withGuard(g guard) context {
	at.guards = append(slices.Clip(at.guards), g)
	return at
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
		if isMachineInteger(o.X.Type()) {
			return n.compared(at, o.Operator, o.X, o.Y, holds)
		}
	}
	if n.testsData(condition) {
		at.isCertain = false
		return at
	}
	return n.flagged(at, n.opaque(condition), holds)
}

// testsData reports whether a chain of first operands leads from a condition to a load of the nest. That spares
// numbering all the arithmetic before it, as before the test for NaN in each complex product.
func (n *Nest) testsData(condition ir.Value) bool {
	switch condition.(type) {
	case *ir.Compare, *ir.Binary, *ir.Cast, *ir.Intrinsic, *ir.ComplexPart, *ir.MakeComplex, *ir.If:
		operands := condition.(ir.Op).Operands()
		return len(operands) > 0 && n.testsData(*operands[0])
	}
	_, isInside := n.depths[condition]
	return n.accessOf[condition] != nil || isInside && ir.Is[*ir.Load](condition)
}

// flagged serves for a condition that is not looked into. It is a guard only if it is fixed before the nest.
func (n *Nest) flagged(at context, flag *symbol, holds bool) context {
	switch {
	case !flag.isEarly || len(flag.loads) > 0:
		at.isCertain = false
		return at
	case holds:
		return at.withGuard(guard{expression: expression{poly: flag.poly().shifted(-1)}})
	}
	return at.withGuard(guard{expression: expression{poly: flag.poly().scaled(-1)}})
}

// isTruth reports whether a value is a truth value that has been converted.
func isTruth(v ir.Value) bool {
	cast, ok := v.(*ir.Cast)
	return ok && cast.Value.Type().Kind == ir.BoolKind
}

// vaguely returns a context that depends in some unknown way on conditions.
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

// compared returns the context in which a comparison of integers has a value.
func (n *Nest) compared(at context, operator ir.Operator, left, right ir.Value, holds bool) context {
	if !holds {
		operator = negated[operator]
	}
	x, y := n.exact(left), n.exact(right)
	needs := slices.Concat(x.needs, y.needs)
	if t := left.Type(); !t.Signed && t.Size() == 8 {
		// Polynomials are signed.
		needs = append(needs, x.poly, y.poly)
	}
	for _, p := range claimsOf(operator, x.minus(y.poly)) {
		at = at.withGuard(guard{expression: expression{poly: p, needs: needs}, isNonzero: operator == ir.NotEqual})
	}
	return at
}

// claimsOf returns what "difference operator 0" shows to be at least 0, or for != to be other than 0.
func claimsOf(operator ir.Operator, difference poly) []poly {
	opposite := difference.scaled(-1)
	switch operator {
	case ir.Greater:
		return []poly{difference.shifted(-1)}
	case ir.GreaterEqual, ir.NotEqual:
		return []poly{difference}
	case ir.Less:
		return []poly{opposite.shifted(-1)}
	case ir.LessEqual:
		return []poly{opposite}
	case ir.Equal:
		return []poly{difference, opposite}
	}
	return nil
}

// knownWhenRun returns the facts that hold whenever an access runs, with those that its guards give.
func (n *Nest) knownWhenRun(a *access) []poly {
	known := n.knownAt(len(a.counters)+1, a)
	for _, g := range a.guards {
		if !g.isVague && !g.isNonzero && len(g.needs) == 0 {
			known = append(known, g.poly)
		}
	}
	return known
}
