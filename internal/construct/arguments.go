package construct

import (
	"fmt"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// The expressions of clauses.

// integer lowers an expression as a Long.
func (l lowering) integer(expression source.Range, clause *directive.Clause) ir.Value {
	if known := l.onHost[expression.Start]; known != nil {
		return known
	}
	value, t := l.front.Evaluate(expression)
	l.resetPosition()
	if !t.IsInteger() {
		l.Rejectf(expression.Start, "OpenACC '%s' needs an integer, but '%s' has type '%s'",
			clause.Name, l.language.Spell(expression), l.typeName(t))
	}
	return l.b.Convert(value, ir.Long)
}

// positive lowers a size, or gives 1 if it has an error.
func (l lowering) positive(argument directive.Argument, clause *directive.Clause) ir.Value {
	value := ir.Index(1)
	l.front.Guard(func() {
		size := l.integer(argument.Expression, clause)
		if n, ok := ir.AsInt(size); ok && n <= 0 {
			l.Rejectf(argument.Expression.Start, "%s must be positive, but it is %d", describe(argument, clause), n)
		}
		value = size
	})
	return value
}

// constant returns a constant from 1 to a limit, or 1 if it has an error.
func (l lowering) constant(argument directive.Argument, clause *directive.Clause, limit int64) int {
	var value ir.Value
	l.front.Scratch(func() { value = l.positive(argument, clause) })
	n, ok := ir.AsInt(value)
	if !ok || n > limit {
		l.report.Errorf(argument.Expression.Start,
			"%s must be a constant from 1 to %d", describe(argument, clause), limit)
		return 1
	}
	return int(n)
}

func describe(argument directive.Argument, clause *directive.Clause) string {
	if argument.Keyword == directive.Dim || argument.Keyword == directive.Static {
		return fmt.Sprintf("the '%s' argument of '%s'", argument.Keyword, clause.Name)
	}
	return fmt.Sprintf("the argument of '%s'", clause.Name)
}

// condition lowers an if or a self clause. It is nil without the clause, and true with no argument.
func (l lowering) condition(name directive.ClauseName) ir.Value {
	clause := l.Find(name)
	if clause == nil {
		return nil
	}
	condition := ir.Truth(true)
	for _, argument := range clause.Arguments {
		l.front.Guard(func() {
			value, t := l.front.Evaluate(argument.Expression)
			l.resetPosition()
			if !t.IsScalar() {
				l.Rejectf(argument.Expression.Start,
					"OpenACC '%s' needs a scalar condition, not '%s'", name, l.typeName(t))
			}
			condition = l.b.Convert(value, ir.Bool)
		})
	}
	return condition
}

// ifOrTrue lowers the if clause, which is true when absent.
func (l lowering) ifOrTrue() ir.Value {
	if !l.Has(directive.IfClause) {
		return ir.Truth(true)
	}
	return l.condition(directive.IfClause)
}
