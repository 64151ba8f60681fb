package ir

import (
	"slices"
	"strconv"
)

// Kind is the class of a type.
type Kind uint8

const (
	VoidKind Kind = iota
	BoolKind
	IntKind
	FloatKind
	ComplexKind
	PointerKind
	ArrayKind
	RecordKind
	FunctionKind
	BoundsKind
	// OpaqueKind is a C type that has a size but no operations here, such as a vector.
	OpaqueKind
	// VectorKind is Len lanes of Elem. Only the vectoriser makes it.
	VectorKind
)

// Qualifiers is a set of C's type qualifiers.
type Qualifiers uint8

const (
	Const Qualifiers = 1 << iota
	Volatile
	Restrict
	Atomic
	// MayAlias turns off type-based alias analysis for accesses of the type.
	MayAlias
)

// Lengths of arrays that are not constants.
const (
	VariableLength = -1
	UnknownLength  = -2
)

// Type is a C type. Types are immutable, but for a Record's completion.
type Type struct {
	Kind       Kind
	Qualifiers Qualifiers
	// Name is the C spelling of a type that is built from no other. An enum has its underlying type's.
	Name   string
	Signed bool
	Format Format
	// Elem is a pointer's target, an array's element, a complex type's part or a function's result.
	Elem *Type
	Len  int64
	// Length holds the number of elements when Len is VariableLength.
	Length *Variable
	Record *Record
	Params []*Type

	Variadic, Unprototyped bool

	size, align int64
}

// Record is a struct or union.
type Record struct {
	Tag         string
	IsUnion     bool
	Complete    bool
	Fields      []Field
	Size, Align int64
	// Shape is the function that lists the members to map with a record, or nil. It takes the record's address
	// and a handle of the runtime's.
	Shape *Function
	// HasEnd says that its second member points past the array that its first points to, as in C++'s vector. The two
	// are attached together, since their difference is the length.
	HasEnd bool
}

// Field is a member. An anonymous struct or union has no name.
type Field struct {
	Name   string
	Type   *Type
	Offset int64
	// Width is 0 but for a bit-field, which starts Bit bits into the byte at Offset.
	Bit, Width int64
}

// Types that are the same on every supported target.
var (
	Void       = &Type{Kind: VoidKind, Name: "void", size: 1, align: 1}
	Bool       = &Type{Kind: BoolKind, Name: "_Bool", size: 1, align: 1}
	Byte       = NewInt("unsigned char", 1, false)
	Int        = NewInt("int", 4, true)
	Unsigned   = NewInt("unsigned int", 4, false)
	Long       = NewInt("long", 8, true)
	Size       = NewInt("unsigned long", 8, false)
	Int128     = NewInt("__int128", 16, true)
	Float      = NewFloat("float", Binary32, 4)
	Double     = NewFloat("double", Binary64, 8)
	Address    = PointerTo(Void)
	BoundsType = &Type{Kind: BoundsKind}
)

// NewInt makes an integer type.
func NewInt(name string, size int64, signed bool) *Type {
	return &Type{Kind: IntKind, Name: name, Signed: signed, size: size, align: size & -size}
}

// NewFloat makes a real floating type.
func NewFloat(name string, format Format, size int64) *Type {
	return &Type{Kind: FloatKind, Name: name, Format: format, size: size, align: size}
}

// NewOpaque makes a type that can be laid out but not used.
func NewOpaque(name string, size, align int64) *Type {
	return &Type{Kind: OpaqueKind, Name: name, size: size, align: align}
}

// PointerTo makes a pointer type.
func PointerTo(elem *Type) *Type { return &Type{Kind: PointerKind, Elem: elem, size: 8, align: 8} }

// ComplexOf makes a complex type.
func ComplexOf(part *Type) *Type {
	return &Type{Kind: ComplexKind, Elem: part, size: 2 * part.size, align: part.align}
}

// ArrayOf makes an array type.
func ArrayOf(elem *Type, length int64) *Type { return &Type{Kind: ArrayKind, Elem: elem, Len: length} }

// FunctionOf makes a function type.
func FunctionOf(result *Type, params ...*Type) *Type {
	return &Type{Kind: FunctionKind, Elem: result, Params: params, size: 1, align: 1}
}

// Size returns the size in bytes of a type that is complete and has no variable length.
func (t *Type) Size() int64 {
	switch t.Kind {
	case ArrayKind:
		return max(t.Len, 0) * t.Elem.Size()
	case RecordKind:
		return t.Record.Size
	}
	return t.size
}

// Align returns the alignment in bytes.
func (t *Type) Align() int64 {
	switch {
	case t.align != 0:
		return t.align
	case t.Kind == ArrayKind:
		return t.Elem.Align()
	case t.Kind == RecordKind:
		return max(t.Record.Align, 1)
	}
	return 1
}

// Aligned returns the type with another alignment.
func (t *Type) Aligned(align int64) *Type {
	aligned := *t
	aligned.align = align
	return &aligned
}

