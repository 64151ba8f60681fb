package raise

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/construct"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/ptx"
)

// A function that device code calls, and that is not inlined, gets a routine. Its body is the function's own if that
// can be raised, and otherwise a call of another file's routine or of the host's function.

type routine struct {
	*ir.Function
	convention
	function *program.Function
	// site is the routine directive, or nil for an implicit routine.
	site *mark.Site
}

type routineTable struct {
	routines map[*program.Function]*routine
	// annotated has the directive before each function, and named those that name a function.
	annotated map[*program.Function]*mark.Site
	named     map[string]*mark.Site
	// isNotRaised has the functions that an attempt to inline has failed on.
	isNotRaised   map[*program.Function]bool
	wasInlined    map[*program.Function]bool
	callsPointers bool
	// hostObjectUsers has the answers of namesHostObject.
	hostObjectUsers map[*program.Function]bool
}

func (u *Unit) findRoutineDirectives() {
	u.routineTable = routineTable{
		routines: map[*program.Function]*routine{}, annotated: map[*program.Function]*mark.Site{},
		named: map[string]*mark.Site{}, isNotRaised: map[*program.Function]bool{},
		wasInlined: map[*program.Function]bool{}, hostObjectUsers: map[*program.Function]bool{},
	}
	annotations, _ := u.Annotations()
	for function, texts := range annotations {
		for _, annotation := range texts {
			number, isOurs := strings.CutPrefix(annotation, mark.RoutinePrefix)
			index, _ := strconv.Atoi(number)
			switch {
			case !isOurs || function == nil:
			case u.annotated[function] == nil:
				u.annotated[function] = u.Sites[index]
			default:
				u.Constructs.CheckRepeatedRoutine(function.SourceName(), u.annotated[function].Directive, u.Sites[index].Directive)
			}
		}
	}
	for _, site := range u.Sites {
		if site.Kind != directive.Routine || site.Name == 0 {
			continue
		}
		name := u.File.Text(site.Name)
		if first := u.named[name]; first != nil {
			u.Constructs.CheckRepeatedRoutine(name, first.Directive, site.Directive)
		}
		u.named[name] = cmp.Or(u.named[name], site)
	}
}

// RoutineSite returns a function's routine directive, or nil. One with a name applies to all the overloads of that.
func (u *Unit) RoutineSite(function *program.Function) *mark.Site {
	if site := u.annotated[function]; site != nil || len(u.named) == 0 {
		return site
	}
	name := function.SourceName()
	if strings.HasPrefix(name, "std::") {
		return nil
	}
	return u.named[name[strings.LastIndexByte(name, ':')+1:]]
}

// hasOwnCode reports whether the file's definition of a function is the one for device code to use.
func (u *Unit) hasOwnCode(function *program.Function) bool {
	// A header's version of a library function calls more of the C library than a GPU has.
	isOnGPU := isStandIn(function) && ptx.Lookup(strings.TrimSuffix(function.Name, ".inline")) != nil
	return function.IsDefinition && !isOnGPU && !function.Keywords.Has("weak") && !isVariadic(u.Program, function)
}

// IsDeviceCode reports whether a function has a routine directive, or device code calls it.
func (u *Unit) IsDeviceCode(function *program.Function) bool {
	return u.routines[function] != nil || u.wasInlined[function] || u.RoutineSite(function) != nil
}

// Routine returns the routine of a function that the file defines.
func (u *Unit) Routine(function *program.Function) *ir.Function {
	return u.routineFor(function).Function
}

// routineFor returns nil if device code is to call the host's function.
func (u *Unit) routineFor(function *program.Function) *routine {
	site := u.RoutineSite(function)
	if u.routines[function] == nil && (u.hasOwnCode(function) || site != nil && !isVariadic(u.Program, function)) {
		r := u.declareRoutine(function, site)
		// The body may call the routine itself.
		u.routines[function] = r
		u.defineRoutine(r)
	}
	return u.routines[function]
}

func (u *Unit) declareRoutine(function *program.Function, site *mark.Site) *routine {
	r := &routine{function: function, site: site}
	r.convention = u.conventionOf(function.Parameters, function.ResultType, u.typesForC(function))
	u.refinePointers(r)
	level := u.levelOf(function, site)
	name := abi.RoutineName(function.Name, level.Level)
	if !function.IsDefinition {
		name = function.Name + ".call"
	}
	r.Function = u.Module.AddFunction(name, r.signature(level.Level), ir.DeviceCode)
	r.SourceName, r.At, r.HasDirective = function.SourceName(), function.At(), site != nil
	r.Level, r.GangDimension = level.Level, level.Dimension
	if site != nil && isVisibleToOthers(function) {
		r.Linkage = ir.Exported
	}
	return r
}

