package construct

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// NestedCompute lowers a compute construct that device code meets. The thread that meets it runs it, as one gang of one
// lane. Its data is on the device already, so of its clauses only those for private copies do anything.
//
//	parallel private(t) { loop gang { ... } }   =>   acc.loop private(%t) { acc.loop { ... } attributes {seq} }
func (f *Function) NestedCompute(site Site, body func()) {
	l := f.at(site)
	f.front.Scratch(func() { l.dataEntries(structured) })
	outerCompute, outerLoops, wasNested := f.compute, f.loops, f.isNested
	defer func() { f.compute, f.loops, f.isNested = outerCompute, outerLoops, wasNested }()
	f.compute, f.loops, f.isNested = site.Directive, nil, true
	defer l.makeVisible()()

	privates := l.computePrivates()
	holder := &ir.Loop{Source: l.source(), Mode: ir.Seq, Privates: privates.ops()}
	holder.Directive = site.Kind.Construct()
	holder.Body = f.b.Block(func() { privates.hideOriginals(body) })
	if holder.Directive != ir.Kernels {
		l.copyAssignedScalars(holder)
	}
	l.resetPosition()
	ir.Do(f.b, holder)
}

// NestedData lowers a data construct that device code meets. Its data is on the device already, but its clauses still
// keep the constructs in it from taking copies of scalars.
func (f *Function) NestedData(site Site, body func()) {
	defer f.at(site).makeVisible()()
	body()
}

// copyAssignedScalars makes firstprivate the scalars that a nested construct assigns, as section 2.6.2 has it.
func (l lowering) copyAssignedScalars(holder *ir.Loop) {
	uses := flow.UsesIn(holder.Body)
	for _, v := range holder.Body.Free() {
		variable := flow.VariableAt(v)
		if variable == nil || !variable.Type.IsScalar() || !uses.Through(v).Writes {
			continue
		}
		isInClause := variable.Declared != ir.NoClause || l.isInVisibleClause(variable)
		if !isInClause && !slices.Contains(holder.Privates, v) && !isReduced(holder.Body, uses, v) {
			flow.Scalars{}.Localize(holder, v, func(b *ir.Builder, local ir.Value) { b.Copy(local, v) })
		}
	}
}

// isReduced reports whether a loop construct in a region reduces into a scalar, with a clause or without.
func isReduced(region *ir.Region, uses flow.Uses, scalar ir.Value) bool {
	updates := func(loop *ir.Loop) bool {
		inLoop := flow.UsesIn(loop.Body)
		return inLoop.Through(scalar).Writes && flow.MatchReduction(loop.Body, inLoop, scalar) != nil
	}
	isReduction := func(user ir.Op) bool { return ir.IsReduction(user) }
	return slices.ContainsFunc(uses[scalar], isReduction) || slices.ContainsFunc(ir.All[*ir.Loop](region), updates)
}

func (l lowering) isInVisibleClause(variable *ir.Variable) bool {
	names := func(v directive.Variable) bool { return v.Text == variable.Name }
	maps := func(clause *directive.Clause) bool {
		return clause.Name.Rule().Data != ir.NoClause && slices.ContainsFunc(clause.Variables, names)
	}
	hasClause := func(d *directive.Directive) bool { return slices.ContainsFunc(d.Clauses, maps) }
	return slices.ContainsFunc(l.visible, hasClause)
}
