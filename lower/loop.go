package lower

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/loops"
	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

var levelClauses = map[string]ir.Level{"gang": ir.Gang, "worker": ir.Worker, "vector": ir.Vector}

// maxCollapse limits the loops that one directive applies to.
const maxCollapse = 64

// loopConstruct lowers a loop once for each meaning that device_type clauses give it.
func (f *function) loopConstruct(site *syntax.Site, statement *cc.Statement) {
	var lower func(variants []variant)
	lower = func(variants []variant) {
		own := func() {
			f.guard(func() { f.underOpenMP(statement, func() { f.loop(site, variants[0].Directive, statement) }) })
		}
		if len(variants) == 1 {
			own()
			return
		}
		f.If(f.onKinds(variants[0].kinds), func() { f.withLabels(f.barrier, own) }, func() { lower(variants[1:]) })
	}
	// The host device runs multicore's code.
	lower(f.variants(site.Directive, device.Multicore, device.Sim, device.Nvidia, device.OMPTarget))
}

func (f *function) inKernels() bool {
	return f.compute != nil && f.compute.Kind.Compute() == directive.Kernels
}

func (f *function) loop(site *syntax.Site, d *directive.Directive, statement *cc.Statement) {
	loop := &ir.Loop{Source: f.source(site), Mode: ir.Independent}
	if clause := d.Find("seq", "independent", "auto"); clause != nil {
		loop.Mode = ir.Mode(clause.Name)
	} else if f.compute != nil && f.compute.Kind.Compute() != directive.Parallel {
		// A serial construct has one lane, so its loops may depend on their order.
		loop.Mode = ir.Auto
	}
	f.levels(loop, d)
	privates := f.privatizations(d, "private", "reduction")
	loop.Privates = privateOps(privates)
	nest := f.associatedLoops(site, d, statement)
	if loop.Level != 0 {
		f.loops = append(f.loops, loop)
		defer func() { f.loops = f.loops[:len(f.loops)-1] }()
	}
	var forms []*canonicalLoop
	if loop.Mode != ir.Seq {
		// A loop that is not independent runs in order, whatever its form.
		failed := try(func() { forms = f.canonicalNest(nest, loop.Mode == ir.Auto) })
		if failed != nil && loop.Mode == ir.Independent {
			f.List.Add(failed.diagnostic)
		}
	}
	isCounterPrivate := forms != nil || loop.Mode == ir.Seq
	f.warnOfLostCounter(site, nest[0], isCounterPrivate)
	if forms == nil {
		loops.RunInOrder(loop)
	}
	if forms == nil || loop.Mode == ir.Auto && f.uncounted[loop.Source.At] {
		// The passes may yet count an auto loop, after a test at run time.
		loop.Body = f.Block(func() { f.withPrivates(privates, func() { f.sequentialNest(nest, statement, isCounterPrivate) }) })
	} else {
		f.inScope(syntax.Extent(statement), func() { f.countedNest(loop, d, forms, privates) })
	}
	f.At = site.Pragma
	ir.Do(&f.Builder, loop)
}

// sequentialNest lowers loops as they are written. Their counters are never the host's, but one of the device's
// stays shared unless isCounterPrivate is set.
func (f *function) sequentialNest(nest []*cc.IterationStatement, statement *cc.Statement, isCounterPrivate bool) {
	for _, n := range nest {
		name, e := f.assignedCounter(n)
		if e == nil || !isCounterPrivate && e.variable.HostAddress == nil {
			continue
		}
		readsOriginal := f.mention(token.Range{Start: name + 1, End: syntax.Extent(n.ExpressionList).End}, name) != 0
		defer f.hideBehindCopy(e, name, syntax.Extent(statement), readsOriginal)()
	}
	f.guard(func() { f.plainStatement(statement) })
}

