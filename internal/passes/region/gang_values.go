package region

import (
	"maps"
	"slices"
	"sync"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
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
// other effects too, which must happen once, or reads what other gangs write, the construct gets one gang. Wherever
// the serial result is not kept, there is a warning. gangs is nil in a routine.
func keepGangValues(c *pass.Context, body *ir.Region, gangs *ir.Gangs) {
	g := &gangValues{Context: c, body: body, region: body, gangs: gangs}
	if gangs != nil {
		g.region = gangs.Body
		g.privates = flow.PrivatesOf(gangs)
	}
	g.keepGangMemory()
	g.loops = gangLoops(g.region)
	g.uses = sync.OnceValue(func() flow.Uses { return flow.UsesIn(g.region) })
	candidates := slices.DeleteFunc(slices.Clone(g.loops), func(loop *ir.Loop) bool {
		wantsSerialResult := loop.GangIsImplied || loop.IsProved
		return !wantsSerialResult || g.isLast(loop) || len(g.ownVariables(loop)) == 0
	})
	if len(candidates) == 0 || gangs != nil && gangs.IsSingle() {
		return
	}
	aliases := c.AliasesIn(body)
	g.scalars = aliases.Scalars(body)
	g.usages = depend.AnalyzeUsages(g.region, depend.Options{Scalars: g.scalars, Aliases: aliases})
	for _, loop := range candidates {
		g.settle(loop)
	}
}

type gangValues struct {
	*pass.Context
	// region is what each gang runs of the body of a construct or routine.
	body, region *ir.Region
	gangs        *ir.Gangs
	// privates is the copies that the construct makes for each gang.
	privates []*ir.Private
	// loops is those that the gangs share.
	loops   []*ir.Loop
	scalars flow.Scalars
	// uses and usages are those of region.
	uses   func() flow.Uses
	usages *depend.Usages
}

// isLast reports whether a gang does nothing after a loop.
func (g *gangValues) isLast(loop *ir.Loop) bool {
	return g.region.Ops[len(g.region.Ops)-1] == ir.Op(loop)
}

// ownVariables returns the variables from outside a loop, of which each gang has its own. A reduction's copy is
// not among them, since the gangs' parts of that come together.
func (g *gangValues) ownVariables(loop *ir.Loop) (variables []ir.Value) {
	own := g.region.Defined()
	for _, private := range g.privates {
		own[private] = true
	}
	for _, v := range slices.Concat(flow.WithPrivates(loop).Free(), g.pointerTargets(loop)) {
		variable := flow.Root(v)
		if private, ok := flow.Origin(v).(*ir.Private); ok && private.IsSectionOfPointer() {
			variable = private
		}
		isOwn := flow.IsLocal(variable) && own[variable] && !ir.IsReduction(variable)
		if isOwn && !slices.Contains(variables, variable) {
			variables = append(variables, variable)
		}
	}
	return variables
}

// pointerTargets returns the variables that are alive around a loop, and that it may reach without naming them.
func (g *gangValues) pointerTargets(loop *ir.Loop) (targets []ir.Value) {
	privates := slices.Clone(g.privates)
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

// leftValue is what a loop leaves in a variable.
type leftValue struct {
	// isWanted says that the loop writes the variable, and that later code may read it.
	isWanted bool
	// accumulates says that the iterations add to what was there.
	accumulates bool
	// looksLikeScratch says that the loop sets it for its own use. It may then be wanted only because the analysis
	// cannot see that later code sets it first too, which is not worth the loss of all gangs but one.
	looksLikeScratch bool
	// isReadByGangLoop says that another loop which the gangs share reads it.
	isReadByGangLoop bool
}

func (g *gangValues) leftIn(loop *ir.Loop, variable ir.Value) leftValue {
	// What matters of a private section is its elements, and not the pointer to them.
	private, isPrivate := variable.(*ir.Private)
	if g.scalars[variable] && !(isPrivate && private.IsSectionOfPointer()) {
		return g.leftInScalar(loop, variable)
	}
	return g.leftInMemory(loop, variable)
}

func (g *gangValues) leftInScalar(loop *ir.Loop, scalar ir.Value) leftValue {
	whole := flow.WithPrivates(loop)
	_, written := g.scalars.Touched(whole)
	accumulates, _ := flow.FirstUse(whole.Ops, scalar)
	reads := func(other *ir.Loop) bool { return other != loop && usesValueOf(other, scalar) }
	return leftValue{
		isWanted:         slices.Contains(written, scalar) && g.isLiveAfter(loop, scalar),
		looksLikeScratch: !accumulates && g.isReadOnlyWhereSet(scalar),
		accumulates:      accumulates,
		isReadByGangLoop: slices.ContainsFunc(g.loops, reads),
	}
}

// isLiveAfter is for a scalar that ends with its gang, as a private copy does too.
func (g *gangValues) isLiveAfter(loop *ir.Loop, scalar ir.Value) bool {
	variables := &flow.Variables{}
	variables.Add(scalar)
	return flow.Live(g.body, variables, flow.Set{}).After[loop].Has(0)
}

// isReadOnlyWhereSet reports whether each read of a scalar is in a gang loop that also stores to it.
func (g *gangValues) isReadOnlyWhereSet(scalar ir.Value) bool {
	inSetters := map[ir.Value]bool{}
	for _, loop := range g.loops {
		if flow.UsesIn(loop.Body).Through(scalar).Writes {
			maps.Copy(inSetters, loop.Body.Defined())
		}
	}
	return !slices.ContainsFunc(g.uses()[scalar], func(user ir.Op) bool {
		return (ir.Is[*ir.Load](user) || ir.Is[*ir.Private](user)) && !inSetters[user]
	})
}

func (g *gangValues) leftInMemory(loop *ir.Loop, variable ir.Value) leftValue {
	usage := g.usages.Of(loop, variable)
	if slices.Contains(reducedBy(loop), variable) {
		usage = depend.Usage{Reads: true, Writes: true, ReadsFirst: true}
	}
	if !usage.Writes {
		return leftValue{}
	}
	reads := func(other *ir.Loop) bool { return other != loop && g.usages.Of(other, variable).ReadsFirst }
	isReadByGangLoop := slices.ContainsFunc(g.loops, reads)
	isReadByNextRun := usage.ReadsFirst && mayRunAgain(g.region, loop, variable)
	return leftValue{
		isWanted:         isReadByGangLoop || isReadByNextRun || g.usages.IsReadOutside(g.loops, variable),
		looksLikeScratch: usage.Reads && !usage.ReadsFirst && !usage.Fills,
		accumulates:      usage.ReadsFirst,
		isReadByGangLoop: isReadByGangLoop,
	}
}

// reducedBy returns the variables that a loop's reduction clauses name, in whole or in part.
func reducedBy(loop *ir.Loop) (variables []ir.Value) {
	for _, private := range flow.PrivatesOf(loop) {
		if ir.IsReduction(private) {
			variables = append(variables, flow.Root(private.Var))
		}
	}
	return variables
}

// usesValueOf reports whether a loop reads a scalar, or uses a value that was computed from it before the loop, as
// after forwarding.
func usesValueOf(loop *ir.Loop, scalar ir.Value) bool {
	seen := map[ir.Value]bool{}
	for pending := flow.Alone(loop).Free(); len(pending) > 0; pending = pending[1:] {
		v := pending[0]
		if v == scalar {
			return true
		}
		if o, isOp := v.(ir.Op); isOp && !seen[v] {
			seen[v] = true
			for _, operand := range o.Operands() {
				pending = append(pending, *operand)
			}
		}
	}
	return false
}

// settle decides what becomes of one loop.
func (g *gangValues) settle(loop *ir.Loop) {
	variables := g.ownVariables(loop)
	var name string
	isAllScratch, arePartialResults := true, true
	for _, variable := range variables {
		left := g.leftIn(loop, variable)
		if !left.isWanted {
			continue
		}
		if isAllScratch || !left.looksLikeScratch {
			name = nameOf(variable)
		}
		isAllScratch = isAllScratch && left.looksLikeScratch
		isPartial := left.accumulates && !left.isReadByGangLoop && g.isPartialResult(loop, variable)
		arePartialResults = arePartialResults && isPartial
	}
	if name == "" || arePartialResults {
		// Nothing is left, or the program means each gang to have its own part.
		return
	}
	reason := "leaves values in the gang's own '" + name + "'"
	obstacle, mayRace := g.obstacleToRepeating(loop, variables)
	switch {
	case obstacle == "":
		loop.Level &^= ir.Gang
		g.Remark(loop.Pos(), source.LoopTopic, "each gang runs all of this loop, since it "+reason)
		if mayRace {
			g.Warnf(loop.Pos(), "acc-lost-value",
				"each gang runs all of this loop to set its own '%s', so no other loop here may write what it reads; "+
					"declare the pointers 'restrict' if they never overlap, or else use one gang", name)
		}
	case isAllScratch:
		g.Warnf(loop.Pos(), "acc-lost-value",
			"the gangs share this loop, so each has the '%s' of its own iterations, which later code may read; "+
				"add 'private(%[1]s)' if it is scratch space, or write 'gang' if this is meant", name)
	case g.gangs != nil:
		useOneGang(g.gangs)
		g.Remark(loop.Pos(), source.LoopTopic, "the region has one gang, since this loop "+reason+", and "+obstacle)
	default:
		g.Warnf(loop.Pos(), "acc-lost-value",
			"the gangs share this loop, so each has only its own part of '%s' after it; "+
				"give that a loop of its own, or write 'gang' if this is meant", name)
	}
}

// obstacleToRepeating says why each gang cannot run all of a loop, or returns "". mayRace says that this rests on
// different pointers not overlapping, or on what unknown code does.
func (g *gangValues) obstacleToRepeating(loop *ir.Loop, own []ir.Value) (obstacle string, mayRace bool) {
	if g.updatesTotals() || g.hasSharedEffects(loop, own) {
		return "has other effects", false
	}
	relation := g.usages.RelateToGangLoops(loop, slices.Concat(own, loop.Privates))
	if relation == alias.SameRoot || g.readsScalarOfGangLoop(loop) {
		return "reads what other gangs write", false
	}
	return "", relation != alias.Apart
}

// readsScalarOfGangLoop reports whether a loop reads one of the host's scalars that another gang loop writes.
func (g *gangValues) readsScalarOfGangLoop(loop *ir.Loop) bool {
	read, _ := g.scalars.Touched(loop.Body)
	isRead := func(scalar ir.Value) bool { return isHostScalar(scalar) && slices.Contains(read, scalar) }
	return slices.ContainsFunc(g.loops, func(other *ir.Loop) bool {
		_, written := g.scalars.Touched(other.Body)
		return slices.ContainsFunc(written, isRead)
	})
}

// hasSharedEffects reports whether a loop may change anything but its own variables and those of its gang.
func (g *gangValues) hasSharedEffects(loop *ir.Loop, own []ir.Value) bool {
	whole := flow.WithPrivates(loop)
	inside := whole.Defined()
	_, written := g.scalars.Touched(whole)
	written = append(written, reducedBy(loop)...)
	isShared := func(variable ir.Value) bool { return !inside[variable] && !slices.Contains(own, variable) }
	return slices.ContainsFunc(written, isShared) || g.usages.WritesBeyond(loop, slices.Concat(own, loop.Privates))
}

func useOneGang(gangs *ir.Gangs) { gangs.Counts = ir.GangCounts(ir.Index(1)) }
