package cmdline

import (
	"path/filepath"
	"slices"
	"strings"
)

// audience is the compilers that an option is for, in a command that has both Fortran and C.
type audience uint8

const (
	bothCompilers audience = iota
	onlyFlang
	onlyClang
)

const fortranMode = "--driver-mode=flang"

// fortranOptions holds the options of nvfortran and gfortran. They count only in a command for Fortran, and there
// come before the other tables.
var fortranOptions = []option{
	{spellings: "-r8 -Mr8", becomes: "-fdefault-real-8 -fdefault-double-8"},
	{spellings: "-i8", becomes: "-fdefault-integer-8"},
	{spellings: "-module:", apply: setModuleFolder, usage: "-module FOLDER", help: "The same as `-J`"},
	{spellings: "-Mpreprocess", becomes: "-cpp"},
	{spellings: "-Mfree -Mfreeform", becomes: "-ffree-form"},
	{spellings: "-Mfixed -Mnofree -Mnofreeform", becomes: "-ffixed-form"},
	{spellings: "-Mextend", becomes: "-ffixed-line-length=132"},
	{spellings: "-Mnobackslash", becomes: "-fbackslash"},
	{spellings: "-Mdclchk", becomes: "-fimplicit-none"},
	{spellings: "-Msave", becomes: "-fno-automatic"},
	{spellings: "-Mstack_arrays", becomes: "-fstack-arrays"},
	{spellings: "-Mallocatable=95", becomes: "-fno-realloc-lhs"},
	{spellings: "-byteswapio -Mbyteswapio", becomes: "-fconvert=swap"},
	{spellings: "-Mbounds -Mchkptr -Mchkstk -fbounds-check -fcheck=*", loses: "flang has no checks at run time"},
	{spellings: "-Og", becomes: "-O1"},
	{spellings: "-ggdb -ggdb1 -ggdb2 -ggdb3", becomes: "-g"},
	{spellings: "-pg", loses: "flang makes no profile for gprof"},
	{spellings: "-MD -MMD -MP -MF*: -MT*: -MQ*:", loses: "flang writes no dependencies"},
	{spellings: "-ffpe-trap=*", loses: "floating-point exceptions do not trap"},
	{spellings: "-finit-local-zero -finit-real=* -finit-integer=* -finit-logical=* -finit-character=* -finit-derived",
		loses: "local variables are not initialised"},
	{spellings: "-fsecond-underscore -Msecond_underscore -ff2c", loses: "external names get one underscore"},
	{spellings: "-r4 -i4 -Mnor8 -Mi4 -Mbackslash -Mallocatable=03 -Mrecursive -Mnosave -Mstandard -Mnomain " +
		"-Mnostack_arrays " +
		"-Mnobounds -ffree-line-length-* -frecursive -fbacktrace -fno-backtrace -fallow-argument-mismatch " +
		"-fallow-invalid-boz -fno-range-check -fcray-pointer -fdollar-ok -fno-second-underscore -fmax-errors=* " +
		"-fmax-stack-var-size=* -ffrontend-optimize -fno-frontend-optimize -fno-protect-parens -fno-strict-aliasing " +
		"-std=f95 -std=f2003 -std=f2008 -std=f2023 -std=gnu -std=legacy -pipe", help: "No effect"},

	// Flang's own.
	{spellings: "-J*: -module-dir: -fintrinsic-modules-path: -Xflang: -mmlir: -cpp -nocpp -ffree-form -ffixed-form " +
		"-ffixed-line-length* -fdefault-* -fimplicit-none* -fbackslash -fno-backslash -fno-automatic -fconvert=* " +
		"-fstack-arrays -fno-stack-arrays -frealloc-lhs -fno-realloc-lhs -funderscoring -fno-underscoring -std=f2018 " +
		"-frepack-arrays* -fd-lines-as-* -flarge-sizes -fhermetic-module-files -flogical-abbreviations",
		audience: onlyFlang},
	{spellings: "-W*", apply: setWarningForFortran},
}

