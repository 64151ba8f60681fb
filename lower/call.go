package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// callSite is a call whose arguments have not been lowered yet.
type callSite struct {
	name      string
	at        token.Pos
	arguments []cc.ExpressionNode
}

func (f *function) call(n *cc.PostfixExpression) operand {
	c := callSite{at: cmp.Or(identifier(n.PostfixExpression), syntax.At(n.Token))}
	for list := n.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		c.arguments = append(c.arguments, list.AssignmentExpression)
	}
	if identifier(n.PostfixExpression) != 0 {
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
	if callee = f.load(callee); callee.typ.Kind != ir.PointerKind || callee.typ.Elem.Kind != ir.FunctionKind {
		f.failf(c.at, "'%s' is not a function", spelling(callee.typ))
	}
	return f.callHost(callee.value, f.arguments(c), c.at)
}

func (f *function) arguments(c callSite) []operand {
	var arguments []operand
	for _, node := range c.arguments {
		argument := f.rvalue(node)
		if argument.typ.Kind == ir.RecordKind && len(c.arguments) > 1 && !f.unevaluated {
			// A later argument may change the struct.
			copied := f.Temporary(argument.typ)
			f.Copy(copied, argument.value)
			argument.value = copied
		}
		arguments = append(arguments, argument)
	}
	f.At = f.visibleAt(c.at)
	return arguments
}

// overloads returns the functions of a name that are overloadable, as those of <tgmath.h> are.
func (f *function) overloads(c callSite) (overloads []*entity) {
	if declarator := f.outer.Lookup(c.name, f.visibleAt(c.at)); declarator == nil || !f.hasAttribute(declarator, "overloadable") {
		return nil
	}
	for _, declarator := range f.outline.Scope.Names[c.name] {
		if e := f.hostEntity(declarator); e.failed == nil && (e.typ.Variadic || len(e.typ.Params) == len(c.arguments)) {
			overloads = append(overloads, e)
		}
	}
	return overloads
}

func (f *function) bestOverload(overloads []*entity, arguments []operand, c callSite) *entity {
	cost := func(e *entity) (total int) {
		for i, argument := range arguments {
			switch {
			case i >= len(e.typ.Params):
				total += 1000
			case ir.Compatible(argument.typ, e.typ.Params[i]):
			case ir.Compatible(promoted(argument), e.typ.Params[i]):
				total++
			case argument.typ.Kind == e.typ.Params[i].Kind:
				total += 10
			default:
				total += 100
			}
		}
		if e.definition == nil {
			return 2*total + 1
		}
		return 2 * total
	}
	best := slices.MinFunc(overloads, func(a, b *entity) int { return cost(a) - cost(b) })
	if !f.unevaluated && (best.definition == nil || !f.onDevice) {
		f.unsupported(c.at, "the overloaded function '%s'", c.name)
	}
	return best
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
		if arguments[i] = f.passed(argument); t.Unprototyped {
			signature.Params = append(signature.Params, arguments[i].typ)
		}
	}
	return signature
}

func (f *function) callFunction(e *entity, arguments []operand, at token.Pos) operand {
	var routine *ir.Function
	if f.onDevice && !f.unevaluated {
		routine = f.routineFor(e)
	}
	if routine == nil {
		return f.callHost(e.symbol, arguments, at)
	}
	f.checkRoutineCall(routine, at)
	f.convertArguments(e.typ, arguments, at)
	// A function defined with () can be given arguments, which it cannot see.
	return f.callRoutine(routine, e.typ.Elem, arguments[:len(e.typ.Params)])
}

// callRoutine calls by the convention of ir.Function.
func (f *function) callRoutine(routine *ir.Function, result *ir.Type, arguments []operand) operand {
	var values []ir.Value
	if routine.Level&ir.Gang != 0 {
		values = append(values, ir.Emit(&f.Builder, ir.GangInfoType, &ir.GangInfo{}))
	}
	returned := operand{typ: result}
	if result.Kind == ir.RecordKind {
		returned.value = f.Temporary(f.complete(result))
		values = append(values, returned.value)
	}
	for _, argument := range arguments {
		values = append(values, argument.value)
	}
	if value := f.Call(routine, values...); result.IsScalar() {
		returned.value = value
	}
	return returned
}

// travelsPlainly reports whether LLVM passes a type as clang would, with no help from the front end.
func travelsPlainly(t *ir.Type) bool {
	return t.Kind == ir.VoidKind || t.Kind == ir.PointerKind || t.Kind == ir.FloatKind || t.IsInteger() && t.Size() <= 8
}

