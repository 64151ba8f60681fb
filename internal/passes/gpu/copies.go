package gpu

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// ExpandCopies turns private copies and reductions into variables, and adds the code that combines the gangs'
// results. Loops that are not spread over lanes become ordinary ones, so each acc.loop that is left needs its team.
//
//	%p = acc.reduction varPtr(%sum)              %p = cir.alloca; *%p = 0
//	acc.loop vector reduction(%p) { ... }   =>   acc.loop vector { ... } {partials = ["add %p"]}
//	                                             *%sum += *%p
func ExpandCopies(c *pass.Context) {
	eachCode(c, func(g *code) {
		if g.launch != nil {
			g.expandKernelCopies()
			return
		}
		isExclusive := func(operand ir.Operand) bool { return pass.IsOwnStorage(operand, nil) }
		g.expandCopies(g.scope.Body, g.scope.Team, isExclusive)
	})
	// Only the operands of launches are left, and nothing uses them now.
	for k := range constructs(c) {
		ir.Expand(k.function.Body, func(*ir.Builder, *ir.Private) ir.Value { return nil })
	}
}

// exclusivity reports whether no other team updates the original of a reduction.
type exclusivity func(ir.Operand) bool

func (e exclusivity) including(private *ir.Private) exclusivity {
	return func(operand ir.Operand) bool { return operand.Var == ir.Value(private) || e(operand) }
}

// definedWithin returns the values that a construct defines, including its private copies.
func definedWithin(body *ir.Region, privates []ir.Value) map[ir.Value]bool {
	defined := body.Defined()
	for _, private := range privates {
		defined[private] = true
	}
	return defined
}

// expandKernelCopies expands the copies of a kernel's loops, and puts those of its gangs around them.
func (g *code) expandKernelCopies() {
	l, gangs, body := g.launch, g.launch.gangs, g.scope.Body
	own := definedWithin(body, gangs.Privates)
	g.checkExtentsOnHost()
	g.expandCopies(body, g.scope.Team, func(operand ir.Operand) bool {
		return gangs.IsSingle() || pass.IsOwnStorage(operand, own)
	})

	r := newGangCopies(g)
	copies := map[ir.Value]ir.Value{}
	for _, private := range flow.PrivatesOf(gangs) {
		g.CheckExtents(l.host, private, gangs.Source)
		copies[private] = r.add(private)
	}
	gangs.Privates = nil
	r.combineBlockResults()
	body.Replace(copies)
	r.surround(body)
	// The recipes may have brought in more of the host's scalars.
	passHostScalars(l.host, gangs, body)
	body.RemoveUnused()
}

// checkExtentsOnHost tests the sections of the outermost loops before the launch where it can. The message is then
// the same on every device.
func (g *code) checkExtentsOnHost() {
	l := g.launch
	for _, o := range g.scope.Body.Ops {
		private, ok := o.(*ir.Private)
		if !ok || len(private.Bounds) == 0 {
			continue
		}
		hoister := l.newHoister()
		if !hoister.Can(private.Bounds...) {
			continue
		}
		early := *private
		early.Bounds = nil
		for _, bounds := range private.Bounds {
			early.Bounds = append(early.Bounds, hoister.Hoist(l.host, bounds))
		}
		g.CheckExtents(l.host, &early, l.gangs.Source)
	}
}

// expandCopies expands the loops of a region that a team runs.
func (g *code) expandCopies(region *ir.Region, team ir.Team, isExclusive exclusivity) {
	if region == nil {
		return
	}
	copies := map[ir.Value]ir.Value{}
	ops := region.Ops
	region.Ops = nil
	b := &ir.Builder{Region: region}
	for _, o := range ops {
		b.At = o.Pos()
		switch o := o.(type) {
		case *ir.Private:
		case *ir.Loop:
			if o.Level&laneLevels != 0 {
				g.expandSpreadLoop(b, o, team, isExclusive, copies)
			} else {
				g.expandSerialLoop(b, o, team, isExclusive, copies)
			}
		default:
			for _, inner := range o.Regions() {
				g.expandCopies(inner, team, isExclusive)
			}
			b.Append(o)
		}
	}
	region.Replace(copies)
}

