package check

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// NoteAsWritten keeps what the checker needs to know of the source, before other passes improve on it:
//
//	acc.parallel { acc.loop vector { ... } }
//
// becomes
//
//	acc.parallel { acc.loop vector { ... } attributes {asserted = "vector"} } attributes {results = ["last"]}
func NoteAsWritten(c *pass.Context) {
	if !c.Sanitize {
		return
	}
	for routine := range c.Routines() {
		noteAssertions(routine.Body)
	}
	for k := range c.Constructs() {
		if k.Construct() != ir.Serial {
			noteAssertions(k.Body)
		}
		noteResults(k)
	}
}

// noteAssertions marks the loops that are independent by the user's word, before analysis proves others so.
func noteAssertions(body *ir.Region) {
	for _, loop := range ir.All[*ir.Loop](body) {
		if loop.Mode == ir.Independent {
			loop.IsAsserted, loop.AssertedLevel = true, loop.Level
		}
	}
}

// noteResults fills in the construct's Results.
func noteResults(k pass.Construct) {
	uses := flow.UsesIn(k.Body)
	for _, v := range k.Body.Free() {
		host, ok := v.(*ir.HostVariable)
		if !ok {
			continue
		}
		isShared := k.Construct() == ir.Parallel && k.ClauseOf(host) != ir.NoClause
		if isShared || !uses.Through(host).Reads {
			k.Results = append(k.Results, host.Variable)
		}
	}
}
