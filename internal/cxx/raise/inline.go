package raise

import (
	"regexp"
	"slices"
	"strings"

	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/structure"
)

// These are in instructions of unoptimised LLVM IR, of which a line of arithmetic has some 20.
const (
	// largestInlined is the size of a function of the user's beyond which it becomes a routine, as in C.
	largestInlined = 400
	// inliningBudget is for all that one construct or routine inlines.
	inliningBudget = 30_000
)

func (f *frame) shouldInline(function *program.Function) bool {
	if !f.hasOwnCode(function) && !f.ignoresArguments(function) || f.isNotRaised[function] || f.mustBeRoutine(function) {
		return false
	}
	for active := f; active != nil; active = active.caller {
		if active.function == function {
			return false
		}
	}
	switch {
	case f.takesObject(function, f.leadsToHost) || f.namesHostObject(function):
		return f.inlined < 10*inliningBudget
	case !function.IsUsers() || f.takesObject(function, (*ir.Type).HoldsPointers):
	case function.Body().Size > largestInlined:
		return false
	case !f.Optimize:
		// What a construct maps, and whether it can count a loop, must not depend on the optimisation level.
		isAny := func(*ir.Type) bool { return true }
		return f.inlined < inliningBudget && (f.isInAtomic || f.isInLoopHeader() || f.takesObject(function, isAny))
	}
	return f.inlined < inliningBudget
}

// isInLoopHeader reports whether the call is in the test or the step of a loop, as those of an enum's operators are.
func (f *frame) isInLoopHeader() bool {
	if f.current.Block == nil {
		return false
	}
	hint := hintOf(f.current.Block)
	return hint == structure.Test || hint == structure.Step
}

// ignoresArguments reports whether a function takes a variable list of them, and never looks at it.
func (u *Unit) ignoresArguments(function *program.Function) bool {
	isFinal := function.IsDefinition && !isStandIn(function) && !function.Keywords.Has("weak")
	return isFinal && isVariadic(u.Program, function) && !strings.Contains(u.Source(function.Span), "@llvm.va_start")
}

// mustBeRoutine reports whether a function's directives would mean something else in its caller.
func (u *Unit) mustBeRoutine(function *program.Function) bool {
	routine, takesHostObject := u.RoutineSite(function), u.takesObject(function, u.leadsToHost)
	if level := u.Levels[routine].Level; level == ir.Gang || level != 0 && !takesHostObject {
		return true
	}
	isLambda := routine == nil && function.SourceName() == "lambda"
	keepsMeaning := func(site *mark.Site) bool {
		if site.Kind != directive.Loop || site.Has(directive.DeviceTypeClause) {
			return site.Kind == directive.Atomic || site.Kind == directive.Cache && takesHostObject
		}
		isWithinGang := site.Find(directive.WorkerClause, directive.VectorClause) != nil && !site.Has(directive.GangClause)
		return site.Has(directive.SeqClause) || takesHostObject && (isWithinGang || isLambda)
	}
	isBound := routine != nil && routine.Has(directive.BindClause)
	return isBound || slices.ContainsFunc(u.SitesIn(function), func(site *mark.Site) bool { return !keepsMeaning(site) })
}

// takesObject reports whether a function is given a class that passes a test, by value or by its address.
func (u *Unit) takesObject(function *program.Function, test func(*ir.Type) bool) bool {
	for _, t := range u.ParameterTypes(function) {
		if t.Kind == ir.PointerKind {
			t = t.Elem
		}
		if t.Kind == ir.RecordKind && test(u.MostDerived(t)) {
			return true
		}
	}
	return false
}

// leadsToHost reports whether a class has a lambda, a container of the library or a reference member. What those lead
// to gets to a device with its own memory only where the construct itself is seen to use it.
func (u *Unit) leadsToHost(t *ir.Type) bool {
	class := u.ClassOf(t)
	if class == nil {
		return false
	}
	leads := func(field ir.Field) bool { return u.leadsToHost(field.Type) }
	return class.IsClosure || class.IsHolder() || len(class.References) > 0 || slices.ContainsFunc(t.Record.Fields, leads)
}

