package translate

import (
	"regexp"
	"strings"

	"accgo/internal/mlir"
)

// Under a loop directive, flang silently drops the mask of DO CONCURRENT. Only the source still shows it.

var (
	concurrentStart = regexp.MustCompile(`^\d*(?:\w+:)?do\d*,?concurrent\(`)
	indexRange      = regexp.MustCompile(`^(?:.*::)?\w+=[^=]`)
	// A line of fixed form may start with a comment's letter, or with a mark in its sixth column.
	skippedLine  = regexp.MustCompile(`^(?:\s*(?:[!#]|$)|[c*](?:\W|$))`)
	continuation = regexp.MustCompile(`^ {5}[^ a-z]|!.*|[\s&]`)
)

// statementAfter returns the start of the statement that a directive stands before, without spaces.
func (f *File) statementAfter(directive *mlir.Op) string {
	const mostLines = 40
	name, line := f.Locate(f.at(directive))
	lines := f.linesOf(name)
	var text strings.Builder
	for _, next := range lines[min(line, len(lines)):min(line+mostLines, len(lines))] {
		if next = strings.ToLower(next); !skippedLine.MatchString(next) {
			text.WriteString(continuation.ReplaceAllString(next, ""))
		}
	}
	return text.String()
}

// hasMask reports whether a statement is DO CONCURRENT, and its list ends with something other than a range.
func hasMask(statement string) bool {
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

func (t *translator) refuseMask(loop *mlir.Op) {
	if hasMask(t.file.statementAfter(loop)) {
		t.constructs.Rejectf(t.file.at(loop), "flang loses the mask of a 'do concurrent' that has a loop directive; "+
			"test it with 'if' in the loop")
	}
}
