package region

import (
	"maps"
	"slices"
	"sync"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// splitLaunch lets a parallel construct that does not set num_gangs run as if it had one gang, with
// each gang loop a launch of its own. The standard allows that. It puts a barrier between the loops,
// which programs often need without knowing it.
func (p *parallelizer) splitLaunch() {
	at := slices.IndexFunc(p.body.Ops, func(o ir.Op) bool { _, ok := o.(*ir.Gangs); return ok })
	if at < 0 {
		if p.kind == ir.NoDirective {
			keepGangValues(p.Context, p.body, nil)
		}
		return
	}
	gangs := p.body.Ops[at].(*ir.Gangs)
	loops := gangLoops(gangs.Body)
	// The checker is there to show what a barrier would hide.
	if p.Sanitize || p.hasLabels || p.isOneLoop(gangs, loops) {
		keepGangValues(p.Context, p.body, gangs)
		return
	}
	scratch := p.scratchOfGangs(gangs, loops)
	if !ir.IsInt(gangs.Counts[0], 0) || len(gangs.Privates) > 0 || callsGangRoutine(gangs.Body) ||
		slices.ContainsFunc(loops, func(loop *ir.Loop) bool { return p.needsGangs(gangs, loop, scratch) }) {
		keepGangValues(p.Context, p.body, gangs)
		if loops := gangLoops(gangs.Body); len(loops) > 1 || len(loops) == 1 && !slices.Contains(gangs.Body.Ops, ir.Op(loops[0])) {
			p.Remark(gangs.Pos(), source.RegionTopic, "the gangs do not wait for each other between loops; use one construct for each loop if they must")
		}
		return
	}
	for _, loop := range loops {
		p.localizeScratch(loop, scratch)
	}
	p.body.Ops = slices.Replace(p.body.Ops, at, at+1, gangs.Body.Ops...)
}

func gangLoops(region *ir.Region) []*ir.Loop {
	return slices.DeleteFunc(ir.All[*ir.Loop](region), func(loop *ir.Loop) bool { return loops.GangDimensionOf(loop) == 0 })
}

// scratchOfGangs returns the variables of each gang that only its loops use, beyond giving a scalar its first value.
func (p *parallelizer) scratchOfGangs(gangs *ir.Gangs, loops []*ir.Loop) (scratch []ir.Value) {
	inLoops, uses := map[ir.Value]bool{}, flow.UsesIn(gangs.Body)
	for _, loop := range loops {
		maps.Copy(inLoops, loop.Body.Defined())
	}
	analysis := sync.OnceValue(func() *depend.Nest { return p.analyze(gangs.Body, nil) })
	for _, variable := range ir.All[*ir.Alloca](gangs.Body) {
		if !inLoops[variable] && variable.Bytes == nil && !slices.ContainsFunc(uses[variable], func(user ir.Op) bool {
			store, isStore := user.(*ir.Store)
			return !inLoops[user] && !(isStore && store.Address == variable)
		}) && !p.passesBetweenLoops(gangs, variable, loops, analysis) {
			scratch = append(scratch, variable)
		}
	}
	return scratch
}

// passesBetweenLoops reports whether a loop may read what another, or an earlier run of itself, left in a variable.
func (p *parallelizer) passesBetweenLoops(gangs *ir.Gangs, variable ir.Value, shared []*ir.Loop, nest func() *depend.Nest) bool {
	if p.scalars[variable] || len(shared) == 1 && !mayRunAgain(gangs.Body, shared[0], variable) {
		return false
	}
	var writers, readers []*ir.Loop
	for _, loop := range shared {
		usage := nest().Usage(loop, variable)
		if usage.Writes {
			writers = append(writers, loop)
		}
		if usage.ReadsFirst {
			readers = append(readers, loop)
		}
	}
	if len(writers) == 1 && slices.Equal(writers, readers) {
		return mayRunAgain(gangs.Body, writers[0], variable)
	}
	return len(writers) > 0 && len(readers) > 0
}

// mayRunAgain reports whether a loop in a region may run more than once in the life of a variable.
func mayRunAgain(region *ir.Region, loop *ir.Loop, variable ir.Value) bool {
	for _, step := range slices.Backward(flow.PathTo(region, loop)) {
		around := step.Region.Ops[step.Index]
		isOwner := slices.ContainsFunc(flow.PrivatesOf(around), func(p *ir.Private) bool { return ir.Value(p) == variable })
		if around != loop && !isOwner && loops.IsLoop(around) {
			return true
		}
		if isOwner || slices.ContainsFunc(step.Region.Ops, func(o ir.Op) bool { return ir.Value(o) == variable }) {
			break
		}
	}
	return ir.Has[*ir.Label](region)
}

// localizeScratch treats each iteration as a gang of its own.
func (p *parallelizer) localizeScratch(loop *ir.Loop, scratch []ir.Value) {
	_, carried := p.classifyScalars(loop)
	for _, variable := range scratch {
		isScalar := p.scalars[variable]
		if len(flow.UsesIn(loop.Body)[variable]) == 0 || isScalar && !slices.ContainsFunc(carried, func(c carriedScalar) bool { return c.scalar == variable }) {
			continue
		}
		local := p.scalars.Localize(loop, variable, func(b *ir.Builder, local ir.Value) {
			if variable.Type().Elem.IsScalar() {
				b.Copy(local, variable)
			}
		})
		p.scalars[local] = isScalar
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
	}) && !p.carriesHostScalar(loops[0]) && p.analyze(flow.Alone(loops[0]), nil).Recurrence(loops[0], true) == nil
}

func (p *parallelizer) carriesHostScalar(loop *ir.Loop) bool {
	shareable, carried := p.classifyScalars(loop)
	for _, use := range shareable {
		if use.order > flow.RoundsByOrder {
			carried = append(carried, carriedScalar{use.scalar, true})
		}
	}
	return slices.ContainsFunc(carried, func(c carriedScalar) bool {
		_, isOfHost := c.scalar.(*ir.DevicePointer)
		return isOfHost && c.isRead
	})
}

// needsGangs reports whether a loop counts on variables that last as long as a gang, or on which gang runs what.
func (p *parallelizer) needsGangs(gangs *ir.Gangs, loop *ir.Loop, scratch []ir.Value) bool {
	own, uses := gangs.Body.Defined(), flow.UsesIn(gangs.Body)
	for _, variable := range scratch {
		delete(own, variable)
	}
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
	address := flow.Written(o)
	if private, ok := o.(*ir.Private); ok {
		address = private.Var
	}
	return address != nil && flow.Origin(address) == variable
}
