package cmdline

import (
	"slices"
	"strings"
)

// findOption returns the longest spelling that fits the first word, the option's value, and the
// number of words that it takes.
func (l *Line) findOption(words []string) (found spelling, value string, count int) {
	if l.IsFortran {
		return findSpelling(words, spellingsWithFortran)
	}
	return findSpelling(words, spellings)
}

func findSpelling(words []string, spellings []spelling) (found spelling, value string, count int) {
	word := words[0]
	found, count = spelling{row: &option{}}, 1
	for _, s := range spellings {
		switch {
		case len(s.name) <= len(found.name) || !strings.HasPrefix(word, s.name):
			continue
		case word == s.name && s.separate:
			value, count = strings.Join(words[1:min(2, len(words))], ""), 2
		case word == s.name || s.joined:
			value, count = word[len(s.name):], 1
		default:
			continue
		}
		found = s
	}
	return found, value, count
}

// dialect is the compiler that an option comes from.
type dialect int

const (
	native dialect = iota
	nvhpc
	gcc
)

// spelling is one way to write an option. Its value may be joined to the name, or be a separate word.
type spelling struct {
	name             string
	joined, separate bool
	row              *option
	dialect          dialect
}

var spellings = slices.Concat(
	listSpellings(options, native),
	listSpellings(nvhpcOptions, nvhpc),
	listSpellings(gccOptions, gcc),
)

var spellingsWithFortran = slices.Concat(listSpellings(fortranOptions, native), spellings)

func listSpellings(rows []option, from dialect) []spelling {
	var list []spelling
	for i := range rows {
		for name := range strings.FieldsSeq(rows[i].spellings) {
			name, separate := strings.CutSuffix(name, ":")
			name, joined := strings.CutSuffix(name, "*")
			list = append(list, spelling{name, joined, separate, &rows[i], from})
		}
	}
	return list
}
