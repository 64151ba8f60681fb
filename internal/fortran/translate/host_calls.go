package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/ptx"
)

// Calls of procedures that stay the host's. A GPU has those of them that its library has.

// Library is the ir.HostExpression for a function of the C library, which flang's module need not declare.
type Library struct {
	Name      string
	Signature *ir.Type
}

// Thunk is the ir.HostExpression for a function that makes a call by the machine's convention for complex numbers. It
// takes the address of the result, the callee unless that is a division, and the address of each argument.
type Thunk struct {
	// Callee is empty if the thunk calls the address that it is given.
	Callee string
	// Result is empty for a subroutine.
	Result     string
	Parameters []string
	// IsDivision says that the callee takes the parts of its two arguments.
	IsDivision bool
}

// TypeInfo is the ir.HostExpression for flang's description of a derived type.
type TypeInfo struct{ Type string }

func (TypeInfo) IsHostExpression() {}
func (Library) IsHostExpression()  {}
func (Thunk) IsHostExpression()    {}

func (u *Unit) hostSymbol(key string, signature *ir.Type, host *ir.HostSymbol) *ir.Global {
	key += signature.String()
	if u.functions[key] == nil {
		u.functions[key] = u.Module.AddGlobal(&ir.Global{Name: host.Name, Elem: signature, Host: host})
	}
	return u.functions[key]
}

func (u *Unit) library(name string, signature *ir.Type) *ir.Global {
	return u.hostSymbol(name, signature, &ir.HostSymbol{Name: name, Address: Library{name, signature}, IsLibrary: true})
}

// hostFunction returns a procedure that flang's module declares.
func (u *Unit) hostFunction(symbol string, signature *ir.Type) *ir.Global {
	isOfC := !strings.HasPrefix(symbol, "_Q") && !strings.HasPrefix(symbol, fir.RuntimePrefix)
	isOwn := !isOfC || u.definitionOf(symbol) != nil
	name := fir.SpellProcedure(symbol)
	host := &ir.HostSymbol{Name: name, Address: Symbol{Name: symbol}, IsLibrary: !isOwn, IsOwn: isOwn}
	if declaration := u.symbols[symbol]; declaration != nil && declaration.Has("fir.runtime") {
		host.NoCode = "'" + name + "'" + isNotOnGPU
	}
	return u.hostSymbol(symbol, signature, host)
}

func needsThunk(c callSite) bool {
	isComplex := func(f *fir.Type) bool { return f != nil && f.Kind == fir.Complex }
	return isComplex(c.result) || slices.ContainsFunc(c.parameters, isComplex)
}

// canCallHost reports whether a call's arguments and result can be passed as the host's procedure takes them.
func (t *translator) canCallHost(c callSite) bool {
	isUnusual := func(f *fir.Type) bool {
		return f.Kind == fir.Record || needsThunk(c) && !isScalar(f) && f.Kind != fir.Reference
	}
	isOfC := func() bool {
		if c.symbol == "" {
			return c.op.Get("procedure_attrs").HasFlag("bind_c")
		}
		return t.symbols[c.symbol].Has("fir.bindc_name")
	}
	hasUnusualResult := returnsInMemory(c.result) && (isOfC() || needsThunk(c))
	return !hasUnusualResult && !slices.ContainsFunc(c.parameters, isUnusual)
}

func (t *translator) callHost(c callSite) ir.Value {
	isIntrinsic := strings.HasPrefix(c.symbol, fir.RuntimePrefix)
	switch {
	case t.canCallHost(c):
	case isIntrinsic:
		t.unsupported("%s with arguments of these types", fir.SpellCall(c.op))
	default:
		t.unsupported("this kind of argument or result of '%s', which has no 'routine' directive,",
			fir.SpellProcedure(c.symbol))
	}
	if needsThunk(c) {
		return t.callThroughThunk(c.symbol, t.resultType(c.result), t.pass(c))
	}
	callee := t.hostFunction(c.symbol, t.signature(c, 0))
	if isIntrinsic {
		// One function serves several forms of an intrinsic.
		host := *callee.Host
		host.NoCode = fir.SpellCall(c.op) + isNotOnGPU
		callee = t.hostSymbol(c.symbol+host.NoCode, callee.Elem, &host)
	}
	return t.Call(callee, t.pass(c)...)
}

// typeInfoOf returns the word of a descriptor that gives a place's derived type. Only the host's code reads that, so a
// GPU's routine does without.
func (t *translator) typeInfoOf(p place) (word ir.Value) {
	if p.typeInfo != nil || p.element.Kind != fir.Record {
		return cmp.Or(p.typeInfo, ir.Index(0))
	}
	host := &ir.HostSymbol{Name: "a type's description", Address: TypeInfo{p.element.Text}}
	address := func() ir.Value { return t.Convert(t.hostSymbol(p.element.Name, ir.FunctionOf(ir.Void), host), ir.Long) }
	if t.site == nil {
		return t.Ternary(t.isOnGPU(), &ir.Region{Result: ir.Index(0)}, t.Yielding(address))
	}
	t.inPrologue(func() { word = address() })
	return word
}

// divisions has flang's function for each type of complex quotient, by the format of its parts.
var divisions = map[ir.Format]string{
	ir.Binary32: "__divsc3", ir.Binary64: "__divdc3", ir.Extended80: "__divxc3", ir.Binary128: "__divtc3",
}

func (t *translator) complexQuotient(x, y ir.Value) ir.Value {
	return t.callThroughThunk(divisions[x.Type().Elem.Format], x.Type(), []ir.Value{x, y})
}

func isDivision(symbol string) bool {
	return strings.HasPrefix(symbol, "__div") && strings.HasSuffix(symbol, "c3")
}

func (t *translator) callThroughThunk(symbol string, result *ir.Type, arguments []ir.Value) ir.Value {
	var callee ir.Value
	switch {
	case isDivision(symbol):
	case ptx.Lookup(symbol) != nil:
		callee = t.library(symbol, ir.FunctionOf(ir.Void))
	case t.symbols[symbol] == nil:
		t.unsupported("the function '%s'", symbol)
	default:
		callee = t.hostFunction(symbol, ir.FunctionOf(ir.Void))
	}
	return t.callThunk(Thunk{Callee: symbol, IsDivision: callee == nil}, callee, result, arguments)
}

func (t *translator) callThunk(thunk Thunk, callee ir.Value, result *ir.Type, arguments []ir.Value) ir.Value {
	addresses := []ir.Value{ir.Null}
	if result != ir.Void {
		thunk.Result, addresses[0] = fir.SpellType(result), t.Temporary(result)
	}
	host := &ir.HostSymbol{Name: "__accgo_thunk", IsThunk: true}
	if thunk.IsDivision {
		host.Arithmetic = "divide" + result.Elem.Format.LibrarySuffix()
	} else {
		addresses = append(addresses, callee)
	}
	for _, argument := range arguments {
		addresses = append(addresses, t.Slot(argument))
		thunk.Parameters = append(thunk.Parameters, fir.SpellType(argument.Type()))
	}
	host.Address = thunk
	signature := ir.FunctionOf(ir.Void, slices.Repeat([]*ir.Type{ir.Address}, len(addresses))...)
	t.Call(t.hostSymbol(fmt.Sprint(thunk), signature, host), addresses...)
	if result == ir.Void {
		return nil
	}
	return t.Load(addresses[0])
}
