package translate

import (
	"slices"
	"strings"

	"accgo/internal/abi/hook"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// variable is where a place starts.
type variable struct {
	key, name string
	// identity is the name that it has throughout the file, if it is declared.
	identity string
	// address is a HostVariable, a Global, an Alloca, or any pointer.
	address ir.Value
	// exists is nil, unless it is the host's and may be absent or unallocated.
	exists ir.Value
	// holds is the last descriptor that was stored in a temporary which only flang's library reads.
	holds *place
	// hasAliases says that other names may stand for its memory, and isEquivalenced that they may have other types.
	hasAliases, isEquivalenced bool
}

// isOnHost reports whether the host can find the variable before a construct runs.
func (v *variable) isOnHost() bool {
	return ir.Is[*ir.HostVariable](v.address) || ir.Is[*ir.Global](v.address)
}

// Symbol is the ir.HostExpression for a procedure, or for what is some bytes into a global.
type Symbol struct {
	Name   string
	Offset int64
	// layout tells apart the variables that start at one place in a common block.
	layout string
}

func (Symbol) IsHostExpression() {}

// declare translates fir.declare. Only the first in a chain makes a variable: the others give its parts new names.
func (t *translator) declare(o *mlir.Op) value {
	if link, isLink := t.lookUp(o.Operands[0]).(hostLink); isLink {
		return link
	}
	isFirst := fir.DeclarationOf(o.Result()) == o
	switch root := fir.RootOf(o.Result()).Op; {
	case isFirst && root.Is("fir.address_of"):
		t.values[o.Operands[0]] = t.static(o, root.Get("symbol").Text())
	case isFirst && t.isOutside(o):
		return t.describeToChecker(t.hostVariable(o))
	}
	p := t.place(o.Operands[0])
	if isFirst && p.root.name == "" {
		p.root.name, p.root.identity = nameOf(o), o.Get("uniq_name").Text()
		p.root.hasAliases = p.root.hasAliases || fir.HasAttribute(o, "target")
	}
	p.root.isEquivalenced = p.root.isEquivalenced || isEquivalenced(o)
	if t.types.Of(o.Result()).Kind == fir.Box && fir.Operand(o, "shape") == nil {
		return p
	}
	return t.describeToChecker(t.memoryOf(o))
}

// describeToChecker tells the checker the bounds of a host's array, by which its reports name an element.
func (t *translator) describeToChecker(p place) place {
	if !t.options.Sanitize || t.site == nil || t.Region != t.site.prologue {
		return p
	}
	if p.rank() > 0 {
		t.describeBounds(p, t.Convert(t.locate(p), ir.Address))
	}
	return p
}

// describePrivate does so for the copies that a clause makes. They have no one address, so its line stands in.
func (t *translator) describePrivate(p place) {
	if !t.options.Sanitize || t.site == nil {
		return
	}
	varies := func(d dimension) bool { return !t.site.isInPrologue(d.lower) || !t.site.isInPrologue(d.stride) }
	if _, line := t.file.Locate(t.At); !slices.ContainsFunc(p.dimensions, varies) {
		t.inPrologue(func() { t.describeBounds(p, t.Convert(ir.Index(int64(line)), ir.Address)) })
	}
}

func (t *translator) describeBounds(p place, first ir.Value) {
	for i, d := range p.dimensions {
		stride := t.strideInBytes(p, d)
		hook.Dimension.Call(&t.Builder, t.Module, t.Module.Text(p.name()), first, ir.Index(int64(i)), d.lower, stride)
	}
}

func nameOf(declare *mlir.Op) string { return fir.SourceName(declare.Get("uniq_name").Text()) }

// isEquivalenced goes by flang's giving such a variable the type of a pointer's target.
func isEquivalenced(declare *mlir.Op) bool {
	return fir.Operand(declare, "storage") != nil && strings.HasPrefix(declare.Result().Type, "!fir.ptr<")
}

// static returns the memory operand of a declaration of a global, or of a part of one.
func (t *translator) static(declare *mlir.Op, name string) place {
	target := t.types.Of(declare.Result()).Target()
	if text, isLiteral := t.literal(name); isLiteral {
		return pointee(t.Module.Text(text), target)
	}
	symbol := Symbol{Name: name}
	if fir.Operand(declare, "storage") != nil {
		symbol.Offset, symbol.layout = declare.Get("storage_offset").Int(), nameOf(declare)+target.Text
	}
	global := t.global(symbol, nameOf(declare), target, declare)
	variable := global.Host.Variable
	return t.placeOfStatic(global, target, fir.HasAttribute(declare, "target") || variable.HasOtherName)
}

// namedByConstruct starts the key of a static variable where a clause may stand for it.
const namedByConstruct = "host "

func (t *translator) placeOfStatic(global *ir.Global, target *fir.Type, hasAliases bool) place {
	p, variable := pointee(global, target), global.Host.Variable
	p.root.name, p.root.identity = variable.Name, global.Host.Address.(Symbol).Name
	p.root.hasAliases = hasAliases
	// A construct's own statements name the host's variable, which a clause can stand for. A routine names the symbol.
	if t.site != nil && t.caller == nil && !variable.Type.Is(ir.Const) {
		p.root.key = namedByConstruct + p.root.key
		p.root.address = t.bind(p.root.key, variable, &ir.Binding{Address: global})
	}
	return p
}

// literal returns the text of a global that is a character constant.
func (t *translator) literal(name string) (text string, isLiteral bool) {
	global := t.symbols[name]
	if !global.Is("fir.global") || !global.Has("constant") || global.Entry() == nil {
		return "", false
	}
	first := global.Entry().Ops[0]
	return first.Get("value").Text(), first.Is("fir.string_lit") && first.Has("value")
}

// declaredClauses has the clause of each value of a global's acc.declare.
var declaredClauses = map[string]ir.Clause{
	"acc_create": ir.Create, "acc_create_zero": ir.Create, "acc_copyin": ir.CopyIn, "acc_copyin_readonly": ir.CopyIn,
	"acc_declare_device_resident": ir.DeviceResident, "acc_declare_link": ir.Link,
}

// global returns a static variable. declare may be nil.
func (t *translator) global(symbol Symbol, name string, target *fir.Type, declare *mlir.Op) *ir.Global {
	if t.statics[symbol] == nil {
		definition := t.symbols[symbol.Name]
		if name == symbol.Name {
			name = fir.ConstantName(definition)
		}
		variable := &ir.Variable{Name: name, Type: t.typeOf(target), At: t.At, IsStatic: true, HostAddress: symbol}
		if definition.Has("constant") {
			variable.Type = variable.Type.Qualified(ir.Const)
		}
		for word, clause := range declaredClauses {
			if definition.Get("acc.declare").HasFlag(word) {
				variable.Declared = clause
			}
		}
		host := &ir.HostSymbol{Name: name, Address: symbol, Variable: variable}
		t.statics[symbol] = t.Module.AddGlobal(&ir.Global{Name: name, Elem: variable.Type, Host: host})
	}
	if variable := t.statics[symbol].Host.Variable; declare != nil {
		variable.Escapes = variable.Escapes || fir.HasAttribute(declare, "target")
		variable.HasOtherName = variable.HasOtherName || isEquivalenced(declare)
	}
	return t.statics[symbol]
}

// addressOf translates fir.address_of, where no declaration says more.
func (t *translator) addressOf(o *mlir.Op) value {
	name, target := o.Get("symbol").Text(), t.types.Of(o.Result()).Elem
	if text, isLiteral := t.literal(name); isLiteral {
		return pointee(t.Module.Text(text), target)
	}
	if t.types.Of(o.Result()).Kind == fir.Procedure && fir.IsBoxed(o.Result(), t.users) {
		return t.addressOfProcedure(name)
	}
	isForDeclarations := !slices.ContainsFunc(t.users[o.Result()], func(user *mlir.Op) bool { return !user.Is("fir.declare") })
	if target == nil || isForDeclarations {
		return nothing{}
	}
	return t.placeOfStatic(t.global(Symbol{Name: name}, fir.SourceName(name), target, nil), target, false)
}

// markOverlappingStatics finds the variables that procedures have laid differently over one common block.
func (u *Unit) markOverlappingStatics() {
	for x, first := range u.statics {
		for y, second := range u.statics {
			overlap := x.Offset < y.Offset+second.Elem.Size() && y.Offset < x.Offset+first.Elem.Size()
			if x != y && x.Name == y.Name && x.layout != "" && y.layout != "" && overlap {
				first.Host.Variable.HasOtherName = true
			}
		}
	}
}

// allocate translates fir.alloca, and a fir.allocmem that lasts no longer than its block.
func (t *translator) allocate(o *mlir.Op) value {
	target := t.types.Parse(string(o.Get("in_type")))
	if target.Kind == fir.Tuple {
		return hostLink{o.Result(), t.frame}
	}
	if result, isResult := t.resultStorage[o.Result()]; isResult {
		return pointee(result, target)
	}
	alloca, storage := &ir.Alloca{}, t.typeOf(target)
	if len(o.Operands) > 0 {
		alloca.Bytes = t.bytesToAllocate(o, target)
		storage = ir.ArrayOf(t.typeOf(target.Scalar()), ir.VariableLength)
	}
	if o.Is("fir.alloca") && !fir.IsTemporary(o) {
		name := fir.SourceName(o.Get("uniq_name").Text())
		alloca.Variable = &ir.Variable{Name: name, Type: storage, At: t.At, Scope: t.scope()}
	}
	return t.withLength(pointee(ir.Emit(&t.Builder, ir.PointerTo(storage), alloca), target), o)
}

func (t *translator) withLength(p place, allocation *mlir.Op) place {
	if lengths := fir.Operands(allocation, "lengths"); len(lengths) > 0 {
		p.length = t.long(lengths[0])
	}
	return p
}

func (t *translator) bytesToAllocate(o *mlir.Op, target *fir.Type) ir.Value {
	bytes := ir.Index(t.typeOf(target.Scalar()).Size())
	for _, extent := range target.Extents {
		if extent != fir.Unknown {
			bytes = t.Exact(ir.Mul, bytes, ir.Index(extent))
		}
	}
	for _, operand := range o.Operands {
		bytes = t.Exact(ir.Mul, bytes, t.long(operand))
	}
	return bytes
}

// hostLink is the tuple through which an internal procedure reaches the variables of its host, as some frame has it.
// Such a procedure is always inlined, so no tuple is ever made.
type hostLink struct {
	tuple *mlir.Value
	frame *frame
}

// linkedVariable is an element of one. Its variable is nil if it is a procedure.
type linkedVariable struct {
	variable *mlir.Value
	frame    *frame
}

func hasHostAssociation(function *mlir.Op) bool {
	return strings.Contains(string(function.Get("arg_attrs")), "fir.host_assoc")
}

// linked finds an element by the store that fills it, or else by the declaration that the frame makes of it.
func (t *translator) linked(link hostLink, index ir.Value) linkedVariable {
	for _, element := range t.users[link.tuple] {
		if !element.Is("fir.coordinate_of") {
			continue
		}
		if n, _ := fir.Constant(element.Operands[1]); !ir.IsInt(index, n) {
			continue
		}
		access := t.users[element.Result()][0]
		if access.Is("fir.store") {
			return linkedVariable{access.Operands[0], link.frame}
		}
		if declare := fir.DeclarationFrom(access.Result(), t.users); declare != nil {
			return linkedVariable{declare.Result(), link.frame}
		}
	}
	return linkedVariable{frame: link.frame}
}
