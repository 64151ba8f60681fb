package lower

import (
	"cmp"
	"slices"
	"strings"

	"accgo/internal/syntax"
	"accgo/internal/token"
)

// openMPPragma is a "#pragma omp" line.
type openMPPragma struct {
	before token.Pos
	// construct is its name, such as "parallel for".
	construct string
	clauses   []openMPClause
	// text is all that follows "omp".
	text string
}

// openMPClause is a clause with the words in its parentheses. The argument of the construct itself, as in
// "threadprivate(x)", is a clause of the construct's name.
type openMPClause struct {
	name  string
	words []string
}

// constructWords may continue the name of a construct.
var constructWords = []string{"parallel", "for", "simd", "loop", "declare", "target", "variant", "declare_variant"}

func readOpenMP(file *token.File) (pragmas []openMPPragma) {
	for _, pragma := range file.Pragmas {
		if len(pragma.Words) >= 2 && pragma.Words[0] == "omp" {
			pragmas = append(pragmas, readOpenMPPragma(pragma.Before, pragma.Words[1:]))
		}
	}
	return pragmas
}

func readOpenMPPragma(before token.Pos, words []string) openMPPragma {
	length := 1
	for length < len(words) && slices.Contains(constructWords, words[length]) {
		length++
	}
	// OpenMP 6 may join the words of a name with underscores.
	construct := strings.ReplaceAll(strings.Join(words[:length], " "), "_", " ")
	pragma := openMPPragma{before: before, construct: construct, text: strings.Join(words, " ")}
	depth := 0
	for _, word := range words[length:] {
		if word == ")" {
			depth--
		}
		switch {
		case depth > 0:
			last := &pragma.clauses[len(pragma.clauses)-1]
			last.words = append(last.words, word)
		case word == "(" && len(pragma.clauses) == 0:
			pragma.clauses = append(pragma.clauses, openMPClause{name: construct})
		case word != "(" && word != ")" && word != ",":
			pragma.clauses = append(pragma.clauses, openMPClause{name: word})
		}
		if word == "(" {
			depth++
		}
	}
	return pragma
}

// has reports whether the construct's name has one of some words.
func (p openMPPragma) has(words ...string) bool {
	return slices.ContainsFunc(strings.Fields(p.construct), func(word string) bool { return slices.Contains(words, word) })
}

// arguments returns the words of all the clauses of a name.
func (p openMPPragma) arguments(name string) (words []string) {
	for _, clause := range p.clauses {
		if clause.name == name {
			words = append(words, clause.words...)
		}
	}
	return words
}

// openMPIn returns the pragmas that stand before the tokens of a range.
func (u *unit) openMPIn(r token.Range) []openMPPragma {
	compare := func(p openMPPragma, at token.Pos) int { return cmp.Compare(p.before, at) }
	first, _ := slices.BinarySearchFunc(u.openMP, r.Start, compare)
	end, _ := slices.BinarySearchFunc(u.openMP, r.End, compare)
	return u.openMP[first:end]
}

// openMPBefore returns the pragmas that stand just before a token.
func (u *unit) openMPBefore(at token.Pos) []openMPPragma {
	return u.openMPIn(token.Range{Start: at, End: at + 1})
}

// isThreadPrivate reports whether a pragma in a variable's scope makes it local to each thread.
func (u *unit) isThreadPrivate(declarator *syntax.Declarator) bool {
	return slices.ContainsFunc(u.openMPIn(declarator.Declaration.Scope.Range), func(p openMPPragma) bool {
		return slices.Contains(p.arguments("threadprivate"), u.file.Text(declarator.At))
	})
}

// variantRanges returns the code in which a declaration of a function gives that function a variant.
func (u *unit) variantRanges() (ranges []token.Range) {
	var begun []token.Pos
	for _, pragma := range u.openMP {
		switch {
		case pragma.construct == "begin declare variant":
			begun = append(begun, pragma.before)
		case pragma.construct == "end declare variant" && len(begun) > 0:
			ranges = append(ranges, token.Range{Start: begun[len(begun)-1], End: pragma.before})
			begun = begun[:len(begun)-1]
		case pragma.construct == "declare variant":
			rest := token.Range{Start: pragma.before, End: u.file.Code.End}
			ranges = append(ranges, token.Range{Start: rest.Start, End: u.file.Find(rest, ";", "{")})
		}
	}
	return ranges
}

// isOpenMPAttribute reports whether an attribute is C23's way to write a pragma, as in [[omp::directive(...)]].
func (u *unit) isOpenMPAttribute(attribute token.Attribute) bool {
	return u.c.OpenMP && slices.Contains([]string{"directive", "sequence", "decl"}, attribute.Name)
}

// checkVariants refuses a call that OpenMP may redirect, since which function it reaches is clang's decision.
func (f *function) checkVariants(c callSite) {
	if !f.c.OpenMP || f.unevaluated {
		return
	}
	declarators := slices.Clone(f.outline.Scope.Names[c.name])
	if visible := f.outer.Lookup(c.name, f.visibleAt(c.at)); visible != nil {
		declarators = append(declarators, visible)
	}
	namesVariant := func(a token.Attribute) bool {
		return f.isOpenMPAttribute(a) && strings.Contains(f.file.Spell(a.Arguments), "variant")
	}
	for _, declarator := range declarators {
		holdsIt := func(r token.Range) bool { return r.Contains(declarator.At) }
		if slices.ContainsFunc(f.variantDeclarations, holdsIt) || slices.ContainsFunc(f.attributesOf(declarator), namesVariant) {
			f.unsupported(c.at, "a call of '%s', which has an OpenMP 'declare variant',", c.name)
		}
	}
}
