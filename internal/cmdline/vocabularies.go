package cmdline

import (
	"maps"
	"slices"
	"strings"

	"accgo/internal/device"
)

// These tables hold the words of nvc's lists, and of pgcc's before it. Most have no effect here, and are listed so
// that a misspelling can be told from them.

var accWords = vocabulary{
	words: joinedKeys(device.Buildable) + " autopar noautopar routineseq noroutineseq routinepar noroutinepar " +
		"legacy strict verystrict required norequired stdpar sync wait nowait",
}

var gpuWords = vocabulary{
	words: "ccall ccall-major ccnative mem managed nomanaged unified nounified pinned " +
		"interceptdeallocations nointerceptdeallocations fma nofma flushz noflushz fastmath nvlamath " +
		"deepcopy zeroinit autocollapse noautocollapse autocompare redundant implicitsections noimplicitsections " +
		"debug nodebug lineinfo nolineinfo keep keepbin keepgpu keepptx ptxinfo rdc nordc lto nolto " +
		"loadcache safecache maxregcount stacklimit nostacklimit tripcount unroll nounroll llvm nollvm beta",
	after: map[string]string{
		"mem":       "separate",
		"separate":  "pinnedalloc nopinnedalloc",
		"unified":   "managedalloc nomanagedalloc intercept nointercept",
		"managed":   "intercept nointercept",
		"pinned":    "intercept nointercept",
		"loadcache": "L1 L2",
		"tripcount": "host device warn nowarn check nocheck",
	},
	isNumbered: isNumberedGPUWord,
}

// acceleratorWords is for -ta=, whose list holds devices, their features and a version of CUDA, as in nvidia,5.0.
var acceleratorWords = vocabulary{
	words: joinedKeys(deviceOfAccelerator) + " " + gpuWords.words +
		" fermi fermi+ kepler kepler+ maxwell pascal volta analysis time pin wait nowait mul24 noL1 " +
		"required norequired O0 O1 O2 O3",
	after:      gpuWords.after,
	isNumbered: func(word, previous string) bool { return isNumber(word) || isNumberedGPUWord(word, previous) },
}

func isNumberedGPUWord(word, previous string) bool {
	for _, prefix := range []string{"cc", "sm_", "cuda"} {
		rest, hasPrefix := strings.CutPrefix(word, prefix)
		// As in cc90a, cc3x and cc2+.
		if hasPrefix && isNumber(strings.TrimRight(rest, "afx+")) {
			return true
		}
	}
	return isNumber(word) && (previous == "maxregcount" || previous == "stacklimit")
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789.") == "" }

// loopTopics is the words of -Minfo that ask for accgo's remarks.
const loopTopics = "accel all loop opt par vect"

var remarkWords = vocabulary{
	words: loopTopics + " json autoinline ccff concur ftn hpf inline intensity ipa lre mp pfo stat stdpar time unified",
}

var (
	safePointerWords = vocabulary{words: "all arg auto dummy global local static"}
	severityWords    = vocabulary{words: "inform warn severe fatal"}
	openMPWords      = vocabulary{
		words: "gpu multicore align noalign allcores autopar noautopar bind numa nonuma ompt noompt trace",
	}
)

var architectureOfProcessor = map[string]string{
	"host": "native", "native": "native",
	"x86-64-v2": "x86-64-v2", "x86-64-v3": "x86-64-v3", "x86-64-v4": "x86-64-v4",
	"nehalem": "nehalem", "sandybridge": "sandybridge", "ivybridge": "ivybridge", "haswell": "haswell",
	"skylake": "skylake-avx512", "cascadelake": "cascadelake", "icelake": "icelake-server",
	"sapphirerapids": "sapphirerapids", "graniterapids": "graniterapids",
	"bulldozer": "bdver1", "piledriver": "bdver2",
	"zen": "znver1", "zen2": "znver2", "zen3": "znver3", "zen4": "znver4", "zen5": "znver5",
}

var processorWords = vocabulary{
	words: joinedKeys(architectureOfProcessor) + " px x64 amd64 amd64e k8 barcelona shanghai istanbul p7 core2 " +
		"penryn broadwell knl cannonlake cooperlake tigerlake alderlake rocketlake emeraldrapids " +
		"pwr8 pwr9 " + joinedKeys(coreOfArmProcessor),
}

func joinedKeys[V any](table map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), " ")
}
