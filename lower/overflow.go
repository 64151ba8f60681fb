package lower

import (
	"modernc.org/cc/v4"

	"accgo/internal/ir"
)

// Signed overflow is undefined by default, wraps with -fwrapv, and traps with -ftrapv.

// integerArithmetic applies an operator that the user wrote to two integers of one type.
func (f *function) integerArithmetic(operator ir.Operator, x, y ir.Value) ir.Value {
	f.checkOverflow(operator, x, y)
	if f.c.WrapSigned {
		return f.Binary(operator, x, y)
	}
	return f.Exact(operator, x, y)
}

// checkOverflow is for -ftrapv. Like clang, it checks addition, subtraction and multiplication.
func (f *function) checkOverflow(operator ir.Operator, x, y ir.Value) {
	t := x.Type()
	mayOverflow := t.Signed && (operator == ir.Add || operator == ir.Sub || operator == ir.Mul)
	if !f.c.TrapSigned || !mayOverflow || f.unevaluated || f.skipsOverflowChecks {
		return
	}
	wide := ir.NewInt("", 2*t.Size(), true)
	exact := f.Binary(operator, f.Convert(x, wide), f.Convert(y, wide))
	overflows := f.Compare(ir.NotEqual, exact, f.Convert(f.Convert(exact, t), wide))
	f.If(overflows, func() { ir.Do(&f.Builder, &ir.Trap{}) }, nil)
}

// unchecked lowers code without the checks of -ftrapv.
func (f *function) unchecked(lower func()) {
	defer func(was bool) { f.skipsOverflowChecks = was }(f.skipsOverflowChecks)
	f.skipsOverflowChecks = true
	lower()
}

// forStep lowers the step of a for statement. A check that cannot fail is left out, since it would keep the
// loop from being counted.
func (f *function) forStep(n *cc.IterationStatement, step cc.ExpressionNode) {
	if f.c.TrapSigned && f.stopsAtBound(n) {
		f.unchecked(func() { f.rvalue(step) })
	} else {
		f.rvalue(step)
	}
}

// stopsAtBound reports whether a loop's counter moves only by one, and only while short of a bound of its own type.
func (f *function) stopsAtBound(n *cc.IterationStatement) (stops bool) {
	try(func() {
		form := f.canonical(n)
		f.checkCounterIsKept(n.Statement, form.counter)
		var counter, bound operand
		f.scratch(func() { counter, bound = f.load(f.named(form.counter)), f.rvalue(form.bound) })
		variable := f.lookup(form.counter).variable
		isOutOfReach := variable != nil && !variable.IsStatic && len(f.taken()[variable.Name]) == 0
		isStrict := form.test == ir.Less && !form.subtracts || form.test == ir.Greater && form.subtracts
		isSameType := bound.typ.IsInteger() && ir.Same(commonType(counter, bound), counter.typ)
		stops = form.step == nil && isStrict && isSameType && isOutOfReach
	})
	return stops
}
