package pragma

import (
	"slices"
	"strconv"

	"accgo/internal/token"
)

// PackLimit returns the most that "#pragma pack" lets a member at a token be aligned, or 0.
func PackLimit(file *token.File, at token.Pos) (limit int64) {
	var stack []int64
	for _, line := range file.Pragmas {
		if line.Before > at || line.Words[0] != "pack" {
			continue
		}
		if slices.Equal(line.Words, []string{"pack", "(", ")"}) {
			limit = 0
		}
		for _, word := range line.Words {
			n, err := strconv.ParseInt(word, 0, 64)
			switch {
			case err == nil:
				limit = n
			case word == "push":
				stack = append(stack, limit)
			case word == "pop" && len(stack) > 0:
				limit = stack[len(stack)-1]
				stack = stack[:len(stack)-1]
			}
		}
	}
	return limit
}
