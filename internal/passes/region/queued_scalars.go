package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// A queued construct sends its scalars back when its queue gets there, which may be after the host has gone on.

// findQueuedResults finds the scalars that some queued construct of the file may send back without a data clause.
func findQueuedResults(c *pass.Context) map[*ir.Variable]bool {
	results := map[*ir.Variable]bool{}
	for k := range c.Constructs() {
		if k.Async == nil {
			continue
		}
		for _, entry := range k.Entries() {
			if entry.Clause == ir.ReductionCopy {
				results[flow.VariableAt(flow.Root(entry.Var))] = true
			}
		}
		d := newClauseChooser(c, k, nil)
		for _, v := range hostVariablesOf(k) {
			if v.Variable.Type.IsScalar() && d.maySendBack(v) {
				results[v.Variable] = true
			}
		}
	}
	return results
}

func (d *clauseChooser) maySendBack(v *ir.HostVariable) bool {
	if d.k.Construct() == ir.Kernels {
		return d.uses.Through(v).Writes && !d.isScratch(v)
	}
	isReduction := func(user ir.Op) bool { return ir.IsReduction(user) }
	return slices.ContainsFunc(d.uses[v], isReduction) || slices.Contains(d.k.OrderedResults, v.Variable)
}

// awaitsQueue reports whether a queued construct only reads a scalar that another may have yet to send back.
func (d *clauseChooser) awaitsQueue(v *ir.HostVariable) bool {
	return d.k.Async != nil && d.queuedResults[v.Variable] && !v.Variable.IsInDataClause && !d.uses.Through(v).Writes
}

// waitForValues has the host wait before it reads a firstprivate scalar that a queue may have yet to send back.
// The runtime would wait only once it had been given the old value.
func (d *clauseChooser) waitForValues() {
	if d.SeparateKinds() == 0 {
		return
	}
	var isAnyPending, isAnyQueuedResult bool
	for _, private := range flow.PrivatesOf(d.k.Compute) {
		variable := flow.HostVariableAt(private.Var)
		if variable == nil || !private.IsScalar() || private.Recipe.Kind != ir.FirstprivateRecipe {
			continue
		}
		isAnyPending = isAnyPending || !d.isOnlyOnHost(variable)
		if d.queuedResults[variable] && !variable.IsInDataClause && private.Implicit {
			isAnyQueuedResult = isAnyQueuedResult || d.isLiveIn(private.Var.(*ir.HostVariable))
		}
	}
	clause := d.k.Queue
	clause.Async, clause.Waits = nil, slices.Clone(clause.Waits)
	hasWaitClause := clause.WaitAll || len(clause.Waits) > 0
	if hasWaitClause && (isAnyQueuedResult || isAnyPending && d.k.Async == nil) {
		d.wait(d.b, clause)
	}
	if isAnyQueuedResult && d.k.Async != nil {
		d.wait(d.b, ir.Queue{Waits: []ir.Value{d.k.Async}})
	}
}

// wait builds a wait directive for the host.
func (d *clauseChooser) wait(b *ir.Builder, queues ir.Queue) {
	wait := &ir.Executable{Clauses: ir.Clauses{Source: d.k.Source, Queue: queues}}
	wait.Directive = ir.Wait
	ir.Do(b, wait)
}

// waitForCounters ends a queued kernels construct with a wait, if it sends back a counter that the host may reuse.
// That would otherwise land in the middle of the host's next loop.
func (d *clauseChooser) waitForCounters() {
	if d.k.Async == nil || d.k.Construct() != ir.Kernels {
		return
	}
	i := slices.IndexFunc(d.added, d.isReusedCounter)
	if i < 0 {
		return
	}
	d.wait(&ir.Builder{Region: d.k.Host, At: d.k.At}, ir.Queue{Waits: []ir.Value{d.k.Async}})
	d.Remark(d.k.At, source.DataTopic, "the host waits for this region, since it may use the counter '"+
		d.added[i].Name+"' again; declare that in its loop")
}

func (d *clauseChooser) isReusedCounter(entry *ir.DataEntry) bool {
	variable := flow.HostVariableAt(entry.Var)
	isSentBack := entry.Clause == ir.CopyClause && variable != nil && !variable.IsInDataClause
	if !isSentBack || !d.k.LaterUses[variable].MayBeReused {
		return false
	}
	steps := func(o ir.Op) bool { return writesTo(o, entry.Var) }
	return slices.ContainsFunc(ir.All[*ir.For](d.k.Body), func(loop *ir.For) bool { return loop.Step.Contains(steps) })
}