// assignedCounter returns the scalar that a loop starts by assigning, if it declares none. Of several, that is the
// one that its condition names.
func (f *function) assignedCounter(n *cc.IterationStatement) (token.Pos, *entity) {
	if n.Declaration != nil {
		return 0, nil
	}
	starts := []cc.ExpressionNode{bare(n.ExpressionList)}
	for list, _ := starts[0].(*cc.ExpressionList); list != nil; list = list.ExpressionList {
		starts = append(starts, bare(list.AssignmentExpression))
	}
	condition, step := forParts(n)
	for _, start := range starts {
		target, _ := simpleAssignment(start)
		name := identifier(target)
		if name == 0 || len(starts) > 1 && (f.mention(syntax.Extent(condition), name) == 0 || f.mention(syntax.Extent(step), name) == 0) {
			continue
		}
		if e := f.find(name); e != nil && e.variable != nil && e.typ.IsScalar() {
			return name, e
		}
	}
	return 0, nil
}

// warnOfLostCounter looks for device code that goes on from where a loop stopped. The counter is
// private to the loop (section 2.6.1), so the directive changes what such code does.
func (f *function) warnOfLostCounter(site *syntax.Site, n *cc.IterationStatement, isPrivate bool) {
	name, e := f.assignedCounter(n)
	if e == nil || !isPrivate && e.variable.HostAddress == nil {
		return
	}
	read := f.mentionsAround(site).nextRead(e.variable, site)
	if read != 0 && (f.compute == nil || f.compute.Statement.Contains(read)) {
		f.Warnf(name, "acc-lost-value", "the last value of '%s' is lost, since the directive makes the counter private; remove the directive, or use another variable", e.name)
		f.Notef(read, "'%s' is read here, and has the value from before the loop", e.name)
	}
}

func (f *function) countedNest(loop *ir.Loop, d *directive.Directive, forms []*canonicalLoop, privates []privatization) {
	loop.Body = &ir.Region{}
	tile := d.Find("tile")
	limits := &ir.Region{}
	var types []*ir.Type
	mayWrap := false
	for i, form := range forms {
		first := f.firstValue(form)
		start := len(f.Region.Ops)
		dimension := f.dimension(form, first)
		limits.Ops = append(limits.Ops, f.Region.Ops[start:]...)
		if tile != nil && i < len(tile.Arguments) {
			// The first size is that of the innermost loop.
			if dimension.Tile = ir.Index(0); !tile.Arguments[len(tile.Arguments)-1-i].Asterisk {
				dimension.Tile = f.positiveArgument(tile.Arguments[len(tile.Arguments)-1-i], tile)
			}
		}
		t := dimension.First.Type()
		wraps := t.Kind == ir.IntKind && (!t.Signed || t.Size() < ir.Int.Size() || f.c.WrapSigned)
		losesOrder := false
		if wraps && t.Signed {
			f.scratch(func() { losesOrder = wrappingType(first, f.rvalue(form.bound)) != nil })
		}
		if losesOrder || wraps && t.Signed && form.test == ir.NotEqual {
			dimension.First = f.Convert(dimension.First, integerOfSize(t.Size(), false))
		}
		step, _ := ir.AsInt(dimension.Step)
		mayWrap = mayWrap || losesOrder || wraps && !loops.CannotStepOver(t, ir.Index(max(step, -step))) ||
			form.test == ir.NotEqual && step != 1 && step != -1
		loop.Dimensions, types = append(loop.Dimensions, dimension), append(types, t)
		loop.Body.AddParam(dimension.First.Type())
	}
	if loop.Mode == ir.Auto {
		f.autoLoops = append(f.autoLoops, autoLoop{loop, limits, f.body, mayWrap})
	}
	f.Into(loop.Body, func() {
		f.withPrivates(privates, func() {
			for i, form := range forms {
				f.At = form.counter
				f.declareLocal(form.counter, types[i], loop.Body.Params[i])
			}
			f.withControl(func(c *control) { *c = control{mayContinue: true, barrier: &barrier{"loop"}, labels: c.labels} }, func() {
				f.statement(forms[len(forms)-1].statement.Statement)
			})
		})
	})
}

// autoLoop is a counted loop, and the ops that compute its bounds and steps.
type autoLoop struct {
	loop   *ir.Loop
	limits *ir.Region
	// function is the body that holds it.
	function *ir.Region
	// mayWrap says that a counter may pass its bound by wrapping round, and go on.
	mayWrap bool
}