// expandSerialLoop expands a loop whose iterations a team runs in order, with one set of copies. It adds those
// to copies.
func (g *code) expandSerialLoop(
	b *ir.Builder, loop *ir.Loop, team ir.Team, isExclusive exclusivity, copies map[ir.Value]ir.Value,
) {
	var end steps
	inside := isExclusive
	for _, private := range flow.PrivatesOf(loop) {
		g.CheckExtents(b, private, loop.Source)
		switch {
		case !ir.IsReduction(private):
			copies[private] = privateCopy(b, private, loop.Body, &end)
		case isExclusive(private.Operand):
			copies[private] = serialCopy(b, private, loop.Body, &end)
			inside = inside.including(private)
		default:
			copies[private] = reductionCopy(b, private, false, &end)
		}
	}
	g.expandCopies(loop.Body, team, inside)
	end.buildAtExits(loop.Body)
	g.partitionLoop(b, loop, ir.Index(0), ir.Index(1), nil)
	end.build(b)
}

// expandSpreadLoop expands the copies of a loop over threads or warps, and adds them to copies. Their recipes are
// all plain, as lacksLaneCopies has seen to.
func (g *code) expandSpreadLoop(
	b *ir.Builder, loop *ir.Loop, team ir.Team, isExclusive exclusivity, copies map[ir.Value]ir.Value,
) {
	inheritReductions(loop)
	inside := exclusiveToIteration(loop)
	perIteration := ir.NewBuilder(b.At)
	var end steps
	for _, private := range flow.PrivatesOf(loop) {
		g.CheckExtents(b, private, loop.Source)
		switch {
		case !ir.IsReduction(private):
			copies[private] = privateCopy(perIteration, private, loop.Body, &end)
		case private.IsScalar():
			partial := reductionCopy(b, private, isExclusive(private.Operand), &end)
			loop.Partials = append(loop.Partials, ir.Partial{Variable: partial, Operator: private.Recipe.Operator})
			copies[private] = partial
		default:
			slot := g.memberCopies(b, team, loop, private, isExclusive(private.Operand), &end)
			copies[private] = perIteration.Load(slot)
		}
	}
	g.expandCopies(loop.Body, team.Inside(loop), inside)
	loop.Body.Prepend(perIteration.Region.Ops...)
	loop.Privates = nil
	end.buildAtExits(loop.Body)
	b.Append(loop)
	end.build(b)
}

// exclusiveToIteration tells what one iteration of a spread loop has to itself. That includes the outer scalars
// that it uses directly, since each thread has a copy of those.
func exclusiveToIteration(loop *ir.Loop) exclusivity {
	own, uses := definedWithin(loop.Body, loop.Privates), flow.UsesIn(loop.Body)
	return func(operand ir.Operand) bool {
		if pass.IsOwnStorage(operand, own) {
			return true
		}
		v := operand.Var
		isLocalScalar := flow.IsLocal(v) && len(operand.Bounds) == 0 && uses.IsPlainScalar(v)
		return isLocalScalar && slices.ContainsFunc(uses[v], func(user ir.Op) bool { return !ir.IsReduction(user) })
	}
}

// inheritReductions gives a spread loop a reduction of each outer scalar that is in one already, or that only the
// reductions of inner loops update.
func inheritReductions(loop *ir.Loop) {
	uses := flow.UsesIn(loop.Body)
	partials := map[ir.Value]ir.Value{}
	for _, v := range loop.Body.Free() {
		model := reductionOf(v, uses)
		if model == nil || !model.IsScalar() || slices.Contains(loop.Privates, v) || !uses.Through(v).Writes {
			continue
		}
		// The op goes in no region, since it is about to be expanded.
		private := &ir.Private{Operand: ir.Operand{Var: v, Name: model.Name}, Recipe: model.Recipe}
		partials[v] = ir.Emit(ir.NewBuilder(loop.Pos()), v.Type(), private)
		loop.Privates = append(loop.Privates, private)
	}
	loop.Body.Replace(partials)
}

// reductionOf returns v if it is a reduction's copy. If all its uses are reductions by one recipe, it returns the
// first of those. Otherwise it returns nil.
func reductionOf(v ir.Value, uses flow.Uses) *ir.Private {
	if ir.IsReduction(v) {
		return v.(*ir.Private)
	}
	users := uses[v]
	if len(users) == 0 || !ir.IsReduction(users[0]) {
		return nil
	}
	first := users[0].(*ir.Private)
	for _, user := range users {
		if other, ok := user.(*ir.Private); !ok || other.Recipe != first.Recipe {
			return nil
		}
	}
	return first
}
