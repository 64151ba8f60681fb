// Package rtbuild builds the embedded C runtime on first use, and puts it where programs find it.
// docs/runtime.md explains how it reaches a program.
package rtbuild

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"accgo/internal/cmdline"
	"accgo/internal/device"
	"accgo/runtime"
)

// Request says how the runtime is to be built.
type Request struct {
	// Clang is the compiler's path.
	Clang string
	// ClangIdentity changes when the compiler does.
	ClangIdentity string
	// TargetFlags holds --target, -m32, --sysroot and the like.
	TargetFlags []string
	// Devices is the list of -acc=, in order. It serves a program that has no directives.
	Devices []device.Kind
	// Checked asks for the runtime of -fsanitize=acc.
	Checked bool
	// TempDir is a private folder that the caller removes.
	TempDir string
}

// IncludeDir returns the folder that holds the public headers. Its name ends up in dependency
// files, so it is under tempDir only if no cache can be written.
func IncludeDir(tempDir string) (string, error) {
	headers := embedded("include")
	name := "include-" + digestFiles(headers)
	for i := range headers {
		headers[i].name = filepath.Join(name, filepath.Base(headers[i].name))
	}
	cache, err := install(tempDir, headers...)
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, name), nil
}

// Archive returns a static archive of the runtime, which adds nothing to a link that has no use
// for it.
func Archive(ctx context.Context, r Request) (string, error) {
	object, err := runtimeObject(ctx, r)
	if err != nil {
		return "", err
	}
	archive, err := archiveOf("accgo_runtime.o", object)
	if err != nil {
		return "", err
	}
	name := "libaccgo-" + digest(archive) + ".a"
	cache, err := install(r.TempDir, namedFile{name, archive})
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, name), nil
}

// Needed reports whether a native object refers to the runtime without holding it. It is false for
// any other kind of file.
func Needed(objectPath string) (bool, error) {
	file, err := os.Open(objectPath)
	if err != nil {
		return false, err
	}
	defer file.Close()
	object, err := elf.NewFile(file)
	if err != nil || object.Type != elf.ET_REL {
		return false, nil
	}
	symbols, err := object.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return false, fmt.Errorf("%s: %w", objectPath, err)
	}
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF && isRuntimeSymbol(symbol.Name) {
			return true, nil
		}
	}
	return false, nil
}

// Attach joins an object and the runtime into one object, which any linker can take as it is.
func Attach(ctx context.Context, r Request, objectPath, outputPath string) error {
	object, err := runtimeObject(ctx, r)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp(r.TempDir, "attach")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	runtimePath := filepath.Join(folder, "runtime.o")
	if err := os.WriteFile(runtimePath, object, 0o600); err != nil {
		return err
	}
	files := []string{objectPath, runtimePath, "-o", outputPath}
	linker := partialLinker(ctx, r)
	if len(linker) > 0 && exec.CommandContext(ctx, linker[0], append(linker[1:], files...)...).Run() == nil {
		return nil
	}
	// The linker may have moved since it was noted, and any other failure is for clang to explain.
	_, err = runClang(ctx, r, nil, slices.Concat(partialLinkFlags, files)...)
	return err
}

var partialLinkFlags = []string{"-r", "-nostdlib", "-no-pie", "-Wl,--build-id=none"}

// partialLinker returns the command that clang joins objects by, less its files, or nil. It is cached,
// since clang takes several times as long to start as the linker takes to run.
func partialLinker(ctx context.Context, r Request) []string {
	name := "linker-" + digest(fmt.Appendf(nil, "%q %q %q", r.ClangIdentity, r.TargetFlags, os.Getenv("PATH")))
	printed, err := cached(ctx, r.TempDir, name, func() ([]byte, error) {
		arguments := slices.Concat(r.TargetFlags, partialLinkFlags, []string{"-Qunused-arguments", "-###"})
		return exec.CommandContext(ctx, r.Clang, arguments...).CombinedOutput()
	})
	lines := strings.Split(strings.TrimSpace(string(printed)), "\n")
	command := cmdline.SplitWords(lines[len(lines)-1])
	if output := slices.Index(command, "-o"); err == nil && output > 0 {
		return slices.Delete(command, output, output+2)
	}
	return nil
}

// isRuntimeSymbol is exact, since programs with no OpenACC in them have names like acc_add.
// Fortran adds an underscore.
func isRuntimeSymbol(name string) bool {
	isRoutine := strings.HasPrefix(name, "acc_") && routines()[strings.TrimSuffix(name, "_")]
	return isRoutine || strings.HasPrefix(name, "accgo1_")
}

var routines = sync.OnceValue(func() map[string]bool {
	table, _ := fs.ReadFile(runtime.Files, "core/entry_points.def")
	names := map[string]bool{}
	for _, match := range regexp.MustCompile(`\b(acc_\w+),`).FindAllSubmatch(table, -1) {
		names[string(match[1])] = true
	}
	return names
})
