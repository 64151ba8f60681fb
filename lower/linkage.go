package lower

import (
	"slices"

	"accgo/internal/syntax"
	"accgo/internal/token"
)

// What other files, the linker and pointers may do to a declaration of the host C.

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
	return u.taken().In(name, scope)
}

// hasOtherName reports whether the linker may make a variable one object with another of the file.
func (u *unit) hasOtherName(declarator *syntax.Declarator) bool {
	name := u.file.Text(declarator.At)
	for _, other := range append([]*syntax.Declarator{declarator}, u.outline.Scope.Names[name]...) {
		withNext := token.Range{Start: other.Range.Start, End: other.Range.End + 1}
		hasLabel := u.file.Find(withNext, "asm") < withNext.End
		if hasLabel || u.hasAttribute(other, "alias") || u.hasAttribute(other, "weakref") {
			return true
		}
	}
	return u.isInPragma("redefine_extname", name) || u.isInPragma("weak", name)
}

// isInPragma reports whether a pragma of some kind, such as weak, has a name among its words.
func (u *unit) isInPragma(kind, name string) bool {
	namesIt := func(p token.Pragma) bool { return p.Words[0] == kind && slices.Contains(p.Words[1:], name) }
	return slices.ContainsFunc(u.file.Pragmas, namesIt)
}

// isWeak reports whether another file may replace a definition.
func (u *unit) isWeak(declarator *syntax.Declarator) bool {
	name := u.file.Text(declarator.At)
	isMarked := func(d *syntax.Declarator) bool { return u.hasAttribute(d, "weak") }
	isAtFileScope := declarator.Declaration.Scope == u.outline.Scope
	return isAtFileScope && (slices.ContainsFunc(u.outline.Scope.Names[name], isMarked) || u.isInPragma("weak", name))
}

// isStatic reports whether a name at file scope has internal linkage.
func (u *unit) isStatic(name string) bool {
	isStatic := func(d *syntax.Declarator) bool { return d.Declaration.IsStatic }
	return slices.ContainsFunc(u.outline.Scope.Names[name], isStatic)
}
