package depend

import (
	"maps"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
)

// The walk over a nest collects its accesses, with the context of each.

// mostInlined limits the ops of called routines that are looked at.
const mostInlined = 4000

// largeRoutine is the number of ops from which Options.SkipsLargeRoutines applies.
const largeRoutine = 500

// learnRanges adds the facts that the signed counters of a loop around the nest lie within their ranges.
func (n *Nest) learnRanges(loop *ir.Loop) {
	for i, d := range loop.Dimensions {
		step, isConstant := ir.AsInt(d.Step)
		if t := d.First.Type(); !isConstant || t.Kind != ir.IntKind || t.Size() < 4 || !t.Signed {
			continue
		}
		moved := n.exact(loop.Body.Params[i]).minus(n.exact(d.First).poly).scaled(constant(step).likelySign())
		farthest := n.tripCount(d).shifted(-1).scaled(abs(step))
		n.facts = append(n.facts, moved, farthest.minus(moved))
	}
}

func (n *Nest) walk(region *ir.Region, at context) {
	if region == nil {
		return
	}
	for _, param := range region.Params {
		n.depths[param] = len(at.counters)
	}
	at.regions = append(slices.Clip(at.regions), region)
	hasEntry := flow.HasEntry(region)
	if hasEntry {
		// A jump that lands in the region passes its conditions by.
		at.guards = nil
		at.isCertain = false
		at.anchor = nil
	} else if at.anchor == nil {
		at.anchor = region
	}
	for _, o := range region.Ops {
		n.depths[o] = len(at.counters)
		if ir.MayRaise(o) {
			n.raising[o] = at
		}
		n.visit(o, at)
		if !hasEntry && flow.MayJump(o) {
			at = n.afterJump(o, at)
			at.anchor = region
		}
	}
}

// afterJump returns the context of what follows an op that may jump. After "if (c) continue;", c is false.
func (n *Nest) afterJump(o ir.Op, at context) context {
	if choice, ok := o.(*ir.If); ok && choice.Else == nil && endsIteration(choice.Then) {
		return n.guarded(at, choice.Condition, false)
	}
	at.isCertain = false
	return at
}

// endsIteration reports whether a region always ends in a continue or a return.
func endsIteration(region *ir.Region) bool {
	if len(region.Ops) == 0 || flow.HasEntry(region) {
		return false
	}
	switch region.Ops[len(region.Ops)-1].(type) {
	case *ir.Continue, *ir.Return:
		return !slices.ContainsFunc(region.Ops[:len(region.Ops)-1], flow.MayJump)
	}
	return false
}

func (n *Nest) visit(o ir.Op, at context) {
	switch o := o.(type) {
	case *ir.Load:
		n.scalar(o, at, o.Address, o.Volatile)
	case *ir.Store:
		n.scalar(o, at, o.Address, o.Volatile)
		n.escape(o, at, o.Value)
	case *ir.AtomicUpdate, *ir.Copy, *ir.Fill:
		n.record(o, at)
	case *ir.Private:
		n.private(o, at)
	case *ir.Call:
		n.call(o, at)
	case *ir.If:
		n.choice(o, at)
	case *ir.Select:
		n.escape(o, at, o.Then, o.Else)
	case *ir.Compare:
		if isOrderOfPointers(o) && flow.Root(o.X) != flow.Root(o.Y) {
			// The result tells how far apart they are, as their difference would.
			n.escape(o, at, o.X, o.Y)
		}
	case *ir.Cast:
		if o.Type().Kind == ir.IntKind {
			n.escape(o, at, o.Value)
		}
	case *ir.Return:
		if o.Value != nil {
			n.escape(o, at, o.Value)
		}
	case *ir.Loop:
		at = n.enter(o, at)
		at.repeater = o
		for _, private := range flow.PrivatesOf(o) {
			n.owners[private] = len(at.counters)
		}
		n.walk(o.Body, at)
	case *ir.Label:
		n.obstruct(o, at)
	case *ir.Gangs:
		n.walk(o.Body, at)
	default:
		// Its regions may run any number of times.
		at.isCertain = false
		at.repeater = o
		at.anchor = nil
		for _, inner := range o.Regions() {
			n.walk(inner, at)
		}
	}
}

func (n *Nest) choice(o *ir.If, at context) {
	walkArm := func(arm *ir.Region, holds bool) []*access {
		before := len(n.accesses)
		inside := n.guarded(at, o.Condition, holds)
		inside.anchor = nil
		n.walk(arm, inside)
		return n.accesses[before:]
	}
	inThen := walkArm(o.Then, true)
	inElse := walkArm(o.Else, false)
	if o.Type().Kind == ir.PointerKind {
		n.escape(o, at, o.Then.Result, o.Else.Result)
	}
	if len(inElse) == 0 || at.anchor == nil || flow.MayJump(o) {
		return
	}
	// What both arms write is written whichever runs.
	isSureWrite := func(a *access, arm *ir.Region) bool {
		return a.Writes && a.anchor == arm && len(a.counters) == len(at.counters)
	}
	for _, second := range inElse {
		isTwin := func(first *access) bool { return isSureWrite(first, o.Then) && first.holds(second) }
		if isSureWrite(second, o.Else) && slices.ContainsFunc(inThen, isTwin) {
			second.anchor = at.anchor
		}
	}
}

