package uses

import (
	"slices"
	"strings"

	"accgo/internal/token"
)

// AddressesTaken gives each place where the address of something with a name may be taken.
type AddressesTaken map[string][]token.Pos

// anywhere stands for a place whose scope is not known.
const anywhere token.Pos = 0

// FindAddressesTaken searches a whole file, with its directives and attributes.
func FindAddressesTaken(file *token.File) AddressesTaken {
	taken := AddressesTaken{}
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
	isBinary := file.Kind(p-1) == token.Identifier || file.Kind(p-1) == token.Number || endsSubscript(file, p-1)
	return !isBinary
}

// endsSubscript tells the "]" of a subscript from that of a designator with no "=", as in "{[0] &n}".
func endsSubscript(file *token.File, p token.Pos) bool {
	if !file.Is(p, "]") {
		return false
	}
	for file.Is(p, "]") {
		closer := p
		for p > file.Code.Start && file.Closer(p) != closer {
			p--
		}
		p--
	}
	return !file.Is(p, "{", ",")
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

// In reports whether the address of something with a name may be taken within a scope.
func (taken AddressesTaken) In(name string, scope token.Range) bool {
	return slices.ContainsFunc(taken[name], func(at token.Pos) bool { return at == anywhere || scope.Contains(at) })
}
