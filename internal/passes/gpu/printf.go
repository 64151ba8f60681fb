package gpu

import (
	"regexp"
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

var conversionPattern = regexp.MustCompile(`%([-+ #0-9.*]*)(hh|ll|[hljzt]|)(.)`)

// simplifyFormat removes from a literal format of printf the lengths that the driver's lacks. It prints
// "%zu" as it stands, and then takes the wrong argument for each conversion that follows.
func (m *gpuMapper) simplifyFormat(b *ir.Builder, call *ir.Call) {
	skipped, prints := PrintFunctions[flow.HostFunctionOf(call.Callee)]
	if !prints || len(call.Args) <= skipped {
		return
	}
	format := call.Args[skipped]
	if cast, ok := format.(*ir.Cast); ok {
		format = cast.Value
	}
	literal, ok := format.(*ir.Global)
	if !ok || literal.Text == nil {
		return
	}
	text, _, _ := strings.Cut(string(literal.Text), "\x00")
	args, last := slices.Clone(call.Args), skipped
	simpler := conversionPattern.ReplaceAllStringFunc(text, func(conversion string) string {
		parts := conversionPattern.FindStringSubmatch(conversion)
		flags, length, kind := parts[1], parts[2], parts[3]
		if kind == "%" {
			return conversion
		}
		last += 1 + strings.Count(flags, "*")
		switch length {
		case "j", "z", "t":
			length = "ll"
		case "h", "hh":
			if last < len(args) && args[last].Type().IsInteger() {
				narrow := ir.NewInt("", int64(3-len(length)), kind == "d" || kind == "i")
				args[last], length = b.Convert(b.Convert(args[last], narrow), ir.Int), ""
			}
		}
		return "%" + flags + length + kind
	})
	if simpler != text {
		args[skipped] = b.Convert(m.Module.AddString(simpler), args[skipped].Type())
		call.Args = args
	}
}