// isVisibleToOthers reports whether a file that has only a declaration may call this definition.
func isVisibleToOthers(function *program.Function) bool {
	isOwn := func(keyword string) bool {
		return slices.Contains([]string{"internal", "private", "linkonce_odr", "available_externally"}, keyword)
	}
	return function.IsDefinition && !slices.ContainsFunc(function.Keywords, isOwn)
}

// typesForC returns the result and the parameters of a function that has C's linkage, or nil.
func (u *Unit) typesForC(function *program.Function) []*ir.Type {
	if text.IsMangled(function.Name) {
		return nil
	}
	if function.IsDefinition {
		return u.typesIn(function.Subprogram().Get("type"))
	}
	for _, global := range u.Globals {
		if _, node := u.Described(global); program.NameOf(node) == mark.TypePrefix+function.Name {
			return u.typesIn(u.Node(node.Get("type")).Get("baseType"))
		}
	}
	return nil
}

// refinePointers gives each parameter that is a pointer the type that it is declared with.
func (u *Unit) refinePointers(r *routine) {
	if !r.function.IsDefinition {
		return
	}
	body, operand := r.function.Body(), 0
	for i, p := range r.parameters {
		for _, user := range body.Users[r.function.Parameters[operand].Value] {
			if user.Opcode != text.Store || p.t.Kind != ir.PointerKind {
				continue
			}
			if d := body.Declarations[user.Operands[1].Value]; d != nil && d.IsParameter && u.DebugType(d.Type).IsDataPointer() {
				r.parameters[i].t = u.DebugType(d.Type).Unqualified()
			}
		}
		operand += len(p.operands)
	}
}

// levelOf returns the level that a function's directive gives it, or else the widest that its orphaned loops name.
func (u *Unit) levelOf(function *program.Function, site *mark.Site) construct.Parallelism {
	if level, isGiven := u.Levels[site]; isGiven {
		return level
	}
	var loops []*directive.Directive
	for _, loop := range u.OrphanedLoops(function) {
		loops = append(loops, loop.Directive)
	}
	return construct.InferredLevel(loops)
}

// SitesIn returns the sites of a function's own code.
func (u *Unit) SitesIn(function *program.Function) (sites []*mark.Site) {
	if function.IsDefinition {
		for _, marker := range function.Body().Markers {
			sites = append(sites, u.Sites[program.MarkerIndex(marker)])
		}
	}
	return sites
}

// OrphanedLoops returns the loop directives of a function that are in none of its compute constructs.
func (u *Unit) OrphanedLoops(function *program.Function) []*mark.Site {
	sites := u.SitesIn(function)
	return slices.DeleteFunc(slices.Clone(sites), func(site *mark.Site) bool {
		encloses := func(other *mark.Site) bool { return other.Kind.IsCompute() && other.Statement.Contains(site.Pragma) }
		return site.Kind != directive.Loop || slices.ContainsFunc(sites, encloses)
	})
}

func (u *Unit) defineRoutine(r *routine) {
	own := func(f *frame, c callSite) ir.Value {
		if f.function.Keywords.Has("weak") {
			f.unsupported("a weak definition, which the linker may replace,")
		}
		f.run(c.args)
		return f.result
	}
	callHost := func(f *frame, c callSite) ir.Value { return f.callDeclared(r.function, c) }
	if !r.function.IsDefinition {
		own = r.callOtherFile
	}
	if failed := construct.Try(func() { u.build(r, own) }); failed != nil {
		if r.Level == ir.Gang {
			// The host's function would run every iteration in every gang.
			u.Report.List.Add(failed.Diagnostic)
		}
		r.HostOnly, r.HostOnlyAt = failed.Diagnostic.Message, failed.At
		u.build(r, callHost)
	}
	u.Raised = append(u.Raised, r.Function)
}

