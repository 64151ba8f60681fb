package raise

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/llvm"
	"accgo/internal/llvm/text"
	"accgo/internal/ptx"
)

// Calls of functions that stay clang's. One that passes a struct, or that may throw, goes through a thunk in the
// host's module, which takes the addresses of the result, the callee and each argument.

// signatureOf returns the type by which the IR can call a function that travels plainly.
func (u *Unit) signatureOf(function *program.Function) *ir.Type {
	signature := ir.FunctionOf(u.scalarType(function.ResultType, function.Keywords))
	for _, parameter := range function.Parameters {
		signature.Params = append(signature.Params, u.scalarType(parameter.Type, parameter.Attributes))
	}
	signature.Variadic = isVariadic(u.Program, function)
	return signature
}

func isVariadic(p *program.Program, function *program.Function) bool {
	header, _, _ := strings.Cut(p.Source(function.Span), "\n")
	return strings.Contains(header, "...)")
}

func (u *Unit) travelsPlainly(operand text.Operand) bool {
	t := u.LLVMType(operand.Type)
	isInMemory := operand.Attributes.Argument("byval") != "" || operand.Attributes.Argument("sret") != ""
	return !isInMemory && (t.Kind == ir.VoidKind || t.Kind == ir.FloatKind || t.IsScalar() && t.Size() <= wordSize)
}

// callHost calls the host's function at an address.
func (f *frame) callHost(callee ir.Value, c callSite, mayThrow bool) ir.Value {
	needsThunk := func(operand text.Operand) bool { return !f.travelsPlainly(operand) }
	if mayThrow || needsThunk(text.Operand{Type: c.resultType}) || slices.ContainsFunc(c.operands, needsThunk) {
		return f.callThroughThunk(callee, c, mayThrow)
	}
	args := f.unpackedAll(c.args)
	signature := callee.Type().Elem
	if f.FunctionAt(callee) == nil || len(signature.Params) > len(args) {
		signature = f.conventionOf(c.operands, c.resultType, nil).signature(0)
	} else {
		signature = ir.FunctionOf(signature.Elem, slices.Clone(signature.Params)...)
	}
	signature.Variadic = c.isVariadic
	for i, t := range signature.Params {
		// The passes go by what an argument points to.
		if t.Kind == ir.PointerKind {
			signature.Params[i] = args[i].Type()
		}
	}
	if !slices.EqualFunc(signature.Params, callee.Type().Elem.Params, ir.Same) || f.FunctionAt(callee) == nil {
		callee = f.withSignature(callee, signature)
	}
	call := f.Call(callee, args...).(*ir.Call)
	call.Stream = libc.StreamOf(call)
	return call
}

// withSignature keeps a symbol a symbol, by which the passes know the C library's functions.
func (f *frame) withSignature(callee ir.Value, signature *ir.Type) ir.Value {
	if global, isSymbol := callee.(*ir.Global); isSymbol {
		return f.Module.AddGlobal(&ir.Global{Name: global.Host.Name, Elem: signature, Host: global.Host})
	}
	return ir.Emit(&f.Builder, ir.PointerTo(signature), &ir.Cast{Value: callee})
}

// libraryFunction returns a function of the C library that the source need not have declared.
func (u *Unit) libraryFunction(name string, signature *ir.Type) *ir.Global {
	key := "library " + name
	if u.globals[key] == nil {
		u.Declare(name, signature)
		host := &ir.HostSymbol{Name: name, Address: program.Symbol(name), IsLibrary: true}
		u.globals[key] = u.Module.AddGlobal(&ir.Global{Name: name, Elem: signature, Host: host})
	}
	return u.globals[key]
}

// arithmetic has the device library's name for each function by which clang multiplies or divides complex numbers.
var arithmetic = map[string]string{
	"__muldc3": "multiply", "__divdc3": "divide", "__mulsc3": "multiplyf", "__divsc3": "dividef",
}

// complexTypes returns the result and the parameters of a function that a GPU has for complex numbers, or nil.
func (f *frame) complexTypes(name string, c callSite) []*ir.Type {
	if onGPU := ptx.Lookup(name); onGPU == nil || !onGPU.TakesAddresses() {
		return nil
	}
	t := ir.ComplexOf(ir.Double)
	if strings.Contains(c.operands[0].Type, "float") {
		t = ir.ComplexOf(ir.Float)
	}
	return []*ir.Type{f.LLVMType(c.resultType), t, t}
}

