package construct

import (
	"fmt"
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
)

// Gang, worker and vector: their arguments, and which may be inside which.

const maxGangDimension = 3

// Parallelism is one level, or none. Dimension matters only for gang.
type Parallelism struct {
	Level     ir.Level
	Dimension int
}

func (p Parallelism) String() string {
	if p.Level == ir.Gang && p.Dimension > 1 {
		return fmt.Sprintf("gang(dim:%d)", p.Dimension)
	}
	return p.Level.String()
}

// exceeds reports whether p is further out than another.
func (p Parallelism) exceeds(other Parallelism) bool {
	if p.Level == ir.Gang && other.Level == ir.Gang {
		return p.Dimension > other.Dimension
	}
	return p.Level > other.Level
}

// innermostOf returns the innermost of a loop's levels, which is the lowest bit.
func innermostOf(loop *ir.Loop) Parallelism {
	return Parallelism{loop.Level & -loop.Level, loop.GangDimension}
}

func parallelismOf(routine *ir.Function) Parallelism {
	return Parallelism{routine.Level, routine.GangDimension}
}

// levels lowers gang, worker and vector, and checks them against what encloses the loop.
func (l lowering) levels(loop *ir.Loop) {
	for _, clause := range l.All(directive.GangClause, directive.WorkerClause, directive.VectorClause) {
		p := l.levelArguments(loop, clause)
		if !l.mayNest(p, clause) {
			continue
		}
		loop.Level |= p.Level
		if p.Level == ir.Gang {
			loop.GangDimension = p.Dimension
		}
	}
	if reduction := l.Find(directive.ReductionClause); reduction != nil && loop.Level&ir.Gang != 0 {
		l.checkGangReduction(loop, reduction)
	}
}

func (l lowering) levelArguments(loop *ir.Loop, clause *directive.Clause) Parallelism {
	p := Parallelism{clause.Name.Rule().Level, 1}
	for _, argument := range clause.Arguments {
		switch {
		case argument.Keyword == directive.Dim && l.inKernels():
			l.report.Errorf(clause.At, "'gang' cannot have a 'dim' argument in a 'kernels' construct")
		case argument.Keyword == directive.Dim:
			p.Dimension = l.constant(argument, clause, maxGangDimension)
		case argument.Keyword != directive.Static:
			l.levelSize(loop, clause, argument)
		case !argument.Asterisk:
			loop.Chunk = l.positive(argument, clause)
		}
	}
	return p
}

// sizeClauses has the clause that gives each level's size on a compute construct.
var sizeClauses = map[directive.ClauseName]directive.ClauseName{
	directive.GangClause:   directive.NumGangsClause,
	directive.WorkerClause: directive.NumWorkersClause,
	directive.VectorClause: directive.VectorLengthClause,
}

// levelSize lowers the number in gang(n), worker(n) or vector(n). All but the first are hints.
func (l lowering) levelSize(loop *ir.Loop, clause *directive.Clause, argument directive.Argument) {
	size := l.positive(argument, clause)
	onConstruct := sizeClauses[clause.Name]
	switch {
	case !l.inKernels():
		l.report.Warnf(clause.At, "acc-loop-size",
			"a size in '%s' is standard only in 'kernels'; use '%s' on the compute construct", clause.Name, onConstruct)
	case l.compute.Has(onConstruct):
		l.language.Conflictf(clause.At, l.compute.Find(onConstruct).At,
			"'%s' cannot have a size where 'kernels' has '%s'", clause.Name, onConstruct)
	case clause.Name == directive.GangClause:
		loop.NumGangs = size
	}
}

func (l lowering) checkGangReduction(loop *ir.Loop, reduction *directive.Clause) {
	if loop.GangDimension > 1 {
		l.report.Errorf(reduction.At, "'reduction' cannot appear with a 'gang' clause whose 'dim' is more than 1")
		return
	}
	if l.compute == nil {
		return
	}
	if gangs := l.compute.Find(directive.NumGangsClause); gangs != nil && len(gangs.Arguments) > 1 {
		l.report.Errorf(reduction.At,
			"'reduction' cannot appear on a 'gang' loop where 'num_gangs' has more than one argument")
	}
}

// blockingLoop returns the innermost enclosing loop that leaves no room for a level, or nil.
func (f *Function) blockingLoop(p Parallelism) *ir.Loop {
	for _, outer := range slices.Backward(f.loops) {
		if !innermostOf(outer).exceeds(p) {
			return outer
		}
	}
	return nil
}

// mayNest reports whether a loop can have a level where it stands, and says why if it cannot.
func (l lowering) mayNest(p Parallelism, clause *directive.Clause) bool {
	if l.Routine != nil && l.compute == nil && p.exceeds(parallelismOf(l.Routine)) {
		l.report.Errorf(clause.At, "a '%s' loop cannot be inside a '%s' routine", clause.Name, parallelismOf(l.Routine))
		return false
	}
	outer := l.blockingLoop(p)
	if outer == nil {
		return true
	}
	// Other compilers accept a repeated gang or vector, and any order in kernels.
	isRepeated := slices.ContainsFunc(l.loops, func(loop *ir.Loop) bool { return loop.Level&p.Level != 0 })
	if l.inKernels() || isRepeated && p.Level != ir.Worker && !clause.HasArgument(directive.Dim) {
		l.report.Warnf(clause.At, "acc-nested-level",
			"'%s' is ignored on a loop inside a '%s' loop", clause.Name, innermostOf(outer).Level)
	} else {
		l.report.Errorf(clause.At, "a '%s' loop cannot be inside a '%s' loop", p, innermostOf(outer))
	}
	return false
}
