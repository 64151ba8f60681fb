package depend

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// commute reports whether two accesses are atomic updates whose order nothing observes.
func (n *Nest) commute(a, b *access) bool {
	if !n.isBlindUpdate(a) || !n.isBlindUpdate(b) || a.Size != b.Size || a.Class != b.Class {
		return false
	}
	operator := updateOperator(a.op)
	return operator != "" && operator == updateOperator(b.op)
}

// isBlindUpdate reports whether an access is an atomic update in the nest itself, whose result is not used.
func (n *Nest) isBlindUpdate(a *access) bool {
	return a.isAtomic && a.call == nil && len(n.Aliases.Uses[a.op]) == 0
}

// updateOperator returns the commutative operator that an atomic update applies to the old value, if any.
func updateOperator(o ir.Op) ir.Operator {
	uncast := func(v ir.Value) ir.Value {
		if cast, ok := v.(*ir.Cast); ok && cast.Type().Kind == cast.Value.Type().Kind {
			return cast.Value
		}
		return v
	}
	body := o.(*ir.AtomicUpdate).Body
	old, result := body.Params[0], uncast(body.Result)
	if len(flow.UsesIn(body)[old]) != 1 {
		return ""
	}
	switch result := result.(type) {
	case *ir.Intrinsic:
		if result.Name == "fmuladd" && uncast(result.Args[2]) == old {
			return ir.Add
		}
	case *ir.Binary:
		for _, operand := range []ir.Value{result.X, result.Y} {
			if operator, other := flow.OtherOperand(result, operand); other != nil && uncast(operand) == old {
				return commutative(operator)
			}
		}
	}
	return ""
}

// commutative takes a subtraction for the addition that it is.
func commutative(operator ir.Operator) ir.Operator {
	if operator == ir.Sub {
		return ir.Add
	}
	return operator
}
