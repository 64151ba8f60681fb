package llvm

import (
	"fmt"

	"accgo/internal/ir"
)

// typeNode returns the node that describes a type to a debugger. Sizes and offsets there are in bits.
func (d *debugInfo) typeNode(t *ir.Type) string {
	switch t.Kind {
	case ir.VoidKind, ir.FunctionKind:
		return "null"
	case ir.PointerKind:
		return d.node("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: %s, size: 64)", d.typeNode(t.Elem))
	case ir.ArrayKind:
		return d.node(
			"!DICompositeType(tag: DW_TAG_array_type, baseType: %s, size: %d, elements: !{!DISubrange(count: %d)})",
			d.typeNode(t.Elem), 8*t.Size(), max(t.Len, -1))
	case ir.RecordKind:
		return d.recordNode(t.Record)
	}
	name := ir.Quote(d.module.Notation.Type(t.Unqualified()))
	return d.node("!DIBasicType(name: %s, size: %d, encoding: DW_ATE_%s)", name, 8*t.Size(), dwarfEncoding(t))
}

func dwarfEncoding(t *ir.Type) string {
	switch {
	case t.Kind == ir.BoolKind:
		return "boolean"
	case t.Kind == ir.ComplexKind:
		return "complex_float"
	case t.Kind == ir.IntKind && t.Size() == 1:
		return spellings{signed: "signed_char", unsigned: "unsigned_char"}.of(t)
	}
	return spellings{"signed", "unsigned", "float"}.of(t)
}

func (d *debugInfo) recordNode(record *ir.Record) string {
	if d.records[record] != "" {
		return d.records[record]
	}
	// A member may point to its own record.
	self := d.reserveNode()
	d.records[record] = self
	members := list(record.Fields, func(field ir.Field) string { return d.memberNode(self, field) })
	tag := "DW_TAG_structure_type"
	if record.IsUnion {
		tag = "DW_TAG_union_type"
	}
	return d.defineNode(self, "distinct !DICompositeType(tag: %s, name: %s, size: %d, elements: !{%s})",
		tag, ir.Quote(record.Tag), 8*record.Size, members)
}

func (d *debugInfo) memberNode(record string, field ir.Field) string {
	offset := 8 * field.Offset
	layout := fmt.Sprintf("size: %d, offset: %d", 8*field.Type.Size(), offset)
	if field.Width > 0 {
		layout = fmt.Sprintf("size: %d, offset: %d, flags: DIFlagBitField, extraData: i64 %d",
			field.Width, offset+field.Bit, offset)
	}
	return d.node("!DIDerivedType(tag: DW_TAG_member, name: %s, scope: %s, baseType: %s, %s)",
		ir.Quote(field.Name), record, d.typeNode(field.Type), layout)
}
