package program

import (
	"regexp"
	"slices"
	"strconv"

	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// The structured bindings of a struct or an array are parts of one object that has no name. That object gets a record
// with a member for each. Those of a tuple are references, and need nothing.

// binding is a name for what lies some bytes into the object.
type binding struct {
	*Declaration
	offset int64
	// bit and width are those of a bit-field.
	bit, width int64
}

var bindingPlace = regexp.MustCompile(`^!DIExpression\((DW_OP_deref(?:, )?)?(?:DW_OP_plus_uconst, (\d+)(?:, )?)?` +
	`(?:DW_OP_LLVM_extract_bits_[sz]ext, (\d+), (\d+))?\)$`)

// noteBinding takes a variable that may be a binding. Which it is depends on what else is declared at its address.
func (b *Body) noteBinding(address string, d Declaration) {
	place := bindingPlace.FindStringSubmatch(d.Record.Record[2])
	if place != nil && !d.IsArtificial && !d.IsParameter {
		b.bindings[address] = append(b.bindings[address], binding{&d, number(place[2]), number(place[3]), number(place[4])})
		b.isBoundByReference[address] = place[1] != ""
	}
}

// Bindings returns the type of a slot that holds structured bindings, or a reference to them. It is nil for any other.
func (f *Function) Bindings(slot string) *ir.Type {
	p, body := f.program, f.Body()
	bindings := body.bindings[slot]
	isSlot := body.Definitions[slot] != nil && body.Definitions[slot].Opcode == text.Alloca
	if !isSlot || len(bindings) == 0 || body.Declarations[slot] == nil || body.Declarations[slot].Type != "" {
		return nil
	}
	record, class := &ir.Record{}, &Class{}
	for i, each := range bindings {
		if p.IsReference(each.Type) {
			class.References = append(class.References, i)
		}
		field := ir.Field{Name: each.Name, Type: p.DebugType(each.Type), Offset: each.offset + each.bit/8}
		field.Bit, field.Width = each.bit%8, each.width
		size := field.Type.Size()
		if field.Width > 0 {
			size = (field.Bit + field.Width + 7) / 8
		}
		record.Fields, record.Size = append(record.Fields, field), max(record.Size, field.Offset+size)
	}
	record.Size = max(record.Size, f.sizeBehind(slot))
	t := p.bindingsType(record, class)
	if body.isBoundByReference[slot] {
		return ir.PointerTo(t)
	}
	return t
}

// sizeBehind returns the size of the object of some bindings, or 0 if no instruction tells it.
func (f *Function) sizeBehind(slot string) (size int64) {
	body := f.Body()
	if !body.isBoundByReference[slot] {
		return f.program.LLVMType(body.Definitions[slot].Type).Size()
	}
	for _, load := range body.Users[slot] {
		for _, user := range body.Users[load.Result] {
			if user.Opcode == text.GetElementPtr {
				size = max(size, f.program.LLVMType(user.Type).Size())
			}
		}
	}
	return size
}

func (p *Program) bindingsType(record *ir.Record, class *Class) *ir.Type {
	record.Complete, class.areBindings = true, true
	alignRecord(record, 0)
	p.classes[record] = class
	return &ir.Type{Kind: ir.RecordKind, Record: record}
}

// mangledBindings ends the symbol of static ones, which debug information does not name.
var mangledBindings = regexp.MustCompile(`^_Z(?:[NZ].*?)?DC(\d\w*)E$`)

// StaticBindings returns the type of a static variable, with the names of any bindings as its members.
func (p *Program) StaticBindings(symbol string, t *ir.Type) *ir.Type {
	match := mangledBindings.FindStringSubmatch(symbol)
	if match == nil {
		return t
	}
	if t.IsDataPointer() {
		return ir.PointerTo(p.StaticBindings(symbol, t.Elem))
	}
	names, fields := splitNames(match[1]), partsOf(t)
	if class := p.ClassOf(t); len(names) != len(fields) || class != nil && len(class.References) > 0 {
		return t
	}
	for i, name := range names {
		fields[i].Name = name
	}
	return p.bindingsType(&ir.Record{Fields: fields, Size: t.Size()}, &Class{}).Qualified(t.Innermost().Qualifiers)
}

var nameLength = regexp.MustCompile(`^\d+`)

// splitNames takes names that each follow their length.
func splitNames(mangled string) (names []string) {
	for {
		digits := nameLength.FindString(mangled)
		length, err := strconv.Atoi(digits)
		if err != nil || len(digits)+length > len(mangled) {
			return names
		}
		names, mangled = append(names, mangled[len(digits):][:length]), mangled[len(digits)+length:]
	}
}

// partsOf returns the elements of an array, or the members of a class, which may all be a base's.
func partsOf(t *ir.Type) (fields []ir.Field) {
	switch {
	case t.Kind == ir.ArrayKind:
		for i := range t.Len {
			fields = append(fields, ir.Field{Type: t.Elem, Offset: i * t.Elem.Size()})
		}
	case t.Kind != ir.RecordKind:
	case len(t.Record.Fields) == 1 && t.Record.Fields[0].Name == "" && t.Record.Fields[0].Offset == 0:
		return partsOf(t.Record.Fields[0].Type)
	default:
		return slices.Clone(t.Record.Fields)
	}
	return fields
}
