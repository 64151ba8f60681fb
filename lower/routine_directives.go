package lower

import (
	"maps"
	"slices"

	"accgo/internal/construct"
	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/literal"
)

// What the routine directives of a file say about its functions.

// collectRoutines finds each function's routine directive, and checks those that repeat one.
func (u *unit) collectRoutines() {
	for _, site := range u.outline.Sites {
		if site.Kind != directive.Routine || site.Subject == nil {
			continue
		}
		name := u.file.Text(site.Subject.At)
		if first := u.routineSites[name]; first != nil {
			u.constructs.CheckRepeatedRoutine(name, first.Directive, site.Directive)
		} else {
			u.routineSites[name] = site
		}
	}
	for _, name := range slices.Sorted(maps.Keys(u.routineSites)) {
		if u.hasRoutineClause(name, directive.NoHostClause) {
			u.checkNoHostCalls(name)
		}
	}
}

func (u *unit) hasRoutineClause(function string, clause directive.ClauseName) bool {
	site := u.routineSites[function]
	return site != nil && site.Has(clause)
}

// checkNoHostCalls finds calls of a nohost routine in code that is only the host's.
func (u *unit) checkNoHostCalls(name string) {
	for _, caller := range slices.Sorted(maps.Keys(u.outline.Scope.Names)) {
		if u.hasRoutineClause(caller, directive.NoHostClause) {
			continue
		}
		for _, declarator := range u.outline.Scope.Names[caller] {
			for _, at := range u.hostCallsOf(name, declarator.Declaration.Body) {
				u.Errorf(at, "the 'nohost' routine '%s' can be called only in a compute construct "+
					"or another 'nohost' routine", name)
			}
		}
	}
}

// hostCallsOf returns the calls of a function in some code, outside its compute constructs.
func (u *unit) hostCallsOf(name string, code token.Range) (calls []token.Pos) {
	for p := code.Start; p < code.End; p++ {
		if site := u.outline.SiteAt(p); site != nil && site.Kind.IsCompute() {
			p = site.Statement.End - 1
		} else if u.file.Is(p, name) && u.file.NamesEntity(p) && u.file.Is(p+1, "(") {
			calls = append(calls, p)
		}
	}
	return calls
}

// isOrphaned reports whether a site is a directive of device code that no compute construct encloses.
func isOrphaned(site *syntax.Site) bool {
	return (site.Kind == directive.Loop || site.Kind == directive.Cache) && site.Function != nil && !site.InCompute()
}

// routineLevel returns the level that a function's directive gives it, or else the widest that its loops name.
// Either the directive or the definition may be nil.
func (u *unit) routineLevel(site *syntax.Site, definition *syntax.Declarator) construct.Parallelism {
	var level construct.Parallelism
	isGiven := false
	if site != nil {
		f := u.declarationContext(site.Subject.Declaration)
		f.hostDeclaration = nil
		f.atSite(site, func() { level, isGiven = f.acc.RoutineLevel(accSite(site)) })
	}
	if isGiven {
		return level
	}
	var loops []*directive.Directive
	for _, other := range u.outline.Sites {
		if isOrphaned(other) && other.Function.Declarator == definition {
			loops = append(loops, other.Directive)
		}
	}
	return construct.InferredLevel(loops)
}

// boundFunction returns the function that a bind clause names for a kind of device, or nil.
func (u *unit) boundFunction(site *syntax.Site, kind device.Kind) *entity {
	if site == nil || !site.For(kind).Has(directive.BindClause) {
		return nil
	}
	at := site.For(kind).Find(directive.BindClause).Arguments[0].Expression.Start
	name := u.file.Text(at)
	if u.file.Kind(at) == token.String {
		_, name = literal.Split(name)
	}
	subject := u.hostEntity(site.Subject)
	declarator := u.outline.Scope.Lookup(name, u.file.Code.End)
	switch {
	case name == subject.name || subject.failed != nil:
	case u.hasRoutineClause(name, directive.BindClause):
		u.Errorf(at, "'bind' cannot name '%s', which has a 'bind' clause itself", name)
	case declarator == nil:
		return &entity{name: name, typ: subject.typ}
	case !declarator.IsFunction || u.hostEntity(declarator).failed != nil:
		u.Errorf(at, "'bind' names '%s', which is not a function", name)
	default:
		return u.hostEntity(declarator)
	}
	return nil
}
