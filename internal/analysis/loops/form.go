package loops

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// countedForm is a loop that runs while "counter test bound", and adds a step each time.
type countedForm struct {
	// counter is the variable's address.
	counter ir.Value
	test    ir.Operator
	// first is the counter as loaded for the test, and compared is that in the bound's type.
	first, compared, bound ir.Value
	step                   ir.Value
	subtracts              bool
	// mayWrap says that the counter's overflow is defined.
	mayWrap bool
}

// mirrored gives, for each test that can end a counted loop, the same test with its operands swapped.
var mirrored = map[ir.Operator]ir.Operator{
	ir.Less:         ir.Greater,
	ir.LessEqual:    ir.GreaterEqual,
	ir.Greater:      ir.Less,
	ir.GreaterEqual: ir.LessEqual,
	ir.NotEqual:     ir.NotEqual,
}

// Mirrored returns a test with its operands swapped, or "" if the test cannot end a counted loop.
func Mirrored(test ir.Operator) ir.Operator { return mirrored[test] }

// matchHeading returns the form of a loop's test and step, or nil. It does not look at the body.
func matchHeading(loop *ir.For, scalars flow.Scalars) *countedForm {
	form := matchStep(loop.Step, scalars)
	if form == nil || !form.matchTest(loop.Condition) || !form.movesToBound() {
		return nil
	}
	return form
}

func isImpure(o ir.Op) bool { return !ir.IsPure(o) }

// matchStep accepts a step that only adds a fixed amount to a scalar of 32 or 64 bits, or subtracts one.
func matchStep(step *ir.Region, scalars flow.Scalars) *countedForm {
	last := len(step.Ops) - 1
	if last < 0 || slices.ContainsFunc(step.Ops[:last], isImpure) {
		return nil
	}
	store, _ := step.Ops[last].(*ir.Store)
	if store == nil || !scalars[store.Address] {
		return nil
	}
	sum, _ := store.Value.(*ir.Binary)
	if sum == nil || sum.Operator != ir.Add && sum.Operator != ir.Sub {
		return nil
	}
	if t := sum.Type(); t.Kind != ir.IntKind || t.Size() < 4 || t.Size() > 8 {
		return nil
	}
	old, amount := sum.X, sum.Y
	if sum.Operator == ir.Add && loadOf(store.Address, amount) != nil {
		old, amount = amount, old
	}
	isCurrent := loadOf(store.Address, old) == old && slices.Contains(step.Ops, old.(ir.Op))
	if !isCurrent || !flow.NewHoister(step).Can(amount) {
		return nil
	}
	return &countedForm{counter: store.Address, step: amount, subtracts: sum.Operator == ir.Sub, mayWrap: !sum.NoWrap}
}

// matchTest fills in the test, and reports whether that only compares the counter with something.
func (f *countedForm) matchTest(condition *ir.Region) bool {
	comparison, _ := condition.Result.(*ir.Compare)
	if comparison == nil || mirrored[comparison.Operator] == "" || slices.ContainsFunc(condition.Ops, isImpure) {
		return false
	}
	f.test = comparison.Operator
	f.compared, f.bound = comparison.X, comparison.Y
	if loadOf(f.counter, f.compared) == nil {
		f.test = mirrored[f.test]
		f.compared, f.bound = f.bound, f.compared
	}
	f.first = loadOf(f.counter, f.compared)
	return f.first != nil && slices.Contains(condition.Ops, f.first.(ir.Op))
}

// loadOf returns the load of a scalar that a value is, or is a widening of, or nil.
func loadOf(scalar, v ir.Value) ir.Value {
	if cast, ok := v.(*ir.Cast); ok && isWidening(cast) {
		v = cast.Value
	}
	if load, ok := v.(*ir.Load); ok && load.Address == scalar {
		return load
	}
	return nil
}

func isWidening(cast *ir.Cast) bool {
	to := cast.Type()
	return to.Kind == ir.IntKind && cast.Value.Type().Size() <= to.Size() && to.Size() <= 8
}

