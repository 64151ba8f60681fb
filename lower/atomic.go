package lower

import (
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/tree"
)

var atomicOperatorTexts = []string{"+", "-", "*", "/", "&", "^", "|", "<<", ">>"}

// atomicChange is a statement of section 2.12 that changes x.
type atomicChange struct {
	x cc.ExpressionNode
	// prepare evaluates expr, and returns how the new value follows from the old.
	prepare func() update
	// yieldsOld says that the value of the expression is the old one.
	yieldsOld bool
}

func (f *function) atomic(site *syntax.Site, statement *cc.Statement) {
	form := f.acc.AtomicForm(accSite(site))
	at := site.Statement.Start
	f.At = at
	if !f.atomicStatement(form, statement, at) {
		f.reject(at, "the statement of 'atomic %s' must have the form %s", form, directive.AtomicStatements[form])
	}
}

// atomicStatement lowers a statement if it has a form, and reports whether it has.
func (f *function) atomicStatement(form directive.ClauseName, statement *cc.Statement, at token.Pos) bool {
	node := tree.ExpressionOf(tree.Unwrap(statement))
	target, value := tree.SimpleAssignment(node)
	switch {
	case form == directive.UpdateClause:
		return f.atomicCapture(nil, f.readChange(node), false, at)
	case form == directive.CaptureClause && node == nil:
		isBlock := statement.Case == cc.StatementCompound
		return isBlock && f.atomicBlock(syntax.BlockItems(statement.CompoundStatement), at)
	case target == nil:
		return false
	case form == directive.CaptureClause:
		change := f.readChange(value)
		return f.atomicCapture(target, change, change != nil && change.yieldsOld, at)
	case form == directive.ReadClause:
		x := f.atomicPlace(value, at)
		f.assign(f.atomicPlace(target, at), scalar(f.atomicLoad(x, ir.Relaxed)), at)
	default:
		x := f.atomicPlace(target, at)
		f.atomicStore(f.convert(f.rvalue(value), x.typ, at).value, x, ir.Relaxed)
	}
	return true
}

// atomicBlock lowers the block of an atomic capture: "v = x;" before or after a change of x.
func (f *function) atomicBlock(items []*cc.BlockItem, at token.Pos) bool {
	if len(items) != 2 {
		return false
	}
	first, second := tree.ExpressionOf(items[0].Statement), tree.ExpressionOf(items[1].Statement)
	if v, x := tree.SimpleAssignment(first); v != nil {
		change := f.readChange(second)
		if target, value := tree.SimpleAssignment(second); change == nil && target != nil {
			change = &atomicChange{x: target, prepare: func() update {
				replacement := f.rvalue(value)
				return func(operand) operand { return replacement }
			}}
		}
		if change != nil && f.sameSpelling(x, change.x) {
			return f.atomicCapture(v, change, true, at)
		}
	}
	v, x := tree.SimpleAssignment(second)
	change := f.readChange(first)
	return v != nil && change != nil && f.sameSpelling(x, change.x) && f.atomicCapture(v, change, false, at)
}

// atomicCapture applies a change, and assigns the old or the new value to v unless that is nil.
func (f *function) atomicCapture(v cc.ExpressionNode, change *atomicChange, takesOld bool, at token.Pos) bool {
	if change == nil {
		return false
	}
	apply := change.prepare()
	before, after := f.atomicModify(f.atomicPlace(change.x, at), ir.Relaxed, at, apply)
	if takesOld {
		after = before
	}
	if v != nil {
		f.assign(f.atomicPlace(v, at), after, at)
	}
	return true
}

func (f *function) atomicPlace(node cc.ExpressionNode, at token.Pos) operand {
	place := f.expression(node)
	if !place.isPlace || !place.typ.IsScalar() {
		f.reject(at, "'%s' in 'atomic' must be an lvalue of scalar type", f.file.Spell(syntax.Extent(node)))
	}
	return place
}

func (u *unit) sameSpelling(a, b cc.ExpressionNode) bool {
	words := func(node cc.ExpressionNode) (words []string) {
		for extent := syntax.Extent(node); !extent.Empty(); extent.Start++ {
			// Macros add parentheses freely.
			if !u.file.Is(extent.Start, "(", ")") {
				words = append(words, u.file.Text(extent.Start))
			}
		}
		return words
	}
	return a != nil && b != nil && slices.Equal(words(a), words(b))
}

// readChange matches the forms of atomic update. It returns nil for anything else.
func (f *function) readChange(node cc.ExpressionNode) *atomicChange {
	x, operator := tree.Modification(node)
	assignment, isAssignment := node.(*cc.AssignmentExpression)
	switch {
	case x == nil || f.file.Is(operator, "%="):
		return nil
	case !isAssignment:
		_, isPostfix := node.(*cc.PostfixExpression)
		return &atomicChange{x: x, prepare: func() update { return f.increment(operator) }, yieldsOld: isPostfix}
	case f.file.Is(operator, "="):
		return f.readExpandedChange(x, tree.Bare(assignment.AssignmentExpression))
	}
	prepare := func() update { return f.compound(operator, f.rvalue(assignment.AssignmentExpression)) }
	return &atomicChange{x: x, prepare: prepare}
}

// readExpandedChange matches "x = expr op x" and "x = x op expr". In the second, expr may continue
// a chain of an associative operator, as in "x = x + a - b".
func (f *function) readExpandedChange(x, value cc.ExpressionNode) *atomicChange {
	left, at, right := tree.BinaryParts(value)
	if !f.file.Is(at, atomicOperatorTexts...) {
		return nil
	}
	operator := ir.Operator(f.file.Text(at))
	// prepareLeft is the prepare of the left operand, which has x in it.
	prepareLeft := func() update { return func(old operand) operand { return old } }
	switch {
	case f.sameSpelling(left, x):
	case f.sameSpelling(right, x):
		return &atomicChange{x: x, prepare: func() update {
			other := f.rvalue(left)
			return func(old operand) operand { return f.binary(operator, other, old, at) }
		}}
	default:
		chain := f.readExpandedChange(x, tree.Bare(left))
		if chain == nil || !f.continuesChain(left, at) {
			return nil
		}
		prepareLeft = chain.prepare
	}
	return &atomicChange{x: x, prepare: func() update {
		first, other := prepareLeft(), f.rvalue(right)
		return func(old operand) operand { return f.binary(operator, first(old), other, at) }
	}}
}

// continuesChain reports whether "x op1 a op2 b" equals "x op1 (a op2 b)", given its left operand and op2.
func (u *unit) continuesChain(left cc.ExpressionNode, outer token.Pos) bool {
	_, inner, _ := tree.BinaryParts(tree.Bare(left))
	isAssociative := u.file.Is(inner, u.file.Text(outer)) && u.file.Is(outer, "+", "*", "&", "^", "|")
	return isAssociative || u.file.Is(inner, "+") && u.file.Is(outer, "-")
}
