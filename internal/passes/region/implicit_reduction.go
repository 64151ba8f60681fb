package region

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/recipe"
)

// ImpliedReductions finds the host's scalars that the gang loops of a parallel construct only
// update. The standard makes them firstprivate, which loses the result; nvc reduces them.
func ImpliedReductions(c *pass.Context) {
	for k := range c.Constructs() {
		if k.Construct() != ir.Parallel || c.NoImplicitReductions {
			continue
		}
		uses := flow.UsesIn(k.Body)
		for _, v := range k.Body.Free() {
			host, ok := v.(*ir.HostVariable)
			if ok && host.Variable.Type.IsReal() && uses.Through(v).Writes && !slices.ContainsFunc(flow.PrivatesOf(k.Compute), func(p *ir.Private) bool { return p.Var == v }) {
				reduceInGangLoops(c, k, host, uses)
			}
		}
	}
}

func reduceInGangLoops(c *pass.Context, k pass.Construct, v *ir.HostVariable, uses flow.Uses) {
	match := flow.MatchReduction(k.Body, uses, v)
	if match == nil || k.DefaultClause() == ir.DefaultNone && len(k.Visible(v)) == 0 {
		return
	}
	var loops []*ir.Loop
	inLoops := 0
	for _, loop := range outermostLoops(k.Body) {
		own := len(flow.UsesIn(loop.Body)[v])
		if own > 0 && loop.GangDimension <= 1 {
			loops, inLoops = append(loops, loop), inLoops+own
		}
	}
	if inLoops < len(uses[v]) {
		return
	}
	order := orderOf(c, match)
	isAuto := func(loop *ir.Loop) bool { return loop.Mode == ir.Auto }
	aliases := c.AliasesIn(k.Body)
	isReached := aliases.Reaches(aliases.Effects(k.Body), v, true) != alias.Apart
	for _, loop := range ir.All[*ir.Loop](k.Body) {
		loop.NeedsProof = loop.NeedsProof || isReached && len(flow.UsesIn(loop.Body)[v]) > 0
	}
	if isReached || order > flow.RoundsByOrder || order == flow.RoundsByOrder && slices.ContainsFunc(loops, isAuto) {
		// The result goes to the host, and the parallelizer finds a way to keep it.
		k.OrderedResults = append(k.OrderedResults, v.Variable)
		c.Warnf(loops[0].Pos(), "acc-implicit-reduction",
			"'%s' gets its serial result, which other compilers may not give, and which can cost speed; add 'reduction(%s:%[1]s)'",
			v.Variable.Name, match.Operator)
		return
	}
	for _, loop := range loops {
		warnOfReduction(c, loop, addReduction(c, k.Body, loop, v, match.SerialOperator()))
	}
}

// orderOf tells how much the order of a reduction's updates matters under the options.
func orderOf(c *pass.Context, match *flow.Reduction) flow.Order {
	if c.Module.IsFastMath {
		return flow.AnyOrder
	}
	return match.Order()
}

func addReduction(c *pass.Context, body *ir.Region, loop *ir.Loop, scalar ir.Value, operator ir.Operator) *ir.Private {
	private := &ir.Private{
		Operand: ir.Operand{Var: scalar, Name: nameOf(scalar), Implicit: true},
		Recipe:  recipe.For(c.Module, ir.ReductionRecipe, operator, scalar.Type().Elem, 0),
	}
	path := flow.PathTo(body, loop)
	path[len(path)-1].Region.InsertBefore(loop, func(b *ir.Builder) { ir.Emit(b, scalar.Type(), private) })
	loop.Body.Replace(map[ir.Value]ir.Value{scalar: private})
	loop.Privates = append(loop.Privates, private)
	return private
}

func nameOf(scalar ir.Value) string {
	if private, ok := scalar.(*ir.Private); ok {
		return private.Name
	}
	if variable := flow.VariableAt(scalar); variable != nil {
		return variable.Name
	}
	return "flag"
}

func warnOfReduction(c *pass.Context, loop *ir.Loop, private *ir.Private) {
	c.Warnf(loop.Pos(), "acc-implicit-reduction", "'%s' is treated as a reduction, which other compilers may not do; add 'reduction(%s:%[1]s)'", private.Name, flow.AsInClause(private.Recipe.Operator))
}

// warnOfLostValue tells of a firstprivate scalar that the region sets, and that is read next.
func warnOfLostValue(c *pass.Context, k pass.Construct, v *ir.HostVariable, uses flow.Uses) {
	read := k.LaterUses[v.Variable].NextRead
	write := slices.IndexFunc(uses[v], func(user ir.Op) bool {
		switch o := user.(type) {
		case *ir.Store:
			return o.Address == v
		case *ir.AtomicUpdate:
			return true
		case *ir.Private:
			return o.Recipe.Kind == ir.ReductionRecipe && !o.IsSectionOfPointer()
		}
		return false
	})
	if read == 0 || write < 0 {
		return
	}
	name := v.Variable.Name
	c.Warnf(uses[v][write].Pos(), "acc-lost-value", "the value given to '%s' here is lost when the region ends, since it is firstprivate; add 'copy(%[1]s)' or a reduction, or else 'firstprivate(%[1]s)'", name)
	c.Notef(read, "'%s' is read here, and has the value from before the region", name)
}
