package translate

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// What a site takes from the host's code around it.

// Input is the ir.HostExpression for a value of FIR. A site is given a reference or a descriptor as it is, and the
// address of a copy of anything else.
type Input struct{ *mlir.Value }

func (Input) IsHostExpression() {}

// isOutside reports whether the host's code runs an op, and not the site's.
func (t *translator) isOutside(o *mlir.Op) bool {
	return t.site != nil && t.caller == nil && (o == nil || !t.site.runs(o))
}

// inPrologue builds at the start of the site, on the host.
func (t *translator) inPrologue(build func()) {
	copies := t.copies
	t.copies = nil
	defer func() { t.copies = copies }()
	t.Into(t.site.prologue, build)
}

// input returns the address by which the site is given a value.
func (t *translator) input(v *mlir.Value, target *ir.Type) ir.Value {
	if t.site.inputs[v] == nil {
		variable := &ir.Variable{Type: target, HostAddress: Input{v}}
		t.inPrologue(func() {
			t.site.inputs[v] = ir.Emit(&t.Builder, ir.PointerTo(target), &ir.HostVariable{Variable: variable})
		})
	}
	return t.site.inputs[v]
}

// repeatable is the ops that a site may evaluate again, whenever their operands were computed.
var repeatable = []string{
	"arith.constant", "arith.addi", "arith.subi", "arith.muli", "arith.cmpi", "fir.convert", "fir.volatile_cast",
	"fir.undefined", "fir.zero_bits", "fir.absent", "fir.assumed_size_extent", "fir.address_of", "fir.dummy_scope",
	"fir.shape", "fir.shift", "fir.shape_shift", "fir.slice", "fir.field_index", "fir.declare", "fir.emboxchar",
	"fir.embox", "fir.rebox", "fir.array_coor", "fir.coordinate_of",
}

// outside returns a value that the host's code computes. An address is traced back to its variable, since flang may
// have moved the subscripts of an element out of the construct.
func (t *translator) outside(v *mlir.Value) (result value) {
	t.inPrologue(func() {
		switch f := t.types.Of(v); {
		case f.Kind == fir.Reference && f.Elem.Kind == fir.Tuple && !fir.RootOf(v).Op.Is("fir.address_of"):
			result = hostLink{v, t.frame}
		case f.Kind == fir.Procedure && v.Op.Is("fir.box_addr"):
			result = t.value(v.Op.Operands[0])
		case fir.WhenPresent(v) != nil && f.IsPlace():
			result = t.value(fir.WhenPresent(v))
		case v.Op.Is(repeatable...) || f.IsPlace() && fir.Base(v) != nil || t.isFreshLoad(v):
			t.translate(v.Op)
			result = t.values[v]
		case f.IsPlace():
			result = t.hostObject(v, fmt.Sprintf("%p", v), &ir.Variable{Name: "data", At: t.At, IsReferent: true}, nil)
		case isScalar(f) && t.typeOf(f) == ir.Bool:
			result = t.Convert(t.Load(t.input(v, ir.Byte)), ir.Bool)
		case isScalar(f):
			result = t.Load(t.input(v, t.typeOf(f)))
		case f.Kind == fir.Other:
			t.unsupportedType(f)
		default:
			result = aggregate{t.input(v, t.typeOf(f))}
		}
	})
	return result
}

// isFreshLoad reports whether a value is an integer variable that was read for the directive. Reading it again lets
// a subscript in a clause match the same one in the construct.
func (t *translator) isFreshLoad(v *mlir.Value) bool {
	directive := t.site.op
	if !v.Op.Is("fir.load") || v.Op.Block != directive.Block || t.types.Of(v).Kind != fir.Integer {
		return false
	}
	mayWrite := func(o *mlir.Op) bool { return !o.Is(repeatable...) && !o.Is(harmless...) && !o.Is(fir.Entries...) }
	between := directive.Block.Ops[v.Op.Index():directive.Index()]
	return v.Op.Operands[0].Op.Is("fir.declare") && !slices.ContainsFunc(between, mayWrite)
}

var harmless = []string{"fir.load", "fir.box_addr", "fir.box_dims", "arith.select", "acc.bounds"}

