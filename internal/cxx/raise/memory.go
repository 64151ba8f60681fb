package raise

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// packed is a struct as the calling convention passes it, such as {double, double}, <2 x float> or an i64 that holds
// two ints. It stays a list of its scalars, and is only ever taken apart again. No op has one as an operand.
type packed struct {
	typ    *ir.Type
	pieces []piece
}

type piece struct {
	offset int64
	value  ir.Value
}

func (p *packed) Type() *ir.Type { return p.typ }

// add puts a value, which may be packed too, at an offset.
func (p *packed) add(offset int64, v ir.Value) {
	inner, isPacked := v.(*packed)
	if !isPacked {
		p.pieces = append(p.pieces, piece{offset, v})
		return
	}
	for _, each := range inner.pieces {
		p.add(offset+each.offset, each.value)
	}
}

// extract returns the part of a packed value that has a type and an offset.
func (p *packed) extract(field ir.Field) ir.Value {
	part := &packed{typ: field.Type}
	for _, each := range p.pieces {
		if offset := each.offset - field.Offset; offset >= 0 && offset < field.Type.Size() {
			part.add(offset, each.value)
		}
	}
	if len(part.pieces) == 1 && hasLayout(part.pieces[0].value.Type(), field.Type) {
		return part.pieces[0].value
	}
	return part
}

// fieldsOf returns the members or the elements of one of LLVM's types.
func (f *frame) fieldsOf(t *ir.Type) (fields []ir.Field) {
	switch {
	case t.Kind == ir.RecordKind:
		return t.Record.Fields
	case t.Kind != ir.ArrayKind || t.Len > mostLeaves:
		f.unsupported("a value of this type")
	}
	for i := range t.Len {
		fields = append(fields, ir.Field{Type: t.Elem, Offset: i * t.Elem.Size()})
	}
	return fields
}

// unpacked returns a value as the one scalar that LLVM takes it for.
func (f *frame) unpacked(v ir.Value) ir.Value {
	p, isPacked := v.(*packed)
	switch {
	case !isPacked:
		return v
	case !p.typ.IsScalar():
		f.unsupported("arithmetic on a vector type")
	case len(p.pieces) == 1 && p.pieces[0].value.Type().Size() == p.typ.Size():
		return f.withBits(p.pieces[0].value, p.typ)
	}
	slot := f.locals.Temporary(p.typ)
	f.store(p, slot, ir.Access{MayAlias: true})
	return ir.Emit(&f.Builder, p.typ, &ir.Load{Address: slot, Access: ir.Access{MayAlias: true}})
}

// withBits gives the bits of a scalar another type of the same size.
func (f *frame) withBits(v ir.Value, t *ir.Type) ir.Value {
	switch from := v.Type(); {
	case (from.Kind == ir.FloatKind) == (t.Kind == ir.FloatKind):
		return f.Convert(v, t)
	case from.Kind == ir.PointerKind || t.Kind == ir.PointerKind:
		return f.withBits(f.withBits(v, ir.Long), t)
	}
	return f.Reinterpret(v, t)
}

// convert gives a value a type that LLVM does not tell from its own.
func (f *frame) convert(v ir.Value, t *ir.Type) ir.Value {
	switch v = f.unpacked(v); {
	case ir.Same(v.Type(), t):
		return v
	case t.Kind == ir.PointerKind && v.Type().Kind == ir.PointerKind:
		return f.pointerTo(v, t.Elem)
	}
	return f.Convert(v, t)
}

func alignmentOf(keywords text.Attributes) int64 {
	for _, keyword := range keywords {
		if digits, isAlignment := strings.CutPrefix(keyword, "align "); isAlignment {
			align, _ := strconv.ParseInt(digits, 10, 64)
			return align
		}
	}
	return 1
}

func orderingOf(in *text.Instruction) ir.Ordering {
	switch {
	case in.Keywords.Has("monotonic") && in.Opcode != text.CmpXchg:
		return ir.Relaxed
	case in.Keywords.Has("atomic") || in.Opcode == text.AtomicRMW || in.Opcode == text.CmpXchg:
		return ir.Sequential
	}
	return ir.NotAtomic
}

func (f *frame) accessOf(in *text.Instruction, t *ir.Type) ir.Access {
	return ir.Access{
		Align: alignmentOf(in.Keywords), Ordering: orderingOf(in), Volatile: in.Keywords.Has("volatile"),
		MayAlias: !t.IsScalar() || f.IsAnyType(in, t),
	}
}

// atOffset returns an access for a part of what another accesses.
func atOffset(access ir.Access, offset int64) ir.Access {
	if offset != 0 && access.Align != 0 {
		access.Align = min(access.Align, offset&-offset)
	}
	return access
}

