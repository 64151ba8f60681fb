package gpu

import (
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/gpu/library"
)

// narrowLengths gives the bytes of the integer that a length stands for.
var narrowLengths = map[string]int64{"hh": 1, "h": 2}

// simplifyFormat removes from a literal format the lengths that the driver's printf lacks. That one prints "%zu" as
// it stands, and then takes the wrong argument for each conversion that follows.
func simplifyFormat(module *ir.Module, b *ir.Builder, call *ir.Call) {
	formatIndex, prints := library.FormatIndex(flow.HostFunctionOf(call.Callee))
	if !prints || len(call.Args) <= formatIndex {
		return
	}
	text := library.LiteralText(call.Args[formatIndex])
	args := slices.Clone(call.Args)
	current := formatIndex
	simpler := library.Conversion.ReplaceAllStringFunc(text, func(conversion string) string {
		parts := library.Conversion.FindStringSubmatch(conversion)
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
