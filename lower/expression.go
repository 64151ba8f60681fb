package lower

import (
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/construct"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/tree"
)

func (f *function) rvalue(node cc.ExpressionNode) operand { return f.load(f.expression(node)) }

func (f *function) condition(node cc.ExpressionNode) ir.Value {
	o := f.rvalue(node)
	return f.truth(o, f.At)
}

func (f *function) integer(node cc.ExpressionNode) ir.Value {
	o := f.rvalue(node)
	if !o.typ.IsInteger() {
		f.failf(tree.Start(node), "expected an integer, but the type is '%s'", ctype.Spelling(o.typ))
	}
	return f.promote(o)
}

func (f *function) constant(node cc.ExpressionNode) (value *ir.IntConst) {
	f.scratch(func() { value, _ = f.integer(node).(*ir.IntConst) })
	if value == nil {
		f.failf(tree.Start(node), "expected an integer constant expression")
	}
	return value
}

func (f *function) integerConstant(node cc.ExpressionNode) int64 {
	return f.constant(node).Value.Int64()
}

func (f *function) typeOf(node cc.ExpressionNode) (t *ir.Type) {
	f.scratch(func() { t = f.expression(node).typ })
	return t
}

func (f *function) expression(node cc.ExpressionNode) operand {
	switch n := tree.Bare(node).(type) {
	case *cc.PrimaryExpression:
		return f.primary(n)
	case *cc.PostfixExpression:
		return f.postfix(n)
	case *cc.UnaryExpression:
		return f.unary(n)
	case *cc.CastExpression:
		t := f.typeName(n.TypeName)
		return f.convert(f.rvalue(n.CastExpression), t, syntax.At(n.Token))
	case *cc.ConditionalExpression:
		return f.conditional(n)
	case *cc.AssignmentExpression:
		return f.assignment(n)
	case *cc.ExpressionList:
		for ; n.ExpressionList != nil; n = n.ExpressionList {
			f.rvalue(n.AssignmentExpression)
		}
		return f.rvalue(n.AssignmentExpression)
	}
	return f.binaryExpression(tree.BinaryParts(tree.Bare(node)))
}

func (f *function) binaryExpression(x cc.ExpressionNode, at token.Pos, y cc.ExpressionNode) operand {
	operator := ir.Operator(f.file.Text(at))
	if operator != ir.LogicalAnd && operator != ir.LogicalOr {
		left := f.rvalue(x)
		return f.binary(operator, left, f.rvalue(y), at)
	}
	left := f.condition(x)
	right := f.Yielding(func() ir.Value { return f.condition(y) })
	if operator == ir.LogicalOr {
		return f.asInt(f.Ternary(left, &ir.Region{Result: ir.Truth(true)}, right))
	}
	return f.asInt(f.Ternary(left, right, &ir.Region{Result: ir.Truth(false)}))
}

func (f *function) primary(n *cc.PrimaryExpression) operand {
	at := syntax.At(n.Token)
	switch n.Case {
	case cc.PrimaryExpressionIdent:
		return f.named(at)
	case cc.PrimaryExpressionStmt:
		return f.statementExpression(n.CompoundStatement)
	case cc.PrimaryExpressionGeneric:
		return f.expression(f.genericChoice(n.GenericSelection))
	}
	return f.constantAt(at)
}

func (f *function) named(at token.Pos) operand {
	if f.file.Is(at, "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__") {
		return f.stringObject(append([]byte(f.name), 0), f.c.Char.Qualified(ir.Const))
	}
	switch e := f.lookup(at); {
	case e.variable != nil:
		f.At = f.visibleAt(at)
		return f.variablePlace(e, at)
	case e.constant != nil:
		return scalar(e.constant)
	case e.isTypedef:
		f.failf(at, "expected an expression, but '%s' is a type", e.name)
		return nothing
	default:
		if f.onDevice && !f.unevaluated && !f.file.Is(at+1, "(") {
			f.targets.namedOnDevice = append(f.targets.namedOnDevice, functionUse{e, f.visibleAt(at)})
		}
		return operand{typ: e.typ, value: e.symbol, function: e}
	}
}

func (f *function) genericChoice(selection *cc.GenericSelection) (chosen cc.ExpressionNode) {
	var t *ir.Type
	f.scratch(func() { t = f.rvalue(selection.AssignmentExpression).typ })
	for list := selection.GenericAssociationList; list != nil; list = list.GenericAssociationList {
		association := list.GenericAssociation
		if association.TypeName == nil {
			chosen = association.AssignmentExpression
			continue
		}
		var candidate *ir.Type
		// A type that is not supported here cannot be that of the operand.
		failed := construct.Try(func() { candidate = f.typeName(association.TypeName) })
		if failed == nil && ir.Compatible(candidate, t) {
			return association.AssignmentExpression
		}
	}
	if chosen == nil {
		f.failf(syntax.At(selection.Token), "no association of '_Generic' matches '%s'", ctype.Spelling(t))
	}
	return chosen
}

