package library

import (
	"regexp"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

var formatIndexes = map[string]int{"printf": 0, "__printf_chk": 1, "fprintf": 1, "__fprintf_chk": 2}

// FormatIndex reports whether a function is printf or its kin, and which argument is the format.
func FormatIndex(function string) (index int, prints bool) {
	index, prints = formatIndexes[function]
	return index, prints
}

// Conversion matches the flags, the length and the letter of one of printf's conversions.
var Conversion = regexp.MustCompile(`%([-+ #0-9.*]*)(hh|ll|[hljzt]|)(.)`)

// LiteralText returns the constant string that a value points to, or nothing.
func LiteralText(v ir.Value) string {
	if cast, ok := v.(*ir.Cast); ok {
		v = cast.Value
	}
	literal, ok := v.(*ir.Global)
	if !ok {
		return ""
	}
	text, _, _ := strings.Cut(string(literal.Text), "\x00")
	return text
}

// PrintedStrings returns the arguments that a call of printf or its kin surely reads as strings, by a literal format.
func PrintedStrings(call *ir.Call) (texts []ir.Value) {
	current, prints := FormatIndex(flow.HostFunctionOf(call.Callee))
	if !prints || len(call.Args) <= current {
		return nil
	}
	for _, parts := range Conversion.FindAllStringSubmatch(LiteralText(call.Args[current]), -1) {
		flags, letter := parts[1], parts[3]
		if letter == "%" || letter == "m" {
			continue
		}
		current += 1 + strings.Count(flags, "*")
		// A precision may be 0.
		isRead := letter == "s" && !strings.Contains(flags, ".")
		if isRead && current < len(call.Args) && call.Args[current].Type().IsDataPointer() {
			texts = append(texts, call.Args[current])
		}
	}
	return texts
}
