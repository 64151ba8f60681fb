package region

import (
	"slices"
	"sync"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// keepGangValues takes the implied gang level from each loop that leaves values in a gang's own variable:
//
//	double w[64];
//	#pragma acc loop vector
//	for (k = 0; k < 64; k++) w[k] = k;
//
// Were the gangs to share that loop, each would fill only a part of its w. So each runs all of it. If the loop has
// other effects too, which must happen once, the construct gets one gang. gangs is nil in a routine.
func keepGangValues(c *pass.Context, body *ir.Region, gangs *ir.Gangs) {
	g := &gangValues{Context: c, body: body, region: body, gangs: gangs}
	if gangs != nil {
		g.region = gangs.Body
	}
	g.loops = gangLoops(g.region)
	g.uses = sync.OnceValue(func() flow.Uses { return flow.UsesIn(g.region) })
	candidates := slices.DeleteFunc(slices.Clone(g.loops), func(loop *ir.Loop) bool {
		return !loop.GangIsImplied || g.isLast(loop) || len(g.ownVariables(loop)) == 0
	})
	if len(candidates) == 0 || gangs != nil && gangs.IsSingle() {
		return
	}
	aliases := c.AliasesIn(body)
	g.scalars = aliases.Scalars(body)
	g.nest = depend.Analyze(g.region, depend.Options{Notation: g.Module.Notation, Scalars: g.scalars, Aliases: aliases})
	for _, loop := range candidates {
		g.settle(loop)
	}
}

type gangValues struct {
	*pass.Context
	// region is what each gang runs of the body of a construct or routine.
	body, region *ir.Region
	gangs        *ir.Gangs
	loops        []*ir.Loop
	uses         func() flow.Uses
	scalars      flow.Scalars
	nest         *depend.Nest
}

func (g *gangValues) isLast(loop *ir.Loop) bool {
	return g.region.Ops[len(g.region.Ops)-1] == ir.Op(loop)
}

// ownVariables returns the variables from outside a loop, of which each gang has its own. A reduction's copy is
// not among them, since the gangs' parts of that come together.
func (g *gangValues) ownVariables(loop *ir.Loop) (variables []ir.Value) {
	own := g.region.Defined()
	for _, private := range flow.PrivatesOf(g.gangsOp()) {
		own[private] = true
	}
	for _, v := range slices.Concat(flow.WithPrivates(loop).Free(), g.pointerTargets(loop)) {
		variable := flow.Root(v)
		if private, ok := flow.Origin(v).(*ir.Private); ok && private.IsSectionOfPointer() {
			variable = private
		}
		if flow.IsLocal(variable) && own[variable] && !ir.IsReduction(variable) && !slices.Contains(variables, variable) {
			variables = append(variables, variable)
		}
	}
	return variables
}

// pointerTargets returns the variables that are alive around a loop, and that it may reach without naming them.
func (g *gangValues) pointerTargets(loop *ir.Loop) (targets []ir.Value) {
	privates := flow.PrivatesOf(g.gangsOp())
	for _, step := range flow.PathTo(g.region, loop) {
		if around := step.Region.Ops[step.Index]; around != loop {
			privates = append(privates, flow.PrivatesOf(around)...)
		}
		for _, o := range step.Region.Ops {
			if ir.Is[*ir.Alloca](o) && g.uses().Through(o).Escapes {
				targets = append(targets, o)
			}
		}
	}
	for _, private := range privates {
		if private.IsSectionOfPointer() || g.uses().Through(private).Escapes {
			targets = append(targets, private)
		}
	}
	return targets
}

func (g *gangValues) gangsOp() ir.Op {
	if g.gangs == nil {
		return nil
	}
	return g.gangs
}

// leftValue is what a loop leaves in a variable for the code after it.
type leftValue struct {
	// isWhole says that every iteration has a part in it, and accumulates that they add to what was there.
	isWhole, accumulates bool
	isReadByGangLoop     bool
}

func (g *gangValues) leftIn(loop *ir.Loop, variable ir.Value) (left leftValue, isWanted bool) {
	others := slices.DeleteFunc(slices.Clone(g.loops), func(other *ir.Loop) bool { return other == loop })
	private, _ := variable.(*ir.Private)
	if g.scalars[variable] && (private == nil || !private.IsSectionOfPointer()) {
		own := flow.WithPrivates(loop)
		_, written := g.scalars.Touched(own)
		left.accumulates, _ = flow.FirstUse(own.Ops, variable)
		left.isWhole, left.isReadByGangLoop = left.accumulates, slices.ContainsFunc(others, func(other *ir.Loop) bool { return g.usesValueOf(other, variable) })
		return left, slices.Contains(written, variable) && flow.IsLiveAfter(g.body, loop, variable)
	}
	usage := g.nest.Usage(loop, variable)
	if slices.ContainsFunc(flow.PrivatesOf(loop), func(p *ir.Private) bool { return ir.IsReduction(p) && flow.Root(p.Var) == variable }) {
		usage = depend.Usage{Reads: true, Writes: true, ReadsFirst: true}
	}
	left.isWhole, left.accumulates = usage.Fills || usage.ReadsFirst, usage.ReadsFirst
	left.isReadByGangLoop = slices.ContainsFunc(others, func(other *ir.Loop) bool { return g.nest.Usage(other, variable).ReadsFirst })
	isReadAgain := usage.ReadsFirst && mayRunAgain(g.region, loop, variable)
	return left, usage.Writes && (left.isReadByGangLoop || isReadAgain || g.nest.IsReadOutside(g.loops, variable))
}

// usesValueOf looks for the load that forwarding has put before a loop, as well as for those in it.
func (g *gangValues) usesValueOf(loop *ir.Loop, scalar ir.Value) bool {
	var dependsOnScalar func(v ir.Value) bool
	seen := map[ir.Value]bool{}
	dependsOnScalar = func(v ir.Value) bool {
		o, isOp := v.(ir.Op)
		if v == scalar || !isOp || seen[v] {
			return v == scalar
		}
		seen[v] = true
		return slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return dependsOnScalar(*place) })
	}
	return slices.ContainsFunc(flow.Alone(loop).Free(), dependsOnScalar)
}

