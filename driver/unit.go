package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/compile"
	"accgo/internal/diag"
	"accgo/internal/hostcheck"
	"accgo/internal/jobs"
	"accgo/internal/pptext"
)

// unit is one C file. Each of its jobs fills in one group of fields.
type unit struct {
	*build
	input  *cmdline.Input
	source []byte
	index  int
	// isSuspect is set if the file's own text looks as if it has directives.
	isSuspect bool

	preprocessed *preprocessed
	// isPlain is set once the file is known to have no directives, and so is left to clang.
	isPlain bool

	expandedPragmas []pptext.Pragma
	macros          map[string]string

	checked checkResult

	translation *compile.Translation
	diagnostics diag.List
	printedIR   []byte

	hostModule []byte
	hostErrors bytes.Buffer
	// embedImages is the options that add OpenMP's device code to the object.
	embedImages []string

	output transcript
}

func newUnit(b *build, input *cmdline.Input, source []byte) *unit {
	isSuspect := b.line.Mode == cmdline.EmitACC || b.isInstrumented() || pptext.MayMakeDirective(source)
	return &unit{build: b, input: input, source: source, index: len(b.units), isSuspect: isSuspect}
}

// isInstrumented reports whether files with no directives go through accgo too.
func (b *build) isInstrumented() bool { return b.line.Sanitize && b.line.Mode <= cmdline.Assembly }

func (u *unit) hasDirectives() bool { return u.preprocessed != nil && !u.isPlain }

type jobAdder func(run func(context.Context) error, needs ...*jobs.Job) *jobs.Job

// addJobs adds the jobs that make the unit's output, and returns the last. The check runs
// beside the translation.
func (u *unit) addJobs(graph *jobs.Graph) *jobs.Job {
	add := func(run func(context.Context) error, needs ...*jobs.Job) *jobs.Job {
		return graph.Add(func(ctx context.Context) error {
			if u.isPlain {
				return nil
			}
			return run(ctx)
		}, needs...)
	}
	preprocess := graph.Add(u.preprocess)
	var expand *jobs.Job
	if u.isSuspect {
		expand = graph.Add(u.expandPragmas)
	} else {
		expand = add(u.expandPragmas, preprocess)
	}
	if u.line.Mode == cmdline.Preprocess {
		return add(u.writePreprocessed, preprocess, expand)
	}
	if u.startsEarly() {
		return u.addEarlyJobs(add, preprocess, expand)
	}
	check := add(u.check, preprocess, expand)
	translate := add(func(ctx context.Context) error { return u.translate(ctx, check) }, preprocess, expand)
	switch u.line.Mode {
	case cmdline.SyntaxOnly:
		return add(func(context.Context) error { return nil }, check, translate)
	case cmdline.EmitACC:
		if u.line.EmitPTX {
			translate = add(u.compileKernels, translate)
		}
		return add(func(context.Context) error { return u.writeOutput(u.printedIR) }, check, translate)
	}
	return add(u.compileModule, add(u.compileDevices, check, add(u.compileHost, translate)), add(u.compileKernels, translate))
}

// runStep runs clang with the user's options for a step, and then the step's own.
func (u *unit) runStep(ctx context.Context, step cmdline.Step, c clang.Command) error {
	c.Arguments = slices.Concat(u.line.Flags(step), []string{"-Qunused-arguments"}, u.hostOnly(c.Arguments))
	if u.line.Verbose {
		fmt.Fprintln(os.Stderr, "", cmdline.JoinWords(slices.Concat([]string{u.clang.Path}, u.commonFlags, c.Arguments)))
	}
	return u.runClang(ctx, c)
}

// tempPath names a temporary file that has the source's stem, from which clang makes some symbols.
func (u *unit) tempPath(extension string) string {
	return filepath.Join(u.tempDir, strconv.Itoa(u.index), u.input.Stem()+extension)
}

// outputPath is where the unit's last job writes.
func (u *unit) outputPath() string {
	if u.line.Mode == cmdline.Link {
		return u.tempPath(".o")
	}
	return u.line.OutputOf(u.input)
}

// compileHost turns the host C into LLVM IR, with no passes run.
func (u *unit) compileHost(ctx context.Context) error {
	return u.runHost(ctx, clang.Command{Stderr: &u.hostErrors}, func(path string) error { return os.WriteFile(path, u.hostSource(), 0o600) })
}

func (u *unit) hostSource() []byte {
	// Clang names the module and its debug information after the first line marker.
	marker := pptext.FirstLineMarker(u.preprocessed.text)
	if original := pptext.FirstLineMarker(u.source); original != nil && u.input.IsPreprocessed() {
		marker = original
	}
	return slices.Concat(marker, u.translation.HostC)
}