func setModuleFolder(l *Line, use *optionUse) error {
	l.arguments = append(l.arguments, argument{words: []string{"-module-dir", use.value}, audience: onlyFlang})
	return nil
}

// setWarningForFortran keeps gcc's warnings from flang, which refuses those that it does not know.
func setWarningForFortran(l *Line, use *optionUse) error {
	if use.words[0] != "-Werror" {
		use.audience = onlyClang
	}
	return setWarning(l, use)
}

// fortranExtensions says whether each is that of a file for the preprocessor.
var fortranExtensions = map[string]bool{
	".f": false, ".for": false, ".ftn": false, ".f77": false, ".f90": false, ".f95": false, ".f03": false,
	".f08": false, ".F": true, ".FOR": true, ".FTN": true, ".fpp": true, ".FPP": true, ".F77": true,
	".F90": true, ".F95": true, ".F03": true, ".F08": true,
}

// fortranLanguage returns the name that -x has for a file, or nothing if its extension is not Fortran's.
func fortranLanguage(path string) string {
	isPreprocessed, isFortran := fortranExtensions[filepath.Ext(path)]
	switch {
	case isPreprocessed:
		return "f95-cpp-input"
	case isFortran:
		return "f95"
	}
	return ""
}

// IsFortran reports whether the input is Fortran.
func (in *Input) IsFortran() bool { return strings.HasPrefix(in.Language, "f95") }

// IsNamedFortran reports whether the extension is what makes the input Fortran. It then also gives the source form.
func (in *Input) IsNamedFortran() bool {
	return in.IsFortran() && in.Language == fortranLanguage(in.Path) && !in.HasOldFortranName()
}

// HasOldFortranName reports whether the extension is one for fixed form that flang's driver does not know.
func (in *Input) HasOldFortranName() bool {
	return slices.Contains([]string{".ftn", ".f77"}, strings.ToLower(filepath.Ext(in.Path)))
}

// mentionsFortran reports whether a command is that of a Fortran compiler, or has a Fortran source.
func mentionsFortran(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		isSource := !strings.HasPrefix(word, "-") && fortranLanguage(word) != ""
		return isSource || word == fortranMode || strings.HasPrefix(strings.TrimPrefix(word, "-x"), "f95")
	})
}

func isFortranCompiler(program string) bool {
	name := strings.TrimRight(filepath.Base(program), "-.0123456789")
	return strings.HasSuffix(name, "-fc") || strings.HasSuffix(name, "fortran") || name == "pgf"
}

// For returns the part of a command for Fortran that flang takes, or else the part that clang does.
func (l *Line) For(isFlang bool) *Line {
	part, other := *l, onlyFlang
	if isFlang {
		other = onlyClang
	}
	part.arguments = slices.DeleteFunc(slices.Clone(l.arguments), func(a argument) bool { return a.audience == other })
	return &part
}

// Compiling returns the command that makes an object of one input of C or C++.
func (l *Line) Compiling(in *Input, object string) *Line {
	part := l.For(false)
	isOfOthers := func(a argument) bool {
		isOutput := a.input == nil && strings.HasPrefix(a.words[0], "-o")
		return a.input != nil && a.input != in || isOutput || a.skip == everyStep && a.input == nil && l.Mode == Link
	}
	part.arguments = slices.DeleteFunc(part.arguments, isOfOthers)
	part.IsFortran, part.Inputs, part.Output, part.hasLinkerInput = false, []*Input{in}, object, false
	if l.Mode == Link {
		part.Mode = Object
		part.arguments = append(part.arguments, argument{words: []string{"-c"}, skip: everyStep})
	}
	if object != "" {
		part.arguments = append(part.arguments, argument{words: []string{"-o", object}, skip: allButCheck})
	}
	part.Append("-Qunused-arguments")
	return part
}
