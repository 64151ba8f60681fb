package driver

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/diag"
	"accgo/internal/pptext"
)

// launch carries out a command that names a real compiler, unless a file in it needs accgo. Then it
// only makes the command fit for clang.
func (b *build) launch(ctx context.Context) (isDone bool, err error) {
	compiler := &realCompiler{build: b, runner: clang.NewRunner(b.line.Compiler[0], b.tempDir)}
	if b.line.OpenACC {
		if compiler.headers, err = b.runtimeHeaders(); err != nil {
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
	if c.headers != "" && slices.ContainsFunc(c.line.Inputs, func(in *cmdline.Input) bool { return in.Language != "" }) {
		definitions = c.openACCFlags(c.headers)
	}
	return c.runner.Run(ctx, clang.Command{
		Arguments: slices.Concat(c.line.Compiler[1:], definitions, arguments),
		Stdin:     c.standardInput(),
		Stdout:    stdout,
		Stderr:    stderr,
	})
}

// needsAccgo asks the real compiler, since clang may not even be able to read a file that is written
// for it. It also reports any error, when it gets the file.
func (c *realCompiler) needsAccgo(ctx context.Context, u *unit) bool {
	if u.line.Mode == cmdline.EmitACC || u.isInstrumented() {
		return true
	}
	var text bytes.Buffer
	arguments := append(c.line.Flags(cmdline.PreprocessStep), "-E", "-w", "-x", "c", u.input.Path)
	isRuntimeHeader := func(file string) bool { return filepath.Dir(file) == c.headers }
	return c.run(ctx, arguments, &text, io.Discard) == nil &&
		(slices.ContainsFunc(pptext.Pragmas(text.Bytes()), pptext.Pragma.IsDirective) ||
			slices.ContainsFunc(pptext.Files(text.Bytes()), isRuntimeHeader))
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

// unlinkableOptions start the options with which clang makes what another compiler cannot link.
var unlinkableOptions = []string{
	"-flto", "-ffat-lto-objects", "-fno-fat-lto-objects", "-fwhole-program",
	"--coverage", "-coverage", "-ftest-coverage", "-fprofile-", "-fauto-profile",
}

// meaningfulOptions start the options of gcc that clang lacks and that change what a program does.
var meaningfulOptions = []string{
	"-fplan9-extensions", "-fsso-struct", "-fsingle-precision-constant", "-funsigned-bitfields", "-fno-signed-bitfields",
	"-fexec-charset", "-fwide-exec-charset", "-finput-charset", "-fleading-underscore", "-mfpmath", "-mpc", "-specs",
	"-mfunction-return", "-mindirect-branch",
}

// lateRefusals start the options of gcc that clang's driver accepts, and its compiler then refuses.
var lateRefusals = []string{
	"-fdiagnostics-format=", "-mtune=intel", "-mfpmath=387", "-mfpmath=both", "-mfpmath=sse+387", "-mfpmath=sse,387",
	"-mfunction-return=thunk",
}

func isRefusedLate(option string) bool {
	return startsWithAny(option, lateRefusals) && option != "-mfunction-return=thunk-extern"
}

func startsWithAny(word string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// adaptToClang drops the options that clang refuses. The real compiler has just taken them, so they
// are no mistakes.
func (b *build) adaptToClang(ctx context.Context) error {
	b.line.RemovePrecompiledHeader()
	b.line.Remove(func(option string) bool {
		return cmdline.IsGCCOption(option) || startsWithAny(option, unlinkableOptions) || strings.HasPrefix(option, "--param")
	})
	if triple := b.line.CrossTarget(); triple != "" && !b.isClangTarget(ctx, triple) {
		b.line.Prepend("--target=" + triple)
		b.line.TargetFlags = append([]string{"--target=" + triple}, b.line.TargetFlags...)
	}
	refused := b.refusedOptions(ctx)
	b.line.Remove(func(option string) bool { return slices.Contains(refused, option) })
	b.line.Append("-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument", "-Wno-ignored-gch", "-Wno-deprecated-ofast")

	b.line.Diagnostics = nil
	for _, option := range refused {
		if startsWithAny(option, meaningfulOptions) {
			b.line.WarnIgnored(option, "files with OpenACC go to clang, which lacks it")
		}
	}
	return printOptionDiagnostics(diag.Printer{Out: os.Stderr, Color: b.color}, b.line)
}

// isClangTarget reports whether clang builds for a triple's processor anyway.
func (b *build) isClangTarget(ctx context.Context, triple string) bool {
	processor, _, _ := strings.Cut(triple, "-")
	return strings.HasPrefix(b.askClang(ctx, "-dumpmachine"), processor+"-")
}

func (b *build) refusedOptions(ctx context.Context) []string {
	var messages strings.Builder
	arguments := append(b.line.Whole(nil), "-###", "-fno-color-diagnostics")
	b.clang.Run(ctx, clang.Command{Arguments: arguments, Stderr: &messages})
	refusal := regexp.MustCompile(`(?m)(?:unknown argument:?|unsupported option|optimization flag) '([^']*)'` +
		`|unsupported argument '([^']*)' to option '([^']*)'|the clang compiler does not support '([^']*)'`)
	refused := slices.DeleteFunc(b.line.Whole(nil), func(option string) bool { return !isRefusedLate(option) })
	for _, match := range refusal.FindAllStringSubmatch(messages.String(), -1) {
		refused = append(refused, match[1]+match[3]+match[2]+match[4])
	}
	return refused
}
