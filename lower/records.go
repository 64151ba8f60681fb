package lower

import (
	"cmp"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// recordInfo is what lowering keeps about a struct or union of the host C.
type recordInfo struct {
	// layOut completes the record. It waits until the layout is needed, since a struct behind a
	// pointer may hold anything.
	layOut func()
	failed *failure
	// spelling names the type in the host C after the declaration.
	spelling    string
	declaration *syntax.Declaration
}

// complete lays out the record that a type is or is an array of, if the file defines it.
func (u *unit) complete(t *ir.Type) *ir.Type {
	info := u.records[t.Innermost().Record]
	for info != nil && info.layOut != nil {
		layOut := info.layOut
		info.layOut = nil
		info.failed = try(layOut)
	}
	if info != nil && info.failed != nil {
		panic(info.failed)
	}
	return t
}

func newRecord(tag string, isUnion bool) *ir.Type {
	return &ir.Type{Kind: ir.RecordKind, Record: &ir.Record{Tag: tag, IsUnion: isUnion}}
}

func (u *unit) newHostRecord(tag string, isUnion bool) *ir.Type {
	t := newRecord(tag, isUnion)
	u.records[t.Record] = &recordInfo{}
	u.hostRecords = append(u.hostRecords, t)
	return t
}

func (u *unit) spellRecord(t *ir.Type, spelling string, declaration *syntax.Declaration) {
	if info := u.records[t.Record]; info != nil && info.spelling == "" && !t.Is(ir.Atomic) {
		info.spelling, info.declaration = spelling, declaration
	}
}

func (f *function) localTag(name string) *ir.Type {
	for s := f.locals; s != nil; s = s.parent {
		if t := s.tags[name]; t != nil {
			return t
		}
	}
	return nil
}

// hostTag returns the declarator that defines a tag of the host C, or else first declares it.
func (f *function) hostTag(at token.Pos) *syntax.Declarator {
	scope := f.outer.LookupTag(f.file.Text(at), at)
	if scope == nil {
		return nil
	}
	declarators := scope.Tags[f.file.Text(at)]
	defining := slices.IndexFunc(declarators, func(d *syntax.Declarator) bool { return f.file.Is(d.Declaration.Specifiers.End-1, "}") })
	return declarators[max(defining, 0)]
}

func (f *function) recordSpecifier(specifier *cc.StructOrUnionSpecifier) *ir.Type {
	keyword := syntax.At(specifier.StructOrUnion.Token)
	isUnion, tag, brace := f.file.Is(keyword, "union"), "", keyword+1
	if f.file.Kind(keyword+1) == token.Identifier {
		tag, brace = f.file.Text(keyword+1), keyword+2
	}
	defines := specifier.Case == cc.StructOrUnionSpecifierDef
	if f.hostDeclaration == nil && (defines || f.file.Is(brace, ";") && f.file.Is(keyword-1, ";", "{", "}")) {
		t := f.locals.tags[tag]
		if t == nil || tag == "" {
			t = newRecord(tag, isUnion)
			f.locals.tags[tag] = t
		}
		if defines {
			f.layOut(t.Record, specifier, brace)
		}
		return t
	}
	if t := f.localTag(tag); t != nil && !defines {
		return t
	}
	t := f.hostRecord(keyword, tag, defines)
	if info := f.records[t.Record]; defines && !t.Record.Complete {
		info.layOut = func() { f.declarationContext(f.hostDeclaration).layOut(t.Record, specifier, brace) }
	}
	return t
}

func (f *function) hostRecord(keyword token.Pos, tag string, defines bool) *ir.Type {
	isUnion := f.file.Is(keyword, "union")
	var declarator *syntax.Declarator
	if tag != "" {
		declarator = f.hostTag(keyword + 1)
	}
	switch {
	case defines && (declarator == nil || declarator.At != keyword+1):
		if f.tagTypes[keyword] == nil {
			f.tagTypes[keyword] = f.newHostRecord(tag, isUnion)
		}
		return f.tagTypes[keyword]
	case declarator == nil:
		if f.unknownTags[tag] == nil {
			f.unknownTags[tag] = f.newHostRecord(tag, isUnion)
		}
		return f.unknownTags[tag]
	case f.tagTypes[declarator.At] == nil:
		t := f.newHostRecord(tag, isUnion)
		f.tagTypes[declarator.At] = t
		f.spellRecord(t, f.file.Text(keyword)+" "+tag, declarator.Declaration.Outer)
		f.records[t.Record].layOut = func() { f.hostSpecifiers(declarator.Declaration) }
	}
	return f.tagTypes[declarator.At]
}

// layout places members as the System V ABI and clang do.
type layout struct {
	record *ir.Record
	// next and end are in bits.
	next, end int64
	packed    bool
	// limit is the alignment that #pragma pack allows, or 0.
	limit int64
}

// tagAttributes returns the attributes of the struct, union or enum that is specified at a keyword.
func tagAttributes(file *token.File, keyword token.Pos) []token.Attribute {
	brace := keyword + 1
	if file.Kind(brace) == token.Identifier {
		brace++
	}
	if file.Is(keyword, "enum") && file.Is(brace, ":") {
		brace = file.Find(token.Range{Start: brace, End: file.Code.End}, "{", ";")
	}
	if !file.Is(brace, "{") {
		return file.Attributes[keyword+1]
	}
	return slices.Concat(file.Attributes[keyword+1], file.Attributes[file.Skip(brace)])
}

func (f *function) layOut(record *ir.Record, specifier *cc.StructOrUnionSpecifier, brace token.Pos) {
	attributes := tagAttributes(f.file, syntax.At(specifier.StructOrUnion.Token))
	l := &layout{record: record, packed: hasAttribute(attributes, "packed"), limit: cmp.Or(f.packLimit(brace), f.c.PackLimit)}
	record.Fields, record.Align = nil, max(f.alignmentOf(attributes), 1)
	for list := specifier.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		declaration := list.StructDeclaration
		if declaration == nil || declaration.SpecifierQualifierList == nil {
			continue
		}
		s := f.specifierQualifiers(declaration.SpecifierQualifierList)
		if declaration.StructDeclaratorList == nil && s.typ.Kind == ir.RecordKind && s.typ.Record.Tag == "" {
			l.add("", f.complete(s.typ), s.align, false)
		}
		for item := declaration.StructDeclaratorList; item != nil; item = item.StructDeclaratorList {
			if item.StructDeclarator.Case == cc.StructDeclaratorBitField && (f.c.MSBitFields || hasAttribute(attributes, "ms_struct")) {
				f.unsupported(start(item.StructDeclarator), "a bit-field with Microsoft's layout")
			}
			f.member(l, s, item.StructDeclarator)
		}
	}
	record.Size, record.Complete = alignUp(alignUp(l.end, 8)/8, record.Align), true
}

