package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/compile"
	"accgo/internal/fortran"
	"accgo/internal/fortran/fir"
	"accgo/internal/hostcheck"
	"accgo/internal/pptext"
)

// fortranUnit is one file of Fortran. It shares with C the steps from the passes on.
type fortranUnit struct {
	*unit
	// proper is the options of flang's compiler proper, without its action, its input and its output.
	proper []string
	// language is the value of -x that it has for the source.
	language string
}

func (b *build) newFortranUnit(in *cmdline.Input, index int) *fortranUnit {
	u := &unit{build: b, input: in, index: index, source: b.stdin}
	if in.Path != "-" {
		// Flang reports a file that cannot be read.
		u.source, _ = os.ReadFile(in.Path)
	}
	return &fortranUnit{unit: u}
}

// mayNeedAccgo matches what could bring a directive into a file. An allocation may be of a module's variable that is in
// a declare directive.
var mayNeedAccgo = regexp.MustCompile(`(?i)[$@]acc|include|allocate|acc_attach|acc_detach`)

func (u *fortranUnit) compileFortran(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(u.tempPath("")), 0o700); err != nil {
		return err
	}
	isWanted := u.line.Mode == cmdline.EmitACC || u.isInstrumented()
	hasMacros := slices.ContainsFunc(u.line.Flags(cmdline.PreprocessStep), mayNeedAccgo.MatchString)
	if !isWanted && !mayNeedAccgo.Match(u.source) && !hasMacros {
		return u.compilePlain(ctx)
	}
	if err := u.findProperOptions(ctx); err != nil {
		return err
	}
	hlfir, err := u.lower(ctx, "-emit-hlfir", u.input.Path, "-x", u.language)
	if err != nil {
		return err
	}
	if !isWanted && !fortran.HasDirectives(hlfir) && !bytes.Contains(bytes.ToLower(u.source), []byte("@acc")) {
		// Its warnings would come twice.
		u.hostErrors.Reset()
		return u.compilePlain(ctx)
	}
	return u.compileDirectives(ctx, hlfir)
}

func (u *fortranUnit) sourceArguments() []string {
	if u.input.IsNamedFortran() {
		return []string{u.input.Path}
	}
	arguments := []string{"-x", u.input.Language, u.input.Path}
	if u.input.HasOldFortranName() && !slices.Contains(u.sourceFlags(), "-ffree-form") {
		return append(arguments, "-ffixed-form")
	}
	return arguments
}

// outputArguments says what the last run of flang is to make.
func (u *fortranUnit) outputArguments() []string {
	switch u.line.Mode {
	case cmdline.SyntaxOnly:
		return []string{"-fsyntax-only"}
	case cmdline.Assembly:
		return []string{"-S", "-o", u.outputPath()}
	}
	return []string{"-c", "-o", u.outputPath()}
}

// sourceFlags returns the user's options that are for a source.
func (u *fortranUnit) sourceFlags() []string {
	flags := u.line.Flags(cmdline.PreprocessStep)
	if u.line.EmitLLVM {
		flags = append(flags, "-emit-llvm")
	}
	return flags
}

func (u *fortranUnit) compilePlain(ctx context.Context) error {
	arguments := slices.Concat(u.sourceFlags(), u.commonFlags, u.outputArguments(), u.sourceArguments())
	return u.runFlang(ctx, arguments, &u.output.stdout, &u.hostErrors)
}

// loweringError matches an error that flang finds after it has checked the source. It may go on without what it has
// refused, such as a section with a stride in a clause, and end with success.
var loweringError = regexp.MustCompile(`(?m)^error: loc\("([^"]*)":(\d+:\d+)\): `)

// runFlang tells a crash from an error in the source.
func (u *fortranUnit) runFlang(ctx context.Context, arguments []string, stdout, stderr io.Writer) error {
	if u.line.Verbose {
		fmt.Fprintln(os.Stderr, "", cmdline.JoinWords(append([]string{u.flang.Path}, arguments...)))
	}
	var printed strings.Builder
	command := clang.Command{Arguments: arguments, Stdin: u.standardInput(), Stdout: stdout, Stderr: &printed}
	err := u.flang.Run(ctx, command)
	messages, _, hasCrashed := strings.Cut(printed.String(), "PLEASE submit a bug report")
	messages, isGivenUp := strings.CutSuffix(messages, "LLVM ERROR: aborting\n")
	if loweringError.MatchString(messages) {
		messages = loweringError.ReplaceAllString(messages, "$1:$2: error: ")
		err = cmp.Or(err, fmt.Errorf("flang %d cannot translate a part of '%s'", fir.Version, u.input.Path))
	}
	io.WriteString(stderr, messages)
	if hasCrashed || isGivenUp {
		return fmt.Errorf("flang %d has failed on '%s'; this is a fault or a limit of flang's, and not of accgo's",
			fir.Version, u.input.Path)
	}
	return err
}

