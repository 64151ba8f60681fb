package translate

import (
	"fmt"

	"accgo/internal/fortran/fir"
	"accgo/internal/fortran/notation"
	"accgo/internal/ir"
)

var (
	integers = map[int64]*ir.Type{
		1: ir.Bool, 8: ir.NewInt("signed char", 1, true), 16: ir.NewInt("short", 2, true), 32: ir.Int, 64: ir.Long,
		128: ir.Int128,
	}
	reals = map[int64]*ir.Type{
		16: ir.NewFloat("_Float16", ir.Binary16, 2), 32: ir.Float, 64: ir.Double,
		80: ir.NewFloat("long double", ir.Extended80, 16), 128: ir.NewFloat("__float128", ir.Binary128, 16),
	}
)

func unsigned(t *ir.Type) *ir.Type {
	if t.Kind == ir.BoolKind {
		return t
	}
	return ir.NewInt("unsigned "+t.Name, t.Size(), false)
}

// typeOf returns the type that something has in memory. An array has one dimension, and a string whose length is not a
// constant is its first character.
func (t *translator) typeOf(f *fir.Type) *ir.Type {
	switch f.Kind {
	case fir.Integer, fir.Logical:
		if integers[f.Bits] != nil {
			return integers[f.Bits]
		}
	case fir.Real:
		return reals[f.Bits]
	case fir.Complex:
		return ir.ComplexOf(t.typeOf(f.Elem))
	case fir.Character:
		if f.Length == 1 || f.Length == fir.Unknown {
			return integers[f.Bits]
		}
		return ir.ArrayOf(integers[f.Bits], f.Length)
	case fir.Array:
		return ir.ArrayOf(t.typeOf(f.Elem), lengthOf(f))
	case fir.Record:
		return t.recordType(f)
	case fir.Box:
		return t.descriptorType(f)
	case fir.Reference:
		return ir.PointerTo(t.typeOf(f.Elem.Scalar()))
	case fir.None:
		return ir.Byte
	case fir.Procedure:
		return procedureType
	case fir.Tuple:
		// A common block is bytes, as it is in the files that do not give it its values.
		var size int64
		for _, field := range f.Fields() {
			member := t.typeOf(field.Type)
			size = roundUp(size, member.Align()) + member.Size()
		}
		return ir.ArrayOf(integers[8], size)
	}
	t.unsupported("the type '%s'", f.Keyword)
	return nil
}

// lengthOf returns the number of an array's elements.
func lengthOf(array *fir.Type) int64 {
	length := int64(1)
	for _, extent := range array.Extents {
		if extent == fir.Unknown {
			return ir.VariableLength
		}
		length *= extent
	}
	if len(array.Extents) == 0 || hasVariableLength(array.Elem) {
		return ir.VariableLength
	}
	return length
}

func hasVariableLength(f *fir.Type) bool { return f.Kind == fir.Character && f.Length == fir.Unknown }

// isScalar reports whether a value of a type is one of the IR's.
func isScalar(f *fir.Type) bool {
	isNumber := fir.Integer <= f.Kind && f.Kind <= fir.Complex
	return isNumber || f.Kind == fir.Character && f.Length == 1 || f.Kind == fir.Procedure
}

// recordType lays a derived type out as LLVM does a struct, which is how flang does.
func (t *translator) recordType(f *fir.Type) *ir.Type {
	return t.record(f.Name, fir.SourceName(f.Name), func(add func(string, *ir.Type)) {
		for _, field := range f.Fields() {
			member := t.typeOf(field.Type)
			if member.HasVariableSize() || hasVariableLength(field.Type) {
				t.unsupported("a derived type with a length parameter")
			}
			add(field.Name, member)
		}
	})
}

func (t *translator) record(key, tag string, fields func(add func(string, *ir.Type))) *ir.Type {
	if t.records[key] != nil {
		return t.records[key]
	}
	record := &ir.Record{Tag: tag, Align: 1}
	t.records[key] = &ir.Type{Kind: ir.RecordKind, Record: record}
	defer func() {
		if !record.Complete {
			delete(t.records, key)
		}
	}()
	fields(func(name string, member *ir.Type) {
		offset := roundUp(record.Size, member.Align())
		record.Fields = append(record.Fields, ir.Field{Name: name, Type: member, Offset: offset})
		record.Size, record.Align = offset+member.Size(), max(record.Align, member.Align())
	})
	record.Size, record.Complete = roundUp(record.Size, record.Align), true
	return t.records[key]
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

// The members of a descriptor. Each dimension has a lower bound, an extent and a stride in bytes from firstBound on.
// After those, the descriptor of a derived type has the address of that type's description, and one more word.
const (
	addressMember = iota
	sizeMember
	// codesMember is the version, and then a byte each for the rank, the type, the attribute and some flags.
	codesMember
	firstBound
)

const wordsPerDimension = 3

func (t *translator) descriptorType(box *fir.Type) *ir.Type {
	target := box.Target()
	if target.Kind == fir.Array && len(target.Extents) == 0 {
		t.unsupported("an array of assumed rank")
	}
	words := firstBound + wordsPerDimension*len(target.Extents)
	if hasTypeInfo(box) {
		words += 2
	}
	// The elements may be of the type that holds the descriptor, so they come after it has its size.
	element := target.Scalar()
	key := fmt.Sprint("descriptor ", words, " ", element.Name)
	if element.Kind != fir.Record {
		key += element.Text
	}
	descriptor := t.record(key, "descriptor", func(add func(string, *ir.Type)) {
		add(notation.HiddenMember+"address", ir.Address)
		for i := 1; i < words; i++ {
			add(fmt.Sprint(notation.HiddenMember, i), ir.Long)
		}
	})
	if address := &descriptor.Record.Fields[addressMember]; address.Type == ir.Address {
		address.Type = ir.PointerTo(ir.Byte)
		address.Type = ir.PointerTo(t.typeOf(element))
	}
	return descriptor
}

func hasTypeInfo(box *fir.Type) bool {
	return box.Target().Scalar().Kind == fir.Record || box.IsPolymorphic()
}
