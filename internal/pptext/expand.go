package pptext

import (
	"slices"
	"strings"
)

// expandedPragmas names the pragmas in whose operands the compiler expands macros. Plain -E does not,
// and the macros are gone by the time that its output is compiled.
var expandedPragmas = []string{
	"acc", "pack", "weak", "redefine_extname", "float_control", "unroll", "unroll_and_jam", "GCC unroll",
	"clang loop", "clang attribute", "clang fp", "clang section",
}

// Expansion is a pragma's body before and after macro expansion.
type Expansion struct {
	from, to string
}

// Expansions pairs the pragmas of plain -E with those of -E -fms-extensions. That option expands the
// macros in all pragmas, but also changes __has_builtin and the like, so the rest of its text is unfit.
func Expansions(plain, expanded []Pragma) []Expansion {
	bodiesAt := map[Place][]string{}
	for _, p := range expanded {
		bodiesAt[p.Place] = append(bodiesAt[p.Place], p.Body)
	}
	var expansions []Expansion
	for _, p := range plain {
		body := p.Body
		if bodies := bodiesAt[p.Place]; len(bodies) > 0 {
			body = expandOperands(p.Body, bodies[0])
			bodiesAt[p.Place] = bodies[1:]
		}
		expansions = append(expansions, Expansion{p.Body, body})
	}
	return expansions
}

// expandOperands returns the name of the plain pragma with the operands of the expanded one.
func expandOperands(plain, expanded string) string {
	for _, name := range expandedPragmas {
		operands, found := cutWords(plain, name)
		if !found {
			continue
		}
		if _, found := cutWords(expanded, name); found {
			return expanded
		}
		// The name is a macro too, so the operands start where their first word is.
		first := string(firstWord([]byte(strings.TrimLeft(operands, blanks))))
		if start := strings.Index(expanded, " "+first); first != "" && start >= 0 {
			return name + expanded[start:]
		}
	}
	return plain
}

func cutWords(text, words string) (rest string, found bool) {
	rest, found = strings.CutPrefix(text, words)
	return rest, found && (rest == "" || !isWordByte(rest[0]))
}

// Expand applies the expansions to text, which has the same pragmas in the same order but may be in
// any of the forms that -E prints.
func Expand(text []byte, expansions []Expansion) []byte {
	result := make([]byte, 0, len(text))
	copied := 0
	for _, p := range Pragmas(text) {
		body := withoutBlanks(p.Body)
		i := slices.IndexFunc(expansions, func(e Expansion) bool { return withoutBlanks(e.from) == body })
		if i < 0 {
			continue
		}
		if e := expansions[i]; e.to != e.from {
			result = append(append(result, text[copied:p.start]...), "#pragma "+e.to...)
			copied = p.end
		}
		expansions = expansions[i+1:]
	}
	return append(result, text[copied:]...)
}

func withoutBlanks(text string) string { return strings.Join(strings.Fields(text), "") }
