package cmdline

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/diag"
	"accgo/internal/spell"
)

// vocabulary is the words that an option's list may hold. The strings are lists with spaces between.
type vocabulary struct {
	words string
	// after has the words that are valid only after another, as "separate" is in mem:separate.
	after map[string]string
	// isNumbered accepts the words that hold a number, such as cc80. It may be nil.
	isNumbered func(word, previous string) bool
}

// readList returns the words of an option's list in full. As in nvc, a colon may stand for a comma, and a word may be
// cut short as long as no other starts that way. A word that is not known draws a warning, and is left out.
func (l *Line) readList(use *optionUse, list string, known vocabulary) []string {
	var words []string
	previous := ""
	for _, word := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ':' }) {
		candidates := strings.Fields(known.after[previous] + " " + known.words)
		matches := completions(word, candidates)
		if known.isNumbered != nil && known.isNumbered(word, previous) {
			matches = []string{word}
		}
		if len(matches) != 1 {
			l.warnUnknownWord(use, word, matches, candidates)
			continue
		}
		previous = matches[0]
		words = append(words, previous)
	}
	return words
}

// completions returns the candidates that a word may stand for.
func completions(word string, candidates []string) []string {
	if slices.Contains(candidates, word) {
		return []string{word}
	}
	matches := slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return !strings.HasPrefix(c, word) })
	slices.Sort(matches)
	return slices.Compact(matches)
}

// maxWordsListed is the size of the largest vocabulary that a warning spells out.
const maxWordsListed = 24

func (l *Line) warnUnknownWord(use *optionUse, word string, matches, candidates []string) {
	problem, advice := "unknown", ""
	switch nearest := spell.Nearest(word, candidates); {
	case len(matches) > 1:
		problem = "ambiguous"
		advice = "; did you mean '" + strings.Join(matches, "' or '") + "'?"
	case nearest != "":
		advice = "; did you mean '" + nearest + "'?"
	case len(candidates) <= maxWordsListed:
		advice = "; the words are " + strings.Join(candidates, ", ")
	}
	l.Diagnostics.Add(diag.Diagnostic{
		Severity: diag.Warning,
		Name:     "acc-unknown-suboption",
		Message:  fmt.Sprintf("ignoring %s word '%s' in '%s'%s", problem, word, strings.Join(use.words, " "), advice),
	})
}
