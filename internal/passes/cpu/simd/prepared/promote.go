package prepared

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// promoteMemory gives a variable to each place in memory that every iteration of an inner loop updates, and loads
// before the loop what every iteration only reads. It reports whether there was any such place.
//
//	for (k = 0; k < n; k++)             if (0 < n) {
//	  c[i] += a[k] * b[i];        =>      t = c[i]; %b = b[i];
//	                                      for (k = 0; k < n; k++) t += a[k] * %b;
//	                                      c[i] = t;
//	                                    }
func (c *Code) promoteMemory() (changed bool) {
	ir.Expand(c.Body, func(b *ir.Builder, loop *ir.For) ir.Value {
		p := c.newPromoter(loop)
		if loop.BodyFirst || slices.ContainsFunc(loop.Condition.Ops, func(o ir.Op) bool { return !ir.IsPure(o) }) {
			b.Append(loop)
			return nil
		}
		updates, constants := p.places()
		recurrences := p.recurrences()
		if len(updates)+len(constants)+len(recurrences) == 0 {
			b.Append(loop)
			return nil
		}
		changed = true
		canonical.When(b, b.Inline(loop.Condition), func() { p.rebuild(b, updates, constants, recurrences) })
		return nil
	})
	return changed
}

type promoter struct {
	*Code
	loop    *ir.For
	hoister *flow.Hoister
	// leading is the ops that each iteration is sure to run.
	leading       []ir.Op
	read, written []Reference
}

func (c *Code) newPromoter(loop *ir.For) *promoter {
	whole := flow.Alone(loop)
	p := &promoter{Code: c, loop: loop, hoister: flow.NewHoister(whole), leading: loop.Body.Ops}
	if i := slices.IndexFunc(p.leading, canonical.MayJump); i >= 0 {
		p.leading = p.leading[:i]
	}
	whole.Walk(func(o ir.Op) bool {
		if r, ok := c.ReferenceOf(o); ok && is[*ir.Load](o) {
			p.read = append(p.read, r)
		} else if ok {
			p.written = append(p.written, r)
		}
		return true
	})
	assigned := c.Variables.AssignedIn(whole)
	p.hoister.AllWouldRun = true
	p.hoister.MayLoad = func(load *ir.Load) bool {
		r, isMemory := c.ReferenceOf(load)
		if !isMemory {
			return !slices.Contains(assigned, load.Address)
		}
		mayChange := slices.Contains(p.written, r) || p.meetsOther(r, p.written)
		return slices.Contains(p.leading, ir.Op(load)) && !mayChange
	}
	return p
}

func (p *promoter) meetsOther(r Reference, others []Reference) bool {
	return slices.ContainsFunc(others, func(other Reference) bool { return other != r && p.MayOverlap(r, other) })
}

func (p *promoter) isOverwritten(r Reference) bool {
	return slices.ContainsFunc(p.written, func(other Reference) bool {
		return other != r && p.MayOverwrite(r, other)
	})
}

func (p *promoter) canPromote(r Reference) bool {
	return slices.Contains(p.read, r) && !p.isOverwritten(r) && p.hoister.Can(r.Address)
}

// places returns the memory that can have a variable, and the loads that can be made before the loop.
func (p *promoter) places() (updates []Reference, constants []ir.Op) {
	for _, o := range p.leading {
		switch r, isMemory := p.ReferenceOf(o); {
		case !isMemory:
		case is[*ir.Load](o) && p.hoister.Can(o):
			constants = append(constants, o)
		case is[*ir.Store](o) && !slices.Contains(updates, r) && p.canPromote(r):
			updates = append(updates, r)
		}
	}
	return updates, constants
}

// rebuild appends the loop, which is known to run, with the loads before it and the stores after it.
func (p *promoter) rebuild(b *ir.Builder, updates []Reference, constants []ir.Op, recurrences []recurrence) {
	after := ir.NewBuilder(b.At)
	for _, update := range updates {
		p.promote(update, b, after)
	}
	early := map[ir.Value]ir.Value{}
	for _, load := range constants {
		early[load] = p.hoister.Hoist(b, load)
	}
	flow.Alone(p.loop).Replace(early)
	for _, r := range recurrences {
		p.carry(r, b)
	}
	b.Append(p.loop)
	b.Append(after.Region.Ops...)
}

// promote leaves the stores in the loop if another load there may be of the same place.
func (p *promoter) promote(r Reference, before, after *ir.Builder) {
	t := r.Address.Type().Elem.Unqualified()
	keepsStores := p.meetsOther(r, p.read)
	address := p.hoister.Hoist(before, r.Address)
	variable := p.NewVariable(t)
	before.Store(ir.Emit(before, t, &ir.Load{Address: address, Access: r.Access}), variable)
	flow.Alone(p.loop).Rewrite(func(b *ir.Builder, o ir.Op) ir.Value {
		if touched, _ := p.ReferenceOf(o); touched != r {
			b.Append(o)
			return nil
		}
		store, isStore := o.(*ir.Store)
		if !isStore {
			return b.Load(variable)
		}
		b.Store(store.Value, variable)
		if keepsStores {
			b.Append(store)
		}
		return nil
	})
	if !keepsStores {
		ir.Do(after, &ir.Store{Value: after.Load(variable), Address: address, Access: r.Access})
	}
}
