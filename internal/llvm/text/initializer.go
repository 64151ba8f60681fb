package text

import (
	"slices"
	"strings"
)

// Pointer is a part of an initialiser that points to or into a global or a function.
type Pointer struct {
	// Path has the index of the part at each level of arrays and structs.
	Path []int
	// Target has no sigil, quotes or escapes.
	Target string
}

// Pointers returns those of the initialiser, in the order of their addresses.
func (g *Global) Pointers() []Pointer {
	return appendPointers(nil, nil, Operand{Type: g.Type, Value: g.Value})
}

func appendPointers(found []Pointer, path []int, part Operand) []Pointer {
	if !strings.Contains(part.Value, "@") {
		return found
	}
	if part.Type == "ptr" {
		if target := firstGlobal(tokensOf(part.Value)); target != "" {
			found = append(found, Pointer{slices.Clone(path), target})
		}
		return found
	}
	for i, member := range Members(part.Value) {
		found = appendPointers(found, append(path, i), member)
	}
	return found
}

// firstGlobal returns the name of the first global in a constant expression, or "".
func firstGlobal(tokens []token) string {
	for _, t := range tokens {
		if t.kind == globalToken {
			return GlobalName(t.text)
		}
		if !t.isGroup('(') {
			continue
		}
		if name := firstGlobal(t.contents()); name != "" {
			return name
		}
	}
	return ""
}

// HasSize is false of a function's type, and of a struct whose members the module does not know.
func (m *Module) HasSize(typ string) bool {
	return !strings.HasSuffix(typ, ")") && m.types[typ] != "opaque"
}