func (g *gangValues) settle(loop *ir.Loop) {
	variables := g.ownVariables(loop)
	var name string
	isWhole, arePartialResults := false, true
	for _, variable := range variables {
		if left, isWanted := g.leftIn(loop, variable); isWanted {
			name, isWhole = nameOf(variable), isWhole || left.isWhole
			arePartialResults = arePartialResults && left.accumulates && !left.isReadByGangLoop
		}
	}
	addsUp := g.addsUpGangs()
	switch {
	case name == "" || addsUp && arePartialResults:
	case !addsUp && !g.hasSharedEffects(loop, variables):
		loop.Level &^= ir.Gang
		g.Remark(loop.Pos(), source.LoopTopic, "each gang runs all of this loop, since it leaves values in the gang's own '"+name+"'")
	case !isWhole:
	case g.gangs != nil:
		useOneGang(g.gangs)
		g.Remark(loop.Pos(), source.LoopTopic, "the region has one gang, since this loop leaves values in the gang's own '"+name+"', and has other effects")
	default:
		g.Warnf(loop.Pos(), "acc-lost-value", "the gangs share this loop, so each has only its own part of '%s' after it; "+
			"give that a loop of its own, or write 'gang' if this is meant", name)
	}
}

func (g *gangValues) hasSharedEffects(loop *ir.Loop, own []ir.Value) bool {
	whole := flow.WithPrivates(loop)
	inside := whole.Defined()
	_, written := g.scalars.Touched(whole)
	for _, private := range flow.PrivatesOf(loop) {
		if ir.IsReduction(private) {
			written = append(written, flow.Root(private.Var))
		}
	}
	isShared := func(variable ir.Value) bool { return !inside[variable] && !slices.Contains(own, variable) }
	return slices.ContainsFunc(written, isShared) || g.nest.WritesBeyond(loop, slices.Concat(own, loop.Privates))
}

// addsUpGangs reports whether each gang, outside the loops that they share, adds something to a common total.
func (g *gangValues) addsUpGangs() (found bool) {
	g.region.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.AtomicUpdate, *ir.Critical:
			found = true
		case *ir.Store:
			root := flow.Origin(o.Address)
			found = found || ir.IsReduction(root) && slices.Contains(flow.PrivatesOf(g.gangsOp()), root.(*ir.Private))
		}
		return loops.GangDimensionOf(o) == 0
	})
	return found
}

func useOneGang(gangs *ir.Gangs) { gangs.Counts = [3]ir.Value{ir.Index(1), ir.Index(1), ir.Index(1)} }
