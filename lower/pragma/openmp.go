// Package pragma reads the pragmas of C, other than OpenACC's, that change what device code means.
package pragma

import (
	"cmp"
	"slices"
	"strings"

	"accgo/internal/token"
)

// OpenMP is a "#pragma omp" line.
type OpenMP struct {
	Before token.Pos
	// Construct is its name, such as "parallel for".
	Construct string
	Clauses   []Clause
	// Text is all that follows "omp".
	Text string
}

// Clause is a clause with the words in its parentheses. The argument of the construct itself, as in
// "threadprivate(x)", is a clause of the construct's name.
type Clause struct {
	Name  string
	Words []string
}

// OpenMPList is in source order.
type OpenMPList []OpenMP

// constructWords may continue the name of a construct.
var constructWords = []string{"parallel", "for", "simd", "loop", "declare", "target", "variant", "declare_variant"}

// ReadOpenMP returns a file's OpenMP pragmas.
func ReadOpenMP(file *token.File) (list OpenMPList) {
	for _, line := range file.Pragmas {
		if len(line.Words) >= 2 && line.Words[0] == "omp" {
			list = append(list, readOpenMPLine(line.Before, line.Words[1:]))
		}
	}
	return list
}

func readOpenMPLine(before token.Pos, words []string) OpenMP {
	length := 1
	for length < len(words) && slices.Contains(constructWords, words[length]) {
		length++
	}
	// OpenMP 6 may join the words of a name with underscores.
	name := strings.ReplaceAll(strings.Join(words[:length], " "), "_", " ")
	p := OpenMP{Before: before, Construct: name, Text: strings.Join(words, " ")}
	depth := 0
	for _, word := range words[length:] {
		if word == ")" {
			depth--
		}
		switch {
		case depth > 0:
			last := &p.Clauses[len(p.Clauses)-1]
			last.Words = append(last.Words, word)
		case word == "(" && len(p.Clauses) == 0:
			p.Clauses = append(p.Clauses, Clause{Name: name})
		case word != "(" && word != ")" && word != ",":
			p.Clauses = append(p.Clauses, Clause{Name: word})
		}
		if word == "(" {
			depth++
		}
	}
	return p
}

// Has reports whether the construct's name has one of some words.
func (p OpenMP) Has(words ...string) bool {
	isWanted := func(word string) bool { return slices.Contains(words, word) }
	return slices.ContainsFunc(strings.Fields(p.Construct), isWanted)
}

// Arguments returns the words of all the clauses of a name.
func (p OpenMP) Arguments(name string) (words []string) {
	for _, clause := range p.Clauses {
		if clause.Name == name {
			words = append(words, clause.Words...)
		}
	}
	return words
}

// In returns the pragmas that stand before the tokens of a range.
func (list OpenMPList) In(r token.Range) OpenMPList {
	compare := func(p OpenMP, at token.Pos) int { return cmp.Compare(p.Before, at) }
	first, _ := slices.BinarySearchFunc(list, r.Start, compare)
	end, _ := slices.BinarySearchFunc(list, r.End, compare)
	return list[first:end]
}

// Before returns the pragmas that stand just before a token.
func (list OpenMPList) Before(at token.Pos) OpenMPList {
	return list.In(token.Range{Start: at, End: at + 1})
}

// VariantRanges returns the code in which a declaration of a function gives that function a variant.
func (list OpenMPList) VariantRanges(file *token.File) (ranges []token.Range) {
	var begun []token.Pos
	for _, p := range list {
		switch {
		case p.Construct == "begin declare variant":
			begun = append(begun, p.Before)
		case p.Construct == "end declare variant" && len(begun) > 0:
			ranges = append(ranges, token.Range{Start: begun[len(begun)-1], End: p.Before})
			begun = begun[:len(begun)-1]
		case p.Construct == "declare variant":
			rest := token.Range{Start: p.Before, End: file.Code.End}
			ranges = append(ranges, token.Range{Start: rest.Start, End: file.Find(rest, ";", "{")})
		}
	}
	return ranges
}
