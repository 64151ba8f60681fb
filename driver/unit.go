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
	"accgo/internal/jobs"
	"accgo/internal/pptext"
)

// unit is one file of C or C++. Each of its jobs fills in one group of fields.
type unit struct {
	*build
	input  *cmdline.Input
	source []byte
	index  int
	// isSuspect is set if the file's own text looks as if it needs accgo.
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
	u := &unit{build: b, input: input, source: source, index: len(b.units)}
	u.isSuspect = b.line.Mode == cmdline.EmitACC || b.isInstrumented() || pptext.MayMakeDirective(source) ||
		u.leniencyNeedsAccgo()
	return u
}

// isInstrumented reports whether files with no directives go through accgo too.
func (b *build) isInstrumented() bool { return b.line.Sanitize && b.line.Mode <= cmdline.Assembly }

// isLenientC reports whether the unit is C that is made into code with nvc's leniency.
func (u *unit) isLenientC() bool {
	return u.line.NVHPC && u.line.Mode <= cmdline.Assembly && !u.input.IsCXX()
}

// leniencyNeedsAccgo reports whether such a unit may have C that clang alone would get wrong.
func (u *unit) leniencyNeedsAccgo() bool {
	return u.mayExportInlines() || u.isLenientC() && pptext.HasAlias(u.source)
}

func (u *unit) hasDirectives() bool { return u.preprocessed != nil && !u.isPlain }

// jobAdder is Graph.Add for a job that does nothing if the unit turns out to have no directives.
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
	host := add(u.compileHost, translate)
	devices := add(u.compileDevices, check, host)
	kernels := add(u.compileKernels, translate)
	return add(u.compileModule, devices, kernels)
}

// runStep runs clang with the user's options for a step, and then the step's own.
func (u *unit) runStep(ctx context.Context, step cmdline.Step, c clang.Command) error {
	c.Arguments = slices.Concat(u.line.Flags(step), []string{"-Qunused-arguments"}, u.hostOnly(c.Arguments))
	if u.line.Verbose {
		command := slices.Concat([]string{u.clang.Path}, u.commonFlags, c.Arguments)
		fmt.Fprintln(os.Stderr, "", cmdline.JoinWords(command))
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
