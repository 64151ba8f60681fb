package fortran

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/fortran/fir"
	"accgo/internal/fortran/translate"
	"accgo/internal/mlir"
)

// address is the type of a site's result, and of a reference to a symbol.
const address = "!fir.ref<i8>"

// hostEditor takes the acc ops out of flang's module.
type hostEditor struct {
	*Unit
	types *fir.Types
	// added builds new functions and globals, and symbols has all that the module has, by name.
	added   *fir.Builder
	symbols map[string]*mlir.Op
	// handles has the variable that holds each declare directive's handle, by the directive's token.
	handles      map[*mlir.Value]*mlir.Value
	replacements map[*mlir.Value]*mlir.Value
}

// HostFIR returns the module with a call in place of each directive, once the passes have outlined the sites.
func (u *Unit) HostFIR() []byte {
	e := &hostEditor{
		Unit: u, types: fir.NewTypes(), added: &fir.Builder{Location: u.module.Location}, symbols: map[string]*mlir.Op{},
		handles: map[*mlir.Value]*mlir.Value{}, replacements: map[*mlir.Value]*mlir.Value{},
	}
	for _, o := range u.module.Entry().Ops {
		e.symbols[fir.SymbolOf(o)] = o
	}
	for index, o := range u.Sites {
		e.callSite(index, o)
	}
	top := u.module.Entry()
	top.Ops = slices.DeleteFunc(top.Ops, func(o *mlir.Op) bool { return fir.IsDirective(o) || fir.IsDeclareAction(o) })
	e.removeTheRest(u.module)
	u.module.ReplaceUses(e.replacements)

	if u.HasCode {
		probe := &fir.Builder{Location: e.added.Location}
		probe.Op("func.return", nil)
		e.added.Function(abi.ProbeFunction, nil, nil, probe.Block())
		e.addReferences()
	}
	top.Append(e.added.Ops...)
	return mlir.Print(u.module)
}

// call adds a call, and declares its function by the types of its arguments if the module lacks that.
func (e *hostEditor) call(b *fir.Builder, symbol string, arguments []*mlir.Value, results ...string) *mlir.Op {
	if e.symbols[symbol] == nil {
		e.symbols[symbol] = e.added.Function(symbol, fir.TypesOf(arguments), results)
	}
	return b.Call(symbol, arguments, results...)
}

func (e *hostEditor) callSite(index int, o *mlir.Op) {
	outlined := e.Module.HostCalls[index]
	if o.Parent().Is("acc.global_ctor") {
		e.constructors = append(e.constructors, outlined.Function.Name)
		return
	}
	b := &fir.Builder{Location: o.Location}
	var arguments []*mlir.Value
	for _, variable := range outlined.Variables {
		arguments = append(arguments, e.byAddress(b, variable.HostAddress.(translate.Input).Value))
	}
	handle := e.call(b, outlined.Function.Name, arguments, address).Result()
	switch o.Name {
	case "acc.declare_enter":
		e.handles[o.Result()] = spillAddress(b, handle)
	case "acc.data":
		slot := spillAddress(b, handle)
		e.runInPlace(b, o)
		e.call(b, abi.DataEndFunction, []*mlir.Value{slot})
	case "acc.host_data":
		e.runInPlace(b, o)
	}
	o.ReplaceWith(b.Ops...)
}

func spillAddress(b *fir.Builder, v *mlir.Value) *mlir.Value { return b.Spill(b.Convert(v, "i64")) }

func (e *hostEditor) byAddress(b *fir.Builder, v *mlir.Value) *mlir.Value {
	switch {
	case e.types.Of(v).IsPlace():
		return v
	case v.Type == "i1":
		return b.Spill(b.Convert(v, "i8"))
	}
	return b.Spill(v)
}

// runInPlace adds the ops of a construct's region, and has the construct's results be what that yields.
func (e *hostEditor) runInPlace(b *fir.Builder, construct *mlir.Op) {
	blocks := construct.Regions[0].Blocks
	var results []*mlir.Value
	if len(blocks) == 1 && blocks[0].Terminator().Is("acc.terminator", "acc.yield") {
		ops := blocks[0].Ops
		b.Ops, results = append(b.Ops, ops[:len(ops)-1]...), blocks[0].Terminator().Operands
	} else {
		// The construct may stand where a region can have only one block.
		for _, block := range blocks {
			if end := block.Terminator(); end.Is("acc.terminator", "acc.yield") {
				end.Name = "scf.yield"
			}
		}
		region := b.Op("scf.execute_region", nil, fir.TypesOf(construct.Results)...)
		region.AddRegion(blocks...)
		results = region.Results
	}
	for i, result := range construct.Results {
		e.replacements[result] = results[i]
	}
}

// removeTheRest deals with the acc ops that are no sites. The host runs an orphaned loop as it is written.
func (e *hostEditor) removeTheRest(outer *mlir.Op) {
	outer.Walk(func(o *mlir.Op) bool {
		o.Attributes = slices.DeleteFunc(o.Attributes, func(a mlir.Named) bool { return strings.HasPrefix(a.Name, "acc.") })
		if !fir.IsDirective(o) || o.Is("acc.yield") {
			return true
		}
		b := &fir.Builder{Location: o.Location}
		switch {
		case o.Is(fir.Entries...):
			e.replacements[o.Result()] = o.Operands[0]
		case o.Is("acc.declare_exit") && e.handles[fir.Operand(o, "token")] != nil:
			e.call(b, abi.DataEndFunction, []*mlir.Value{e.handles[fir.Operand(o, "token")]})
		case o.Is("acc.loop"):
			e.removeTheRest(o)
			e.plainLoops(b, o, 0)
		}
		o.ReplaceWith(b.Ops...)
		return false
	})
}