// settled drops what an access to an address would have anyway. A variable of the code's own has one type.
func settled(access ir.Access, address ir.Value) ir.Access {
	t := address.Type().Elem
	for part := address; part != nil; part = flow.Base(part) {
		// Clang takes a reference to be aligned, even one that operator= returns for a member of a packed struct.
		if member, isMember := part.(*ir.GetMember); isMember && member.Field().Type.Innermost().IsPacked() {
			access.Align = min(cmp.Or(access.Align, t.Align()), member.Field().Type.Align())
		}
	}
	if access.Align >= t.Size()&-t.Size() && !t.IsPacked() {
		access.Align = 0
	}
	if flow.IsObject(address) {
		access.MayAlias = false
	}
	return access
}

func (f *frame) loadInstruction(in *text.Instruction) ir.Value {
	slot, t := in.Operands[0].Value, f.LLVMType(in.Type)
	switch {
	case slot == destinationSlot:
		return program.Number(t, cmp.Or(f.destination, "0"))
	case f.bound[slot] != nil:
		return f.bound[slot]
	}
	isNarrowing := func(user *text.Instruction) bool { return strings.HasPrefix(user.Result, "%loadedv") }
	pointer := f.scalar(in.Operands[0])
	if in.Type == "i8" && !slices.ContainsFunc(f.body.Users[in.Result], isNarrowing) {
		pointer = f.asWholeByte(pointer)
	}
	if in.Type == twoWords {
		// Each member keeps its type, so that a pointer stays one.
		if leaves, holder := leavesAt(pointer, t.Size()); holder != nil {
			return f.loadEach(pointer, t, leaves, f.accessOf(in, t))
		}
	}
	return f.load(pointer, t, f.accessOf(in, t))
}

// asWholeByte keeps a character from being taken for a bool at the same address, as in a union.
func (f *frame) asWholeByte(pointer ir.Value) ir.Value {
	if found := f.find(pointer, like(ir.Byte, 0)); found != nil && found.Type().Elem.Kind == ir.BoolKind {
		return f.Convert(found, ir.PointerTo(ir.Byte))
	}
	return pointer
}

func isTruthValue(v ir.Value) bool {
	if cast, isCast := v.(*ir.Cast); isCast {
		return isTruthValue(cast.Value)
	}
	return v.Type().Kind == ir.BoolKind || ir.IsInt(v, 0) || ir.IsInt(v, 1)
}

// load reads a value of one of LLVM's types.
func (f *frame) load(pointer ir.Value, t *ir.Type, access ir.Access) ir.Value {
	if !t.IsScalar() {
		return f.loadEach(pointer, t, f.fieldsOf(t), access)
	}
	isPlain := !access.Volatile && access.Ordering == ir.NotAtomic
	if constant := f.constantAt(pointer, t); constant != nil && isPlain {
		return constant
	}
	if f.find(pointer, like(t, 0)) == nil && isPlain {
		if leaves, holder := leavesAt(pointer, t.Size()); holder != nil && !holder.IsReal() && holder.Kind != ir.ArrayKind {
			return f.loadEach(pointer, t, leaves, access)
		}
	}
	address := f.part(pointer, 0, t)
	load := &ir.Load{Address: address, Access: settled(access, address)}
	v := ir.Emit(&f.Builder, address.Type().Elem.Unqualified(), load)
	if v.Type().Kind == ir.BoolKind && t.Kind != ir.BoolKind {
		return f.Convert(v, ir.Byte)
	}
	return v
}

func (f *frame) loadEach(pointer ir.Value, t *ir.Type, fields []ir.Field, access ir.Access) *packed {
	whole := &packed{typ: t}
	for _, field := range fields {
		address := f.part(pointer, field.Offset, field.Type)
		whole.add(field.Offset, f.load(address, field.Type, atOffset(access, field.Offset)))
	}
	return whole
}

// constantAt returns the number at a fixed place in a constant, or nil.
func (f *frame) constantAt(pointer ir.Value, t *ir.Type) ir.Value {
	var offset int64
	for base, more := Enclosing(pointer); base != nil; base, more = Enclosing(pointer) {
		pointer, offset = base, offset+more
	}
	bytes := f.contentsOf(pointer)
	if offset < 0 || offset+t.Size() > int64(len(bytes)) || !t.IsReal() || t.Size() > ir.Long.Size() {
		return nil
	}
	bytes = slices.Clone(bytes[offset : offset+t.Size()])
	slices.Reverse(bytes)
	bits := new(big.Int).SetBytes(bytes)
	if t.Kind != ir.FloatKind {
		return ir.NewIntConst(t, bits)
	}
	if number := program.DecodeFloat(bits, t.Format); number != nil {
		return ir.NewFloatConst(t, number)
	}
	// A constant would lose the sign and the payload of a NaN.
	return nil
}