func (f *countedForm) constantStep() (step int64, ok bool) {
	step, ok = ir.AsInt(f.step)
	if f.subtracts {
		step = -step
	}
	return step, ok
}

func (f *countedForm) isDownward() bool {
	step, _ := f.constantStep()
	return f.test == ir.Greater || f.test == ir.GreaterEqual || f.test == ir.NotEqual && step < 0
}

// movesToBound reports whether the step takes the counter towards its bound. A variable step is taken to do so: a
// counter that moves away either overflows, or fails the test of staysInRange.
func (f *countedForm) movesToBound() bool {
	step, isConstant := f.constantStep()
	isSameType := ir.Same(f.first.Type(), f.bound.Type())
	switch {
	case f.test == ir.NotEqual:
		return isConstant && (step == 1 || step == -1) && isSameType && f.first.Type().Signed
	case !isConstant:
		return f.bound.Type().Signed || isSameType
	case step == 0 || (step < 0) != f.isDownward():
		return false
	}
	return step == 1 || f.bound.Type().Signed || isSameType
}

// staysInRange builds the test that the counter does not wrap round before the loop ends.
func (f *countedForm) staysInRange(b *ir.Builder, d ir.Dimension, stride ir.Value) ir.Value {
	t := f.first.Type()
	keepsOrder := !t.Signed || f.compared.Type().Signed
	switch {
	case !f.mayWrap || f.test != ir.NotEqual && keepsOrder && CannotStepOver(t, stride):
		return ir.Truth(true)
	case f.test == ir.NotEqual && f.isDownward():
		return b.Compare(ir.GreaterEqual, f.first, f.bound)
	case f.test == ir.NotEqual:
		return b.Compare(ir.LessEqual, f.first, f.bound)
	}
	isForward := b.Compare(ir.Greater, stride, ir.Index(0))
	exact := func(v ir.Value) ir.Value { return b.Convert(v, ir.Int128) }
	// The distance to an unsigned bound may be beyond the range of Long.
	count := exact(b.Convert(d.Count, ir.Size))
	end := b.Binary(ir.Add, exact(f.first), b.Binary(ir.Mul, count, exact(d.Step)))
	return b.Binary(ir.And, isForward, b.Compare(ir.Equal, exact(b.Convert(end, t)), end))
}

// CannotStepOver reports whether a counter that wraps round, in place of stopping at its bound, would then run
// for ever or as good as that. Its loop either has the plain trip count or has no end. This holds only if the test
// keeps the counter's order. A signed counter that is compared as unsigned still rises when it wraps.
func CannotStepOver(counter *ir.Type, stride ir.Value) bool {
	n, isConstant := ir.AsInt(stride)
	// With a power of two, it comes back to the same values.
	return isConstant && n > 0 && (n&(n-1) == 0 || counter.Size() == 8 && n < 1<<20)
}

// dimension builds the counter's first value, step and trip count. runs is the first result of the loop's test.
// stride is how far one step takes the counter towards the bound.
func (f *countedForm) dimension(b *ir.Builder, amount, runs ir.Value) (d ir.Dimension, stride ir.Value) {
	negate := func(v ir.Value) ir.Value { return b.Binary(ir.Sub, ir.Index(0), v) }
	step := b.Convert(amount, ir.Long)
	if f.subtracts {
		step = negate(step)
	}
	gap := b.Binary(ir.Sub, b.Convert(f.bound, ir.Long), b.Convert(f.compared, ir.Long))
	stride = step
	if f.isDownward() {
		gap, stride = negate(gap), negate(step)
	}
	if f.test != ir.LessEqual && f.test != ir.GreaterEqual {
		gap = b.Binary(ir.Sub, gap, ir.Index(1))
	}
	steps := b.Binary(ir.Div, b.Convert(gap, ir.Size), b.Convert(b.Larger(stride, ir.Index(1)), ir.Size))
	count := b.Select(runs, b.Binary(ir.Add, b.Convert(steps, ir.Long), ir.Index(1)), ir.Index(0))
	return ir.Dimension{First: f.first, Step: step, Count: count}, stride
}
