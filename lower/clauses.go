package lower

import (
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/abi"
	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

func (f *function) parseExpression(r token.Range) cc.ExpressionNode {
	return parsed(f.unit, func() (cc.ExpressionNode, error) { return f.outline.Expression(r, f.site.Scope, f.site.Pragma) })
}

func (f *function) parseStatement(site *syntax.Site) *cc.Statement {
	return parsed(f.unit, func() (*cc.Statement, error) { return f.outline.Statement(site.Statement, site.Scope) })
}

// integerArgument lowers an expression in a clause, as a Long.
func (f *function) integerArgument(r token.Range, clause *directive.Clause) ir.Value {
	o := f.rvalue(f.parseExpression(r))
	if f.At = f.site.Pragma; !o.typ.IsInteger() {
		f.reject(r.Start, "OpenACC '%s' needs an integer, but '%s' has type '%s'", clause.Name, f.file.Spell(r), spelling(o.typ))
	}
	return f.Convert(o.value, ir.Long)
}

func describeArgument(argument directive.Argument, clause *directive.Clause) string {
	if argument.Keyword == "dim" || argument.Keyword == "static" {
		return "the '" + argument.Keyword + "' argument of '" + clause.Name + "'"
	}
	return "the argument of '" + clause.Name + "'"
}

// positiveArgument lowers a size, or gives 1 if it has an error.
func (f *function) positiveArgument(argument directive.Argument, clause *directive.Clause) ir.Value {
	value := ir.Index(1)
	f.guard(func() {
		size := f.integerArgument(argument.Expression, clause)
		if n, ok := ir.AsInt(size); ok && n <= 0 {
			f.reject(argument.Expression.Start, "%s must be positive, but it is %d", describeArgument(argument, clause), n)
		}
		value = size
	})
	return value
}

// constantArgument lowers a constant from 1 to a limit, or gives 1 if it has an error.
func (f *function) constantArgument(argument directive.Argument, clause *directive.Clause, limit int64) int {
	var value ir.Value
	f.scratch(func() { value = f.positiveArgument(argument, clause) })
	n, ok := ir.AsInt(value)
	if !ok || n > limit {
		f.Errorf(argument.Expression.Start, "%s must be a constant from 1 to %d", describeArgument(argument, clause), limit)
		return 1
	}
	return int(n)
}

// conditionOf lowers the first clause of a name. It is nil without the clause, and true with no argument.
func (f *function) conditionOf(d *directive.Directive, name string) (condition ir.Value) {
	clause := d.Find(name)
	if clause == nil {
		return nil
	}
	condition = ir.Truth(true)
	for _, argument := range clause.Arguments {
		f.guard(func() {
			o := f.rvalue(f.parseExpression(argument.Expression))
			if f.At = f.site.Pragma; !o.typ.IsScalar() {
				f.reject(argument.Expression.Start, "OpenACC '%s' needs a scalar condition, not '%s'", name, spelling(o.typ))
			}
			condition = f.Convert(o.value, ir.Bool)
		})
	}
	return condition
}

// variant is a directive as it applies to some kinds of device.
type variant struct {
	kinds device.Kind
	*directive.Directive
}

// variants groups the kinds by what their device_type clauses make of a directive.
func (u *unit) variants(d *directive.Directive, kinds ...device.Kind) (variants []variant) {
	for _, kind := range kinds {
		if u.module.Kinds()&kind == 0 {
			continue
		}
		resolved := d.For(kind)
		if i := slices.IndexFunc(variants, func(v variant) bool { return slices.Equal(v.Clauses, resolved.Clauses) }); i >= 0 {
			variants[i].kinds |= kind
		} else {
			variants = append(variants, variant{kind, resolved})
		}
	}
	return variants
}

var everyKind = []device.Kind{device.Multicore, device.Host, device.Sim, device.Nvidia, device.OMPTarget}

func (f *function) onKinds(kinds device.Kind) ir.Value {
	return ir.Emit(&f.Builder, ir.Bool, &ir.OnDevice{Kinds: kinds})
}

// perDevice lowers a number that a clause gives, and that may differ between devices. It is nil if
// no device has the clause; otherwise those without it get absent.
func (f *function) perDevice(d *directive.Directive, name string, absent int64, lower func(*directive.Clause) ir.Value) ir.Value {
	var value ir.Value
	found := false
	for _, v := range f.variants(d, everyKind...) {
		own := ir.Index(absent)
		if clause := v.Find(name); clause != nil {
			own, found = lower(clause), true
		}
		if value == nil {
			value = own
		} else {
			value = f.Select(f.onKinds(v.kinds), own, value)
		}
	}
	if !found {
		return nil
	}
	return value
}

func (f *function) source(site *syntax.Site) ir.Source {
	return ir.Source{Directive: ir.DirectiveNamed(string(site.Kind)), Function: f.name, At: site.Pragma, End: max(site.Pragma, site.Statement.End-1)}
}

// commonClauses lowers if, async, wait and default.
func (f *function) commonClauses(site *syntax.Site) ir.Clauses {
	clauses := ir.Clauses{Source: f.source(site), If: f.conditionOf(site.Directive, "if")}
	if ir.IsInt(clauses.If, 1) {
		clauses.If = nil
	}
	if clause := site.Find("default"); clause != nil {
		clauses.Default = ir.DefaultPresent
		if clause.Word == "none" {
			clauses.Default = ir.DefaultNone
		}
	}
	clauses.Async = f.perDevice(site.Directive, "async", abi.AsyncSync, func(clause *directive.Clause) ir.Value {
		queue := ir.Index(abi.AsyncNoValue)
		for _, argument := range clause.Arguments {
			f.guard(func() { queue = f.integerArgument(argument.Expression, clause) })
		}
		return queue
	})
	waits := slices.DeleteFunc(slices.Clone(site.Clauses), func(c *directive.Clause) bool { return c.Name != "wait" })
	if len(waits) == 1 && site.Find("device_type") == nil {
		f.waitClause(&clauses.Queue, waits[0])
		return clauses
	}
	// Several waits, or waits for some devices only, go just before the directive on its queue.
	for _, v := range f.variants(site.Directive, everyKind...) {
		for _, clause := range v.Clauses {
			if clause.Name == "wait" {
				f.If(f.onKinds(v.kinds), func() {
					wait := &ir.Executable{Clauses: ir.Clauses{Source: clauses.Source, Queue: ir.Queue{Async: clauses.Async}}}
					wait.Directive = ir.Wait
					f.waitClause(&wait.Queue, clause)
					ir.Do(&f.Builder, wait)
				}, nil)
			}
		}
	}
	return clauses
}

func (f *function) waitClause(queue *ir.Queue, clause *directive.Clause) {
	queue.WaitAll = len(clause.Arguments) == 0
	for _, argument := range clause.Arguments {
		f.guard(func() {
			if value := f.integerArgument(argument.Expression, clause); argument.Keyword == "devnum" {
				queue.WaitDevice = value
			} else {
				queue.Waits = append(queue.Waits, value)
			}
		})
	}
}
