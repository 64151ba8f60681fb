package cmdline

import (
	"slices"
	"strings"

	"accgo/internal/device"
)

// These are the actions that the table of options names.

func setDevices(l *Line, use *optionUse) error {
	var devices []device.Kind
	for _, name := range l.readList(use, use.value, accWords) {
		switch kind, isDevice := device.Buildable[name]; {
		case name == "autopar" || name == "noautopar":
			l.NoAutoParallel = name == "noautopar"
		case isDevice && !slices.Contains(devices, kind):
			devices = append(devices, kind)
		}
	}
	l.OpenACC = true
	l.NVHPC = true
	if len(devices) > 0 {
		l.Devices = devices
		l.hasDevices = true
		l.GPUIsOptional = false
	}
	return nil
}

func setOpenACC(on bool) action {
	return func(l *Line, _ *optionUse) error { l.OpenACC = on; return nil }
}

func setColor(color Color) action {
	return func(l *Line, _ *optionUse) error { l.Color = color; return nil }
}

func setEmitAfter(l *Line, use *optionUse) error {
	l.EmitAfter = use.value
	l.EmitMLIR = strings.HasPrefix(use.words[0], "-emit-mlir")
	return nil
}

func setCXX(l *Line, _ *optionUse) error         { l.IsCXX = true; return nil }
func setEmitLLVM(l *Line, _ *optionUse) error    { l.EmitLLVM = true; return nil }
func setLanguage(l *Line, use *optionUse) error  { l.language = use.value; return nil }
func setOutput(l *Line, use *optionUse) error    { l.Output = use.value; return nil }
func setVerbose(l *Line, _ *optionUse) error     { l.Verbose = true; return nil }
func hideIncludes(l *Line, _ *optionUse) error   { l.HiddenIncludes = true; return nil }
func noteSideFiles(l *Line, _ *optionUse) error  { l.WritesSideFiles = true; return nil }
func addLinkerInput(l *Line, _ *optionUse) error { l.hasLinkerInput = true; return nil }

func setSanitize(l *Line, _ *optionUse) error     { l.Sanitize = true; return nil }
func setEmitPTX(l *Line, _ *optionUse) error      { l.EmitPTX = true; return nil }
func clearCodeBudget(l *Line, _ *optionUse) error { l.NoCodeBudget = true; return nil }

func clearImplicitReductions(l *Line, _ *optionUse) error { l.NoImplicitReductions = true; return nil }
func setRuntimeFolder(l *Line, use *optionUse) error      { l.RuntimeFolder = use.value; return nil }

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
	isFileOfPrevious := len(previous) == 2 && previous[0] == use.words[0] && forces(previous[1])
	if forces(use.value) || isFileOfPrevious {
		l.HiddenIncludes = true
		use.skip = afterPreprocessing
	}
	return nil
}
