package driver

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/pptext"
)

// launch carries out a command that names a real compiler, unless a file in it needs accgo. Then it
// only makes the command fit for clang.
func (b *build) launch(ctx context.Context) (isDone bool, err error) {
	compiler := &realCompiler{build: b, runner: clang.NewRunner(b.line.Compiler[0], b.tempDir)}
	if b.line.OpenACC {
		compiler.headers, err = b.runtimeHeaders()
		if err != nil {
			return true, err
		}
	}
	if slices.ContainsFunc(b.units, func(u *unit) bool { return compiler.needsAccgo(ctx, u) }) {
		if err := compiler.addWrapperOptions(ctx); err != nil {
			return true, err
		}
		return false, b.adaptToClang(ctx)
	}
	arguments := b.line.Whole(nil)
	if b.line.Links() {
		interposer, err := b.interposerArguments(ctx)
		if err != nil {
			return true, err
		}
		arguments = append(arguments, interposer...)
		// As in runWhole, a target with no runtime still links the programs that need none.
		if archive, err := b.runtimeArchive(ctx); err == nil {
			arguments = append(arguments, linkerInput(archive)...)
		}
	}
	if err := compiler.run(ctx, arguments, os.Stdout, os.Stderr); err != nil {
		return true, err
	}
	return true, b.attachRuntime(ctx)
}

// realCompiler is the compiler that accgo-cc is the launcher of.
type realCompiler struct {
	*build
	runner *clang.Runner
	// headers is the runtime's folder, or empty if OpenACC is off.
	headers string
}

func (c *realCompiler) run(ctx context.Context, arguments []string, stdout, stderr io.Writer) error {
	var definitions []string
	isSource := func(in *cmdline.Input) bool { return in.Language != "" }
	if c.headers != "" && slices.ContainsFunc(c.line.Inputs, isSource) {
		definitions = c.openACCFlags(c.headers)
	}
	return c.runner.Run(ctx, clang.Command{
		Arguments: slices.Concat(c.line.Compiler[1:], definitions, arguments),
		Stdin:     c.standardInput(),
		Stdout:    stdout,
		Stderr:    stderr,
	})
}

// needsAccgo reports whether a file has directives or includes the runtime's headers. The real compiler
// preprocesses it, since clang may not be able to. If that fails, the real compiler gets the file and says why.
func (c *realCompiler) needsAccgo(ctx context.Context, u *unit) bool {
	if u.line.Mode == cmdline.EmitACC || u.isInstrumented() || u.mayExportInlines() {
		return true
	}
	var text bytes.Buffer
	arguments := append(c.line.Flags(cmdline.PreprocessStep), "-E", "-w", "-x", u.input.SourceLanguage(), u.input.Path)
	isRuntimeHeader := func(file string) bool { return filepath.Dir(file) == c.headers }
	if c.run(ctx, arguments, &text, io.Discard) != nil {
		return false
	}
	return slices.ContainsFunc(pptext.Pragmas(text.Bytes()), pptext.Pragma.IsDirective) ||
		slices.ContainsFunc(pptext.Files(text.Bytes()), isRuntimeHeader)
}

// addWrapperOptions gives clang the folders and libraries that mpicc would give its own compiler.
func (c *realCompiler) addWrapperOptions(ctx context.Context) error {
	wrapper := c.line.Compiler[len(c.line.Compiler)-1]
	if !cmdline.IsMPIWrapper(wrapper) {
		return nil
	}
	var command strings.Builder
	show := clang.Command{Arguments: []string{"-show"}, Stdout: &command, Stderr: os.Stderr}
	if err := clang.NewRunner(wrapper, c.tempDir).Run(ctx, show); err != nil {
		return err
	}
	words := cmdline.SplitWords(command.String())
	if first := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") }); first >= 0 {
		c.line.Append(clang.Quietly(words[first:]...)...)
	}
	return nil
}
