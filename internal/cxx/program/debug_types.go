package program

import (
	"cmp"
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// Class is what C++ says of a record, beyond its layout.
type Class struct {
	IsClosure bool
	// IsMutable says that it is a closure which some code that has been inlined may change.
	IsMutable bool
	// IsPassedInPlace says that the calling convention copies it as C would, with no constructor.
	IsPassedInPlace bool
	// Library is the name of its template, if it is in namespace std.
	Library string
	// QualifiedName names it at the end of the file. A local class has none.
	QualifiedName string
	// References has the indexes of the members that are references.
	References []int
	// arguments has the nodes of the types that its template is given.
	arguments    []string
	areBindings  bool
	virtualBases []virtualBase
}

// holders is the library's classes that point to their elements.
var holders = []string{
	"vector", "span", "mdspan", "valarray", "unique_ptr", "shared_ptr", "basic_string", "basic_string_view",
	"initializer_list", "reference_wrapper", "__normal_iterator",
}

// IsHolder reports whether the class is one of the library's that point to their elements. It takes nil.
func (c *Class) IsHolder() bool { return c != nil && slices.Contains(holders, c.Library) }

// AreBindings reports whether the members are structured bindings. It takes nil.
func (c *Class) AreBindings() bool { return c != nil && c.areBindings }

// typeTable makes each type once.
type typeTable struct {
	debugTypes, llvmTypes map[string]*ir.Type
	classes               map[*ir.Record]*Class
	records               []*ir.Type
	// unfilled has the node of each record that has only been pointed to so far. That breaks their cycles.
	unfilled map[*ir.Record]text.Node
	// filled counts the first of the records, none of which is among those.
	filled int
}

func newTypeTable() typeTable {
	return typeTable{
		debugTypes: map[string]*ir.Type{}, llvmTypes: map[string]*ir.Type{},
		classes: map[*ir.Record]*Class{}, unfilled: map[*ir.Record]text.Node{},
	}
}

// ClassOf returns nil for a type that is no record, or that has no debug information.
func (p *Program) ClassOf(t *ir.Type) *Class { return p.classes[t.Record] }

// DebugType returns the type that a node describes. A reference is a pointer, and a base is a member with no name.
func (p *Program) DebugType(name string) *ir.Type {
	t := p.debugType(name)
	for ; p.filled < len(p.records); p.filled++ {
		p.fill(p.records[p.filled].Record)
	}
	return t
}

// MostDerived returns the class that an object must be, if its own is a template whose argument derives from it, as in
// "struct Sum : Expression<Sum>". It returns any other type as it is.
func (p *Program) MostDerived(t *ir.Type) *ir.Type {
	if class := p.ClassOf(t); class != nil {
		for _, argument := range class.arguments {
			if p.startsWithBase(argument, t.Record) {
				return p.DebugType(argument).Qualified(t.Qualifiers)
			}
		}
	}
	return t
}

func (p *Program) startsWithBase(class string, base *ir.Record) bool {
	for _, element := range p.Node(p.Node(class).Get("elements")).Fields {
		member := p.Node(element.Value)
		if member.Get("tag") != "DW_TAG_inheritance" {
			// Bases come first.
			break
		}
		isAtStart := number(member.Get("offset")) == 0 && !strings.Contains(member.Get("flags"), "DIFlagVirtual")
		if next := member.Get("baseType"); isAtStart && (p.DebugType(next).Record == base || p.startsWithBase(next, base)) {
			return true
		}
	}
	return false
}

// IsReference reports whether a node describes the type of a reference.
func (p *Program) IsReference(name string) bool {
	node := p.Node(name)
	if tag := node.Get("tag"); tag != "DW_TAG_typedef" && tag != "DW_TAG_restrict_type" {
		return strings.HasSuffix(tag, "reference_type")
	}
	return p.IsReference(node.Get("baseType"))
}

func (p *Program) debugType(name string) *ir.Type {
	if p.debugTypes[name] == nil {
		p.debugTypes[name] = p.readType(p.Node(name))
	}
	return p.debugTypes[name]
}

var qualifiers = map[string]ir.Qualifiers{
	"const_type": ir.Const, "volatile_type": ir.Volatile, "restrict_type": ir.Restrict, "atomic_type": ir.Atomic,
}

func (p *Program) readType(node text.Node) *ir.Type {
	tag, size := strings.TrimPrefix(node.Get("tag"), "DW_TAG_"), number(node.Get("size"))/8
	base := func() *ir.Type { return p.debugType(node.Get("baseType")) }
	switch {
	case node.Kind == "":
		return ir.Void
	case node.Kind == "DISubroutineType":
		return &ir.Type{Kind: ir.FunctionKind, Elem: ir.Void, Unprototyped: true}
	case tag == "unspecified_type":
		return ir.Address
	case node.Kind == "DIBasicType":
		return p.basicType(node, size)
	case tag == "pointer_type" || strings.HasSuffix(tag, "reference_type"):
		return ir.PointerTo(base())
	case tag == "ptr_to_member_type" && size > ir.Long.Size():
		return p.LLVMType("{ i64, i64 }")
	case tag == "ptr_to_member_type" || tag == "enumeration_type" && node.Get("baseType") == "":
		return Integer(size, true)
	case tag == "array_type":
		return p.arrayType(node, size)
	case node.Kind == "DICompositeType" && tag != "enumeration_type":
		return p.newRecord(node, tag, size)
	case tag == "typedef" && p.ClassOf(base()) != nil && base().Record.Tag == "":
		class := p.ClassOf(base())
		class.QualifiedName = cmp.Or(class.QualifiedName, p.qualifiedName(node))
	}
	return base().Qualified(qualifiers[tag])
}

func (p *Program) basicType(node text.Node, size int64) *ir.Type {
	switch encoding := strings.TrimPrefix(node.Get("encoding"), "DW_ATE_"); {
	case encoding == "boolean":
		return ir.Bool
	case encoding == "float" && NameOf(node) == "__float128":
		return p.LLVMType("fp128")
	case encoding == "float" && NameOf(node) != "__bf16":
		return p.floatOfSize(size)
	case encoding == "complex_float":
		return ir.ComplexOf(p.floatOfSize(size / 2))
	case encoding == "lo_user":
		return ir.ComplexOf(Integer(size/2, true))
	case NameOf(node) == "char":
		return p.c.Char
	default:
		return Integer(size, strings.HasPrefix(encoding, "signed"))
	}
}

func (p *Program) floatOfSize(size int64) *ir.Type {
	for _, t := range []*ir.Type{p.LLVMType("half"), ir.Float, ir.Double} {
		if t.Size() == size {
			return t
		}
	}
	return p.c.LongDouble
}

func (p *Program) arrayType(node text.Node, size int64) *ir.Type {
	if strings.Contains(node.Get("flags"), "DIFlagVector") {
		return ir.NewOpaque("vector", size, size)
	}
	t := p.debugType(node.Get("baseType"))
	dimensions := p.Node(node.Get("elements")).Fields
	for _, dimension := range slices.Backward(dimensions) {
		count := p.Node(dimension.Value).Get("count")
		length := number(count)
		if count == "" || count[0] == '!' || length < 0 {
			length = ir.VariableLength
		}
		t = ir.ArrayOf(t, length)
	}
	return t
}

func (p *Program) newRecord(node text.Node, tag string, size int64) *ir.Type {
	record := &ir.Record{Tag: NameOf(node), IsUnion: tag == "union_type", Size: size}
	record.Complete = !strings.Contains(node.Get("flags"), "DIFlagFwdDecl")
	class := &Class{IsClosure: tag == "class_type" && record.Tag == "" && !p.hasPublicMembers(node)}
	class.IsPassedInPlace = strings.Contains(node.Get("flags"), "DIFlagTypePassByValue")
	class.QualifiedName = p.qualifiedName(node)
	if class.IsClosure {
		record.Tag = "lambda"
	}
	if p.isInLibrary(node) {
		class.Library, _, _ = strings.Cut(record.Tag, "<")
	}
	for _, parameter := range p.Node(node.Get("templateParams")).Fields {
		if argument := p.Node(parameter.Value); argument.Kind == "DITemplateTypeParameter" && class.Library == "" {
			class.arguments = append(class.arguments, argument.Get("type"))
		}
	}
	p.classes[record], p.unfilled[record] = class, node
	t := &ir.Type{Kind: ir.RecordKind, Record: record}
	p.records = append(p.records, t)
	return t
}

// qualifiedName returns nothing for a type that has no name, or is within a function or such a type.
func (p *Program) qualifiedName(node text.Node) (name string) {
	for ; node.Kind != "" && node.Kind != "DIFile" && node.Kind != "DICompileUnit"; node = p.Node(node.Get("scope")) {
		switch own := NameOf(node); {
		case own != "" && node.Kind != "DISubprogram":
			name = "::" + own + name
		case node.Kind != "DINamespace":
			return ""
		}
	}
	return strings.ReplaceAll(name, "(anonymous namespace)::", "")
}

// hasPublicMembers tells a class that has no name from a lambda's.
func (p *Program) hasPublicMembers(class text.Node) bool {
	return slices.ContainsFunc(p.Node(class.Get("elements")).Fields, func(element text.Field) bool {
		member := p.Module.Node(element.Value)
		return strings.Contains(member.Get("flags"), "DIFlagPublic") && !strings.HasPrefix(NameOf(member), "operator()")
	})
}

// Records returns those that have been read from debug information so far.
func (p *Program) Records() []*ir.Type { return p.records }

func (p *Program) isInLibrary(node text.Node) bool {
	outermost := ""
	for scope := p.Node(node.Get("scope")); scope.Kind == "DINamespace"; scope = p.Node(scope.Get("scope")) {
		outermost = NameOf(scope)
	}
	return outermost == "std" || outermost == "__gnu_cxx"
}

// fill gives a record its members. Those that take no room are left out, and so are virtual bases.
func (p *Program) fill(record *ir.Record) {
	node, isUnfilled := p.unfilled[record]
	if !isUnfilled {
		return
	}
	delete(p.unfilled, record)
	for _, element := range p.Node(node.Get("elements")).Fields {
		// Methods are most of the elements, and are not worth keeping.
		member := p.Module.Node(element.Value)
		flags, tag := member.Get("flags"), member.Get("tag")
		isData := tag == "DW_TAG_member" || tag == "DW_TAG_inheritance"
		if !isData || strings.Contains(flags, "DIFlagStaticMember") {
			continue
		}
		if class := p.classes[record]; strings.Contains(flags, "DIFlagVirtual") {
			class.virtualBases = append(class.virtualBases, virtualBase{number(member.Get("offset")), member.Get("baseType")})
			continue
		}
		field := p.readField(member)
		if inner := field.Type.Record; inner != nil && len(inner.Fields) == 0 {
			continue
		}
		if p.IsReference(member.Get("baseType")) {
			p.classes[record].References = append(p.classes[record].References, len(record.Fields))
		}
		record.Fields = append(record.Fields, field)
	}
	record.HasEnd = len(record.Fields) > 1 && record.Fields[1].Name == "_M_finish" && record.Fields[1].Type.IsDataPointer()
	alignRecord(record, number(node.Get("align"))/8)
}

func (p *Program) readField(member text.Node) ir.Field {
	bits := number(member.Get("offset"))
	field := ir.Field{Name: NameOf(member), Type: p.debugType(member.Get("baseType")), Offset: bits / 8}
	p.fill(field.Type.Innermost().Record)
	if field.Type.Len == ir.VariableLength {
		field.Type = ir.ArrayOf(field.Type.Elem, ir.UnknownLength)
	}
	if strings.Contains(member.Get("flags"), "DIFlagBitField") {
		field.Bit, field.Width = bits%8, number(member.Get("size"))
	}
	if align := number(member.Get("align")) / 8; align > field.Type.Align() {
		field.Type = field.Type.Aligned(align)
	}
	if field.Name == "__this" {
		field.Name = "this"
	}
	return field
}

// alignRecord finds an alignment, which debug information gives only where the source does. A record whose layout
// does not suit that of its members is packed.
func alignRecord(record *ir.Record, given int64) {
	record.Align = 1
	for _, field := range record.Fields {
		record.Align = max(record.Align, field.Type.Align())
	}
	for _, field := range record.Fields {
		for field.Width == 0 && (field.Offset%min(field.Type.Align(), record.Align) != 0 || record.Size%record.Align != 0) {
			record.Align /= 2
		}
	}
	for i, field := range record.Fields {
		if field.Type.Align() > record.Align {
			record.Fields[i].Type = field.Type.Packed(record.Align)
		}
	}
	record.Align = max(record.Align, given)
}
