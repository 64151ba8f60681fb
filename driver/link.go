package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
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
	archive, archiveErr := b.runtimeArchive(ctx)
	if archiveErr == nil {
		c.Arguments = slices.Concat(c.Arguments, linkerInput(archive))
	}
	// A target that the runtime cannot be built for still links the programs that do not need it.
	err := b.runClang(ctx, c)
	if archiveErr != nil && (err != nil || slices.ContainsFunc(b.units, (*unit).hasDirectives)) {
		return archiveErr
	}
	return err
}

// linkerInput names a file for the linker in a way that no earlier -x applies to.
func linkerInput(path string) []string { return []string{"-Xlinker", path} }

func (b *build) runtimeArchive(ctx context.Context) (string, error) {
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
		TempDir:       b.tempDir,
	}, err
}

// attachRuntime joins the runtime to each new object that calls it, so that any program can link them.
func (b *build) attachRuntime(ctx context.Context) error {
	if b.line.Mode != cmdline.Object || !b.line.OpenACC {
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
	joined := fmt.Sprintf("%s.%d.tmp", object, os.Getpid())
	defer os.Remove(joined)
	if err := rtbuild.Attach(ctx, request, object, joined); err != nil {
		return err
	}
	return os.Rename(joined, object)
}