func (u *unit) uncountedLoops() map[token.Pos]bool {
	uncounted := map[token.Pos]bool{}
	if u.List.HasErrors() {
		return uncounted
	}
	analyses := map[*ir.Region]*alias.Analysis{}
	for _, a := range u.autoLoops {
		if analyses[a.function] == nil {
			analyses[a.function] = alias.New(a.function, u.c.SafePointers)
		}
		if a.mayWrap || !loops.KeepsCount(a.loop, a.limits, analyses[a.function]) {
			uncounted[a.loop.Source.At] = true
		}
	}
	return uncounted
}

// unwrap returns the only statement of a block, at any depth.
func unwrap(statement *cc.Statement) *cc.Statement {
	for statement.Case == cc.StatementCompound {
		items := slices.DeleteFunc(syntax.BlockItems(statement.CompoundStatement), func(item *cc.BlockItem) bool {
			return item.Statement != nil && item.Statement.Case == cc.StatementExpr && item.Statement.ExpressionStatement.ExpressionList == nil
		})
		if len(items) != 1 || items[0].Statement == nil {
			break
		}
		statement = items[0].Statement
	}
	return statement
}

func (u *unit) asFor(statement *cc.Statement) *cc.IterationStatement {
	if statement != nil && statement.Case == cc.StatementIteration && u.text(statement.IterationStatement.Token) == "for" {
		return statement.IterationStatement
	}
	return nil
}

// associatedLoops returns the tightly nested loops that a directive applies to. With collapse(force:)
// that is those before the first intervening code; the rest run in order within their iterations.
func (f *function) associatedLoops(site *syntax.Site, d *directive.Directive, statement *cc.Statement) []*cc.IterationStatement {
	depth, force := 1, false
	clause := d.Find("collapse", "tile")
	if collapse := d.Find("collapse"); collapse != nil {
		depth, force = f.constantArgument(collapse.Arguments[0], collapse, maxCollapse), collapse.Arguments[0].Keyword == "force"
	}
	if tile := d.Find("tile"); tile != nil && len(tile.Arguments) > depth {
		depth, force, clause = len(tile.Arguments), false, tile
	}
	n := f.asFor(unwrap(statement))
	if n == nil {
		f.reject(site.Statement.Start, "OpenACC '%s' directive must be followed by a 'for' loop", site.Kind)
	}
	nest := []*cc.IterationStatement{n}
	for found, tight := 1, true; found < depth; found++ {
		inner := f.asFor(unwrap(n.Statement))
		if inner == nil {
			inner, tight = f.looselyNested(n, clause, force, depth), false
		}
		if n = inner; tight {
			for _, pragma := range f.openMPBefore(syntax.At(n.Token)) {
				if len(pragma.arguments("private"))+len(pragma.arguments("firstprivate")) > 0 {
					f.unsupported(pragma.before, "'#pragma omp %s' between the loops of '%s'", pragma.text, clause.Name)
				}
			}
			nest = append(nest, n)
		}
	}
	return nest
}

// looselyNested returns the one loop among other code in a loop's body, or says what is wrong.
func (f *function) looselyNested(outer *cc.IterationStatement, clause *directive.Clause, force bool, depth int) (inner *cc.IterationStatement) {
	items := []*cc.BlockItem{{Statement: unwrap(outer.Statement)}}
	if block := unwrap(outer.Statement).CompoundStatement; block != nil {
		items = syntax.BlockItems(block)
	}
	var intervening token.Pos
	for _, item := range items {
		switch extent := syntax.Extent(item); {
		case item.Statement != nil && f.asFor(unwrap(item.Statement)) != nil && inner != nil:
			f.reject(extent.Start, "each loop under '%s' must hold exactly one loop, but this is a second", clause.Name)
		case item.Statement != nil && f.asFor(unwrap(item.Statement)) != nil:
			inner = f.asFor(unwrap(item.Statement))
		default:
			intervening = cmp.Or(intervening, extent.Start)
			for p := extent.Start; p < extent.End; p++ {
				if f.file.Kind(p) == token.Directive {
					f.reject(f.file.Directives[p].Start, "a directive cannot stand between the loops of '%s'", clause.Name)
				}
			}
		}
	}
	switch {
	case inner == nil:
		f.reject(clause.At, "'%s' needs %d nested 'for' loops, but there are fewer", clause.Name, depth)
	case !force:
		f.reject(intervening, "the loops of '%s' must be tightly nested, but this code stands between them", clause.Name)
	}
	return inner
}

