package translate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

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
	Callee string
	// Result is empty for a subroutine.
	Result     string
	Parameters []string
	// IsDivision says that the callee takes the parts of its two arguments.
	IsDivision bool
}

func (Library) IsHostExpression() {}
func (Thunk) IsHostExpression()   {}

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
	host := &ir.HostSymbol{Name: spellProcedure(symbol), Address: Symbol{Name: symbol}, IsLibrary: !isOwn, IsOwn: isOwn}
	return u.hostSymbol(symbol, signature, host)
}

var intrinsicNames = map[string]string{
	"RandomNumber": "random_number", "CpuTime": "cpu_time", "SystemClockCount": "system_clock", "MoveAlloc": "move_alloc",
	"PointerAssociateScalar": "a Cray pointer", "AllocatableAllocate": "allocate", "AllocatableDeallocate": "deallocate",
}

// spellProcedure names a function of flang's library after what it is for.
func spellProcedure(symbol string) string {
	name, isOfLibrary := strings.CutPrefix(symbol, fir.RuntimePrefix)
	switch {
	case !isOfLibrary:
		return fir.SourceName(symbol)
	case strings.HasPrefix(name, "io"):
		return "input and output"
	}
	for _, suffix := range []string{"Real", "Integer", "Complex", "Logical", "Character", "Dim"} {
		if before, _, _ := strings.Cut(name, suffix); before != "" {
			name = before
		}
	}
	if spelled := intrinsicNames[name]; spelled != "" {
		return spelled
	}
	return strings.ToLower(strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }))
}

func needsThunk(c callSite) bool {
	isComplex := func(f *fir.Type) bool { return f != nil && f.Kind == fir.Complex }
	return isComplex(c.result) || slices.ContainsFunc(c.parameters, isComplex)
}

func (t *translator) callHost(c callSite) ir.Value {
	name := spellProcedure(c.symbol)
	isOfC := t.symbols[c.symbol].Has("fir.bindc_name")
	for i, argument := range c.arguments {
		p, isPlace := argument.(place)
		if f := c.parameters[i]; f.Kind == fir.Record || needsThunk(c) && !isScalar(f) && f.Kind != fir.Reference {
			t.unsupported("this kind of argument of '%s', which has no 'routine' directive,", name)
		} else if isPlace && needsTypeInfo(p, f) {
			t.unsupported("a derived type that is passed with a descriptor to '%s'", name)
		}
	}
	if returnsInMemory(c.result) && (isOfC || needsThunk(c)) {
		t.unsupported("this kind of result of '%s', which has no 'routine' directive,", name)
	}
	if needsThunk(c) {
		return t.callThroughThunk(c.symbol, t.resultType(c.result), t.pass(c))
	}
	return t.Call(t.hostFunction(c.symbol, t.signature(c, 0)), t.pass(c)...)
}

// needsTypeInfo reports whether the host's code could want the description of a type, where a place has none.
func needsTypeInfo(p place, parameter *fir.Type) bool {
	if p.root.holds != nil {
		p, parameter = *p.root.holds, parameter.Elem
	}
	mayLook := parameter.IsPolymorphic() || parameter.Kind == fir.Box && isUntyped(parameter)
	return mayLook && p.element.Kind == fir.Record && p.typeInfo == nil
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
	thunk := Thunk{Callee: symbol, IsDivision: isDivision(symbol)}
	addresses := []ir.Value{ir.Null}
	if result != ir.Void {
		thunk.Result, addresses[0] = spellType(result), t.Temporary(result)
	}
	host := &ir.HostSymbol{Name: "__accgo_thunk", IsThunk: true}
	switch {
	case !thunk.IsDivision && ptx.Lookup(symbol) != nil:
		addresses = append(addresses, t.library(symbol, ir.FunctionOf(ir.Void)))
	case !thunk.IsDivision && t.symbols[symbol] == nil:
		t.unsupported("the function '%s'", symbol)
	case !thunk.IsDivision:
		addresses = append(addresses, t.hostFunction(symbol, ir.FunctionOf(ir.Void)))
	default:
		host.Arithmetic = "divide" + result.Elem.Format.LibrarySuffix()
	}
	for _, argument := range arguments {
		addresses = append(addresses, t.Slot(argument))
		thunk.Parameters = append(thunk.Parameters, spellType(argument.Type()))
	}
	host.Address = thunk
	signature := ir.FunctionOf(ir.Void, slices.Repeat([]*ir.Type{ir.Address}, len(addresses))...)
	t.Call(t.hostSymbol(fmt.Sprint(thunk), signature, host), addresses...)
	if result == ir.Void {
		return nil
	}
	return t.Load(addresses[0])
}

// spellType writes a scalar type as FIR does.
func spellType(scalar *ir.Type) string {
	switch {
	case scalar.Kind == ir.ComplexKind:
		return "complex<" + spellType(scalar.Elem) + ">"
	case scalar.Format == ir.Extended80:
		return "f80"
	case scalar.Kind == ir.FloatKind:
		return fmt.Sprint("f", scalar.Bits())
	}
	return fmt.Sprint("i", scalar.Bits())
}
