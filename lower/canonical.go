package lower

import (
	"modernc.org/cc/v4"

	"accgo/internal/analysis/loops"
	"accgo/internal/construct"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/tree"
)

// canonicalLoop is a for loop whose trip count is known on entry (section 2.9). It is the construct.CanonicalLoop of C.
type canonicalLoop struct {
	f       *function
	node    *cc.IterationStatement
	counter token.Pos
	// The loop runs while "counter test bound".
	test  ir.Operator
	bound cc.ExpressionNode
	// step is nil for "++" and "--".
	step      cc.ExpressionNode
	subtracts bool
	// first is the counter's first value, once Start has lowered that.
	first operand
}

func (l *forLoop) Canonical(outer []construct.Loop) construct.CanonicalLoop {
	f, keyword := l.f, syntax.At(l.node.Token)
	form := f.canonical(l.node)
	for _, loop := range outer {
		if use := f.mention(f.file.Inside(keyword+1), loop.(*forLoop).counter); use != 0 {
			f.failf(use, "the trip count of a collapsed or tiled loop cannot depend on the outer counter '%s'",
				f.file.Text(use))
		}
	}
	for _, part := range []cc.ExpressionNode{form.bound, form.step} {
		if use := f.mention(syntax.Extent(part), form.counter); use != 0 {
			f.failf(use, "the bound and the step of an OpenACC loop cannot depend on its counter '%s'",
				f.file.Text(use))
		}
	}
	if len(outer) > 0 {
		f.refuseOpenMPCopies(keyword)
	}
	f.checkCounterIsKept(l.node.Statement, form.counter)
	l.counter = form.counter
	return form
}

// canonical reads a loop's step and condition, or fails.
func (f *function) canonical(n *cc.IterationStatement) *canonicalLoop {
	at := syntax.At(n.Token)
	condition, step := tree.ForParts(n)
	l := &canonicalLoop{f: f, node: n}
	if !l.readStep(tree.Bare(step)) {
		f.failf(at, "the step of an OpenACC 'for' loop must add to or subtract from one counter, "+
			"as 'i++' and 'i += n' do")
	}
	x, operator, y := tree.BinaryParts(tree.Bare(condition))
	test := ir.Operator(f.file.Text(operator))
	switch {
	case loops.Mirrored(test) != "" && f.isNamed(x, l.counter):
		l.test, l.bound = test, y
	case loops.Mirrored(test) != "" && f.isNamed(y, l.counter):
		l.test, l.bound = loops.Mirrored(test), x
	default:
		f.failf(at, "the condition of an OpenACC 'for' loop must compare its counter '%s' with a bound",
			f.file.Text(l.counter))
	}
	return l
}

// readStep matches "i++", "--i", "i += n", "i = i - n", "i = n + i" and the like.
func (l *canonicalLoop) readStep(step cc.ExpressionNode) bool {
	file := l.f.file
	target, operator := tree.Modification(step)
	l.counter = tree.Identifier(target)
	l.subtracts = file.Is(operator, "--", "-=")
	if assignment, ok := step.(*cc.AssignmentExpression); ok {
		l.step = assignment.AssignmentExpression
	}
	if l.counter == 0 || !file.Is(operator, "=") {
		return l.counter != 0 && file.Is(operator, "++", "--", "+=", "-=")
	}
	x, operator, y := tree.BinaryParts(tree.Bare(l.step))
	l.subtracts = file.Is(operator, "-")
	if !l.subtracts && l.f.isNamed(y, l.counter) {
		x, y = y, x
	}
	l.step = y
	return file.Is(operator, "+", "-") && l.f.isNamed(x, l.counter)
}

// checkCounterIsKept fails if the body assigns the counter, and declares nothing of its name.
func (f *function) checkCounterIsKept(body *cc.Statement, counter token.Pos) {
	var changed token.Pos
	isHidden := false
	syntax.Walk(body, func(node cc.Node) bool {
		if declarator, ok := node.(*cc.Declarator); ok {
			name, _ := tree.NameOf(declarator)
			isHidden = isHidden || f.file.Is(name, f.file.Text(counter))
		}
		if target, _ := tree.Modification(node); f.isNamed(target, counter) {
			changed = tree.Identifier(target)
		}
		return true
	})
	if changed != 0 && !isHidden {
		f.failf(changed, "the counter '%s' of an OpenACC loop cannot be changed in its body", f.file.Text(counter))
	}
}

func (l *canonicalLoop) Start() construct.Start {
	at := syntax.At(l.node.Token)
	l.f.At = at
	l.first = l.firstValue()
	return construct.Start{At: at, Counter: l.f.file.Text(l.counter), First: l.first.value}
}

