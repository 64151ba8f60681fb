package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/rtbuild"
)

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
