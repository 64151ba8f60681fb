package lower

import (
	"cmp"
	"math/bits"

	"accgo/internal/ir"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// operand is what an expression gives. For an lvalue, and for any struct, value is an address.
type operand struct {
	typ     *ir.Type
	value   ir.Value
	isPlace bool

	access ir.Access
	// field is set for a bit-field, and stays set on its value for the integer promotions.
	field ir.Field
	// constant is what loading the place would give.
	constant ir.Value
	// function is set when the expression names one.
	function *entity
	// path identifies a variable, or a member or element of one as it is spelled.
	path string
	// product is a multiplication that an addition may be fused with.
	product *ir.Binary
}

func scalar(v ir.Value) operand { return operand{typ: v.Type(), value: v} }

func placeAt(address ir.Value) operand {
	return operand{typ: address.Type().Elem, value: address, isPlace: true}
}

var nothing = operand{typ: ir.Void}

// load converts an lvalue to its value, and an array or a function to a pointer.
func (f *function) load(o operand) operand {
	switch {
	case o.typ.Kind == ir.FunctionKind:
		return scalar(o.value)
	case o.typ.Kind == ir.ArrayKind:
		return scalar(f.Decay(o.value))
	case o.typ.Kind == ir.OpaqueKind && !f.unevaluated:
		f.unsupported(f.At, "the type '%s'", ctype.Spelling(o.typ))
	case !o.isPlace:
		return o
	case o.constant != nil:
		return scalar(o.constant)
	case !o.typ.IsScalar():
		return operand{typ: f.complete(o.typ).Unqualified(), value: o.value, access: o.access}
	case o.typ.Is(ir.Atomic):
		return scalar(f.atomicLoad(o, ir.Sequential))
	}
	loaded := scalar(f.read(o))
	loaded.field = o.field
	return loaded
}

func (f *function) accessOf(place operand) ir.Access {
	access := place.access
	access.Volatile = place.typ.Is(ir.Volatile)
	access.MayAlias = access.MayAlias || place.typ.Is(ir.MayAlias) || f.c.NoStrictAliasing
	if access.Align == 0 && place.typ.Align() < place.typ.Size() {
		access.Align = place.typ.Align()
	}
	return access
}

func (f *function) read(place operand) ir.Value {
	if place.field.Width > 0 {
		return f.ReadBits(place.value, place.field, f.accessOf(place))
	}
	return ir.Emit(&f.Builder, place.typ.Unqualified(), &ir.Load{Address: place.value, Access: f.accessOf(place)})
}

func (f *function) write(value ir.Value, place operand) {
	if place.field.Width > 0 {
		f.WriteBits(value, place.value, place.field, f.accessOf(place))
	} else {
		ir.Do(&f.Builder, &ir.Store{Value: value, Address: place.value, Access: f.accessOf(place)})
	}
}

// assign converts and stores a value, and returns the value of the assignment expression.
func (f *function) assign(place, value operand, at token.Pos) operand {
	value = f.convert(value, place.typ, at)
	switch {
	case place.typ.Kind == ir.RecordKind && place.typ.Is(ir.Atomic):
		f.unsupported(at, "an atomic struct")
	case place.typ.Kind == ir.RecordKind:
		f.Copy(place.value, value.value)
		return operand{typ: value.typ, value: place.value, access: place.access}
	case place.typ.Is(ir.Atomic):
		f.atomicStore(value.value, place, ir.Sequential)
	default:
		f.write(value.value, place)
	}
	return f.asStored(value.value, place)
}

// asStored returns a value as it would read back from a place, which may be a bit-field.
func (f *function) asStored(v ir.Value, place operand) operand {
	if unused := int64(v.Type().Bits()) - place.field.Width; place.field.Width > 0 && unused > 0 {
		shift := ir.Number(v.Type(), unused)
		v = f.Binary(ir.ShiftRight, f.Binary(ir.ShiftLeft, v, shift), shift)
	}
	return operand{typ: v.Type(), value: v, field: place.field}
}

// update gives a place's new value from its old one.
type update func(old operand) operand

// modify replaces a place's value with a function of it, and returns the old and the new value.
func (f *function) modify(place operand, at token.Pos, change update) (before, after operand) {
	if place.typ.Is(ir.Atomic) {
		return f.atomicModify(place, ir.Sequential, at, change)
	}
	before = f.load(place)
	return before, f.assign(place, change(before), at)
}

func (f *function) lvalue(o operand, at token.Pos) operand {
	if !o.isPlace || o.typ.Kind == ir.ArrayKind || o.typ.Kind == ir.VoidKind {
		f.failf(at, "expression is not assignable")
	}
	o.constant = nil
	return o
}

func (f *function) dereference(pointer operand, at token.Pos) operand {
	if pointer.typ.Kind != ir.PointerKind {
		f.failf(at, "'%s' is not a pointer", ctype.Spelling(pointer.typ))
	}
	target := placeAt(pointer.value)
	target.access.Align = lesserAlignment(pointer.value, target.typ)
	return target
}

// followPath extends an lvalue's path, and takes its private copy if a clause made one.
func (f *function) followPath(part operand, whole string, step string) operand {
	if whole == "" {
		return part
	}
	part.path = whole + step
	if private := f.privateParts[part.path]; private != nil {
		part.value = private
		part.access = ir.Access{Align: lesserAlignment(private, part.typ)}
	}
	return part
}

// selectMember returns o.name or o->name.
func (f *function) selectMember(o operand, name token.Pos, arrow bool) operand {
	path := o.path
	if arrow {
		o = f.dereference(f.load(o), name-1)
	}
	if o.typ.Kind != ir.RecordKind {
		f.failf(name-1, "'%s' is not a struct or union", ctype.Spelling(o.typ))
	}
	for _, index := range f.memberIndexes(o.typ, name) {
		o = f.memberAt(o, index)
	}
	return f.followPath(o, path, "."+f.file.Text(name))
}

// memberIndexes returns the way to a named member, through the anonymous members that hold it.
func (f *function) memberIndexes(record *ir.Type, name token.Pos) []int {
	indexes := ctype.FindMember(f.complete(record).Record, f.file.Text(name))
	if indexes == nil {
		var names []string
		for _, member := range ctype.NamedMembers(record.Record) {
			names = append(names, member.Name)
		}
		f.failUnknown(name, "'"+ctype.Spelling(record)+"' has no member", names)
	}
	return indexes
}

func (f *function) memberAt(record operand, index int) operand {
	member := placeAt(f.Member(record.value, index))
	field := record.typ.Record.Fields[index]
	if field.Width > 0 {
		member.field = field
	}
	member.access.MayAlias = record.access.MayAlias || record.typ.Record.IsUnion || record.typ.Is(ir.MayAlias)
	known := record.typ.Align()
	if record.access.Align != 0 {
		known = record.access.Align
	}
	// The member is aligned to the largest power of two that divides both.
	known = 1 << bits.TrailingZeros64(uint64(known|field.Offset))
	if known < f.complete(field.Type).Align() {
		member.access.Align = known
	}
	return member
}

// subscript returns base[index], where the index is written in the brackets that open at a token.
func (f *function) subscript(base, index operand, open token.Pos) operand {
	if base.typ.IsInteger() {
		base, index = index, base
	}
	start := f.load(base)
	index = f.load(index)
	element := f.dereference(f.binary(ir.Add, start, index, open), open)
	if base.typ.Kind == ir.ArrayKind {
		element.access = base.access
		element.access.Align = cmp.Or(base.access.Align, lesserAlignment(element.value, element.typ))
	}
	element = f.followPath(element, base.path, f.file.Spell(token.Range{Start: open, End: f.file.Skip(open)}))
	if f.privateParts[element.path] != nil {
		return element
	}
	// Another spelling may still mean a private element.
	for _, private := range f.privateElements {
		if private.array == base.path {
			isPrivate := f.Compare(ir.Equal, f.Convert(index.value, ir.Long), f.Convert(private.index, ir.Long))
			element.value = f.Select(isPrivate, private.copy, element.value)
		}
	}
	return element
}

// privateElement is an element of an array that a clause has made a copy of.
type privateElement struct {
	// array is the path of the array.
	array       string
	index, copy ir.Value
}