func (f *function) member(l *layout, s *specifiers, declarator *cc.StructDeclarator) {
	extent := syntax.Extent(declarator)
	attributes := append(f.file.AttributesIn(extent), s.attributes...)
	name, t := "", f.applyTypeAttributes(s.typ, attributes)
	if declarator.Declarator != nil {
		at, _ := nameOf(declarator.Declarator)
		name, t = f.file.Text(at), f.declarator(t, declarator.Declarator)
	}
	if f.complete(t).HasVariableSize() || !t.IsComplete() && t.Kind != ir.ArrayKind {
		f.unsupported(extent.Start, "the type of the member '%s'", name)
	}
	if size := t.Size(); t.Is(ir.Atomic) && t.Kind != ir.ArrayKind && size <= 16 && size > t.Align() {
		// Clang pads and aligns these so that the processor can access them at once.
		if padded := int64(1) << bits.Len64(uint64(size-1)); padded == size {
			t = t.Aligned(size)
		} else {
			t = ir.NewOpaque("_Atomic "+spelling(t), padded, padded)
		}
	}
	align, packed := max(s.align, f.alignmentOf(attributes)), hasAttribute(attributes, "packed")
	if declarator.Case == cc.StructDeclaratorBitField {
		l.addBits(name, t, f.integerConstant(declarator.ConstantExpression), align, packed, f.c.UnnamedBitFieldsAlign)
	} else {
		l.add(name, t, align, packed)
	}
}

