package construct

import (
	"slices"

	"accgo/internal/analysis/loops"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// Statement is a statement after a loop directive, or in the body of a loop.
type Statement struct {
	At source.Pos
	// Loop is nil unless the statement is a loop of the kind that a directive applies to.
	Loop Loop
	// Directive is the first directive in any other statement, or 0.
	Directive source.Pos
}

// Loop is a loop of the source language. Its methods may panic with a *Failure.
type Loop interface {
	// Statements returns those of its body.
	Statements() []Statement
	// Canonical fails unless its trip count is known before the outer loops of its nest start (section 2.9).
	Canonical(outer []Loop) CanonicalLoop
	// AsWritten lowers the nest that it is the first of, as ordinary loops. Their counters are never the host's,
	// but one of the device's stays shared unless privateCounters is set.
	AsWritten(nest []Loop, privateCounters bool)
}

// CanonicalLoop is a loop with a trip count. Its methods are called in this order, once to check it and once more
// to lower it.
type CanonicalLoop interface {
	// Start lowers the counter's first value.
	Start() Start
	// Limits lowers the step and the bound.
	Limits() Limits
	// MayLeave reports whether the body has a jump that could leave the loop.
	MayLeave() bool
	// Bind declares a private counter that holds a value.
	Bind(counter ir.Value)
	// Body lowers the body. It is called only on the innermost loop of a nest.
	Body()
}

// Loop lowers one variant of a loop directive, or of the loop half of a combined construct (see EachVariant).
// It returns the loops that the directive applies to, and whether their counters are private.
//
//	loop gang, on a loop from 2 below n   =>   acc.loop gang from(2) step(1) count(%trips) { ^bb0(%i): ... }
func (f *Function) Loop(site Site, statement Statement) (nest []Loop, privateCounters bool) {
	l := f.at(site)
	loop := &ir.Loop{Source: l.source(), Mode: l.mode()}
	l.levels(loop)
	privates := l.privates(directive.PrivateClause, directive.ReductionClause)
	loop.Privates = privates.ops()
	nest = l.associatedLoops(statement)
	if loop.Level != 0 {
		f.loops = append(f.loops, loop)
		defer func() { f.loops = f.loops[:len(f.loops)-1] }()
	}
	canonical := l.canonicalNest(nest, loop.Mode)
	privateCounters = canonical != nil || loop.Mode == ir.Seq
	if canonical == nil {
		loops.RunInOrder(loop)
	}
	if canonical == nil || loop.Mode == ir.Auto && f.Uncounted[loop.At] {
		// The passes may yet count an auto loop, after a test at run time.
		asWritten := func() { nest[0].AsWritten(nest, privateCounters) }
		loop.Body = f.b.Block(func() { privates.hideOriginals(asWritten) })
	} else {
		l.dimensions(loop, canonical)
		f.b.Into(loop.Body, func() { privates.hideOriginals(func() { countedBody(loop, canonical) }) })
	}
	l.resetPosition()
	ir.Do(f.b, loop)
	return nest, privateCounters
}

var modes = map[directive.ClauseName]ir.Mode{
	directive.SeqClause: ir.Seq, directive.IndependentClause: ir.Independent, directive.AutoClause: ir.Auto,
}

func (l lowering) mode() ir.Mode {
	if l.isNested {
		return ir.Seq
	}
	if clause := l.Find(directive.LoopModes...); clause != nil {
		return modes[clause.Name]
	}
	if l.compute == nil || l.compute.Kind.Construct() == ir.Parallel {
		return ir.Independent
	}
	// That is the rule for kernels. A serial construct has one lane, so its loops too may depend on their order.
	return ir.Auto
}

// canonicalNest returns nil if the loops are to run in order. That is an error only if they are independent.
func (l lowering) canonicalNest(nest []Loop, mode ir.Mode) (canonical []CanonicalLoop) {
	if mode == ir.Seq {
		return nil
	}
	failed := Try(func() {
		for i, loop := range nest {
			form := loop.Canonical(nest[:i])
			l.front.Scratch(func() { l.dimension(form.Start(), form) })
			canonical = append(canonical, form)
		}
	})
	if failed != nil && !failed.IsReported() && mode == ir.Independent {
		l.report.List.Add(failed.Diagnostic)
	}
	if failed != nil || mode == ir.Auto && canonical[len(canonical)-1].MayLeave() {
		return nil
	}
	return canonical
}

// dimensions gives a loop its dimensions, and a body with a parameter for each.
func (l lowering) dimensions(loop *ir.Loop, nest []CanonicalLoop) {
	loop.Body = &ir.Region{}
	auto := autoLoop{loop: loop, limits: &ir.Region{}, function: l.body}
	for depth, form := range nest {
		before := len(l.b.Region.Ops)
		start := form.Start()
		if depth == 0 {
			// Only an inner loop computes its start again.
			before = len(l.b.Region.Ops)
		}
		dimension, limits := l.dimension(start, form)
		auto.limits.Ops = append(auto.limits.Ops, l.b.Region.Ops[before:]...)
		auto.mayOverrun = auto.mayOverrun || mayOverrun(dimension, limits)
		dimension.Tile = l.tileSize(depth)
		t := dimension.First.Type()
		if losesOrder(t, limits) || t.Signed && limits.Wraps && limits.Test == ir.NotEqual {
			// The passes take a signed counter not to wrap, but this one may on its way to the bound.
			dimension.First = l.b.Convert(dimension.First, unsigned(t))
		}
		loop.Dimensions = append(loop.Dimensions, dimension)
		loop.Body.AddParam(dimension.First.Type())
	}
	if loop.Mode == ir.Auto {
		l.autoLoops = append(l.autoLoops, auto)
	}
}

// tileSize is 0 for an asterisk, and nil for a loop that is not tiled. The clause starts with the innermost loop.
func (l lowering) tileSize(depth int) ir.Value {
	tile := l.Find(directive.TileClause)
	if tile == nil || depth >= len(tile.Arguments) {
		return nil
	}
	size := tile.Arguments[len(tile.Arguments)-1-depth]
	if size.Asterisk {
		return ir.Index(0)
	}
	// Sizes are added to counts and multiplied together, which must not overflow.
	const largestTile = 1 << 20
	value := l.positive(size, tile)
	if known, isConstant := ir.AsInt(value); isConstant {
		return ir.Index(min(known, largestTile))
	}
	return l.b.Smaller(value, ir.Index(largestTile))
}

func countedBody(loop *ir.Loop, nest []CanonicalLoop) {
	for i, form := range nest {
		form.Bind(loop.Body.Params[i])
	}
	nest[len(nest)-1].Body()
}

// maxCollapse limits the loops that one directive applies to.
const maxCollapse = 64

// association is how many loops a directive applies to, and the clause that says so.
type association struct {
	clause *directive.Clause
	depth  int
	// force allows code between the loops.
	force bool
}

func (l lowering) association() association {
	a := association{clause: l.Find(directive.CollapseClause, directive.TileClause), depth: 1}
	if collapse := l.Find(directive.CollapseClause); collapse != nil {
		a.depth = l.constant(collapse.Arguments[0], collapse, maxCollapse)
		a.force = collapse.HasArgument(directive.Force)
	}
	if tile := l.Find(directive.TileClause); tile != nil && len(tile.Arguments) > a.depth {
		return association{clause: tile, depth: len(tile.Arguments)}
	}
	return a
}

// associatedLoops returns the tightly nested loops that a directive applies to. With collapse(force:)
// that is those before the first intervening code; the rest run in order within their iterations.
func (l lowering) associatedLoops(statement Statement) []Loop {
	a := l.association()
	loop := statement.Loop
	if loop == nil {
		l.Rejectf(statement.At, "OpenACC '%s' directive must be followed by a '%s' loop",
			l.Kind, l.language.LoopKeyword())
	}
	nest := []Loop{loop}
	isTight := true
	for range a.depth - 1 {
		body := loop.Statements()
		loop = l.innerLoop(body, a)
		isTight = isTight && len(body) == 1
		if isTight {
			nest = append(nest, loop)
		}
	}
	return nest
}

// innerLoop returns the one loop among the statements of a loop's body.
func (l lowering) innerLoop(body []Statement, a association) (inner Loop) {
	name := a.clause.Name
	for _, statement := range body {
		switch {
		case statement.Loop != nil && inner != nil:
			l.Rejectf(statement.At, "each loop under '%s' must hold exactly one loop, but this is a second", name)
		case statement.Loop != nil:
			inner = statement.Loop
		case statement.Directive != 0:
			l.Rejectf(statement.Directive, "a directive cannot stand between the loops of '%s'", name)
		}
	}
	if inner == nil {
		l.Rejectf(a.clause.At, "'%s' needs %d nested '%s' loops, but there are fewer",
			name, a.depth, l.language.LoopKeyword())
	}
	if i := slices.IndexFunc(body, func(s Statement) bool { return s.Loop == nil }); i >= 0 && !a.force {
		l.Rejectf(body[i].At, "the loops of '%s' must be tightly nested, but this code stands between them", name)
	}
	return inner
}
