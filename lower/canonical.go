package lower

import (
	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// canonicalLoop is a for loop whose trip count is known on entry (section 2.9).
type canonicalLoop struct {
	statement *cc.IterationStatement
	counter   token.Pos
	// The loop runs while "counter test bound".
	test  ir.Operator
	bound cc.ExpressionNode
	// step is nil for "++" and "--".
	step      cc.ExpressionNode
	subtracts bool
}

var mirrored = map[ir.Operator]ir.Operator{
	ir.Less: ir.Greater, ir.LessEqual: ir.GreaterEqual, ir.Greater: ir.Less, ir.GreaterEqual: ir.LessEqual, ir.NotEqual: ir.NotEqual,
}

// canonicalNest reads the form of each loop. inOrder says that a loop which can leave early is no error.
func (f *function) canonicalNest(nest []*cc.IterationStatement, inOrder bool) (forms []*canonicalLoop) {
	for _, n := range nest {
		form := f.canonical(n)
		header := f.file.Inside(syntax.At(n.Token) + 1)
		for _, outer := range forms {
			if use := f.mention(header, outer.counter); use != 0 {
				f.failf(use, "the trip count of a collapsed or tiled loop cannot depend on the outer counter '%s'", f.file.Text(use))
			}
		}
		for _, part := range []cc.ExpressionNode{form.bound, form.step} {
			if use := f.mention(syntax.Extent(part), form.counter); use != 0 {
				f.failf(use, "the bound and the step of an OpenACC loop cannot depend on its counter '%s'", f.file.Text(use))
			}
		}
		f.checkCounterIsKept(n.Statement, form.counter)
		f.scratch(func() { f.inScope(token.Range{}, func() { f.dimension(form, f.firstValue(form)) }) })
		forms = append(forms, form)
	}
	if inOrder && f.mayLeave(nest[len(nest)-1].Statement) {
		f.failf(start(nest[0]), "the loop can end early")
	}
	return forms
}

// mention returns the first use in r of the name at a token, or 0.
func (u *unit) mention(r token.Range, name token.Pos) token.Pos {
	for p := r.Start; p < r.End; p++ {
		if u.file.Is(p, u.file.Text(name)) && u.file.NamesEntity(p) {
			return p
		}
	}
	return 0
}

// checkCounterIsKept fails if the body assigns the counter, and declares nothing of its name.
func (f *function) checkCounterIsKept(body *cc.Statement, counter token.Pos) {
	var changed token.Pos
	hidden := false
	syntax.Walk(body, func(node cc.Node) bool {
		var target cc.ExpressionNode
		switch n := node.(type) {
		case *cc.Declarator:
			name, _ := nameOf(n)
			hidden = hidden || f.file.Is(name, f.file.Text(counter))
		case *cc.AssignmentExpression:
			target = n.UnaryExpression
		case *cc.UnaryExpression:
			if n.Case == cc.UnaryExpressionInc || n.Case == cc.UnaryExpressionDec {
				target = n.UnaryExpression
			}
		case *cc.PostfixExpression:
			if n.Case == cc.PostfixExpressionInc || n.Case == cc.PostfixExpressionDec {
				target = n.PostfixExpression
			}
		}
		if f.isNamed(target, counter) {
			changed = identifier(target)
		}
		return true
	})
	if changed != 0 && !hidden {
		f.failf(changed, "the counter '%s' of an OpenACC loop cannot be changed in its body", f.file.Text(counter))
	}
}

// mayLeave reports whether a loop's body has a jump that could leave the loop.
func (f *function) mayLeave(body *cc.Statement) (leaves bool) {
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
			return f.outline.SiteAt(syntax.At(n.Token)) != nil
		}
		return true
	})
	return leaves
}

func (u *unit) isNamed(node cc.ExpressionNode, name token.Pos) bool {
	return identifier(node) != 0 && u.file.Is(identifier(node), u.file.Text(name))
}

