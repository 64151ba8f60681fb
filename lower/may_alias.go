package lower

import (
	"accgo/internal/ir"
	"accgo/internal/token"
)

// The attribute may_alias is a qualifier of ir.Type. C does not count it as one, so it has to be carried over
// wherever C finds a type by its tag, or takes two types to be the same.

// findMayAliasTags returns the tags that have the attribute on any declaration. It ignores scopes, since
// the attribute only ever takes an assumption away.
func findMayAliasTags(file *token.File) map[string]bool {
	tags := map[string]bool{}
	for p := file.Code.Start; p < file.Code.End; p++ {
		if file.Kind(p) != token.Keyword || !file.Is(p, "struct", "union", "enum") {
			continue
		}
		if file.Kind(p+1) == token.Identifier && hasAttribute(tagAttributes(file, p), "may_alias") {
			tags[file.Text(p+1)] = true
		}
	}
	return tags
}

// tagQualifiers returns MayAlias if the struct, union or enum that is specified at a keyword has the attribute.
func (u *unit) tagQualifiers(keyword token.Pos) ir.Qualifiers {
	if u.mayAliasTags[u.file.Text(keyword+1)] || hasAttribute(tagAttributes(u.file, keyword), "may_alias") {
		return ir.MayAlias
	}
	return 0
}

// gainsMayAlias reports whether a pointer conversion adds the attribute, at any depth.
func gainsMayAlias(from, to *ir.Type) bool {
	if from.Elem == nil || to.Elem == nil {
		return false
	}
	return to.Elem.Is(ir.MayAlias) && !from.Elem.Is(ir.MayAlias) || gainsMayAlias(from.Elem, to.Elem)
}

// convertScalar is Builder.Convert, but keeps a cast that does nothing except add the attribute.
func (f *function) convertScalar(v ir.Value, to *ir.Type) ir.Value {
	converted := f.Convert(v, to)
	if gainsMayAlias(converted.Type(), to) && !ir.Is[*ir.IntConst](converted) {
		return ir.Emit(&f.Builder, to.Unqualified(), &ir.Cast{Value: converted})
	}
	return converted
}
