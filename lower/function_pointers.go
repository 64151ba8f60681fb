package lower

import (
	"maps"
	"slices"
	"sync"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/ptx"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/uses"
)

// A pointer to a function holds the host's address on every device, so it can be compared, stored and copied either
// way. A GPU translates it at the call, to the routine that is the function's target:
//
//	p(x)   =>   p == &f ? f.routine(x) : p == &g ? g.routine(x) : accgo1_find_routine(site, p)(x)
//
// The comparisons are for the functions of that type whose addresses the file takes. They let LLVM inline those, and
// the passes see which variables they use. The search finds the targets of every file.

// translatingKinds is the devices that cannot call the host's functions.
const translatingKinds = device.Sim | device.Nvidia

// pointerTargets is what lowering knows about the functions that pointers may lead to.
type pointerTargets struct {
	// routines has each function's target, or nil if it can have none.
	routines map[*entity]*ir.Function
	// namedOnDevice is the functions whose addresses device code takes.
	namedOnDevice []functionUse
	// namedInFile is those whose addresses the file may take anywhere.
	namedInFile func() []*entity
}

type functionUse struct {
	function *entity
	at       token.Pos
}

func (u *unit) newPointerTargets() pointerTargets {
	return pointerTargets{routines: map[*entity]*ir.Function{}, namedInFile: sync.OnceValue(u.findNamedFunctions)}
}

// callPointer calls the function that a pointer leads to.
func (f *function) callPointer(pointer ir.Value, arguments []operand, at token.Pos) operand {
	t := pointer.Type().Elem
	kinds := f.module.Kinds() & translatingKinds
	if !f.onDevice || f.unevaluated || kinds == 0 || t.Variadic {
		return f.callHost(pointer, arguments, at)
	}
	signature := f.convertArguments(t, arguments, at)
	signature.Variadic = false
	isOfOtherType := func(e *entity) bool { return !f.hasRoutineType(e) || !arePassedAlike(e.typ, signature) }
	candidates := slices.DeleteFunc(slices.Clone(f.targets.namedInFile()), isOfOtherType)
	return f.choose(f.acc.OnDevice(kinds),
		func() operand { return f.callTarget(pointer, signature, candidates, arguments) },
		func() operand { return f.callHost(pointer, arguments, at) })
}

// callTarget tries each candidate, and then the search.
func (f *function) callTarget(pointer ir.Value, t *ir.Type, candidates []*entity, arguments []operand) operand {
	call := func(routine ir.Value) operand {
		result := f.callRoutine(routine, t.Elem, arguments)
		f.Region.Ops[len(f.Region.Ops)-1].(*ir.Call).ThroughPointer = true
		return result
	}
	for i, e := range candidates {
		// The loops of any other routine would be shared among threads that may have different pointers.
		if target := f.targetOf(e, f.At); target != nil && target.Level == 0 {
			return f.choose(f.Compare(ir.Equal, pointer, f.Convert(e.symbol, pointer.Type())),
				func() operand { return call(target) },
				func() operand { return f.callTarget(pointer, t, candidates[i+1:], arguments) })
		}
	}
	found := rt.FindRoutine.Call(&f.Builder, f.module, abi.SiteOf(f.module, f.At), pointer)
	return call(f.Convert(found, ir.PointerTo(routineSignature(t, 0))))
}

// choose builds a conditional of two expressions with one type.
func (f *function) choose(condition ir.Value, then, otherwise func() operand) operand {
	var x, y operand
	first := f.Block(func() { x = then() })
	second := f.Block(func() { y = otherwise() })
	if y.typ.Kind == ir.VoidKind {
		ir.Do(&f.Builder, &ir.If{Condition: condition, Then: first, Else: second})
		return nothing
	}
	f.Into(first, func() { first.Result = f.Convert(x.value, y.value.Type()) })
	second.Result = y.value
	return operand{typ: y.typ, value: f.Ternary(condition, first, second)}
}

// arePassedAlike reports whether a function of one type can be called as one of another. Programs often cast between
// types that differ only in what their pointers lead to.
func arePassedAlike(a, b *ir.Type) bool {
	areAlike := func(x, y *ir.Type) bool { return ir.Same(x, y) || x.Kind == ir.PointerKind && y.Kind == ir.PointerKind }
	return areAlike(a.Elem, b.Elem) && slices.EqualFunc(a.Params, b.Params, areAlike)
}

