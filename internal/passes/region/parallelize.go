package region

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

const (
	// shortLoop is the constant trip count below which an inner loop with no directive is left in order.
	shortLoop = 16
	// mostVersions is how many tests at run time may fail, one after another, before a nest runs in order.
	mostVersions = 2
)

// Parallelize decides the auto loops, and those with no directive. It also makes sure that the
// iterations of every independent loop have their own scalars, where that keeps the serial result.
func Parallelize(c *pass.Context) {
	for routine := range c.Routines() {
		(&parallelizer{Context: c, body: routine.Body}).run()
	}
	for k := range c.Constructs() {
		if k.Construct() != ir.Serial {
			(&parallelizer{Context: c, body: k.Body, kind: k.Construct(), results: k.Results}).run()
			continue
		}
		for _, loop := range ir.All[*ir.Loop](k.Body) {
			loops.RunInOrder(loop)
		}
	}
}

type parallelizer struct {
	*pass.Context
	body *ir.Region
	// construct is empty in a routine.
	kind      ir.Directive
	results   []*ir.Variable
	scalars   flow.Scalars
	aliases   *alias.Analysis
	hasLabels bool
	// isInGangs says that every gang runs what is outside gang loops.
	isInGangs bool
}

func (p *parallelizer) run() {
	p.aliases, p.hasLabels = p.AliasesIn(p.body), ir.Has[*ir.Label](p.body)
	p.scalars = p.aliases.Scalars(p.body)
	p.countLoops()
	p.splitLaunch()
	p.isInGangs = p.kind == ir.NoDirective || ir.Has[*ir.Gangs](p.body)
	p.nests(p.body, nil, mostVersions)
	p.body.RemoveUnused()
}

func (p *parallelizer) analyze(region *ir.Region, around []*ir.Loop) *depend.Nest {
	return depend.Analyze(region, depend.Options{Notation: p.Module.Notation, Scalars: p.scalars, Aliases: p.AliasesIn(p.body), Around: around})
}

// nests decides each outermost loop that may be independent. Each may have so many more versions.
func (p *parallelizer) nests(region *ir.Region, around []*ir.Loop, versions int) {
	for _, o := range slices.Clone(region.Ops) {
		loop, isLoop := o.(*ir.Loop)
		if isLoop && loop.Mode != ir.Seq && len(loop.Dimensions) > 0 && p.nest(region, loop, around, versions) {
			continue
		}
		inner := around
		if isLoop {
			inner = append(slices.Clip(around), loop)
		}
		for _, nested := range o.Regions() {
			if nested != nil {
				p.nests(nested, inner, versions)
			}
		}
	}
}

// decision is that a loop is independent.
type decision struct {
	loop    *ir.Loop
	scalars []scalarUse
	// tests is nil for a loop that a directive made independent.
	tests *depend.Tests
}

// nest returns false if its outermost loop has to run in order, which leaves the others undecided.
func (p *parallelizer) nest(region *ir.Region, top *ir.Loop, around []*ir.Loop, versions int) bool {
	analysis := p.analyze(flow.Alone(top), around)
	if top.Directive == ir.NoDirective && len(around) > 0 && isFromTable(top.Dimensions[0].Count, 3) && isFromTable(top.Dimensions[0].First, 1) {
		p.Remark(top.Pos(), source.LoopTopic, inOrder+"a launch for each row would cost more than the row")
		loops.RunInOrder(top)
		return false
	}
	first := p.decide(analysis, top, true)
	if first == nil || versions == 0 && first.tests != nil && !first.tests.IsEmpty() {
		p.runAlone(top)
		return false
	}
	// Where a directive shares out the outer loop, LLVM tests the inner ones itself. A GPU needs our test.
	tests, forDevices := first.tests, first.tests == nil
	if forDevices {
		tests = analysis.NoTests()
	}
	mayTest := forDevices && p.Module.Kinds()&^device.Shared != 0 && versions > 0
	decisions := []*decision{first}
	var ordered []*ir.Loop
	for _, loop := range ir.All[*ir.Loop](top.Body) {
		if loop.Mode == ir.Seq || len(loop.Dimensions) == 0 {
			continue
		}
		d := p.decide(analysis, loop, false)
		if d != nil && d.tests != nil && mayTest && !d.tests.HasRows() {
			tests.Add(d.tests)
		}
		if d != nil && (d.tests == nil || tests.Covers(d.tests)) {
			decisions = append(decisions, d)
			continue
		}
		if ordered = append(ordered, loop); d != nil {
			explainUntested(p.Context, loop, d.tests)
		}
	}
	if !tests.IsEmpty() {
		fallback := p.version(region, top, tests, forDevices)
		// Where pointers overlap, they do so for the inner loops too.
		if versions--; forDevices || !tests.HasConditions() {
			versions = 0
		}
		p.quietly(func() { p.nests(fallback, around, versions) })
		for _, d := range decisions {
			if d.tests != nil && !d.tests.IsEmpty() && (forDevices || d.loop == top) {
				explainTests(p.Context, d.loop, d.tests, forDevices)
			}
		}
	}
	for _, loop := range ordered {
		p.runAlone(loop)
	}
	p.addReruns(decisions)
	p.apply(decisions)
	return true
}

