package translate

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// A procedure that is an argument, a pointer or a binding is the host's address on every device, as in C. A CPU calls
// that. A GPU finds the routine that is its target, among those of the file or else by a search:
//
//	p(x)   =>   p == f ? f.routine(x) : accgo1_find_routine(site, p)(x)

var procedureType = ir.PointerTo(ir.FunctionOf(ir.Void))

// addressOfProcedure translates the fir.address_of of one.
func (t *translator) addressOfProcedure(symbol string) (address ir.Value) {
	global := t.hostFunction(symbol, procedureType.Elem)
	switch {
	case t.Module.Kinds()&gpus == 0 || t.targetOf(symbol) != nil || t.definitionOf(symbol) != nil:
		return global
	case t.site == nil:
		t.unsupported("outside a compute construct, taking the address of another file's procedure")
	}
	// Its own file has its target, so here it is only a value of the host's.
	t.inPrologue(func() { address = t.Load(t.Slot(global)) })
	return address
}

// targetOf returns the routine that a GPU calls for a procedure's address, or nil.
func (u *Unit) targetOf(symbol string) *ir.Function {
	definition := u.definitionOf(symbol)
	// A call through a pointer cannot pass what a gang routine or an internal procedure needs to know.
	if definition == nil || hasHostAssociation(definition) || u.levelOf(symbol).Level == ir.Gang {
		return nil
	}
	routine := u.routine(symbol)
	routine.TargetOf = u.hostFunction(symbol, procedureType.Elem)
	return routine
}

// callPointer calls the procedure at an address.
func (t *translator) callPointer(pointer ir.Value, c callSite) ir.Value {
	return t.withCopies(c, func(c callSite) ir.Value {
		callHost := func() ir.Value {
			if !t.canCallHost(c) {
				t.unsupported("this kind of argument or result of a procedure that is an argument or a pointer")
			}
			if needsThunk(c) {
				return t.callThunk(Thunk{}, pointer, t.resultType(c.result), t.pass(c))
			}
			return t.Call(t.Convert(pointer, ir.PointerTo(t.signature(c, 0))), t.pass(c)...)
		}
		if t.Module.Kinds()&gpus == 0 {
			return callHost()
		}
		callTarget := func() ir.Value { return t.callTarget(pointer, c, t.candidatesFor(c)) }
		return t.either(t.isOnGPU(), c, callTarget, callHost)
	})
}

// candidatesFor returns the targets of the file's procedures that a call may lead to.
func (t *translator) candidatesFor(c callSite) (targets []*ir.Function) {
	for _, symbol := range t.passedProcedures() {
		definition := t.symbols[symbol]
		parameters, results := t.types.Signature(definition)
		fits := slices.EqualFunc(parameters, c.parameters, isPassedAlike) && cmp.Or(results...) == c.result
		// One with no directive may be meant for the host, so it must be able to fall back on that with no error.
		mayBeRoutine := t.directives[symbol] != nil || len(definition.All(fir.Computes...)) == 0 && !needsThunk(c)
		// The loops of any other would be shared among threads that may have different pointers.
		if fits && mayBeRoutine && t.levelOf(symbol).Level == 0 && t.targetOf(symbol) != nil {
			targets = append(targets, t.targetOf(symbol))
		}
	}
	return targets
}

// callTarget tries each candidate, and then the search.
func (t *translator) callTarget(pointer ir.Value, c callSite, candidates []*ir.Function) ir.Value {
	call := func(routine ir.Value) ir.Value {
		result := t.Call(routine, t.pass(c)...)
		result.(*ir.Call).ThroughPointer = true
		return result
	}
	if len(candidates) == 0 {
		found := rt.FindRoutine.Call(&t.Builder, t.Module, abi.SiteOf(t.Module, t.At), pointer)
		return call(t.Convert(found, ir.PointerTo(t.signature(c, 0))))
	}
	return t.either(t.Compare(ir.Equal, pointer, candidates[0].TargetOf), c,
		func() ir.Value { return call(candidates[0]) },
		func() ir.Value { return t.callTarget(pointer, c, candidates[1:]) })
}

// binding returns the procedure that a fir.dispatch calls. The descriptions of types are in the host's memory, so for
// a GPU the host has to look it up before the construct.
func (t *translator) binding(dispatch *mlir.Op) (procedure ir.Value) {
	object, declared := t.place(dispatch.Operands[0]), t.types.Of(dispatch.Operands[0]).Target().Scalar()
	description := t.typeInfoOf(object)
	lookUp := func() ir.Value {
		bindings := t.Load(t.Convert(description, ir.PointerTo(ir.Address)))
		offset := fir.BindingOffset(t.symbols[declared.Name], dispatch)
		return t.Load(t.Offset(bindings, ir.Index(offset), procedureType))
	}
	if t.site != nil && t.site.isInPrologue(description) {
		t.inPrologue(func() {
			// The construct may make the call under a condition that does not hold.
			exists := t.Binary(ir.And, t.Convert(description, ir.Bool), cmp.Or(object.root.exists, ir.Truth(true)))
			procedure = t.Ternary(exists, t.Yielding(lookUp), &ir.Region{Result: t.zero(procedureType)})
		})
		return procedure
	}
	if t.Module.Kinds()&gpus == 0 {
		return lookUp()
	}
	name := dispatch.Get("method").Text()
	problem := "the type of this object is not known before the construct starts; declare the binding " +
		"non_overridable, declare the object type(" + fir.SourceName(declared.Name) + "), or call the procedure directly"
	if !t.options.GPUIsOptional {
		t.constructs.Failf(t.At, "the binding '%s' cannot be called on a GPU or on sim: %s", name, problem)
	}
	// An empty routine has the passes leave the program to the CPU.
	symbol := fmt.Sprint("accgo.binding.", len(t.Module.Functions))
	marker := t.Module.AddFunction(symbol, procedureType.Elem, ir.DeviceCode)
	marker.SourceName, marker.At, marker.HostOnly, marker.HostOnlyAt = name, t.At, problem, t.At
	ir.Do(&ir.Builder{Region: marker.Body, At: t.At}, &ir.Return{})
	t.Call(marker)
	return lookUp()
}
