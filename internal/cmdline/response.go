package cmdline

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// expandResponseFiles replaces each @FILE by the words in it. As in gcc and clang, a word that names
// no file stays. The files that are being expanded are in open.
func expandResponseFiles(words, open []string) ([]string, error) {
	var result []string
	for _, word := range words {
		path, isResponseFile := strings.CutPrefix(word, "@")
		if !isResponseFile {
			result = append(result, word)
			continue
		}
		if slices.Contains(open, path) {
			return nil, fmt.Errorf("recursive expansion of '%s'", word)
		}
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			result = append(result, word)
			continue
		}
		if err != nil {
			return nil, err
		}
		inner, err := expandResponseFiles(SplitWords(strings.TrimPrefix(string(text), "\uFEFF")), append(open, path))
		if err != nil {
			return nil, err
		}
		result = append(result, inner...)
	}
	return result, nil
}

const wordSeparators = " \t\r\n"

// SplitWords splits the text of a response file at white space. Quotes of either kind group, and a
// backslash takes the next byte as it is.
func SplitWords(text string) []string {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(wordSeparators, c) >= 0:
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}

var quotedWordEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// JoinWords is the inverse of SplitWords.
func JoinWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, wordSeparators+`\"'`) {
			quoted[i] = `"` + quotedWordEscaper.Replace(word) + `"`
		}
	}
	return strings.Join(quoted, " ")
}
