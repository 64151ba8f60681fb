// Package loops answers questions about the shape of loops: whether a trip count is known on entry, whether two
// loops may be collapsed, and which loops the gangs share.
package loops

import (
	"slices"
	"sync"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Counter turns plain loops into acc.loop ops:
//
//	for (i = 2; i < n; i += 3) body;
//
// becomes
//
//	count = 2 < n ? (n - 2 - 1) / 3 + 1 : 0;
//	acc.loop from(2) step(3) count(count) { body, with an i of its own }
//	i = 2 + 3 * count;
//
// If the counter may wrap round before it reaches the bound, a test chooses between that and the loop as it was.
type Counter struct {
	Scalars flow.Scalars
	Aliases *alias.Analysis
	// Assume is asked of each load in a bound that the body may change, and returns whether to take it as
	// fixed. It may be nil.
	Assume func(*ir.Load, alias.Relation) bool
}

// Count turns each wanted loop whose trip count is known on entry into an acc.loop that is auto and has no
// directive. The region's scalars must have been forwarded, and are forwarded again.
func (c Counter) Count(region *ir.Region, wanted func(*ir.For) bool) {
	changed := false
	ir.Expand(region, func(b *ir.Builder, loop *ir.For) ir.Value {
		if form := c.match(loop, wanted); form != nil {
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

// match returns nil unless a loop is wanted, and only its heading decides how often it runs.
func (c Counter) match(loop *ir.For, wanted func(*ir.For) bool) *countedForm {
	if !wanted(loop) || loop.BodyFirst || loop.AsWritten {
		return nil
	}
	form := matchHeading(loop, c.Scalars)
	if form == nil || flow.MayEndEarly(loop.Body) || flow.HasEntry(loop.Body) {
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

// count builds what takes the place of a loop.
func (c Counter) count(b *ir.Builder, original *ir.For, form *countedForm) {
	b.Append(original.Condition.Ops...)
	amount := flow.NewHoister(original.Step).Hoist(b, form.step)
	dimension, stride := form.dimension(b, amount, original.Condition.Result)
	isCounted := form.staysInRange(b, dimension, stride)
	var wrapping *ir.Region
	if !ir.IsInt(isCounted, 1) {
		wrapping = c.copyAsWritten(original)
	}
	b.If(isCounted, func() {
		loop := ir.Do(b, &ir.Loop{
			Source: ir.Source{At: b.At, End: b.At}, Mode: ir.Auto,
			Dimensions: []ir.Dimension{dimension}, Body: original.Body,
		})
		counter := loop.Body.AddParam(form.first.Type())
		c.Scalars.Localize(loop, form.counter, func(b *ir.Builder, local ir.Value) { b.Store(counter, local) })
		b.Store(b.CounterAt(dimension, dimension.Count), form.counter)
	}, func() { b.Append(wrapping.Ops...) })
}

// copyAsWritten returns a copy of a loop that no pass will count.
func (c Counter) copyAsWritten(loop *ir.For) *ir.Region {
	copies := map[ir.Value]ir.Value{}
	clone := flow.Alone(loop).Clone(copies)
	copies[loop].(*ir.For).AsWritten = true
	c.Scalars.AddCopies(copies)
	c.Aliases.Include(clone)
	return clone
}
