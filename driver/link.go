package driver

import (
	"context"
	"io"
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
	interposer, err := b.interposerArguments(ctx)
	if err != nil {
		return err
	}
	c.Arguments = slices.Concat(c.Arguments, b.openMPArguments(ctx), interposer)
	archive, archiveErr := b.runtimeArchive(ctx)
	if archiveErr == nil {
		c.Arguments = slices.Concat(c.Arguments, linkerInput(archive))
	} else if slices.ContainsFunc(b.units, (*unit).hasDirectives) {
		return archiveErr
	}
	// A target that the runtime cannot be built for still links the programs that do not need it.
	err = b.runClang(ctx, c)
	if archiveErr != nil && err != nil {
		return archiveErr
	}
	if err != nil {
		return err
	}
	output := b.line.OutputOf(&cmdline.Input{})
	info, err := os.Stat(output)
	if err != nil || !info.Mode().IsRegular() {
		// A pipe or a device cannot be read back.
		return nil
	}
	if err := b.rejectUnchecked(ctx, c.Arguments, output); err != nil {
		return err
	}
	if archiveErr == nil && rtbuild.IsOutdatedIn(output) {
		c.Arguments, err = b.relinkWithRuntime(ctx, c.Arguments, archive, output)
		if err != nil {
			return err
		}
	}
	return b.linkDevices(ctx, c.Arguments)
}

// relinkWithRuntime repeats a link that has left the runtime's archive unused, because objects from
// an earlier release defined every entry point. New code may need a higher level of the ABI than
// their runtime has. It returns the arguments of the link whose output stands.
func (b *build) relinkWithRuntime(ctx context.Context, link []string, archive, output string) ([]string, error) {
	first := output + ".first"
	if err := os.Rename(output, first); err != nil {
		return nil, err
	}
	whole := slices.Concat([]string{"-Wl,--whole-archive"}, linkerInput(archive), []string{"-Wl,--no-whole-archive"})
	again := slices.Concat(link, whole)
	// The first link has already printed any warnings.
	if b.runClang(ctx, clang.Command{Arguments: again, Stderr: io.Discard}) != nil {
		// An input was a pipe. The earlier runtime serves, and says so if it meets code that is too new for it.
		return link, os.Rename(first, output)
	}
	return again, os.Remove(first)
}

// openMPArguments offers a link OpenMP's library. nvc always links it, and programs time themselves with omp_get_wtime.
func (b *build) openMPArguments(ctx context.Context) []string {
	// The library is the one for clang's own target.
	isNative := !slices.ContainsFunc(b.line.TargetFlags, func(flag string) bool { return flag != "-m64" })
	if !b.line.NVHPC || len(b.line.Compiler) > 0 || !b.line.LinksLibC() || b.line.IsStatic() || !isNative {
		return nil
	}
	request, err := b.runtimeRequest()
	if err != nil {
		return nil
	}
	for _, folder := range rtbuild.LibraryFolders(ctx, request) {
		if library := filepath.Join(folder, "libomp.so"); exists(library) {
			return ifNeeded(library)
		}
	}
	return nil
}

// interposerArguments lets every library of a program free managed memory. Only an executable can do that.
func (b *build) interposerArguments(ctx context.Context) ([]string, error) {
	if !b.line.OpenACC || !b.line.ManagedMemory || !b.line.LinksLibC() || b.line.Has("-shared", "--shared") {
		return nil, nil
	}
	request, err := b.runtimeRequest()
	if err != nil {
		return nil, err
	}
	return rtbuild.Interposer(ctx, request, b.line.IsStatic(), b.line.IsCXX || b.line.Has("-lstdc++"))
}

// linkerInput names a file for the linker in a way that no earlier -x applies to.
func linkerInput(path string) []string { return []string{"-Xlinker", path} }

// ifNeeded names a shared library that the program is to depend on only if it uses it.
func ifNeeded(path string) []string {
	return slices.Concat([]string{"-Wl,--push-state,--as-needed"}, linkerInput(path), []string{"-Wl,--pop-state"})
}