func (f *function) canonical(n *cc.IterationStatement) *canonicalLoop {
	at := syntax.At(n.Token)
	condition, step := forParts(n)
	form := &canonicalLoop{statement: n}
	if !f.readStep(form, bare(step)) {
		f.failf(at, "the step of an OpenACC 'for' loop must add to or subtract from one counter, as 'i++' and 'i += n' do")
	}
	x, operator, y := binaryParts(bare(condition))
	test := ir.Operator(f.file.Text(operator))
	switch {
	case mirrored[test] != "" && f.isNamed(x, form.counter):
		form.test, form.bound = test, y
	case mirrored[test] != "" && f.isNamed(y, form.counter):
		form.test, form.bound = mirrored[test], x
	default:
		f.failf(at, "the condition of an OpenACC 'for' loop must compare its counter '%s' with a bound", f.file.Text(form.counter))
	}
	return form
}

func (f *function) readStep(form *canonicalLoop, step cc.ExpressionNode) bool {
	switch n := step.(type) {
	case *cc.PostfixExpression:
		form.counter, form.subtracts = identifier(n.PostfixExpression), n.Case == cc.PostfixExpressionDec
		return form.counter != 0 && (form.subtracts || n.Case == cc.PostfixExpressionInc)
	case *cc.UnaryExpression:
		form.counter, form.subtracts = identifier(n.UnaryExpression), n.Case == cc.UnaryExpressionDec
		return form.counter != 0 && (form.subtracts || n.Case == cc.UnaryExpressionInc)
	case *cc.AssignmentExpression:
		form.counter, form.step, form.subtracts = identifier(n.UnaryExpression), n.AssignmentExpression, n.Case == cc.AssignmentExpressionSub
		if n.Case != cc.AssignmentExpressionAssign {
			return form.counter != 0 && (form.subtracts || n.Case == cc.AssignmentExpressionAdd)
		}
		x, operator, y := binaryParts(bare(n.AssignmentExpression))
		if form.subtracts = f.file.Is(operator, "-"); !form.subtracts && f.isNamed(y, form.counter) {
			x, y = y, x
		}
		form.step = y
		return form.counter != 0 && f.file.Is(operator, "+", "-") && f.isNamed(x, form.counter)
	}
	return false
}

// firstValue lowers a loop's initialisation, and returns what the counter starts as.
func (f *function) firstValue(form *canonicalLoop) operand {
	n := form.statement
	f.At = syntax.At(n.Token)
	if n.Declaration != nil && n.Declaration.InitDeclaratorList != nil && n.Declaration.InitDeclaratorList.InitDeclaratorList == nil {
		only := n.Declaration.InitDeclaratorList.InitDeclarator
		if name, _ := nameOf(only.Declarator); f.file.Is(name, f.file.Text(form.counter)) && only.Initializer != nil && f.onlyExpression(only.Initializer) != nil {
			s := f.declarationSpecifiers(n.Declaration.DeclarationSpecifiers)
			t := f.declaredType(s, only.Declarator, syntax.Extent(only.Declarator), func() *cc.Initializer { return only.Initializer })
			return f.convert(f.rvalue(f.onlyExpression(only.Initializer)), t, name)
		}
	}
	assignment, ok := bare(n.ExpressionList).(*cc.AssignmentExpression)
	if ok && n.Declaration == nil && assignment.Case == cc.AssignmentExpressionAssign && f.isNamed(assignment.UnaryExpression, form.counter) {
		return f.convert(f.rvalue(assignment.AssignmentExpression), f.lookup(form.counter).typ, form.counter)
	}
	if list, ok := bare(n.ExpressionList).(*cc.ExpressionList); ok && n.Declaration == nil && f.mention(syntax.Extent(list), form.counter) != 0 {
		f.declareLocal(form.counter, f.lookup(form.counter).typ, nil)
	}
	f.forInit(n)
	return f.load(f.named(form.counter))
}
