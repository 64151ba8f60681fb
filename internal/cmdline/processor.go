package cmdline

import (
	"cmp"
	"runtime"
	"strings"

	"accgo/internal/target"
)

// coreOfArmProcessor gives the -mcpu= for each of nvc's names for -tp.
var coreOfArmProcessor = map[string]string{
	"a64fx": "a64fx", "grace": "neoverse-v2", "graviton3": "neoverse-v1", "thunderx2t99": "thunderx2t99",
	"neoverse-n1": "neoverse-n1", "neoverse-v1": "neoverse-v1", "neoverse-v2": "neoverse-v2",
}

// settleArmCore waits for the whole line, which may name the target after -tp. The user's own -mcpu= overrides it.
func (l *Line) settleArmCore() {
	if l.armCore != "" && l.isForAArch64() {
		l.Prepend("-mcpu=" + l.armCore)
	}
}

func (l *Line) isForAArch64() bool {
	triple := runtime.GOARCH
	if len(l.Compiler) > 0 {
		triple = cmp.Or(l.CrossTarget(), triple)
	}
	for i, word := range l.TargetFlags {
		if named, isTarget := strings.CutPrefix(word, "--target="); isTarget {
			triple = named
		} else if i > 0 && l.TargetFlags[i-1] == "-target" {
			triple = word
		}
	}
	return target.IsAArch64(triple)
}
