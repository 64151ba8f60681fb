package lower

import (
	"maps"
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/abi"
	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/ptx"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// routineState is what lowering the body of a routine needs.
type routineState struct {
	function *ir.Function
	entity   *entity
	// site is the routine directive, or nil for an implicit routine.
	site *syntax.Site
	// result is where a returned struct goes.
	result  ir.Value
	failure *failure
}

// collectRoutines finds each function's routine directive, and checks those that repeat one.
func (u *unit) collectRoutines() {
	for _, site := range u.outline.Sites {
		if site.Kind != directive.Routine || site.Subject == nil {
			continue
		}
		name := u.file.Text(site.Subject.At)
		earlier := u.routineSites[name]
		if earlier == nil {
			u.routineSites[name] = site
			continue
		}
		for _, names := range [][]string{{"gang", "worker", "vector", "seq"}, {"bind"}} {
			if a, b := earlier.Find(names...), site.Find(names...); a != nil && b != nil && u.spellClause(a) != u.spellClause(b) {
				u.Conflictf(b.At, a.At, "'%s' differs from the earlier 'routine' directive for '%s'", b.Name, name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(u.routineSites)) {
		if u.routineSites[name].Find("nohost") != nil {
			u.checkNoHostCalls(name)
		}
	}
}

func (u *unit) spellClause(clause *directive.Clause) string {
	text := clause.Name
	for _, argument := range clause.Arguments {
		text += " " + u.file.Spell(argument.Expression)
	}
	return text
}

// checkNoHostCalls finds calls of a nohost routine in code that is only the host's.
func (u *unit) checkNoHostCalls(name string) {
	for _, caller := range slices.Sorted(maps.Keys(u.outline.Scope.Names)) {
		for _, declarator := range u.outline.Scope.Names[caller] {
			if site := u.routineSites[caller]; site != nil && site.Find("nohost") != nil {
				continue
			}
			for p, end := declarator.Declaration.Body.Start, declarator.Declaration.Body.End; p < end; p++ {
				if site := u.outline.SiteAt(p); site != nil && site.Kind.Compute() != "" {
					p = site.Statement.End - 1
				} else if u.file.Is(p, name) && u.file.NamesEntity(p) && u.file.Is(p+1, "(") {
					u.Errorf(p, "the 'nohost' routine '%s' can be called only in a compute construct or another 'nohost' routine", name)
				}
			}
		}
	}
}

// definedRoutines lowers the routines that other files may call, and those that only need checking.
func (u *unit) definedRoutines() {
	lower := func(declarator *syntax.Declarator) {
		if e := u.hostEntity(declarator); e.failed == nil && e.definition != nil {
			u.routineFor(e)
		}
	}
	for _, site := range u.outline.Sites {
		switch {
		case site.Subject != nil:
			u.routineLevel(site)
			u.boundFunction(site, device.Sim)
			lower(site.Subject)
		case (site.Kind == directive.Loop || site.Kind == directive.Cache) && site.Function != nil && !site.InCompute():
			lower(site.Function.Declarator)
		}
	}
}

// routineLevel returns the level that a directive gives, which is the widest for any device.
func (u *unit) routineLevel(site *syntax.Site) (level ir.Level, dimension int, given bool) {
	for _, v := range u.variants(site.Directive, everyKind...) {
		if clause := v.Find("gang", "worker", "vector", "seq"); clause != nil {
			level, dimension, given = max(level, levelClauses[clause.Name]), max(dimension, 1), true
			for _, argument := range clause.Arguments {
				f := u.declarationContext(site.Subject.Declaration)
				f.hostDeclaration = nil
				f.atSite(site, func() { dimension = f.constantArgument(argument, clause, 3) })
			}
		}
	}
	return level, dimension, given
}

// inferredLevel returns the widest level that a function's own loops name.
func (u *unit) inferredLevel(definition *syntax.Declarator) (level ir.Level) {
	for _, site := range u.outline.Sites {
		if site.Kind == directive.Loop && site.Function != nil && site.Function.Declarator == definition && !site.InCompute() {
			for _, clause := range site.Clauses {
				level = max(level, levelClauses[clause.Name])
			}
		}
	}
	return level
}

func routineSignature(t *ir.Type, level ir.Level) *ir.Type {
	signature := ir.FunctionOf(t.Elem)
	if level == ir.Gang {
		signature.Params = append(signature.Params, ir.GangInfoType)
	}
	if t.Elem.Kind == ir.RecordKind {
		signature.Elem, signature.Params = ir.Void, append(signature.Params, ir.PointerTo(t.Elem))
	}
	for _, parameter := range t.Params {
		if parameter.Kind == ir.RecordKind {
			parameter = ir.PointerTo(parameter)
		}
		signature.Params = append(signature.Params, parameter)
	}
	return signature
}

// routineFor returns what device code calls for a function, or nil if that is the host's function.
func (u *unit) routineFor(e *entity) *ir.Function {
	if routine, ok := u.routines[e]; ok {
		return routine
	}
	site := u.routineSites[e.name]
	isOpaque := func(t *ir.Type) bool { return t.Kind == ir.OpaqueKind }
	hasPrototype := !e.typ.Unprototyped || e.definition != nil && u.file.Is(e.definition.At+2, ")")
	if e.typ.Variadic || !hasPrototype || isOpaque(e.typ.Elem) || slices.ContainsFunc(e.typ.Params, isOpaque) || site == nil && (e.definition == nil || u.isWeak(e.definition)) {
		return nil
	}
	if isInLibrary, _ := ptx.Provides(ptx.Prefix + e.name); isInLibrary && site == nil && u.hasAttribute(e.definition, "gnu_inline") {
		// A header's inline version calls more of the C library than a GPU has.
		return nil
	}
	var level ir.Level
	dimension, given := 1, false
	if site != nil {
		level, dimension, given = u.routineLevel(site)
	}
	if !given && e.definition != nil {
		level, dimension = u.inferredLevel(e.definition), 1
	}
	name, signature := abi.RoutineName(e.name, level), routineSignature(e.typ, level)
	exported := site != nil && e.definition != nil && !u.isStatic(e.name)
	if e.definition == nil {
		name = e.name + ".call"
	}
	routine := u.module.AddFunction(name, signature, ir.DeviceCode)
	routine.SourceName, routine.Level, routine.GangDimension = e.name, level, dimension
	routine.HasDirective = site != nil
	if u.routines[e] = routine; exported {
		routine.Linkage = ir.Exported
	}
	state := &routineState{function: routine, entity: e, site: site}
	if e.definition != nil {
		routine.At = e.definition.At
		u.routineBody(state)
	} else {
		u.buildRoutine(state, func(f *function, arguments []operand) { f.callOtherFile(arguments) })
	}
	for _, kind := range []device.Kind{device.Sim, device.Nvidia, device.OMPTarget} {
		if bound := u.boundFunction(site, kind); bound != nil && u.module.Kinds()&kind != 0 {
			u.bindRoutine(state, bound, kind)
		}
	}
	return routine
}

func (u *unit) isStatic(name string) bool {
	return slices.ContainsFunc(u.outline.Scope.Names[name], func(d *syntax.Declarator) bool { return d.Declaration.IsStatic })
}

// buildRoutine replaces a routine's body. build gets the C function's arguments.
func (u *unit) buildRoutine(state *routineState, build func(f *function, arguments []operand)) {
	routine := state.function
	routine.Body = &ir.Region{Params: routine.Body.Params}
	f := u.newFunction(state.entity.name, u.outline.Scope, routine.Body)
	f.routine, f.onDevice, f.At = state, true, routine.At
	params := routine.Body.Params[len(routine.Body.Params)-len(state.entity.typ.Params):]
	if state.entity.typ.Elem.Kind == ir.RecordKind {
		state.result = routine.Body.Params[len(routine.Body.Params)-len(params)-1]
	}
	var arguments []operand
	for i, param := range params {
		arguments = append(arguments, operand{typ: state.entity.typ.Params[i], value: param})
	}
	f.guard(func() { build(f, arguments) })
}

// routineBody lowers a definition. If its C is beyond device code, a CPU can still call the host's.
func (u *unit) routineBody(state *routineState) {
	declarator := state.entity.definition
	body := declarator.Declaration.Body
	u.buildRoutine(state, func(f *function, arguments []operand) {
		definition := parsed(u, func() (*cc.FunctionDefinition, error) { return u.outline.Definition(declarator) })
		_, parameters := nameOf(definition.Declarator)
		f.inScope(token.Range{}, func() {
			f.eachParameter(parameters.ParameterTypeList, func(name token.Pos, t *ir.Type) {
				f.At = max(name, declarator.At)
				f.declareLocal(name, t, arguments[0].value)
				arguments = arguments[1:]
			})
			f.checkOpenMP(body)
			f.underFloatingPragmas(body.Start+1, func() {
				f.withLabels(nil, func() { f.items(syntax.Items(definition)) })
			})
			f.checkJumps(f.locals.labels)
		})
	})
	failed := state.failure
	switch {
	case failed == nil:
		return
	case state.function.Level == ir.Gang || u.hasAttribute(declarator, "overloadable"):
		failed.diagnostic.AboutC = true
		u.List.Add(failed.diagnostic)
	}
	state.function.HostOnly, state.function.HostOnlyAt = failed.diagnostic.Message, failed.at
	u.buildRoutine(state, func(f *function, arguments []operand) { f.finish(f.callHost(state.entity.symbol, arguments, f.At)) })
}

// callOtherFile calls a routine's device version if its file made one, and else the host's function.
func (f *function) callOtherFile(arguments []operand) {
	routine, e := f.routine.function, f.routine.entity
	other := f.module.DeclareFunction(abi.RoutineName(e.name, routine.Level), routine.Signature)
	other.Level, other.PerDevice, other.SourceName = routine.Level, true, e.name
	callOther := func() { f.finish(f.callRoutine(other, e.typ.Elem, arguments)) }
	if routine.Level == ir.Gang {
		// The host's function would run every iteration in every gang.
		callOther()
		return
	}
	other.Linkage = ir.Optional
	f.If(f.Convert(other, ir.Bool), callOther, func() { f.finish(f.callHost(e.symbol, arguments, f.routine.site.Pragma)) })
}

// boundFunction returns the function that a bind clause names for a kind of device, or nil.
func (u *unit) boundFunction(site *syntax.Site, kind device.Kind) *entity {
	if site == nil || site.For(kind).Find("bind") == nil {
		return nil
	}
	at := site.For(kind).Find("bind").Arguments[0].Expression.Start
	name, subject := u.file.Text(at), u.hostEntity(site.Subject)
	if u.file.Kind(at) == token.String {
		_, name = splitQuoted(name)
	}
	declarator := u.outline.Scope.Lookup(name, u.file.Code.End)
	switch {
	case name == subject.name || subject.failed != nil:
	case u.routineSites[name] != nil && u.routineSites[name].Find("bind") != nil:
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

// bindRoutine makes a routine call another function on a kind of device.
func (u *unit) bindRoutine(state *routineState, bound *entity, kind device.Kind) {
	own := state.function.Body.Ops
	u.buildRoutine(state, func(f *function, arguments []operand) {
		at := state.site.At
		f.If(f.onKinds(kind), func() {
			if bound.symbol == nil {
				f.finish(f.callHost(u.module.DeclareFunction(bound.name, bound.typ), arguments, at))
			} else {
				f.finish(f.callFunction(bound, arguments, at))
			}
		}, func() { f.Append(own...) })
	})
}

func (f *function) returnStatement(node cc.ExpressionNode, at token.Pos) {
	value := nothing
	if node != nil {
		value = f.rvalue(node)
	}
	f.At = at
	f.finish(value)
}

// finish returns a value from the routine.
func (f *function) finish(value operand) {
	ret := &ir.Return{}
	if t := f.routine.entity.typ.Elem; value.typ.Kind != ir.VoidKind && t.Kind == ir.RecordKind {
		f.Copy(f.routine.result, f.convert(value, t, f.At).value)
	} else if value.typ.Kind != ir.VoidKind {
		ret.Value = f.convert(value, t, f.At).value
	}
	ir.Do(&f.Builder, ret)
}

// checkRoutineCall applies the restrictions of section 2.15.1 on where each level may be called.
func (f *function) checkRoutineCall(callee *ir.Function, at token.Pos) {
	if callee.Level == 0 {
		return
	}
	level := describeLevel(callee.Level, callee.GangDimension)
	if outer := f.holder(callee.Level, callee.GangDimension); outer != nil && outer.Mode == ir.Independent {
		f.Errorf(at, "the '%s' routine '%s' cannot be called inside a '%s' loop", level, callee.SourceName, describeLevel(outer.Level&-outer.Level, outer.GangDimension))
	}
	if r := f.routine; r != nil && f.file.Code.Contains(at) && (r.site != nil && r.function.Level < callee.Level || r.function.Level != ir.Gang && callee.Level == ir.Gang) {
		f.Errorf(at, "the '%s' routine '%s' cannot be called from the '%s' routine '%s'", level, callee.SourceName, r.function.Level, r.function.SourceName)
	}
}
