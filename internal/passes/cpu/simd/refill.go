package simd

import (
	"slices"

	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
	"accgo/internal/passes/cpu/simd/prepared"
)

// Where chance decides how long an inner loop runs, most lanes would wait for the longest. Instead, a lane that leaves
// the loop ends its iteration and starts the next one that no lane has taken, while the others go on.
//
//	for (i = 0; i < n; i++) {          for (;;) {
//	  before;                            if (!inLoop) {
//	  while (test)               =>        if (hasStarted) after;
//	    step;                              i = ticket(); if (i < 0) break;
//	  after;                               before; hasStarted = true; inLoop = test;
//	}                                    }
//	                                     if (inLoop) { step; inLoop = test; }
//	                                   }

// ticket gives each active lane the number of an iteration that has not run, or -1 if there is none.
type ticket struct{ ir.LaneNumbers }

// refill describes the loop that has taken the place of a body.
type refill struct {
	loop *ir.For
	// trips is the guess for the inner loop that it runs.
	trips float64
}

// withRefill returns the plan in which lanes do not wait for each other, or nil.
func (p *Plan) withRefill(loop prepared.Loop) (refilled *Plan) {
	inner := p.loopToRefill()
	if inner == nil {
		return nil
	}
	c, copies := p.code.clone()
	early, _ := p.splitInvariants()
	for i, o := range early {
		early[i] = copies[o].(ir.Op)
	}
	c.Body.Remove(early...)
	r := &refiller{code: c, inner: copies[inner].(*ir.For), inLoop: c.NewVariable(ir.Bool)}
	c.refill = &refill{loop: r.build(loop.Dimensions[p.Dimension], p.Dimension), trips: tripsOf(inner)}
	c.Body.Ops = append(early, c.refill.loop)
	c.Initialize()
	canonical.Attempt(func() { refilled = newPlan(loop, c, c.RemoveDeadCode(), p.Dimension, p.machine) })
	if refilled != nil {
		refilled.compareWith((&pricer{Plan: p, lanes: 1}).region(p.Body), refilled.vectorCost(false))
	}
	return refilled
}

// loopToRefill returns the one divergent loop that no other is around, if the order of iterations cannot be seen.
func (p *Plan) loopToRefill() *ir.For {
	var found []*ir.For
	var search func(r *ir.Region)
	search = func(r *ir.Region) {
		for _, o := range r.Ops {
			if branch, isBranch := o.(*ir.If); isBranch {
				search(branch.Then)
			} else if prepared.IsTrueLoop(o) && p.divergent[o.(*ir.For)] {
				found = append(found, o.(*ir.For))
			}
		}
	}
	search(p.Body)
	storesToOnePlace := slices.ContainsFunc(ir.All[*ir.Store](p.Body), func(store *ir.Store) bool {
		return !p.IsVariable(store.Address) && p.accessOf(store.Address) == single
	})
	count, isKnown := p.tripCount()
	isShort := isKnown && count < 4*p.Lanes
	if len(found) != 1 || canonical.HasJump[*ir.Continue](found[0].Body) || storesToOnePlace || isShort {
		return nil
	}
	return found[0]
}

type refiller struct {
	*code
	inner  *ir.For
	inLoop ir.Value
}

// build takes the region's ops apart, and returns the loop that runs them.
func (r *refiller) build(d ir.Dimension, dimension int) *ir.For {
	b := ir.NewBuilder(r.inner.Pos())
	hasStarted := r.NewVariable(ir.Bool)
	before, after := r.split(r.Body.Ops)
	canonical.When(b, b.Not(b.Load(r.inLoop)), func() {
		canonical.When(b, b.Load(hasStarted), func() { b.Append(after...) })
		number := ir.Emit(b, ir.Long, &ticket{})
		canonical.When(b, b.Compare(ir.Less, number, ir.Index(0)), func() { ir.Do(b, &ir.Break{}) })
		b.Store(ir.Truth(true), hasStarted)
		r.Body.Result = b.CounterAt(d, number)
		b.Append(before...)
	})
	canonical.When(b, b.Load(r.inLoop), func() { r.step(b) })
	b.Region.Replace(map[ir.Value]ir.Value{r.Body.Params[dimension]: r.Body.Result})
	r.Body.Result = nil
	r.CarryValues(b.Region)
	always := &ir.Region{Result: ir.Truth(true)}
	return ir.Do(ir.NewBuilder(b.At), &ir.For{BodyFirst: true, Condition: always, Body: b.Region, Step: &ir.Region{}})
}

// split returns what runs before the inner loop's first iteration, and what runs after its last.
func (r *refiller) split(ops []ir.Op) (before, after []ir.Op) {
	isInner := func(o ir.Op) bool { return o == ir.Op(r.inner) }
	i := slices.IndexFunc(ops, func(o ir.Op) bool {
		branch, isBranch := o.(*ir.If)
		return isInner(o) || isBranch && branch.Then.Contains(isInner)
	})
	start, end := ir.NewBuilder(ops[i].Pos()), ir.NewBuilder(ops[i].Pos())
	switch branch, isBranch := ops[i].(*ir.If); {
	case isBranch:
		branch.Then.Ops, after = r.split(branch.Then.Ops)
		start.Append(branch)
		canonical.When(end, branch.Condition, func() { end.Append(after...) })
	case r.inner.BodyFirst:
		start.Store(ir.Truth(true), r.inLoop)
	default:
		start.Store(start.Inline(r.inner.Condition), r.inLoop)
	}
	return slices.Concat(ops[:i], start.Region.Ops), slices.Concat(end.Region.Ops, ops[i+1:])
}

// step builds one iteration of the inner loop. A break in it leaves inLoop false.
func (r *refiller) step(b *ir.Builder) {
	b.Store(ir.Truth(false), r.inLoop)
	iteration := b.Block(func() {
		b.Append(slices.Concat(r.inner.Body.Ops, r.inner.Step.Ops, r.inner.Condition.Ops)...)
		b.Store(r.inner.Condition.Result, r.inLoop)
	})
	if canonical.HasJump[*ir.Break](iteration) {
		canonical.BreakableBlock(b, iteration)
	} else {
		b.Append(iteration.Ops...)
	}
}

// takeTickets numbers the active lanes from the next iteration on.
func (e *emitter) takeTickets() ir.Value {
	t := ir.Size
	if e.Lanes <= 32 {
		t = ir.Unsigned
	}
	active, one := e.bitsOf(e.activeLanes()), e.splatNumber(t, 1)
	lower := e.Binary(ir.Sub, e.Binary(ir.ShiftLeft, one, e.laneNumbers(t)), one)
	rank := e.Intrinsic("ctpop", e.Binary(ir.And, e.Splat(e.Convert(active, t), e.Lanes), lower))
	next := e.Load(e.next)
	numbers := e.advanceLanes(next, e.Convert(rank, ir.Long))
	e.Store(e.Smaller(e.Binary(ir.Add, next, e.Convert(e.Intrinsic("ctpop", active), ir.Long)), e.end), e.next)
	return e.Select(e.Compare(ir.Less, numbers, e.Splat(e.end, e.Lanes)), numbers, e.splatNumber(ir.Long, -1))
}
