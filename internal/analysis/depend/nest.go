// Package depend finds out which memory a loop nest touches, and whether its iterations can conflict.
//
// A subscript is a polynomial in the numbers of iterations and in values that the analysis does not
// look into. Every question becomes a claim that some polynomial is never negative. A claim that is
// neither proved nor refuted, and whose terms are known before the nest, is left to a run-time test.
//
// The IR must have had its scalars forwarded.
package depend

import (
	"maps"
	"slices"
	"sync"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
)

const (
	mostSymbols = 200_000
	// mostInlined limits the ops of called routines that are looked at.
	mostInlined = 4000
)

// Nest is the memory accesses of a region.
type Nest struct {
	Options
	accesses []*access
	// counters has the symbol of each dimension of each loop.
	counters map[*ir.Loop][]*counter
	// obstacles has, for each loop, the first op whose effects are not known.
	obstacles map[*ir.Loop]ir.Op
	// obstructions has the context of every such op.
	obstructions []context
	// escapes is the pointers that go where they cannot be followed.
	escapes []*access
	// facts is polynomials that are at least 0 throughout.
	facts []poly
	// gaveUp says that the nest is too large to analyse.
	gaveUp bool

	symbols     []*symbol
	opaques     map[ir.Value]*symbol
	numbered    map[string]*symbol
	expressions map[ir.Value]expression
	places      map[ir.Value]place
	accessOf    map[ir.Value]*access
	// depths has each value of the nest, with the number of counters around it.
	depths map[ir.Value]int
	// owners gives the depth of the counter whose iterations each have their own copy.
	owners map[*ir.Private]int
	groups map[string]*group
	// results gives what a call returns, in terms of its arguments.
	results map[*ir.Call]ir.Value
	// raising has the context of each op that may raise a floating-point exception.
	raising map[ir.Value]context
	// firstLoads has the load that first gave each symbol, and reloaded the loads that count as giving the
	// same although a write came between.
	firstLoads map[*symbol]*access
	reloaded   []*access
	// effects is all that the region touches.
	effects func() []alias.Reference
	// inBounds keeps the answers of staysInBounds.
	inBounds map[*level]alternatives
	inlined  int
	steps    int
}

// Options is what a nest's surroundings say about it.
type Options struct {
	// Scalars are left out of the accesses.
	Scalars flow.Scalars
	// Aliases is that of the whole construct or routine. The analysis adds to it.
	Aliases *alias.Analysis
	// Around is the loops that enclose the nest.
	Around []*ir.Loop
	// Notation names the accesses in results.
	Notation ir.Notation
}

// counter is one dimension of a loop. Its symbol is the number of the iteration, from 0.
type counter struct {
	*symbol
	loop  *ir.Loop
	count ir.Value
	needs []poly
	// hasUnitStep says that the step is 1 or -1.
	hasUnitStep bool
}

// context is when an op runs.
type context struct {
	counters []*counter
	guards   []guard
	// isCertain says that it runs whenever its loops do and its guards hold.
	isCertain bool
	// repeater is the innermost loop of any kind, or nil.
	repeater ir.Op
	// call is the op of the nest itself through which it was reached, if any.
	call *ir.Call
	// regions is those around it, outermost first.
	regions []*ir.Region
	// anchor is the outermost of these in which whatever comes later can count on its having run, for every
	// iteration of the loops between. It is nil if a jump may land after it.
	anchor *ir.Region
}

// access is a read or a write of memory.
type access struct {
	context
	place
	alias.Reference
	// op is nil for a read that comes before the nest.
	op       ir.Op
	isAtomic bool
}

// Analyze collects the accesses of a region.
func Analyze(region *ir.Region, options Options) *Nest {
	n := &Nest{
		Options: options, counters: map[*ir.Loop][]*counter{}, obstacles: map[*ir.Loop]ir.Op{},
		opaques: map[ir.Value]*symbol{}, numbered: map[string]*symbol{}, expressions: map[ir.Value]expression{},
		places: map[ir.Value]place{}, accessOf: map[ir.Value]*access{}, depths: map[ir.Value]int{}, results: map[*ir.Call]ir.Value{},
		owners: map[*ir.Private]int{}, groups: map[string]*group{}, raising: map[ir.Value]context{},
		firstLoads: map[*symbol]*access{}, inBounds: map[*level]alternatives{},
	}
	n.Scalars = maps.Clone(n.Scalars)
	n.effects = sync.OnceValue(func() []alias.Reference { return n.Aliases.Effects(region) })
	n.gaveUp = !attempt(func() {
		for _, loop := range options.Around {
			n.learnRanges(loop)
		}
		n.walk(region, context{isCertain: true})
	})
	return n
}

// The analysis gives up on a nest with more loops around one access, or whose proofs take more steps.
const (
	mostCounters = 12
	mostSteps    = 100_000
)

func (n *Nest) spend() {
	if n.steps++; n.steps > mostSteps {
		panic(tooComplex{})
	}
}

// attempt reports whether some work ended without meeting a limit.
func attempt(work func()) (ended bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (tooComplex{}) {
			panic(cause)
		}
	}()
	work()
	return true
}

