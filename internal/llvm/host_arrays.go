package llvm

import (
	"regexp"
	"strings"

	"accgo/internal/llvm/text"
)

// Clang aligns an array to 16 bytes. Whether a vector loop then splits half of its accesses between two cache lines
// depends on what the linker has put before the array, and makes a difference of a fifth. So large arrays start a line.

// fewestAlignedScalars keeps the padding small beside the array.
const fewestAlignedScalars = 256

var smallAlignment = regexp.MustCompile(`, align (?:1|2|4|8|16|32)(, !.*)?\n$`)

// alignArrays raises the alignment of the large variables that the module defines.
func (h *hostModule) alignArrays() {
	for _, global := range h.Globals {
		if !isFinalVariable(global) || h.scalarsIn(global.Type) < fewestAlignedScalars {
			continue
		}
		line := h.Source(global.Span)
		// The variables of a named section may be the entries of one table.
		if !strings.Contains(line, ", section ") {
			h.Replace(global.Span, smallAlignment.ReplaceAllString(line, ", align 64$1\n"))
		}
	}
}

// isFinalVariable reports whether a global is a variable for whose definition no other file's can stand in. LLVM
// relies on the alignment that it sees.
func isFinalVariable(global *text.Global) bool {
	isLocal := global.Keywords.Has("internal") || global.Keywords.Has("dso_local") || global.Keywords.Has("hidden")
	others := global.Keywords.Without("internal", "dso_local", "hidden", "unnamed_addr")
	return global.Kind == text.Variable && isLocal && len(others) == 0
}

func (h *hostModule) scalarsIn(typ string) (count int64) {
	aggregate, hasParts := h.Aggregate(typ)
	if !hasParts {
		return 1
	}
	for _, member := range aggregate.Members {
		count += h.scalarsIn(member)
	}
	if aggregate.IsStruct {
		return count
	}
	return count * aggregate.Length
}
