package cmdline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"accgo/internal/device"
)

// option is a row of the table. An option that has no row goes to every run of clang.
type option struct {
	// spellings is a list with spaces between. "-c" is a flag, "-W*" has a value joined to it,
	// "-target:" has one in the next word, and "-I*:" has either.
	spellings string
	mode      Mode
	// skip is the steps that must not get the option.
	skip  Step
	apply func(*Line, *optionUse) error

	// Clang never sees an option that has one of the fields below, which also make the reference.

	// usage lists the forms to show, if they are not the spellings.
	usage, help string
	// becomes is the options that stand in for this one.
	becomes string
	// loses says what a program misses when the option is ignored.
	loses string
}

// optionUse is an option as it stands on a command line.
type optionUse struct {
	argument
	value string
	// own keeps the option from clang.
	own bool
	// becomes is the options that stand in for this one.
	becomes string
}

const (
	afterPreprocessing = HostStep | BackendStep
	allButCheck        = everyStep &^ CheckStep
	allButBackend      = everyStep &^ BackendStep
)

var options = []option{
	{spellings: "-acc=*", apply: setDevices, usage: "-acc=LIST",
		help: "Build for these devices, best first: `multicore` (the default), `host`, `gpu`, `sim`, `omptarget`. " +
			"With `noautopar` in the list, a loop in `parallel` that has no directive runs in order"},
	{spellings: "-fno-openacc-implicit-reduction", apply: func(l *Line, _ *optionUse) error { l.NoImplicitReductions = true; return nil },
		help: "Do not make a reduction of a scalar that a loop in `parallel` only updates"},
	{spellings: "-fopenacc", apply: setOpenACC(true), help: "Compile directives. This is the default"},
	{spellings: "-fno-openacc", apply: setOpenACC(false), help: "Ignore directives, and supply neither `_OPENACC` nor `openacc.h`"},
	{spellings: "-fsanitize=acc", apply: func(l *Line, _ *optionUse) error { l.Sanitize = true; return nil },
		help: "Build for `sim`, and report stale data, races and missing waits as the program runs. It may be in a list with clang's sanitizers"},
	{spellings: "-emit-acc -emit-acc=*", mode: EmitACC, apply: setEmitAfter, usage: "-emit-acc[=PASS]",
		help: "Print the IR after lowering, or after a pass, to `-o` or standard output. A wrong name lists the passes"},
	{spellings: "-emit-mlir -emit-mlir=*", mode: EmitACC, apply: setEmitAfter, usage: "-emit-mlir[=PASS]",
		help: "The same, in the form that `mlir-opt --allow-unregistered-dialect` of LLVM 22 reads"},
	{spellings: "-emit-ptx", mode: EmitACC, apply: func(l *Line, _ *optionUse) error { l.EmitPTX = true; return nil },
		help: "Print the PTX of the file's kernels and routines, to `-o` or standard output"},
	{spellings: "--emit-runtime=*", mode: EmitRuntime, apply: setRuntimeFolder, usage: "--emit-runtime=FOLDER",
		help: "Write the runtime's headers and archive, for a build system that keeps its own cache"},
	{spellings: "--runtime=*", apply: setRuntimeFolder, usage: "--runtime=FOLDER",
		help: "Take the runtime from there. Objects then carry no copy of it, and the link needs this option too"},
	{spellings: "--doctor", mode: Doctor, help: "Print the clang, libraries, cache and devices in use, and how to get what is missing"},
	{spellings: "--help -help", mode: Help, usage: "--help", help: "Print the list of options"},
	{spellings: "--version", mode: Version, help: "Print clang's version, by which build systems know the compiler, and then accgo's"},

	{spellings: "-c --compile", mode: Object, skip: everyStep},
	{spellings: "-S --assemble", mode: Assembly, skip: everyStep},
	{spellings: "-fsyntax-only", mode: SyntaxOnly, skip: everyStep},
	{spellings: "-E --preprocess", mode: Preprocess, skip: everyStep},
	{spellings: "-M -MM --dependencies --user-dependencies -### --analyze -emit-ast --precompile -dumpversion " +
		"-dumpmachine -print-* --print-* --help-hidden --autocomplete=*", mode: Other},
	{spellings: "-emit-llvm", skip: allButBackend, apply: setEmitLLVM},
	{spellings: "-x*: --language: --language=*", skip: everyStep, apply: setLanguage},
	// The check names the dependency file and its target after the output.
	{spellings: "-o*: --output: --output=*", skip: allButCheck, apply: setOutput},

	{spellings: "-fsanitize=*", apply: setSanitizers(true)},
	{spellings: "-fno-sanitize=*", apply: setSanitizers(false)},
	{spellings: "-w -W*", apply: setWarning},
	{spellings: "-fcolor-diagnostics -fdiagnostics-color -fdiagnostics-color=always", apply: setColor(ColorAlways)},
	{spellings: "-fno-color-diagnostics -fno-diagnostics-color -fdiagnostics-color=never", apply: setColor(ColorNever)},
	{spellings: "-fdiagnostics-color=auto", apply: setColor(ColorAuto)},
	{spellings: "-v --verbose", skip: everyStep, apply: setVerbose},

	// Reports on the source, to be made once.
	{spellings: "-MD -MMD -MP -MG -MV -MF*: -MT*: -MQ*: -MJ*: -Wp,-M* --write-dependencies --write-user-dependencies " +
		"-H --serialize-diagnostics: -serialize-diagnostics:", skip: allButCheck},
	// Reports on the output.
	{spellings: "-ftime-trace* -ftime-report* -fsave-optimization-record* -foptimization-record-* -fstack-usage", skip: allButBackend, apply: noteSideFiles},
	{spellings: "-gsplit-dwarf*", apply: noteSideFiles},
	// The form of the text that -E prints.
	{spellings: "-P -C -CC -dD -dI -dM -dN -Wp,-P -Wp,-C -Wp,-dD -fuse-line-directives -fminimize-whitespace " +
		"-frewrite-includes -fdirectives-only -fkeep-system-includes -save-temps* --save-temps*", skip: everyStep},
	// The map would describe the host C, a file that is gone by the time of the report.
	{spellings: "-fcoverage-mapping -fcoverage-mcdc", skip: afterPreprocessing},

	{spellings: "-D*: -U*: -I*: -isystem*: -isystem-after*: -iquote*: -idirafter*: -iprefix*: -iwithprefix*: " +
		"-iwithprefixbefore*: -iwithsysroot*: -cxx-isystem*: -imultilib: --define-macro: --undefine-macro: " +
		"--include-directory:", skip: afterPreprocessing},
	{spellings: "-include*: -imacros*: --include: --include=* --imacros: --imacros=*", skip: afterPreprocessing, apply: addForcedInclude},
	{spellings: "-include-pch: -ivfsoverlay*: -fmodules", skip: afterPreprocessing, apply: hideIncludes},
	{spellings: "--config: --config=* -working-directory*:", apply: hideIncludes},
	{spellings: "-Xclang: -Xclang=* -Xpreprocessor: -Wp,*", apply: forwardToCompiler},

	{spellings: "-target: --target=* -m16 -m32 -mx32 -m64 -mabi=* -mfloat-abi=* --gcc-toolchain=* --gcc-install-dir=* -B*:", apply: addTargetFlag},
	{spellings: "--sysroot: --sysroot=* -isysroot*:", apply: setSysroot},

	{spellings: "-l*: -Wl,* -Xlinker:", skip: everyStep, apply: addLinkerInput},
	{spellings: "-L*: -T*: -u: -e: -z: -rpath: --library-directory:", skip: everyStep},

	// The other options whose value could be taken for an input.
	{spellings: "-A: -F: -G: -arch: -dumpdir: -framework: -iframework: -meabi: -mllvm: -mthread-model: -resource-dir: " +
		"-ccc-gcc-name: -ccc-install-dir: -fdebug-compilation-dir: -ftrapv-handler: --param: --std: --rtlib: --stdlib: " +
		"-Xanalyzer: -Xassembler: -Xarch_host: -Xarch_device: -Xcuda-ptxas: -Xoffload-linker: -Xopenmp-target:"},
}

