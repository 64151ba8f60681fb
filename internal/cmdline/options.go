package cmdline

// option is a row of the table. An option that has no row goes to every run of clang.
type option struct {
	// spellings is a list with spaces between. "-c" is a flag, "-W*" has a value joined to it,
	// "-target:" has one in the next word, and "-I*:" has either.
	spellings string
	mode      Mode
	// skip is the steps that must not get the option.
	skip     Step
	audience audience
	apply    action

	// Clang never sees an option that has one of the fields below, which also make the reference.

	// usage lists the forms to show, if they are not the spellings.
	usage, help string
	// becomes is the options that stand in for this one.
	becomes string
	// loses says what a program misses when the option is ignored.
	loses string
}

// action records an option in the line. It may change the use, and so what clang is given.
type action func(*Line, *optionUse) error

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
			"With `noautopar` in the list, a loop in `parallel` that has no directive runs in order. " +
			"The compiler is then as lenient as under NVHPC's options"},
	{spellings: "-fno-openacc-implicit-reduction", apply: clearImplicitReductions,
		help: "Do not make a reduction of a scalar that a loop in `parallel` only updates"},
	{spellings: "-fno-openacc-code-budget", apply: clearCodeBudget,
		help: "Vectorise every loop that gains, however long the file then takes to compile"},
	{spellings: "--driver-mode=g++", apply: setCXX,
		help: "Link the C++ library. This is the default of `accgo-c++`, and of any other name that ends in `++`"},
	{spellings: fortranMode, help: "Take flang's options, and link its library. This is the default of `accgo-fc`, " +
		"and of any command with a Fortran source"},
	{spellings: "-fopenacc", apply: setOpenACC(true), help: "Compile directives. This is the default"},
	{spellings: "-fno-openacc", apply: setOpenACC(false),
		help: "Ignore directives, and supply neither `_OPENACC` nor `openacc.h`"},
	{spellings: "-fsanitize=acc", apply: setSanitize,
		help: "Build for `sim`, and report stale data, races and missing waits as the program runs. " +
			"It may be in a list with clang's sanitizers"},
	{spellings: "-emit-acc -emit-acc=*", mode: EmitACC, apply: setEmitAfter, usage: "-emit-acc[=PASS]",
		help: "Print the IR after lowering, or after a pass, to `-o` or standard output. " +
			"A wrong name lists the passes"},
	{spellings: "-emit-mlir -emit-mlir=*", mode: EmitACC, apply: setEmitAfter, usage: "-emit-mlir[=PASS]",
		help: "The same, in the form that `mlir-opt --allow-unregistered-dialect` of LLVM 22 reads"},
	{spellings: "-emit-ptx", mode: EmitACC, apply: setEmitPTX,
		help: "Print the PTX of the file's kernels and routines, to `-o` or standard output"},
	{spellings: "--emit-runtime=*", mode: EmitRuntime, apply: setRuntimeFolder, usage: "--emit-runtime=FOLDER",
		help: "Write the runtime's headers and archive, for a build system that keeps its own cache"},
	{spellings: "--runtime=*", apply: setRuntimeFolder, usage: "--runtime=FOLDER",
		help: "Take the runtime from there. Objects then carry no copy of it, and the link needs this option too"},
	{spellings: "--doctor", mode: Doctor,
		help: "Print the clang, libraries, cache and devices in use, and how to get what is missing"},
	{spellings: "--help -help", mode: Help, usage: "--help", help: "Print the list of options"},
	{spellings: "--version", mode: Version,
		help: "Print clang's version, by which build systems know the compiler, and then accgo's"},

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
	{spellings: "-MD -MMD -MP -MG -MV -MF*: -MT*: -MQ*: -MJ*: -Wp,-M* " +
		"--write-dependencies --write-user-dependencies -H --serialize-diagnostics: -serialize-diagnostics:",
		skip: allButCheck, audience: onlyClang},
	// Reports on the output.
	{spellings: "-ftime-trace* -ftime-report* -fsave-optimization-record* -foptimization-record-* -fstack-usage",
		skip: allButBackend, apply: noteSideFiles},
	{spellings: "-gsplit-dwarf*", apply: noteSideFiles},
	// The form of the text that -E prints.
	{spellings: "-P -C -CC -dD -dI -dM -dN -Wp,-P -Wp,-C -Wp,-dD -fuse-line-directives -fminimize-whitespace " +
		"-frewrite-includes -fdirectives-only -fkeep-system-includes -save-temps* --save-temps*", skip: everyStep},
	// The map would describe the host C, a file that is gone by the time of the report.
	{spellings: "-fcoverage-mapping -fcoverage-mcdc", skip: afterPreprocessing},

	{spellings: "-D*: -U*: -I*: -isystem*: -isystem-after*: -iquote*: -idirafter*: -iprefix*: -iwithprefix*: " +
		"-iwithprefixbefore*: -iwithsysroot*: -cxx-isystem*: -imultilib: --define-macro: --undefine-macro: " +
		"--include-directory:", skip: afterPreprocessing},
	{spellings: "-include*: -imacros*: --include: --include=* --imacros: --imacros=*",
		skip: afterPreprocessing, apply: addForcedInclude},
	{spellings: "-include-pch: -ivfsoverlay*: -fmodules", skip: afterPreprocessing, apply: hideIncludes},
	{spellings: "--config: --config=* -working-directory*:", apply: hideIncludes},
	{spellings: "-Xclang: -Xclang=* -Xpreprocessor: -Wp,*", apply: forwardToCompiler},

	{spellings: "-target: --target=* -m16 -m32 -mx32 -m64 -mabi=* -mfloat-abi=* " +
		"--gcc-toolchain=* --gcc-install-dir=* -B*:", apply: addTargetFlag},
	{spellings: "--sysroot: --sysroot=* -isysroot*:", apply: setSysroot},

	{spellings: "-l*: -Wl,* -Xlinker:", skip: everyStep, apply: addLinkerInput},
	{spellings: "-L*: -T*: -u: -e: -z: -rpath: --library-directory:", skip: everyStep},

	// The other options whose value could be taken for an input.
	{spellings: "-A: -F: -G: -arch: -dumpdir: -framework: -iframework: -meabi: -mllvm: -mthread-model: " +
		"-resource-dir: -ccc-gcc-name: -ccc-install-dir: -fdebug-compilation-dir: -ftrapv-handler: " +
		"--param: --std: --rtlib: --stdlib: " +
		"-Xanalyzer: -Xassembler: -Xarch_host: -Xarch_device: -Xcuda-ptxas: -Xoffload-linker: -Xopenmp-target:"},
}
