package passes

import (
	"slices"

	"accgo/internal/depend"
	"accgo/internal/flow"
	"accgo/internal/ir"
)

// splitLaunch lets a parallel construct that does not set num_gangs run as if it had one gang, with
// each gang loop a launch of its own. The standard allows that. It puts a barrier between the loops,
// which programs often need without knowing it.
func (p *parallelizer) splitLaunch() {
	at := slices.IndexFunc(p.body.Ops, func(o ir.Op) bool { _, ok := o.(*ir.Gangs); return ok })
	// The checker is there to show what a barrier would hide.
	if at < 0 || p.Sanitize || p.hasLabels {
		return
	}
	gangs := p.body.Ops[at].(*ir.Gangs)
	if !ir.IsInt(gangs.Counts[0], 0) || len(gangs.Privates) > 0 || callsGangRoutine(gangs.Body) {
		return
	}
	loops := slices.DeleteFunc(ir.All[*ir.Loop](gangs.Body), func(loop *ir.Loop) bool { return gangDimensionOf(loop) == 0 })
	if !slices.ContainsFunc(loops, func(loop *ir.Loop) bool { return p.needsGangs(gangs, loop) }) && !p.isOneLoop(gangs, loops) {
		p.body.Ops = slices.Replace(p.body.Ops, at, at+1, gangs.Body.Ops...)
	}
}

// isOneLoop reports whether all that the gangs do is share one sound loop, so that they need no barrier.
func (p *parallelizer) isOneLoop(gangs *ir.Gangs, loops []*ir.Loop) bool {
	return len(loops) == 1 && !slices.ContainsFunc(gangs.Body.Ops, func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Store:
			_, isLocal := flow.Root(o.Address).(*ir.Alloca)
			return !isLocal
		case *ir.Private, *ir.Describe:
			return false
		}
		return o != loops[0] && !ir.IsPure(o)
	}) && depend.Analyze(flow.Alone(loops[0]), depend.Options{Scalars: p.scalars, Uses: flow.UsesIn(p.body)}).Recurrence(loops[0]) == nil
}

// needsGangs reports whether a loop counts on variables that last as long as a gang, or on which gang runs what.
func (p *parallelizer) needsGangs(gangs *ir.Gangs, loop *ir.Loop) bool {
	own, uses := gangs.Body.Defined(), flow.UsesIn(gangs.Body)
	inside := flow.Alone(loop).Defined()
	for v := range own {
		_, isVariable := v.(*ir.Alloca)
		_, isPrivate := v.(*ir.Private)
		if !isVariable && !isPrivate || inside[v] || p.scalars[v] && isVariable || isPrivate && !enclosesLoop(v, uses, loop) {
			continue
		}
		if isPrivate || uses.Through(v).Escapes || flow.Alone(loop).Contains(func(o ir.Op) bool { return writesTo(o, v) }) {
			return true
		}
	}
	shareable, carried := p.classifyScalars(loop)
	return loop.Chunk != nil || loop.GangDimension > 1 ||
		slices.ContainsFunc(carried, func(c carriedScalar) bool { return own[c.scalar] }) ||
		p.NoImplicitReductions && slices.ContainsFunc(shareable, func(use scalarUse) bool { return use.reduction != "" })
}

// enclosesLoop reports whether a private copy belongs to a construct around a loop.
func enclosesLoop(private ir.Value, uses flow.Uses, loop *ir.Loop) bool {
	return slices.ContainsFunc(uses[private], func(user ir.Op) bool {
		owner, ok := user.(*ir.Loop)
		return ok && flow.PathTo(owner.Body, loop) != nil
	})
}

func writesTo(o ir.Op, variable ir.Value) bool {
	var address ir.Value
	switch o := o.(type) {
	case *ir.Store:
		address = o.Address
	case *ir.AtomicUpdate:
		address = o.Address
	case *ir.Copy:
		address = o.To
	case *ir.Fill:
		address = o.Address
	case *ir.Private:
		address = o.Var
	}
	return address != nil && flow.Origin(address) == variable
}