// findNamedFunctions returns the functions that the user's code names other than to call or declare them. It leaves out
// other files' routines, which only the host may need, and which have their targets in those files.
func (u *unit) findNamedFunctions() (functions []*entity) {
	mayBeFunction := uses.NamesNotCalled(u.file)
	for _, name := range slices.Sorted(maps.Keys(mayBeFunction)) {
		declarator := u.outline.Scope.Lookup(name, u.file.Code.End)
		if declarator == nil || !declarator.IsFunction || declarator.IsTypedef() {
			continue
		}
		e := u.hostEntity(declarator)
		if e.failed == nil && (u.hasOwnAddress(e) && !u.launchesRegions(e) || isOnGPU(e) && mayBeFunction[name]) {
			functions = append(functions, e)
		}
	}
	return functions
}

// hasOwnAddress reports whether the file defines a function, in such a way that it has one address.
func (u *unit) hasOwnAddress(e *entity) bool {
	if e.definition == nil || u.hasAttribute(e.definition, "overloadable") {
		return false
	}
	// Some other file may or may not have the external definition of an inline function.
	specifiers := e.definition.Declaration.Specifiers
	return u.isStatic(e.name) || u.file.Find(specifiers, "inline") == specifiers.End
}

// isOnGPU reports whether a function is one of the C library's that a GPU has.
func isOnGPU(e *entity) bool {
	return !e.symbol.Host.IsOwn && (libc.HasOp(e.name) || ptx.Lookup(e.name) != nil)
}

// targetOf returns the routine that a GPU calls for a pointer to a function, or nil. at is a use of the function.
func (u *unit) targetOf(e *entity, at token.Pos) *ir.Function {
	if target, isKnown := u.targets.routines[e]; isKnown || !u.hasRoutineType(e) {
		return target
	}
	var target *ir.Function
	if !isOnGPU(e) {
		target = u.routineFor(e)
	}
	if target == nil {
		target = u.forwardingTarget(e, at)
	}
	// A call through a pointer cannot pass what a gang routine needs to know.
	if target != nil && target.Level == ir.Gang {
		target = nil
	}
	if target != nil {
		target.TargetOf = e.symbol
	}
	u.targets.routines[e] = target
	return target
}

// launchesRegions reports whether a function has a compute construct and no routine directive. Such a one is most
// likely for the host, and may break the rules of routines.
func (u *unit) launchesRegions(e *entity) bool {
	isLaunch := func(site *syntax.Site) bool {
		return site.Function != nil && site.Function.Declarator == e.definition && site.Kind.IsCompute()
	}
	return u.routineSites[e.name] == nil && slices.ContainsFunc(u.outline.Sites, isLaunch)
}

// forwardingTarget makes a routine that calls a function with no routine of its own, such as one of the C library's.
func (u *unit) forwardingTarget(e *entity, at token.Pos) *ir.Function {
	routine := u.module.AddFunction(e.name+".target", routineSignature(e.typ, 0), ir.DeviceCode)
	routine.SourceName = e.name
	routine.At = at
	state := &routineState{function: routine, entity: e}
	u.buildRoutine(state, func(f *function, arguments []operand) {
		result, hasOp := nothing, false
		if isOnGPU(e) {
			result, hasOp = f.libraryOp(e.name, len(arguments), at, func(types ...*ir.Type) []ir.Value {
				f.convertArguments(ir.FunctionOf(ir.Void, types...), arguments, at)
				return valuesOf(arguments)
			})
		}
		if !hasOp {
			result = f.callHost(e.symbol, arguments, at)
		}
		f.finish(result)
	})
	if state.failure != nil {
		return nil
	}
	return routine
}

// addPointerTargets gives targets to the functions that may be called through pointers in other files.
func (u *unit) addPointerTargets() {
	if u.module.Kinds()&translatingKinds == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(u.routineSites)) {
		e := u.hostEntity(u.routineSites[name].Subject)
		if e.failed == nil && u.hasOwnAddress(e) && (!u.isStatic(name) || slices.Contains(u.targets.namedInFile(), e)) {
			u.targetOf(e, e.definition.At)
		}
	}
	// Lowering a target may add to the list.
	for i := 0; i < len(u.targets.namedOnDevice); i++ {
		use := u.targets.namedOnDevice[i]
		u.targetOf(use.function, use.at)
	}
}
