package gpu

import (
	"maps"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// traffic is the accesses to memory that a team's threads have in common.
type traffic struct{ reads, writes bool }

var anyTraffic = traffic{true, true}

func (t traffic) and(other traffic) traffic {
	return traffic{t.reads || other.reads, t.writes || other.writes}
}

// teamwork classifies the ops of a body that a team runs.
type teamwork struct {
	*gpuCode
	body *ir.Region
	uses flow.Uses
	// scalars is the variables of which every thread has its own copy.
	scalars map[ir.Value]bool
	// stamps gives, for a scalar that a partitioned loop writes, the last position in which the thread did.
	stamps    map[*ir.Loop][]stamp
	positions map[*ir.Loop]ir.Value
}

type stamp struct{ scalar, position ir.Value }

func (g *gpuCode) newTeamwork(body *ir.Region) *teamwork {
	w := &teamwork{gpuCode: g, body: body, uses: flow.UsesIn(body), scalars: map[ir.Value]bool{}, stamps: map[*ir.Loop][]stamp{}, positions: map[*ir.Loop]ir.Value{}}
	for _, variable := range ir.All[*ir.Alloca](body) {
		w.scalars[variable] = w.uses.IsPlainScalar(variable)
	}
	for _, operators := range g.operators {
		for partial := range operators {
			w.scalars[partial] = true
		}
	}
	return w
}

func (m *gpuMapper) needsTeam(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Loop:
		return true
	case *ir.Call:
		callee, _ := o.Callee.(*ir.Function)
		return m.teamOf[callee] != oneThread
	}
	return false
}

func (w *teamwork) standingOf(o ir.Op) standing {
	switch {
	case flow.Alone(o).Contains(w.needsTeam) || breaksStructure(o, w.body):
		return dividing
	case w.trafficOf(o).writes:
		return confined
	}
	return anywhere
}

// trafficOf takes for a write whatever must not happen once for each thread.
func (w *teamwork) trafficOf(o ir.Op) (t traffic) {
	inside := flow.Alone(o).Defined()
	isCommon := func(address ir.Value) bool {
		root := flow.Root(address)
		_, isVariable := root.(*ir.Alloca)
		return !w.scalars[root] && !(isVariable && inside[root])
	}
	flow.Alone(o).Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Load:
			t = t.and(traffic{reads: isCommon(o.Address) && !o.ReadOnly, writes: isCommon(o.Address) && !ir.IsPure(o)})
		case *ir.Store:
			t.writes = t.writes || isCommon(o.Address)
		case *ir.Fill:
			t.writes = t.writes || isCommon(o.Address)
		case *ir.Copy:
			t = t.and(traffic{isCommon(o.From), isCommon(o.To)})
		case *ir.AtomicUpdate, *ir.Critical:
			t = anyTraffic
		case *ir.Call:
			if !flow.IsPureCall(o) {
				t = anyTraffic
			}
		}
		return true
	})
	return t
}

// runInTeams partitions the loops that are left in a body, confines the effects between them to the first
// thread of their team, and adds the barriers that keep the team's accesses in order.
func (g *gpuCode) runInTeams(body *ir.Region) {
	if g.team == oneThread {
		return
	}
	w := g.newTeamwork(body)
	for _, loop := range ir.All[*ir.Loop](body) {
		if !g.perMember[loop] {
			w.addStamps(loop)
		}
	}
	w.region(body, g.team, traffic{})
}

// addStamps prepares to give the whole team the last value that a loop stores in a scalar, where that is read later.
func (w *teamwork) addStamps(loop *ir.Loop) {
	isElsewhere := func(other *ir.Loop) bool { return !slices.Contains(ir.All[*ir.Loop](other.Body), loop) }
	written := flow.UsesIn(loop.Body)
	for _, scalar := range loop.Body.Free() {
		_, isPartial := w.operators[loop][scalar]
		if !w.scalars[scalar] || isPartial || !written.Through(scalar).Writes || !w.isStamp(scalar) && !readsEarlierValue(w.body, scalar, true, isElsewhere) {
			continue
		}
		if w.positions[loop] == nil {
			w.positions[loop] = w.top.Temporary(ir.Long)
			w.scalars[w.positions[loop]] = true
		}
		position := w.top.Temporary(ir.Long)
		w.scalars[position], w.stamps[loop] = true, append(w.stamps[loop], stamp{scalar, position})
		// The loop's end reads both.
		w.uses[position], w.uses[scalar] = []ir.Op{loop}, append(w.uses[scalar], loop)
		ir.Expand(loop.Body, func(b *ir.Builder, store *ir.Store) ir.Value {
			if b.Append(store); store.Address == scalar {
				b.Store(b.Load(w.positions[loop]), position)
			}
			return nil
		})
	}
}