// firstValue lowers the loop's initialisation. Where that only sets the counter, nothing is stored.
func (l *canonicalLoop) firstValue() operand {
	f, n := l.f, l.node
	if only := l.counterDeclarator(); only != nil {
		name, _ := tree.NameOf(only.Declarator)
		t := f.initDeclaratorType(f.declarationSpecifiers(n.Declaration.DeclarationSpecifiers), only)
		return f.convert(f.rvalue(tree.OnlyExpression(only.Initializer)), t, name)
	}
	if n.Declaration == nil {
		start := tree.Bare(n.ExpressionList)
		if target, value := tree.SimpleAssignment(start); f.isNamed(target, l.counter) {
			return f.convert(f.rvalue(value), f.lookup(l.counter).typ, l.counter)
		}
		if _, isList := start.(*cc.ExpressionList); isList && f.mention(syntax.Extent(start), l.counter) != 0 {
			// One of several expressions sets the counter, which must not be the original.
			f.declareLocal(l.counter, f.lookup(l.counter).typ, nil)
		}
	}
	f.forInit(n)
	return f.load(f.named(l.counter))
}

// counterDeclarator returns the loop's declarator if it declares the counter alone, with a value.
func (l *canonicalLoop) counterDeclarator() *cc.InitDeclarator {
	if l.node.Declaration == nil {
		return nil
	}
	list := l.node.Declaration.InitDeclaratorList
	if list == nil || list.InitDeclaratorList != nil {
		return nil
	}
	only := list.InitDeclarator
	name, _ := tree.NameOf(only.Declarator)
	hasValue := only.Initializer != nil && tree.OnlyExpression(only.Initializer) != nil
	if !hasValue || !l.f.file.Is(name, l.f.file.Text(l.counter)) {
		return nil
	}
	return only
}

func (l *canonicalLoop) Limits() construct.Limits {
	f, t := l.f, l.first.typ
	step := l.signedStep()
	bound := f.rvalue(l.bound)
	if t.Kind == ir.PointerKind {
		f.requireSize(t.Elem, syntax.At(l.node.Token))
	}
	wraps := t.Kind == ir.IntKind && (!t.Signed || t.Size() < ir.Int.Size() || f.c.WrapSigned)
	return construct.Limits{Step: step, Test: l.test, Bound: bound.value, Compared: l.comparedType(bound), Wraps: wraps}
}

// comparedType returns the type in which the loop's test compares the counter with a bound.
func (l *canonicalLoop) comparedType(bound operand) *ir.Type {
	switch {
	case l.first.typ.IsReal() && bound.typ.IsReal():
		return commonType(l.first, bound)
	case !convertsToAddress(l.first.typ) || !convertsToAddress(bound.typ):
		l.f.invalidOperands(l.test, l.first, bound, syntax.At(l.node.Token))
	}
	return ir.Address
}

// signedStep lowers what each iteration adds to the counter, as a Long.
func (l *canonicalLoop) signedStep() ir.Value {
	f := l.f
	step := ir.Index(1)
	if l.step != nil {
		amount := f.integer(l.step)
		size := l.first.typ.Size()
		if !amount.Type().Signed && amount.Type().Size() >= size && l.mayStepBackwards(amount) {
			// Adding an unsigned step that has its top bit set counts down.
			amount = f.Convert(amount, ctype.Integer(size, true))
		}
		step = f.Convert(amount, ir.Long)
	}
	if l.subtracts {
		return f.Binary(ir.Sub, ir.Index(0), step)
	}
	return step
}

// mayStepBackwards reports whether the loop could end if an unsigned step acted as a negative one.
func (l *canonicalLoop) mayStepBackwards(amount ir.Value) (may bool) {
	isDownward := l.test == ir.Greater || l.test == ir.GreaterEqual
	if l.test == ir.NotEqual || isDownward != l.subtracts {
		return true
	}
	if _, isConstant := ir.AsInt(amount); !isConstant {
		l.f.scratch(func() { may = construct.WrappingType(l.first.typ, l.comparedType(l.f.rvalue(l.bound))) != nil })
	}
	return may
}

func (l *canonicalLoop) MayLeave() (leaves bool) {
	f, body := l.f, l.node.Statement
	extent := syntax.Extent(body)
	for p := extent.Start; p < extent.End; p++ {
		leaves = leaves || f.file.Is(p, "goto", "return")
	}
	syntax.Walk(body, func(node cc.Node) bool {
		switch n := node.(type) {
		case *cc.JumpStatement:
			leaves = leaves || n.Case == cc.JumpStatementBreak
		case *cc.SelectionStatement:
			return n.Case != cc.SelectionStatementSwitch
		case *cc.IterationStatement:
			// A directive is parsed as a loop, but is no target of a break.
			return f.outline.SiteAt(syntax.At(n.Token)) != nil
		}
		return true
	})
	return leaves
}

func (l *canonicalLoop) Bind(counter ir.Value) {
	l.f.At = l.counter
	l.f.declareLocal(l.counter, l.first.typ, counter)
}

func (l *canonicalLoop) Body() {
	inner := control{mayContinue: true, barrier: &barrier{directive.Loop}, labels: l.f.labels}
	l.f.withControl(inner, func() { l.f.statement(l.node.Statement) })
}
