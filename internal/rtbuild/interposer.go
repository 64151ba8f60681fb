package rtbuild

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Interposer returns the arguments that make the linker replace free and realloc in a program with managed memory.
// For C++ they also replace operator new.
func Interposer(ctx context.Context, r Request, isStatic, isCXX bool) ([]string, error) {
	sources, flags := embedded("include", "core", "interpose"), compileFlags
	var arguments []string
	if isStatic {
		flags = slices.Concat(flags, []string{"-DACCGO_STATIC"})
		arguments = []string{"-Wl,--wrap=free,--wrap=realloc,--wrap=malloc_usable_size"}
	}
	if isCXX {
		flags = slices.Concat(flags, []string{"-fexceptions", "-include", "interpose/new.c"})
	}
	recipe := fmt.Appendf(nil, "%q %q %q %q", digestFiles(sources), flags, r.ClangIdentity, r.TargetFlags)
	object, err := cached(ctx, r.TempDir, "interposer-"+digest(recipe), func() ([]byte, error) {
		return compileInterposer(ctx, r, sources, flags)
	})
	if err != nil {
		return nil, err
	}
	name := "interposer-" + digest(object) + ".o"
	cache, err := install(r.TempDir, namedFile{name, object})
	if err != nil {
		return nil, err
	}
	return append(arguments, "-Xlinker", filepath.Join(cache, name)), nil
}

func compileInterposer(ctx context.Context, r Request, sources []namedFile, flags []string) ([]byte, error) {
	folder, err := os.MkdirTemp(r.TempDir, "interposer")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := ensureFiles(folder, sources); err != nil {
		return nil, err
	}
	arguments := slices.Concat(flags, []string{"-w", "-I", folder, "-c", "-x", "c", "-", "-o", "-"})
	return runClang(ctx, r, []byte("#include <interpose/heap.c>\n"), arguments...)
}
