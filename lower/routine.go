package lower

import (
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/abi"
	"accgo/internal/construct"
	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/ptx"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/tree"
)

// A function that device code calls gets a device version, a routine. Its body is the function's own if that can be
// lowered, and otherwise a call of another file's routine or of the host's function.

// routineState is what lowering the body of a routine needs.
type routineState struct {
	function *ir.Function
	entity   *entity
	// site is the routine directive, or nil for an implicit routine.
	site *syntax.Site
	// result is where a returned struct goes.
	result ir.Value
	// failure is the first piece of its C that could not be lowered.
	failure *construct.Failure
}

// definedRoutines lowers the routines that other files may call, and those that only need checking.
func (u *unit) definedRoutines() {
	lower := func(declarator *syntax.Declarator) {
		if e := u.hostEntity(declarator); e.failed == nil && e.definition != nil {
			u.routineFor(e)
		}
	}
	for _, site := range u.outline.Sites {
		if site.Subject != nil {
			// The clauses are checked even if nothing calls the function.
			u.routineLevel(site, nil)
			u.boundFunction(site, device.Sim)
			lower(site.Subject)
		}
	}
	hasConstruct := func(site *syntax.Site) bool { return !isOrphaned(site) }
	orphans := slices.DeleteFunc(slices.Clone(u.outline.Sites), hasConstruct)
	for _, site := range orphans {
		u.warnOfHostLoop(site)
	}
	for _, site := range orphans {
		lower(site.Function.Declarator)
	}
}

// warnOfHostLoop is for an outermost loop directive that no region can reach.
func (u *unit) warnOfHostLoop(site *syntax.Site) {
	e := u.hostEntity(site.Function.Declarator)
	isInner := site.Parent != nil && site.Parent.Kind == directive.Loop
	if site.Kind == directive.Loop && !isInner && u.routines[e] == nil && u.routineSites[e.name] == nil {
		u.Warnf(site.At, "acc-orphaned-loop",
			"the host runs this loop, on its own copy of the data, since it is in no compute construct or routine; "+
				"write 'parallel loop'")
	}
}

// routineFor returns what device code calls for a function, or nil if that is the host's function.
func (u *unit) routineFor(e *entity) *ir.Function {
	if routine, ok := u.routines[e]; ok {
		return routine
	}
	site := u.routineSites[e.name]
	if !u.hasRoutineType(e) || site == nil && !u.mayBeImplicitRoutine(e) {
		return nil
	}
	state := &routineState{function: u.declareRoutine(e, site), entity: e, site: site}
	// The body may call the routine itself.
	u.routines[e] = state.function
	if e.definition != nil {
		u.routineBody(state)
	} else {
		u.buildRoutine(state, (*function).callOtherFile)
	}
	for _, kind := range []device.Kind{device.Sim, device.Nvidia, device.OMPTarget} {
		if bound := u.boundFunction(site, kind); bound != nil && u.module.Kinds()&kind != 0 {
			u.bindRoutine(state, bound, kind)
		}
	}
	return state.function
}

// hasRoutineType reports whether a function has a fixed list of parameters, of types that the IR can pass.
func (u *unit) hasRoutineType(e *entity) bool {
	isOpaque := func(t *ir.Type) bool { return t.Kind == ir.OpaqueKind }
	hasPrototype := !e.typ.Unprototyped || e.definition != nil && u.file.Is(e.definition.At+2, ")")
	return hasPrototype && !e.typ.Variadic && !isOpaque(e.typ.Elem) && !slices.ContainsFunc(e.typ.Params, isOpaque)
}

// mayBeImplicitRoutine reports whether the file's definition of a function is the one for device code to use.
func (u *unit) mayBeImplicitRoutine(e *entity) bool {
	if e.definition == nil || u.isWeak(e.definition) {
		return false
	}
	// A header's inline version of a library function calls more of the C library than a GPU has.
	return ptx.Lookup(e.name) == nil || !u.hasAttribute(e.definition, "gnu_inline")
}

func (u *unit) declareRoutine(e *entity, site *syntax.Site) *ir.Function {
	p := u.routineLevel(site, e.definition)
	name := abi.RoutineName(e.name, p.Level)
	if e.definition == nil {
		name = e.name + ".call"
	}
	routine := u.module.AddFunction(name, routineSignature(e.typ, p.Level), ir.DeviceCode)
	routine.SourceName = e.name
	routine.Level, routine.GangDimension = p.Level, p.Dimension
	routine.HasDirective = site != nil
	if e.definition != nil {
		routine.At = e.definition.At
	}
	if site != nil && e.definition != nil && !u.isStatic(e.name) {
		routine.Linkage = ir.Exported
	}
	return routine
}

