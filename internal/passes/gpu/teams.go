package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// RunInTeams makes code for each thread out of code for a block or a warp. It partitions the loops that are left,
// gives the single-threaded sections between them to the team's first thread, and adds the barriers that keep the
// team's accesses in order.
//
//	a[0] = 0                            if (thread == 0) a[0] = 0
//	acc.loop vector count(n) {    =>    accgo.gpu.barrier
//	  b[i] = a[i] }                     for (i = thread; i < n; i += threads) b[i] = a[i]
func RunInTeams(c *pass.Context) {
	eachCode(c, func(g *code) {
		if g.scope.Team == ir.OneThread {
			return
		}
		body := g.scope.Body
		t := &teamRewriter{code: g, classes: newClassifier(body), lastValues: map[*ir.Loop]*lastValues{}}
		t.trackLastValues()
		t.rewrite(body, g.scope.Team, effects{})
	})
}

type teamRewriter struct {
	*code
	classes *classifier
	// lastValues has an entry for each loop that assigns a live-out scalar.
	lastValues map[*ir.Loop]*lastValues
}

// teamRegion is a region while it is rewritten.
type teamRegion struct {
	*teamRewriter
	team ir.Team
	// pending is the accesses since the last barrier.
	pending effects
}

// rewrite rebuilds a region for a team, given the accesses since the last barrier. It returns those at its end.
func (t *teamRewriter) rewrite(region *ir.Region, team ir.Team, pending effects) effects {
	if region == nil || team == ir.OneThread {
		return pending
	}
	r := &teamRegion{teamRewriter: t, team: team, pending: pending}
	visitor := sectionVisitor{
		classOf: t.classes.of, isScalar: func(v ir.Value) bool { return t.classes.scalars[v] }, uses: t.classes.uses,
		section: r.runInFirstThread, other: r.runInAllThreads,
	}
	visitor.rebuild(region)
	return r.pending
}

// order builds a barrier if the next accesses need one.
func (r *teamRegion) order(b *ir.Builder, next effects) {
	if r.pending.conflictsWith(next) {
		r.barrier(b, r.team)
		r.pending = effects{}
	}
	r.pending = r.pending.union(next)
}

// noteExchange records that the team has exchanged values. A block does that between barriers, and a warp does not.
func (r *teamRegion) noteExchange() {
	if r.team == ir.OneBlock {
		r.pending = effects{}
	}
}

func (r *teamRegion) runInFirstThread(b *ir.Builder, s *section) {
	r.order(b, anyEffects)
	b.Append(s.declarations...)
	received := r.inFirstThread(b, r.team, func() []ir.Value {
		b.Append(s.body.Ops...)
		return s.liveOuts(b)
	})
	s.receive(b, received)
	if len(received) > 0 {
		r.noteExchange()
	}
}

func (r *teamRegion) runInAllThreads(b *ir.Builder, o ir.Op, class opClass) {
	if class == boundary && !isCollective(o) {
		r.rewriteControl(o)
		b.Append(o)
		return
	}
	r.order(b, r.classes.effectsOf(o))
	if loop, ok := o.(*ir.Loop); ok {
		r.spread(b, loop)
		return
	}
	if isTeamCall(o) {
		r.scope.Synchronizes = true
		r.scope.UsesScratch = r.scope.UsesScratch || r.team == ir.OneBlock
	}
	b.Append(o)
}

// rewriteControl goes into an op of control flow, which the whole team follows.
func (r *teamRegion) rewriteControl(o ir.Op) {
	switch o := o.(type) {
	case *ir.Label, *ir.Case:
		r.pending = anyEffects
	case *ir.If:
		r.pending = r.rewrite(o.Then, r.team, r.pending).union(r.rewrite(o.Else, r.team, r.pending))
	default:
		// Any part of a loop or switch may follow any other.
		r.pending = r.pending.union(r.classes.effectsOf(o))
		if ir.Has[*ir.Label](flow.Alone(o)) {
			r.pending = anyEffects
		}
		for _, inner := range o.Regions() {
			r.rewrite(inner, r.team, r.pending)
		}
	}
}

// spread partitions a loop over the team, and then makes the threads' copies of each scalar equal again.
func (r *teamRegion) spread(b *ir.Builder, loop *ir.Loop) {
	member := r.team.Inside(loop)
	r.rewrite(loop.Body, member, r.classes.effectsOf(loop))
	if loop.IsOncePerMember {
		b.Append(loop.Body.Ops...)
		return
	}
	var position ir.Value
	last := r.lastValues[loop]
	if last != nil {
		last.reset(b, r.team)
		position = last.position
	}
	partials := usedPartials(loop)
	lane, lanes := placeIn(b, r.team, member)
	r.partitionLoop(b, loop, lane, lanes, position)
	for _, partial := range partials {
		b.Store(r.reduce(b, r.team, member, partial.Operator, b.Load(partial.Variable)), partial.Variable)
	}
	if last != nil {
		r.shareLastValues(b, last, r.team, member)
	}
	if len(partials) > 0 || last != nil {
		r.noteExchange()
	}
}

// usedPartials returns the partial results that a loop's body mentions, in the order in which it does.
func usedPartials(loop *ir.Loop) (used []ir.Partial) {
	for _, v := range loop.Body.Free() {
		if i := partialIndex(loop, v); i >= 0 {
			used = append(used, loop.Partials[i])
		}
	}
	return used
}

func partialIndex(loop *ir.Loop, v ir.Value) int {
	return slices.IndexFunc(loop.Partials, func(partial ir.Partial) bool { return partial.Variable == v })
}
