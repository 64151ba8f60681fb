package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/compile"
	"accgo/internal/cxx"
	"accgo/internal/hostcheck"
	"accgo/internal/pptext"
)

// compileHost turns the host C into LLVM IR, with no passes run.
func (u *unit) compileHost(ctx context.Context) error {
	if u.translation.HostModule != nil {
		u.hostModule = u.translation.HostModule
		return nil
	}
	writeSource := func(path string) error { return os.WriteFile(path, u.hostSource(), 0o600) }
	return u.runHost(ctx, clang.Command{Stderr: &u.hostErrors}, writeSource)
}

// compileMarked is the host step of C++, which comes before its directives are compiled.
func (u *unit) compileMarked(ctx context.Context, source []byte) (module []byte, messages string) {
	var stderr strings.Builder
	writeSource := func(path string) error { return os.WriteFile(path, u.named(source), 0o600) }
	err := u.runHost(ctx, clang.Command{Arguments: cxx.ClangFlags, Stderr: &stderr}, writeSource)
	if err != nil {
		return nil, cmp.Or(stderr.String(), err.Error())
	}
	return u.hostModule, ""
}

func (u *unit) hostSource() []byte {
	return append(u.named(u.translation.HostC), compile.ExternalDeclarations(u.preprocessed.exportedInlines)...)
}

// named starts some text with the name of the unit's file.
func (u *unit) named(text []byte) []byte {
	// Clang names the module and its debug information after the first line marker.
	marker := pptext.FirstLineMarker(u.preprocessed.text)
	if original := pptext.FirstLineMarker(u.source); original != nil && u.input.IsPreprocessed() {
		marker = original
	}
	return slices.Concat(marker, text)
}

// runHost runs the host step. createSource makes the file that clang reads.
func (u *unit) runHost(ctx context.Context, c clang.Command, createSource func(path string) error) error {
	path, language := u.tempPath(".i"), "cpp-output"
	if u.input.IsCXX() {
		language = "c++-cpp-output"
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), createSource(path)); err != nil {
		return err
	}
	var module bytes.Buffer
	arguments := append(u.coverageFlags(), "-w", "-Wno-everything", "-undef", "-S", "-emit-llvm",
		"-Xclang", "-disable-llvm-passes", "-o", "-", "-x", language, path)
	if u.line.Sanitize {
		_, hasDebugInfo := u.preprocessed.settings.Joined("-debug-info-kind=")
		arguments = append(arguments, hostcheck.ClangFlags(hasDebugInfo)...)
	}
	c.Arguments = append(arguments, c.Arguments...)
	c.Stdout = &module
	err := u.runStep(ctx, cmdline.HostStep, c)
	u.hostModule = module.Bytes()
	return err
}

var coverageFiles = []struct{ option, extension string }{
	{"-coverage-notes-file=", ".gcno"},
	{"-coverage-data-file=", ".gcda"},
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
	for _, file := range coverageFiles {
		if _, wanted := u.preprocessed.settings.Joined(file.option); wanted {
			flags = append(flags, "-Xclang", file.option+stem+file.extension)
		}
	}
	return flags
}
