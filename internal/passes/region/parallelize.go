package region

import (
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// mostVersions is how many tests at run time may fail, one after another, before a nest runs in order.
const mostVersions = 2

// Parallelize decides the auto loops, and those with no directive. It also makes sure that the iterations of every
// independent loop have their own scalars, where that keeps the serial result.
//
//	for (i = 0; i < n; i++) { t = p[i]; q[i] = t * t; sum += t; }
//
// becomes
//
//	if (p[0:n] and q[0:n] do not overlap)
//		independent for (i...) reduction(+:sum) { double t = p[i]; q[i] = t * t; sum += t; }
//	else the loop as it was, in order
func Parallelize(c *pass.Context) {
	for routine := range c.Routines() {
		if routine.Level == ir.Gang || routine.Body.Contains(loops.IsLoop) {
			(&parallelizer{Context: c, body: routine.Body}).run()
		} else {
			routine.Body.RemoveUnused()
		}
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

// parallelizer works on the body of one construct or routine.
type parallelizer struct {
	*pass.Context
	body *ir.Region
	// kind is the construct, or NoDirective in a routine.
	kind ir.Directive
	// results is as in ir.Compute.
	results   []*ir.Variable
	scalars   flow.Scalars
	aliases   *alias.Analysis
	hasLabels bool
	// isInGangs says that every gang runs what is outside gang loops.
	isInGangs bool
}

func (p *parallelizer) isRoutine() bool { return p.kind == ir.NoDirective }

func (p *parallelizer) run() {
	p.aliases = p.AliasesIn(p.body)
	p.scalars = p.aliases.Scalars(p.body)
	p.hasLabels = ir.Has[*ir.Label](p.body)
	p.countLoops()
	p.markGangMemory()
	p.splitLaunch()
	p.isInGangs = p.isRoutine() || ir.Has[*ir.Gangs](p.body)
	p.nests(p.body, nil, mostVersions)
	p.body.RemoveUnused()
}

func (p *parallelizer) analysisOptions(around []*ir.Loop) depend.Options {
	return depend.Options{Scalars: p.scalars, Aliases: p.AliasesIn(p.body), Around: around, Notation: p.Module.Notation}
}

// awaitsProof reports whether an op is a loop that no directive has declared independent or sequential.
func awaitsProof(o ir.Op) bool {
	loop, isLoop := o.(*ir.Loop)
	return isLoop && isUndecided(loop) && (loop.Mode != ir.Independent || loop.NeedsProof)
}

// nests decides each outermost loop of a region that may be independent. Each may have so many more versions.
func (p *parallelizer) nests(region *ir.Region, around []*ir.Loop, versions int) {
	if region == nil {
		return
	}
	for _, o := range slices.Clone(region.Ops) {
		aroundInner := around
		if loop, isLoop := o.(*ir.Loop); isLoop {
			if isUndecided(loop) && p.nest(region, loop, around, versions) {
				continue
			}
			aroundInner = append(slices.Clip(around), loop)
		}
		for _, inner := range o.Regions() {
			p.nests(inner, aroundInner, versions)
		}
	}
}

func isUndecided(loop *ir.Loop) bool { return loop.Mode != ir.Seq && len(loop.Dimensions) > 0 }

// nestPlan is what is to become of the loops of one nest.
type nestPlan struct {
	// decisions has the independent loops, outermost first, and inOrder the others.
	decisions []*decision
	inOrder   []*ir.Loop
	// tests must pass before any of the decisions holds.
	tests *depend.Tests
	// isForDevices says that a directive shares out the outer loop, so that the tests serve only inner ones.
	// On a CPU, LLVM tests those itself.
	isForDevices bool
}

// nest returns false if its outermost loop has to run in order, which leaves the others undecided.
func (p *parallelizer) nest(region *ir.Region, top *ir.Loop, around []*ir.Loop, versions int) bool {
	if len(around) > 0 && isSparseRow(top) {
		p.Remark(top.Pos(), source.LoopTopic, inOrder+"a launch for each row would cost more than the row")
		loops.RunInOrder(top)
		return false
	}
	options := p.analysisOptions(around)
	options.SkipsLargeRoutines = !flow.Alone(top).Contains(awaitsProof)
	analysis := depend.Analyze(flow.Alone(top), options)
	first := p.decide(analysis, top, true)
	if first == nil || versions == 0 && first.needsTests() {
		p.runAlone(top)
		return false
	}
	plan := p.planInnerLoops(analysis, first, versions)
	if !plan.tests.IsEmpty() {
		p.keepSecondVersion(region, plan, around, versions)
	}
	for _, loop := range plan.inOrder {
		p.runAlone(loop)
	}
	p.addReruns(plan.decisions)
	p.apply(plan.decisions)
	return true
}

// isSparseRow reports whether a plain loop takes its bounds from a table, as one over a row of a sparse matrix does.
func isSparseRow(loop *ir.Loop) bool {
	d := loop.Dimensions[0]
	return !loop.HasDirective() && isFromTable(d.Count, 3) && isFromTable(d.First, 1)
}

// isFromTable reports whether a value is at most some steps from an element of an array.
func isFromTable(v ir.Value, steps int) bool {
	if load, ok := v.(*ir.Load); ok {
		element, ok := load.Address.(*ir.PtrStride)
		return ok && !ir.IsConstant(element.Index)
	}
	o, isOp := v.(ir.Op)
	if !isOp || steps == 0 {
		return false
	}
	return slices.ContainsFunc(o.Operands(), func(operand *ir.Value) bool { return isFromTable(*operand, steps-1) })
}

func (p *parallelizer) planInnerLoops(analysis *depend.Nest, top *decision, versions int) *nestPlan {
	plan := &nestPlan{decisions: []*decision{top}, tests: top.tests, isForDevices: top.isAsserted()}
	if plan.isForDevices {
		plan.tests = analysis.NoTests()
	}
	mayAddTests := plan.isForDevices && p.SeparateKinds() != 0 && versions > 0
	for _, loop := range ir.All[*ir.Loop](top.loop.Body) {
		if !isUndecided(loop) {
			continue
		}
		d := p.decide(analysis, loop, false)
		if d != nil && !d.isAsserted() && mayAddTests && !d.tests.HasRows() {
			plan.tests.Add(d.tests)
		}
		switch {
		case d == nil:
			plan.inOrder = append(plan.inOrder, loop)
		case d.isAsserted() || plan.tests.Covers(d.tests):
			plan.decisions = append(plan.decisions, d)
		default:
			plan.inOrder = append(plan.inOrder, loop)
			explainUntested(p.Context, loop, d.tests)
		}
	}
	return plan
}

// keepSecondVersion puts a nest under its tests, and decides the loops of the copy that runs if they fail.
func (p *parallelizer) keepSecondVersion(region *ir.Region, plan *nestPlan, around []*ir.Loop, versions int) {
	top := plan.decisions[0].loop
	fallback := p.version(region, top, plan)
	versions--
	if plan.isForDevices || !plan.tests.HasConditions() {
		// Where pointers overlap, they do so for the inner loops too.
		versions = 0
	}
	wantsRemarks := p.WantsRemarks
	p.WantsRemarks = false
	p.nests(fallback, around, versions)
	p.WantsRemarks = wantsRemarks

	for _, d := range plan.decisions {
		if d.needsTests() && (plan.isForDevices || d.loop == top) {
			noteTests(p.Context, d.loop, d.tests, plan.isForDevices)
		}
	}
}

// version puts a nest in one arm of a test, and returns the other, which has a copy of it.
func (p *parallelizer) version(region *ir.Region, top *ir.Loop, plan *nestPlan) (fallback *ir.Region) {
	own := flow.WithPrivates(top)
	copies := map[ir.Value]ir.Value{}
	fallback = own.Clone(copies)
	p.scalars.AddCopies(copies)
	silence(fallback)
	if !plan.isForDevices {
		loops.RunInOrder(copies[top].(*ir.Loop))
		forgetTypes(fallback)
	}
	region.InsertBefore(top, func(b *ir.Builder) {
		ir.Do(b, &ir.If{Condition: p.buildTests(b, plan), Then: own, Else: fallback})
	})
	region.Remove(own.Ops...)
	return fallback
}

func (p *parallelizer) buildTests(b *ir.Builder, plan *nestPlan) ir.Value {
	build := func() ir.Value { return plan.tests.Build(b, p.Module) }
	if !plan.isForDevices {
		return build()
	}
	isSeparate := ir.Emit(b, ir.Bool, &ir.OnDevice{Kinds: p.SeparateKinds()})
	return b.Ternary(isSeparate, b.Yielding(build), &ir.Region{Result: ir.Truth(false)})
}

// isSharedByGangs reports whether every gang comes to a loop, and runs its own part of it.
func (p *parallelizer) isSharedByGangs(loop *ir.Loop) bool {
	return loop.Level&ir.Gang != 0 && p.isInGangs
}

// runAlone makes a loop run in order. If gangs shared it, there must then be only one.
func (p *parallelizer) runAlone(loop *ir.Loop) {
	if loop.Mode == ir.Independent && p.isSharedByGangs(loop) {
		for _, gangs := range ir.All[*ir.Gangs](p.body) {
			gangs.Counts = ir.GangCounts(ir.Index(1))
		}
	}
	loops.RunInOrder(loop)
}

// apply works from the inside out, so that an outer loop's copy takes the place of an inner loop's original.
func (p *parallelizer) apply(decisions []*decision) {
	for _, d := range slices.Backward(decisions) {
		for _, use := range d.scalars {
			reduction := p.shareOut(d.loop, use)
			isBeyondStandard := reduction != nil && d.isAsserted() && p.kind != ir.Kernels
			if isBeyondStandard && isUnannounced(d.loop, use.scalar, decisions) {
				warnOfReduction(p.Context, d.loop, reduction)
			}
		}
		d.loop.Mode = ir.Independent
		if !d.isAsserted() {
			d.loop.IsProved = true
			p.collapseInner(d.loop)
		}
	}
}

// isUnannounced reports whether the standard would let a loop's iterations race over a scalar, and
// no clause or other warning speaks of that.
func isUnannounced(loop *ir.Loop, scalar ir.Value, decisions []*decision) bool {
	if !isHostScalar(scalar) {
		return !ir.IsReduction(scalar) && loop.Level != ir.Gang
	}
	return !isReducedAround(loop, scalar, decisions)
}
