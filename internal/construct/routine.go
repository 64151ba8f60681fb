package construct

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// RoutineLevel returns the level that a routine directive gives, which is the widest for any device.
func (f *Function) RoutineLevel(site Site) (p Parallelism, isGiven bool) {
	l := f.at(site)
	p.Dimension = 1
	for _, v := range l.variants(everyKind) {
		clause := v.Find(directive.RoutineLevels...)
		if clause == nil {
			continue
		}
		isGiven = true
		p.Level = max(p.Level, clause.Name.Rule().Level)
		for _, argument := range clause.Arguments {
			p.Dimension = max(p.Dimension, l.constant(argument, clause, maxGangDimension))
		}
	}
	return p, isGiven
}

// InferredLevel returns the level of a routine that is given none, from the directives of its orphaned loops.
func InferredLevel(loops []*directive.Directive) Parallelism {
	p := Parallelism{Dimension: 1}
	for _, loop := range loops {
		for _, clause := range loop.Clauses {
			p.Level = max(p.Level, clause.Name.Rule().Level)
		}
	}
	return p
}

// CheckRepeatedRoutine checks that a later routine directive for a function agrees with the first.
func (u *Unit) CheckRepeatedRoutine(name string, first, later *directive.Directive) {
	isSameArgument := func(a, b directive.Argument) bool {
		return u.language.Spell(a.Expression) == u.language.Spell(b.Expression)
	}
	for _, names := range [][]directive.ClauseName{directive.RoutineLevels, {directive.BindClause}} {
		a, b := first.Find(names...), later.Find(names...)
		if a == nil || b == nil || a.Name == b.Name && slices.EqualFunc(a.Arguments, b.Arguments, isSameArgument) {
			continue
		}
		u.language.Conflictf(b.At, a.At, "'%s' differs from the earlier 'routine' directive for '%s'", b.Name, name)
	}
}

// CheckCall applies the restrictions of section 2.15.1 on where a routine of each level may be called.
func (f *Function) CheckCall(callee *ir.Function, at source.Pos) {
	p := parallelismOf(callee)
	if p.Level == 0 {
		return
	}
	if f.isNested && p.Level == ir.Gang {
		f.report.Errorf(at, "the 'gang' routine '%s' cannot be called in a nested compute construct", callee.SourceName)
		return
	}
	if outer := f.blockingLoop(p); outer != nil && outer.Mode == ir.Independent {
		f.report.Errorf(at, "the '%s' routine '%s' cannot be called inside a '%s' loop",
			p, callee.SourceName, innermostOf(outer))
	}
	// Only a gang routine has the gang's place to pass on, so that rule holds for an implicit routine too.
	caller := f.Routine
	if caller != nil && !f.isNested && caller.Level < p.Level && (caller.HasDirective || p.Level == ir.Gang) {
		f.report.Errorf(at, "the '%s' routine '%s' cannot be called from the '%s' routine '%s'",
			p, callee.SourceName, caller.Level, caller.SourceName)
	}
}
