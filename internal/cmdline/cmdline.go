// Package cmdline reads the command line of cc, and writes those of the clang runs that carry it out.
package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"accgo/internal/device"
	"accgo/internal/diag"
)

// Mode is how far a command takes its inputs. Of several, the greatest holds.
type Mode int

const (
	Link Mode = iota
	Object
	Assembly
	SyntaxOnly
	EmitACC
	Preprocess
	// Other is a request in which directives play no part, such as -M or -print-search-dirs.
	Other
	EmitRuntime
	Doctor
	Version
	Help
)

// Step is a set of the clang runs that compile a file with directives.
type Step uint8

const (
	// CheckStep diagnoses the source as the user wrote it.
	CheckStep Step = 1 << iota
	// PreprocessStep makes the text that the front end reads.
	PreprocessStep
	// HostStep turns the host C into LLVM IR.
	HostStep
	// BackendStep optimises the whole module and writes the output.
	BackendStep

	everyStep = CheckStep | PreprocessStep | HostStep | BackendStep
)

// Color says when diagnostics are coloured.
type Color int

const (
	ColorAuto Color = iota
	ColorAlways
	ColorNever
)

// RemarkForm says how -Minfo reports the compiler's decisions.
type RemarkForm int

const (
	NoRemarks RemarkForm = iota
	TextRemarks
	JSONRemarks
)

// Line is a parsed command line.
type Line struct {
	// Compiler is the command of the real compiler if accgo-cc is its launcher, and else empty.
	Compiler []string

	// IsCXX says that the command is that of c++, which links the C++ library.
	IsCXX bool
	// IsFortran says that flang takes the place of clang: the command is that of accgo-fc, or has a Fortran source.
	IsFortran bool

	Mode   Mode
	Inputs []*Input
	// Output is the value of -o, or empty.
	Output string

	OpenACC bool
	Devices []device.Kind
	// GPUIsOptional leaves nvidia out of a file that it cannot run, where that would be an error.
	GPUIsOptional bool
	// Capability is the lowest of -gpu=ccNN, or 0.
	Capability int
	// ManagedMemory says that the heap is one that the device can use.
	ManagedMemory bool
	// UnifiedMemory says that the device can use all memory.
	UnifiedMemory bool
	// Sanitize is set by -fsanitize=acc.
	Sanitize bool
	// EmitAfter is the pass that -emit-acc= names.
	EmitAfter string
	EmitMLIR  bool
	EmitPTX   bool
	// RuntimeFolder is the value of --runtime= or --emit-runtime=.
	RuntimeFolder string

	// NVHPC is set if any option is one of NVHPC's, so that the program may count on nvc's leniency.
	NVHPC          bool
	NoAutoParallel bool
	SafePointers   bool
	Remarks        RemarkForm
	// Fast is -fast, which allows vector math that may miss an exact result.
	Fast bool
	// NoImplicitReductions keeps to the standard in a parallel construct.
	NoImplicitReductions bool
	// NoCodeBudget lifts the bound on a file's vector code.
	NoCodeBudget bool

	EmitLLVM bool
	Verbose  bool
	Color    Color
	Warnings diag.Policy
	// Diagnostics holds the warnings about the options themselves.
	Diagnostics diag.List

	// TargetFlags holds the options that the runtime must be built with too.
	TargetFlags []string
	// armCore is the -mcpu= that -tp stands for if the target is AArch64.
	armCore string
	// ForcedIncludes holds the values of -include and -imacros.
	ForcedIncludes []string
	// HiddenIncludes is set by options that may make clang read files that it does not list.
	HiddenIncludes bool
	// WritesSideFiles is set by options that make the back end write more than its output.
	WritesSideFiles bool
	// Sysroot is the value of --sysroot or -isysroot.
	Sysroot string

	arguments      []argument
	language       string // of the last -x
	hasLinkerInput bool
	hasDevices     bool // an option has named them
}

// argument is an option with its value, or an input.
type argument struct {
	words    []string
	skip     Step
	input    *Input
	audience audience
}

// Input is a file named on the command line.
type Input struct {
	// Path is "-" for standard input.
	Path string
	// Language is as -x names it. It is empty for a file that goes straight to the linker.
	Language string

	// needsLanguage says that clang would take it for another language.
	needsLanguage bool
}

