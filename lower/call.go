package lower

import (
	"cmp"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/tree"
)

// callSite is a call whose arguments have not been lowered yet.
type callSite struct {
	name      string
	at        token.Pos
	arguments []cc.ExpressionNode
}

func (f *function) call(n *cc.PostfixExpression) operand {
	c := callSite{at: cmp.Or(tree.Identifier(n.PostfixExpression), syntax.At(n.Token))}
	for list := n.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		c.arguments = append(c.arguments, list.AssignmentExpression)
	}
	if tree.Identifier(n.PostfixExpression) != 0 {
		c.name = f.file.Text(c.at)
		f.checkVariants(c)
		if result, ok := f.builtinCall(c); ok {
			return result
		}
		if overloads := f.overloads(c); len(overloads) > 0 {
			arguments := f.arguments(c)
			return f.callFunction(f.bestOverload(overloads, arguments, c), arguments, c.at)
		}
		// Clang's check decides whether the options allow an implicit declaration.
		if f.find(c.at) == nil && f.file.Code.Contains(c.at) {
			return f.callHost(f.module.DeclareFunction(c.name, f.implicitSignature(c)), f.arguments(c), c.at)
		}
	}
	callee := f.expression(n.PostfixExpression)
	if callee.function != nil {
		return f.callFunction(callee.function, f.arguments(c), c.at)
	}
	callee = f.load(callee)
	if callee.typ.Kind != ir.PointerKind || callee.typ.Elem.Kind != ir.FunctionKind {
		f.failf(c.at, "'%s' is not a function", ctype.Spelling(callee.typ))
	}
	return f.callPointer(callee.value, f.arguments(c), c.at)
}

func (f *function) arguments(c callSite) []operand {
	var arguments []operand
	for _, node := range c.arguments {
		argument := f.rvalue(node)
		// A later argument may change a struct.
		isRecord, mayChange := argument.typ.Kind == ir.RecordKind, len(c.arguments) > 1
		if isRecord && !f.unevaluated && (mayChange || argument.isUnderAligned()) {
			argument = f.alignedCopy(argument)
		}
		arguments = append(arguments, argument)
	}
	f.At = f.visibleAt(c.at)
	return arguments
}

// convertArguments applies a prototype, and returns the signature that the arguments then have.
func (f *function) convertArguments(t *ir.Type, arguments []operand, at token.Pos) *ir.Type {
	if len(arguments) < len(t.Params) || len(arguments) > len(t.Params) && !t.Variadic && !t.Unprototyped {
		f.failf(at, "the function takes %d arguments, not %d", len(t.Params), len(arguments))
	}
	signature := ir.FunctionOf(f.complete(t.Elem), t.Params...)
	signature.Variadic = t.Variadic || t.Unprototyped
	for i, argument := range arguments {
		if i < len(t.Params) {
			arguments[i] = f.convert(argument, t.Params[i], at)
			continue
		}
		arguments[i] = f.passed(argument)
		if t.Unprototyped {
			signature.Params = append(signature.Params, arguments[i].typ)
		}
	}
	return signature
}

// callFunction calls a named function: its routine from device code if it has one, and else the host's.
func (f *function) callFunction(e *entity, arguments []operand, at token.Pos) operand {
	var routine *ir.Function
	if f.onDevice && !f.unevaluated {
		routine = f.routineFor(e)
	}
	if routine == nil {
		return f.callHost(e.symbol, arguments, at)
	}
	if f.file.Code.Contains(at) {
		// A call that a bind clause makes has no level to keep to.
		f.acc.CheckCall(routine, at)
	}
	f.convertArguments(e.typ, arguments, at)
	// A function defined with () can be given arguments, which it cannot see.
	return f.callRoutine(routine, e.typ.Elem, arguments[:len(e.typ.Params)])
}

// callRoutine calls by the convention of ir.Function.
func (f *function) callRoutine(routine ir.Value, result *ir.Type, arguments []operand) operand {
	var values []ir.Value
	if named, isNamed := routine.(*ir.Function); isNamed && named.Level&ir.Gang != 0 {
		values = append(values, ir.Emit(&f.Builder, ir.GangInfoType, &ir.GangInfo{}))
	}
	returned := operand{typ: result}
	if result.Kind == ir.RecordKind {
		returned.value = f.Temporary(f.complete(result))
		values = append(values, returned.value)
	}
	value := f.Call(routine, append(values, valuesOf(arguments)...)...)
	if result.IsScalar() {
		returned.value = value
	}
	return returned
}

func valuesOf(operands []operand) (values []ir.Value) {
	for _, o := range operands {
		values = append(values, o.value)
	}
	return values
}
