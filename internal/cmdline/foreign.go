package cmdline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/device"
	"accgo/internal/diag"
)

// nvhpcOptions holds the options of nvc, nvc++ and pgcc. Any of them also brings the leniencies.
var nvhpcOptions = []option{
	{spellings: "-acc", apply: preferGPU,
		help: "Unless other options choose devices, build for `gpu` where the file can run there, and for `multicore`"},
	{spellings: "-noacc", apply: setOpenACC(false), help: "The same as `-fno-openacc`"},
	{spellings: "-ta=* -ta:* -target=*", apply: setAccelerators, usage: "-ta=LIST -target=LIST",
		help: "`host` and `multicore` choose those devices. `tesla`, `nvidia` and `gpu` are as `-acc`. " +
			"The rest is as in `-gpu=`"},
	{spellings: "-gpu=*", apply: setGPUFeatures, usage: "-gpu=LIST",
		help: "`ccNN` is the oldest GPU to build for. `managed` or `mem:managed` lets the device use the heap, and " +
			"`unified` or `mem:unified` all memory. `mem:separate` undoes both. `nofma` is `-ffp-contract=off`. " +
			"`flushz`, `zeroinit` and `deepcopy` draw a warning. nvc's other words have no effect"},
	{spellings: "-Minfo -Minfo=* -Mneginfo -Mneginfo=*", apply: setRemarks, usage: "-Minfo[=LIST] -Mneginfo[=LIST]",
		help: "Say what was done with each region and loop, " +
			"given no list, `accel`, `all`, `loop`, `opt`, `par` or `vect`. `json` prints it as JSON"},
	{spellings: "-Mnoinfo", apply: clearRemarks, help: "Undo `-Minfo`"},
	{spellings: "-Msafeptr -Msafeptr=*", apply: setSafePointers(true), usage: "-Msafeptr[=all]",
		help: "Assume that different pointers never overlap. A narrower list has no effect"},
	{spellings: "-Mnosafeptr", apply: setSafePointers(false), help: "Undo `-Msafeptr`"},
	{spellings: "-tp: -tp=*", apply: setProcessor, usage: "-tp=NAME",
		help: "The matching `-march=`, or `-mcpu=` on AArch64. One of nvc's names that has no match has no effect"},
	{spellings: "-fast -fastsse", becomes: "-O3", apply: setFast,
		help: "`-O3`, and vector math even where it may miss an exact result"},
	{spellings: "-O4", becomes: "-O3"},
	{spellings: "-mp -mp=*", becomes: "-fopenmp", apply: checkOpenMPWords, usage: "-mp[=LIST]"},
	{spellings: "-nomp", becomes: "-fno-openmp"},
	{spellings: "-gopt", becomes: "-g"},
	{spellings: "-c89", becomes: "-std=gnu89"},
	{spellings: "-c99 -c9x", becomes: "-std=gnu99"},
	{spellings: "-c11 -c1x", becomes: "-std=gnu11"},
	{spellings: "-c17 -c18", becomes: "-std=gnu17"},
	{spellings: "--c++11 --c++0x", becomes: "-std=gnu++11"},
	{spellings: "--c++14", becomes: "-std=gnu++14"},
	{spellings: "--c++17", becomes: "-std=gnu++17"},
	{spellings: "--c++20", becomes: "-std=gnu++20"},
	{spellings: "--c++23", becomes: "-std=gnu++23"},
	{spellings: "--restrict", becomes: "-Drestrict=__restrict"},
	{spellings: "--exceptions", becomes: "-fexceptions"},
	{spellings: "--no_exceptions", becomes: "-fno-exceptions"},
	{spellings: "--rtti", becomes: "-frtti"},
	{spellings: "--no_rtti", becomes: "-fno-rtti"},
	{spellings: "-c++libs -pgc++libs", becomes: "-lstdc++"},
	{spellings: "-Mnofma", becomes: "-ffp-contract=off"},
	{spellings: "-Muchar", becomes: "-funsigned-char"},
	{spellings: "-Mschar", becomes: "-fsigned-char"},
	{spellings: "-Mnobuiltin", becomes: "-fno-builtin"},
	{spellings: "-Mframe", becomes: "-fno-omit-frame-pointer"},
	{spellings: "-Mnostdinc", becomes: "-nostdinc"},
	{spellings: "-Mnostdlib", becomes: "-nostdlib"},
	{spellings: "-Mnostartup", becomes: "-nostartfiles"},
	{spellings: "-Bstatic", becomes: "-static"},
	{spellings: "-Minform=*", apply: setSeverity, usage: "-Minform=LEVEL",
		help: "`severe` and `fatal` are `-w`. `inform` and `warn` have no effect"},
	{spellings: "-V", becomes: "--version"},
	{spellings: "-Mflushz -Mdaz", loses: "subnormal numbers are not flushed to zero"},
	{spellings: "-Mfcon", loses: "floating constants keep the type double"},
	{spellings: "-Ktrap=*", loses: "floating-point exceptions do not trap"},
	{spellings: "-cudalib -cudalib=* -Mcudalib=*", loses: "CUDA libraries are linked only with -l"},
	{spellings: "-cuda -Mcuda -Mcuda=* -Mpreprocess -Mlarge_arrays -Minline* -Mnoinline " +
		"-Mautoinline* -Mnoautoinline -Mipa* -Mvect* -Mnovect -Munroll* -Mnounroll -Mconcur* -Mprefetch* " +
		"-Mcache_align -Mlre* -Mpre -Mfma -Mfprelaxed* -Mnofprelaxed -Mfpapprox* -Mnofpapprox " +
		"-Mnoflushz -Mnodaz -Mnoframe -Mbuiltin -Mm128 " +
		"-Mllvm -Mnollvm -Mprof* -Kieee -Knoieee -Bdynamic -Bstatic_pgi -static-nvidia -acclibs -traceback " +
		"--diag_suppress: --diag_suppress=* --display_error_number " +
		"--no_restrict --gnu_extensions --no_gnu_extensions --brief_diagnostics --zc_eh", help: "No effect"},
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

// looseCXXFlags does the same for nvc++.
var looseCXXFlags = []string{
	"-Wno-missing-template-arg-list-after-template-kw", "-Wno-error=register", "-Wno-error=c++11-narrowing",
	"-Wno-error=reserved-user-defined-literal",
}

func (l *Line) leniencies() []string {
	if slices.ContainsFunc(l.Inputs, (*Input).IsCXX) {
		return slices.Concat(oldCFlags, looseCXXFlags)
	}
	return oldCFlags
}

// WarnIgnored reports an option whose loss can change what a program does.
func (l *Line) WarnIgnored(option, consequence string) {
	l.Diagnostics.Add(diag.Diagnostic{
		Severity: diag.Warning,
		Name:     "acc-ignored-option",
		Message:  "ignoring '" + option + "': " + consequence,
	})
}

// deviceOfAccelerator maps the names that -ta= takes.
var deviceOfAccelerator = map[string]device.Kind{
	"host": device.Host, "multicore": device.Multicore,
	"tesla": device.Nvidia, "nvidia": device.Nvidia, "gpu": device.Nvidia,
}

func setAccelerators(l *Line, use *optionUse) error {
	var devices []device.Kind
	words := l.readList(use, use.value, acceleratorWords)
	for _, name := range words {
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
	l.applyGPUFeatures(use, words)
	return nil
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
	"deepcopy": "a 'shape' directive in the struct gives a deep copy",
}

func setGPUFeatures(l *Line, use *optionUse) error {
	l.applyGPUFeatures(use, l.readList(use, use.value, gpuWords))
	return nil
}

func (l *Line) applyGPUFeatures(use *optionUse, features []string) {
	for _, feature := range features {
		switch capability := capabilityOf(feature); {
		case capability > 0:
			l.Capability = min(cmp.Or(l.Capability, capability), capability)
		case feature == "mem":
			// The mode that follows replaces any earlier one.
			l.ManagedMemory, l.UnifiedMemory = false, false
		case feature == "managed" || feature == "nomanaged":
			l.ManagedMemory = feature == "managed"
		case feature == "unified" || feature == "nounified":
			l.UnifiedMemory = feature == "unified"
		case feature == "nofma":
			use.becomes = "-ffp-contract=off"
		case lossOfGPUFeature[feature] != "":
			l.WarnIgnored(feature, lossOfGPUFeature[feature])
		}
	}
}

// capabilityOf returns the number in a word such as cc80, cc90a or sm_80, and otherwise 0.
func capabilityOf(feature string) int {
	for _, prefix := range []string{"cc", "sm_"} {
		if digits, hasPrefix := strings.CutPrefix(feature, prefix); hasPrefix {
			capability, _ := strconv.Atoi(strings.TrimRight(digits, "af"))
			return capability
		}
	}
	return 0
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
	const onlyClauses = "the omptarget device sees only the data in clauses"
	if l.UnifiedMemory && has(device.OMPTarget) {
		l.WarnIgnored("unified", onlyClauses)
	} else if l.ManagedMemory && has(device.OMPTarget) {
		l.WarnIgnored("managed", onlyClauses)
	}
	canShare := has(device.Nvidia|device.Sim) && !has(device.OMPTarget)
	l.UnifiedMemory = l.UnifiedMemory && canShare
	l.ManagedMemory = l.ManagedMemory && canShare
	if l.UnifiedMemory {
		// Any heap will do, but the checker sees races only in memory that the device allocated.
		l.ManagedMemory = l.Sanitize
	}
}

func setRemarks(l *Line, use *optionUse) error {
	topics := l.readList(use, use.value, remarkWords)
	isAboutLoops := func(topic string) bool { return slices.Contains(strings.Fields(loopTopics), topic) }
	if slices.Contains(topics, "json") {
		l.Remarks = JSONRemarks
	} else if use.value == "" || slices.ContainsFunc(topics, isAboutLoops) {
		return setTextRemarks(l, use)
	}
	return nil
}

func setTextRemarks(l *Line, _ *optionUse) error { l.Remarks = max(l.Remarks, TextRemarks); return nil }
func clearRemarks(l *Line, _ *optionUse) error   { l.Remarks = NoRemarks; return nil }

func setFast(l *Line, _ *optionUse) error { l.Fast = true; return nil }

func setSafePointers(on bool) action {
	return func(l *Line, use *optionUse) error {
		kinds := l.readList(use, use.value, safePointerWords)
		if use.value == "" || slices.Contains(kinds, "all") {
			l.SafePointers = on
		}
		return nil
	}
}

// setProcessor leaves clang's default for a list of several, which asks for code that runs on all of them.
func setProcessor(l *Line, use *optionUse) error {
	var names []string
	for name := range strings.SplitSeq(use.value, ",") {
		if name == "x86-64" {
			name = "px"
		}
		names = append(names, l.readList(use, strings.TrimSuffix(name, "-64"), processorWords)...)
	}
	l.armCore = ""
	if len(names) == 1 {
		l.armCore = coreOfArmProcessor[names[0]]
	}
	if len(names) == 1 && architectureOfProcessor[names[0]] != "" {
		use.becomes = "-march=" + architectureOfProcessor[names[0]]
	}
	return nil
}

func checkOpenMPWords(l *Line, use *optionUse) error {
	l.readList(use, use.value, openMPWords)
	return nil
}

func setSeverity(l *Line, use *optionUse) error {
	levels := l.readList(use, use.value, severityWords)
	if slices.Contains(levels, "severe") || slices.Contains(levels, "fatal") {
		use.becomes = "-w"
	}
	return nil
}
