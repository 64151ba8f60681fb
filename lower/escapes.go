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
		if !takesAddress(file, p) {
			continue
		}
		for _, name := range lvalueRoots(file, p+1) {
			at := anywhere
			if file.Code.Contains(name) {
				at = name
			}
			taken[file.Text(name)] = append(taken[file.Text(name)], at)
		}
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

// takesAddress reports whether a token may take the address of what follows it.
func takesAddress(file *token.File, p token.Pos) bool {
	if !file.Is(p, "&") {
		return file.Is(p, "__builtin_addressof")
	}
	isBinary := file.Kind(p-1) == token.Identifier || file.Kind(p-1) == token.Number || file.Is(p-1, "]")
	return !isBinary
}

// isSelection reports whether a token starts an expression that is one of its operands, and so may be an lvalue.
func isSelection(file *token.File, p token.Pos) bool {
	return file.Is(p, "_Generic", "__builtin_choose_expr") && file.Closer(p+1) != 0
}

// lvalueRoots returns the names of the variables that the lvalue at a token may be, or be a part of.
func lvalueRoots(file *token.File, start token.Pos) (names []token.Pos) {
	for pending := []token.Pos{start}; len(pending) > 0; pending = pending[1:] {
		p := pending[0]
		for file.Is(p, "(", "__extension__", "__real__", "__imag__") {
			p++
		}
		switch {
		case isSelection(file, p):
			pending = append(pending, alternatives(file, p)...)
		case file.Kind(p) == token.Identifier:
			names = append(names, p)
		}
	}
	return names
}

// alternatives returns the start of each operand that a selection may choose.
func alternatives(file *token.File, selection token.Pos) (starts []token.Pos) {
	for i, operand := range file.Split(file.Inside(selection + 1)) {
		switch {
		case i == 0:
		case file.Is(selection, "_Generic"):
			starts = append(starts, file.Find(operand, ":")+1)
		default:
			starts = append(starts, operand.Start)
		}
	}
	return starts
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
