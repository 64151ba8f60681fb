// Package loops finds the loops whose trip counts are known on entry.
package loops

import (
	"slices"
	"sync"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// countedForm is a C loop that runs while "counter test bound", and adds step each time.
type countedForm struct {
	counter ir.Value
	test    ir.Operator
	// first is the counter as loaded for the test, and compared that in the bound's type.
	first, compared, bound ir.Value
	step                   ir.Value
	subtracts              bool
	// mayWrap says that the counter's overflow is defined.
	mayWrap bool
}

var mirrored = map[ir.Operator]ir.Operator{ir.Less: ir.Greater, ir.LessEqual: ir.GreaterEqual, ir.Greater: ir.Less, ir.GreaterEqual: ir.LessEqual, ir.NotEqual: ir.NotEqual}

// Counter turns C loops into acc.loop ops.
type Counter struct {
	Scalars flow.Scalars
	Aliases *alias.Analysis
	// Assume is asked of each load in a bound that the body may change, and returns whether to take it as
	// fixed. It may be nil.
	Assume func(*ir.Load, alias.Relation) bool
}

// Count turns each wanted C loop whose trip count is known on entry into an acc.loop that is auto and has
// no name. The region's scalars must have been forwarded, and are forwarded again.
func (c Counter) Count(region *ir.Region, wanted func(*ir.For) bool) {
	changed := false
	ir.Expand(region, func(b *ir.Builder, loop *ir.For) ir.Value {
		if form := c.countedForm(loop, wanted); form != nil {
			c.count(b, loop, form)
			changed = true
		} else {
			b.Append(loop)
		}
		return nil
	})
	if changed {
		c.Scalars.Forward(region)
	}
}

// Any wants every loop.
func Any(*ir.For) bool { return true }

func isImpure(o ir.Op) bool { return !ir.IsPure(o) }

func (c Counter) countedForm(loop *ir.For, wanted func(*ir.For) bool) *countedForm {
	comparison, _ := loop.Condition.Result.(*ir.Compare)
	if !wanted(loop) || loop.BodyFirst || loop.AsWritten || comparison == nil || mirrored[comparison.Operator] == "" {
		return nil
	}
	form := c.readStep(loop.Step)
	if form == nil || slices.ContainsFunc(loop.Condition.Ops, isImpure) || flow.MayEndEarly(loop.Body) || flow.HasEntry(loop.Body) {
		return nil
	}
	form.test, form.compared, form.bound = comparison.Operator, comparison.X, comparison.Y
	form.first = loadOf(form.counter, form.compared)
	if form.first == nil {
		form.test, form.compared, form.bound = mirrored[form.test], comparison.Y, comparison.X
		form.first = loadOf(form.counter, form.compared)
	}
	if form.first == nil || !slices.Contains(loop.Condition.Ops, form.first.(ir.Op)) || !form.movesToBound() {
		return nil
	}
	_, written := c.Scalars.Touched(loop.Body)
	if slices.Contains(written, form.counter) || !c.isFixed(loop, form.bound, append(written, form.counter)) {
		return nil
	}
	return form
}

// isFixed reports whether a bound has the same value at each test. written is the scalars that the loop changes.
func (c Counter) isFixed(loop *ir.For, bound ir.Value, written []ir.Value) bool {
	effects := sync.OnceValue(func() []alias.Reference { return c.Aliases.Effects(loop.Body) })
	hoister := flow.NewHoister(loop.Condition)
	hoister.AllWouldRun = true
	hoister.MayLoad = func(load *ir.Load) bool {
		if c.Scalars[load.Address] {
			return !slices.Contains(written, load.Address)
		}
		relation := c.Aliases.Changes(effects(), alias.Loaded(load))
		return relation == alias.Apart || c.Assume != nil && c.Assume(load, relation)
	}
	return hoister.Can(bound)
}

func (c Counter) readStep(step *ir.Region) *countedForm {
	last := len(step.Ops) - 1
	if last < 0 || slices.ContainsFunc(step.Ops[:last], isImpure) {
		return nil
	}
	store, _ := step.Ops[last].(*ir.Store)
	if store == nil || !c.Scalars[store.Address] {
		return nil
	}
	sum, _ := store.Value.(*ir.Binary)
	if sum == nil || sum.Type().Kind != ir.IntKind || sum.Type().Size() < 4 || sum.Type().Size() > 8 {
		return nil
	}
	old, amount := sum.X, sum.Y
	if sum.Operator == ir.Add && loadOf(store.Address, amount) != nil {
		old, amount = amount, old
	}
	isCurrent := loadOf(store.Address, old) == old && slices.Contains(step.Ops, old.(ir.Op))
	if sum.Operator != ir.Add && sum.Operator != ir.Sub || !isCurrent || !flow.NewHoister(step).Can(amount) {
		return nil
	}
	return &countedForm{counter: store.Address, step: amount, subtracts: sum.Operator == ir.Sub, mayWrap: !sum.NoWrap}
}

// loadOf returns the load of a scalar that a value is, or is a widening of, or nil.
func loadOf(scalar, v ir.Value) ir.Value {
	if cast, ok := v.(*ir.Cast); ok && cast.Type().Kind == ir.IntKind && cast.Type().Size() <= 8 && cast.Type().Size() >= cast.Value.Type().Size() {
		v = cast.Value
	}
	if load, ok := v.(*ir.Load); ok && load.Address == scalar {
		return load
	}
	return nil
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

// movesToBound lets a variable step pass. A counter that moves away either overflows, or fails the test of staysInRange.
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
	switch {
	case !f.mayWrap || f.test != ir.NotEqual && CannotStepOver(t, stride):
		return ir.Truth(true)
	case f.test == ir.NotEqual && f.isDownward():
		return b.Compare(ir.GreaterEqual, f.first, f.bound)
	case f.test == ir.NotEqual:
		return b.Compare(ir.LessEqual, f.first, f.bound)
	}
	isForward := b.Compare(ir.Greater, stride, ir.Index(0))
	exact := func(v ir.Value) ir.Value { return b.Convert(v, ir.Int128) }
	end := b.Binary(ir.Add, exact(f.first), b.Binary(ir.Mul, exact(d.Count), exact(d.Step)))
	return b.Binary(ir.And, isForward, b.Compare(ir.Equal, exact(b.Convert(end, t)), end))
}

// CannotStepOver reports whether a counter that wraps round, in place of stopping at its bound, would then run
// for ever or as good as that. Its loop either has the plain trip count or has no end.
func CannotStepOver(counter *ir.Type, stride ir.Value) bool {
	n, isConstant := ir.AsInt(stride)
	// With a power of two, it comes back to the same values.
	return isConstant && n > 0 && (n&(n-1) == 0 || counter.Size() == 8 && n < 1<<20)
}

func (c Counter) count(b *ir.Builder, original *ir.For, form *countedForm) {
	runs := original.Condition
	b.Append(runs.Ops...)
	step := b.Convert(flow.NewHoister(original.Step).Hoist(b, form.step), ir.Long)
	if form.subtracts {
		step = b.Binary(ir.Sub, ir.Index(0), step)
	}
	gap, stride := b.Binary(ir.Sub, b.Convert(form.bound, ir.Long), b.Convert(form.compared, ir.Long)), step
	if form.isDownward() {
		gap, stride = b.Binary(ir.Sub, ir.Index(0), gap), b.Binary(ir.Sub, ir.Index(0), step)
	}
	if form.test != ir.LessEqual && form.test != ir.GreaterEqual {
		gap = b.Binary(ir.Sub, gap, ir.Index(1))
	}
	steps := b.Binary(ir.Div, b.Convert(gap, ir.Size), b.Convert(b.Larger(stride, ir.Index(1)), ir.Size))
	count := b.Select(runs.Result, b.Binary(ir.Add, b.Convert(steps, ir.Long), ir.Index(1)), ir.Index(0))
	dimension := ir.Dimension{First: form.first, Step: step, Count: count}

	isCounted := form.staysInRange(b, dimension, stride)
	var wrapping *ir.Region
	if !ir.IsInt(isCounted, 1) {
		copies := map[ir.Value]ir.Value{}
		wrapping = flow.Alone(original).Clone(copies)
		copies[original].(*ir.For).AsWritten = true
		c.Scalars.AddCopies(copies)
		c.Aliases.Include(wrapping)
	}
	b.If(isCounted, func() {
		loop := ir.Do(b, &ir.Loop{Source: ir.Source{At: b.At, End: b.At}, Mode: ir.Auto, Dimensions: []ir.Dimension{dimension}, Body: original.Body})
		counter := loop.Body.AddParam(form.first.Type())
		c.Scalars.Localize(loop, form.counter, func(b *ir.Builder, local ir.Value) { b.Store(counter, local) })
		b.Store(b.CounterAt(dimension, count), form.counter)
	}, func() { b.Append(wrapping.Ops...) })
}
