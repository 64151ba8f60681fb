package lower

import (
	"modernc.org/cc/v4"

	"accgo/internal/construct"
	"accgo/internal/directive"
	"accgo/internal/syntax"
	"accgo/lower/tree"
)

// The standard wants a for loop after a loop directive. nvc also takes 'loop seq' before a while or a do loop, where
// the meaning is plain, since a loop that runs in order needs no trip count.

func (f *function) isSequentialWhile(variant construct.Site, statement *cc.Statement) bool {
	loop := tree.Unwrap(statement)
	return loop.Case == cc.StatementIteration && f.asFor(loop) == nil && variant.Find(directive.SeqClause) != nil
}

func (f *function) whileConstruct(site *syntax.Site, variant construct.Site, statement *cc.Statement) {
	f.Warnf(site.At, "acc-while-loop", "the standard requires a 'for' loop after '%s'; this '%s' loop runs in order",
		site.Kind, f.text(tree.Unwrap(statement).IterationStatement.Token))
	f.inScope(syntax.Extent(statement), func() {
		f.acc.Loop(variant, construct.Statement{At: site.Statement.Start, Loop: &whileLoop{f, statement}})
	})
}

// whileLoop is a construct.Loop that can only be lowered as it is written.
type whileLoop struct {
	f         *function
	statement *cc.Statement
}

// Statements returns none, so that the loop is never collapsed with another.
func (l *whileLoop) Statements() []construct.Statement { return nil }

func (l *whileLoop) Canonical([]construct.Loop) construct.CanonicalLoop {
	l.f.failf(syntax.Extent(l.statement).Start, "only a 'for' loop has a trip count")
	return nil
}

func (l *whileLoop) AsWritten([]construct.Loop, bool) {
	l.f.guard(func() { l.f.plainStatement(l.statement) })
}
