package cmdline

import (
	"fmt"
	"io"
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
	// usage and help are set for accgo's own options, which clang never sees.
	usage, help string
}

// optionUse is an option as it stands on a command line.
type optionUse struct {
	argument
	value string
	// own keeps the option from clang.
	own bool
}

const (
	afterPreprocessing = HostStep | BackendStep
	allButCheck        = everyStep &^ CheckStep
	allButBackend      = everyStep &^ BackendStep
)

var options = []option{
	{spellings: "-acc=*", apply: setDevices, usage: "-acc=LIST",
		help: "Build for these devices, best first: multicore (the default), host, sim"},
	{spellings: "-acc -fopenacc", apply: setOpenACC(true), usage: "-acc, -fopenacc",
		help: "Compile OpenACC directives (the default)"},
	{spellings: "-fno-openacc", apply: setOpenACC(false), usage: "-fno-openacc",
		help: "Ignore directives, and leave _OPENACC undefined"},
	{spellings: "-emit-acc -emit-acc=*", mode: EmitACC, apply: setEmitAfter, usage: "-emit-acc[=PASS]",
		help: "Print the IR after lowering, or after a pass"},
	{spellings: "--help -help", mode: Help, usage: "--help", help: "Print this text"},

	{spellings: "--version", mode: Version},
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

	{spellings: "-w -W*", apply: setWarning},
	{spellings: "-fcolor-diagnostics -fdiagnostics-color -fdiagnostics-color=always", apply: setColor(ColorAlways)},
	{spellings: "-fno-color-diagnostics -fno-diagnostics-color -fdiagnostics-color=never", apply: setColor(ColorNever)},
	{spellings: "-fdiagnostics-color=auto", apply: setColor(ColorAuto)},
	{spellings: "-v --verbose", skip: everyStep, apply: setVerbose},

	// Reports on the source, to be made once.
	{spellings: "-MD -MMD -MP -MG -MV -MF*: -MT*: -MQ*: -MJ*: -Wp,-M* --write-dependencies --write-user-dependencies " +
		"-H --serialize-diagnostics: -serialize-diagnostics:", skip: allButCheck},
	// Reports on the output.
	{spellings: "-ftime-trace* -ftime-report* -fsave-optimization-record* -foptimization-record-* -fstack-usage", skip: allButBackend},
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

// findOption returns the row with the longest spelling that fits the first word, the option's value,
// and the number of words that it takes.
func findOption(words []string) (row option, value string, count int) {
	word, longest := words[0], 0
	count = 1
	for _, s := range spellings {
		switch {
		case len(s.name) <= longest || !strings.HasPrefix(word, s.name):
			continue
		case word == s.name && s.separate:
			value, count = strings.Join(words[1:min(2, len(words))], ""), 2
		case word == s.name || s.joined:
			value, count = word[len(s.name):], 1
		default:
			continue
		}
		row, longest = *s.row, len(s.name)
	}
	return row, value, count
}

type spelling struct {
	name             string
	joined, separate bool
	row              *option
}

var spellings = listSpellings()

func listSpellings() []spelling {
	var list []spelling
	for i := range options {
		for name := range strings.FieldsSeq(options[i].spellings) {
			name, separate := strings.CutSuffix(name, ":")
			name, joined := strings.CutSuffix(name, "*")
			list = append(list, spelling{name, joined, separate, &options[i]})
		}
	}
	return list
}

// PrintHelp describes accgo's own options.
func PrintHelp(out io.Writer) {
	fmt.Fprint(out, "OVERVIEW: accgo-cc, a C compiler that runs OpenACC\n\nUSAGE: accgo-cc [options] file...\n\nOPTIONS:\n")
	for _, row := range options {
		if row.help != "" {
			fmt.Fprintf(out, "  %-20s%s\n", row.usage, row.help)
		}
	}
	fmt.Fprint(out, `  --version           Print the versions of clang and accgo-cc
  -Wno-acc-NAME       Turn off a warning about directives

Every other option is clang's. See 'clang --help'.

ENVIRONMENT:
  ACCGO_CLANG         The clang to run, version 19 or later
  ACCGO_FLAGS         Options to add after those of the command line
  ACCGO_CACHE         The folder that keeps the built runtime
`)
}

func setDevices(l *Line, use *optionUse) error {
	l.OpenACC, l.Devices = true, nil
	for name := range strings.SplitSeq(use.value, ",") {
		kind, known := device.Buildable[name]
		if !known {
			return fmt.Errorf("cannot build for device '%s' in '%s'; the devices are %s",
				name, use.words[0], strings.Join(slices.Sorted(maps.Keys(device.Buildable)), ", "))
		}
		if !slices.Contains(l.Devices, kind) {
			l.Devices = append(l.Devices, kind)
		}
	}
	return nil
}

func setOpenACC(on bool) func(*Line, *optionUse) error {
	return func(l *Line, _ *optionUse) error { l.OpenACC = on; return nil }
}

func setColor(color Color) func(*Line, *optionUse) error {
	return func(l *Line, _ *optionUse) error { l.Color = color; return nil }
}

func setEmitAfter(l *Line, use *optionUse) error { l.EmitAfter = use.value; return nil }
func setEmitLLVM(l *Line, _ *optionUse) error    { l.EmitLLVM = true; return nil }
func setLanguage(l *Line, use *optionUse) error  { l.language = use.value; return nil }
func setOutput(l *Line, use *optionUse) error    { l.Output = use.value; return nil }
func setVerbose(l *Line, _ *optionUse) error     { l.Verbose = true; return nil }
func hideIncludes(l *Line, _ *optionUse) error   { l.HiddenIncludes = true; return nil }
func addLinkerInput(l *Line, _ *optionUse) error { l.hasLinkerInput = true; return nil }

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