// isFromTable reports whether a value is a few steps from an element of an array, as the length of a sparse row is.
func isFromTable(v ir.Value, steps int) bool {
	if load, ok := v.(*ir.Load); ok {
		element, ok := load.Address.(*ir.PtrStride)
		return ok && !ir.IsConstant(element.Index)
	}
	o, ok := v.(ir.Op)
	return ok && steps > 0 && slices.ContainsFunc(o.Operands(), func(operand *ir.Value) bool { return isFromTable(*operand, steps-1) })
}

// decide returns nil for a loop that has to run in order.
func (p *parallelizer) decide(analysis *depend.Nest, loop *ir.Loop, isTop bool) *decision {
	if loop.Mode == ir.Auto && p.leavesToInnerLoops(loop) {
		return nil
	}
	if count, isConstant := ir.AsInt(loop.Dimensions[0].Count); isConstant && count < shortLoop && loop.Directive == ir.NoDirective && !isTop {
		p.Remark(loop.Pos(), source.LoopTopic, "loop runs in order, since it is short")
		return nil
	}
	shareable, carried := p.classifyScalars(loop)
	needsProof := loop.NeedsProof || slices.ContainsFunc(shareable, func(use scalarUse) bool { return p.needsProof(loop, use) })
	if loop.Mode == ir.Independent && !needsProof {
		return p.trust(analysis, loop, shareable, carried)
	}
	for _, use := range shareable {
		if use.reduction != "" && !p.mayReduce(analysis, loop, use) {
			carried = append(carried, carriedScalar{use.scalar, true})
		}
	}
	if len(carried) > 0 {
		explainScalar(p.Context, loop, carried[0])
		return nil
	}
	tests, conflict := analysis.Independent(loop)
	if conflict != nil {
		explainConflict(p.Context, loop, conflict)
		return nil
	}
	return &decision{loop, shareable, tests}
}

// isSharedByGangs reports whether every gang comes to a loop, and runs its own part of it.
func (p *parallelizer) isSharedByGangs(loop *ir.Loop) bool {
	return loop.Level&ir.Gang != 0 && p.isInGangs
}

// runAlone makes a loop run in order. If gangs shared it, there must then be only one.
func (p *parallelizer) runAlone(loop *ir.Loop) {
	if loop.Mode == ir.Independent && p.isSharedByGangs(loop) {
		for _, gangs := range ir.All[*ir.Gangs](p.body) {
			useOneGang(gangs)
		}
	}
	loops.RunInOrder(loop)
}

// needsProof reports whether a directive's word is not enough for a loop, since it updates a scalar in an order
// that matters. A gang's own scalar has no serial result to keep.
func (p *parallelizer) needsProof(loop *ir.Loop, use scalarUse) bool {
	_, isOfHost := use.scalar.(*ir.DevicePointer)
	return use.order > flow.RoundsByOrder && (isOfHost || !p.isSharedByGangs(loop))
}

// leavesToInnerLoops reports whether directives inside a loop have taken the levels that it could have.
func (p *parallelizer) leavesToInnerLoops(loop *ir.Loop) bool {
	isTaken := loop.Level == 0 && slices.ContainsFunc(ir.All[*ir.Loop](loop.Body), func(inner *ir.Loop) bool {
		return inner.Level&ir.Gang != 0 || loop.Directive == ir.NoDirective && p.kind != ir.Kernels && inner.Directive != ir.NoDirective && inner.Mode != ir.Seq
	})
	if isTaken {
		p.Remark(loop.Pos(), source.LoopTopic, "loop runs in order, since directives share out the loops inside it")
	}
	return isTaken
}

// mayReduce reports whether a loop may reorder the updates of a scalar that no clause names.
func (p *parallelizer) mayReduce(analysis *depend.Nest, loop *ir.Loop, use scalarUse) bool {
	switch use.order {
	case flow.RoundsByOrder:
		return p.kind == ir.Kernels || loop.Mode == ir.Independent
	case flow.RarelyNeedsOrder:
		return p.mayRerun(analysis, loop)
	}
	return use.order == flow.AnyOrder
}

