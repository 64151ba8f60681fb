package driver

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/diag"
)

// unlinkableOptions start the options with which clang makes what another compiler cannot link.
var unlinkableOptions = []string{
	"-flto", "-ffat-lto-objects", "-fno-fat-lto-objects", "-fwhole-program",
	"--coverage", "-coverage", "-ftest-coverage", "-fprofile-", "-fauto-profile",
}

// meaningfulOptions start the options of gcc that clang lacks and that change what a program does.
var meaningfulOptions = []string{
	"-fplan9-extensions", "-fsso-struct", "-fsingle-precision-constant", "-funsigned-bitfields",
	"-fno-signed-bitfields", "-fexec-charset", "-fwide-exec-charset", "-finput-charset", "-fleading-underscore",
	"-mfpmath", "-mpc", "-specs", "-mfunction-return", "-mindirect-branch",
}

// lateRefusals start the options of gcc that clang's driver accepts, and its compiler then refuses.
var lateRefusals = []string{
	"-fdiagnostics-format=", "-mtune=intel", "-mfunction-return=thunk",
	"-mfpmath=387", "-mfpmath=both", "-mfpmath=sse+387", "-mfpmath=sse,387",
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
		return cmdline.IsGCCOption(option) || startsWithAny(option, unlinkableOptions) ||
			strings.HasPrefix(option, "--param")
	})
	if triple := b.line.CrossTarget(); triple != "" && !b.isClangTarget(ctx, triple) {
		b.line.Prepend("--target=" + triple)
		b.line.TargetFlags = append([]string{"--target=" + triple}, b.line.TargetFlags...)
	}
	refused := b.refusedOptions(ctx)
	b.line.Remove(func(option string) bool { return slices.Contains(refused, option) })
	b.line.Append("-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
		"-Wno-ignored-gch", "-Wno-deprecated-ofast")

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

// refusedOptions returns the options of the command that clang does not take, by asking its driver.
func (b *build) refusedOptions(ctx context.Context) []string {
	var messages strings.Builder
	arguments := append(b.line.Whole(nil), "-###", "-fno-color-diagnostics")
	b.clang.Run(ctx, clang.Command{Arguments: arguments, Stderr: &messages})
	refusal := regexp.MustCompile(`(?m)(?:unknown argument:?|unsupported option|optimization flag) '([^']*)'` +
		`|unsupported argument '([^']*)' to option '([^']*)'|the clang compiler does not support '([^']*)'`)
	refused := slices.DeleteFunc(b.line.Whole(nil), func(option string) bool { return !isRefusedLate(option) })
	for _, match := range refusal.FindAllStringSubmatch(messages.String(), -1) {
		// One alternative has matched. The second gives the argument before the option that it is joined to.
		refused = append(refused, match[1]+match[3]+match[2]+match[4])
	}
	return refused
}