// Packed returns the type with at most some alignment, which goes for an array's elements too.
func (t *Type) Packed(align int64) *Type {
	packed := t.Aligned(min(align, t.Align()))
	if t.Kind == ArrayKind {
		packed.Elem = t.Elem.Packed(align)
	}
	return packed
}

// IsPacked reports whether a scalar or a struct is less aligned than its kind of data is by nature.
func (t *Type) IsPacked() bool {
	switch t.Kind {
	case RecordKind:
		return t.Align() < t.Record.Align
	case ComplexKind:
		return t.Align() < t.Elem.Size()
	}
	return t.IsScalar() && t.Align() < t.size&-t.size
}

// Qualified returns the type with more qualifiers. Those of an array go to its elements.
func (t *Type) Qualified(qualifiers Qualifiers) *Type {
	if qualifiers == 0 {
		return t
	}
	qualified := *t
	if t.Kind == ArrayKind {
		qualified.Elem = t.Elem.Qualified(qualifiers)
	} else {
		qualified.Qualifiers |= qualifiers
	}
	return &qualified
}

// Unqualified returns the type without its own qualifiers, or its elements'.
func (t *Type) Unqualified() *Type {
	if t.Innermost().Qualifiers == 0 {
		return t
	}
	plain := *t
	plain.Qualifiers = 0
	if t.Kind == ArrayKind {
		plain.Elem = t.Elem.Unqualified()
	}
	return &plain
}

// Is reports whether the type, or an array's innermost element, has a qualifier.
func (t *Type) Is(qualifier Qualifiers) bool { return t.Innermost().Qualifiers&qualifier != 0 }

// Innermost returns the element type under all of an array's dimensions.
func (t *Type) Innermost() *Type {
	for t.Kind == ArrayKind {
		t = t.Elem
	}
	return t
}

// Bits returns the width of an integer or pointer.
func (t *Type) Bits() int {
	if t.Kind == BoolKind {
		return 1
	}
	return int(t.size * 8)
}

func (t *Type) IsInteger() bool    { return t.Kind == IntKind || t.Kind == BoolKind }
func (t *Type) IsReal() bool       { return t.IsInteger() || t.Kind == FloatKind }
func (t *Type) IsArithmetic() bool { return t.IsReal() || t.Kind == ComplexKind }
func (t *Type) IsScalar() bool     { return t.IsArithmetic() || t.Kind == PointerKind }

// IsDataPointer reports whether the type is a pointer to something other than a function.
func (t *Type) IsDataPointer() bool { return t.Kind == PointerKind && t.Elem.Kind != FunctionKind }

// AliasClass names the types that may access the same objects as a scalar type. It is empty if any may.
func (t *Type) AliasClass() string {
	switch {
	case t.Kind == PointerKind:
		return "pointer"
	case t.Kind == FloatKind:
		return t.Format.String()
	case t.Kind == IntKind && t.size > 1:
		return "int" + strconv.Itoa(t.Bits())
	}
	return ""
}

// HasVariableSize reports whether the type is an array with a variable length in some dimension.
func (t *Type) HasVariableSize() bool {
	return t.Kind == ArrayKind && (t.Len == VariableLength || t.Elem.HasVariableSize())
}

// IsComplete reports whether the type has a size.
func (t *Type) IsComplete() bool {
	switch t.Kind {
	case ArrayKind:
		return t.Len != UnknownLength && t.Elem.IsComplete()
	case RecordKind:
		return t.Record.Complete
	}
	return t.Kind != VoidKind && t.Kind != FunctionKind
}

// Compatible reports whether two types are compatible in C's sense, qualifiers included.
func Compatible(a, b *Type) bool {
	if a.Kind != b.Kind || (a.Qualifiers^b.Qualifiers)&^MayAlias != 0 || a.Name != b.Name || a.Record != b.Record {
		return false
	}
	if a.Kind == ArrayKind && a.Len >= 0 && b.Len >= 0 && a.Len != b.Len {
		return false
	}
	havePrototypes := a.Kind == FunctionKind && !a.Unprototyped && !b.Unprototyped
	if havePrototypes && (a.Variadic != b.Variadic || !slices.EqualFunc(a.Params, b.Params, Compatible)) {
		return false
	}
	return a.Elem == nil || Compatible(a.Elem, b.Elem)
}

// Same reports whether two types are one type of the IR, which knows neither qualifiers nor C's names.
func Same(a, b *Type) bool {
	return a == b || a.Kind == b.Kind && a.size == b.size && a.Signed == b.Signed && a.Format == b.Format &&
		a.Len == b.Len && a.Record == b.Record && (a.Elem == nil || Same(a.Elem, b.Elem))
}

// HoldsPointers reports whether a type is a pointer to data, or has one among its elements or members.
func (t *Type) HoldsPointers() bool {
	t = t.Innermost()
	if t.Kind != RecordKind || !t.IsComplete() {
		return t.IsDataPointer()
	}
	return slices.ContainsFunc(t.Record.Fields, func(field Field) bool { return field.Type.HoldsPointers() })
}
