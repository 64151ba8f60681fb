package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/rtbuild"
)

// runWhole runs a command that may link. Every link gets the runtime's archive, whatever its options,
// since build tools drop -acc from links and bitcode and assembly cannot carry the runtime with them.
func (b *build) runWhole(ctx context.Context, c clang.Command) error {
	if !b.line.Links() {
		return b.runClang(ctx, c)
	}
	if b.line.NVHPC && len(b.line.Compiler) == 0 && !slices.Contains(c.Arguments, "-static") {
		// nvc always links OpenMP's library, and programs time themselves with omp_get_wtime.
		if library := b.findLibrary(ctx, "libomp.so"); library != "" {
			c.Arguments = slices.Concat(c.Arguments, []string{"-Wl,--push-state,--as-needed"}, linkerInput(library), []string{"-Wl,--pop-state"})
		}
	}
	archive, archiveErr := b.runtimeArchive(ctx)
	if archiveErr == nil {
		c.Arguments = slices.Concat(c.Arguments, linkerInput(archive))
	} else if slices.ContainsFunc(b.units, (*unit).hasDirectives) {
		return archiveErr
	}
	// A target that the runtime cannot be built for still links the programs that do not need it.
	err := b.runClang(ctx, c)
	if archiveErr != nil && err != nil {
		return archiveErr
	}
	if err != nil {
		return err
	}
	if archiveErr == nil && rtbuild.IsOutdatedIn(b.line.OutputOf(&cmdline.Input{})) {
		c.Arguments, err = b.relinkWithRuntime(ctx, c.Arguments, archive)
		if err != nil {
			return err
		}
	}
	return b.linkDevices(ctx, c.Arguments)
}

// relinkWithRuntime repeats a link that has left the runtime's archive unused, because objects from
// an earlier release defined every entry point. New code may need a higher level of the ABI than
// their runtime has. It returns the arguments of the new link.
func (b *build) relinkWithRuntime(ctx context.Context, link []string, archive string) ([]string, error) {
	link = slices.Concat(link, []string{"-Wl,--whole-archive"}, linkerInput(archive), []string{"-Wl,--no-whole-archive"})
	// The first link has already printed any warnings.
	var messages bytes.Buffer
	err := b.runClang(ctx, clang.Command{Arguments: link, Stderr: &messages})
	if err != nil {
		messages.WriteTo(os.Stderr)
	}
	return link, err
}

// linkerInput names a file for the linker in a way that no earlier -x applies to.
func linkerInput(path string) []string { return []string{"-Xlinker", path} }

// These are the contents of the folder of --emit-runtime.
const (
	emittedHeaders = "include"
	emittedArchive = "libaccgo.a"
)

func (b *build) usesEmittedRuntime() bool {
	return b.line.RuntimeFolder != "" && b.line.Mode != cmdline.EmitRuntime
}

func (b *build) emitRuntime(ctx context.Context) error {
	headers, headersErr := b.runtimeHeaders()
	archive, archiveErr := b.runtimeArchive(ctx)
	if err := errors.Join(headersErr, archiveErr); err != nil {
		return err
	}
	content, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(b.line.RuntimeFolder, emittedHeaders), os.DirFS(headers)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.line.RuntimeFolder, emittedArchive), content, 0o666)
}

func (b *build) runtimeHeaders() (string, error) {
	if b.usesEmittedRuntime() {
		return filepath.Join(b.line.RuntimeFolder, emittedHeaders), nil
	}
	return rtbuild.IncludeDir(b.tempDir)
}

func (b *build) runtimeArchive(ctx context.Context) (string, error) {
	if b.usesEmittedRuntime() {
		return filepath.Join(b.line.RuntimeFolder, emittedArchive), nil
	}
	request, err := b.runtimeRequest()
	if err != nil {
		return "", err
	}
	return rtbuild.Archive(ctx, request)
}

func (b *build) runtimeRequest() (rtbuild.Request, error) {
	identity, err := clang.Identity(b.clang.Path)
	return rtbuild.Request{
		Clang:         b.clang.Path,
		ClangIdentity: identity,
		TargetFlags:   b.line.TargetFlags,
		Devices:       b.line.Devices,
		Checked:       b.line.Sanitize,
		TempDir:       b.tempDir,
	}, err
}

// attachRuntime joins the runtime to each new object that calls it, so that any program can link them.
func (b *build) attachRuntime(ctx context.Context) error {
	if b.line.Mode != cmdline.Object || !b.line.OpenACC || b.usesEmittedRuntime() {
		return nil
	}
	var errs []error
	for _, object := range b.outputs() {
		if err := b.attachRuntimeTo(ctx, object); err != nil {
			b.removeOutput(object)
			errs = append(errs, fmt.Errorf("adding the runtime to '%s': %w", object, err))
		}
	}
	return errors.Join(errs...)
}

func (b *build) attachRuntimeTo(ctx context.Context, object string) error {
	if needed, err := rtbuild.Needed(object); err != nil || !needed {
		return err
	}
	request, err := b.runtimeRequest()
	if err != nil {
		return err
	}
	bare, err := setAside(object)
	if err != nil {
		return err
	}
	joined := bare + ".joined"
	defer os.Remove(bare)
	defer os.Remove(joined)
	if err := rtbuild.Attach(ctx, request, bare, joined); err != nil {
		return err
	}
	return os.Rename(joined, object)
}