// findOption returns the longest spelling that fits the first word, the option's value, and the
// number of words that it takes.
func findOption(words []string) (found spelling, value string, count int) {
	word := words[0]
	found, count = spelling{row: &option{}}, 1
	for _, s := range spellings {
		switch {
		case len(s.name) <= len(found.name) || !strings.HasPrefix(word, s.name):
			continue
		case word == s.name && s.separate:
			value, count = strings.Join(words[1:min(2, len(words))], ""), 2
		case word == s.name || s.joined:
			value, count = word[len(s.name):], 1
		default:
			continue
		}
		found = s
	}
	return found, value, count
}

// dialect is the compiler that an option comes from.
type dialect int

const (
	native dialect = iota
	nvhpc
	gcc
)

type spelling struct {
	name             string
	joined, separate bool
	row              *option
	dialect          dialect
}

var spellings = slices.Concat(listSpellings(options, native), listSpellings(nvhpcOptions, nvhpc), listSpellings(gccOptions, gcc))

func listSpellings(rows []option, from dialect) []spelling {
	var list []spelling
	for i := range rows {
		for name := range strings.FieldsSeq(rows[i].spellings) {
			name, separate := strings.CutSuffix(name, ":")
			name, joined := strings.CutSuffix(name, "*")
			list = append(list, spelling{name, joined, separate, &rows[i], from})
		}
	}
	return list
}