func (f *function) postfix(n *cc.PostfixExpression) operand {
	at := syntax.At(n.Token)
	switch n.Case {
	case cc.PostfixExpressionIndex:
		base := f.expression(n.PostfixExpression)
		return f.subscript(base, f.expression(n.ExpressionList), at)
	case cc.PostfixExpressionCall:
		return f.call(n)
	case cc.PostfixExpressionSelect, cc.PostfixExpressionPSelect:
		isArrow := n.Case == cc.PostfixExpressionPSelect
		return f.selectMember(f.expression(n.PostfixExpression), syntax.At(n.Token2), isArrow)
	case cc.PostfixExpressionComplit:
		return f.compoundLiteral(n)
	}
	before, _ := f.modify(f.lvalue(f.expression(n.PostfixExpression), at), at, f.increment(at))
	return before
}

func (f *function) compoundLiteral(n *cc.PostfixExpression) operand {
	initializer := &cc.Initializer{Case: cc.InitializerInitList, InitializerList: n.InitializerList, Token: n.Token3}
	t := f.lengthFromInitializer(f.typeName(n.TypeName), initializer)
	f.requireSize(t, syntax.At(n.Token))
	object := placeAt(f.Temporary(t))
	f.initialize(object, initializer)
	return object
}

// increment returns what the "++" or "--" at a token does to a value.
func (f *function) increment(at token.Pos) update {
	return func(old operand) operand {
		return f.binary(ir.Operator(f.file.Text(at)[:1]), old, scalar(ir.Number(ir.Int, 1)), at)
	}
}

func (f *function) unary(n *cc.UnaryExpression) operand {
	at := syntax.At(n.Token)
	switch n.Case {
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		_, after := f.modify(f.lvalue(f.expression(n.UnaryExpression), at), at, f.increment(at))
		return after
	case cc.UnaryExpressionAddrof:
		o := f.expression(n.CastExpression)
		if !o.isPlace && o.typ.Kind != ir.FunctionKind || o.field.Width > 0 {
			f.failf(at, "cannot take the address of this expression")
		}
		return scalar(o.value)
	case cc.UnaryExpressionDeref:
		return f.dereference(f.rvalue(n.CastExpression), at)
	case cc.UnaryExpressionPlus:
		o := f.rvalue(n.CastExpression)
		return f.convert(o, promoted(o), at)
	case cc.UnaryExpressionMinus:
		return f.negate(f.rvalue(n.CastExpression), at)
	case cc.UnaryExpressionCpl:
		return f.complement(f.rvalue(n.CastExpression), at)
	case cc.UnaryExpressionNot:
		return f.asInt(f.Not(f.condition(n.CastExpression)))
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType:
		return f.sizeOrAlignment(n, at)
	case cc.UnaryExpressionReal, cc.UnaryExpressionImag:
		return f.complexPart(f.expression(n.UnaryExpression), n.Case == cc.UnaryExpressionImag)
	}
	f.unsupported(at, "taking the address of a label")
	return nothing
}

func (f *function) sizeOrAlignment(n *cc.UnaryExpression, at token.Pos) operand {
	var t *ir.Type
	if n.TypeName != nil {
		t = f.typeName(n.TypeName)
	} else {
		t = f.typeOf(n.UnaryExpression)
		if t.HasVariableSize() && !f.unevaluated {
			// Only such an operand is evaluated.
			t = f.expression(n.UnaryExpression).typ
		}
	}
	if f.file.Is(at, "_Alignof") {
		return scalar(ir.Number(ir.Size, f.complete(t).Align()))
	}
	return scalar(f.Convert(f.sizeOf(t, at), ir.Size))
}

func (f *function) conditional(n *cc.ConditionalExpression) operand {
	at := syntax.At(n.Token)
	// In GNU's "x ?: y", the condition is also the first arm.
	x := f.rvalue(n.LogicalOrExpression)
	var y operand
	condition := f.truth(x, at)
	then := f.Block(func() {
		if n.ExpressionList != nil {
			x = f.rvalue(n.ExpressionList)
		}
	})
	otherwise := f.Block(func() { y = f.rvalue(n.ConditionalExpression) })
	t := conditionalType(x, y)
	if t.Kind == ir.VoidKind {
		ir.Do(&f.Builder, &ir.If{Condition: condition, Then: then, Else: otherwise})
		return nothing
	}
	result := operand{typ: t}
	f.Into(then, func() { then.Result = f.convert(x, t, at).value })
	f.Into(otherwise, func() { otherwise.Result = f.convert(y, t, at).value })
	if t.Kind == ir.RecordKind && (x.access.Align != 0 || y.access.Align != 0) {
		result.access.Align = 1
	}
	result.value = f.Ternary(condition, then, otherwise)
	return result
}

func (f *function) assignment(n *cc.AssignmentExpression) operand {
	at := syntax.At(n.Token)
	value := f.rvalue(n.AssignmentExpression)
	place := f.lvalue(f.expression(n.UnaryExpression), at)
	if n.Case == cc.AssignmentExpressionAssign {
		return f.assign(place, value, at)
	}
	_, after := f.modify(place, at, f.compound(at, value))
	return after
}

// compound returns what the compound assignment at a token does to a value.
func (f *function) compound(at token.Pos, value operand) update {
	return func(old operand) operand {
		return f.binary(ir.Operator(strings.TrimSuffix(f.file.Text(at), "=")), old, value, at)
	}
}
