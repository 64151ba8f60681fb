package region

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/recipe"
)

// ImpliedReductions finds the host's scalars that the gang loops of a parallel construct only update. The standard
// makes them firstprivate, which loses the result; nvc reduces them.
//
//	#pragma acc parallel loop
//	for (i...) sum += a[i];
//
// becomes
//
//	#pragma acc parallel loop reduction(+:sum)
func ImpliedReductions(c *pass.Context) {
	for k := range c.Constructs() {
		if k.Construct() != ir.Parallel {
			continue
		}
		coverOutermostLoops(c, k)
		if c.NoImplicitReductions {
			continue
		}
		uses := flow.UsesIn(k.Body)
		for _, v := range hostVariablesOf(k) {
			if v.Variable.Type.IsReal() && uses.Through(v).Writes && !hasCopyOf(k.Compute, v) {
				reduceInGangLoops(c, k, v, uses)
			}
		}
	}
}

// coverOutermostLoops repeats a construct's reduction of an array or a struct on each outermost loop whose lanes
// would otherwise share their gang's copy. The checker takes any loop with no level for such a one.
func coverOutermostLoops(c *pass.Context, k pass.Construct) {
	for _, total := range flow.PrivatesOf(k.Compute) {
		if !ir.IsReduction(total) || total.IsScalar() {
			continue
		}
		for _, loop := range outermostLoops(k.Body) {
			hasLanes := loop.Level&^ir.Gang != 0 || c.Sanitize && loop.GangIsImplied
			writes := func(o ir.Op) bool { return writesTo(o, total) && !ir.Is[*ir.AtomicUpdate](o) }
			if !hasLanes || loop.GangDimension > 1 || hasCopyOf(loop, total) || !loop.Body.Contains(writes) {
				continue
			}
			if !startsFromIdentity(k, loop, total) && !onlyUpdates(loop, total) {
				continue
			}
			partial := &ir.Private{Operand: total.Operand, Recipe: total.Recipe}
			partial.Var, partial.Bounds, partial.Implicit = total, slices.Clone(total.Bounds), true
			flow.RegionOf(k.Body, loop).InsertBefore(loop, func(b *ir.Builder) { ir.Emit(b, total.Type(), partial) })
			loop.Body.Replace(map[ir.Value]ir.Value{total: partial})
			loop.Privates = append(loop.Privates, partial)
		}
	}
}

// startsFromIdentity reports whether a loop is all that ever uses a gang's copy, so that a fresh copy is the same.
func startsFromIdentity(k pass.Construct, loop *ir.Loop, total ir.Value) bool {
	runsOnce := slices.Contains(k.Body.Ops, ir.Op(loop)) && len(ir.All[*ir.Goto](k.Body)) == 0
	return runsOnce && len(flow.UsesIn(loop.Body)[total]) == len(flow.UsesIn(k.Body)[total])
}

// onlyUpdates reports whether a loop uses a reduction's elements only as in h[i] += x, with the reduction's operator.
func onlyUpdates(loop *ir.Loop, total *ir.Private) bool {
	uses := flow.UsesIn(loop.Body)
	var isUpdated func(address ir.Value) bool
	isUpdated = func(address ir.Value) bool {
		if address.Type().Elem.IsReal() && uses.IsPlainScalar(address) {
			match := flow.MatchReduction(loop.Body, uses, address)
			return match != nil && flow.AsInClause(match.Operator) == flow.AsInClause(total.Recipe.Operator)
		}
		return !slices.ContainsFunc(uses[address], func(user ir.Op) bool {
			return flow.Base(user) != address || !isUpdated(user)
		})
	}
	return isUpdated(total)
}

