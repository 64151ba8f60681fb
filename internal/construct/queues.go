package construct

import (
	"accgo/internal/abi"
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// commonClauses lowers if, default, async and wait.
func (l lowering) commonClauses() ir.Clauses {
	clauses := ir.Clauses{Source: l.source(), If: l.condition(directive.IfClause)}
	if ir.IsInt(clauses.If, 1) {
		clauses.If = nil
	}
	if clause := l.Find(directive.DefaultClause); clause != nil {
		clauses.Default = clause.Default
	}
	clauses.Async = l.perDevice(directive.AsyncClause, abi.AsyncSync, l.asyncQueue)
	if waits := l.All(directive.WaitClause); len(waits) == 1 && !l.Has(directive.DeviceTypeClause) {
		l.addWaits(&clauses.Queue, waits[0])
	} else {
		l.separateWaits(clauses.Async)
	}
	return clauses
}

func (l lowering) asyncQueue(clause *directive.Clause) ir.Value {
	queue := ir.Index(abi.AsyncNoValue)
	for _, argument := range clause.Arguments {
		l.front.Guard(func() { queue = l.integer(argument.Expression, clause) })
	}
	return queue
}

func (l lowering) addWaits(queue *ir.Queue, clause *directive.Clause) {
	queue.WaitAll = len(clause.Arguments) == 0
	for _, argument := range clause.Arguments {
		l.front.Guard(func() {
			value := l.integer(argument.Expression, clause)
			if argument.Keyword == directive.DevNum {
				queue.WaitDevice = value
			} else {
				queue.Waits = append(queue.Waits, value)
			}
		})
	}
}

// separateWaits is for several wait clauses, or waits for some devices only, which one ir.Queue cannot hold.
// Each becomes a wait directive just before this one, on the same queue.
func (l lowering) separateWaits(async ir.Value) {
	for _, v := range l.variants(everyKind) {
		for _, clause := range v.All(directive.WaitClause) {
			l.b.If(l.OnDevice(v.kinds), func() {
				wait := &ir.Executable{Clauses: ir.Clauses{Source: l.source(), Queue: ir.Queue{Async: async}}}
				wait.Directive = ir.Wait
				l.addWaits(&wait.Queue, clause)
				ir.Do(l.b, wait)
			}, nil)
		}
	}
}