// findProperOptions asks flang's driver, since only the compiler proper reads FIR.
func (u *fortranUnit) findProperOptions(ctx context.Context) error {
	var printed strings.Builder
	arguments := slices.Concat(u.sourceFlags(), u.commonFlags, []string{"-###", "-c", "-o", "-"}, u.sourceArguments())
	err := u.flang.Run(ctx, clang.Command{Arguments: arguments, Stderr: &printed})
	settings := clang.ReadFlangSettings(printed.String())
	output := slices.Index(settings, "-o")
	if err != nil || output < 0 {
		// Without -### it says why, and no more.
		return cmp.Or(u.compilePlain(ctx), errors.New("flang's driver does not show how it compiles a source"))
	}
	u.language = settings.Separate("-x")
	u.proper = slices.DeleteFunc(settings[:output], func(word string) bool { return strings.HasPrefix(word, "-emit-") })
	return nil
}

// lower runs the compiler proper. It is at -O2 whatever the user asks, since flang otherwise leaves each array
// statement to its library.
func (u *fortranUnit) lower(ctx context.Context, action, input string, options ...string) ([]byte, error) {
	var output bytes.Buffer
	arguments := slices.Concat([]string{"-fc1"}, u.proper, []string{"-fopenacc", "-O2", action}, fir.LoweringFlags,
		fir.TextFlags, options, []string{"-o", "-", input})
	err := u.runFlang(ctx, arguments, &output, &u.hostErrors)
	return output.Bytes(), err
}

func (u *fortranUnit) writeTemporary(extension string, text []byte) (string, error) {
	return u.tempPath(extension), os.WriteFile(u.tempPath(extension), text, 0o600)
}

func (u *fortranUnit) compileDirectives(ctx context.Context, hlfir []byte) error {
	described := make(chan error, 1)
	go func() { described <- u.describeTarget(ctx) }()
	text, err := u.lowerToFIR(ctx, hlfir)
	if err := cmp.Or(err, <-described); err != nil {
		return err
	}
	options := u.options(ctx)
	options.Fortran, options.ModuleFolders = u.input.Path, u.moduleFolders()
	result, err := guarded(u.unit, func() (result translated, err error) {
		if u.line.Mode == cmdline.EmitACC && !u.line.EmitPTX {
			result.printedIR, result.diagnostics = compile.PrintIR(text, options, u.line.EmitAfter)
		} else {
			result.translation, result.diagnostics = compile.Translate(text, options)
		}
		return result, nil
	})
	if err := cmp.Or(err, u.accept(result)); err != nil || u.line.Mode == cmdline.SyntaxOnly {
		return err
	}
	if u.translation != nil {
		err = u.compileKernels(ctx)
	}
	if err != nil || u.line.Mode == cmdline.EmitACC {
		return cmp.Or(err, u.writeOutput(u.printedIR))
	}
	return u.compileWithHost(ctx)
}

func (u *fortranUnit) moduleFolders() []string {
	folders := []string{"."}
	for _, option := range []string{"-I", "-module-dir"} {
		for i := 1; i < len(u.proper); i++ {
			if u.proper[i-1] == option {
				folders = append(folders, u.proper[i])
			}
		}
	}
	return folders
}

func (u *fortranUnit) lowerToFIR(ctx context.Context, hlfir []byte) ([]byte, error) {
	prepared, err := guarded(u.unit, func() ([]byte, error) { return fortran.Prepare(hlfir) })
	if err != nil {
		return nil, err
	}
	path, err := u.writeTemporary(".mlir", prepared)
	if err != nil {
		return nil, err
	}
	return u.lower(ctx, "-emit-fir", path)
}

// optionsOfTarget start those that flang and clang share, and that matter to regions.
var optionsOfTarget = []string{
	"-O", "-g", "-march", "-mcpu", "-mtune", "-mprefer-vector-width", "-ffast-math", "-ffp-contract", "-fveclib",
	"-ffile-prefix-map",
}

