package driver

import (
	"bytes"
	"context"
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
	if b.line.NVHPC && len(b.line.Compiler) == 0 && !slices.Contains(c.Arguments, "-static") {
		// nvc always links OpenMP's library, and programs time themselves with omp_get_wtime.
		if library := b.findLibrary(ctx, "libomp.so"); library != "" {
			c.Arguments = slices.Concat(c.Arguments, ifNeeded(library))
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

// ifNeeded names a shared library that the program is to depend on only if it uses it.
func ifNeeded(path string) []string {
	return slices.Concat([]string{"-Wl,--push-state,--as-needed"}, linkerInput(path), []string{"-Wl,--pop-state"})
}