// enter makes the counters of a loop, and returns the context of its body.
func (n *Nest) enter(loop *ir.Loop, at context) context {
	for i, d := range loop.Dimensions {
		if len(n.Around)+len(at.counters) >= mostCounters {
			panic(tooComplex{})
		}
		count, step := n.tripCount(d), n.integer(d.Step)
		amount, isConstant := step.asConstant()
		c := &counter{
			symbol: n.addCounter(len(at.counters)+1, count.shifted(-1)), loop: loop, count: d.Count, needs: count.needs,
			hasUnitStep: step.equals(constant(1)) || step.equals(constant(-1)),
			countsDown:  isConstant && amount < 0,
		}
		at.counters = append(slices.Clip(at.counters), c)
		n.counters[loop] = append(n.counters[loop], c)
		moved := expression{poly: step.times(c.poly()), needs: slices.Concat(step.needs, count.needs)}
		n.defineCounter(loop.Body.Params[i], d.First, moved)
	}
	return at
}

// defineCounter says that a loop's variable is its first value, moved by some integers or elements.
func (n *Nest) defineCounter(variable, first ir.Value, moved expression) {
	t := first.Type()
	if t.Kind == ir.PointerKind {
		n.places[variable] = n.place(first).indexed(moved, t.Elem.Size())
		return
	}
	value := n.exact(first).sum(moved)
	value.wraps = t.Size() < 4 || t.Size() == 4 && !t.Signed
	n.expressions[variable] = value
}

// record adds what an op itself touches.
func (n *Nest) record(o ir.Op, at context) {
	_, isAtomic := o.(*ir.AtomicUpdate)
	for _, r := range alias.Of(o) {
		a := &access{context: at, place: n.place(r.Address), Reference: r, op: o, isAtomic: isAtomic}
		n.accesses = append(n.accesses, a)
		if _, isLoad := o.(*ir.Load); isLoad {
			n.accessOf[o] = a
		}
	}
}

// scalar records a load or a store, unless it is of a variable that no pointer reaches.
func (n *Nest) scalar(o ir.Op, at context, address ir.Value, isVolatile bool) {
	if n.Scalars[address] {
		return
	}
	if isVolatile {
		n.obstruct(o, at)
	}
	n.record(o, at)
}

// escape notes the pointers among some values that an op passes on.
func (n *Nest) escape(o ir.Op, at context, values ...ir.Value) {
	store, isStore := o.(*ir.Store)
	if isStore && n.Scalars[store.Address] && !n.Aliases.Uses.Through(store.Address).Reads {
		// Forwarding has replaced every load of the variable.
		return
	}
	for _, v := range values {
		if v.Type().IsDataPointer() {
			n.escapes = append(n.escapes, &access{context: at, place: n.place(v), op: o})
		}
	}
}

// private records what a recipe does to its original.
func (n *Nest) private(o *ir.Private, at context) {
	if n.Scalars[o.Var] {
		return
	}
	for _, r := range alias.Of(o) {
		a := &access{context: at, place: n.place(o.Var), Reference: r, op: o}
		if r.Address != o.Var {
			// The section is behind a pointer, which may be another in each iteration.
			a.place = place{root: n.add(symbol{value: o.Var, depth: len(at.counters)}), levels: []level{{}}}
		}
		n.accesses = append(n.accesses, a)
	}
}

// obstruct notes an op that keeps the loops around it in order.
func (n *Nest) obstruct(o ir.Op, at context) {
	if at.call != nil {
		o = at.call
	}
	n.obstructions = append(n.obstructions, at)
	for _, c := range at.counters {
		if n.obstacles[c.loop] == nil {
			n.obstacles[c.loop] = o
		}
	}
}

// call looks at a copy of the routine's body, with the arguments in place of its parameters.
func (n *Nest) call(o *ir.Call, at context) {
	callee := flow.RoutineOf(o)
	isSkipped := callee != nil && n.SkipsLargeRoutines && callee.Body.Size() >= largeRoutine
	if callee == nil || isSkipped || callee.Level == ir.Gang || n.inlined > mostInlined {
		n.opaqueCall(o, at)
		return
	}
	arguments := map[ir.Value]ir.Value{}
	for i, param := range callee.Body.Params {
		arguments[param] = o.Args[i]
	}
	body := callee.Body.Clone(arguments)
	n.adopt(body)
	if at.call == nil {
		at.call = o
	}
	n.walk(body, at)
	if returns := ir.All[*ir.Return](body); len(returns) == 1 && returns[0].Value != nil {
		n.results[o] = returns[0].Value
	}
}

// opaqueCall records a call whose callee is not looked into.
func (n *Nest) opaqueCall(o *ir.Call, at context) {
	if flow.IsPureCall(o) {
		return
	}
	n.obstruct(o, at)
	if alias.StoresResults(o) && flow.TouchesOnlyArguments(o) {
		n.record(o, at)
	} else {
		n.escape(o, at, o.Args...)
	}
}

// adopt readies a copy of a routine's body for the analysis.
func (n *Nest) adopt(body *ir.Region) {
	n.Aliases.Include(body)
	scalars, own := flow.Scalars{}, body.Defined()
	for v := range own {
		if flow.IsLocal(v) {
			scalars[v] = n.Aliases.Uses.IsPlainScalar(v)
		}
	}
	if ir.Has[*ir.For](body) {
		loops.Counter{Scalars: scalars, Aliases: n.Aliases}.Count(body, loops.Any)
		n.Aliases.Include(body)
	}
	maps.Copy(n.Scalars, scalars)
	n.inlined += len(own) + 1
}

func isOrderOfPointers(o *ir.Compare) bool {
	return o.X.Type().IsDataPointer() && o.Operator != ir.Equal && o.Operator != ir.NotEqual
}