// routineSignature follows the convention of ir.Function.
func routineSignature(t *ir.Type, level ir.Level) *ir.Type {
	signature := ir.FunctionOf(t.Elem)
	if level == ir.Gang {
		signature.Params = append(signature.Params, ir.GangInfoType)
	}
	if t.Elem.Kind == ir.RecordKind {
		signature.Elem = ir.Void
		signature.Params = append(signature.Params, ir.PointerTo(t.Elem))
	}
	for _, parameter := range t.Params {
		if parameter.Kind == ir.RecordKind {
			parameter = ir.PointerTo(parameter)
		}
		signature.Params = append(signature.Params, parameter)
	}
	return signature
}

// buildRoutine replaces a routine's body. build gets the C function's arguments.
func (u *unit) buildRoutine(state *routineState, build func(f *function, arguments []operand)) {
	routine, t := state.function, state.entity.typ
	params := routine.Body.Params
	routine.Body = &ir.Region{Params: params}
	f := u.newFunction(state.entity.name, u.outline.Scope, routine.Body)
	f.routine = state
	f.acc.Routine = routine
	f.onDevice = true
	f.At = routine.At
	firstArgument := len(params) - len(t.Params)
	if t.Elem.Kind == ir.RecordKind {
		state.result = params[firstArgument-1]
	}
	var arguments []operand
	for i, param := range params[firstArgument:] {
		arguments = append(arguments, operand{typ: t.Params[i], value: param})
	}
	f.guard(func() { build(f, arguments) })
}

// routineBody lowers a definition. If its C is beyond device code, a CPU can still call the host's.
func (u *unit) routineBody(state *routineState) {
	u.buildRoutine(state, (*function).definition)
	failed := state.failure
	if failed == nil {
		return
	}
	if state.function.Level == ir.Gang || u.hasAttribute(state.entity.definition, "overloadable") {
		// The host's function would run every iteration in every gang, or has no name to call it by.
		failed.Diagnostic.AboutC = true
		u.List.Add(failed.Diagnostic)
	}
	state.function.HostOnly = failed.Diagnostic.Message
	state.function.HostOnlyAt = failed.At
	u.buildRoutine(state, func(f *function, arguments []operand) {
		f.finish(f.callHost(state.entity.symbol, arguments, f.At))
	})
}

// definition lowers the C function that a routine stands for.
func (f *function) definition(arguments []operand) {
	declarator := f.routine.entity.definition
	if f.isWeak(declarator) {
		f.unsupported(declarator.At, "a weak definition, which the linker may replace,")
	}
	body := declarator.Declaration.Body
	definition, err := f.outline.Definition(declarator)
	f.checkParsed(err)
	_, parameters := tree.NameOf(definition.Declarator)
	f.inScope(token.Range{}, func() {
		f.eachParameter(parameters.ParameterTypeList, func(name token.Pos, t *ir.Type) {
			f.At = max(name, declarator.At)
			parameter := f.declareLocal(name, ctype.Parameter(t), arguments[0].value)
			if t.Kind == ir.ArrayKind && (t.Len >= 0 || t.Length != nil) {
				parameter.declaredAs = t
			}
			arguments = arguments[1:]
		})
		f.checkOpenMP(body)
		f.underFloatingPragmas(body.Start+1, func() {
			f.withLabels(nil, func() { f.items(syntax.Items(definition)) })
		})
		f.checkJumps(f.locals.labels)
	})
}

// callOtherFile calls a routine's device version if its file made one, and else the host's function.
func (f *function) callOtherFile(arguments []operand) {
	routine, e := f.routine.function, f.routine.entity
	other := f.module.DeclareFunction(abi.RoutineName(e.name, routine.Level), routine.Signature)
	other.Level = routine.Level
	other.SourceName = e.name
	other.PerDevice = true
	callOther := func() { f.finish(f.callRoutine(other, e.typ.Elem, arguments)) }
	if routine.Level == ir.Gang {
		// The host's function would run every iteration in every gang.
		callOther()
		return
	}
	other.Linkage = ir.Optional
	callHost := func() { f.finish(f.callHost(e.symbol, arguments, f.routine.site.Pragma)) }
	f.If(f.Convert(other, ir.Bool), callOther, callHost)
}

// bindRoutine makes a routine call another function on a kind of device.
func (u *unit) bindRoutine(state *routineState, bound *entity, kind device.Kind) {
	own := state.function.Body.Ops
	u.buildRoutine(state, func(f *function, arguments []operand) {
		at := state.site.At
		f.If(f.acc.OnDevice(kind), func() {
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
	switch t := f.routine.entity.typ.Elem; {
	case value.typ.Kind == ir.VoidKind:
	case t.Kind == ir.RecordKind:
		f.Copy(f.routine.result, f.convert(value, t, f.At).value)
	default:
		ret.Value = f.convert(value, t, f.At).value
	}
	ir.Do(&f.Builder, ret)
}
