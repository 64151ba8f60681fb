package cmdline

import (
	"slices"
	"strings"

	"accgo/internal/device"
)

// setSanitizers takes "acc" out of a list of sanitizers, and leaves the others to clang.
func setSanitizers(on bool) action {
	return func(l *Line, use *optionUse) error {
		names := strings.Split(use.value, ",")
		if slices.Contains(names, "acc") || !on && slices.Contains(names, "all") {
			l.Sanitize = on
		}
		others := slices.DeleteFunc(names, func(name string) bool { return name == "acc" })
		use.own = len(others) == 0
		use.words = []string{strings.TrimSuffix(use.words[0], use.value) + strings.Join(others, ",")}
		return nil
	}
}

// settleSanitizer makes a checked build one for sim, whatever other devices the build asks for.
func (l *Line) settleSanitizer() {
	l.Sanitize = l.Sanitize && l.OpenACC
	if l.Sanitize {
		l.Devices = []device.Kind{device.Sim}
	}
}
