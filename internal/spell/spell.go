// Package spell finds the word that a user probably meant.
package spell

import "strings"

// Nearest returns the candidate that is fewest edits from word, or "" if none is close.
func Nearest(word string, candidates []string) string {
	best, limit := "", (len(word)+2)/3
	if len(word) < 3 {
		limit = 0
	}
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); gap > limit || -gap > limit || candidate == word {
			continue
		}
		d := distance(strings.ToLower(word), strings.ToLower(candidate))
		winsTie := best == "" || candidate < best
		if d < limit || d == limit && winsTie {
			best, limit = candidate, d
		}
	}
	return best
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b string) int {
	var older, previous []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = previous[j-1]
			default:
				row[j] = 1 + min(previous[j], row[j-1], previous[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], older[j-2]+1)
				}
			}
		}
		older, previous = previous, row
	}
	return previous[len(b)]
}
