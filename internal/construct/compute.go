package construct

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// Compute lowers a parallel, serial or kernels construct. body lowers its statement, which for a combined construct
// means calling Loop.
//
//	parallel num_gangs(n) reduction(+:s)   =>   %in = acc.copyin varPtr(%s)
//	                                            %r = acc.reduction varPtr(%s)
//	                                            acc.parallel dataOperands(%in) num_gangs({%n}) reduction(%r) { ... }
//	                                            acc.copyout accPtr(%in)
func (f *Function) Compute(site Site, body func()) *ir.Compute {
	l := f.at(site)
	compute := &ir.Compute{Clauses: l.commonClauses()}
	compute.Self = l.condition(directive.SelfClause)
	compute.NumGangs = l.numGangs()
	compute.NumWorkers = l.size(directive.NumWorkersClause, 0)
	compute.VectorLength = l.size(directive.VectorLengthClause, 0)
	defer func() { f.onHost = nil }()
	l.evaluateSubscripts()
	explicit := l.dataEntries(structured)
	compute.DataOperands = append(explicit, l.reductionCopies(explicit)...)

	f.compute = site.Directive
	defer func() { f.compute = nil }()
	defer l.makeVisible()()
	privates := l.computePrivates()
	compute.Privates = privates.ops()
	compute.Body = f.b.Block(func() { privates.hideOriginals(body) })
	ir.Do(f.b, compute)
	l.dataExits(compute.DataOperands)
	return compute
}

// computePrivates leaves out those of a combined construct that belong to its loop (section 2.11).
func (l lowering) computePrivates() privates {
	list := l.privates(directive.FirstprivateClause)
	if l.Kind.IsCombined() {
		return list
	}
	return append(list, l.privates(directive.PrivateClause, directive.ReductionClause)...)
}

// evaluateSubscripts has the host work out the sections of the private copies, once. A reduction's copy clause then
// agrees with it, also where the reduction belongs to the loop of a combined construct.
func (l lowering) evaluateSubscripts() {
	l.onHost = map[source.Pos]ir.Value{}
	l.eachItem(l.All(directive.PrivateClause, directive.ReductionClause), func(it item) {
		for _, step := range it.Steps {
			for _, expression := range []source.Range{step.Lower, step.Length} {
				if expression.Empty() {
					continue
				}
				// An error is not reported again.
				value := ir.Index(1)
				l.front.Guard(func() { value = l.integer(expression, it.clause) })
				l.onHost[expression.Start] = value
			}
		}
	})
}

// makeVisible adds the directive to those around what is lowered next, and returns what undoes that.
func (l lowering) makeVisible() (restore func()) {
	outer := l.visible
	l.visible = append(slices.Clip(outer), l.Directive)
	return func() { l.visible = outer }
}

// size lowers one dimension of num_gangs, num_workers or vector_length. It is 0 on a device without the clause.
func (l lowering) size(name directive.ClauseName, dimension int) ir.Value {
	return l.perDevice(name, 0, func(clause *directive.Clause) ir.Value {
		if dimension >= len(clause.Arguments) {
			return ir.Index(1)
		}
		return l.positive(clause.Arguments[dimension], clause)
	})
}

// numGangs lowers as many dimensions as any device has.
func (l lowering) numGangs() (counts []ir.Value) {
	dimensions := 0
	for _, clause := range l.All(directive.NumGangsClause) {
		dimensions = max(dimensions, len(clause.Arguments))
	}
	for dimension := range dimensions {
		if count := l.size(directive.NumGangsClause, dimension); count != nil {
			counts = append(counts, count)
		}
	}
	return counts
}

// reductionCopies lowers the copy that a reduction implies where no data clause names its variable.
func (l lowering) reductionCopies(explicit []ir.Value) (entries []ir.Value) {
	l.eachItem(l.All(directive.ReductionClause), func(it item) {
		o := l.operand(it, it.TrailingSubscripts())
		mapsIt := func(entry ir.Value) bool { return flow.Unreshaped(entry.(*ir.DataEntry).Var) == flow.Unreshaped(o.Var) }
		if !l.front.IsComplete(o.element) || slices.ContainsFunc(explicit, mapsIt) {
			return
		}
		o.Implicit = true
		entry := &ir.DataEntry{Operand: o.Operand, Clause: ir.ReductionCopy, Structured: true}
		entries = append(entries, ir.Emit(l.b, o.Var.Type(), entry))
	})
	return entries
}

func (f *Function) inKernels() bool {
	return f.compute != nil && f.compute.Kind.Construct() == ir.Kernels
}
