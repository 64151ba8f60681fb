package cmdline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/device"
	"accgo/internal/diag"
)

// nvhpcOptions holds the options of nvc and pgcc. Any of them also allows the old C of oldCFlags.
var nvhpcOptions = []option{
	{spellings: "-acc", apply: preferGPU,
		help: "Unless other options choose devices, build for `gpu` where the file can run there, and for `multicore`"},
	{spellings: "-noacc", apply: setOpenACC(false), help: "The same as `-fno-openacc`"},
	{spellings: "-ta=* -ta:* -target=*", apply: setAccelerators, usage: "-ta=LIST -target=LIST",
		help: "`host` and `multicore` choose those devices. `tesla`, `nvidia` and `gpu` are as `-acc`. " +
			"The rest is as in `-gpu=`"},
	{spellings: "-gpu=*", apply: setGPUFeatures, usage: "-gpu=LIST",
		help: "`ccNN` is the oldest GPU to build for. `managed` lets the device use the heap. " +
			"`nofma` is `-ffp-contract=off`. " +
			"`flushz`, `zeroinit` and `deepcopy` draw a warning. The rest has no effect"},
	{spellings: "-Minfo -Minfo=* -Mneginfo -Mneginfo=*", apply: setRemarks, usage: "-Minfo[=LIST] -Mneginfo[=LIST]",
		help: "Say what was done with each region and loop, " +
			"given no list, `accel`, `all`, `loop`, `opt`, `par` or `vect`. `json` prints it as JSON"},
	{spellings: "-Mnoinfo", apply: clearRemarks, help: "Undo `-Minfo`"},
	{spellings: "-Msafeptr -Msafeptr=*", apply: setSafePointers(true), usage: "-Msafeptr[=all]",
		help: "Assume that different pointers never overlap. A narrower list has no effect"},
	{spellings: "-Mnosafeptr", apply: setSafePointers(false), help: "Undo `-Msafeptr`"},
	{spellings: "-tp: -tp=*", apply: setProcessor, usage: "-tp=NAME",
		help: "The matching `-march=`. A name with no match has no effect"},
	{spellings: "-fast -fastsse", becomes: "-O3", apply: setFast,
		help: "`-O3`, and vector math even where it may miss an exact result"},
	{spellings: "-O4", becomes: "-O3"},
	{spellings: "-mp -mp=*", becomes: "-fopenmp"},
	{spellings: "-nomp", becomes: "-fno-openmp"},
	{spellings: "-gopt", becomes: "-g"},
	{spellings: "-c89", becomes: "-std=gnu89"},
	{spellings: "-c99 -c9x", becomes: "-std=gnu99"},
	{spellings: "-c11 -c1x", becomes: "-std=gnu11"},
	{spellings: "-c17 -c18", becomes: "-std=gnu17"},
	{spellings: "-Mnofma", becomes: "-ffp-contract=off"},
	{spellings: "-Muchar", becomes: "-funsigned-char"},
	{spellings: "-Mschar", becomes: "-fsigned-char"},
	{spellings: "-Mnobuiltin", becomes: "-fno-builtin"},
	{spellings: "-Mframe", becomes: "-fno-omit-frame-pointer"},
	{spellings: "-Mnostdinc", becomes: "-nostdinc"},
	{spellings: "-Mnostdlib", becomes: "-nostdlib"},
	{spellings: "-Mnostartup", becomes: "-nostartfiles"},
	{spellings: "-Bstatic", becomes: "-static"},
	{spellings: "-Minform=severe -Minform=fatal", becomes: "-w"},
	{spellings: "-V", becomes: "--version"},
	{spellings: "-Mflushz -Mdaz", loses: "subnormal numbers are not flushed to zero"},
	{spellings: "-Mfcon", loses: "floating constants keep the type double"},
	{spellings: "-Ktrap=*", loses: "floating-point exceptions do not trap"},
	{spellings: "-cudalib -cudalib=* -Mcudalib=*", loses: "CUDA libraries are linked only with -l"},
	{spellings: "-cuda -Mcuda -Mcuda=* -Mpreprocess -Mlarge_arrays -Minform=* -Minline* -Mnoinline " +
		"-Mautoinline* -Mnoautoinline -Mipa* -Mvect* -Mnovect -Munroll* -Mnounroll -Mconcur* -Mprefetch* " +
		"-Mcache_align -Mlre* -Mpre -Mfma -Mfprelaxed* -Mnofprelaxed -Mfpapprox* -Mnofpapprox " +
		"-Mnoflushz -Mnodaz -Mnoframe -Mbuiltin -Mm128 " +
		"-Mllvm -Mnollvm -Mprof* -Kieee -Knoieee -Bdynamic -Bstatic_pgi -static-nvidia -acclibs -traceback " +
		"--diag_suppress: --diag_suppress=* --display_error_number", help: "No effect"},
	{spellings: "-M*", usage: "-MOTHER", loses: "accgo-cc does not know it"},
}

// gccOptions holds gcc's options for OpenACC. Under a launcher they still reach gcc.
var gccOptions = []option{
	{spellings: "-fopt-info-omp* -fopt-info-optimized-omp* -fopt-info-all-omp* -fopt-info-note-omp*",
		apply: setTextRemarks, usage: "-fopt-info-[KIND-]omp", help: "The same as `-Minfo`"},
	{spellings: "-foffload=* -foffload-options=* -foffload-abi=* -fopenacc-dim=* --param=openacc-* " +
		"-Wopenacc-parallelism -Wno-openacc-parallelism", help: "No effect"},
}