func (w *teamwork) isStamp(v ir.Value) bool {
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(w.stamps))...), func(s stamp) bool { return s.position == v })
}

// region rebuilds a region for a team, given the traffic since the last barrier, and returns that at its end.
func (w *teamwork) region(region *ir.Region, t team, pending traffic) traffic {
	if region == nil || t == oneThread {
		return pending
	}
	ops := region.Ops
	b := &ir.Builder{Region: &ir.Region{}}
	await := func(next traffic) {
		if pending.writes && next.reads || next.writes && pending != (traffic{}) {
			w.barrier(b, t)
			pending = traffic{}
		}
		pending = pending.and(next)
	}
	eachStretch(ops, w.standingOf, func(first, end int) {
		b.At = ops[first].Pos()
		await(anyTraffic)
		h := newHandover(ops, first, end, region.Result, func(v ir.Value) bool { return w.scalars[v] }, w.uses)
		b.Append(h.variables...)
		received := w.fromFirstThread(b, t, func() []ir.Value {
			b.Append(h.body.Ops...)
			return h.outputs(b)
		})
		if region.Result = h.accept(b, received); t == oneBlock && len(received) > 0 {
			pending = traffic{}
		}
	}, func(o ir.Op, s standing) {
		b.At = o.Pos()
		if s == dividing && !w.needsTeam(o) {
			pending = w.control(o, t, pending)
			b.Append(o)
			return
		}
		await(w.trafficOf(o))
		if loop, ok := o.(*ir.Loop); !ok {
			w.synchronizes, w.usesScratch = w.synchronizes || s == dividing, w.usesScratch || s == dividing && t == oneBlock
			b.Append(o)
		} else if w.spread(b, loop, t) && t == oneBlock {
			pending = traffic{}
		}
	})
	region.Ops = b.Region.Ops
	return pending
}

// control goes into an op that the whole team follows.
func (w *teamwork) control(o ir.Op, t team, pending traffic) traffic {
	switch o := o.(type) {
	case *ir.Label, *ir.Case:
		return anyTraffic
	case *ir.If:
		return w.region(o.Then, t, pending).and(w.region(o.Else, t, pending))
	}
	// Any part of a loop or switch may follow any other.
	pending = pending.and(w.trafficOf(o))
	if ir.Has[*ir.Label](flow.Alone(o)) {
		pending = anyTraffic
	}
	for _, inner := range o.Regions() {
		w.region(inner, t, pending)
	}
	return pending
}

// spread partitions a loop over a team, and makes the team's scalars equal again. It reports whether there were any.
func (w *teamwork) spread(b *ir.Builder, loop *ir.Loop, t team) bool {
	inner := t.inside(loop)
	w.region(loop.Body, inner, w.trafficOf(loop))
	if w.perMember[loop] {
		b.Append(loop.Body.Ops...)
		return false
	}
	for _, s := range w.stamps[loop] {
		// If no iteration stores, the first thread's value holds.
		b.Store(b.Select(isFirstOf(b, t), ir.Index(-1), ir.Index(-2)), s.position)
	}
	free := loop.Body.Free()
	lane, lanes := memberOf(b, t, inner == oneWarp)
	w.partitionLoop(b, loop, lane, lanes, func(b *ir.Builder, position ir.Value) {
		if w.positions[loop] != nil {
			b.Store(position, w.positions[loop])
		}
	})
	partials := slices.DeleteFunc(free, func(v ir.Value) bool { return w.operators[loop][v] == "" })
	for _, partial := range partials {
		b.Store(w.reduce(b, t, inner, w.operators[loop][partial], b.Load(partial)), partial)
	}
	for _, s := range w.stamps[loop] {
		own := b.Load(s.position)
		isLatest := b.Compare(ir.Equal, own, w.reduce(b, t, inner, ir.Max, own))
		b.Store(inWords(b, b.Load(s.scalar), func(word ir.Value) ir.Value {
			return w.reduce(b, t, inner, ir.Or, b.Select(isLatest, word, ir.Number(ir.Unsigned, 0)))
		}), s.scalar)
	}
	return len(partials)+len(w.stamps[loop]) > 0
}
