package driver

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/diag"
	"accgo/internal/pptext"
)

// preprocessed is the result of plain clang -E, in which pragmas still have their macros.
type preprocessed struct {
	text     []byte
	pragmas  []pptext.Pragma
	settings clang.Settings
	// misplacedRestricts is where the text had a restrict that clang would reject, and nvc ignores.
	misplacedRestricts []pptext.Place
	// exportedInlines names the inline definitions that also get a weak external one.
	exportedInlines []string
	// err keeps the file from being translated. The check usually finds the same fault.
	err    error
	stderr string
}

// preprocess finds out whether the unit has directives. Under -v the same run tells clang's settings.
func (u *unit) preprocess(ctx context.Context) error {
	if u.preprocessed != nil {
		return nil
	}
	var output transcript
	err := u.runPreprocessor(ctx, &output.stdout, &output.stderr, "-v")
	p := &preprocessed{text: output.stdout.Bytes(), stderr: output.stderr.String(), err: err}
	pptext.BlankSpaces(p.text)
	p.pragmas = pptext.Pragmas(p.text)
	u.preprocessed = p
	if p.err != nil {
		return nil
	}
	needsAccgo := u.line.Mode == cmdline.EmitACC || u.isInstrumented() ||
		slices.ContainsFunc(p.pragmas, pptext.Pragma.IsDirective)
	if u.line.Mode != cmdline.Preprocess && !u.input.IsCXX() && (needsAccgo || u.line.NVHPC) {
		p.misplacedRestricts = pptext.BlankMisplacedRestrict(p.text)
	}
	p.settings, p.err = clang.ReadSettings(p.stderr)
	p.exportedInlines = u.findExportedInlines()
	mayAliasCommon := u.isLenientC() && p.err == nil && pptext.HasAlias(p.text)
	u.isPlain = !needsAccgo && !mayAliasCommon && len(p.misplacedRestricts) == 0 && len(p.exportedInlines) == 0
	return nil
}

// leniencies warns of what only nvc would accept in the unit's C.
func (u *unit) leniencies() diag.List {
	var list diag.List
	warn := func(places []pptext.Place, name, message string) {
		for _, place := range places {
			position := diag.Position{File: place.File, Line: place.Line}
			list.Add(diag.Diagnostic{Severity: diag.Warning, Position: position, Name: name, Message: message})
		}
	}
	warn(u.preprocessed.misplacedRestricts, "acc-misplaced-restrict",
		"'restrict' has no effect before the '*'; write it after")
	if headers, err := u.runtimeHeaders(); err == nil {
		inclusions := pptext.Inclusions(u.preprocessed.text, filepath.Join(headers, "accelmath.h"))
		warn(inclusions, "acc-accelmath", "<accelmath.h> is not standard; include <math.h>")
	}
	return list
}

// expandPragmas gets the pragmas with their macros expanded, and the macros that describe the target.
// The run's errors do not count, since it reads the file in a dialect that the user did not ask for.
func (u *unit) expandPragmas(ctx context.Context) error {
	var text bytes.Buffer
	u.runPreprocessor(ctx, &text, io.Discard, "-fms-extensions", "-dD")
	pptext.BlankSpaces(text.Bytes())
	u.expandedPragmas = pptext.Pragmas(text.Bytes())
	u.macros = pptext.ReservedMacros(text.Bytes())
	return ctx.Err()
}

func (u *unit) runPreprocessor(ctx context.Context, stdout, stderr io.Writer, options ...string) error {
	arguments := append(options, "-E", "-w", "-x", u.input.SourceLanguage(), u.input.Path)
	step := cmdline.PreprocessStep
	if u.input.IsPreprocessed() {
		// The text may still have comments, but no macro or forced include applies to it again.
		step = cmdline.HostStep
		arguments = append(arguments, "-undef", "-nostdinc")
	}
	return u.runStep(ctx, step, clang.Command{Arguments: arguments, Stdout: stdout, Stderr: stderr})
}

// expand expands the macros in the pragmas of the unit's preprocessed text.
func (u *unit) expand(text []byte) []byte {
	pptext.BlankSpaces(text)
	return pptext.Expand(text, pptext.Expansions(u.preprocessed.pragmas, u.expandedPragmas))
}

// writePreprocessed carries out -E. The user's own command gives the text its form, and its messages.
func (u *unit) writePreprocessed(ctx context.Context) error {
	others := map[*cmdline.Input][]string{}
	for _, in := range u.line.Inputs {
		if in != u.input {
			others[in] = nil
		}
	}
	var printed bytes.Buffer
	err := u.runClang(ctx, clang.Command{Arguments: u.line.Whole(others), Stdout: &printed, Stderr: &u.output.stderr})
	u.output.stdout.Write(u.expand(printed.Bytes()))
	if err != nil || !u.isOutputFile(u.outputPath()) {
		return err
	}
	written, err := os.ReadFile(u.outputPath())
	if err != nil {
		return err
	}
	return u.writeOutput(u.expand(written))
}