// oldCFlags keeps as warnings what nvc lets pass and clang does not.
var oldCFlags = []string{
	"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int", "-Wno-error=int-conversion",
	"-Wno-error=incompatible-pointer-types", "-Wno-error=incompatible-function-pointer-types",
	"-Wno-error=return-mismatch", "-fcommon",
}

// WarnIgnored reports an option whose loss can change what a program does.
func (l *Line) WarnIgnored(option, consequence string) {
	l.Diagnostics.Add(diag.Diagnostic{
		Severity: diag.Warning,
		Name:     "acc-ignored-option",
		Message:  "ignoring '" + option + "': " + consequence,
	})
}

// suboptions splits a list of NVHPC's, where a colon may stand for a comma.
func suboptions(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ':' })
}

// deviceOfAccelerator maps the names that -ta= takes.
var deviceOfAccelerator = map[string]device.Kind{
	"host": device.Host, "multicore": device.Multicore,
	"tesla": device.Nvidia, "nvidia": device.Nvidia, "gpu": device.Nvidia,
}

func setAccelerators(l *Line, use *optionUse) error {
	var devices []device.Kind
	for _, name := range suboptions(use.value) {
		if kind, isDevice := deviceOfAccelerator[name]; isDevice && !slices.Contains(devices, kind) {
			devices = append(devices, kind)
		}
	}
	l.OpenACC = true
	if len(devices) > 0 {
		l.Devices = devices
		l.hasDevices = true
		l.GPUIsOptional = true
	}
	return setGPUFeatures(l, use)
}

func preferGPU(l *Line, _ *optionUse) error {
	l.OpenACC = true
	if !l.hasDevices {
		l.Devices = []device.Kind{device.Nvidia, device.Multicore}
		l.GPUIsOptional = true
	}
	return nil
}

var lossOfGPUFeature = map[string]string{
	"flushz":   "subnormal numbers are not flushed to zero",
	"zeroinit": "device memory does not start as zeros",
	"deepcopy": "data clauses do not follow pointers",
}

func setGPUFeatures(l *Line, use *optionUse) error {
	for _, feature := range suboptions(use.value) {
		switch capability, err := strconv.Atoi(strings.TrimPrefix(feature, "cc")); {
		case err == nil && strings.HasPrefix(feature, "cc"):
			l.Capability = min(cmp.Or(l.Capability, capability), capability)
		case feature == "managed" || feature == "unified":
			l.ManagedMemory = true
		case feature == "nomanaged" || feature == "separate":
			l.ManagedMemory = false
		case feature == "nofma":
			use.becomes = "-ffp-contract=off"
		case lossOfGPUFeature[feature] != "":
			l.WarnIgnored(feature, lossOfGPUFeature[feature])
		}
	}
	return nil
}

// settleGPU adds the device that -emit-ptx needs, and keeps the C library's heap where every device can use that.
func (l *Line) settleGPU() {
	if l.EmitPTX {
		l.Devices = []device.Kind{device.Nvidia}
		l.GPUIsOptional = false
	}
	has := func(kinds device.Kind) bool {
		return slices.ContainsFunc(l.Devices, func(kind device.Kind) bool { return kind&kinds != 0 })
	}
	if l.ManagedMemory && has(device.OMPTarget) {
		l.WarnIgnored("managed", "the omptarget device sees only the data in clauses")
	}
	l.ManagedMemory = l.ManagedMemory && has(device.Nvidia|device.Sim) && !has(device.OMPTarget)
}

// accFeatures holds the words that NVHPC's -acc= takes and that have no effect here.
var accFeatures = []string{
	"strict", "verystrict", "legacy", "required", "norequired",
	"routineseq", "noroutineseq", "sync", "wait", "nowait",
}

func setRemarks(l *Line, use *optionUse) error {
	topics := suboptions(use.value)
	isAboutLoops := func(topic string) bool {
		return slices.Contains([]string{"accel", "all", "loop", "opt", "par", "vect"}, topic)
	}
	if slices.Contains(topics, "json") {
		l.Remarks = JSONRemarks
	} else if len(topics) == 0 || slices.ContainsFunc(topics, isAboutLoops) {
		return setTextRemarks(l, use)
	}
	return nil
}

func setTextRemarks(l *Line, _ *optionUse) error { l.Remarks = max(l.Remarks, TextRemarks); return nil }
func clearRemarks(l *Line, _ *optionUse) error   { l.Remarks = NoRemarks; return nil }

func setFast(l *Line, _ *optionUse) error { l.Fast = true; return nil }

func setSafePointers(on bool) action {
	return func(l *Line, use *optionUse) error {
		if use.value == "" || slices.Contains(suboptions(use.value), "all") {
			l.SafePointers = on
		}
		return nil
	}
}

var architectureOfProcessor = map[string]string{
	"host": "native", "native": "native",
	"x86-64-v2": "x86-64-v2", "x86-64-v3": "x86-64-v3", "x86-64-v4": "x86-64-v4",
	"nehalem": "nehalem", "sandybridge": "sandybridge", "ivybridge": "ivybridge", "haswell": "haswell",
	"skylake": "skylake-avx512", "cascadelake": "cascadelake", "icelake": "icelake-server",
	"sapphirerapids": "sapphirerapids",
	"bulldozer":      "bdver1", "piledriver": "bdver2",
	"zen": "znver1", "zen2": "znver2", "zen3": "znver3", "zen4": "znver4",
}

func setProcessor(_ *Line, use *optionUse) error {
	if architecture, known := architectureOfProcessor[strings.TrimSuffix(use.value, "-64")]; known {
		use.becomes = "-march=" + architecture
	}
	return nil
}