func (f *frame) storeInstruction(in *text.Instruction) {
	slot := in.Operands[1].Value
	if slot == destinationSlot {
		f.destination = in.Operands[0].Value
		return
	}
	v := f.value(in.Operands[0])
	switch declaration := f.body.Declarations[slot]; {
	case declaration != nil && declaration.Name == mark.ValueName:
		f.yielded = f.asDeclared(f.unpacked(v), f.DebugType(declaration.Type))
	case f.mayBind(slot):
		f.bind(slot, v)
	default:
		f.typeByValue(slot, v)
		pointer := f.scalar(in.Operands[1])
		if in.Operands[0].Type == "i8" && !ir.Is[*packed](v) && !isTruthValue(v) {
			pointer = f.asWholeByte(pointer)
		}
		f.store(v, pointer, f.accessOf(in, f.LLVMType(in.Operands[0].Type)))
	}
}

// asDeclared converts a scalar to a type from debug information, but keeps what is known of a pointer to void.
func (f *frame) asDeclared(v ir.Value, t *ir.Type) ir.Value {
	switch {
	case ir.Is[*packed](v) || !t.IsScalar() || (t.Kind == ir.PointerKind) != (v.Type().Kind == ir.PointerKind):
		return v
	case t.Kind == ir.PointerKind && (t.Elem.Kind == ir.VoidKind || t.Elem.Kind == ir.FunctionKind):
		return v
	case t.Kind == ir.PointerKind && t.Elem.HasVariableSize() && v.Type().Elem.Kind == ir.ArrayKind:
		return v
	case t.Kind == ir.PointerKind || t.IsInteger() && v.Type().IsInteger():
		return f.convert(v, t)
	}
	return v
}

func (f *frame) store(v, pointer ir.Value, access ir.Access) {
	if whole, isPacked := v.(*packed); isPacked {
		for _, each := range whole.pieces {
			f.store(each.value, f.part(pointer, each.offset, each.value.Type()), atOffset(access, each.offset))
		}
		return
	}
	address := f.part(pointer, 0, v.Type())
	v = f.convert(v, address.Type().Elem)
	ir.Do(&f.Builder, &ir.Store{Value: v, Address: address, Access: settled(access, address)})
}

// isLocal reports whether an address is in a variable of the code's own, which may yet be split into its scalars.
func isLocal(address ir.Value) bool { return ir.Is[*ir.Alloca](flow.Root(address)) }

// scalarsToMove returns the scalars of a local object that some bytes consist of, or nil. Unless the source assigns a
// struct, any padding must be moved too.
func (f *frame) scalarsToMove(local, other ir.Value, size int64, isAssignment bool) []ir.Field {
	leaves, holder := leavesAt(local, size)
	// The side that has debug information knows better.
	if others, otherHolder := leavesAt(other, size); otherHolder != nil && holder != nil && f.ClassOf(holder) == nil {
		if f.ClassOf(otherHolder) != nil {
			leaves = others
		}
	}
	var covered int64
	for _, leaf := range leaves {
		covered += leaf.Type.Size()
	}
	if !isLocal(local) || covered < size && !isAssignment {
		return nil
	}
	return leaves
}

// copy is memcpy or memmove. in may be nil.
func (f *frame) copy(to, from, bytes ir.Value, in *text.Instruction) {
	size, _ := ir.AsInt(bytes)
	isAssignment := in == nil || in.Attachments.Get("tbaa.struct") != ""
	leaves := f.scalarsToMove(to, from, size, isAssignment)
	if leaves == nil {
		leaves = f.scalarsToMove(from, to, size, isAssignment)
	}
	if leaves == nil {
		if !isAssignment {
			to, from = f.asBytes(to), f.asBytes(from)
		}
		ir.Do(&f.Builder, &ir.Copy{To: to, From: from, Bytes: f.convert(bytes, ir.Long)})
		return
	}
	access := func(operand int) ir.Access {
		if in == nil {
			return ir.Access{}
		}
		return ir.Access{Align: alignmentOf(in.Operands[operand].Attributes), MayAlias: !isAssignment}
	}
	f.store(f.loadEach(from, nil, leaves, access(1)), to, access(0))
}

// asBytes takes the type off an address. A copy or a fill of a struct may leave out its padding.
func (f *frame) asBytes(address ir.Value) ir.Value { return f.Convert(address, ir.Address) }

// fill is memset.
func (f *frame) fill(address, pattern, bytes ir.Value) {
	size, _ := ir.AsInt(bytes)
	leaves := f.scalarsToMove(address, nil, size, false)
	if leaves == nil || !ir.IsInt(pattern, 0) {
		address = f.asBytes(address)
		ir.Do(&f.Builder, &ir.Fill{Address: address, Byte: f.convert(pattern, ir.Byte), Bytes: f.convert(bytes, ir.Long)})
		return
	}
	for _, leaf := range leaves {
		f.store(ir.Number(leaf.Type, 0), f.part(address, leaf.Offset, leaf.Type), ir.Access{})
	}
}