// hostVariable returns a variable that the procedure declares.
func (t *translator) hostVariable(declare *mlir.Op) place {
	variable := &ir.Variable{Name: nameOf(declare), At: t.file.At(declare), Scope: t.scope()}
	isTarget, isLocal := fir.HasAttribute(declare, "target"), fir.RootOf(declare.Result()).Op.Is("fir.alloca")
	variable.Escapes = isTarget
	variable.IsReferent = isTarget && !isLocal || isEquivalenced(declare) || fir.IsAssociatedWithPointer(declare)
	// The caller may have made it present.
	variable.IsInDataClause = !isLocal
	p := t.hostObject(declare.Result(), fmt.Sprintf("%p", declare), variable, declare)
	p.root.identity, p.root.isEquivalenced = declare.Get("uniq_name").Text(), isEquivalenced(declare)
	if isLocal && !isTarget {
		t.host.locals[p.root.address.(*ir.HostVariable).Variable] = declare
	}
	return p
}

// hostObject makes a variable of what a reference or a descriptor leads to. declare may be nil.
func (t *translator) hostObject(v *mlir.Value, key string, variable *ir.Variable, declare *mlir.Op) place {
	f := t.types.Of(v)
	if f.Kind == fir.BoxChar {
		t.unsupported("a string that a function returns outside the construct")
	}
	address, isPresent := t.input(v, ir.Byte), ir.Value(nil)
	if declare == nil || fir.HasAttribute(declare, "optional") {
		isPresent = t.Convert(address, ir.Bool)
	}
	var p place
	if f.Kind == fir.Box {
		p = t.view(key, variable, t.orBlank(address, cmp.Or(isPresent, ir.Truth(true)), f), f)
	} else {
		p = t.plainObject(key, variable, address, isPresent, f.Elem, declare)
	}
	p.isPresent = isPresent
	if declare != nil && f.Kind == fir.Box && fir.Operand(declare, "shape") != nil {
		return p.withLowerBounds(t.value(fir.Operand(declare, "shape")).(shape).lower)
	}
	return p
}

func (t *translator) plainObject(
	key string, variable *ir.Variable, address, isPresent ir.Value, target *fir.Type, declare *mlir.Op,
) place {
	p, s := pointee(address, target), shapeOf(target)
	if declare != nil {
		p = t.withLength(p, declare)
		if operand := fir.Operand(declare, "shape"); operand != nil {
			s = t.value(operand).(shape)
		}
	}
	p = t.shaped(p, s)
	binding := &ir.Binding{Address: address}
	switch variable.Type = t.typeOf(target); {
	case p.hasAssumedSize() || hasVariableLength(p.element) && p.length == nil:
		variable.Type = ir.ArrayOf(p.unit, ir.UnknownLength)
	case variable.Type.HasVariableSize() || hasVariableLength(p.element):
		variable.Type = ir.ArrayOf(p.unit, ir.VariableLength)
		_, binding.Bytes = t.reach(p)
	case isPresent != nil && variable.Type.IsScalar() && !t.site.namesInClause(declare):
		// It may be passed by value, and so must be there to read.
		binding.Address = t.Select(isPresent, t.asPointerTo(address, variable.Type), t.Slot(t.zero(variable.Type)))
	}
	if declare != nil && t.types.Of(declare.Result()).IsVolatile {
		variable.Type = variable.Type.Qualified(ir.Volatile)
	}
	p.root = t.boundRoot(key, variable, binding)
	p.root.exists = isPresent
	return p
}

func (t *translator) boundRoot(key string, declared *ir.Variable, binding *ir.Binding) *variable {
	address := t.bind(key, declared, binding)
	return &variable{key: key, name: declared.Name, address: address, hasAliases: declared.IsReferent || declared.Escapes}
}

// bind returns the host's variable that has a key. It is one op throughout the procedure, by which the passes match the
// clauses of one directive with the code of another.
func (t *translator) bind(key string, variable *ir.Variable, binding *ir.Binding) *ir.HostVariable {
	if t.host.variables[key] == nil {
		t.host.variables[key] = ir.Emit(t.host.entry, ir.PointerTo(variable.Type), &ir.HostVariable{Variable: variable})
	}
	host := t.host.variables[key]
	if t.site.bindings[host] == nil {
		t.inPrologue(func() {
			binding.Variable, binding.Address = host, t.asPointerTo(binding.Address, host.Variable.Type)
			t.site.bindings[host] = ir.Do(&t.Builder, binding)
		})
	}
	return host
}
