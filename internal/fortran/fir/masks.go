package fir

import (
	"regexp"
	"strings"
)

// Under a loop directive, flang silently drops the mask of DO CONCURRENT. Only the source still shows it.

var (
	concurrentStart = regexp.MustCompile(`^\d*(?:\w+:)?do\d*,?concurrent\(`)
	indexRange      = regexp.MustCompile(`^(?:.*::)?\w+=[^=]`)
	// A line of fixed form may start with a comment's letter, or with a mark in its sixth column.
	skippedLine  = regexp.MustCompile(`^(?:\s*(?:[!#]|$)|[c*](?:\W|$))`)
	continuation = regexp.MustCompile(`^ {5}[^ a-z]|!.*|[\s&]`)
)

// firstStatement returns the start of the first statement in some lines, without spaces.
func firstStatement(lines []string) string {
	const mostLines = 40
	var text strings.Builder
	for _, next := range lines[:min(mostLines, len(lines))] {
		if next = strings.ToLower(next); !skippedLine.MatchString(next) {
			text.WriteString(continuation.ReplaceAllString(next, ""))
		}
	}
	return text.String()
}

// HasMask reports whether some lines start with a DO CONCURRENT whose list ends with something other than a range.
func HasMask(lines []string) bool {
	statement := firstStatement(lines)
	start := len(concurrentStart.FindString(statement))
	for i, depth := start, 0; start > 0 && i < len(statement); i++ {
		switch c := statement[i]; {
		case c == '(' || c == '[':
			depth++
		case c == ')' && depth == 0:
			return !indexRange.MatchString(statement[start:i])
		case c == ')' || c == ']':
			depth--
		case c == ',' && depth == 0:
			start = i + 1
		}
	}
	return false
}
