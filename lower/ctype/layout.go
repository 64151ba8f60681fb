package ctype

import (
	"math/bits"

	"accgo/internal/ir"
)

// Layout places the members of a record as the System V ABI and clang do.
type Layout struct {
	// Record starts with no fields, and with the alignment that its own attributes ask for.
	Record   *ir.Record
	IsPacked bool
	// Limit is the alignment that #pragma pack allows, or 0.
	Limit int64
	// UnnamedBitFieldsAlign says that a bit-field with no name still aligns the record.
	UnnamedBitFieldsAlign bool

	// next is where the next member may start, and end where the last ends, in bits.
	next, end int64
}

// Member is a member as it is declared.
type Member struct {
	Name string
	Type *ir.Type
	// Align is what an attribute or _Alignas asks for, or 0.
	Align    int64
	IsPacked bool
}

// Add places a member that is no bit-field.
func (l *Layout) Add(m Member) {
	align := l.alignment(m)
	l.Record.Align = max(l.Record.Align, align)
	l.place(ir.Field{Name: m.Name, Type: m.Type}, alignUp(l.next, align*8), m.Type.Size()*8)
}

// AddBits places a bit-field.
func (l *Layout) AddBits(m Member, width int64) {
	t := m.Type
	start, align := l.next, l.alignment(m)
	straddles := start%(t.Align()*8)+width > t.Size()*8
	switch {
	case width == 0:
		start = alignUp(start, max(t.Align(), m.Align)*8)
	case straddles && !m.IsPacked && !l.IsPacked && l.Limit == 0:
		start = alignUp(start, align*8)
	case m.Align != 0 && (l.Limit == 0 || m.Align <= l.Limit):
		start = alignUp(start, m.Align*8)
	}
	if l.Limit != 0 && width != 0 {
		align = min(max(t.Align(), m.Align), l.Limit)
	}
	if m.Name != "" || l.UnnamedBitFieldsAlign {
		l.Record.Align = max(l.Record.Align, align)
	}
	l.place(ir.Field{Name: m.Name, Type: t, Width: width}, start, width)
}

// Finish pads the record and makes it complete.
func (l *Layout) Finish() {
	l.Record.Size = alignUp(alignUp(l.end, 8)/8, l.Record.Align)
	l.Record.Complete = true
}

func (l *Layout) alignment(m Member) int64 {
	natural := m.Type.Align()
	if m.IsPacked || l.IsPacked {
		natural = 1
	}
	if l.Limit != 0 {
		return min(max(natural, m.Align), l.Limit)
	}
	return max(natural, m.Align)
}

// place takes its start and its width in bits.
func (l *Layout) place(field ir.Field, start, width int64) {
	field.Offset, field.Bit = start/8, start%8
	if field.Name != "" || field.Type.Kind == ir.RecordKind {
		l.Record.Fields = append(l.Record.Fields, field)
	}
	l.end = max(l.end, start+width)
	if !l.Record.IsUnion {
		l.next = start + width
	}
}

func alignUp(n, align int64) int64 { return (n + align - 1) / align * align }

// AsMember returns the type that a member is laid out with. Clang pads and aligns a small _Atomic one, so that the
// processor can access it at once.
func AsMember(t *ir.Type) *ir.Type {
	size := t.Size()
	if !t.Is(ir.Atomic) || t.Kind == ir.ArrayKind || size > 16 || size <= t.Align() {
		return t
	}
	padded := int64(1) << bits.Len64(uint64(size-1))
	if padded == size {
		return t.Aligned(size)
	}
	return ir.NewOpaque("_Atomic "+Spelling(t), padded, padded)
}

// FindMember returns the indexes that lead to a member, through any anonymous ones.
func FindMember(record *ir.Record, name string) []int {
	for i, field := range record.Fields {
		if field.Name == name {
			return []int{i}
		}
		if field.Name == "" {
			if path := FindMember(field.Type.Record, name); path != nil {
				return append([]int{i}, path...)
			}
		}
	}
	return nil
}

// NamedMembers returns a record's members with those of its anonymous members, at their whole offsets.
func NamedMembers(record *ir.Record) []ir.Field {
	var members []ir.Field
	for _, field := range record.Fields {
		if field.Name != "" {
			members = append(members, field)
			continue
		}
		for _, inner := range NamedMembers(field.Type.Record) {
			inner.Offset += field.Offset
			members = append(members, inner)
		}
	}
	return members
}