// describeTarget has clang say what the options mean, and which vectors the target has.
func (u *fortranUnit) describeTarget(ctx context.Context) error {
	isForOthers := func(word string) bool { return !startsWithAny(word, optionsOfTarget) }
	arguments := slices.Concat(slices.DeleteFunc(u.sourceFlags(), isForOthers), u.line.TargetFlags,
		[]string{"-w", "-v", "-E", "-dM", "-x", "c", "-"})
	var output transcript
	command := clang.Command{Arguments: arguments, Stdout: &output.stdout, Stderr: &output.stderr}
	// The header gives the version of the C library.
	command.Stdin = strings.NewReader("#include <limits.h>\n")
	if err := u.clang.Run(ctx, command); err != nil {
		return fmt.Errorf("clang cannot describe the target: %v\n%s", err, &output.stderr)
	}
	u.preprocessed, u.macros = &preprocessed{}, pptext.ReservedMacros(output.stdout.Bytes())
	u.preprocessed.settings, u.preprocessed.err = clang.ReadSettings(output.stderr.String())
	return u.preprocessed.err
}

// compileWithHost joins the regions to what flang makes of the rest, and has flang compile the whole.
func (u *fortranUnit) compileWithHost(ctx context.Context) error {
	path, err := u.writeTemporary(".fir", u.translation.HostFIR)
	if err != nil {
		return err
	}
	host, err := u.emitLLVM(ctx, path, slices.Concat(u.proper, fir.LoweringFlags, u.checkerFlags()))
	if err == nil {
		host, err = u.addTypes(ctx, host)
	}
	if err != nil {
		return err
	}
	module, err := guarded(u.unit, func() ([]byte, error) { return u.joinRegions(host) })
	if err != nil {
		return err
	}
	if path, err = u.writeTemporary(".ll", module); err != nil {
		return err
	}
	arguments := slices.Concat(u.line.Flags(cmdline.BackendStep), []string{"-Qunused-arguments"}, u.outputArguments())
	if _, hasLevel := u.preprocessed.settings.Joined("-O"); !hasLevel && u.optimizesRegions() {
		arguments = append(arguments, "-O2")
	}
	return u.runFlang(ctx, append(arguments, path), &u.output.stdout, &u.hostErrors)
}

// emitLLVM returns LLVM IR on which no pass has run.
func (u *fortranUnit) emitLLVM(ctx context.Context, path string, options []string) ([]byte, error) {
	var output bytes.Buffer
	// Link-time optimisation is for the last run, and would add a summary here.
	options = slices.DeleteFunc(options, func(word string) bool { return strings.HasPrefix(word, "-flto") })
	arguments := slices.Concat([]string{"-fc1"}, options, fir.NoPassesFlags)
	err := u.runFlang(ctx, append(arguments, "-emit-llvm", "-o", "-", path), &output, &u.hostErrors)
	return output.Bytes(), err
}

// addTypes defines the descriptions of other files' derived types.
func (u *fortranUnit) addTypes(ctx context.Context, host []byte) ([]byte, error) {
	source := fortran.SourceOfTypes(host, u.moduleFolders())
	if source == nil {
		return host, nil
	}
	path, err := u.writeTemporary(".types.f90", source)
	if err != nil {
		return nil, err
	}
	// The files of its submodules must not go among the user's.
	options := slices.Clone(u.proper)
	for i, word := range options {
		if word == "-module-dir" {
			options[i] = "-I"
		}
	}
	types, err := u.emitLLVM(ctx, path, append(options, "-module-dir", filepath.Dir(path), "-ffree-form", "-w"))
	if err != nil {
		return nil, err
	}
	return guarded(u.unit, func() ([]byte, error) { return fortran.WithTypes(host, types), nil })
}

// checkerFlags keep the lines that the checker's reports need.
func (u *fortranUnit) checkerFlags() []string {
	if _, hasLines := clang.Settings(u.proper).Joined("-debug-info-kind="); hasLines || !u.line.Sanitize {
		return nil
	}
	return []string{"-debug-info-kind=line-tables-only"}
}

func (u *fortranUnit) joinRegions(host []byte) (module []byte, err error) {
	host = fortran.WithSourceName(host, u.input.Path)
	if u.line.Sanitize {
		if host, err = hostcheck.Instrument(host, []string{u.input.Path}); err != nil {
			return nil, err
		}
	}
	if host, err = u.translation.CompleteHost(host); err != nil {
		return nil, err
	}
	return u.translation.Merge(host)
}