func (u *unit) runHost(ctx context.Context, c clang.Command, createSource func(path string) error) error {
	path := u.tempPath(".i")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), createSource(path)); err != nil {
		return err
	}
	var module bytes.Buffer
	arguments := append(u.coverageFlags(), "-w", "-Wno-everything", "-undef", "-S", "-emit-llvm",
		"-Xclang", "-disable-llvm-passes", "-o", "-", "-x", "cpp-output", path)
	if u.line.Sanitize {
		_, hasDebugInfo := u.preprocessed.settings.Joined("-debug-info-kind=")
		arguments = append(arguments, hostcheck.ClangFlags(hasDebugInfo)...)
	}
	c.Arguments, c.Stdout = arguments, &module
	err := u.runStep(ctx, cmdline.HostStep, c)
	u.hostModule = module.Bytes()
	return err
}

// coverageFlags names gcov's files as clang would after the user's output, which the host step lacks.
func (u *unit) coverageFlags() []string {
	var stem string
	switch output := u.line.Output; {
	case output == "" && u.line.Mode == cmdline.Link:
		stem = "a-" + u.input.Stem()
	case output == "":
		stem = u.input.Stem()
	case u.line.Mode == cmdline.Link:
		stem = output + "-" + u.input.Stem()
	default:
		stem = strings.TrimSuffix(output, filepath.Ext(output))
	}
	if absolute, err := filepath.Abs(stem); err == nil {
		stem = absolute
	}
	var flags []string
	for _, file := range [][2]string{{"-coverage-notes-file=", ".gcno"}, {"-coverage-data-file=", ".gcda"}} {
		if _, wanted := u.preprocessed.settings.Joined(file[0]); wanted {
			flags = append(flags, "-Xclang", file[0]+stem+file[1])
		}
	}
	return flags
}

// compileModule joins the regions to the host's IR, and compiles the whole. The module goes in by
// standard input, because a sanitizer writes its name into the object.
func (u *unit) compileModule(ctx context.Context) error {
	module, err := u.wholeModule()
	if err != nil {
		return err
	}
	return u.runBackend(ctx, clang.Command{Stdin: bytes.NewReader(module), Stderr: &u.output.stderr})
}

func (u *unit) wholeModule() ([]byte, error) {
	return guarded(u, func() ([]byte, error) {
		if u.line.Sanitize {
			checked, err := hostcheck.Instrument(u.hostModule, pptext.Files(u.preprocessed.text))
			if err != nil {
				return nil, err
			}
			u.hostModule = checked
		}
		return u.translation.Merge(u.hostModule)
	})
}

func (u *unit) runBackend(ctx context.Context, c clang.Command) error {
	arguments := []string{"-c"}
	switch u.line.Mode {
	case cmdline.Assembly:
		arguments = []string{"-S"}
	case cmdline.Link:
		// The .dwo file would be lost with the temporary object.
		arguments = append(arguments, "-gno-split-dwarf")
	}
	if _, hasLevel := u.preprocessed.settings.Joined("-O"); !hasLevel && u.optimizesRegions() {
		// Host functions carry optnone, so this reaches only the regions.
		arguments = append(arguments, "-O2")
	}
	arguments = append(arguments, u.embedImages...)
	arguments = append(arguments, "-Wno-unknown-warning-option", "-Wno-pass-failed", "-fno-caret-diagnostics", "-o", u.outputPath(), "-x", "ir", "-")
	c.Arguments, c.Stdout = arguments, &u.output.stdout
	return u.runStep(ctx, cmdline.BackendStep, c)
}

// writeOutput writes text that accgo made itself.
func (u *unit) writeOutput(text []byte) error {
	if u.outputPath() == "-" {
		u.output.stdout.Write(text)
		return nil
	}
	return os.WriteFile(u.outputPath(), text, 0o666)
}

// finish shows the unit's messages and output, given the error of its last job.
func (u *unit) finish(err error) error {
	var messages bytes.Buffer
	printer := diag.Printer{Out: &messages, Color: u.color}
	u.printDiagnostics(printer)
	if !u.checked.failed {
		u.hostErrors.WriteTo(&messages)
	}
	// The last step repeats what the check said of the command line.
	for line := range strings.Lines(u.output.stderr.String()) {
		if !strings.HasPrefix(line, "clang") || !strings.Contains(u.checked.stderr, line) {
			io.WriteString(&messages, clang.WithoutModulePosition(line, u.input.Path))
		}
	}
	if err != nil {
		u.removeOutput(u.outputPath())
		err = clang.ExitStatus(report(printer, err))
	}
	u.output.stderr = messages
	return errors.Join(err, u.output.show())
}
