package rtbuild

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// StaticInterposition is what a static link needs beside the object of Interposer.
const StaticInterposition = "-Wl,--wrap=free,--wrap=realloc,--wrap=malloc_usable_size"

// Interposer returns the object that replaces free and realloc in a program that has managed memory.
func Interposer(ctx context.Context, r Request) (string, error) {
	sources := embedded("include", "core", "interpose")
	recipe := fmt.Appendf(nil, "%q %q %q %q", digestFiles(sources), compileFlags, r.ClangIdentity, r.TargetFlags)
	object, err := cached(ctx, r.TempDir, "interposer-"+digest(recipe), func() ([]byte, error) {
		return compileInterposer(ctx, r, sources)
	})
	if err != nil {
		return "", err
	}
	name := "interposer-" + digest(object) + ".o"
	cache, err := install(r.TempDir, namedFile{name, object})
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, name), nil
}

func compileInterposer(ctx context.Context, r Request, sources []namedFile) ([]byte, error) {
	folder, err := os.MkdirTemp(r.TempDir, "interposer")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := ensureFiles(folder, sources); err != nil {
		return nil, err
	}
	arguments := slices.Concat(compileFlags, []string{"-w", "-I", folder, "-c", "-x", "c", "-", "-o", "-"})
	return runClang(ctx, r, []byte("#include <interpose/heap.c>\n"), arguments...)
}