// trust takes a directive's word that a loop is independent, unless that is plainly false.
func (p *parallelizer) trust(analysis *depend.Nest, loop *ir.Loop, shareable []scalarUse, carried []carriedScalar) *decision {
	isSharedByGangs := p.isSharedByGangs(loop)
	// A routine has no say in the number of gangs. The checker is there to show such races.
	mayMend := !(isSharedByGangs && p.kind == ir.NoDirective) && !p.Sanitize
	if conflict := analysis.Recurrence(loop, isSharedByGangs && loop.Level == ir.Gang); conflict != nil {
		if warnOfRecurrence(p.Context, loop, "an element of '"+conflict.Write.Name+"'", mayMend, notesOn(conflict)); mayMend {
			return nil
		}
	}
	for _, c := range carried {
		switch _, isOfHost := c.scalar.(*ir.DevicePointer); {
		case isSharedByGangs && !isOfHost:
		case c.isRead:
			if warnOfRecurrence(p.Context, loop, "a value of '"+nameOf(c.scalar)+"'", mayMend, scalarNotes(loop, c.scalar)); mayMend {
				return nil
			}
		case !p.Sanitize && flow.UsesIn(loop.Body).Through(c.scalar).Reads:
			shareable = append(shareable, scalarUse{scalar: c.scalar, needsAny: true})
		}
	}
	return &decision{loop: loop, scalars: slices.DeleteFunc(shareable, func(use scalarUse) bool {
		if use.reduction != "" {
			return p.NoImplicitReductions && p.kind != ir.Kernels && !ir.IsReduction(use.scalar) || loop.GangDimension > 1
		}
		// A gang's own scalar keeps the value from its own last iteration.
		_, isOfHost := use.scalar.(*ir.DevicePointer)
		if p.Sanitize && slices.Contains(p.results, flow.VariableAt(use.scalar)) {
			return true
		}
		return use.needsLast && (isSharedByGangs || p.Sanitize) && !isOfHost || use.flag != nil && isOfHost
	})}
}

// version puts a nest in one arm of a test, and returns the other, which has a copy of it.
func (p *parallelizer) version(region *ir.Region, top *ir.Loop, tests *depend.Tests, forDevices bool) (fallback *ir.Region) {
	own := flow.WithPrivates(top)
	copies := map[ir.Value]ir.Value{}
	fallback = own.Clone(copies)
	p.scalars.AddCopies(copies)
	for _, loop := range ir.All[*ir.Loop](fallback) {
		loop.IsQuiet = true
	}
	if !forDevices {
		loops.RunInOrder(copies[top].(*ir.Loop))
		forgetTypes(fallback)
	}
	region.InsertBefore(top, func(b *ir.Builder) {
		build := func() ir.Value { return tests.Build(b, p.Module) }
		if forDevices {
			isSeparate := ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: p.Module.Kinds() &^ device.Shared})
			ir.Do(b, &ir.If{Condition: b.Ternary(isSeparate, b.Yielding(build), &ir.Region{Result: ir.Truth(false)}), Then: own, Else: fallback})
		} else {
			ir.Do(b, &ir.If{Condition: build(), Then: own, Else: fallback})
		}
	})
	region.Ops = slices.DeleteFunc(region.Ops, func(o ir.Op) bool { return slices.Contains(own.Ops, o) })
	return fallback
}

// forgetTypes keeps LLVM from telling accesses apart by type, in code that runs because they were found to overlap.
func forgetTypes(region *ir.Region) {
	for _, store := range ir.All[*ir.Store](region) {
		store.MayAlias = true
	}
}

func (p *parallelizer) quietly(work func()) {
	defer func(wanted bool) { p.WantsRemarks = wanted }(p.WantsRemarks)
	p.WantsRemarks = false
	work()
}

// apply works from the inside out, so that an outer loop's copy takes the place of an inner loop's original.
func (p *parallelizer) apply(decisions []*decision) {
	for _, d := range slices.Backward(decisions) {
		for _, use := range d.scalars {
			private := p.shareOut(d.loop, use)
			if private != nil && d.tests == nil && p.kind != ir.Kernels && p.isUnannounced(d.loop, use.scalar, decisions) {
				warnOfReduction(p.Context, d.loop, private)
			}
		}
		if d.loop.Mode = ir.Independent; d.tests != nil {
			d.loop.IsProved = true
			p.collapseInner(d.loop)
		}
	}
}

// isUnannounced reports whether the standard would let a loop's iterations race over a scalar, and
// no clause or other warning speaks of that.
func (p *parallelizer) isUnannounced(loop *ir.Loop, scalar ir.Value, decisions []*decision) bool {
	_, isOfHost := scalar.(*ir.DevicePointer)
	if ir.IsReduction(scalar) || loop.Level == ir.Gang && !isOfHost {
		return false
	}
	return !slices.ContainsFunc(decisions, func(outer *decision) bool {
		return outer.loop != loop && flow.PathTo(outer.loop.Body, loop) != nil &&
			slices.ContainsFunc(outer.scalars, func(use scalarUse) bool { return use.scalar == scalar && use.reduction != "" && isOfHost })
	})
}