// build gives a routine a body. own makes the function's result of its operands, unless a bind clause applies.
func (u *Unit) build(r *routine, own func(*frame, callSite) ir.Value) {
	at := r.At
	if at == 0 && r.site != nil {
		at = r.site.Pragma
	}
	f := u.newRaiser(at).newFrame(r.function, at)
	f.Region.Params = r.Body.Params
	params := ir.Values(r.Body.Params)
	arguments := params[len(params)-len(r.parameters):]
	c := callSite{operands: r.function.Parameters, resultType: r.function.ResultType}
	for i, p := range r.parameters {
		c.args = append(c.args, f.operandsOf(p, f.widened(p, arguments[i]))...)
	}
	finish := func(result ir.Value) {
		ret := &ir.Return{}
		switch {
		case result == nil || r.result.t.Kind == ir.VoidKind:
		case r.returnsThroughPointer():
			object := f.objectOf(r.result, []ir.Value{result})
			f.copy(params[len(params)-len(arguments)-1], object, ir.Index(r.result.t.Size()), nil)
		default:
			ret.Value = f.convert(f.argument(r.result, []ir.Value{result}), r.result.t)
		}
		ir.Do(&f.Builder, ret)
	}
	f.bindCalls(r, c, finish)
	finish(own(f, c))
	f.finish(f.Region)
	r.Body = f.Region
}

// callOtherFile calls a routine's device version if its file made one, and else the host's function.
func (r *routine) callOtherFile(f *frame, c callSite) ir.Value {
	other := f.Module.DeclareFunction(abi.RoutineName(r.function.Name, r.Level), r.Signature)
	other.Level, other.SourceName, other.PerDevice = r.Level, r.SourceName, true
	callOther := func() ir.Value { return f.callRoutine(other, r.convention, c.args) }
	if r.Level == ir.Gang {
		// The host's function would run every iteration in every gang.
		return callOther()
	}
	other.Linkage = ir.Optional
	return f.either(f.Convert(other, ir.Bool), c, callOther, func() ir.Value {
		if result, hasOp := f.libraryOp(r.function.Name, c); hasOp && f.isLibrary(r.function) {
			return result
		}
		return f.callDeclared(r.function, c)
	})
}

// bindCalls starts a routine with a call of another function, on each device that a bind clause is for.
func (f *frame) bindCalls(r *routine, c callSite, finish func(ir.Value)) {
	for _, kind := range []device.Kind{device.Sim, device.Nvidia, device.OMPTarget} {
		if r.site == nil || f.Module.Kinds()&kind == 0 || !r.site.For(kind).Has(directive.BindClause) {
			continue
		}
		clause := r.site.For(kind).Find(directive.BindClause)
		bound := f.boundFunction(clause)
		if bound == r.function {
			continue
		}
		f.If(ir.Emit(&f.Builder, ir.Bool, &ir.OnDevice{Kinds: kind}), func() {
			if bound == nil {
				signature := f.signatureOf(r.function)
				finish(f.Call(f.Module.DeclareFunction(mark.BoundName(f.File, clause), signature), f.unpackedAll(c.args)...))
			} else {
				finish(f.callBound(bound, c, clause))
			}
		}, nil)
	}
}

// callBound lets a lambda and a function stand for each other, though only the first has "this".
func (f *frame) callBound(bound *program.Function, c callSite, clause *directive.Clause) ir.Value {
	if extra := len(c.args) - len(bound.Parameters); extra == 1 && f.function.SourceName() == "lambda" {
		c.args, c.operands = c.args[1:], c.operands[1:]
	}
	hasSameType := func(a, b text.Operand) bool { return a.Type == b.Type }
	if !slices.EqualFunc(c.operands, bound.Parameters, hasSameType) || c.resultType != bound.ResultType {
		f.Report.Errorf(clause.At, "'bind' names '%s', which has another type", bound.SourceName())
		return nil
	}
	defer func() { f.hasStopped = false }()
	return f.callFunction(bound, c)
}

// boundFunction returns what a bind clause names, or nil for a symbol that the file does not declare.
func (f *frame) boundFunction(clause *directive.Clause) *program.Function {
	suffix := fmt.Sprint(mark.BindPrefix, clause.At)
	for _, each := range f.Functions {
		if strings.Contains(each.Name, suffix) && strings.HasSuffix(text.SourceName(each.Name), suffix) {
			finder := f.newRaiser(clause.At).newFrame(f.Function(each.Name), clause.At)
			finder.run(nil)
			return f.FunctionAt(finder.result)
		}
	}
	return nil
}
