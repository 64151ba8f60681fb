package lower

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/construct"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/pragma"
	"accgo/lower/tree"
)

// recordInfo is what lowering keeps about a struct or union of the host C.
type recordInfo struct {
	// layOut completes the record. It waits until the layout is needed, since a struct behind a
	// pointer may hold anything.
	layOut func()
	failed *construct.Failure
	// spelling names the type in the host C after the declaration.
	spelling    string
	declaration *syntax.Declaration
	// brace opens its members, which stand in scope. They are set once its definition has been met.
	brace token.Pos
	scope *syntax.Scope
}

// complete lays out the record that a type is or is an array of, if the file defines it.
func (u *unit) complete(t *ir.Type) *ir.Type {
	info := u.records[t.Innermost().Record]
	for info != nil && info.layOut != nil {
		layOut := info.layOut
		info.layOut = nil
		info.failed = construct.Try(layOut)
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

// spellRecord keeps the first way found to name a record in the host C.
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
	defines := func(d *syntax.Declarator) bool { return f.file.Is(d.Declaration.Specifiers.End-1, "}") }
	return declarators[max(slices.IndexFunc(declarators, defines), 0)]
}

func (f *function) recordSpecifier(specifier *cc.StructOrUnionSpecifier) *ir.Type {
	keyword := syntax.At(specifier.StructOrUnion.Token)
	isUnion := f.file.Is(keyword, "union")
	tag, brace := "", keyword+1
	if f.file.Kind(keyword+1) == token.Identifier {
		tag, brace = f.file.Text(keyword+1), keyword+2
	}
	defines := specifier.Case == cc.StructOrUnionSpecifierDef
	// "struct s;" alone declares a new type, which hides any outer one.
	standsAlone := f.file.Is(brace, ";") && f.file.Is(keyword-1, ";", "{", "}")
	if f.hostDeclaration == nil && (defines || standsAlone) {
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
		info.brace, info.scope = brace, f.outer
		info.layOut = func() { f.declarationContext(f.hostDeclaration).layOut(t.Record, specifier, brace) }
	}
	return t
}

// hostRecord returns the one type for a struct or union of the host C, however often it is specified.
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

// layOut completes a record from the members in the braces that open at a token.
func (f *function) layOut(record *ir.Record, specifier *cc.StructOrUnionSpecifier, brace token.Pos) {
	attributes := tagAttributes(f.file, syntax.At(specifier.StructOrUnion.Token))
	record.Fields = nil
	record.Align = max(f.alignmentOf(attributes), 1)
	layout := &ctype.Layout{
		Record:                record,
		IsPacked:              hasAttribute(attributes, "packed"),
		Limit:                 cmp.Or(pragma.PackLimit(f.file, brace), f.c.PackLimit),
		UnnamedBitFieldsAlign: f.c.UnnamedBitFieldsAlign,
	}
	isMicrosofts := f.c.MSBitFields || hasAttribute(attributes, "ms_struct")
	for list := specifier.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		declaration := list.StructDeclaration
		if declaration == nil || declaration.SpecifierQualifierList == nil {
			continue
		}
		s := f.specifierQualifiers(declaration.SpecifierQualifierList)
		if declaration.StructDeclaratorList == nil && s.typ.Kind == ir.RecordKind && s.typ.Record.Tag == "" {
			layout.Add(ctype.Member{Type: f.complete(s.typ), Align: s.align})
		}
		for item := declaration.StructDeclaratorList; item != nil; item = item.StructDeclaratorList {
			switch declarator := item.StructDeclarator; {
			case declarator.Case != cc.StructDeclaratorBitField:
				layout.Add(f.member(s, declarator))
			case isMicrosofts:
				f.unsupported(tree.Start(declarator), "a bit-field with Microsoft's layout")
			default:
				layout.AddBits(f.member(s, declarator), f.integerConstant(declarator.ConstantExpression))
			}
		}
	}
	layout.Finish()
}

func (f *function) member(s *specifiers, declarator *cc.StructDeclarator) ctype.Member {
	extent := syntax.Extent(declarator)
	attributes := append(f.file.AttributesIn(extent), s.attributes...)
	name, t := "", f.applyTypeAttributes(s.typ, attributes)
	if declarator.Declarator != nil {
		at, _ := tree.NameOf(declarator.Declarator)
		name = f.file.Text(at)
		t = f.declarator(t, declarator.Declarator)
	}
	if f.complete(t).HasVariableSize() || !t.IsComplete() && t.Kind != ir.ArrayKind {
		f.unsupported(extent.Start, "the type of the member '%s'", name)
	}
	align := max(s.align, f.alignmentOf(attributes))
	return ctype.Member{Name: name, Type: ctype.AsMember(t), Align: align, IsPacked: hasAttribute(attributes, "packed")}
}