// callHost calls a function that clang compiled.
func (f *function) callHost(callee ir.Value, arguments []operand, at token.Pos) operand {
	signature := f.convertArguments(callee.Type().Elem, arguments, at)
	if f.unevaluated {
		return f.load(placeAt(f.Call(f.Convert(ir.Number(ir.Address, 0), ir.PointerTo(ir.FunctionOf(ir.PointerTo(signature.Elem)))))))
	}
	if !travelsPlainly(signature.Elem) || slices.ContainsFunc(arguments, func(o operand) bool { return !travelsPlainly(o.typ) }) {
		return f.callThroughThunk(callee, signature, arguments, at)
	}
	if callee.Type().Elem.Unprototyped {
		callee = ir.Emit(&f.Builder, ir.PointerTo(signature), &ir.Cast{Value: callee})
	}
	var values []ir.Value
	for _, argument := range arguments {
		values = append(values, argument.value)
	}
	return scalar(f.Call(callee, values...))
}

// callThroughThunk lets clang make a call whose convention depends on the platform.
func (f *function) callThroughThunk(callee ir.Value, signature *ir.Type, arguments []operand, at token.Pos) operand {
	var parameters, passed []string
	for i, argument := range arguments {
		passed = append(passed, fmt.Sprintf("*(%s *)a%d", f.spell(argument.typ, at), i+1))
		if i < len(signature.Params) {
			parameters = append(parameters, f.spell(argument.typ, at))
		}
	}
	if signature.Variadic && len(parameters) > 0 {
		parameters = append(parameters, "...")
	}
	expression := fmt.Sprintf("((%s (*)(%s))a0)(%s)", f.spell(signature.Elem, at), cmp.Or(strings.Join(parameters, ", "), "void"), strings.Join(passed, ", "))
	addresses := []ir.Value{callee}
	for _, argument := range arguments {
		if argument.typ.Kind == ir.RecordKind {
			addresses = append(addresses, argument.value)
		} else {
			addresses = append(addresses, f.Slot(argument.value))
		}
	}
	return f.thunk(expression, signature.Elem, addresses, at)
}

// hostArithmetic has clang apply an operator, so that the result is the serial build's.
func (f *function) hostArithmetic(operator ir.Operator, x, y ir.Value) ir.Value {
	expression := fmt.Sprintf("*(%s *)a0 %s *(%[1]s *)a1", f.spell(x.Type(), f.At), operator)
	result := f.thunk(expression, x.Type(), []ir.Value{f.Slot(x), f.Slot(y)}, f.At).value
	f.thunks[expression].Host.Arithmetic = map[ir.Operator]string{ir.Mul: "multiply", ir.Div: "divide"}[operator] +
		map[ir.Format]string{ir.NoFormat: "_integers", ir.Binary16: "_halves", ir.Binary32: "f"}[x.Type().Elem.Format]
	return result
}

// A thunk spells every pointer as void *, which the checks of a callee's type would report.
const thunkAttributes = `__attribute__((nodebug, no_sanitize("function", "cfi-icall", "kcfi")))`

// thunk evaluates a C expression of the addresses a0, a1 and so on in a small host function.
func (f *function) thunk(expression string, result *ir.Type, addresses []ir.Value, at token.Pos) operand {
	if f.thunks[expression] == nil {
		name, parameters := fmt.Sprintf("__accgo_thunk_%d", len(f.thunks)), "void *result"
		for i := range addresses {
			parameters += fmt.Sprintf(", void *a%d", i)
		}
		body := expression + ";"
		if result.Kind != ir.VoidKind {
			body = fmt.Sprintf("%s value = %s __builtin_memcpy(result, &value, sizeof value);", f.spell(result, at), body)
		}
		f.thunks[expression] = f.module.AddGlobal(&ir.Global{
			Name: name, Elem: ir.FunctionOf(ir.Void, slices.Repeat([]*ir.Type{ir.Address}, len(addresses)+1)...),
			Host: &ir.HostSymbol{Name: name, IsThunk: true, Address: hostExpression{text: name, definition: fmt.Sprintf("%s static void %s(%s) { %s }", thunkAttributes, name, parameters, body)}},
		})
	}
	returned := f.Temporary(result)
	f.Call(f.thunks[expression], append([]ir.Value{returned}, addresses...)...)
	return f.load(placeAt(returned))
}

// spell names a type at the end of the host C.
func (f *function) spell(t *ir.Type, at token.Pos) string {
	switch info := f.records[t.Record]; {
	case t.Kind == ir.PointerKind:
		return "void *"
	case t.Kind != ir.RecordKind:
		return spelling(t)
	case info != nil && info.spelling != "" && info.declaration.Scope == f.outline.Scope:
		return info.spelling
	}
	f.unsupported(at, "passing the local type '%s' to a host function", spelling(t))
	return ""
}
