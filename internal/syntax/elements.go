package syntax

import (
	"accgo/internal/directive"
	"accgo/internal/token"
)

// UsesOtherElements reports whether a statement names both the element that a clause's variable is, and what may be
// another element of its array.
func UsesOtherElements(file *token.File, statement token.Range, v directive.Variable) bool {
	spells := func(at token.Pos, r token.Range) bool {
		end := at + r.End - r.Start
		return end <= statement.End && file.Spell(token.Range{Start: at, End: end}) == file.Spell(r)
	}
	array := token.Range{Start: v.Start, End: v.Steps[v.TrailingSubscripts()].At}
	var namesIt, namesOther bool
	for at := statement.Start; at < statement.End; at++ {
		switch {
		case !file.NamesEntity(at) || array.Empty() || !spells(at, array):
		case spells(at, v.Range):
			namesIt = true
		case file.Is(at+array.End-array.Start, "["):
			namesOther = true
		default:
			// Code that is given the array reaches the copy only if that is a section.
			return false
		}
	}
	return namesIt && namesOther
}