func (f *frame) callThroughThunk(callee ir.Value, c callSite, mayThrow bool) ir.Value {
	name := flow.HostFunctionOf(callee)
	t := &thunk{c: c, callee: "%callee", parameters: []string{"ptr %result", "ptr %callee"}}
	result := ir.Null
	if c.resultType != "void" {
		result = f.locals.Temporary(f.LLVMType(c.resultType))
	}
	addresses := []ir.Value{result, callee}
	if arithmetic[name] != "" {
		t.callee, t.parameters, addresses = "@"+name, t.parameters[:1], addresses[:1]
		for pair := range slices.Chunk(c.args, 2) {
			addresses = append(addresses, f.Slot(f.Complex(pair[0], pair[1])))
			t.addArgument(2, pair[0].Type().Size())
		}
	} else {
		convention := f.conventionOf(c.operands, c.resultType, f.complexTypes(name, c))
		addresses = append(addresses, f.argumentsOfThunk(t, convention)...)
	}
	if mayThrow {
		t.parameters = append(t.parameters, "ptr %site", "ptr %message")
		addresses = append(addresses, abi.SiteOf(f.Module, f.At), f.Module.Text(exceptionMessage))
	}
	f.Call(f.defineThunk(t.text(mayThrow), len(addresses), arithmetic[name]), addresses...)
	if c.resultType == "void" {
		return nil
	}
	return f.load(result, f.LLVMType(c.resultType), ir.Access{})
}

func (f *frame) argumentsOfThunk(t *thunk, convention convention) (addresses []ir.Value) {
	operands := t.c.args
	for _, p := range convention.parameters {
		if p.isPacked() {
			addresses = append(addresses, f.objectOf(p, operands))
		} else {
			addresses = append(addresses, f.Slot(f.unpacked(operands[0])))
		}
		t.addArgument(len(p.operands), wordSize)
		operands = operands[len(p.operands):]
	}
	return addresses
}

// thunk is the LLVM IR of one.
type thunk struct {
	c                    callSite
	callee               string
	parameters, operands []string
	code                 strings.Builder
}

// addArgument adds a parameter that points to the next few operands, some bytes apart.
func (t *thunk) addArgument(count int, stride int64) {
	parameter := fmt.Sprint("ptr %argument", len(t.parameters))
	t.parameters = append(t.parameters, parameter)
	for i := range int64(count) {
		n := len(t.operands)
		operand := t.c.operands[n]
		fmt.Fprintf(&t.code, "  %%address%d = getelementptr i8, %s, i64 %d\n", n, parameter, i*stride)
		fmt.Fprintf(&t.code, "  %%operand%d = load %s, ptr %%address%[1]d, align 1\n", n, operand.Type)
		t.operands = append(t.operands, fmt.Sprintf("%s %s %%operand%d", operand.Type, operand.Attributes, n))
	}
}

// text returns all that follows the thunk's name.
func (t *thunk) text(mayThrow bool) string {
	callType, assignment, end := t.c.resultType, "", "  ret void\n"
	if callType != "void" {
		assignment, end = "%value = ", fmt.Sprintf("  store %s %%value, ptr %%result, align 1\n", callType)+end
	}
	if t.c.isVariadic {
		callType += " (...)"
	}
	header := "(" + strings.Join(t.parameters, ", ") + ")"
	call := fmt.Sprintf("%s %s(%s)", callType, t.callee, strings.Join(t.operands, ", "))
	if !mayThrow {
		return fmt.Sprintf("%s {\n%s  %scall %s\n%s}\n", header, &t.code, assignment, call, end)
	}
	const form = "%s personality ptr @%s {\n%s  %sinvoke %s to label %%done unwind label %%thrown\ndone:\n%s" +
		"thrown:\n  landingpad { ptr, i32 } catch ptr null\n  call void @%s(ptr %%site, ptr %%message)\n  unreachable\n}\n"
	return fmt.Sprintf(form, header, personality, &t.code, assignment, call, end, rt.Stop.Symbol)
}

const personality = "__gxx_personality_v0"

func (u *Unit) defineThunk(definition string, parameters int, arithmetic string) *ir.Global {
	if u.globals[definition] != nil {
		return u.globals[definition]
	}
	if strings.Contains(definition, personality) {
		u.Declare(personality, &ir.Type{Kind: ir.FunctionKind, Elem: ir.Int, Variadic: true})
		u.Declare(rt.Stop.Symbol, rt.Stop.Signature)
	}
	name := fmt.Sprint("__accgo_thunk_", len(u.globals))
	fmt.Fprintf(&u.Thunks, "define internal void @%s%s", name, definition)
	u.globals[definition] = u.Module.AddGlobal(&ir.Global{
		Name: name, Elem: ir.FunctionOf(ir.Void, slices.Repeat([]*ir.Type{ir.Address}, parameters)...),
		Host: &ir.HostSymbol{Name: name, Address: program.Symbol(name), IsThunk: true, Arithmetic: arithmetic},
	})
	return u.globals[definition]
}

// Declare gives the host's module a function, unless it has that.
func (u *Unit) Declare(name string, signature *ir.Type) {
	if u.Function(name) == nil && !u.isDeclared[name] {
		u.isDeclared[name] = true
		u.Thunks.WriteString(llvm.Declaration(name, signature))
	}
}