var languageOfExtension = map[string]string{
	".c": "c", ".i": "cpp-output", ".h": "c-header",
	".C": "c++", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".c++": "c++", ".cp": "c++", ".CPP": "c++",
	".ii": "c++-cpp-output",
	".m":  "objective-c", ".s": "assembler", ".S": "assembler-with-cpp", ".ll": "ir", ".bc": "ir",
	".H": "c++-header", ".hh": "c++-header", ".hpp": "c++-header", ".hxx": "c++-header",
}

// MayHaveDirectives reports whether the input is in a language whose directives accgo compiles.
func (in *Input) MayHaveDirectives() bool { return in.SourceLanguage() == "c" || in.IsCXX() }

// IsCXX reports whether the input is C++.
func (in *Input) IsCXX() bool { return in.SourceLanguage() == "c++" }

// SourceLanguage is the language that the input was in before any preprocessing.
func (in *Input) SourceLanguage() string {
	if in.Language == "cpp-output" {
		return "c"
	}
	return strings.TrimSuffix(in.Language, "-cpp-output")
}

// IsPreprocessed reports whether the input is the output of -E.
func (in *Input) IsPreprocessed() bool { return strings.HasSuffix(in.Language, "cpp-output") }

// IsHeader reports whether the input is one to precompile.
func (in *Input) IsHeader() bool { return strings.HasSuffix(in.Language, "-header") }

// Stem is the input's name without folder or extension.
func (in *Input) Stem() string {
	return strings.TrimSuffix(filepath.Base(in.Path), filepath.Ext(in.Path))
}

// Prepend adds options for every step, in front so that the user's own override them.
func (l *Line) Prepend(words ...string) {
	l.arguments = slices.Insert(l.arguments, 0, argument{words: words})
}

// Append adds options for every step, which override the user's.
func (l *Line) Append(words ...string) { l.arguments = append(l.arguments, argument{words: words}) }

// Links reports whether clang will run the linker.
func (l *Line) Links() bool {
	isLinked := func(in *Input) bool { return !in.IsHeader() }
	return l.Mode == Link && (l.hasLinkerInput || slices.ContainsFunc(l.Inputs, isLinked))
}

// Has reports whether clang gets any of some options that take no value.
func (l *Line) Has(options ...string) bool {
	isOne := func(a argument) bool {
		return a.input == nil && len(a.words) == 1 && slices.Contains(options, a.words[0])
	}
	return slices.ContainsFunc(l.arguments, isOne)
}

// LinksLibC reports whether clang will run the linker and give it the C library.
func (l *Line) LinksLibC() bool {
	return l.Links() && !l.Has("-r", "-nostdlib", "-nodefaultlibs", "-nolibc")
}

// IsStatic reports whether a link may use no shared library.
func (l *Line) IsStatic() bool { return l.Has("-static", "--static", "-static-pie") }

// OutputOf names the file that an input ends up in. It is "-" for standard output, and empty for none.
func (l *Line) OutputOf(in *Input) string {
	switch {
	case l.Mode == SyntaxOnly || l.Mode >= Other || l.Mode != Link && in.Language == "":
		return ""
	case l.Output != "":
		return l.Output
	case in.IsHeader() && l.Mode < SyntaxOnly:
		return in.Path + ".pch"
	case l.Mode == Link:
		return "a.out"
	case l.Mode == Object && l.EmitLLVM:
		return in.Stem() + ".bc"
	case l.Mode == Object:
		return in.Stem() + ".o"
	case l.Mode == Assembly && l.EmitLLVM:
		return in.Stem() + ".ll"
	case l.Mode == Assembly:
		return in.Stem() + ".s"
	}
	return "-"
}

// Flags returns the options that a step takes, with no inputs.
func (l *Line) Flags(step Step) []string {
	var words []string
	for _, a := range l.arguments {
		if a.skip&step == 0 {
			words = append(words, a.words...)
		}
	}
	return words
}

// Whole returns the command for clang. An input in replacements gives way to the words there.
func (l *Line) Whole(replacements map[*Input][]string) []string {
	var words []string
	for _, a := range l.arguments {
		replacement, replaced := replacements[a.input]
		switch {
		case replaced:
			words = append(words, replacement...)
		case a.input != nil && a.input.needsLanguage:
			words = append(words, "-x", a.input.Language, a.input.Path, "-x", "none")
		case a.input != nil:
			words = append(words, a.input.Path)
		default:
			words = append(words, a.words...)
		}
	}
	return words
}
