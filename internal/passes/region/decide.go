package region

import (
	"slices"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// shortLoop is the constant trip count below which an inner loop with no directive is left in order.
const shortLoop = 16

// decision is that a loop is independent.
type decision struct {
	loop    *ir.Loop
	scalars []scalarUse
	// tests is nil where the loop's directive is taken at its word.
	tests *depend.Tests
}

func (d *decision) isAsserted() bool { return d.tests == nil }

func (d *decision) needsTests() bool { return d.tests != nil && !d.tests.IsEmpty() }

// isReducedAround reports whether one of the decisions gives a reduction of a scalar to a loop around another.
func isReducedAround(loop *ir.Loop, scalar ir.Value, decisions []*decision) bool {
	isReduction := func(use scalarUse) bool { return use.scalar == scalar && use.reduction != "" }
	return slices.ContainsFunc(decisions, func(outer *decision) bool {
		return slices.ContainsFunc(outer.scalars, isReduction) && flow.PathTo(outer.loop.Body, loop) != nil
	})
}

// decide returns nil for a loop that has to run in order.
func (p *parallelizer) decide(analysis *depend.Nest, loop *ir.Loop, isTop bool) *decision {
	if loop.Mode == ir.Auto && p.leavesToInnerLoops(loop) {
		p.Remark(loop.Pos(), source.LoopTopic, inOrder+"directives share out the loops inside it")
		return nil
	}
	count, isConstant := ir.AsInt(loop.Dimensions[0].Count)
	if isConstant && count < shortLoop && !loop.HasDirective() && !isTop {
		p.Remark(loop.Pos(), source.LoopTopic, inOrder+"it is short")
		return nil
	}
	shareable, carried := p.classifyScalars(loop)
	if loop.Mode == ir.Independent && !p.needsProof(loop, shareable) {
		return p.trust(analysis, loop, shareable, carried)
	}
	return p.prove(analysis, loop, shareable, carried)
}

// leavesToInnerLoops reports whether directives inside a loop have taken the levels that it could have.
func (p *parallelizer) leavesToInnerLoops(loop *ir.Loop) bool {
	yieldsToAnyDirective := !loop.HasDirective() && p.kind != ir.Kernels
	return loop.Level == 0 && slices.ContainsFunc(ir.All[*ir.Loop](loop.Body), func(inner *ir.Loop) bool {
		return inner.Level&ir.Gang != 0 || yieldsToAnyDirective && inner.HasDirective() && inner.Mode != ir.Seq
	})
}

// needsProof reports whether a directive's word is not enough for a loop, since it updates a scalar in an order
// that matters. A gang's own scalar has no serial result to keep.
func (p *parallelizer) needsProof(loop *ir.Loop, shareable []scalarUse) bool {
	return loop.NeedsProof || slices.ContainsFunc(shareable, func(use scalarUse) bool {
		return use.order > flow.RoundsByOrder && (isHostScalar(use.scalar) || !p.isSharedByGangs(loop))
	})
}

func (p *parallelizer) prove(
	analysis *depend.Nest, loop *ir.Loop, shareable []scalarUse, carried []carriedScalar,
) *decision {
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
		if p.WantsRemarks && conflict.Kind == depend.SameElement {
			conflict = surestConflict(analysis, loop, conflict)
		}
		explainConflict(p.Context, loop, conflict)
		return nil
	}
	return &decision{loop, shareable, tests}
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
func (p *parallelizer) trust(
	analysis *depend.Nest, loop *ir.Loop, shareable []scalarUse, carried []carriedScalar,
) *decision {
	isSharedByGangs := p.isSharedByGangs(loop)
	// A routine has no say in the number of gangs. The checker is there to show such races.
	mayRunInOrder := !(isSharedByGangs && p.isRoutine()) && !p.Sanitize

	if conflict := analysis.Recurrence(loop, isSharedByGangs && loop.Level == ir.Gang); conflict != nil {
		what := "an element of '" + conflict.Write.Name + "'"
		if conflict.Write.IsScalar {
			what = "a value of '" + conflict.Write.Name + "'"
		}
		warnOfRecurrence(p.Context, loop, what, mayRunInOrder, conflictNotes(conflict))
		if mayRunInOrder {
			return nil
		}
	}
	for _, c := range carried {
		switch {
		case isSharedByGangs && !isHostScalar(c.scalar):
			// Each gang has its own, and runs its iterations in order.
		case c.isRead:
			what := "a value of '" + nameOf(c.scalar) + "'"
			warnOfRecurrence(p.Context, loop, what, mayRunInOrder, scalarNotes(loop, c.scalar))
			if mayRunInOrder {
				return nil
			}
		case !p.Sanitize:
			shareable = append(shareable, scalarUse{scalar: c.scalar, needsAny: true})
		}
	}
	isLeft := func(use scalarUse) bool { return p.leavesAsWritten(loop, use) }
	return &decision{loop: loop, scalars: slices.DeleteFunc(shareable, isLeft)}
}

// leavesAsWritten reports whether a scalar of a trusted loop keeps the meaning that the standard gives it.
func (p *parallelizer) leavesAsWritten(loop *ir.Loop, use scalarUse) bool {
	switch {
	case use.reduction != "":
		isForbidden := p.NoImplicitReductions && p.kind != ir.Kernels && !ir.IsReduction(use.scalar)
		return isForbidden || loop.GangDimension > 1
	case p.Sanitize && slices.Contains(p.results, flow.VariableAt(use.scalar)):
		return true
	case isHostScalar(use.scalar):
		// Every iteration that sets such a flag stores the same value.
		return use.flag != nil
	}
	// A gang's own scalar keeps the value from its own last iteration.
	return use.needsLast && (p.isSharedByGangs(loop) || p.Sanitize)
}
