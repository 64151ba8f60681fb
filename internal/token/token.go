// Package token splits preprocessed C into tokens and maps them back to the user's files.
package token

import (
	"strings"

	"accgo/internal/source"
)

// Pos is the index of a token in its File.
type Pos = source.Pos

// Range is a run of tokens.
type Range = source.Range

// Kind is the lexical class of a token.
type Kind uint8

const (
	// End follows the C tokens, and the tokens of each directive and attribute.
	End Kind = iota
	Identifier
	Keyword
	Number
	Character
	String
	Punctuator
	// Directive is a whole "#pragma acc" line.
	Directive
)

// Token is one token. Keywords and digraphs have their standard spelling in Text.
type Token struct {
	Text        string
	Offset, End int32
	Kind        Kind
}

// Attribute is one GNU or C23 attribute, named without underscores or a vendor.
type Attribute struct {
	Name      string
	At        Pos
	Arguments Range
}

// Pragma is a #pragma line that is not OpenACC's.
type Pragma struct {
	Words       []string
	Before      Pos
	Offset, End int32
}

// File is one preprocessed translation unit.
//
// Attributes and the insides of directives are not among the C tokens, so that no scanner has to
// step over them. They are stored after the End token.
type File struct {
	Source string
	Tokens []Token
	// Code is the C tokens.
	Code Range
	// Directives gives the tokens after "acc" for each Directive token.
	Directives map[Pos]Range
	// Attributes is keyed by the token that follows them.
	Attributes map[Pos][]Attribute
	Pragmas    []Pragma

	closers []Pos
	lines   lineTable
}

// Text returns the spelling of a token.
func (f *File) Text(p Pos) string { return f.Tokens[p].Text }

// Kind returns the class of a token.
func (f *File) Kind(p Pos) Kind { return f.Tokens[p].Kind }

// Is reports whether a token is spelled as one of the texts.
func (f *File) Is(p Pos, texts ...string) bool {
	for _, text := range texts {
		if f.Tokens[p].Text == text {
			return true
		}
	}
	return false
}

// Closer returns the bracket that closes the one at p, or 0 if it is never closed.
func (f *File) Closer(p Pos) Pos { return f.closers[p] }

// Skip returns the token after p, or after the whole group if p opens one.
func (f *File) Skip(p Pos) Pos { return max(p, f.closers[p]) + 1 }

// Find returns the first token of r outside brackets that is one of the texts, or r.End.
func (f *File) Find(r Range, texts ...string) Pos {
	for p := r.Start; p < r.End; p = f.Skip(p) {
		if f.Is(p, texts...) {
			return p
		}
	}
	return r.End
}

// Inside returns the tokens between the bracket at p and its closer.
func (f *File) Inside(p Pos) Range { return Range{Start: p + 1, End: f.closers[p]} }

// Split cuts r at the commas outside brackets. An empty range has no parts.
func (f *File) Split(r Range) []Range {
	var parts []Range
	for more := !r.Empty(); more; {
		comma := f.Find(r, ",")
		parts = append(parts, Range{Start: r.Start, End: comma})
		r.Start, more = comma+1, comma < r.End
	}
	return parts
}

// Spell returns the text of r with spaces only where they keep words apart.
func (f *File) Spell(r Range) string {
	var text strings.Builder
	for p := r.Start; p < r.End; p++ {
		if p > r.Start && f.isWord(p-1) && f.isWord(p) {
			text.WriteByte(' ')
		}
		text.WriteString(f.Text(p))
	}
	return text.String()
}

func (f *File) isWord(p Pos) bool {
	kind := f.Kind(p)
	return kind == Identifier || kind == Keyword || kind == Number
}

// NamesEntity reports whether p is an identifier that is neither a member nor a tag.
func (f *File) NamesEntity(p Pos) bool {
	return f.Kind(p) == Identifier && !f.Is(p-1, ".", "->", "struct", "union", "enum", "goto")
}

// AttributesIn returns the attributes before the tokens of r and just after it, outside brackets.
func (f *File) AttributesIn(r Range) []Attribute {
	var found []Attribute
	for p := r.Start; p <= r.End; p++ {
		found = append(found, f.Attributes[p]...)
		if p < r.End && f.Is(p, "{") {
			p = f.Skip(p) // What follows the brace belongs to the struct or enum.
		} else if p < r.End {
			p = f.Skip(p) - 1
		}
	}
	return found
}