// levels lowers gang, worker and vector, and checks them against what encloses the loop.
func (f *function) levels(loop *ir.Loop, d *directive.Directive) {
	for _, clause := range d.Clauses {
		level := levelClauses[clause.Name]
		if level == 0 {
			continue
		}
		dimension := 1
		for _, argument := range clause.Arguments {
			switch {
			case argument.Keyword == "dim" && f.inKernels():
				f.Errorf(clause.At, "'gang' cannot have a 'dim' argument in a 'kernels' construct")
			case argument.Keyword == "dim":
				dimension = f.constantArgument(argument, clause, 3)
			case argument.Keyword == "static" && !argument.Asterisk:
				loop.Chunk = f.positiveArgument(argument, clause)
			case argument.Keyword != "static":
				f.levelSize(loop, clause, argument)
			}
		}
		if f.mayNest(level, dimension, clause) {
			if loop.Level |= level; level == ir.Gang {
				loop.GangDimension = dimension
			}
		}
	}
	if reduction := d.Find("reduction"); reduction != nil && loop.Level&ir.Gang != 0 {
		if loop.GangDimension > 1 {
			f.Errorf(reduction.At, "'reduction' cannot appear with a 'gang' clause whose 'dim' is more than 1")
		} else if f.compute != nil && f.compute.Find("num_gangs") != nil && len(f.compute.Find("num_gangs").Arguments) > 1 {
			f.Errorf(reduction.At, "'reduction' cannot appear on a 'gang' loop where 'num_gangs' has more than one argument")
		}
	}
}

// levelSize lowers the number in gang(n), worker(n) or vector(n). All but the first are hints.
func (f *function) levelSize(loop *ir.Loop, clause *directive.Clause, argument directive.Argument) {
	size := f.positiveArgument(argument, clause)
	onConstruct := map[string]string{"gang": "num_gangs", "worker": "num_workers", "vector": "vector_length"}[clause.Name]
	switch {
	case !f.inKernels():
		f.Warnf(clause.At, "acc-loop-size", "a size in '%s' is standard only in 'kernels'; use '%s' on the compute construct", clause.Name, onConstruct)
	case f.compute.Find(onConstruct) != nil:
		f.Conflictf(clause.At, f.compute.Find(onConstruct).At, "'%s' cannot have a size where 'kernels' has '%s'", clause.Name, onConstruct)
	case clause.Name == "gang":
		loop.NumGangs = size
	}
}

// holder returns the innermost enclosing loop that leaves no room for a level, or nil.
func (f *function) holder(level ir.Level, dimension int) *ir.Loop {
	for _, outer := range slices.Backward(f.loops) {
		innermost := outer.Level & -outer.Level
		if innermost < level || innermost == level && (level != ir.Gang || outer.GangDimension <= dimension) {
			return outer
		}
	}
	return nil
}

// mayNest reports whether a loop can have a level where it stands.
func (f *function) mayNest(level ir.Level, dimension int, clause *directive.Clause) bool {
	if r := f.routine; r != nil && f.compute == nil && (level > r.function.Level || level == ir.Gang && dimension > r.function.GangDimension) {
		f.Errorf(clause.At, "a '%s' loop cannot be inside a '%s' routine", clause.Name, describeLevel(r.function.Level, r.function.GangDimension))
		return false
	}
	outer := f.holder(level, dimension)
	if outer == nil {
		return true
	}
	repeated := slices.ContainsFunc(f.loops, func(l *ir.Loop) bool { return l.Level&level != 0 })
	if f.inKernels() || repeated && level != ir.Worker && clause.Argument("dim") == nil {
		f.Warnf(clause.At, "acc-nested-level", "'%s' is ignored on a loop inside a '%s' loop", clause.Name, outer.Level&-outer.Level)
	} else {
		f.Errorf(clause.At, "a '%s' loop cannot be inside a '%s' loop", describeLevel(level, dimension), describeLevel(outer.Level&-outer.Level, outer.GangDimension))
	}
	return false
}

func describeLevel(level ir.Level, dimension int) string {
	if level == ir.Gang && dimension > 1 {
		return "gang(dim:" + string(rune('0'+dimension)) + ")"
	}
	return level.String()
}