func setDevices(l *Line, use *optionUse) error {
	var devices []device.Kind
	for name := range strings.SplitSeq(use.value, ",") {
		switch kind, isDevice := device.Buildable[name]; {
		case name == "autopar" || name == "noautopar":
			l.NoAutoParallel = name == "noautopar"
		case !isDevice && !slices.Contains(accFeatures, name):
			return fmt.Errorf("cannot build for device '%s' in '%s'; the devices are %s",
				name, use.words[0], strings.Join(slices.Sorted(maps.Keys(device.Buildable)), ", "))
		case isDevice && !slices.Contains(devices, kind):
			devices = append(devices, kind)
		}
	}
	if l.OpenACC = true; len(devices) > 0 {
		l.Devices, l.hasDevices, l.GPUIsOptional = devices, true, false
	}
	return nil
}

func setOpenACC(on bool) func(*Line, *optionUse) error {
	return func(l *Line, _ *optionUse) error { l.OpenACC = on; return nil }
}

func setColor(color Color) func(*Line, *optionUse) error {
	return func(l *Line, _ *optionUse) error { l.Color = color; return nil }
}

func setEmitAfter(l *Line, use *optionUse) error {
	l.EmitAfter, l.EmitMLIR = use.value, strings.HasPrefix(use.words[0], "-emit-mlir")
	return nil
}

func setEmitLLVM(l *Line, _ *optionUse) error    { l.EmitLLVM = true; return nil }
func setLanguage(l *Line, use *optionUse) error  { l.language = use.value; return nil }
func setOutput(l *Line, use *optionUse) error    { l.Output = use.value; return nil }
func setVerbose(l *Line, _ *optionUse) error     { l.Verbose = true; return nil }
func hideIncludes(l *Line, _ *optionUse) error   { l.HiddenIncludes = true; return nil }
func noteSideFiles(l *Line, _ *optionUse) error  { l.WritesSideFiles = true; return nil }
func addLinkerInput(l *Line, _ *optionUse) error { l.hasLinkerInput = true; return nil }

func setRuntimeFolder(l *Line, use *optionUse) error { l.RuntimeFolder = use.value; return nil }

func setWarning(l *Line, use *optionUse) error {
	use.own = l.Warnings.Set(use.words[0])
	return nil
}

func addForcedInclude(l *Line, use *optionUse) error {
	l.ForcedIncludes = append(l.ForcedIncludes, use.value)
	return nil
}

func addTargetFlag(l *Line, use *optionUse) error {
	l.TargetFlags = append(l.TargetFlags, use.words...)
	return nil
}

func setSysroot(l *Line, use *optionUse) error {
	l.Sysroot = use.value
	return addTargetFlag(l, use)
}

// forwardToCompiler looks for a forced include among the words that go to the compiler proper, as
// CMake's precompiled headers do. Neither it nor its file, the next such word, may reach the host C.
func forwardToCompiler(l *Line, use *optionUse) error {
	forces := func(word string) bool {
		return strings.Contains(word, "-include") || strings.Contains(word, "-imacros")
	}
	var previous []string
	if len(l.arguments) > 0 {
		previous = l.arguments[len(l.arguments)-1].words
	}
	if forces(use.value) || len(previous) == 2 && previous[0] == use.words[0] && forces(previous[1]) {
		l.HiddenIncludes, use.skip = true, afterPreprocessing
	}
	return nil
}
