package lower

import (
	"cmp"
	"math/big"
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// An enum is its underlying integer type, and its enumerators are constants.

func (f *function) enumSpecifier(specifier *cc.EnumSpecifier) *ir.Type {
	keyword := syntax.At(specifier.Token)
	tag := f.file.Text(keyword + 1)
	var fixed *ir.Type
	if specifier.EnumTypeSpecifier != nil {
		fixed = f.specifierQualifiers(specifier.EnumTypeSpecifier.SpecifierQualifierList).typ.Unqualified()
	}
	// With a fixed underlying type, an enum is complete within its own braces.
	whileOpen := cmp.Or(fixed, ir.Unsigned)
	switch {
	case specifier.Case != cc.EnumSpecifierDef && fixed != nil:
		return fixed
	case specifier.Case != cc.EnumSpecifierDef:
		return f.enumNamed(keyword + 1)
	case f.hostDeclaration == nil:
		f.locals.tags[tag] = whileOpen
		f.locals.tags[tag] = f.defineEnum(specifier, fixed, func(_ token.Pos, e *entity) { f.locals.names[e.name] = e })
		return f.locals.tags[tag]
	case f.tagTypes[keyword] == nil:
		f.openEnums[keyword] = whileOpen
		defer delete(f.openEnums, keyword)
		f.tagTypes[keyword] = f.defineEnum(specifier, fixed, func(at token.Pos, e *entity) { f.entities[at] = e })
	}
	return f.tagTypes[keyword]
}

// enumNamed returns the enum that a tag refers to. One that is not defined yet is unsigned.
func (f *function) enumNamed(tag token.Pos) *ir.Type {
	if t := f.localTag(f.file.Text(tag)); t != nil {
		return t
	}
	declarator := f.hostTag(tag)
	if declarator == nil {
		return ir.Unsigned
	}
	if open := f.openEnums[declarator.At-1]; open != nil || declarator.Declaration == f.hostDeclaration {
		return cmp.Or(open, ir.Unsigned)
	}
	return f.hostSpecifiers(declarator.Declaration).typ
}

// defineEnum declares the enumerators, and returns the underlying type, which may be fixed already.
func (f *function) defineEnum(specifier *cc.EnumSpecifier, fixed *ir.Type, declare func(token.Pos, *entity)) *ir.Type {
	var enumerators []*entity
	values := []*big.Int{new(big.Int)}
	next := new(big.Int)
	for list := specifier.EnumeratorList; list != nil; list = list.EnumeratorList {
		t := ir.Long
		if list.Enumerator.ConstantExpression != nil {
			value := f.constant(list.Enumerator.ConstantExpression)
			next, t = value.Value, value.Type()
		}
		if fixed != nil || holds(ir.Int, next) {
			t = cmp.Or(fixed, ir.Int)
		}
		at := syntax.At(list.Enumerator.Token)
		e := &entity{name: f.file.Text(at), typ: t, constant: ir.NewIntConst(t, next)}
		declare(at, e)
		enumerators = append(enumerators, e)
		values = append(values, next)
		next = new(big.Int).Add(next, big.NewInt(1))
	}
	if fixed != nil {
		return fixed
	}
	least, largest := slices.MinFunc(values, (*big.Int).Cmp), slices.MaxFunc(values, (*big.Int).Cmp)
	t := f.underlyingType(syntax.At(specifier.Token), least, largest)
	for _, e := range enumerators {
		if e.typ != ir.Int || !holds(ir.Int, largest) && f.outline.Dialect.C23 {
			e.typ = t
			e.constant = f.Convert(e.constant, t)
		}
	}
	return t
}

// underlyingType returns the smallest type that clang would hold a range of enumerators in.
func (u *unit) underlyingType(keyword token.Pos, least, largest *big.Int) *ir.Type {
	size := ir.Int.Size()
	if u.c.ShortEnums || hasAttribute(tagAttributes(u.file, keyword), "packed") {
		size = 1
	}
	t := ctype.Integer(size, least.Sign() < 0)
	for t.Size() < 8 && (!holds(t, least) || !holds(t, largest)) {
		t = ctype.Integer(t.Size()*2, t.Signed)
	}
	return t
}

func holds(t *ir.Type, value *big.Int) bool { return ir.NewIntConst(t, value).Value.Cmp(value) == 0 }
