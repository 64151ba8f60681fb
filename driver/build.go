package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/compile"
)

// build is the state of one command.
type build struct {
	line  *cmdline.Line
	color bool
	// units has one entry for each source whose directives matter to the command.
	units []*unit
	// stdin is the input named "-", kept because several runs of clang read it.
	stdin []byte

	tempDir string
	clang   *clang.Runner
	// flang is nil unless the command is for Fortran. It then runs the whole command, in place of clang.
	flang *clang.Runner
	// commonFlags starts every clang command.
	commonFlags []string
}

func newBuild(line *cmdline.Line, color bool) (*build, error) {
	b := &build{line: line, color: color}
	if line.EmitAfter != "" && !slices.Contains(compile.PassNames(), line.EmitAfter) {
		passes := strings.Join(compile.PassNames(), ", ")
		return nil, fmt.Errorf("no pass is named '%s'; the passes are %s", line.EmitAfter, passes)
	}
	for _, in := range line.Inputs {
		source, err := b.readSource(in)
		if err != nil {
			return nil, err
		}
		if directivesMatter(line, in) && !line.IsFortran {
			b.units = append(b.units, newUnit(b, in, source))
		}
	}
	if line.Mode == cmdline.EmitACC && !b.canEmit() {
		return nil, errors.New("-emit-acc and -emit-mlir take only files of C, C++ and Fortran, with OpenACC on")
	}
	return b, nil
}

func (b *build) canEmit() bool {
	isOther := func(in *cmdline.Input) bool { return !in.MayHaveDirectives() && !in.IsFortran() }
	return b.line.OpenACC && len(b.line.Inputs) > 0 && !slices.ContainsFunc(b.line.Inputs, isOther)
}

// directivesMatter reports whether a command has anything to do with the directives of an input.
func directivesMatter(line *cmdline.Line, in *cmdline.Input) bool {
	isAlreadyDone := in.IsPreprocessed() && line.Mode == cmdline.Preprocess
	return in.MayHaveDirectives() && line.OpenACC && line.Mode < cmdline.Other && !isAlreadyDone
}

// readSource returns the text of a source. A pipe can be read only once, so it becomes standard input.
func (b *build) readSource(in *cmdline.Input) (source []byte, err error) {
	if in.Path == "-" {
		b.stdin, err = io.ReadAll(os.Stdin)
		return b.stdin, err
	}
	if !in.MayHaveDirectives() {
		return nil, nil
	}
	// Clang reports a file that cannot be read.
	source, _ = os.ReadFile(in.Path)
	if info, err := os.Stat(in.Path); err == nil && info.Mode().Type() == fs.ModeNamedPipe {
		b.stdin = source
		in.Path = "/dev/stdin"
	}
	return source, nil
}

func (b *build) run(ctx context.Context) error {
	path, err := clang.Find(os.Getenv("ACCGO_CLANG"))
	if err != nil {
		return err
	}
	b.tempDir, err = os.MkdirTemp("", "accgo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.tempDir)
	b.clang = clang.NewRunner(path, b.tempDir)
	switch b.line.Mode {
	case cmdline.EmitRuntime:
		return b.emitRuntime(ctx)
	case cmdline.Doctor:
		return b.doctor(ctx)
	}
	if len(b.line.Compiler) > 0 {
		if isDone, err := b.launch(ctx); isDone || err != nil {
			return err
		}
	}
	if b.line.IsFortran {
		err = b.runFortran(ctx)
	} else if err = b.chooseCommonFlags(); err == nil {
		err = b.compileAndLink(ctx)
	}
	if _, isReported := errors.AsType[clang.ExitStatus](err); err != nil && !isReported {
		// A clang that did not live to report its failure may have left an output half written.
		b.removeOutputs()
		return err
	}
	if b.line.Mode == cmdline.Version {
		printVersion()
	}
	return cmp.Or(b.attachRuntime(ctx), err)
}

func (b *build) chooseCommonFlags() error {
	var flags []string
	if b.line.IsCXX {
		flags = append(flags, "--driver-mode=g++")
	}
	if b.color {
		// Clang's messages often pass through a buffer, where it cannot see the terminal.
		flags = append(flags, "-fcolor-diagnostics")
	}
	if b.line.OpenACC {
		headers, err := b.runtimeHeaders()
		if err != nil {
			return err
		}
		flags = append(flags, b.openACCFlags(headers)...)
		if b.line.ManagedMemory {
			// Clang would warn that it does not redirect a program's own static getline. That has no narrower name.
			flags = append(flags, "-Wno-pragmas", "-Wignored-pragmas")
		}
		// Clang is to warn of the directives that it drops, as in Objective-C. Those of a precompiled
		// header are not lost, since the preprocessor reads its source again.
		if b.line.Mode < cmdline.Other && !slices.ContainsFunc(b.line.Inputs, (*cmdline.Input).IsHeader) {
			flags = append(flags, "-Wsource-uses-openacc")
		}
	}
	b.commonFlags = clang.Quietly(flags...)
	return nil
}

func (b *build) openACCFlags(headers string) []string {
	flags := []string{"-D_OPENACC=" + specificationDate, "-isystem", headers}
	if b.line.ManagedMemory {
		flags = append(flags, "-include", filepath.Join(headers, "accgo_managed.h"))
	}
	return flags
}

// runClang runs clang with the common flags, and with standard input unless the command has its own.
func (b *build) runClang(ctx context.Context, c clang.Command) error {
	c.Arguments = slices.Concat(b.commonFlags, c.Arguments)
	if c.Stdin == nil {
		c.Stdin = b.standardInput()
	}
	return cmp.Or(b.flang, b.clang).Run(ctx, c)
}

func (b *build) standardInput() io.Reader {
	if b.stdin != nil {
		return bytes.NewReader(b.stdin)
	}
	return os.Stdin
}

// transcript holds what a run prints until its turn comes to be shown.
type transcript struct {
	stdout, stderr bytes.Buffer
}

func (t *transcript) show() error {
	t.stderr.WriteTo(os.Stderr)
	_, err := t.stdout.WriteTo(os.Stdout)
	return err
}