// plainLoops adds a fir.do_loop for each dimension of an acc.loop from some depth on.
func (e *hostEditor) plainLoops(b *fir.Builder, loop *mlir.Op, depth int) {
	counters := loop.Entry().Arguments
	if depth == len(counters) {
		loop.Entry().Arguments = nil
		e.runInPlace(b, loop)
		return
	}
	groups := map[string][]*mlir.Value{}
	for _, group := range []string{"lower", "upper", "step"} {
		groups[group] = []*mlir.Value{b.Convert(fir.Operands(loop, group)[depth], "index")}
	}
	body, inner := &mlir.Block{}, &fir.Builder{Location: b.Location}
	e.replacements[counters[depth]] = inner.Convert(body.AddArgument("index", b.Location), counters[depth].Type)
	e.plainLoops(inner, loop, depth+1)
	inner.Op("fir.result", nil)
	body.Append(inner.Ops...)
	b.Grouped("fir.do_loop", groups).AddRegion(body)
}

// addReferences adds a constant with the address of each of flang's symbols that the regions use. Only flang knows the
// names that those have in the object.
func (e *hostEditor) addReferences() {
	for i, global := range e.Module.Globals {
		if global.Host == nil {
			continue
		}
		switch symbol := global.Host.Address.(type) {
		case translate.Symbol:
			e.addReference(i, symbol)
		case translate.TypeInfo:
			b := &fir.Builder{Location: e.added.Location}
			info := b.Op("fir.type_desc", nil, "!fir.tdesc<"+symbol.Type+">")
			e.defineReference(i, b, info.With("in_type", mlir.Attribute(symbol.Type)).Result())
		case translate.Thunk:
			name := fmt.Sprint("__accgo_thunk_", i)
			e.addThunk(name, symbol)
			e.addReference(i, translate.Symbol{Name: name})
		}
	}
}

func (e *hostEditor) addReference(index int, symbol translate.Symbol) {
	b, target := &fir.Builder{Location: e.added.Location}, e.symbols[symbol.Name]
	t := string(target.Get("function_type"))
	if t == "" {
		t = fir.ReferenceTo(string(target.Get("type")))
	}
	value := b.Op("fir.address_of", nil, t).With("symbol", "@"+mlir.Quote(symbol.Name)).Result()
	if symbol.Offset != 0 {
		bytes := b.Convert(value, fir.ReferenceTo("!fir.array<?xi8>"))
		element := b.Op("fir.coordinate_of", []*mlir.Value{bytes, b.Index(symbol.Offset)}, address)
		value = element.With("baseType", mlir.Attribute(bytes.Type)).Result()
	}
	e.defineReference(index, b, value)
}

// defineReference is given the ops that work out the address.
func (e *hostEditor) defineReference(index int, b *fir.Builder, value *mlir.Value) {
	b.Op("fir.has_value", []*mlir.Value{b.Convert(value, address)})
	name := mlir.Quote(fmt.Sprint(abi.ReferencePrefix, index))
	reference := e.added.Op("fir.global", nil).With("sym_name", name).With("symref", "@"+name).With("type", address)
	reference.With("constant", "").With("linkName", `"internal"`).AddRegion(b.Block())
}

// addThunk leaves it to flang to pass complex numbers as the machine wants them.
func (e *hostEditor) addThunk(name string, thunk translate.Thunk) {
	b, body := &fir.Builder{Location: e.added.Location}, &mlir.Block{}
	var results []string
	result := body.AddArgument(address, b.Location)
	if thunk.Result != "" {
		results = []string{thunk.Result}
	}
	var pointer *mlir.Value
	if !thunk.IsDivision {
		pointer = body.AddArgument(address, b.Location)
	}
	var declared []string
	if callee := e.symbols[thunk.Callee]; thunk.Callee != "" && callee != nil {
		declared, _ = mlir.CutFunctionType(string(callee.Get("function_type")))
	}
	var arguments []*mlir.Value
	for i, parameter := range thunk.Parameters {
		argument := b.Load(body.AddArgument(fir.ReferenceTo(parameter), b.Location))
		switch {
		case thunk.IsDivision:
			arguments = append(arguments, b.Part(argument, 0), b.Part(argument, 1))
		case i < len(declared):
			arguments = append(arguments, b.Convert(argument, declared[i]))
		default:
			arguments = append(arguments, argument)
		}
	}
	var call *mlir.Op
	if thunk.Callee == "" {
		callee := b.Convert(pointer, fir.FunctionType(fir.TypesOf(arguments), results))
		call = b.Op("fir.call", slices.Insert(arguments, 0, callee), results...)
	} else {
		call = e.call(b, thunk.Callee, arguments, results...)
	}
	if thunk.Result != "" {
		b.Store(call.Result(), b.Convert(result, fir.ReferenceTo(thunk.Result)))
	}
	b.Op("func.return", nil)
	body.Append(b.Ops...)
	e.symbols[name] = e.added.Function(name, fir.TypesOf(body.Arguments), nil, body)
	e.symbols[name].Attributes = mlir.Dictionary{{Name: "llvm.linkage", Value: "#llvm.linkage<internal>"}}
}
