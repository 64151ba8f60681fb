package canonical

import (
	"slices"

	"accgo/internal/ir"
)

// Copies and fills of whole objects, as accesses to their scalars.

// mostScalars bounds the objects that are copied member by member.
const mostScalars = 64

// wholeObject returns an address as a pointer to the one object that some bytes at it make up.
func wholeObject(address, bytes ir.Value) ir.Value {
	// An assignment may leave the padding as it is, but memcpy and memset may not.
	isUntyped := address.Type().Elem.Kind == ir.VoidKind
	for !ir.IsInt(bytes, address.Type().Elem.Size()) {
		cast, ok := address.(*ir.Cast)
		if !ok || cast.Value.Type().Kind != ir.PointerKind {
			Refuse("it copies or fills part of an object")
		}
		address = cast.Value
	}
	if isUntyped && hasPadding(address.Type().Elem) {
		Refuse("it copies or fills the padding of a struct")
	}
	return address
}

func hasPadding(t *ir.Type) bool {
	t = t.Innermost()
	if t.Kind != ir.RecordKind {
		return false
	}
	var used int64
	for _, field := range t.Record.Fields {
		if hasPadding(field.Type) {
			return true
		}
		used += field.Type.Size()
	}
	return used != t.Size()
}

// scalarsAt returns the address of each scalar in an object.
func scalarsAt(b *ir.Builder, address ir.Value) (scalars []ir.Value) {
	add := func(part ir.Value) {
		scalars = append(scalars, scalarsAt(b, part)...)
		if len(scalars) > mostScalars {
			Refuse("it copies a large object")
		}
	}
	switch t := address.Type().Elem; {
	case t.Kind == ir.ArrayKind:
		for i := range t.Len {
			add(b.Stride(b.Decay(address), ir.Index(i)))
		}
	case t.Kind == ir.RecordKind && IsPlain(t.Record):
		for i := range t.Record.Fields {
			add(b.Member(address, i))
		}
	case t.Kind == ir.ComplexKind && !t.Is(ir.Volatile):
		re, im := partsAt(b, address)
		add(re)
		add(im)
	case FitsLane(t) && !t.Is(ir.Volatile):
		return []ir.Value{address}
	default:
		RefuseType("it copies a", t)
	}
	return scalars
}

// IsPlain reports whether each byte of a record belongs to at most one member.
func IsPlain(record *ir.Record) bool {
	return !record.IsUnion && !slices.ContainsFunc(record.Fields, func(field ir.Field) bool { return field.Width > 0 })
}

// anyBytes is how a copy accesses memory.
var anyBytes = ir.Access{Align: 1, MayAlias: true}

func expandCopy(b *ir.Builder, o *ir.Copy) {
	to, from := wholeObject(o.To, o.Bytes), wholeObject(o.From, o.Bytes)
	if !ir.Same(to.Type(), from.Type()) {
		Refuse("it copies bytes between different types")
	}
	var values []ir.Value
	for _, address := range scalarsAt(b, from) {
		load := ir.Emit(b, address.Type().Elem.Unqualified(), &ir.Load{Address: address, Access: anyBytes})
		values = append(values, load)
	}
	for i, address := range scalarsAt(b, to) {
		ir.Do(b, &ir.Store{Value: values[i], Address: address, Access: anyBytes})
	}
}

func expandFill(b *ir.Builder, o *ir.Fill) {
	if !ir.IsInt(o.Byte, 0) {
		Refuse("it fills memory with a byte other than zero")
	}
	storeZeros(b, wholeObject(o.Address, o.Bytes))
}

func storeZeros(b *ir.Builder, object ir.Value) {
	if t := object.Type().Elem; t.Kind == ir.ArrayKind && t.Size() > mostScalars {
		b.Count(ir.Index(0), ir.Index(t.Len), func(i ir.Value) { storeZeros(b, b.Stride(b.Decay(object), i)) })
		return
	}
	for _, address := range scalarsAt(b, object) {
		zero := ir.Number(address.Type().Elem.Unqualified(), 0)
		ir.Do(b, &ir.Store{Value: zero, Address: address, Access: anyBytes})
	}
}
