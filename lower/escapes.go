package lower

import (
	"slices"
	"strings"

	"accgo/internal/syntax"
	"accgo/internal/token"
)

// addressesTaken gives each place where the address of something with a name may be taken.
type addressesTaken map[string][]token.Pos

// anywhere stands for a place whose scope is not known.
const anywhere token.Pos = 0

func findAddressesTaken(file *token.File) addressesTaken {
	taken := addressesTaken{}
	for p := range token.Pos(len(file.Tokens)) {
		if file.Kind(p) != token.Identifier || !followsAmpersand(file, p) {
			continue
		}
		at := anywhere
		if file.Code.Contains(p) {
			at = p
		}
		taken[file.Text(p)] = append(taken[file.Text(p)], at)
	}
	for _, attributes := range file.Attributes {
		for _, a := range attributes {
			if a.Name == "alias" || a.Name == "weakref" {
				target := strings.Trim(file.Spell(a.Arguments), `"`)
				taken[target] = append(taken[target], anywhere)
			}
		}
	}
	return taken
}

// followsAmpersand reports whether the address of what starts at a token may be taken.
func followsAmpersand(file *token.File, p token.Pos) bool {
	for p--; file.Is(p, "(", "__extension__", "__real__", "__imag__"); {
		p--
	}
	if !file.Is(p, "&") {
		return false
	}
	isBinary := file.Kind(p-1) == token.Identifier || file.Kind(p-1) == token.Number || file.Is(p-1, "]")
	return !isBinary
}

// escapes reports whether a pointer may lead to a variable of the host's.
func (u *unit) escapes(declarator *syntax.Declarator) bool {
	declaration, name := declarator.Declaration, u.file.Text(declarator.At)
	isExternal := (declaration.Scope == u.outline.Scope || declaration.IsExtern) && !u.isStatic(name)
	// A cleanup function is given the variable's address.
	if isExternal || u.hasAttribute(declarator, "cleanup") || u.hasOtherName(declarator) {
		return true
	}
	scope := token.Range{Start: declarator.At, End: declaration.Scope.Range.End}
	if declaration.Scope == u.outline.Scope || declaration.IsExtern {
		scope = u.file.Code
	}
	return slices.ContainsFunc(u.taken()[name], func(at token.Pos) bool { return at == anywhere || scope.Contains(at) })
}

// hasOtherName reports whether the linker may make a variable one object with another of the file.
func (u *unit) hasOtherName(declarator *syntax.Declarator) bool {
	name := u.file.Text(declarator.At)
	for _, other := range append([]*syntax.Declarator{declarator}, u.outline.Scope.Names[name]...) {
		hasLabel := u.file.Find(token.Range{Start: other.Range.Start, End: other.Range.End + 1}, "asm") <= other.Range.End
		if hasLabel || u.hasAttribute(other, "alias") || u.hasAttribute(other, "weakref") {
			return true
		}
	}
	return u.isInPragma("redefine_extname", name) || u.isInPragma("weak", name)
}

func (u *unit) isInPragma(pragma, name string) bool {
	return slices.ContainsFunc(u.file.Pragmas, func(p token.Pragma) bool { return p.Words[0] == pragma && slices.Contains(p.Words[1:], name) })
}

// isWeak reports whether another file may replace a definition.
func (u *unit) isWeak(declarator *syntax.Declarator) bool {
	name := u.file.Text(declarator.At)
	isMarked := func(d *syntax.Declarator) bool { return u.hasAttribute(d, "weak") }
	isAtFileScope := declarator.Declaration.Scope == u.outline.Scope
	return isAtFileScope && (slices.ContainsFunc(u.outline.Scope.Names[name], isMarked) || u.isInPragma("weak", name))
}
