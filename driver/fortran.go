package driver

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/fortran/fir"
	"accgo/internal/rtbuild"
)

// runFortran carries out a command in which flang takes clang's place. Its sources are compiled in order, since one may
// use the modules of another.
func (b *build) runFortran(ctx context.Context) error {
	if err := b.prepareFlang(ctx); err != nil {
		return err
	}
	whole := b.line
	b.line = whole.For(true)
	if b.hasConflictingSources() {
		return errors.New("cannot specify -o when generating multiple output files")
	}
	var failure error
	replacements := map[*cmdline.Input][]string{}
	for index, in := range b.line.Inputs {
		var object string
		var err error
		switch {
		case in.IsFortran() && b.line.OpenACC && b.line.Mode < cmdline.Preprocess:
			u := b.newFortranUnit(in, index)
			object, err = u.outputPath(), u.finish(u.compileFortran(ctx))
		case in.Language != "" && !in.IsFortran() && b.line.Mode < cmdline.Other:
			object, err = b.compileOtherLanguage(ctx, whole, in, index)
		default:
			continue
		}
		failure, replacements[in] = cmp.Or(failure, err), nil
		if b.line.Mode == cmdline.Link {
			replacements[in] = []string{"-x", "none", object}
		}
	}
	isDone := b.line.Mode != cmdline.Link && len(replacements) > 0 && len(replacements) == len(b.line.Inputs)
	if failure != nil || isDone {
		return failure
	}
	if b.line.Mode == cmdline.Link {
		// Makefiles repeat the options for sources when they link.
		b.line.Append("-Qunused-arguments")
	}
	return b.runRest(ctx, replacements)
}

func (b *build) hasConflictingSources() bool {
	sources := 0
	for _, in := range b.line.Inputs {
		if in.Language != "" {
			sources++
		}
	}
	return b.line.Output != "" && sources > 1 && b.line.Mode != cmdline.Link && b.line.Mode != cmdline.SyntaxOnly
}

func findFlang() (string, error) { return clang.FindFlang(os.Getenv("ACCGO_FLANG"), fir.Version) }

func (b *build) prepareFlang(ctx context.Context) error {
	path, err := findFlang()
	if err != nil {
		return err
	}
	b.flang, b.commonFlags = clang.NewRunner(path, b.tempDir), nil
	if b.color {
		b.commonFlags = []string{"-fcolor-diagnostics"}
	}
	hasSources := false
	for _, in := range b.line.Inputs {
		hasSources = hasSources || in.IsFortran()
	}
	if !b.line.OpenACC || !hasSources {
		return nil
	}
	identity, err := clang.Identity(path)
	if err != nil {
		return err
	}
	modules, err := rtbuild.FortranModules(ctx, path, identity, b.tempDir)
	b.commonFlags = append(b.commonFlags, "-D_OPENACC="+specificationDate)
	b.commonFlags = append(b.commonFlags, "-fintrinsic-modules-path", modules, "-I", modules)
	return err
}

// compileOtherLanguage gives a source of C, C++ or assembly a command of its own. It returns the output.
func (b *build) compileOtherLanguage(
	ctx context.Context, line *cmdline.Line, in *cmdline.Input, index int,
) (string, error) {
	output := line.Output
	if line.Mode == cmdline.Link {
		output = filepath.Join(b.tempDir, strconv.Itoa(index)+"-"+in.Stem()+".o")
	}
	part, err := newBuild(line.Compiling(in, output), b.color)
	if err != nil {
		return "", err
	}
	return output, part.run(ctx)
}