func alignUp(n, align int64) int64 { return (n + align - 1) / align * align }

func (l *layout) alignment(t *ir.Type, explicit int64, packed bool) int64 {
	align := t.Align()
	if packed || l.packed {
		align = 1
	}
	if align = max(align, explicit); l.limit != 0 {
		return min(align, l.limit)
	}
	return align
}

func (l *layout) place(field ir.Field, start, width int64) {
	field.Offset, field.Bit = start/8, start%8
	if field.Name != "" || field.Type.Kind == ir.RecordKind {
		l.record.Fields = append(l.record.Fields, field)
	}
	if l.end = max(l.end, start+width); !l.record.IsUnion {
		l.next = start + width
	}
}

func (l *layout) add(name string, t *ir.Type, explicit int64, packed bool) {
	align := l.alignment(t, explicit, packed)
	l.record.Align = max(l.record.Align, align)
	l.place(ir.Field{Name: name, Type: t}, alignUp(l.next, align*8), t.Size()*8)
}

func (l *layout) addBits(name string, t *ir.Type, width, explicit int64, packed, unnamedAligns bool) {
	start, align := l.next, l.alignment(t, explicit, packed)
	straddles := start%(t.Align()*8)+width > t.Size()*8
	switch {
	case width == 0:
		start = alignUp(start, max(t.Align(), explicit)*8)
	case straddles && !packed && !l.packed && l.limit == 0:
		start = alignUp(start, align*8)
	case explicit != 0 && (l.limit == 0 || explicit <= l.limit):
		start = alignUp(start, explicit*8)
	}
	if l.limit != 0 && width != 0 {
		align = min(max(t.Align(), explicit), l.limit)
	}
	if name != "" || unnamedAligns {
		l.record.Align = max(l.record.Align, align)
	}
	l.place(ir.Field{Name: name, Type: t, Width: width}, start, width)
}

// packLimit replays the #pragma pack lines before a token.
func (u *unit) packLimit(at token.Pos) (limit int64) {
	var stack []int64
	for _, pragma := range u.file.Pragmas {
		if pragma.Before > at || pragma.Words[0] != "pack" {
			continue
		}
		if len(pragma.Words) == 3 {
			limit = 0
		}
		for _, word := range pragma.Words {
			if n, err := strconv.ParseInt(word, 0, 64); err == nil {
				limit = n
			} else if word == "push" {
				stack = append(stack, limit)
			} else if word == "pop" && len(stack) > 0 {
				limit, stack = stack[len(stack)-1], stack[:len(stack)-1]
			}
		}
	}
	return limit
}

// findMember returns the indexes that lead to a member, through any anonymous ones.
func findMember(record *ir.Record, name string) []int {
	for i, field := range record.Fields {
		if field.Name == name {
			return []int{i}
		}
		if field.Name == "" {
			if path := findMember(field.Type.Record, name); path != nil {
				return append([]int{i}, path...)
			}
		}
	}
	return nil
}

// namedMembers returns a record's members with those of its anonymous members, at their whole offsets.
func namedMembers(record *ir.Record) []ir.Field {
	var members []ir.Field
	for _, field := range record.Fields {
		if field.Name != "" {
			members = append(members, field)
			continue
		}
		for _, inner := range namedMembers(field.Type.Record) {
			inner.Offset += field.Offset
			members = append(members, inner)
		}
	}
	return members
}

// assertLayouts makes clang confirm each layout that was used.
func (u *unit) assertLayouts() {
	for _, t := range u.hostRecords {
		info := u.records[t.Record]
		if !t.Record.Complete || info.spelling == "" {
			continue
		}
		facts := []string{fmt.Sprintf("sizeof(%s) == %d", info.spelling, t.Size())}
		for _, member := range namedMembers(t.Record) {
			if member.Width == 0 {
				facts = append(facts, fmt.Sprintf("__builtin_offsetof(%s, %s) == %d", info.spelling, member.Name, member.Offset))
				u.declarationContext(info.declaration).describeHostType(member.Type, fmt.Sprintf("((%s *)0)->%s", info.spelling, member.Name), info.declaration)
			}
		}
		assertion := fmt.Sprintf(`_Static_assert(%s, "accgo cannot lay out this struct as clang does");`, strings.Join(facts, " && "))
		if end := info.declaration.End; info.declaration.Scope == u.outline.Scope {
			u.plan.Epilogue = append(u.plan.Epilogue, assertion)
		} else if end != 0 {
			u.plan.After[end] = append(u.plan.After[end], assertion)
		}
	}
}

