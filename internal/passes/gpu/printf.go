package gpu

import (
	"regexp"
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/gpu/library"
)

// conversionPattern matches the flags, the length and the letter of one of printf's conversions.
var conversionPattern = regexp.MustCompile(`%([-+ #0-9.*]*)(hh|ll|[hljzt]|)(.)`)

// narrowLengths gives the bytes of the integer that a length stands for.
var narrowLengths = map[string]int64{"hh": 1, "h": 2}

// simplifyFormat removes from a literal format the lengths that the driver's printf lacks. That one prints "%zu" as
// it stands, and then takes the wrong argument for each conversion that follows.
func simplifyFormat(module *ir.Module, b *ir.Builder, call *ir.Call) {
	formatIndex, prints := library.FormatIndex(flow.HostFunctionOf(call.Callee))
	if !prints || len(call.Args) <= formatIndex {
		return
	}
	text := literalText(call.Args[formatIndex])
	args := slices.Clone(call.Args)
	current := formatIndex
	simpler := conversionPattern.ReplaceAllStringFunc(text, func(conversion string) string {
		parts := conversionPattern.FindStringSubmatch(conversion)
		flags, length, letter := parts[1], parts[2], parts[3]
		if letter == "%" {
			return conversion
		}
		current += 1 + strings.Count(flags, "*")
		switch {
		case length == "j" || length == "z" || length == "t":
			length = "ll"
		case narrowLengths[length] != 0 && current < len(args) && args[current].Type().IsInteger():
			narrow := ir.NewInt("", narrowLengths[length], letter == "d" || letter == "i")
			args[current] = b.Convert(b.Convert(args[current], narrow), ir.Int)
			length = ""
		}
		return "%" + flags + length + letter
	})
	if simpler != text {
		args[formatIndex] = b.Convert(module.AddString(simpler), args[formatIndex].Type())
		call.Args = args
	}
}

// literalText returns the constant string that a value points to, or nothing.
func literalText(v ir.Value) string {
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