// namesHostObject reports whether a function of the user's, or one that it calls, names a static variable that leads to
// the host.
func (u *Unit) namesHostObject(function *program.Function) bool {
	if names, isKnown := u.hostObjectUsers[function]; isKnown || !function.IsUsers() {
		return names
	}
	u.hostObjectUsers[function] = false
	isOrNames := func(match []string) bool {
		if global := u.Global(match[1]); global != nil && global.Kind != text.Alias {
			_, node := u.Described(global)
			return u.leadsToHost(u.DebugType(node.Get("type")).Innermost())
		}
		callee := u.Function(match[1])
		return callee != nil && callee.IsDefinition && u.namesHostObject(callee)
	}
	symbols := anySymbol.FindAllStringSubmatch(u.Source(function.Span), -1)
	u.hostObjectUsers[function] = slices.ContainsFunc(symbols, isOrNames)
	return u.hostObjectUsers[function]
}

var anySymbol = regexp.MustCompile(`@"?([\w.$]+)`)

// ParameterTypes returns those in a definition's debug information, with that of "this".
func (u *Unit) ParameterTypes(function *program.Function) (types []*ir.Type) {
	if all := u.typesIn(function.Subprogram().Get("type")); len(all) > 0 {
		return all[1:]
	}
	return nil
}

// typesIn returns the result and the parameters of the type of a function.
func (u *Unit) typesIn(subroutine string) (types []*ir.Type) {
	for _, each := range u.Node(u.Node(subroutine).Get("types")).Fields {
		types = append(types, u.DebugType(each.Value))
	}
	return types
}

// inline raises a function's body here, and returns its result.
func (f *frame) inline(function *program.Function, args []ir.Value) ir.Value {
	callee := f.newFrame(function, f.At)
	callee.caller, callee.near = f, f.near
	f.inlined += callee.body.Size
	f.wasInlined[function] = true
	f.noteMutable(function)
	callee.run(args)
	f.Append(callee.Region.Ops...)
	f.hasStopped = !callee.returns
	return callee.result
}

// noteMutable takes a function that may be the body of a lambda. Nothing else tells that one is mutable.
func (u *Unit) noteMutable(function *program.Function) {
	types := u.ParameterTypes(function)
	if len(types) == 0 || !types[0].IsDataPointer() || types[0].Elem.Is(ir.Const) {
		return
	}
	class := u.ClassOf(types[0].Elem)
	if class != nil && class.IsClosure && strings.HasPrefix(program.NameOf(function.Subprogram()), "operator()") {
		class.IsMutable = true
	}
}

// run raises the frame's function, given a value for each of its parameters.
func (f *frame) run(args []ir.Value) {
	if f.function.Mentions("__cxa_begin_catch") {
		f.unsupported("'catch'")
	}
	for i, parameter := range f.function.Parameters {
		arg := args[i]
		declared := ir.Void
		if d := f.body.Declarations[parameter.Value]; d != nil {
			declared = f.DebugType(d.Type)
		}
		if byValue := parameter.Attributes.Argument("byval"); byValue != "" {
			if declared.Kind == ir.VoidKind {
				declared = f.LLVMType(byValue)
			}
			arg = f.local(parameter.Value, declared)
			f.copy(arg, args[i], ir.Index(declared.Size()), nil)
		} else if declared.Kind == ir.RecordKind {
			arg = f.pointerTo(arg, declared)
		} else if parameter.Attributes.Argument("sret") != "" {
			arg = f.asDeclared(arg, ir.PointerTo(f.resultType(f.function)))
		}
		f.values[parameter.Value] = arg
	}
	f.Append(f.graph(f.body.Blocks[0], nil)...)
}