func (f *function) enumSpecifier(specifier *cc.EnumSpecifier) *ir.Type {
	keyword := syntax.At(specifier.Token)
	var fixed *ir.Type
	if specifier.EnumTypeSpecifier != nil {
		fixed = f.specifierQualifiers(specifier.EnumTypeSpecifier.SpecifierQualifierList).typ.Unqualified()
	}
	tag := f.file.Text(keyword + 1)
	switch {
	case specifier.Case == cc.EnumSpecifierDef && f.hostDeclaration == nil:
		// With a fixed underlying type, an enum is complete within its own braces.
		f.locals.tags[tag] = cmp.Or(fixed, ir.Unsigned)
		t := f.defineEnum(specifier, fixed, func(at token.Pos, e *entity) { f.locals.names[e.name] = e })
		f.locals.tags[tag] = t
		return t
	case specifier.Case == cc.EnumSpecifierDef:
		if f.tagTypes[keyword] == nil {
			f.openEnums[keyword] = cmp.Or(fixed, ir.Unsigned)
			defer delete(f.openEnums, keyword)
			f.tagTypes[keyword] = f.defineEnum(specifier, fixed, func(at token.Pos, e *entity) { f.entities[at] = e })
		}
		return f.tagTypes[keyword]
	case fixed != nil:
		return fixed
	case f.localTag(tag) != nil:
		return f.localTag(tag)
	}
	declarator := f.hostTag(keyword + 1)
	if declarator == nil {
		return ir.Unsigned
	}
	if open := f.openEnums[declarator.At-1]; open != nil || declarator.Declaration == f.hostDeclaration {
		return cmp.Or(open, ir.Unsigned)
	}
	return f.hostSpecifiers(declarator.Declaration).typ
}

// defineEnum declares the enumerators, and returns the smallest type that clang would hold them in.
func (f *function) defineEnum(specifier *cc.EnumSpecifier, fixed *ir.Type, declare func(token.Pos, *entity)) *ir.Type {
	var enumerators []*entity
	next, least, largest := new(big.Int), new(big.Int), new(big.Int)
	holds := func(t *ir.Type, value *big.Int) bool { return ir.NewIntConst(t, value).Value.Cmp(value) == 0 }
	for list := specifier.EnumeratorList; list != nil; list = list.EnumeratorList {
		t := ir.Long
		if list.Enumerator.ConstantExpression != nil {
			value := f.constant(list.Enumerator.ConstantExpression)
			next, t = value.Value, value.Type()
		}
		if fixed != nil {
			t = fixed
		} else if holds(ir.Int, next) {
			t = ir.Int
		}
		at := syntax.At(list.Enumerator.Token)
		enumerators = append(enumerators, &entity{name: f.file.Text(at), typ: t, constant: ir.NewIntConst(t, next)})
		declare(at, enumerators[len(enumerators)-1])
		least, largest = slices.MinFunc([]*big.Int{least, next}, (*big.Int).Cmp), slices.MaxFunc([]*big.Int{largest, next}, (*big.Int).Cmp)
		next = new(big.Int).Add(next, big.NewInt(1))
	}
	if fixed != nil {
		return fixed
	}
	keyword := syntax.At(specifier.Token)
	size := int64(4)
	if f.c.ShortEnums || hasAttribute(tagAttributes(f.file, keyword), "packed") {
		size = 1
	}
	t := integerOfSize(size, least.Sign() < 0)
	for t.Size() < 8 && (!holds(t, least) || !holds(t, largest)) {
		t = integerOfSize(t.Size()*2, t.Signed)
	}
	for _, e := range enumerators {
		if e.typ != ir.Int || !holds(ir.Int, largest) && f.outline.Dialect.C23 {
			e.typ, e.constant = t, f.Convert(e.constant, t)
		}
	}
	return t
}
