package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// Calls of functions that clang compiled. Where the calling convention depends on the platform, as it does for
// structs, a thunk in the host C makes the call:
//
//	f(s)   =>   static void thunk(void *result, void *a0, void *a1) { ... ((T (*)(S))a0)(*(S *)a1) ... }

// travelsPlainly reports whether LLVM passes a type as clang would, with no help from the front end.
func travelsPlainly(t *ir.Type) bool {
	return t.Kind == ir.VoidKind || t.Kind == ir.PointerKind || t.Kind == ir.FloatKind || t.IsInteger() && t.Size() <= 8
}

// callHost calls a function that clang compiled.
func (f *function) callHost(callee ir.Value, arguments []operand, at token.Pos) operand {
	signature := f.convertArguments(callee.Type().Elem, arguments, at)
	if f.unevaluated {
		return f.unknownValue(signature.Elem)
	}
	needsThunk := func(o operand) bool { return !travelsPlainly(o.typ) }
	if !travelsPlainly(signature.Elem) || slices.ContainsFunc(arguments, needsThunk) {
		return f.callThroughThunk(callee, signature, arguments, at)
	}
	if callee.Type().Elem.Unprototyped {
		callee = ir.Emit(&f.Builder, ir.PointerTo(signature), &ir.Cast{Value: callee})
	}
	call := f.Call(callee, valuesOf(arguments)...).(*ir.Call)
	call.Stream = libc.StreamOf(call)
	return scalar(call)
}

// unknownValue stands for a call in unevaluated code. It has a type and an effect, and is no constant.
func (f *function) unknownValue(t *ir.Type) operand {
	nowhere := ir.Number(ir.PointerTo(ir.FunctionOf(ir.PointerTo(t))), 0)
	return f.load(placeAt(f.Call(nowhere)))
}

func (f *function) callThroughThunk(callee ir.Value, signature *ir.Type, arguments []operand, at token.Pos) operand {
	expression := f.spellCall(signature, arguments, at)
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

// spellCall returns the C that calls a0 with what a1, a2 and so on point to.
func (f *function) spellCall(signature *ir.Type, arguments []operand, at token.Pos) string {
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
	prototype := cmp.Or(strings.Join(parameters, ", "), "void")
	return fmt.Sprintf("((%s (*)(%s))a0)(%s)", f.spell(signature.Elem, at), prototype, strings.Join(passed, ", "))
}

// thunk evaluates a C expression of the addresses a0, a1 and so on in a small host function.
func (f *function) thunk(expression string, result *ir.Type, addresses []ir.Value, at token.Pos) operand {
	if f.thunks[expression] == nil {
		f.thunks[expression] = f.defineThunk(expression, result, len(addresses), at)
	}
	returned := f.Temporary(result)
	f.Call(f.thunks[expression], append([]ir.Value{returned}, addresses...)...)
	return f.load(placeAt(returned))
}

// A thunk spells every pointer as void *, which the checks of a callee's type would report.
const thunkAttributes = `__attribute__((nodebug, no_sanitize("function", "cfi-icall", "kcfi")))`

func (f *function) defineThunk(expression string, result *ir.Type, addresses int, at token.Pos) *ir.Global {
	name := fmt.Sprintf("__accgo_thunk_%d", len(f.thunks))
	parameters := "void *result"
	for i := range addresses {
		parameters += fmt.Sprintf(", void *a%d", i)
	}
	body := expression + ";"
	if result.Kind != ir.VoidKind {
		body = fmt.Sprintf("%s value = %s __builtin_memcpy(result, &value, sizeof value);", f.spell(result, at), body)
	}
	definition := fmt.Sprintf("%s static void %s(%s) { %s }", thunkAttributes, name, parameters, body)
	return f.module.AddGlobal(&ir.Global{
		Name: name,
		Elem: ir.FunctionOf(ir.Void, slices.Repeat([]*ir.Type{ir.Address}, addresses+1)...),
		Host: &ir.HostSymbol{Name: name, IsThunk: true, Address: hostExpression{text: name, definition: definition}},
	})
}

// spell names a type at the end of the host C.
func (f *function) spell(t *ir.Type, at token.Pos) string {
	switch info := f.records[t.Record]; {
	case t.Kind == ir.PointerKind:
		return "void *"
	case t.Kind != ir.RecordKind:
		return ctype.Spelling(t)
	case t.Record == f.c.VaList.Record:
		return "__builtin_va_list"
	case info != nil && info.spelling != "" && info.declaration.Scope == f.outline.Scope:
		return info.spelling
	}
	f.unsupported(at, "passing the local type '%s' to a host function", ctype.Spelling(t))
	return ""
}
