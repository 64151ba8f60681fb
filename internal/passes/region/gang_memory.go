package region

import (
	"slices"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// A gang may have memory to itself that no variable names:
//
//	double *w = malloc(m * sizeof *w);      // in the region, outside its gang loops
//	double *w = pool + slot * m;            // with a slot that an atomic capture gave it
//	void flux(double *w)                    // in a routine, which may be given an array of the calling gang
//
// This file finds the loops that write such memory.

// gangMemory returns the values of a region that may lead to such memory, apart from a routine's parameters.
func gangMemory(region *ir.Region) *flow.Taint {
	uses := flow.UsesIn(region)
	var sources []ir.Value
	region.Walk(func(o ir.Op) bool {
		if mayDifferByGang(o, uses) {
			sources = append(sources, o)
		}
		return loops.GangDimensionOf(o) == 0
	})
	return flow.Spread(region, sources)
}

// mayDifferByGang reports whether an op may give gangs different results from the same operands.
func mayDifferByGang(o ir.Op, uses flow.Uses) bool {
	switch o := o.(type) {
	case *ir.AtomicUpdate:
		return len(uses[o]) > 0
	case *ir.Call:
		routine := flow.RoutineOf(o)
		if routine == nil {
			return !flow.IsPureCall(o)
		}
		return slices.ContainsFunc(flow.WithRoutines(routine.Body), func(body *ir.Region) bool {
			return body.Contains(func(inner ir.Op) bool {
				call, isCall := inner.(*ir.Call)
				return ir.Is[*ir.AtomicUpdate](inner) || isCall && flow.RoutineOf(call) == nil && !flow.IsPureCall(call)
			})
		})
	}
	return false
}

// markGangMemory sets SharesGangMemory. Such a loop is independent only as far as gangs go.
func (p *parallelizer) markGangMemory() {
	memory := gangMemory(p.body)
	if p.isRoutine() {
		isNoPointer := func(v ir.Value) bool { return v.Type().Kind != ir.PointerKind }
		memory.Add(slices.DeleteFunc(ir.Values(p.body.Params), isNoPointer))
	}
	for _, loop := range gangLoops(p.body) {
		if loop.Level == ir.Gang && len(loop.Dimensions) > 0 && memory.IsWrittenIn(loop.Body) {
			tests, conflict := depend.Analyze(flow.Alone(loop), p.analysisOptions(nil)).Independent(loop)
			loop.SharesGangMemory = loop.SharesGangMemory || conflict != nil || !tests.IsEmpty()
		}
	}
}

// keepGangMemory is as keepGangValues, for memory with no name. All it can do is to give the construct one gang.
func (g *gangValues) keepGangMemory() {
	if g.gangs != nil && g.gangs.IsSingle() {
		return
	}
	filler := findFiller(g.region, g.privates)
	switch {
	case filler == nil:
	case g.gangs != nil:
		useOneGang(g.gangs)
		g.Remark(filler.Pos(), source.LoopTopic,
			"the region has one gang, since a loop with no 'gang' clause leaves values in a gang's own memory here")
	default:
		g.Warnf(filler.Pos(), "acc-lost-value",
			"the gangs share a loop here, so each has only its own part of the memory that it fills; "+
				"make the routine 'vector', or write 'gang' on the loop if this is meant")
	}
}

// findFiller returns a loop or call in which an implied gang loop writes memory of the gang's own, or nil.
func findFiller(region *ir.Region, privates []*ir.Private) ir.Op {
	memory := gangMemory(region)
	for _, loop := range gangLoops(region) {
		if loop.GangIsImplied && !endsGang(region, loop) && memory.IsWrittenIn(loop.Body) {
			return loop
		}
	}
	if !callsGangRoutine(region) {
		return nil
	}
	var variables []ir.Value
	for _, variable := range ir.All[*ir.Alloca](region) {
		variables = append(variables, variable)
	}
	for _, private := range privates {
		if !ir.IsReduction(private) {
			variables = append(variables, private)
		}
	}
	memory.AddAddresses(variables)
	for _, call := range ir.All[*ir.Call](region) {
		if fillsArgument(call, memory, nil) {
			return call
		}
	}
	return nil
}

// endsGang reports whether a gang does nothing after a loop but free memory.
func endsGang(region *ir.Region, loop *ir.Loop) bool {
	at := slices.Index(region.Ops, ir.Op(loop))
	return at >= 0 && !slices.ContainsFunc(region.Ops[at+1:], func(o ir.Op) bool {
		call, isCall := o.(*ir.Call)
		return !ir.IsPure(o) && !ir.Is[*ir.Return](o) && !(isCall && flow.LibraryName(call) == "free")
	})
}

// fillsArgument reports whether an implied gang loop in a routine may write through an argument that leads to memory.
// callers is the routines on the way to the call.
func fillsArgument(call *ir.Call, memory *flow.Taint, callers []*ir.Function) bool {
	routine := flow.RoutineOf(call)
	if routine == nil || loops.GangDimensionOf(call) == 0 || slices.Contains(callers, routine) {
		return false
	}
	var own []ir.Value
	for i, parameter := range routine.Body.Params {
		if i < len(call.Args) && parameter.Type().Kind == ir.PointerKind && memory.Has(call.Args[i]) {
			own = append(own, parameter)
		}
	}
	reached := flow.Spread(routine.Body, own)
	fills := func(loop *ir.Loop) bool { return loop.GangIsImplied && reached.IsWrittenIn(loop.Body) }
	passesOn := func(inner *ir.Call) bool { return fillsArgument(inner, reached, append(callers, routine)) }
	return slices.ContainsFunc(gangLoops(routine.Body), fills) ||
		slices.ContainsFunc(ir.All[*ir.Call](routine.Body), passesOn)
}