func reduceInGangLoops(c *pass.Context, k pass.Construct, v *ir.HostVariable, uses flow.Uses) {
	match := flow.MatchReduction(k.Body, uses, v)
	if match == nil || k.DefaultClause() == ir.DefaultNone && len(k.Visible(v)) == 0 {
		return
	}
	updaters := loopsWithAllUses(k.Body, v, uses)
	if updaters == nil {
		return
	}
	aliases := c.AliasesIn(k.Body)
	isReachedByPointer := aliases.Reaches(aliases.Effects(k.Body), v, true) != alias.Apart
	if isReachedByPointer {
		for _, loop := range ir.All[*ir.Loop](k.Body) {
			loop.NeedsProof = loop.NeedsProof || len(flow.UsesIn(loop.Body)[v]) > 0
		}
	}
	if isReachedByPointer || mustKeepOrder(orderOf(c, match), updaters) {
		// The result goes to the host, and the parallelizer finds a way to keep it.
		k.OrderedResults = append(k.OrderedResults, v.Variable)
		c.Warnf(updaters[0].Pos(), "acc-implicit-reduction",
			"'%s' gets its serial result, which other compilers may not give, and which can cost speed; "+
				"add 'reduction(%s:%[1]s)'", v.Variable.Name, match.Operator)
		return
	}
	for _, loop := range updaters {
		warnOfReduction(c, loop, addReduction(c, k.Body, loop, v, match.SerialOperator()))
	}
}

// loopsWithAllUses returns the gang loops that use a scalar, or nil if it is used outside them too.
func loopsWithAllUses(body *ir.Region, scalar ir.Value, uses flow.Uses) (users []*ir.Loop) {
	usesLeft := len(uses[scalar])
	for _, loop := range outermostLoops(body) {
		own := len(flow.UsesIn(loop.Body)[scalar])
		if own > 0 && loop.GangDimension <= 1 {
			users = append(users, loop)
			usesLeft -= own
		}
	}
	if usesLeft > 0 {
		return nil
	}
	return users
}

// outermostLoops returns the loops whose iterations gangs may share.
func outermostLoops(region *ir.Region) (found []*ir.Loop) {
	region.Walk(func(o ir.Op) bool {
		loop, ok := o.(*ir.Loop)
		if ok && (loop.Mode == ir.Auto || loop.Level&ir.Gang != 0) {
			found = append(found, loop)
			return loop.GangDimension > 1
		}
		return true
	})
	return found
}

// mustKeepOrder reports whether the loops' directives give no leave to reorder a scalar's updates.
func mustKeepOrder(order flow.Order, updaters []*ir.Loop) bool {
	isAuto := func(loop *ir.Loop) bool { return loop.Mode == ir.Auto }
	return order > flow.RoundsByOrder || order == flow.RoundsByOrder && slices.ContainsFunc(updaters, isAuto)
}

// orderOf tells how much the order of a reduction's updates matters under the options.
func orderOf(c *pass.Context, match *flow.Reduction) flow.Order {
	if c.Module.IsFastMath {
		return flow.AnyOrder
	}
	return match.Order()
}

// addReduction gives a reduction of a scalar to a loop, which is somewhere in body.
func addReduction(c *pass.Context, body *ir.Region, loop *ir.Loop, scalar ir.Value, operator ir.Operator) *ir.Private {
	private := &ir.Private{
		Operand: ir.Operand{Var: scalar, Name: nameOf(scalar), Implicit: true},
		Recipe:  recipe.For(c.Module, ir.ReductionRecipe, operator, scalar.Type().Elem, 0),
	}
	flow.RegionOf(body, loop).InsertBefore(loop, func(b *ir.Builder) { ir.Emit(b, scalar.Type(), private) })
	loop.Body.Replace(map[ir.Value]ir.Value{scalar: private})
	loop.Privates = append(loop.Privates, private)
	return private
}

func warnOfReduction(c *pass.Context, loop *ir.Loop, private *ir.Private) {
	c.Warnf(loop.Pos(), "acc-implicit-reduction",
		"'%s' is treated as a reduction, which other compilers may not do; add 'reduction(%s:%[1]s)'",
		private.Name, flow.AsInClause(private.Recipe.Operator))
}