func (n *Nest) learnRanges(loop *ir.Loop) {
	for i, d := range loop.Dimensions {
		step, isConstant := ir.AsInt(d.Step)
		if t := d.First.Type(); !isConstant || t.Kind != ir.IntKind || t.Size() < 4 || !t.Signed {
			continue
		}
		moved := n.exact(loop.Body.Params[i]).minus(n.exact(d.First).poly).scaled(constant(step).likelySign())
		n.facts = append(n.facts, moved, n.tripCount(d).shifted(-1).scaled(max(step, -step)).minus(moved))
	}
}

func (n *Nest) walk(region *ir.Region, at context) {
	if region == nil {
		return
	}
	for _, param := range region.Params {
		n.depths[param] = len(at.counters)
	}
	// A jump that lands in the region passes its conditions by.
	hasEntry := flow.HasEntry(region)
	at.regions = append(slices.Clip(at.regions), region)
	if hasEntry {
		at.guards, at.isCertain, at.anchor = nil, false, nil
	} else if at.anchor == nil {
		at.anchor = region
	}
	for _, o := range region.Ops {
		n.depths[o] = len(at.counters)
		if ir.MayRaise(o) {
			n.raising[o] = at
		}
		n.visit(o, at)
		if !flow.MayJump(o) {
			continue
		}
		if !hasEntry {
			at.anchor = region
		}
		if choice, ok := o.(*ir.If); ok && !hasEntry && choice.Else == nil && endsIteration(choice.Then) {
			at = n.guarded(at, choice.Condition, false)
		} else {
			at.isCertain = false
		}
	}
}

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
		at.isCertain, at.repeater, at.anchor = false, o, nil
		for _, inner := range o.Regions() {
			n.walk(inner, at)
		}
	}
}

func (n *Nest) choice(o *ir.If, at context) {
	arm := func(region *ir.Region, holds bool) []*access {
		inside, before := n.guarded(at, o.Condition, holds), len(n.accesses)
		inside.anchor = nil
		n.walk(region, inside)
		return n.accesses[before:]
	}
	inThen, inElse := arm(o.Then, true), arm(o.Else, false)
	if o.Type().Kind == ir.PointerKind {
		n.escape(o, at, o.Then.Result, o.Else.Result)
	}
	// What both arms write is written whichever runs.
	isSureWrite := func(a *access, arm *ir.Region) bool {
		return a.Writes && a.anchor == arm && len(a.counters) == len(at.counters)
	}
	for _, second := range inElse {
		isTwin := func(first *access) bool { return isSureWrite(first, o.Then) && first.holds(second) }
		if isSureWrite(second, o.Else) && slices.ContainsFunc(inThen, isTwin) && at.anchor != nil && !flow.MayJump(o) {
			second.anchor = at.anchor
		}
	}
}

func (n *Nest) enter(loop *ir.Loop, at context) context {
	for i, d := range loop.Dimensions {
		if len(n.Around)+len(at.counters) >= mostCounters {
			panic(tooComplex{})
		}
		count, step := n.tripCount(d), n.integer(d.Step)
		c := &counter{loop: loop, count: d.Count, needs: count.needs}
		c.hasUnitStep = step.equals(constant(1)) || step.equals(constant(-1))
		c.symbol = n.add(symbol{depth: len(at.counters) + 1, low: poly{}, high: count.shifted(-1)})
		at.counters = append(slices.Clip(at.counters), c)
		n.counters[loop] = append(n.counters[loop], c)
		moved := expression{poly: step.times(c.poly()), needs: slices.Concat(step.needs, count.needs)}
		if t, param := d.First.Type(), loop.Body.Params[i]; t.Kind == ir.PointerKind {
			n.places[param] = n.place(d.First).indexed(moved, t.Elem.Size())
		} else {
			first := n.exact(d.First)
			n.expressions[param] = expression{first.plus(moved.poly), slices.Concat(first.needs, moved.needs), t.Size() < 4 || t.Size() == 4 && !t.Signed}
		}
	}
	return at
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

func (n *Nest) escape(o ir.Op, at context, values ...ir.Value) {
	if store, ok := o.(*ir.Store); ok && n.Scalars[store.Address] && !n.Aliases.Uses.Through(store.Address).Reads {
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
	if callee == nil || callee.Level == ir.Gang || n.inlined > mostInlined {
		switch {
		case flow.IsPureCall(o):
		case alias.StoresResults(o) && flow.TouchesOnlyArguments(o):
			n.obstruct(o, at)
			n.record(o, at)
		default:
			n.obstruct(o, at)
			n.escape(o, at, o.Args...)
		}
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

// adopt readies a copy of a routine's body for the analysis.
func (n *Nest) adopt(body *ir.Region) {
	n.Aliases.Include(body)
	scalars, own := flow.Scalars{}, body.Defined()
	for v := range own {
		switch v.(type) {
		case *ir.Alloca, *ir.Private:
			scalars[v] = n.Aliases.Uses.IsPlainScalar(v)
		}
	}
	loops.Counter{Scalars: scalars, Aliases: n.Aliases}.Count(body, loops.Any)
	maps.Copy(n.Scalars, scalars)
	n.Aliases.Include(body)
	n.inlined += len(own) + 1
}
